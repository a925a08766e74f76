"""Records straight-line code on unlimited values, which `emit` fits into registers and a frame."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from gen.msp430 import residence
from gen.msp430.addressing import NOTE, SEEK, Instruction, write_out
from gen.msp430.allocation import Allocation, Operand, parse_operand
from gen.msp430.machine import Msp430, Words
from gen.msp430.residence import Use, Value

Pass = Callable[[list[Instruction]], list[Instruction]]


class Trace(Msp430):
    """A recording emitter. Its virtual registers are v0, v1 and so on, and need no releasing.

    A word that is read at an offset from a pointer may be cached in a register, so it must not be
    read again once it has been overwritten. Nothing that `emit` adds changes the flags.
    """

    def __init__(self, asm: Msp430) -> None:
        super().__init__(asm.variant, ())
        self._asm = asm
        self._store_cycles = 3 if asm.variant.extended else 4
        self._names = (f"v{number}" for number in itertools.count())
        self._named: dict[str, Value] = {}
        self._values: list[Value] = []
        self._code: list[tuple[str, list[Operand]]] = []
        self._registers: dict[Value, str] = {}
        # The chains that take turns with the carry flag.
        self.flag = self.carries()
        # By destination: the cycles lost if a source is in memory, where that is less than usual.
        self.penalties: dict[str, int] = {}

    def _define(self, name: str, value: Value) -> str:
        self._named[name] = value
        self._values.append(value)
        return name

    def take(self) -> str:
        return self._define(next(self._names), Value())

    def release(self, *registers: str) -> None:
        pass

    def pointer(self, register: str) -> Words:
        """Takes over a real register, which is free after the last use of what it points to."""
        value = Value(is_pointer=True, uses=[Use(0, reads=False, writes=True, penalty=0)])
        self._registers[value] = register
        return Words(self._define(next(self._names), value))

    def load(self, source: str) -> str:
        if source.startswith(("#RES", "#SUMEXT")):
            # The address of a multiplier register needs no CPU register: absolute mode also works.
            return self._define(next(self._names), Value(source, load_cycles=2))
        return super().load(source)

    def output(self, number: Sequence[str], out: Words) -> None:
        """Declares that the words end up in `out`. They may be kept there from their first use."""
        for index, word in enumerate(number):
            value = self._named[word]
            value.home, value.is_result = out[index], True

    def moved_to(self, number: Sequence[str], out: Words) -> list[str]:
        """Like `output`, for an `out` that is free only from now on. Returns new names."""
        moved = [self.load(word) for word in number]
        self.output(moved, out)
        return moved

    @contextlib.contextmanager
    def carry_saved(self) -> Iterator[None]:
        """Saves any chain's carry around code that changes the carry flag."""
        self.flag.switch("aside")
        yield
        self.flag.finish()

    def seek(self, words: Words) -> None:
        """Moves the pointer to these words, so that reading them is cheaper. Changes the flags."""
        self._code.append((SEEK, [Operand(words[0])]))

    def note(self, text: str) -> None:
        self._code.append((NOTE, [Operand(text)]))

    def do(self, mnemonic: str, source: str, destination: str) -> None:
        self.op(mnemonic, source, destination)

    def op(self, mnemonic: str, *operands: object) -> None:
        *sources, destination = map(str, operands)
        same = sources == [destination]
        recorded = (
            [] if same else [self._source(mnemonic, source, destination) for source in sources]
        )
        recorded.append(self._destination(mnemonic, destination, same))
        if same:
            recorded.append(recorded[-1])
        self._code.append((mnemonic, recorded))

    def _source(self, mnemonic: str, operand: str, destination: str) -> Operand:
        before, name, after = parse_operand(operand)
        if not name:
            return Operand(operand)
        if after == ")":
            if operand not in self._named:
                self._define(operand, Value(operand))
            before, name, after = "", operand, ""
        value = self._named[name]
        value.is_pointer |= after == "+"
        penalty = self.penalties.get(destination, value.load_cycles - 1)
        value.uses.append(Use(len(self._code), True, False, penalty, mnemonic == "mov"))
        return Operand(f"{before}{{}}{after}", value)

    def _destination(self, mnemonic: str, operand: str, is_source: bool) -> Operand:
        before, name, _ = parse_operand(operand)
        if before:
            return Operand(operand)
        moves = mnemonic == "mov"
        if moves and self._named[name].uses:
            self._define(name, Value())
        value = self._named[name]
        reads = bool(value.uses)
        penalty = self._store_cycles if moves else (5 if is_source else 3)
        value.uses.append(Use(len(self._code), reads, mnemonic != "bit", penalty, moves))
        return Operand("{}", value)

    def _pin_bases(self) -> None:
        """Keeps each pointer in its register until the last access through it."""
        ends: dict[str, int] = {}
        for index, (_, operands) in enumerate(self._code):
            for operand in operands:
                place = operand.value.home if operand.value else operand.form
                if place and place.endswith(")"):
                    ends[parse_operand(place)[1]] = index
        for name, index in ends.items():
            if name in self._named:
                self._named[name].is_pointer = True
                self._named[name].uses.append(Use(index, True, False, 0))

    def emit(
        self,
        registers: int | None = None,
        results: Sequence[str] = (),
        into: Sequence[str] = (),
        improve: Pass = list,
    ) -> list[str]:
        """Writes the code into the real listing, with at most `registers` registers.

        The `results` stay in real registers, which it returns. They are those of `into`, if that is
        given; each must be free now, or be the result's own. `improve` sees the allocated code.
        """
        pool = sorted(self._asm.free)
        self._pin_bases()
        lasting = [self._named[name] for name in results]
        for value in lasting:
            value.is_pointer = True
            value.uses.append(Use(len(self._code), True, False, 0))
        available = len(self._asm.free) + len(self._registers)
        residence.assign(self._values, registers or available, self._store_cycles)
        uses: list[list[tuple[Value, int]]] = [[] for _ in self._code]
        for value in self._values:
            for index in range(value in self._registers, len(value.uses) - (value in lasting)):
                uses[value.uses[index].instruction].append((value, index))
        allocation = Allocation(self._asm, self._named, self._registers, uses)
        code = allocation.run(self._code)
        found = [allocation.register_of[value] for value in lasting]
        if into:
            self._asm.release(*found)
            code = _renamed(code, pool, dict(zip(found, into, strict=False)))
            found = self._asm.claim(*into[: len(found)])
        write_out(self._asm, improve(code))
        return found


def _renamed(
    code: Sequence[Instruction], pool: Sequence[str], names: dict[str, str]
) -> list[Instruction]:
    """Returns the code with the pool's registers permuted, in a way that includes `names`."""
    unnamed = (register for register in pool if register not in names)
    unused = (register for register in pool if register not in names.values())
    names = names | dict(zip(unnamed, unused, strict=True))
    rename = partial(re.sub, r"\br\d+", lambda match: names.get(match[0], match[0]))
    return [Instruction(mnemonic, tuple(map(rename, operands))) for mnemonic, operands in code]
