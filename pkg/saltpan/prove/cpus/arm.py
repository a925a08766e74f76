"""The Cortex-M: its calling convention, IT blocks, jumps, loads and stores."""

import functools
import re
from collections.abc import Sequence

from saltpan.arch.table import Decoded, Flow, RegisterList
from saltpan.prove.circuit import Value, bounds, select, signed
from saltpan.prove.cpus.arm_arithmetic import (
    GE,
    LR,
    PC,
    SINGLES,
    SP,
    ArmArithmetic,
    operands_of,
    unpredictable,
)
from saltpan.prove.cpus.words import WORD, extended
from saltpan.prove.machine import Lazy
from saltpan.prove.stops import Unsupported, Violation

_SINGLE = re.compile(r"(ldr|str)s?[bh]?")
_SEVERAL = re.compile(r"(ldr|str)d|v?(ldm|stm)(ia|db)?|v?push|v?pop|vldr|vstr")
_ALWAYS = 14


class Arm(ArmArithmetic):
    word_bytes, address_bits, register_count = 4, 32, SINGLES.stop
    flag_names = ("N", "Z", "C", "V", "Q", *GE)
    stack_alignment = 8

    @property
    def model(self) -> str:
        return self.part

    def enter(self, arguments: Sequence[tuple[Value, int]]) -> None:
        if len(arguments) > 4 or any(size > 4 for _, size in arguments):
            raise Unsupported("its arguments are not all in r0 to r3")
        self.registers[: len(arguments)] = [value for value, _ in arguments]
        self.registers[SP], self.registers[LR] = self.stack.start, self.return_address
        # The conditions of the instructions that are left in an IT block.
        self._block: list[int] = []
        # For each value that a condition chose: that condition, and the value if it holds.
        self._chosen: dict[Value, tuple[Value, Value]] = {}

    def stack_edge(self) -> Value:
        return self.registers[SP]

    def preserved(self) -> dict[str, Value]:
        saved = {f"r{n}": n for n in range(4, 12)} | {f"s{n}": SINGLES[n] for n in range(16, 32)}
        return {name: self.registers[number] for name, number in saved.items()}

    def execute(self, it: Decoded) -> None:
        row, stack_pointer = it.row, self.registers[SP]
        if row.needs and not any(name.lower() in self.extensions for name in row.needs):
            raise Unsupported(f"this part has no {row.mnemonic} of this form")
        self.registers[PC] = self.here + 4
        if self._block:
            self._in_block(it)
        else:
            self._carry_out(it, may_set_flags=True)
        # The CPU would ignore the lowest two bits.
        if self.registers[SP] is not stack_pointer and self.memory.residue(self.registers[SP], 2):
            raise Violation("its stack pointer is not a multiple of 4")

    def _carry_out(self, it: Decoded, may_set_flags: bool) -> None:
        name = it.row.mnemonic
        if _SINGLE.fullmatch(name) or _SEVERAL.fullmatch(name):
            self._transfer(it)
        elif it.row.flow is not Flow.NEXT:
            self._control(it)
        elif name == "it":
            lowest_bits = f"{it.word & 31:05b}".rstrip("0")[:-1]
            self._block = [it.word >> 4 & 14 | int(bit) for bit in lowest_bits]
            if max(self._block) > _ALWAYS:
                raise unpredictable(it)
        elif name != "nop":
            self.compute(it, may_set_flags)

    # ---- Conditions ----

    def _holds(self, condition: int) -> Value:
        """By the number of a condition. An odd one is the opposite of the one before."""
        flag, kind = self.flag, condition >> 1
        if condition == _ALWAYS:
            return 1
        if kind < 4:
            holds = flag("ZCNV"[kind])
        else:
            holds = flag("C") if kind == 4 else 1 - (flag("N") ^ flag("V"))
            holds = holds if kind == 5 else holds * (1 - flag("Z"))
        return 1 - holds if condition & 1 else holds

    def _in_block(self, it: Decoded) -> None:
        row, holds = it.row, self._holds(self._block.pop(0))
        is_narrow = row.form == "narrow"
        if (
            row.mnemonic == "it"
            or row.flow is Flow.BRANCH
            or (row.flow is not Flow.NEXT and self._block)
            or (is_narrow and row.mnemonic == "movs" and operands_of(it).sources)
        ):
            raise Unsupported(f"{row.mnemonic} may not be at this place in an IT block")
        if isinstance(holds, int) or it.stores or row.flow is not Flow.NEXT:
            if self.known(holds, "a store or a jump in an IT block"):
                self._carry_out(it, may_set_flags=not is_narrow)
            return
        registers, flags = list(self.registers), dict(self.flags)
        self._carry_out(it, may_set_flags=not is_narrow)
        for number, before in enumerate(registers):
            if self.registers[number] is not before:
                self.registers[number] = self._choose(holds, self.registers[number], before)
        for name, old in flags.items():
            if self.flags[name] is not old:
                self.flags[name] = functools.partial(self._choose, holds, self.flags[name], old)

    def _choose(self, holds: Value, new: Lazy, old: Lazy) -> Value:
        """After the two arms of an `ite`, the result does not depend on what came before them."""
        new, old = (each() if callable(each) else each for each in (new, old))
        if old in self._chosen and bounds(holds + self._chosen[old][0]) == (1, 1):
            old = self._chosen[old][1]
        chosen = select(holds, new, old)
        self._chosen[chosen] = holds, new
        return chosen

    # ---- Jumps ----

    def _exchange(self, target: Value) -> None:
        """A jump to an address whose lowest bit must say that it is Thumb code."""
        if isinstance(target, int) and not target & 1:
            raise Violation("it jumps to an even address, which leaves Thumb state")
        self.jump(target - 1 if isinstance(target, int) else target)

    def _control(self, it: Decoded) -> None:
        name, to = it.row.mnemonic, operands_of(it)
        values = [self.registers[number] for number in to.sources]
        if it.loads:
            raise Unsupported(f"the prover has no meaning for {name}")
        if it.row.flow is Flow.CALL:
            self.registers[LR] = self.pc + 1
        if name in ("bx", "blx"):
            if it.word & 7 or to.sources == (PC,):
                raise unpredictable(it)
            self._exchange(values[0])
        elif name in ("mov", "add"):
            target = values[0] if name == "mov" else (values[0] + values[1]) % WORD
            self.jump(target & ~1 if isinstance(target, int) else target)
        elif it.row.flow is not Flow.BRANCH or self.known(self._is_taken(it, values)):
            self.pc = self.here + 4 + 2 * self.known(_distance(it))

    def _is_taken(self, it: Decoded, values: list[Value]) -> Value:
        if values:
            is_zero = self.is_zero(values[0], 32)
            return is_zero if it.row.mnemonic == "cbz" else 1 - is_zero
        return self._holds(it.word >> (8 if it.row.form == "narrow" else 6) & 15)

    # ---- Loads and stores ----

    def _transfer(self, it: Decoded) -> None:
        (access,), name = it.loads + it.stores, it.row.mnemonic
        (base,), numbers = access.base, _transferred(it)
        address = self.here + 4 & ~3 if base == PC else self.registers[base]
        stepped = (address + access.step) % WORD
        if access.index is not None:
            address += access.index_scale * self.registers[access.index]
        may_be_unaligned = "thumb-2" in self.extensions and "no-unaligned" not in self.options
        is_single = _SINGLE.fullmatch(name) and it.row.flow is Flow.NEXT
        alignment = 1 if may_be_unaligned and is_single else access.size
        loaded = {}
        for place, number in enumerate(numbers):
            at = address + (access.offset + access.size * place)
            if name.removeprefix("v").startswith(("ld", "pop")):
                value = self.load(at, access.size, alignment)
                loaded[number] = extended(value, 8 * access.size, name.startswith("ldrs"))
            else:
                self.store(at, access.size, self.registers[number], alignment)
        if access.step:
            self.registers[base] = stepped
        for number, value in loaded.items():
            self.registers[number] = value
        if PC in loaded:
            self._exchange(loaded[PC])


@functools.lru_cache(maxsize=1 << 14)
def _transferred(it: Decoded) -> tuple[int, ...]:
    """The registers that it loads or stores, from the lowest address up."""
    (access,), row, to = it.loads + it.stores, it.row, operands_of(it)
    lists = [each for each in row.reads + row.writes if isinstance(each, RegisterList)]
    numbers = (*to.results, *to.sources)
    if lists or row.form == "fpu":
        numbers = tuple(sorted(map(int, it.registers(*row.reads, *row.writes))))
    (base,), is_narrow = access.base, row.form == "narrow"
    # In 16 bits, ldm may load its base, which then does not step; and stm may store it first.
    may_hold_base = is_narrow and (it.loads or numbers[:1] == (base,))
    steps = any(getattr(each, "step", 0) for each in row.reads + row.writes)
    if (
        {SP, PC} & {*numbers, access.index}
        or access.count < (2 if lists and not is_narrow else 1)
        or max(numbers, default=0) > SINGLES[-1]
        or (steps and base in numbers and not may_hold_base)
        or (
            base == PC and (it.stores or "ldm" in row.mnemonic or steps or access.index is not None)
        )
        or (it.loads and len(set(numbers)) < len(numbers))
        or (row.flow is not Flow.NEXT and LR in numbers)
    ):
        raise unpredictable(it)
    return numbers if row.flow is Flow.NEXT else (*numbers, PC)


def _distance(it: Decoded) -> Value:
    """That of a direct jump, in halfwords."""
    if it.row.form == "narrow":
        return it.bits("i", signed=not it.row.mnemonic.startswith("cb")) or 0
    s, j1, j2, low = it.word >> 10 & 1, it.word >> 29 & 1, it.word >> 27 & 1, it.word >> 16 & 0x7FF
    if it.row.flow is Flow.BRANCH:
        return signed(s << 19 | j2 << 18 | j1 << 17 | (it.word & 0x3F) << 11 | low, 20)
    top = s << 2 | (1 ^ j1 ^ s) << 1 | 1 ^ j2 ^ s
    return signed(top << 21 | (it.word & 0x3FF) << 11 | low, 24)
