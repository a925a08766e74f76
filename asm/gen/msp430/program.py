"""Straight-line code on any number of values, which `emit` fits into the registers and a frame."""

import contextlib
import functools
import heapq
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gen.msp430 import residence
from gen.msp430.addressing import NOTE, SEEK, Instruction, write_out
from gen.msp430.machine import SP, Msp430, Words
from gen.msp430.residence import Use, Value

# A value's name: alone, as a pointer, or as a base. The stack pointer is a base too.
_OPERAND = re.compile(r"(@|-?\d+\()?(v\d+|(?<=\()r1)([+)]?)")


@functools.cache
def _parse(operand: str) -> tuple[str, str, str]:
    match = _OPERAND.fullmatch(operand)
    return (match[1] or "", match[2], match[3]) if match else (operand, "", "")


@dataclass(frozen=True)
class _Operand:
    """Fixed text if there is no value. Otherwise the value's register goes in its braces."""

    form: str
    value: Value | None = None


class Program(Msp430):
    """Its registers are v0, v1 and so on, and need no releasing.

    A word that is read at an offset from a pointer may be kept in a register, so it must not be
    read again once it has been overwritten. Nothing that `emit` adds changes the flags.
    """

    def __init__(self, asm: Msp430) -> None:
        super().__init__(asm.variant, ())
        self._asm = asm
        self._store_cycles = 3 if asm.variant.extended else 4
        self._names = (f"v{number}" for number in itertools.count())
        self._named: dict[str, Value] = {}
        self._values: list[Value] = []
        self._code: list[tuple[str, list[_Operand]]] = []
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
            # An address in the multiplier can do without a register.
            return self._define(next(self._names), Value(source, load_cycles=2))
        return super().load(source)

    def deliver(self, number: Sequence[str], out: Words) -> None:
        """The words end up in `out`, and may be there at any time from their first use."""
        for index, word in enumerate(number):
            value = self._named[word]
            value.home, value.is_result = out[index], True

    def settle(self, number: Sequence[str], out: Words) -> list[str]:
        """The same from now on, for an `out` that was not free before. Returns their new names."""
        moved = [self.load(word) for word in number]
        self.deliver(moved, out)
        return moved

    @contextlib.contextmanager
    def flag_aside(self) -> Iterator[None]:
        """For code that changes the carry flag while a chain may be waiting for it."""
        self.flag.switch("aside")
        yield
        self.flag.finish()

    def seek(self, words: Words) -> None:
        """Moves the pointer there, so that reading on from there is cheaper. Changes the flags."""
        self._code.append((SEEK, [_Operand(words[0])]))

    def note(self, text: str) -> None:
        self._code.append((NOTE, [_Operand(text)]))

    def do(self, mnemonic: str, source: str, destination: str) -> None:
        self.op(mnemonic, source, destination)

    def op(self, mnemonic: str, *operands: object) -> None:
        *sources, destination = map(str, operands)
        same = sources == [destination]
        recorded = (
            [] if same else [self._source(mnemonic, source, destination) for source in sources]
        )
        recorded += [self._destination(mnemonic, destination, same)] * (1 + same)
        self._code.append((mnemonic, recorded))

    def _source(self, mnemonic: str, operand: str, destination: str) -> _Operand:
        before, name, after = _parse(operand)
        if not name:
            return _Operand(operand)
        if after == ")":
            if operand not in self._named:
                self._define(operand, Value(operand))
            before, name, after = "", operand, ""
        value = self._named[name]
        value.is_pointer |= after == "+"
        penalty = self.penalties.get(destination, value.load_cycles - 1)
        value.uses.append(Use(len(self._code), True, False, penalty, mnemonic == "mov"))
        return _Operand(f"{before}{{}}{after}", value)

    def _destination(self, mnemonic: str, operand: str, is_source: bool) -> _Operand:
        before, name, _ = _parse(operand)
        if before:
            return _Operand(operand)
        moves = mnemonic == "mov"
        if moves and self._named[name].uses:
            self._define(name, Value())
        value = self._named[name]
        reads = bool(value.uses)
        penalty = self._store_cycles if moves else 3 + 2 * is_source
        value.uses.append(Use(len(self._code), reads, mnemonic != "bit", penalty, moves))
        return _Operand("{}", value)

    def _pin_bases(self) -> None:
        """A pointer lasts as long as anything that is addressed through it."""
        ends: dict[str, int] = {}
        for index, (_, operands) in enumerate(self._code):
            for operand in operands:
                place = operand.value.home if operand.value else operand.form
                if place and place.endswith(")"):
                    ends[_parse(place)[1]] = index
        for name, index in ends.items():
            if name in self._named:
                self._named[name].is_pointer = True
                self._named[name].uses.append(Use(index, True, False, 0))

    def emit(self, registers: int | None = None, results: Sequence[str] = ()) -> list[str]:
        """Writes the code into the real listing, with at most so many registers.

        The `results` stay in real registers, which it returns.
        """
        self._pin_bases()
        lasting = [self._named[name] for name in results]
        for value in lasting:
            value.is_pointer = True
            value.uses.append(Use(len(self._code), True, False, 0))
        available = len(self._asm.free) + len(self._registers)
        residence.assign(self._values, registers or available, self._store_cycles)
        emitter = _Emitter(self._asm, self._named, self._registers)
        uses: list[list[tuple[Value, int]]] = [[] for _ in self._code]
        for value in self._values:
            for index in range(value in self._registers, len(value.uses) - (value in lasting)):
                uses[value.uses[index].instruction].append((value, index))
        for (mnemonic, operands), used in zip(self._code, uses, strict=True):
            emitter.instruction(mnemonic, operands, used)
        write_out(self._asm, emitter.code)
        return [emitter.register(value) for value in lasting]


class _Emitter:
    """Names the registers and the frame's words, and adds the loads and stores."""

    def __init__(self, asm: Msp430, named: dict[str, Value], registers: dict[Value, str]) -> None:
        self._asm, self._named, self._registers = asm, named, dict(registers)
        self._dirty: set[Value] = set()
        self._slots: dict[Value, int] = {}
        self._free_slots: list[int] = []
        self.code: list[Instruction] = []

    def register(self, value: Value) -> str:
        return self._registers[value]

    def _memory(self, place: str) -> str:
        before, name, after = _parse(place)
        if name in self._named:
            return f"{before}{self._registers[self._named[name]]}{after}"
        return place

    def _home(self, value: Value) -> str:
        if value.home:
            return self._memory(value.home)
        if value not in self._slots:
            if not self._free_slots:
                self._free_slots.append(self._asm.frame_words)
                self._asm.frame_words += 1
            self._slots[value] = heapq.heappop(self._free_slots)
        return Words(SP)[self._slots[value]]

    def _text(self, operand: _Operand) -> str:
        if not operand.value:
            return self._memory(operand.form)
        if operand.value in self._registers:
            return operand.form.format(self._registers[operand.value])
        home = self._home(operand.value)
        return home.replace("#", "&") if operand.form == "@{}" else home

    def _enter(self, value: Value, index: int) -> None:
        if value.kept >> index & 1 and value not in self._registers:
            self._registers[value] = register = self._asm.take()
            if value.uses[index].reads:
                self.code.append(Instruction("mov", (self._home(value), register)))
        if value.uses[index].writes and value in self._registers:
            self._dirty.add(value)

    def _leave(self, value: Value, index: int) -> None:
        if not value.kept >> index & 1 and value in self._registers:
            register = self._registers[value]
            if value in self._dirty and value.must_store(index) and not value.is_pointer:
                self.code.append(Instruction("mov", (register, self._home(value))))
            self._dirty.discard(value)
            self._asm.release(self._registers.pop(value))
        if index + 1 == len(value.uses) and value in self._slots:
            heapq.heappush(self._free_slots, self._slots.pop(value))

    def _move(self, operands: list[_Operand], used: list[tuple[Value, int]]) -> None:
        """The source leaves first. If its register is then free, there is nothing to move."""
        source, destination = operands
        read = [use for use in used if use[0] is source.value]
        written = [use for use in used if use[0] is destination.value]
        for use in read:
            self._enter(*use)
        text = self._text(source)
        for use in read:
            self._leave(*use)
        for value, index in written:
            if value.kept & 1 and text in self._asm.free:
                self._asm.free.remove(text)
                self._registers[value] = text
            self._enter(value, index)
        if text != self._text(destination):
            self.code.append(Instruction("mov", (text, self._text(destination))))
        for use in written + [use for use in used if use not in read + written]:
            self._leave(*use)

    def instruction(
        self, mnemonic: str, operands: list[_Operand], used: list[tuple[Value, int]]
    ) -> None:
        if mnemonic == "mov":
            self._move(operands, used)
            return
        for use in used:
            self._enter(*use)
        self.code.append(Instruction(mnemonic, tuple(map(self._text, operands))))
        for use in sorted(used, key=lambda use: use[0].is_pointer):
            self._leave(*use)
