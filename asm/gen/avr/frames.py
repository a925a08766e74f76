"""Gives an allocated trace its stack frame, and turns its places into addresses.

Y reaches the first 63 bytes of the frame. Z serves all other memory, in pages of 64 bytes. The
address of each page is kept in the frame, since loading it preserves the flags and computing it
would not.
"""

from collections.abc import Collection, Iterable
from functools import partial

from gen.avr.allocation import Instruction, allocate, allocate_with
from gen.avr.calls import ZERO, kernel, with_all_registers
from gen.avr.machine import CALLEE_SAVED, Avr, Pointer, X, Y, Z
from gen.avr.pairing import Pairing
from gen.avr.tracing import Place, Step, Trace
from gen.core.allocator import assign_slots, lifetime
from gen.core.search import Choices, Unfit

_PAGE = 64
# The registers that neither a product nor a pointer needs.
_ORDINARY = range(ZERO + 1, X)
# The base that means "an input or output at Y". The base Y itself means a spill slot.
AT_Y = Y + 1
# The parameters that hold the result of pairing.py's search, and that ask for that search.
PAIRED, BEAM_WIDTH = "pairing", "beam width"


def _page(place: Place) -> Place:
    return Place(place.base, place.offset - place.offset % _PAGE)


def _slots(code: list[Instruction], first: int, inputs: Iterable[Place] = ()) -> dict[Place, Place]:
    """Returns a slot for each spilled value.

    If Y cannot reach them all, the shortest-lived get the nearest. Any `inputs` have the first
    slots, until they have been read.
    """
    lives = dict.fromkeys(inputs, range(1))
    for time, instruction in enumerate(code):
        if (place := instruction.place) and (place.base == Y or place in lives):
            lives[place] = range(lives[place].start if place in lives else time, time + 1)

    def first_fit(order: list[Place]) -> dict[Place, Place]:
        lifetimes = {place: lifetime(lives[place].start, lives[place].stop) for place in order}
        slots = assign_slots(lifetimes, [0] * len(order))
        return {place: Place(Y, first + slot) for place, slot in slots.items()}

    slots = first_fit(list(lives))
    if all(slot.offset < _PAGE for slot in slots.values()):
        return slots
    return first_fit(sorted(lives, key=lambda place: len(lives[place])))


def _placed(code: list[Instruction], slots: dict[Place, Place]) -> list[Instruction]:
    return [i._replace(place=slots[i.place]) if i.place in slots else i for i in code]


def _lay_out(code: list[Instruction]) -> tuple[list[Instruction], dict[Place, int]]:
    """Returns the code with its slots assigned, and the slot that holds each page's address."""
    count = 0
    while True:
        placed = _placed(code, _slots(code, 1 + 2 * count))
        pages = sorted({_page(i.place) for i in placed if i.place} - {Place(Y, 0)})
        if len(pages) <= count:
            return placed, {page: 1 + 2 * index for index, page in enumerate(pages)}
        count = len(pages)


def _check_overlap(code: list[Instruction], outputs: Collection[int]) -> None:
    """Asserts that every input is read before any output is written."""
    written = [i.place.base in outputs for i in code if i.place and i.place.base != Y]
    assert written == sorted(written)


def _access(pointer: Pointer, offset: int, instruction: Instruction) -> None:
    move = pointer.read if instruction.mnemonic == "ldd" else pointer.write
    move(offset, instruction.registers)


def _compute(asm: Avr, instruction: Instruction) -> None:
    mnemonic, registers, literal, _ = instruction
    if isinstance(literal, str):
        asm.note(literal)
    elif literal is None:
        asm.do(mnemonic, *registers)
    else:
        asm.immediate(mnemonic, registers[0], literal)


def _write(asm: Avr, code: list[Instruction], pages: dict[Place, int]) -> None:
    """Emits the code. Z must already point to any page that is not in `pages`."""
    frame, current = Pointer(asm, Y), None
    for instruction in code:
        if place := instruction.place:
            page = _page(place)
            if page in pages and page != current:
                frame.read(pages[page], [Z, Z + 1])
                current = page
            pointer = frame if page == Place(Y, 0) else Pointer(asm, Z)
            _access(pointer, place.offset % _PAGE, instruction)
        else:
            _compute(asm, instruction)


def emit(asm: Avr, trace: Trace, overlapping: bool = False) -> None:
    """Emits the trace with a frame of its own. Needs r2 = 0, and preserves only r2.

    The pointers arrive in pairs other than Y and Z. With `overlapping`, the output may be the same
    as an input.
    """
    code, pages = _lay_out(allocate(trace))
    if overlapping:
        _check_overlap(code, {place.base for place in trace.destinations.values()})
    slots = [i.place.offset for i in code if i.place and i.place.base == Y]
    size = max([2 * len(pages), *slots])
    frame = Pointer(asm, Y)
    asm.move_stack(Y, size)
    for page, slot in pages.items():
        if page.offset:
            asm.do("movw", Z, page.base)
            asm.advance(Z, page.offset)
        pair = Z if page.offset else page.base
        frame.write(slot, [pair, pair + 1])

    _write(asm, code, pages)
    asm.move_stack(Y, -size)


def emit_over_input(asm: Avr, trace: Trace) -> None:
    """Emits the trace with no frame, spilling over its input at Y. Z points to the output."""
    code = allocate(trace)
    slots = _slots(code, 0, trace.origins.values())
    assert all(slot.offset < len(trace.origins) for slot in slots.values())
    assert all(slots[place].offset == place.offset for place in trace.origins.values())
    _write(asm, _placed(code, slots), {})


def _needs_carry(code: list[Instruction]) -> bool:
    """Whether the code reads the carry flag before it writes it."""
    reading, writing = ("adc", "sbc", "rol", "ror"), ("add", "sub", "cp", "mul", "lsl", "lsr")
    return next((i.mnemonic for i in code if i.mnemonic in reading + writing), None) in reading


def _tuned(trace: Trace, choices: Choices) -> list[Instruction]:
    """Allocates the trace. A search that sets BEAM_WIDTH gets the new pairing in `choices`."""
    code, steps = allocate_with(trace, choices)
    if width := choices.parameters.get(BEAM_WIDTH):
        found = Pairing(steps, trace.pool).beam_search(width)
        choices.parameters = {**choices.parameters, PAIRED: found}
    if (exceptions := choices.parameters.get(PAIRED)) is None:
        return code
    return Pairing(steps, trace.pool).assign(exceptions)


def emit_in_place(asm: Avr, trace: Trace, size: int, choices: Choices) -> None:
    """Emits the trace with no frame, spilling into the first `size` bytes at Y while they are free.

    The bases are X, Z and AT_Y. X post-increments, and moving it elsewhere changes the flags, so
    the trace is unfit if it needs them there. Kept outputs are recorded in `asm.unstored`.
    """
    trace.steps.append(Step("keep", sources=tuple(trace.kept.values())))
    *code, keeping = _tuned(trace, choices)
    # For each byte at Y, a mask of the instructions during which an input or output occupies it.
    taken = [0] * _PAGE
    lives: dict[Place, range] = {}
    for time, (mnemonic, _, _, place) in enumerate(code):
        if place and place.base == AT_Y:
            before = (1 << time + 1) - 1
            taken[place.offset] |= before if place in trace.origins.values() else ~before >> 1
        elif place and place.base == Y:
            lives[place] = range(lives[place].start if mnemonic == "ldd" else time, time + 1)
    order = sorted(lives, key=lambda place: -lives[place].stop)
    lifetimes = {place: lifetime(lives[place].start, lives[place].stop) for place in order}
    slots = assign_slots(lifetimes, taken[:size])
    if len(slots) < len(lives):
        raise Unfit("the spills need more room")

    frame = Pointer(asm, Y)
    pointers = {X: Pointer(asm, X), Z: Pointer(asm, Z), Y: frame, AT_Y: frame}
    for time, instruction in enumerate(code):
        if place := instruction.place:
            if (
                place.base == X
                and place.offset != pointers[X].position
                and _needs_carry(code[time:])
            ):
                raise Unfit("X must move in the middle of a carry chain")
            pointers[place.base].seek(place.offset)
            _access(pointers[place.base], slots.get(place, place.offset), instruction)
        else:
            _compute(asm, instruction)
    asm.unstored = dict(zip(trace.kept, keeping.registers, strict=True))
    spare = [register for register in _ORDINARY if register not in keeping.registers]
    for offset, register in asm.unstored.items():
        if register not in _ORDINARY:
            asm.unstored[offset] = spare.pop()
            asm.do("mov", asm.unstored[offset], register)


def traced_kernel(name: str, trace: Trace) -> str:
    """Returns a kernel whose C arguments are the trace's pointers. A field's may work in place."""
    body = partial(emit, trace=trace, overlapping=name.startswith("fe"))
    return kernel(name, with_all_registers(), CALLEE_SAVED, body)
