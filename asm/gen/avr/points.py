"""The ladder's step and the Edwards group law. Each kernel saves the registers once."""

from gen.avr import butterflies, field, schedules
from gen.avr.calls import FIRST, OUT, SECOND, SYNTAX, Frame, with_all_registers
from gen.avr.field_products import FACTOR_BYTES, FRAME
from gen.avr.machine import Avr, Pointer, X, Y, Z
from gen.avr.sequences import ADDEND, ARRAY, FLAG, Calls, Operations
from gen.formulas.notation import Kind, Step
from gen.formulas.schedule import AddMultiple, Butterfly, Exchange

# The fast ladder has no addend, and keeps its swaps there. Above the flag is its count of steps.
_SWAPS = ADDEND
_STEPS = "saltpan_x25519_steps"
# The register of the fourth argument.
_FOURTH = 18
_EXCHANGE = Exchange((("x2", "x3"), ("z2", "z3")), "swap")


def _swap_points(asm: Avr) -> None:
    """Swaps the points in a bytewise loop: shorter than two cswap calls, and about as fast."""
    for pair in (X, Z):
        asm.do("movw", pair, OUT)
    asm.advance(Z, 64)
    with asm.loop(OUT, 64):
        for register, name in ((0, "X"), (1, "Z")):
            asm.op("ld", f"r{register}", name)
        asm.do("mov", SECOND, 0)
        field.exchange(asm, [0], [1], [SECOND], FIRST)
        for register, name in ((0, "X+"), (1, "Z+")):
            asm.op("st", name, f"r{register}")


def _small_step(asm: Avr, calls: Calls, _small: bool) -> None:
    exchange, *rest = schedules.SMALL_STEP.actions
    assert exchange == _EXCHANGE
    Pointer(asm, Y).write(FLAG, [SECOND])
    asm.do("neg", FIRST)
    _swap_points(asm)
    calls.follow(schedules.SMALL_STEP.formula, rest)


def _enter_steps(asm: Avr) -> None:
    """Gives the kernel a second entry, for several steps, and moves the swaps to the top bits."""
    asm.do("neg", FIRST)
    asm.do("mov", FIRST + 1, FIRST)
    asm.immediate("ori", SECOND, 2)
    asm.op("rjmp", f"{_STEPS}_aligned")
    asm.note("(s, swaps, add, count): 1 to 16 steps, for the low bits of swaps, highest first")
    asm.op(".global", _STEPS)
    asm.op(".type", _STEPS, "@function")
    asm.raw(f"{_STEPS}:")
    for _ in range(2):
        asm.do("add", SECOND, _FOURTH)
    asm.raw(f"{_STEPS}_shift:")
    asm.immediate("cpi", _FOURTH, 16)
    asm.op("breq", f"{_STEPS}_aligned")
    asm.chain([FIRST, FIRST + 1], [FIRST, FIRST + 1])
    asm.do("inc", _FOURTH)
    asm.op("rjmp", f"{_STEPS}_shift")
    asm.raw(f"{_STEPS}_aligned:")


def _fast_steps(asm: Avr, calls: Calls, _small: bool) -> None:
    """Emits the loop over steps. Some of the schedule's actions are fused, in fixed places."""
    formula, frame = schedules.FAST_STEP.formula, Pointer(asm, Y)
    exchange, first, second, *middle, difference, multiple, last = schedules.FAST_STEP.actions
    assert exchange == _EXCHANGE
    assert first == Butterfly("x2", "z2", "x2", "z2")
    assert second == Butterfly("x3", "z3", "x3", "z3")
    assert difference == Step(Kind.SUB, "z2", "z2", "t")
    assert multiple == AddMultiple("t", "t", 121666, "z2")
    frame.write(_SWAPS, [FIRST, FIRST + 1, SECOND])
    free = set(asm.free)
    calls.prepare(formula.position("x1")[1])
    asm.free = free

    asm.raw(f"{_STEPS}_next:")
    swaps = frame.read(_SWAPS, [FIRST, FIRST + 1])
    asm.chain(swaps, swaps)
    mask = asm.carry_mask()
    frame.write(_SWAPS, swaps)
    frame.read(ARRAY, [Z, Z + 1])
    asm.do("movw", Y, Z)
    asm.advance(Z, 64)
    butterflies.swapped_butterflies(asm, mask)
    asm.read_stack_pointer(Y)
    asm.advance(Y, 1)
    calls.follow(formula, middle)
    asm.note("E = AA - BB, W = BB + 121666 E")
    calls.scale_difference(*(formula.position(place)[1] for place in ("t", "z2")))
    calls.follow(formula, [last])
    frame.read(FLAG, [OUT])
    asm.immediate("subi", OUT, 2)
    frame.write(FLAG, [OUT])
    asm.do("lsr", OUT)
    asm.op("breq", ".+2")
    asm.op("rjmp", f"{_STEPS}_next")


def _double(_asm: Avr, calls: Calls, _small: bool) -> None:
    calls.follow(schedules.DOUBLE.formula, schedules.DOUBLE.actions)


def _add(asm: Avr, calls: Calls, small: bool) -> None:
    """Emits the point addition. Its conditional negation is inlined."""
    formula, (negation, *rest) = schedules.ADD.formula, schedules.ADD.actions
    assert negation == Step(Kind.NEGATE, "e", "e", flag="negate")
    Pointer(asm, Y).write(ADDEND, [FIRST, FIRST + 1, _FOURTH])
    asm.do("movw", Z, OUT)
    asm.advance(Z, 32 * formula.position("e")[1])
    asm.do("neg", SECOND)
    asm.free.remove(SECOND)
    butterflies.negate(asm, SECOND, 1 if small else 8)
    calls.follow(formula, rest)


def kernels(shared: Frame, operations: Operations) -> list[str]:
    texts = []
    steps = (
        (_small_step, shared) if shared.small else (_fast_steps, Frame(FRAME + FACTOR_BYTES, False))
    )
    for name, body, frame in (
        ("x25519_step", *steps),
        ("ge25519_double", _double, shared),
        ("ge25519_add", _add, shared),
    ):
        asm = with_all_registers(Z)
        calls = Calls(asm, operations, frame.small)
        if body is _fast_steps:
            _enter_steps(asm)
        frame.enter(asm)
        Pointer(asm, Y).write(ARRAY, [OUT, OUT + 1])
        body(asm, calls, frame.small)
        frame.leave(asm)
        asm.lines += calls.stubs().lines
        texts.append(SYNTAX.kernel(name, asm, asm.deepest))
    return texts
