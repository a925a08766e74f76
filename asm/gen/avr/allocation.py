"""Fits a trace into the registers. Loads, stores and copies keep the flags, so they go anywhere.

When no register is free, the value that is needed last gives way (Belady's rule). A product stays
in r1:r0 until the next mul, and then moves to a pair, by one movw.

A rehearsal finds out which values will give way. They then leave as soon as they can, which saves
copying them, and leaves more whole pairs free.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gen.avr.calls import ZERO
from gen.avr.machine import PRODUCT, X, Y
from gen.avr.tracing import NOUGHT, Place, Step, Trace

_COMMUTATIVE = ("add", "adc", "and", "eor", "or")
# Both by measurement: how much sooner a value gives way if it is in memory already, and for how
# many steps r0 and r1 must be free of products to be of use to any value.
_CLEAN_WEIGHT = 3
_LULL = 100


class Instruction(NamedTuple):
    """A load or a store has a place. One with base Y is a slot that frames.py has yet to choose."""

    mnemonic: str
    registers: tuple[int, ...] = ()
    literal: int | str | None = None
    place: Place | None = None


class _Allocator:
    def __init__(self, trace: Trace, plan: Collection[tuple[int, int]] = ()) -> None:
        self.code: list[Instruction] = []
        # Each value that gave way, with the step that wanted it back. The plan is a rehearsal's.
        self.spills: set[tuple[int, int]] = set()
        self._plan, self._pool = plan, trace.pool
        self._steps, self._destinations = trace.steps, trace.destinations
        self._homes = dict(trace.origins)
        self._inputs = {place: value for value, place in trace.origins.items()}
        self._register = {NOUGHT: ZERO}
        self._value = {ZERO: NOUGHT}
        self._now = 0
        # For each value, the steps that have yet to read it, the next one last. So too the muls.
        self._uses: dict[int, list[int]] = defaultdict(list, {NOUGHT: [len(trace.steps)]})
        self._muls = [2 * len(trace.steps)]
        for index, step in reversed(list(enumerate(trace.steps))):
            for value in set(step.sources):
                self._uses[value].append(index)
            if step.mnemonic == "mul":
                self._muls.append(index)

    def run(self) -> list[Instruction]:
        special = {"mul": self._multiply, "store": self._store, "give up": self._give_up}
        for index, step in enumerate(self._steps):
            self._now = index
            special.get(step.mnemonic, self._compute)(step)
            for value in {*step.sources, *step.results}:
                if value in self._register and self._leaves(value):
                    self._spill(value)
        return self.code

    def _emit(self, mnemonic: str, *registers: int, place: Place | None = None) -> None:
        self.code.append(Instruction(mnemonic, registers, place=place))

    def _occupy(self, register: int, value: int) -> None:
        assert register not in self._value
        self._register[value], self._value[register] = register, value

    def _vacate(self, value: int) -> int:
        register = self._register.pop(value)
        del self._value[register]
        return register

    def _move(self, value: int, register: int) -> None:
        self._emit("mov", register, self._vacate(value))
        self._occupy(register, value)

    def _free(self, registers: Iterable[int]) -> list[int]:
        return [register for register in registers if register not in self._value]

    # ---- Making room ----

    def _idleness(self, value: int) -> int:
        """How long until it is needed. That counts for more if it would not have to be stored."""
        wait = self._uses[value][-1] - self._now
        return wait * _CLEAN_WEIGHT if value in self._homes else wait

    def _idlest(self, registers: Iterable[int], needed: Collection[int]) -> int:
        values = (self._value[register] for register in registers if register in self._value)
        return max((value for value in values if value not in needed), key=self._idleness)

    def _may_write(self, place: Place) -> bool:
        return place not in self._inputs or not self._uses[self._inputs[place]]

    def _leaves(self, value: int) -> bool:
        """Whether it is done with its register, at least for now."""
        uses = self._uses[value]
        return not uses or (value, uses[-1]) in self._plan

    def _spill(self, value: int) -> int:
        """Frees its register. If it is still of use, memory must have it."""
        register = self._vacate(value)
        if not self._uses[value]:
            return register
        self.spills.add((value, self._uses[value][-1]))
        if value not in self._homes:
            place = self._destinations.get(value)
            early = place and place.base != X and self._may_write(place)
            self._homes[value] = place if place and early else Place(Y, value)
            self._emit("std", register, place=self._homes[value])
        return register

    def _candidates(self, value: int) -> tuple[int, ...]:
        """r0 and r1 too, unless the next mul would soon drive the value out."""
        uses, mul = self._uses[value], self._muls[-1]
        ends = not uses or (uses[0] <= mul and self._steps[uses[0]].sources[-1] == value)
        return (*PRODUCT, *self._pool) if ends or mul - self._now > _LULL else self._pool

    def _find(self, registers: Collection[int], needed: Collection[int]) -> int:
        """A free register; where it can, one that does not break up a pair."""
        if free := self._free(registers):
            return min(free, key=lambda r: r not in PRODUCT and r ^ 1 not in self._value)
        return self._spill(self._idlest(registers, needed))

    def _load(self, step: Step) -> list[int]:
        """Brings in the sources, and counts them as read."""
        for value in step.sources:
            if value not in self._register:
                self._occupy(self._find(self._candidates(value), step.sources), value)
                self._emit("ldd", self._register[value], place=self._homes[value])
                # X only steps, so it cannot go back for one byte.
                if self._homes[value].base == X:
                    del self._homes[value]
        for value in set(step.sources):
            self._uses[value].pop()
        return [self._register[value] for value in step.sources]

    # ---- The steps ----

    def _give_up(self, step: Step) -> None:
        assert isinstance(step.literal, int)
        self._pool += (step.literal, step.literal + 1)

    def _store(self, step: Step) -> None:
        [value] = step.sources
        place = self._destinations[value]
        if self._homes.get(value) == place:
            self._uses[value].pop()
        else:
            self._emit("std", *self._load(step), place=place)
            assert self._may_write(place)
            if place.base != X:
                self._homes[value] = place

    def _multiply(self, step: Step) -> None:
        self._load(step)
        self._save_product(step.sources)
        self._emit("mul", *(self._register[value] for value in step.sources))
        self._muls.pop()
        for register, value in zip(PRODUCT, step.results, strict=True):
            if register in self._value:
                self._vacate(self._value[register])
            self._occupy(register, value)

    def _save_product(self, needed: Collection[int]) -> None:
        """Moves what is still of use out of r1:r0."""
        while True:
            held = [self._value[r] for r in PRODUCT if r in self._value]
            held = [value for value in held if self._uses[value]]
            free = self._free(self._pool)
            if len(free) >= len(held):
                break
            self._spill(self._idlest((*PRODUCT, *self._pool), needed))
        if len(held) == 2:
            low = self._find_pair(free)
            self._emit("movw", low, 0)
            for value in held:
                self._occupy(low + self._vacate(value), value)
        elif held:
            self._move(held[0], self._find(self._pool, needed))

    def _find_pair(self, free: list[int]) -> int:
        """Failing a free pair, makes one out of two free registers."""
        for register in free:
            if register ^ 1 in free:
                return register
        self._move(self._value[free[-1] ^ 1], free[0])
        return free[-1] & ~1

    def _keeping_cost(self, value: int) -> tuple[bool, bool, int]:
        """Of putting a result in this value's register. Least if that keeps free pairs whole."""
        register = self._register[value]
        beside = self._value.get(register ^ 1)
        stay = 0 if beside is None else self._departure(beside)
        return not self._leaves(value), register in PRODUCT, -stay

    def _departure(self, value: int) -> int:
        """The step after which it leaves its register."""
        last = self._now
        for use in reversed(self._uses[value]):
            if (value, use) in self._plan:
                break
            last = use
        return last

    def _replace(self, first: int, result: int, needed: Collection[int]) -> int:
        """A register that holds the value `first`, and may be overwritten."""
        if self._leaves(first):
            return self._spill(first)
        others = set(needed) - {first}
        registers = self._candidates(result)
        if not self._free(registers) and first == self._idlest(
            {*registers, self._register[first]} - {ZERO}, others
        ):
            return self._spill(first)
        register = self._find(registers, needed)
        self._emit("mov", register, self._register[first])
        return register

    def _compute(self, step: Step) -> None:
        self._load(step)
        sources = list(step.sources)
        if step.mnemonic in _COMMUTATIVE:
            sources.sort(key=self._keeping_cost)
        registers = [self._register[value] for value in sources]
        for result in step.results:
            if sources:
                registers[0] = self._replace(sources[0], result, sources)
            else:
                upper = tuple(register for register in self._pool if register >= 16)
                choices = upper if step.mnemonic == "ldi" else self._candidates(result)
                registers = [self._find(choices, ())] * (2 if step.mnemonic == "sbc" else 1)
            self._occupy(registers[0], result)
        if step.mnemonic != "fetch":
            self.code.append(Instruction(step.mnemonic, tuple(registers), step.literal))


def allocate(trace: Trace) -> list[Instruction]:
    rehearsal = _Allocator(trace)
    rehearsal.run()
    return _Allocator(trace, rehearsal.spills).run()
