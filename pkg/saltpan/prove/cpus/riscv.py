"""RV32IMC without division, and some bit manipulation, after the unprivileged specification."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

from saltpan.arch.table import Access, Decoded, Flow, Register
from saltpan.prove.circuit import Value, bounds, select, signed, split
from saltpan.prove.cpus.words import ONES, WORD, extended, reversed_bytes, shifted
from saltpan.prove.machine import Machine
from saltpan.prove.stops import Unsupported

_RA, _SP, _A0 = 1, 2, 10
_SAVED = {"gp": 3, "tp": 4, "s0": 8, "s1": 9} | {f"s{n}": 16 + n for n in range(2, 12)}
_IMMEDIATE = "ijklmnop"
# The bits that an immediate leaves out, other than a jump's.
_SCALES = {"c.addi4spn": 2, "c.addi16sp": 4, "lui": 12, "c.lui": 12, "auipc": 12}
# Without the "c." of a compressed instruction: the operation that each of these is a form of.
_FORMS = {"sltiu": "sltu", "li": "mv", "lui": "mv", "addi4spn": "add", "addi16sp": "add"}
_FORMS |= {f"{name}i": name for name in ("add", "slt", "xor", "or", "and", "sll", "srl", "sra")}
_FORMS |= {"rori": "ror", "lwsp": "lw", "beqz": "beq", "bnez": "bne"}
_SHIFTS = {"sll": "lsl", "srl": "lsr", "sra": "asr", "ror": "ror", "rol": "ror"}

# Each result is taken modulo 2^32.
_OPERATIONS: dict[str, Callable[..., Value]] = {
    "mv": lambda a: a,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "mul": operator.mul,
    "mulhu": lambda a, b: a * b >> 32,
    "mulhsu": lambda a, b: signed(a, 32) * b >> 32,
    "mulh": lambda a, b: signed(a, 32) * signed(b, 32) >> 32,
    "slt": lambda a, b: -(signed(a, 32) - signed(b, 32) >> 32),
    "sh1add": lambda a, b: 2 * a + b,
    "sh2add": lambda a, b: 4 * a + b,
    "sh3add": lambda a, b: 8 * a + b,
    "andn": lambda a, b: a & ONES - b,
    "orn": lambda a, b: a | ONES - b,
    "xnor": lambda a, b: ONES - (a ^ b),
    "minu": lambda a, b: select(-(a - b >> 32), a, b),
    "maxu": lambda a, b: select(-(a - b >> 32), b, a),
    "rev8": reversed_bytes,
    "zext.h": lambda a: extended(a, 16, is_signed=False),
    "sext.b": lambda a: extended(a, 8, is_signed=True),
    "sext.h": lambda a: extended(a, 16, is_signed=True),
}


class _Operands(NamedTuple):
    name: str
    # 0 if it writes no register.
    result: int
    sources: tuple[int, ...]
    immediate: int | None
    access: Access | None


@functools.lru_cache(maxsize=1 << 14)
def _operands(it: Decoded) -> _Operands:
    row = it.row
    results, sources = (
        tuple(it.value(each.number) for each in operands if isinstance(each, Register))
        for operands in (row.writes, row.reads)
    )
    # A shift's count has five bits.
    is_signed = len(row.encoding.positions(_IMMEDIATE)) > 5 and row.mnemonic != "c.addi4spn"
    if (immediate := it.bits(_IMMEDIATE, is_signed)) is not None:
        immediate <<= _SCALES.get(row.mnemonic, 0)
    if (
        (row.mnemonic in ("c.addi4spn", "c.addi16sp", "c.lui") and not immediate)
        or (row.mnemonic in ("c.slli", "c.srli", "c.srai") and it.word >> 12 & 1)
        or (row.mnemonic == "c.lwsp" and results == (0,))
        or (row.mnemonic == "c.jr" and sources == (0,))
    ):
        raise Unsupported(f"this encoding of {row.mnemonic} is reserved")
    name, access = row.mnemonic.removeprefix("c."), next(iter(it.loads + it.stores), None)
    return _Operands(_FORMS.get(name, name), sum(results), sources, immediate, access)


class Riscv(Machine):
    word_bytes, address_bits, register_count = 4, 32, 32
    # That of RV32E. The others have 16.
    stack_alignment = 4

    @property
    def model(self) -> str:
        return "hazard3"

    def enter(self, arguments: Sequence[tuple[Value, int]]) -> None:
        if len(arguments) > 6 or any(size > 4 for _, size in arguments):
            raise Unsupported("its arguments are not all in a0 to a5")
        self.registers[:3] = 0, self.return_address, self.stack.start
        self.registers[_A0 : _A0 + len(arguments)] = [value for value, _ in arguments]
        # For each sum or difference: what it was before it was cut to a word, and the carry.
        self._uncut: dict[Value, tuple[Value, Value]] = {}

    def stack_edge(self) -> Value:
        return self.registers[_SP]

    def preserved(self) -> dict[str, Value]:
        return {name: self.registers[number] for name, number in _SAVED.items()}

    def execute(self, it: Decoded) -> None:
        row, to = it.row, _operands(it)
        self._require_of_the_part(it)
        values = [self.registers[number] for number in to.sources]
        result: Value = 0
        if to.access:
            address = self.registers[to.access.base[0]] + to.access.offset
            if values:
                self.store(address, to.access.size, values[0])
            else:
                loaded = self.load(address, to.access.size)
                result = extended(loaded, 8 * to.access.size, to.name in ("lb", "lh"))
        elif row.flow is Flow.NEXT:
            immediates = [] if to.immediate is None else [to.immediate % WORD]
            result = self._compute(to.name, [*values, *immediates])
        elif row.flow is not Flow.BRANCH and values:
            result, target = self.pc, (values[0] + (to.immediate or 0)) % WORD
            self.jump(target & ~1 if isinstance(target, int) else target)
        elif row.flow is not Flow.BRANCH or self.known(self._holds(to.name, *values)):
            result, self.pc = self.pc, self.here + 2 * (to.immediate or 0)
        if to.result:
            self.registers[to.result] = result

    def _require_of_the_part(self, it: Decoded) -> None:
        row, has = it.row, self.options
        if (
            (row.needs and not any(name in has for name in row.needs))
            or ("c" not in has and (row.encoding.length == 2 or self.here % 4))
            or ("e" in has and not it.reads | it.writes <= set(range(16)))
        ):
            raise Unsupported(f"this part cannot run this {row.mnemonic}")

    def _compute(self, name: str, values: list[Value]) -> Value:
        if name in ("add", "sub"):
            total = values[0] + values[1] if name == "add" else values[0] - values[1]
            carry, word = split(total, 32)
            self._uncut[word] = total, carry
            return self.simplest(word, 32) if name == "sub" else word
        if name == "sltu":
            return self._is_below(*values)
        if name == "auipc":
            return (self.here + values[0]) % WORD
        if name in _SHIFTS:
            places = self.known(values[1] % 32, "a shift")
            return shifted(_SHIFTS[name], values[0], -places if name == "rol" else places)
        if name not in _OPERATIONS:
            raise Unsupported(f"the prover has no meaning for {name}")
        return _OPERATIONS[name](*values) % WORD

    def _is_below(self, a: Value, b: Value) -> Value:
        """With no carry flag, this is how code finds a carry, which it then returns as such.

        If a is b + w cut to a word, for some word w, then a < b just when that sum carried. If b
        is a - w cut to a word, then a < b just when that difference borrowed.
        """
        for word, other, sign in ((a, b, 1), (b, a, -1)):
            if word in self._uncut:
                total, carry = self._uncut[word]
                low, high = bounds(sign * (total - other))
                if low >= 0 and high < WORD:
                    return sign * carry
        return -(a - b >> 32)

    def _holds(self, branch: str, a: Value, b: Value = 0) -> Value:
        if branch in ("beq", "bne"):
            holds = self.is_zero((a - b) % WORD, 32)
        else:
            holds = self._compute("sltu" if branch.endswith("u") else "slt", [a, b])
        return holds if branch in ("beq", "blt", "bltu") else 1 - holds
