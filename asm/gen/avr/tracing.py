"""Records straight-line arithmetic on unlimited virtual registers, for allocation.py to allocate.

Generators that are written for physical registers run on a Trace unchanged. Here a register is only
a name for a value: each instruction makes new values, and a copy costs nothing.
"""

import itertools
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from gen.avr.calls import ZERO
from gen.avr.machine import PRODUCT, Avr, Pointer, Y

# The value of the zero register.
ZERO_VALUE = 0


class Place(NamedTuple):
    """A byte of memory. `base` is the pair of registers in which its pointer arrives."""

    base: int
    offset: int


class Step(NamedTuple):
    """An instruction; or "note", "fetch", "store", "release", "arrive" or "keep".

    A lone result replaces the first source.
    """

    mnemonic: str
    results: tuple[int, ...] = ()
    sources: tuple[int, ...] = ()
    literal: int | str | Place | None = None


class Trace(Avr):
    """A recording emitter. Values get registers below `pointers`, the lowest pointer in use."""

    def __init__(self, pointers: int = Y) -> None:
        super().__init__((), ZERO)
        self.pool = tuple(range(ZERO + 1, pointers))
        self.steps: list[Step] = []
        # Where the inputs are, and where the outputs go.
        self.origins: dict[int, Place] = {}
        self.destinations: dict[int, Place] = {}
        # The outputs that stay in registers, by their offsets from Y.
        self.kept: dict[int, int] = {}
        self._values = {ZERO: ZERO_VALUE}
        self._numbers = itertools.count(32)
        self._stack: list[int] = []

    def _define(self, *registers: int) -> tuple[int, ...]:
        assert ZERO not in registers
        self._values |= {register: next(self._numbers) for register in registers}
        return tuple(self._values[register] for register in registers)

    def _record(self, mnemonic: str, registers: Sequence[int], literal: int | None) -> None:
        # A register that was never written may be shifted, to catch a carry.
        sources = tuple(self._values[name] for name in registers if name in self._values)
        if mnemonic in ("clr", "ldi") or (mnemonic == "sbc" and registers[0] == registers[1]):
            sources = ()
        written = {"mul": PRODUCT, "cp": (), "bst": ()}.get(mnemonic, registers[:1])
        self.steps.append(Step(mnemonic, self._define(*written), sources, literal))

    def do(self, mnemonic: str, *registers: int) -> None:
        if mnemonic == "mov":
            self._values[registers[0]] = self._values[registers[1]]
        else:
            self._record(mnemonic, registers, None)

    def immediate(self, mnemonic: str, register: int, value: int) -> None:
        assert mnemonic in ("ldi", "bst", "bld")
        self._record(mnemonic, [register], value)

    def note(self, text: str) -> None:
        self.steps.append(Step("note", literal=text))

    def take(self, lowest: int = 0) -> int:
        return next(self._numbers)

    def release(self, *registers: int) -> None:
        """Does nothing: the allocator frees a value after its last use."""

    def copies(self, registers: Iterable[int]) -> list[int]:
        values = [self._values[register] for register in registers]
        copies = [self.take() for _ in values]
        self._values.update(zip(copies, values, strict=True))
        return copies

    def is_zero(self, register: int) -> bool:
        return self._values[register] == ZERO_VALUE

    def copy_two(self, source: Sequence[int]) -> list[int]:
        return self.copies(source)

    def push(self, *registers: int) -> None:
        self._stack += self.copies(registers)

    def pop(self, *registers: int) -> None:
        for register in reversed(registers):
            self.do("mov", register, self._stack.pop())

    def input(self, base: int, length: int) -> list[int]:
        """Returns registers for an input's bytes, each of which is loaded when it is needed."""
        registers = self.take_many(length)
        for offset, value in enumerate(self._define(*registers)):
            self.origins[value] = Place(base, offset)
        return registers

    def arrived(self, register: int) -> int:
        """Returns a name for what this physical register holds at the start."""
        name = self.take()
        self.steps.insert(0, Step("arrive", self._define(name), literal=register))
        return name

    def fetch(self, registers: Iterable[int]) -> None:
        """Loads these inputs now. From then on they spill to the frame, like any other value."""
        for register in registers:
            source = self._values[register]
            self.steps.append(Step("fetch", self._define(register), (source,)))

    def release_pointer(self, pair: int) -> None:
        """Declares that nothing more is read through this pointer, which frees its registers."""
        self.steps.append(Step("release", literal=pair))

    def output(
        self, base: int, registers: Sequence[int], start: int = 0, kept: Container[int] = ()
    ) -> None:
        """Declares these bytes as output. Each may be stored at any time after it is computed.

        Those whose offsets are in `kept` stay in registers instead.
        """
        for offset, register in enumerate(registers, start):
            value = self._values[register]
            if offset in kept:
                self.kept[offset] = value
                continue
            assert value not in self.destinations
            self.destinations[value] = Place(base, offset)
            self.steps.append(Step("store", sources=(value,)))


class Array(Pointer):
    """Presents values in a trace as a Pointer, for a generator that expects memory."""

    def __init__(self, asm: Trace, registers: Sequence[int]) -> None:
        super().__init__(asm, Y)
        self.registers = asm.copies(registers)

    def load_into(self, register: int, offset: int) -> int:
        self._asm.do("mov", register, self.registers[offset])
        return register

    def write(self, offset: int, registers: Sequence[int]) -> None:
        for index, register in enumerate(registers, offset):
            self._asm.do("mov", self.registers[index], register)
