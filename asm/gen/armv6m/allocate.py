"""Register allocation for straight-line Thumb-1 code.

Arithmetic reaches only r0 to r7. When those run out, the value whose next use is furthest away
leaves. The values that left then compete for the high registers, which cost one cycle each way
where the stack costs two.
"""

import bisect
import math
from collections import defaultdict
from dataclasses import dataclass, field

from gen.armv6m.program import Instruction, Program, Value
from gen.listing import Listing

LOW = tuple(f"r{number}" for number in range(8))
# Those that need no saving come first; lr is saved anyway.
HIGH = ("r12", "lr", "r8", "r9", "r10", "r11")


@dataclass(eq=False)
class _Spill:
    # The steps that store it and load it.
    moves: list[int] = field(default_factory=list)
    place: str = ""

    def overlaps(self, other: "_Spill") -> bool:
        return self.moves[0] < other.moves[-1] and other.moves[0] < self.moves[-1]


@dataclass
class _Step:
    """An instruction; or with `spill`, a "str" or "ldr" of the register in `operands`."""

    mnemonic: str
    operands: str
    spill: _Spill | None = None


class _Allocator:
    def __init__(self, program: Program) -> None:
        self.steps: list[_Step] = []
        self.spills: dict[Value, _Spill] = {}
        self._uses: dict[Value, list[int]] = defaultdict(list)
        for index, instruction in enumerate(program.instructions):
            for source in instruction.sources:
                self._uses[source].append(index)
        self._held = dict(zip(program.arguments, LOW, strict=False))
        for self._now, instruction in enumerate(program.instructions):
            self._allocate(instruction)

    def _next_use(self, value: Value, after: int) -> float:
        uses = self._uses[value]
        index = bisect.bisect_right(uses, after)
        return uses[index] if index < len(uses) else math.inf

    def _urge_to_leave(self, value: Value, after: int) -> float:
        """The distance to the next use, stretched for a value that is cheap to get back."""
        distance = self._next_use(value, after) - after
        return distance * (4 if value.constant is not None else 2 if value in self.spills else 1)

    def _move(self, mnemonic: str, value: Value, register: str) -> None:
        spill = self.spills.setdefault(value, _Spill())
        spill.moves.append(len(self.steps))
        self.steps.append(_Step(mnemonic, register, spill))

    def _evict(self, value: Value, after: int) -> str:
        register = self._held.pop(value)
        needed = self._next_use(value, after) < math.inf
        if needed and value.constant is None and value not in self.spills:
            self._move("str", value, register)
        return register

    def _vacate(self, after: int, keep: tuple[Value, ...]) -> str:
        """A register that no use later than `after` relies on."""
        for register in LOW:
            if register not in self._held.values():
                return register
        choices = [value for value in self._held if value not in keep]
        return self._evict(max(choices, key=lambda v: self._urge_to_leave(v, after)), after)

    def _fetch(self, value: Value, keep: tuple[Value, ...]) -> None:
        if value not in self._held:
            register = self._vacate(self._now - 1, keep)
            if value.constant is None:
                self._move("ldr", value, register)
            else:
                self.steps.append(_Step("movs", f"{register}, #{value.constant}"))
            self._held[value] = register

    def _allocate(self, instruction: Instruction) -> None:
        sources = instruction.sources
        for source in sources:
            self._fetch(source, sources)
        if instruction.commutes:
            sources = tuple(sorted(sources, key=lambda v: -self._urge_to_leave(v, self._now)))
        names = [self._held[source] for source in sources]
        target = ""
        if instruction.result:
            target = self._target(instruction, sources)
            if instruction.in_place and target != names[0]:
                self.steps.append(_Step("mov", f"{target}, {names[0]}"))
            self._held[instruction.result] = target
        operands = instruction.operands.format(*names, d=target)
        self.steps.append(_Step(instruction.mnemonic, operands))

    def _target(self, instruction: Instruction, sources: tuple[Value, ...]) -> str:
        if not instruction.in_place:
            return self._vacate(self._now, ())
        first, second = sources
        # Where it has a copy already, overwriting it costs no more than copying it now.
        soon = self._next_use(first, self._now) - self._now < 4
        if self._next_use(first, self._now) == math.inf or (
            first.constant is not None and not soon
        ):
            return self._evict(first, self._now)
        return self._vacate(self._now, () if first is second else (second,))


def _place(spills: list[_Spill], high_registers: int) -> int:
    """Gives each spill a high register or a stack slot. Returns the number of slots."""
    tenants: dict[str, list[_Spill]] = defaultdict(list)

    def settle(spill: _Spill, places: list[str]) -> None:
        for place in places:
            if not any(spill.overlaps(other) for other in tenants[place]):
                spill.place = place
                tenants[place].append(spill)
                return

    for spill in sorted(spills, key=lambda s: (s.moves[-1] - s.moves[0]) / len(s.moves)):
        settle(spill, list(HIGH[:high_registers]))
    slots = [f"[sp, #{4 * index}]" for index in range(len(spills))]
    for spill in spills:
        if not spill.place:
            settle(spill, slots)
    return sum(bool(tenants[slot]) for slot in slots)


@dataclass(frozen=True)
class Function:
    listing: Listing
    stack_bytes: int
    cycles: int


def _emit(allocator: _Allocator, high_registers: int) -> Function:
    for spill in allocator.spills.values():
        spill.place = ""
    frame = 4 * _place(list(allocator.spills.values()), high_registers)
    body = Listing()
    for step in allocator.steps:
        if not step.mnemonic:
            body.note(step.operands)
        elif not step.spill:
            body.op(step.mnemonic, step.operands)
        elif step.spill.place not in HIGH:
            body.op(step.mnemonic, step.operands, step.spill.place)
        elif step.mnemonic == "str":
            body.op("mov", step.spill.place, step.operands)
        else:
            body.op("mov", step.operands, step.spill.place)
    code = [line for line in body.lines if "/*" not in line]
    low = [register for register in LOW[4:] if any(register in line for line in code)]
    high = HIGH[2:high_registers]
    assert len(high) <= len(low)

    asm = Listing()
    asm.op("push", "{" + ", ".join([*low, "lr"]) + "}")
    for register, through in zip(high, low, strict=False):
        asm.op("mov", through, register)
    if high:
        asm.op("push", "{" + ", ".join(low[: len(high)]) + "}")
    if frame:
        asm.op("sub", "sp", f"#{frame}")
    asm.lines += body.lines
    if frame:
        asm.op("add", "sp", f"#{frame}")
    if high:
        asm.op("pop", "{" + ", ".join(low[: len(high)]) + "}")
    for register, through in zip(high, low, strict=False):
        asm.op("mov", register, through)
    asm.op("pop", "{" + ", ".join([*low, "pc"]) + "}")

    memory = sum(line.split()[0] in ("ldr", "str") for line in code)
    overhead = 2 * len(low) + 4 * len(high) + 2 * bool(high) + 2 * bool(frame)
    return Function(asm, 4 * (len(low) + len(high)) + frame, len(code) + memory + overhead)


def allocate(program: Program) -> Function:
    """The program as a C function, with as many high registers as pay for their saving."""
    allocator = _Allocator(program)
    counts = range(2, len(HIGH) + 1) if allocator.spills else [0]
    return min((_emit(allocator, count) for count in counts), key=lambda done: done.cycles)
