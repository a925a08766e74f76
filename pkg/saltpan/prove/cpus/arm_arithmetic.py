"""The Thumb instructions that only compute, after the Armv7-M Architecture Reference Manual.

Left out are division, saturation, `clz`, `rbit`, most of the DSP's operations on lanes, and all
that the FPU does but move words.
"""

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

from saltpan.arch.table import Decoded, Register
from saltpan.prove.circuit import Value, join, linear, select, signed, split
from saltpan.prove.cpus.words import ONES, WORD, extended, lanes, reversed_bytes, shifted
from saltpan.prove.machine import Lazy, Machine, overflows
from saltpan.prove.stops import Unsupported

SP, LR, PC = 13, 14, 15
# The FPU's s0 to s31.
SINGLES = range(32, 64)
GE = ("GE0", "GE1", "GE2", "GE3")
# The extensions that a core has, besides those that are options of its part.
_EXTENSIONS = {
    "cortex-m3": ("thumb-2",),
    "cortex-m4": ("thumb-2",),
    "cortex-m23": ("armv8-m",),
    "cortex-m33": ("thumb-2", "armv8-m"),
}
# The bit of each flag in APSR.
_APSR = dict(zip((*GE, *"QVCZN"), (*range(16, 20), *range(27, 32)), strict=True))
_SHIFTS = ("lsl", "lsr", "asr", "ror")
# These write only the flags.
_TESTS = {"tst": "and", "teq": "eor", "cmn": "add", "cmp": "sub"}
_LOGIC: dict[str, Callable[..., Value]] = {
    "mov": lambda a: a,
    "mvn": lambda a: ONES - a,
    "and": lambda a, b: a & b,
    "bic": lambda a, b: a & ONES - b,
    "orr": lambda a, b: a | b,
    "orn": lambda a, b: a | ONES - b,
    "eor": lambda a, b: a ^ b,
}


def _accumulate(a: Value, b: Value, low: Value, high: Value) -> Value:
    """a b + low + 2^32 high, by the steps of umull, adds and adc. A compiler that needs the carry
    out of a umlal repeats it with those, and the two then have the same nodes.
    """
    upper, lower = split(a * b, 32)
    carry, low = split(lower + low, 32)
    return low + WORD * (upper + high + carry)


# Each result is cut to one word, or to two.
_PLAIN: dict[str, Callable[..., Value]] = {
    "mul": lambda a, b: a * b,
    "mla": lambda a, b, c: c + a * b,
    "mls": lambda a, b, c: c - a * b,
    "umull": lambda a, b: a * b,
    "umlal": _accumulate,
    "umaal": lambda a, b, c, d: a * b + c + d,
    "smull": lambda a, b: signed(a, 32) * signed(b, 32),
    "smlal": lambda a, b, low, high: signed(a, 32) * signed(b, 32) + low + WORD * high,
    "vmov": lambda *words: join(words, 32),
    "vmov.32": lambda a: a,
    "rev": reversed_bytes,
    "rev16": lambda a: join([lanes(a, 8)[place] for place in (1, 0, 3, 2)], 8),
    "revsh": lambda a: extended(join(lanes(a, 8)[1::-1], 8), 16, is_signed=True),
}
_WIDENING = re.compile(r"([su])xta?([bh])")
_HALF_PRODUCT = re.compile(r"sm(?:ul|la|lal)([bt])([bt])")
_IN_LANES = re.compile(r"u(add|sub)(8|16)")


class Operands(NamedTuple):
    # The mnemonic, without the s of one that sets the flags.
    name: str
    results: tuple[int, ...]
    sources: tuple[int, ...]
    # The pattern's fields, as arch/arm/rows.py names them. `immediate` is None if it has none.
    immediate: int | None
    s: int
    y: int
    w: int


def unpredictable(it: Decoded) -> Unsupported:
    return Unsupported(f"the manual does not say what this form of {it.row.mnemonic} does")


@functools.lru_cache(maxsize=1 << 14)
def operands_of(it: Decoded) -> Operands:
    row = it.row
    results, sources = (
        tuple(it.value(each.number) for each in operands if isinstance(each, Register))
        for operands in (row.writes, row.reads)
    )
    name = row.mnemonic.removesuffix("s") if "N" in row.writes else row.mnemonic
    s, y, w = (it.bits(letter) or 0 for letter in "syw")
    return Operands(name, results, sources, it.bits("kji"), s, y, w)


def _is_predictable(it: Decoded, to: Operands) -> bool:
    """It is stricter than the manual about the stack pointer."""
    if it.row.form == "narrow":
        return to.name != "cmp" or PC not in to.sources
    named = {*to.results, *to.sources}
    if max(named, default=0) > SINGLES[-1]:
        return False
    if PC in to.results or (PC in named and to.name not in ("adr", "subw")):
        return False
    if SP in named and to.name == "mov":
        return not (to.s or to.y or "N" in it.row.writes) and {SP} < named
    if SP in named:
        is_sum = to.name in ("add", "sub", "addw", "subw", "cmp", "cmn")
        return is_sum and to.sources[0] == SP and SP not in to.sources[1:] and not (to.s or to.y)
    if to.name.startswith("rev"):
        return it.bits("n") == it.bits("m")
    if it.row.form == "modified":
        return to.immediate not in (0x100, 0x200, 0x300)
    return len(set(to.results)) == len(to.results)


def _shift(kind: str, word: Value, places: int) -> "tuple[Value, Lazy | None]":
    """The shifted word, and the last bit to leave it. That is None if no bit does."""

    def carry() -> Value:
        if kind == "lsl":
            return (word << places >> 32) % 2
        if kind == "lsr":
            return word % (1 << places) >> places - 1
        last = min(places, 32) if kind == "asr" else (places - 1) % 32 + 1
        return word % (1 << last) >> last - 1

    return (shifted(kind, word, places), carry) if places else (word, None)


class ArmArithmetic(Machine):
    """The register of the pc holds what an instruction reads from it."""

    @functools.cached_property
    def extensions(self) -> set[str]:
        return {*_EXTENSIONS.get(self.part, ()), *self.options}

    def compute(self, it: Decoded, may_set_flags: bool) -> None:
        """16-bit instructions in an IT block set no flags, unless that is all that they do."""
        to = operands_of(it)
        if not _is_predictable(it, to):
            raise unpredictable(it)
        values, name = [self.registers[number] for number in to.sources], to.name
        flags: dict[str, Lazy] = {}
        if (carry := self._make_last_operand(it, to, values)) is not None:
            flags["C"] = carry
        name = _TESTS.get(name, name)
        if name in _LOGIC:
            result = _LOGIC[name](*values)
        elif name in _SHIFTS:
            result, carry = _shift(name, values[0], self.known(values[1] % 256, "a shift"))
            flags = {} if carry is None else {"C": carry}
        elif name in ("add", "addw", "adr", "adc"):
            result, flags = _add(values[0], values[1], self.flag("C") if name == "adc" else 0)
        elif name in ("sub", "subw", "sbc", "rsb"):
            a, b = reversed(values) if name == "rsb" else values
            result, flags = _add(a, ONES - b, self.flag("C") if name == "sbc" else 1)
            result = self.simplest(result, 32)
        else:
            result = self._other(it, to, values)
        word: Value = result
        for number in to.results:
            result, word = split(result, 32)
            self.registers[number] = word
        if "N" in it.row.writes and name != "msr" and (may_set_flags or to.name in _TESTS):
            self.flags |= {"N": lambda: word >> 31, "Z": lambda: self.is_zero(word, 32), **flags}

    def _make_last_operand(self, it: Decoded, to: Operands, values: list[Value]) -> "Lazy | None":
        """Shifts the last of the values, or adds an immediate. Returns the shifter's carry."""
        form, number, carry = it.row.form, to.immediate, None
        if form == "shifted":
            kind = _SHIFTS[to.y]
            values[-1], carry = _shift(kind, values[-1], to.s or 32 * (kind != "lsl"))
        elif form == "rrx":
            rest, carry = split(values[-1], 1)
            values[-1] = rest + (self.flag("C") << 31)
        elif number is None:
            values += [0] * (to.name == "rsb")
        elif form == "modified" and number < 0x400:
            values.append((number & 0xFF) * (1, 0x00010001, 0x01000100, 0x01010101)[number >> 8])
        elif form == "modified":
            constant, carry = _shift("ror", 0x80 | number & 0x7F, number >> 7)
            values.append(constant)
        elif to.sources == (PC,):
            values[:] = self.here + 4 & ~3, number * (4 if form == "narrow" else 1)
        elif form == "narrow" and to.sources == (SP,):
            values.append(4 * number)
        else:
            values.append(number or 32 * (to.name in ("lsr", "asr")))
        return carry

    def _other(self, it: Decoded, to: Operands, values: list[Value]) -> Value:
        name = to.name
        if name in _PLAIN:
            return _PLAIN[name](*values)
        if name == "vmov.f32" and to.sources:
            return values[0]
        if name in ("mrs", "msr") and "N" in it.row.reads:
            return self._move_flags(it, values)
        if name in ("movw", "movt"):
            return values[0] if name == "movw" else values[0] % 0x10000 + 0x10000 * values[1]
        if name in ("ubfx", "sbfx"):
            if to.s + to.w > 31:
                raise unpredictable(it)
            return extended(values[0] >> to.s, to.w + 1, name == "sbfx")
        if name in ("bfi", "bfc"):
            if (width := to.w + 1 - to.s) < 1:
                raise unpredictable(it)
            upper, lower = split(values[0], to.s)
            field = values[1] % (1 << width) if name == "bfi" else 0
            return lower + (field + (upper >> width << width) << to.s)
        if name in ("pkhbt", "pkhtb"):
            a, b = values
            low, high = (a, b << to.s) if name == "pkhbt" else (shifted("asr", b, to.s or 32), a)
            return low % 0x10000 + (high >> 16 << 16)
        if name == "sel":
            taken = [self.flag(each) for each in GE]
            if all(each is taken[0] for each in taken):
                return select(taken[0], *values)
            return join(map(select, taken, *(lanes(each, 8) for each in values)), 8)
        if found := _WIDENING.fullmatch(name):
            rotated, bits = shifted("ror", values.pop(), 8 * to.s), 8 if found[2] == "b" else 16
            return extended(rotated, bits, found[1] == "s") + (values[0] if values else 0)
        if found := _HALF_PRODUCT.fullmatch(name):
            a, b = (signed(lanes(values[n], 16)[found[n + 1] == "t"], 16) for n in (0, 1))
            if len(values) == 3:
                total = a * b + signed(values[2], 32)
                self.flags["Q"] = self.flag("Q") | (total + (1 << 31) >> 32) % 2
            return a * b + join(values[2:], 32)
        if found := _IN_LANES.fullmatch(name):
            return self._in_lanes(values, int(found[2]), subtracts=found[1] == "sub")
        raise Unsupported(f"the prover has no meaning for {it.row.mnemonic}")

    def _move_flags(self, it: Decoded, values: list[Value]) -> Value:
        """Reads APSR, or writes the parts of it that w selects."""
        if "thumb-2" not in self.extensions:
            raise Unsupported("the prover moves the flags only on a core with Thumb-2")
        present = {n: bit for n, bit in _APSR.items() if n not in GE or "dsp" in self.extensions}
        if not values:
            return linear((1 << bit, self.flag(name)) for name, bit in present.items())
        if not (w := it.bits("w")) or (w & 1 and GE[0] not in present):
            raise unpredictable(it)
        for name, bit in present.items():
            if w & (1 if name in GE else 2):
                self.flags[name] = (values[0] >> bit) % 2
        return 0

    def _in_lanes(self, values: list[Value], bits: int, subtracts: bool) -> Value:
        pairs = zip(*(lanes(each, bits) for each in values), strict=True)
        sums = [split(a - b + (1 << bits) if subtracts else a + b, bits) for a, b in pairs]
        self.flags |= {name: sums[8 * byte // bits][0] for byte, name in enumerate(GE)}
        return join((lane for _, lane in sums), bits)


def _add(a: Value, b: Value, carry: Value) -> tuple[Value, dict[str, Lazy]]:
    """The manual's AddWithCarry."""
    out, word = split(linear(((1, a), (1, b), (1, carry))), 32)
    return word, {"C": out, "V": lambda: overflows(a, 1, b, carry, 32)}
