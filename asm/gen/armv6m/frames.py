"""Turns register-allocated code into a C function, with a place for each spilled value.

A high register is a better place than the stack: a move costs one cycle, and a load or store two.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from gen.armv6m.allocation import LOW, Spill, Step, register_list
from gen.core.allocator import assign_slots
from gen.core.listing import Listing

# Those that need no saving come first; lr is saved anyway.
HIGH = ("r12", "lr", "r8", "r9", "r10", "r11")

# The stack bytes that saving_all uses, besides the return address.
SAVED_BYTES = 32

# How many of the high registers to try using.
_COUNTS = range(2, len(HIGH) + 1)
# With this many spills, every high register is worth saving and restoring.
_MANY_SPILLS = 40
# With this many dead words at the stack pointer, it is worth one cycle to free them.
_WORTH_FREEING = 6
# Any other instruction takes one cycle, plus one for each register in its list. The empty mnemonic
# is a comment.
_CYCLES = {"": 0, "ldr": 2, "ldrb": 2, "ldrh": 2, "str": 2}


@dataclass(frozen=True)
class Code:
    """Finished instructions, which leave the stack pointer where they found it."""

    steps: list[Step]
    stack_bytes: int

    @cached_property
    def cycles(self) -> int:
        """The cycles that it takes, not counting the call and the return."""
        lists = (step.operands.partition("{")[2] for step in self.steps if step.operands[-1] == "}")
        listed = sum(registers.count(",") + 1 for registers in lists)
        return listed + sum(_CYCLES.get(step.mnemonic, 1) for step in self.steps)

    @property
    def result_end(self) -> str:
        """The register that an inner routine leaves pointing just past its result."""
        last = next(step for step in self.steps[-2::-1] if not step.operands.startswith("sp,"))
        assert last.mnemonic == "stm"
        return last.operands.partition("!")[0]

    def listing(self) -> Listing:
        asm = Listing()
        for step in self.steps:
            if step.mnemonic:
                asm.op(step.mnemonic, step.operands)
            else:
                asm.note(step.operands)
        return asm


def _assign_places(spills: Iterable[Spill], places: Sequence[str]) -> dict[Spill, str]:
    """Gives each spill in turn the first place that is free for its whole span, if there is one."""
    slots = assign_slots({spill: spill.span for spill in spills}, [0] * len(places))
    return {spill: places[slot] for spill, slot in slots.items()}


def _spills(steps: list[Step]) -> list[Spill]:
    return [step.spill for step in steps if step.spill and step.mnemonic == "str"]


def _densest_first(spills: list[Spill]) -> list[Spill]:
    """Sorts the spills so that those with the most accesses per step of lifetime come first."""
    return sorted(spills, key=lambda s: (s.moves[-1] - s.moves[0]) / len(s.moves))


def _choose_for_high_registers(spills: list[Spill], count: int) -> list[Spill]:
    """Returns the spills that get one of `count` high registers.

    Whenever too many overlap, it drops the one with the longest remaining lifetime per load.
    """
    chosen: list[Spill] = []
    overlapping: list[Spill] = []
    for spill in spills:
        now = spill.moves[0]
        chosen.append(spill)
        overlapping = [*(other for other in overlapping if other.moves[-1] > now), spill]
        if len(overlapping) > count:
            dropped = max(overlapping, key=lambda s: (s.moves[-1] - now) / (len(s.moves) - 1))
            overlapping.remove(dropped)
            chosen.remove(dropped)
    return chosen


def _use_high_registers(steps: list[Step], ranked: list[Spill], high: Sequence[str]) -> list[Step]:
    places = _assign_places(ranked, high)

    def moved(step: Step) -> Step:
        if not step.spill or step.spill not in places:
            return step
        operands = (places[step.spill], step.operands)
        return Step("mov", ", ".join(operands if step.mnemonic == "str" else operands[::-1]))

    return [moved(step) for step in steps]


def _fixed_frame(steps: list[Step]) -> Code:
    """Returns the code with its spills in a fixed-size frame, whose slots they share."""
    spills = _spills(steps)
    slots = _assign_places(spills, [f"[sp, #{4 * index}]" for index in range(len(spills))])
    size = 4 * len(set(slots.values()))
    steps = [Step(s.mnemonic, f"{s.operands}, {slots[s.spill]}") if s.spill else s for s in steps]
    if size:
        steps = [Step("sub", f"sp, #{size}"), *steps, Step("add", f"sp, #{size}")]
    return Code(steps, size)


class _Stack:
    """Tracks a stack that grows and shrinks as values are pushed and popped."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.deepest = 0
        # In the order pushed. None is a dead word.
        self._words: list[Spill | None] = []

    def _slot(self, spill: Spill) -> str:
        return f"[sp, #{4 * (len(self._words) - 1 - self._words.index(spill))}]"

    def free(self, at_least: int) -> None:
        dead = next((i for i, word in enumerate(self._words[::-1]) if word), len(self._words))
        if dead >= at_least:
            del self._words[-dead:]
            self.steps.append(Step("add", f"sp, #{4 * dead}"))

    def store(self, spills: dict[str, Spill]) -> None:
        if len(spills) == 1 and None in self._words:
            ((register, spill),) = spills.items()
            self._words[self._words.index(None)] = spill
            self.steps.append(Step("str", f"{register}, {self._slot(spill)}"))
            return
        self.free(_WORTH_FREEING)
        self._words += [spills[register] for register in sorted(spills, reverse=True)]
        self.deepest = max(self.deepest, len(self._words))
        self.steps.append(Step("push", register_list(sorted(spills))))

    def load(self, register: str, spill: Spill, last: bool) -> None:
        if last and self._words[-1] is spill:
            self._words.pop()
            self.steps.append(Step("pop", register_list([register])))
            return
        self.steps.append(Step("ldr", f"{register}, {self._slot(spill)}"))
        if last:
            self._words[self._words.index(spill)] = None


def _pushed_frame(steps: list[Step]) -> Code:
    """Returns the code with its spills pushed. A push includes every later spill that is ready."""
    stack, waiting = _Stack(), _spills(steps)
    for index, step in enumerate(steps):
        if not step.spill:
            stack.steps.append(step)
        elif step.mnemonic == "ldr":
            stack.load(step.operands, step.spill, index == step.spill.moves[-1])
        elif step.spill in waiting:
            stack.store({steps[s.moves[0]].operands: s for s in waiting if s.ready <= index})
            waiting = [spill for spill in waiting if spill.ready > index]
    stack.free(1)
    return Code(stack.steps, 4 * stack.deepest)


def _entry_and_exit(low: list[str], high: Sequence[str]) -> tuple[list[Step], list[Step]]:
    """Returns the prologue and the epilogue. High registers are saved by way of the low ones."""
    pairs, through = list(zip(high, low, strict=False)), register_list(low[: len(high)])
    entry = [Step("push", register_list([*low, "lr"]))]
    leaving = []
    if high:
        entry += [*(Step("mov", f"{low}, {high}") for high, low in pairs), Step("push", through)]
        leaving = [Step("pop", through), *(Step("mov", f"{high}, {low}") for high, low in pairs)]
    return entry, [*leaving, Step("pop", register_list([*low, "pc"]))]


def _saving(body: Code, count: int) -> Code:
    """Returns the body as a C function that saves the low registers it uses, and HIGH[2:count]."""
    text = " ".join(step.operands for step in body.steps if step.mnemonic)
    high = HIGH[2:count]
    low = [name for i, name in enumerate(LOW[4:]) if name in text or i < len(high)]
    first, last = _entry_and_exit(low, high)
    return Code([*first, *body.steps, *last], 4 * (len(low) + len(high)) + body.stack_bytes)


def saving_all(body: Listing) -> Listing:
    """Returns a C function whose body may change any register."""
    first, last = (Code(steps, 0).listing() for steps in _entry_and_exit([*LOW[4:]], HIGH[2:]))
    first.lines += body.lines + last.lines
    return first


def fastest(choices: Iterable[Code]) -> Code:
    return min(choices, key=lambda code: code.cycles)


def with_fixed_frame(steps: list[Step]) -> Code:
    """Returns a C function with a small frame, using however many high registers is fastest."""
    ranked = _densest_first(_spills(steps))
    return fastest(
        _saving(_fixed_frame(_use_high_registers(steps, ranked, HIGH[:n])), n) for n in _COUNTS
    )


def with_pushes(steps: list[Step]) -> Code:
    """Returns a C function that takes more stack than with_fixed_frame's, and fewer cycles."""
    spills = _spills(steps)
    counts = _COUNTS if len(spills) < _MANY_SPILLS else [len(HIGH)]
    bodies = (
        (_use_high_registers(steps, _choose_for_high_registers(spills, n), HIGH[:n]), n)
        for n in counts
    )
    return fastest(_saving(_pushed_frame(body), count) for body, count in bodies)


def returning(body: Code, is_leaf: bool) -> Code:
    """Returns an inner routine, which saves no registers. A leaf leaves lr alone."""
    if is_leaf:
        return Code([*body.steps, Step("bx", "lr")], body.stack_bytes)
    steps = [*body.steps, Step("pop", "{pc}")]
    # The return address joins the first push, unless lr is needed before that.
    index, first = next(
        (index, step)
        for index, step in enumerate(steps)
        if step.mnemonic == "push" or step.operands.startswith("lr")
    )
    if first.mnemonic == "push":
        steps[index] = Step("push", first.operands.replace("}", ", lr}"))
    else:
        steps.insert(0, Step("push", "{lr}"))
    return Code(steps, body.stack_bytes)
