"""Chooses a trace's registers again, after allocation.py has decided what to spill.

A product leaves r1:r0 in one cycle only if a whole pair of registers is free. Whether one is
depends on where each earlier value was put, and on which operand each earlier sum overwrote. For
every instruction, the ways to place it are ranked by how long they keep pairs busy. `assign` takes
the first, with a few exceptions, and `beam_search` finds the exceptions that pay.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gen.avr.allocation import COMMUTATIVE, Instruction
from gen.avr.calls import ZERO
from gen.avr.machine import PRODUCT
from gen.avr.tracing import ZERO_VALUE, Place, Step
from gen.core.search import Unfit

# The value in each register. The zero register's also marks those that are not in the pool.
_File = tuple[int, ...]
_FREE = -1
# The moves so far, the exceptions as (step, rank), and the file.
_Candidate = tuple[int, tuple[tuple[int, int], ...], _File]
# How many cycles it is worth to keep a pair free for the next mul.
_PAIR_WEIGHT = 0.1


class _Way(NamedTuple):
    """One way to emit a step: moves, then the step on these registers, which leaves this file."""

    moves: tuple[Instruction, ...]
    registers: tuple[int, ...]
    file: _File


def _renamed(steps: Sequence[Step]) -> list[Step]:
    """Gives a value a new number each time that it is loaded."""
    numbers, names, renamed = itertools.count(1), {ZERO_VALUE: ZERO_VALUE}, []
    for step in steps:
        sources = tuple(names[value] for value in step.sources)
        names |= {value: next(numbers) for value in step.results}
        results = tuple(names[value] for value in step.results)
        renamed.append(step._replace(results=results, sources=sources))
    return renamed


def _with(file: _File, changes: dict[int, int]) -> _File:
    values = list(file)
    for register, value in changes.items():
        values[register] = value
    return tuple(values)


def _free_registers(file: _File, lowest: int) -> list[int]:
    """Returns the free registers, less those that are just like an earlier one."""
    kinds: dict[tuple[bool, int], int] = {}
    for register in range(lowest, len(file)):
        if file[register] == _FREE:
            kinds.setdefault((register in PRODUCT, file[register ^ 1]), register)
    return list(kinds.values())


def _moved(way: _Way, to: int, source: int, mnemonic: str = "mov") -> _Way:
    changes: dict[int, int] = {}
    for i in range(1 + (mnemonic == "movw")):
        changes |= {to + i: way.file[source + i], source + i: _FREE}
    moves = (*way.moves, Instruction(mnemonic, (to, source)))
    return _Way(moves, way.registers, _with(way.file, changes))


class Pairing:
    """The steps of a trace, with its loads and stores, and the registers that they may use."""

    def __init__(self, steps: Sequence[Step], pool: Sequence[int]) -> None:
        self._steps = _renamed(steps)
        self._start = tuple(_FREE if r in (*PRODUCT, *pool) else ZERO_VALUE for r in range(32))
        # The step that last reads each value, the next mul after each step, and the muls so far.
        self._last: dict[int, float] = {}
        for index, step in enumerate(self._steps):
            self._last |= dict.fromkeys((*step.results, *step.sources), index)
        self._last |= {ZERO_VALUE: math.inf, _FREE: -1}
        self._next_mul = [len(steps)] * len(steps)
        for index in reversed(range(len(steps) - 1)):
            is_mul = steps[index + 1].mnemonic == "mul"
            self._next_mul[index] = index + 1 if is_mul else self._next_mul[index + 1]
        self._clock = list(itertools.accumulate(int(step.mnemonic == "mul") for step in steps))
        self._busy_until = self._ends()

    def _ends(self) -> dict[int, int]:
        """Returns the earliest time at which each value's register can be free again."""
        ends = {ZERO_VALUE: self._clock[-1], _FREE: -1}
        products = {v for step in self._steps if step.mnemonic == "mul" for v in step.results}
        born = {v: self._clock[i] for i, step in enumerate(self._steps) for v in step.results}
        for index, step in reversed(list(enumerate(self._steps))):
            now = self._clock[index]
            for value in step.results:
                ends.setdefault(value, now)
            dying = [value for value in step.sources if value not in ends]
            ends |= dict.fromkeys(dying, now)
            targets = {
                value
                for value in self._overwritable(step)
                if value in dying and not (value in products and born[value] == now)
            }
            if len(step.results) == len(targets) == 1:
                ends[targets.pop()] = ends[step.results[0]]
        return ends

    @staticmethod
    def _overwritable(step: Step) -> tuple[int, ...]:
        return step.sources if step.mnemonic in COMMUTATIVE else step.sources[:1]

    def _without_product(self, way: _Way, index: int) -> Iterator[_Way]:
        """Yields the ways to move what outlives this mul out of r1:r0."""
        held = [r for r in PRODUCT if self._last[way.file[r]] > index]
        free = _free_registers(way.file, ZERO)
        pairs = [r for r in free if way.file[r ^ 1] == _FREE]
        if not held:
            yield way
        elif len(held) == 2 and pairs:
            yield _moved(way, pairs[0], 0, "movw")
        else:
            for register in free:
                yield from self._without_product(_moved(way, register, held[0]), index)
            if len(held) == 2:
                for to, beside in itertools.permutations(free, 2):
                    if way.file[beside ^ 1] != ZERO_VALUE:
                        yield _moved(_moved(way, to, beside ^ 1), beside & ~1, 0, "movw")

    def _places(self, file: _File, index: int) -> Iterator[_Way]:
        """Yields the ways to emit a step. Their files do not show its effect yet."""
        step = self._steps[index]
        sources = tuple(map(file.index, step.sources))
        if step.mnemonic == "mul":
            for way in self._without_product(_Way((), (), file), index):
                yield way._replace(registers=tuple(map(way.file.index, step.sources)))
        elif not step.results:
            yield _Way((), sources, file)
        elif step.mnemonic == "arrive":
            assert isinstance(step.literal, int)
            yield _Way((), (step.literal,), file)
        elif not sources:
            lowest = 16 if step.mnemonic == "ldi" else 0
            for register in _free_registers(file, lowest):
                yield _Way((), (register,) * (1 + (step.mnemonic == "sbc")), file)
        else:
            orders = dict.fromkeys((sources, sources[::-1])[: len(self._overwritable(step))])
            in_place = [order for order in orders if self._last[file[order[0]]] == index]
            yield from (_Way((), order, file) for order in in_place)
            for register in () if in_place else _free_registers(file, 0):
                move = Instruction("mov", (register, sources[0]))
                yield _Way((move,), (register, *sources[1:]), file)

    def _outlook(self, file: _File, index: int) -> float:
        """Estimates the cycles of the moves that this file will need."""
        end_of, now = self._busy_until.__getitem__, self._clock[index] - 1
        latest = map(max, map(end_of, file[4::2]), map(end_of, file[5::2]))
        busy = sum(math.sqrt(end - now) for end in latest if end > now)
        held = max(self._last[file[0]], self._last[file[1]]) > self._next_mul[index]
        return held + _PAIR_WEIGHT * busy

    def _ways(self, file: _File, index: int) -> list[tuple[float, _Way]]:
        """Returns the ways to emit a step, each with its outlook, and the best first."""
        step, ways = self._steps[index], []
        for way in self._places(file, index):
            changes = {way.file.index(v): _FREE for v in step.sources if self._last[v] == index}
            written = PRODUCT if step.mnemonic == "mul" else way.registers
            for register, value in zip(written, step.results, strict=False):
                changes[register] = value if self._last[value] > index else _FREE
            if step.mnemonic == "release":
                assert isinstance(step.literal, int)
                changes = {step.literal: _FREE, step.literal + 1: _FREE}
            after = _with(way.file, changes)
            ways.append((self._outlook(after, index), way._replace(file=after)))
        return sorted(ways, key=lambda each: each[0] + len(each[1].moves))

    def assign(self, exceptions: Mapping[str, int]) -> list[Instruction]:
        """`exceptions` has, by a step's number, the rank of a way that is not the first."""
        code: list[Instruction] = []
        file = self._start
        for index, (mnemonic, _, _, literal) in enumerate(self._steps):
            ways, rank = self._ways(file, index), exceptions.get(str(index), 0)
            if rank >= len(ways):
                raise Unfit(f"step {index} has no such way: run scripts/search.py --afresh")
            moves, registers, file = ways[rank][1]
            code += moves
            if isinstance(literal, Place):
                code.append(Instruction(mnemonic, registers, place=literal))
            elif mnemonic not in ("fetch", "release", "arrive"):
                code.append(Instruction(mnemonic, registers, literal))
        return code

    def beam_search(self, width: int) -> dict[str, int]:
        """Returns the exceptions for `assign` with the fewest moves that it finds."""
        beam: list[_Candidate] = [(0, (), self._start)]
        for index in range(len(self._steps)):
            scored = []
            for moves, exceptions, file in beam:
                for rank, (outlook, way) in enumerate(self._ways(file, index)):
                    total = moves + len(way.moves)
                    taken = (*exceptions, (index, rank)) if rank else exceptions
                    scored.append((round(total + outlook, 6), len(taken), total, taken, way.file))
            # Apart from r0 to r3, it matters only which values share a pair.
            distinct: dict[object, _Candidate] = {}
            for *_, total, taken, file in sorted(scored):
                pairs = frozenset(map(frozenset, zip(file[4::2], file[5::2], strict=True)))
                distinct.setdefault((file[:4], pairs), (total, taken, file))
                if len(distinct) == width:
                    break
            beam = list(distinct.values())
        if not beam:
            raise Unfit("some step has no register")
        return {str(index): rank for index, rank in beam[0][1]}
