"""Register allocation for an AVR trace.

Loads, stores and copies do not change the flags, so they can be inserted anywhere. A product stays
in r1:r0 until the next mul, and then moves to a register pair by one movw.

The allocator runs twice. The first pass finds out which values will be spilled. The second spills
those as early as it can, which saves copying them, and leaves more whole pairs free.
"""

import bisect
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gen.avr.calls import ZERO
from gen.avr.machine import PRODUCT, X, Y
from gen.avr.tracing import ZERO_VALUE, Place, Step, Trace
from gen.core.allocator import Allocator
from gen.core.search import Choices

COMMUTATIVE = ("add", "adc", "and", "eor", "or")
# Both were tuned by measurement. The first multiplies the spill priority of a value that is already
# in memory. The second is how many steps away the next mul must be for any value to use r0 and r1.
_SAVED_WEIGHTS = (3, 1, 1.5, 2, 6, 20)
_NO_MUL_STEPS = 100


class Instruction(NamedTuple):
    """A load or a store has a place. One with base Y is a spill slot, which frames.py assigns."""

    mnemonic: str
    registers: tuple[int, ...] = ()
    literal: int | str | None = None
    place: Place | None = None


class _Allocator(Allocator[int, int]):
    def __init__(
        self, trace: Trace, saved_weight: float, plan: Collection[tuple[int, float]] = ()
    ) -> None:
        """`plan` is the first pass's `spills`."""
        # The zero register is in use to the end.
        super().__init__([*(step.sources for step in trace.steps), [ZERO_VALUE]])
        self.occupy(ZERO, ZERO_VALUE)
        self.code: list[Instruction] = []
        # The same without its moves, and on values in place of registers.
        self.with_spills: list[Step] = []
        # Each value that was spilled, with the step that next read it.
        self.spills: set[tuple[int, float]] = set()
        self._plan, self._pool, self._saved_weight = plan, trace.pool, saved_weight
        self._steps, self._destinations = trace.steps, trace.destinations
        self._homes = dict(trace.origins)
        self._inputs = {place: value for value, place in trace.origins.items()}
        self._muls = [index for index, step in enumerate(trace.steps) if step.mnemonic == "mul"]
        self._muls.append(2 * len(trace.steps))

    def run(self) -> None:
        special = {
            "mul": self._multiply,
            "store": self._output,
            "release": self._release_pointer,
            "arrive": self._arrive,
        }
        for index, step in enumerate(self._steps):
            self.start_instruction(index)
            special.get(step.mnemonic, self._compute)(step)
            if step.mnemonic != "store":
                self.with_spills.append(step)
            for value in {*step.sources, *step.results}:
                if value in self.register_of and self._is_leaving(value):
                    self.spill(value)

    def _emit(self, mnemonic: str, *registers: int) -> None:
        self.code.append(Instruction(mnemonic, registers))

    def _access(self, mnemonic: str, value: int, register: int, place: Place) -> None:
        self.code.append(Instruction(mnemonic, (register,), place=place))
        results, sources = ((value,), ()) if mnemonic == "ldd" else ((), (value,))
        self.with_spills.append(Step(mnemonic, results, sources, place))

    def _move(self, value: int, register: int) -> None:
        self._emit("mov", register, self.release(value))
        self.occupy(register, value)

    # ---- Spilling ----

    def allowed_registers(self, value: int) -> tuple[int, ...]:
        """Includes r0 and r1, unless the next mul would soon drive the value out of them."""
        mul = self._muls[bisect.bisect_left(self._muls, self.now)]
        uses = self.remaining_uses(value)
        ends = not uses or (uses[-1] <= mul and self._steps[uses[-1]].sources[-1] == value)
        return (*PRODUCT, *self._pool) if ends or mul - self.now > _NO_MUL_STEPS else self._pool

    def is_saved(self, value: int) -> bool:
        return value in self._homes

    def store(self, value: int, register: int) -> None:
        """An output goes straight to its destination, if no input that is still needed is there."""
        place = self._destinations.get(value)
        if not place or place.base == X or not self._may_write(place):
            place = Place(Y, value)
        self._homes[value] = place
        self._access("std", value, register, place)

    def load(self, value: int, register: int) -> None:
        self._access("ldd", value, register, self._homes[value])
        # X only post-increments, so the same byte cannot be read through it again.
        if self._homes[value].base == X:
            del self._homes[value]

    def choose_free(self, free: Sequence[int]) -> int:
        """Prefers a register that does not break up a free pair."""
        return min(free, key=lambda r: r not in PRODUCT and r ^ 1 not in self.value_in)

    def spill_priority(self, value: int) -> float:
        wait = self.next_use(value) - self.now
        return wait * self._saved_weight if self.is_saved(value) else wait

    def spill(self, value: int) -> int:
        if self.is_live(value):
            self.spills.add((value, self.next_use(value)))
        return super().spill(value)

    def _may_write(self, place: Place) -> bool:
        return place not in self._inputs or not self.is_live(self._inputs[place])

    def _is_leaving(self, value: int) -> bool:
        """Whether the value is dead, or will be spilled before its next use."""
        return not self.is_live(value) or (value, self.next_use(value)) in self._plan

    def _read_sources(self, step: Step) -> list[int]:
        registers = [self.fetch(value, step.sources) for value in step.sources]
        self.finish_reads()
        return registers

    # ---- The steps ----

    def _release_pointer(self, step: Step) -> None:
        assert isinstance(step.literal, int)
        self._pool += (step.literal, step.literal + 1)

    def _arrive(self, step: Step) -> None:
        assert isinstance(step.literal, int)
        self.occupy(step.literal, *step.results)

    def _output(self, step: Step) -> None:
        [value] = step.sources
        place = self._destinations[value]
        if self._homes.get(value) == place:
            self.finish_reads()
        else:
            self._access("std", value, self._read_sources(step)[0], place)
            assert self._may_write(place)
            if place.base != X:
                self._homes[value] = place

    def _multiply(self, step: Step) -> None:
        self._read_sources(step)
        self._save_product(step.sources)
        self._emit("mul", *(self.register_of[value] for value in step.sources))
        for register, value in zip(PRODUCT, step.results, strict=True):
            if register in self.value_in:
                self.release(self.value_in[register])
            self.occupy(register, value)

    def _save_product(self, needed: Collection[int]) -> None:
        """Moves the live values out of r1:r0."""
        while True:
            held = [self.value_in[r] for r in PRODUCT if r in self.value_in]
            held = [value for value in held if self.is_live(value)]
            free = self.free_among(self._pool)
            if len(free) >= len(held):
                break
            self.spill(self.best_to_spill((*PRODUCT, *self._pool), needed))
        if len(held) == 2:
            low = self._find_pair(free)
            self._emit("movw", low, 0)
            for value in held:
                self.occupy(low + self.release(value), value)
        elif held:
            self._move(held[0], self.find_register(self._pool, needed))

    def _find_pair(self, free: list[int]) -> int:
        """Returns the low register of a free pair. If there is none, one move makes one."""
        for register in free:
            if register ^ 1 in free:
                return register
        self._move(self.value_in[free[-1] ^ 1], free[0])
        return free[-1] & ~1

    def _overwrite_cost(self, value: int) -> tuple[bool, bool, int]:
        """Returns a sort key for overwriting the value's register.

        Lowest keeps free pairs whole.
        """
        register = self.register_of[value]
        beside = self.value_in.get(register ^ 1)
        stay = 0 if beside is None else self._departure(beside)
        return not self._is_leaving(value), register in PRODUCT, -stay

    def _departure(self, value: int) -> int:
        """Returns the step after which the value leaves its register."""
        last = self.now
        for use in self.remaining_uses(value):
            if (value, use) in self._plan:
                break
            last = use
        return last

    def _replace(self, first: int, result: int, needed: Collection[int]) -> int:
        """Returns a register that holds the value `first`, and may be overwritten."""
        if self._is_leaving(first):
            return self.spill(first)
        others = set(needed) - {first}
        registers = self.allowed_registers(result)
        if not self.free_among(registers) and first == self.best_to_spill(
            {*registers, self.register_of[first]} - {ZERO}, others
        ):
            return self.spill(first)
        register = self.find_register(registers, needed)
        self._emit("mov", register, self.register_of[first])
        return register

    def _compute(self, step: Step) -> None:
        self._read_sources(step)
        sources = list(step.sources)
        if step.mnemonic in COMMUTATIVE:
            sources.sort(key=self._overwrite_cost)
        registers = [self.register_of[value] for value in sources]
        for result in step.results:
            if sources:
                registers[0] = self._replace(sources[0], result, sources)
            else:
                upper = tuple(register for register in self._pool if register >= 16)
                choices = upper if step.mnemonic == "ldi" else self.allowed_registers(result)
                registers = [self.find_register(choices)]
                if step.mnemonic == "sbc":
                    registers.append(registers[0])
            self.occupy(registers[0], result)
        if step.mnemonic != "fetch":
            assert not isinstance(step.literal, Place)
            self.code.append(Instruction(step.mnemonic, tuple(registers), step.literal))


def allocate_with(trace: Trace, choices: Choices) -> tuple[list[Instruction], list[Step]]:
    """Returns the code; and the trace's steps, with the loads and stores that the code has."""
    saved_weight = choices.pick("saved weight", _SAVED_WEIGHTS)
    first_pass = _Allocator(trace, saved_weight)
    first_pass.run()
    second_pass = _Allocator(trace, saved_weight, first_pass.spills)
    second_pass.run()
    return second_pass.code, second_pass.with_spills


def allocate(trace: Trace) -> list[Instruction]:
    return allocate_with(trace, Choices({}))[0]
