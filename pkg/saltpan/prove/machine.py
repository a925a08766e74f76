"""Runs machine code on values that are not known, which leaves a circuit.

This is what every CPU shares. A subclass in cpus/ gives the meaning of each instruction, and the
calling convention. Loops and calls are simply followed, so no branch may depend on an unknown.
"""

import functools
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from saltpan.arch.table import Decoded, Table, parse
from saltpan.binary.program import Program
from saltpan.prove.circuit import Circuit, Value, bounds, is_zero, join, signed
from saltpan.prove.memory import Memory, Region
from saltpan.prove.stops import Stop, Unsupported, Violation

# Far more than any kernel takes. It also limits the size of a circuit.
MOST_INSTRUCTIONS = 300_000
_LONGEST_INSTRUCTION = 8

# A flag may be a function, which is called only if an instruction reads the flag.
Lazy: TypeAlias = "Value | Callable[[], Value]"


@dataclass(frozen=True, eq=False)
class _AllZero:
    """A Z flag that several instructions have made. Their digits are tested as one number, since
    two pointers can differ by a constant although their upper bytes do not.
    """

    machine: "Machine"
    before: Lazy
    digits: tuple[Value, ...]
    bits: int

    def __call__(self) -> Value:
        before = self.before() if callable(self.before) else self.before
        number = join(self.digits, self.bits)
        return before * self.machine.is_zero(number, self.bits * len(self.digits))


class Machine(ABC):
    """A little-endian CPU. Each register holds a value from 0 up, and each flag 0 or 1."""

    # The size of a register. The operands are split into inputs of that size, and aligned to it.
    word_bytes: int
    address_bits: int
    register_count: int
    flag_names: tuple[str, ...] = ()
    # That of the stack pointer before a call.
    stack_alignment = 1
    stack_grows_up = False
    # Whether flash has an address space of its own, which `load` does not reach.
    flash_is_apart = False

    def __init__(
        self, table: Table, program: Program, patches: Mapping[int, bytes] | None = None
    ) -> None:
        """`patches` replace the instructions at some addresses."""
        self.table, self.program, self.circuit = table, program, Circuit()
        self.memory = Memory(self.circuit, program, self.address_bits)
        # The part to simulate, then its options.
        self.part, *self.options = program.model.split(",")
        self.registers: list[Value] = [
            self.unknown(f"r{number}", 8 * self.word_bytes) for number in range(self.register_count)
        ]
        self.flags: dict[str, Lazy] = {name: self.unknown(name, 1) for name in self.flag_names}
        # Its start is where the stack's edge was before the call.
        self.stack = self.memory.region("the stack", 0, self.stack_alignment)
        whole = 1 << self.address_bits
        self.stack.readable = self.stack.writable = (
            range(whole) if self.stack_grows_up else range(-whole, 0)
        )
        # `enter` may replace it. A jump to this very node ends the run.
        self.return_address = self.unknown("the return address", self.address_bits)
        # The addresses of the instruction that is running, and of the next one.
        self.here = self.pc = 0
        self._returned = False
        # The bytes of stack that are in use, and the most that this instruction has reached.
        self._depth = self._reached = 0
        self._flash = program.layout.flash
        self._code = program.image.contents(self._flash, 0xFF)
        for address, patch in (patches or {}).items():
            start = address - self._flash.start
            self._code[start : start + len(patch)] = patch
        self._decoded: dict[int, Decoded] = {}
        # If set, it is called after each instruction that does not go on to the next.
        self.watch: Callable[[], None] | None = None

    # ---- What a CPU implements ----

    @property
    @abstractmethod
    def model(self) -> str:
        """Which of the table's models it is."""

    @abstractmethod
    def enter(self, arguments: Sequence[tuple[Value, int]]) -> None:
        """Does what a caller does: sets the stack pointer from `stack.start`, and passes
        `return_address` and the arguments, each of which comes with its size in bytes.
        """

    @abstractmethod
    def execute(self, it: Decoded) -> None:
        """Carries out the instruction at `here`. `pc` is already past it."""

    @abstractmethod
    def stack_edge(self) -> Value:
        """The address that divides the stack in use from what an interrupt may overwrite."""

    @abstractmethod
    def preserved(self) -> dict[str, Value]:
        """By name, all that a function must leave as it was, apart from the stack pointer."""

    # ---- What it may use ----

    def unknown(self, name: str, bits: int) -> Value:
        return self.circuit.input(name, (1 << bits) - 1)

    def flag(self, name: str) -> Value:
        value = self.flags[name]
        if callable(value):
            value = self.flags[name] = value()
        return value

    def simplest(self, value: Value, bits: int) -> Value:
        """For a value of so many bits. It is a constant for the difference of related pointers."""
        residue = self.memory.residue(value, bits)
        return value if residue is None else residue

    def is_zero(self, value: Value, bits: int) -> Value:
        return is_zero(self.simplest(value, bits))

    def chain_zero(self, before: Lazy, digit: Value, bits: int) -> None:
        """Sets Z if it was set `before`, and the next digit of the result is zero too."""
        if isinstance(before, _AllZero) and before.bits == bits:
            self.flags["Z"] = replace(before, digits=(*before.digits, digit))
        else:
            self.flags["Z"] = _AllZero(self, before, (digit,), bits)

    def pass_in_registers(self, arguments: Sequence[tuple[Value, int]], numbers: range) -> None:
        """For a convention that leaves the rest of a register undefined."""
        if len(arguments) > len(numbers) or any(size > self.word_bytes for _, size in arguments):
            raise Unsupported("its arguments are not each in a register")
        for number, (value, size) in zip(numbers, arguments, strict=False):
            self.registers[number] = value + (self.registers[number] >> 8 * size << 8 * size)

    def stepped(self, pointer: Value, step: int) -> Value:
        """The sum in its simplest form, so that a long walk does not grow harder to follow."""
        region, offset = self.memory.locate(pointer)
        return (region.start + (offset + step)) % (1 << self.address_bits)

    def known(self, value: Value, what: str = "a branch") -> int:
        """The number that a value must be, for the run to go on."""
        if isinstance(value, int):
            return value
        raise Unsupported(f"{what} depends on an operand, an address, or what a register held")

    def jump(self, target: Value) -> None:
        if target is self.return_address:
            self._returned = True
        elif isinstance(target, int):
            self.pc = target
        else:
            raise Violation("it jumps to an address that is neither its caller's nor a constant")

    def load(self, address: Value, size: int, alignment: int | None = None) -> Value:
        """The address is taken modulo the address space. `alignment` is by default the size."""
        region, offset = self._reach(address, size, alignment or size)
        if region is self.memory.statics and offset in self._flash and not self.flash_is_apart:
            return self.memory.constant(offset, size)
        if region is self.memory.statics and offset not in region.readable:
            raise Unsupported(f"it reads {offset:#x}, which is not among the constants in flash")
        return self.memory.load(region, offset, size)

    def store(self, address: Value, size: int, value: Value, alignment: int | None = None) -> None:
        """Stores the value's lowest bytes."""
        low, high = bounds(value)
        word = value if low >= 0 and high < 256**size else value % 256**size
        self.memory.store(*self._reach(address, size, alignment or size), size, word)

    def fetch(self, address: int) -> Decoded:
        if address not in self._decoded:
            if address not in self._flash or address % self.table.word_bytes:
                raise Violation(f"it runs on to {address:#x}, where there is no instruction")
            start = address - self._flash.start
            code = bytes(self._code[start : start + _LONGEST_INSTRUCTION])
            self._decoded[address] = _decode(self.table, self.model, code)
        return self._decoded[address]

    # ---- The run ----

    def grant_variables(self) -> None:
        """Lets the code use the program's variables as scratch. What they hold is unknown."""
        layout, statics = self.program.layout, self.memory.statics
        statics.readable = statics.writable = {
            address % (1 << self.address_bits)
            for address in layout.ram
            if address not in layout.free
        }

    def replace(self, words: Mapping[Value, Value]) -> None:
        """Where a register or memory holds one of these nodes, puts its replacement there."""
        self.registers[:] = (x if isinstance(x, int) else words.get(x, x) for x in self.registers)
        self.memory.replace(words)

    def call(
        self, entry: int, arguments: Sequence[tuple[Value, int]], deadline: float = math.inf
    ) -> None:
        """Runs a function until it returns, or raises Stop. `deadline` is as time.monotonic."""
        self.enter(arguments)
        self._follow_stack()
        before, self.pc, edge = self.preserved(), entry, self.stack_edge()
        try:
            for count in range(MOST_INSTRUCTIONS):
                if not count % 1024 and time.monotonic() > deadline:
                    raise Unsupported("time ran out while its code was followed")
                self.here = self.circuit.address = self.pc
                it = self.fetch(self.pc)
                self.pc = following = self.pc + it.row.encoding.length
                self.execute(it)
                if self.watch and self.pc != following:
                    self.watch()
                if self._reached > self._depth or edge is not self.stack_edge():
                    edge = self.stack_edge()
                    self._follow_stack()
                if self._returned:
                    self._check_return(before)
                    self.circuit.address = None
                    return
            raise Unsupported(f"it has not returned after {MOST_INSTRUCTIONS:,} instructions")
        except Stop as stop:
            stop.address = self.here
            raise

    def _reach(self, address: Value, size: int, alignment: int) -> tuple[Region, int]:
        region, offset = self.memory.locate(address)
        if region.alignment % alignment or (region.misalignment + offset) % alignment:
            raise Violation(f"its access to {region.name} is not always aligned")
        if region is self.stack:
            self._reached = max(self._reached, offset + size if self.stack_grows_up else -offset)
        return region, offset

    def _follow_stack(self) -> None:
        """What lies beyond the stack pointer is lost, since an interrupt may come at any time."""
        region, offset = self.memory.locate(self.stack_edge())
        depth = offset if self.stack_grows_up else -offset
        if region is not self.stack or depth < 0:
            raise Violation("its stack pointer leaves its own frame")
        if depth % self.word_bytes:
            raise Violation("its stack pointer is not aligned")
        if self._reached > max(depth, self._depth):
            raise Violation("it uses memory beyond the stack pointer")
        for freed in range(depth, self._depth):
            self.stack.cells.pop(freed if self.stack_grows_up else -1 - freed, None)
        self._depth, self._reached = depth, 0

    def _check_return(self, before: dict[str, Value]) -> None:
        if self._depth:
            raise Violation("it returns with the stack pointer changed")
        for name, value in self.preserved().items():
            old = before[name]
            bits = max(bounds(old)[1], bounds(value)[1]).bit_length()
            if self.memory.residue(value - old, bits) != 0:
                raise Violation(f"it does not restore {name}")


def overflows(a: Value, sign: int, b: Value, extra: Value, bits: int) -> Value:
    """Whether a + sign b + extra is out of range, if a and b are signed words of so many bits."""
    total = signed(a, bits) + sign * signed(b, bits) + extra
    return (total + (1 << bits - 1) >> bits) % 2


# A kernel runs again for each overlap, alignment and flag.
@functools.lru_cache(maxsize=1 << 15)
def _decode(table: Table, model: str, code: bytes) -> Decoded:
    it = table.decode(code)
    if not it or not it.row.complete:
        raise Unsupported("the instruction is undefined, or not modelled")
    for mask, match, message in _refusals(table, model):
        if it.word & mask == match:
            raise Unsupported(message.replace("%04x", f"{it.word & 0xFFFF:04x}"))
    return it


@functools.cache
def _refusals(table: Table, model: str) -> list[tuple[int, int, str]]:
    return [
        (parse(each.pattern).mask, parse(each.pattern).match, each.message)
        for each in table.refusals
        if not each.models or model in each.models
    ]
