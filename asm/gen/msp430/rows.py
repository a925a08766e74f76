"""Operand scanning on the hardware multiplier, into a window of registers.

The multiplier keeps its first operand, so a row costs one write for each product. And mov leaves
the flags alone, so products that do not overlap are added in one carry chain, straight from the
result registers: first a row's even products, then its odd ones.
"""

import contextlib
import copy
from collections.abc import Iterator, Sequence

from gen.msp430.machine import Msp430, Words

WINDOW = 8


class Multiplier:
    """Multiplies limbs of one word or two, and gives the result words as source operands."""

    def __init__(self, asm: Msp430, spare_register: bool, limb: int | None = None) -> None:
        self._asm = asm
        self.limb = limb or asm.variant.limb
        self._first_result = "#RES0"
        self._low = ""
        if self.limb == 1:
            self.registers = [asm.load("#RESHI")]
        else:
            self.registers = [asm.take()]
            if spare_register:
                self._first_result = asm.load("#RES0")
                self.registers.append(self._first_result)

    def _write(self, words: Sequence[str], names: Sequence[str]) -> None:
        for word, name in zip(words, names, strict=True):
            self._asm.do("mov", word, f"&{name}")

    def hold(self, factor: Sequence[str], accumulate: bool = False) -> None:
        """Writes the first operand, which the multiplier keeps for later products."""
        name = "MAC" if accumulate else "MPY"
        self._write(factor, [name] if len(factor) == 1 else [f"{name}32L", f"{name}32H"])

    def start(self, operand: Sequence[str]) -> None:
        """Writes the second operand, which starts the product."""
        self._write(operand, ["OP2"] if self.limb == 1 else ["OP2L", "OP2H"])

    def times(self, operand: Sequence[str]) -> list[str]:
        self.start(operand)
        return self.results()

    def keep_reslo(self) -> None:
        """Keeps RESLO's address in a register, which saves a cycle in `results` after a wait."""
        if self.limb == 1:
            self._low = self._asm.load("#RESLO")

    def drop_reslo(self) -> None:
        if self._low:
            self._asm.release(self._low)
        self._low = ""

    @contextlib.contextmanager
    def reslo_pointer(self) -> Iterator[None]:
        self.keep_reslo()
        yield
        self.drop_reslo()

    @contextlib.contextmanager
    def idle(self) -> Iterator[None]:
        """Frees the register that is cheapest to do without, between products. Keeps the flags."""
        kept = bool(self._low)
        self.drop_reslo()
        if self.limb == 2:
            self._asm.release(self.registers[0])
        yield
        if self.limb == 2:
            self.registers[0] = self._asm.take()
        if kept:
            self.keep_reslo()

    def shrink(self) -> None:
        """Keeps only one register from now on, at a cycle more for some products."""
        self.drop_reslo()
        if self.registers[1:]:
            self._asm.release(self.registers.pop())
            self._first_result = "#RES0"

    def on(self, asm: Msp430) -> "Multiplier":
        """Returns this multiplier with the same registers, for code that goes to `asm`."""
        other = copy.copy(self)
        other._asm = asm
        return other

    @property
    def pointers(self) -> tuple[str, str] | None:
        """The registers with the addresses of RESLO and RESHI, if it has both."""
        return (self._low, self.registers[0]) if self._low else None

    def close(self) -> None:
        self.drop_reslo()
        self._asm.release(*self.registers)

    def results(self, waited: bool = False) -> list[str]:
        """Returns the product's words as source operands.

        Read them in order, one per instruction, and no word is read before it is valid. `waited`
        says that at least one instruction has run since the product started.
        """
        pointer = self.registers[0]
        if self.limb == 1:
            return [f"@{self._low}" if waited and self._low else "&RESLO", f"@{pointer}"]
        self._asm.do("mov", self._first_result, pointer)
        return [f"@{pointer}+"] * 4


class Window:
    """The words of a running sum that are in registers, by position."""

    def __init__(
        self,
        asm: Msp430,
        multiplier: Multiplier,
        length: int = 4 * WINDOW,
        top_bits_clear: bool = False,
    ) -> None:
        """The sum must fit `length` words.

        `top_bits_clear` says that operands' limbs are < 2^(n-1).
        """
        self._asm = asm
        self._multiplier = multiplier
        self._length, self._half_limbs = length, top_bits_clear
        self.words: dict[int, str] = {}

    def flush(self, below: int, out: Words) -> None:
        """Stores each word below a position at out[position]."""
        for position in sorted(self.words):
            if position < below:
                self._asm.store([self.words.pop(position)], out + position)

    def _add(self, position: int, source: str, carry: bool) -> bool:
        """Adds one word. Returns whether a carry can come out of it."""
        if position >= self._length:
            return False
        if position in self.words:
            self._asm.chain([self.words[position]], [source], carry)
            return True
        self.words[position] = self._asm.load(source)
        if carry:
            self._asm.chain([self.words[position]], carry=True)
        return carry and source != "#0"

    def add_row(
        self,
        position: int,
        factor: Sequence[str] | None,
        operand: Sequence[str],
        out: Words | None = None,
        keep: int = 0,
        addend: Sequence[str] = (),
    ) -> None:
        """Adds factor * operand at a position.

        The row's top limb must not be in the window yet, so that no carry leaves it. Its lowest
        limb is then final, and is stored if it lies below `keep`. One more limb, `addend`, can be
        added at that position without overflow, and its registers receive the sum. If `factor` is
        None, the previous row's is used again.
        """
        limb = self._multiplier.limb
        end = position + len(operand) + limb
        assert max(self.words, default=0) < end - limb
        if factor:
            self._multiplier.hold(factor)
        for first in range(0, min(2 * limb, len(operand) + len(addend)), limb):
            carry, place = False, position + first
            if first and addend:
                self._asm.chain(addend, [self.words[position + i] for i in range(limb)])
                self.words.update(enumerate(addend, position))
                carry = True
            for j in range(first, len(operand), 2 * limb):
                # A product's high limb is at most 2^n - 2, so adding just a carry to it cannot
                # overflow. Nor can adding the previous row's top limb, if both are below 2^(n-1).
                alone = self.words.keys().isdisjoint(range(place + limb, place + 2 * limb))
                cannot_carry = alone or (self._half_limbs and place + 2 * limb == end - limb)
                for source in self._multiplier.times(operand[j : j + limb]):
                    carry = self._add(place, source, carry)
                    place += 1
                carry = carry and not cannot_carry
            if out:
                self.flush(min(position + limb, keep), out)
            while carry and place < end:
                carry = self._add(place, "#0", carry)
                place += 1

    def cache(self, number: Words) -> tuple[list[str], list[str]]:
        """Loads the number's top words into the registers that the window will not need.

        Returns its WINDOW words as operands, and those registers. Word 0 is cheap to read in
        memory.
        """
        spare = len(self._asm.free) + len(self.words) - WINDOW
        cached = [self._asm.load(word) for word in number.first(WINDOW)[WINDOW - spare :]]
        return number.first(WINDOW - spare) + cached, cached

    def add_product(self, position: int, a: Words, b: Words, out: Words) -> None:
        """Adds a * b, of WINDOW words each. The low half is stored, and the high half stays."""
        asm, limb = self._asm, self._multiplier.limb
        operand, cached = self.cache(b)
        for i in range(0, WINDOW, limb):
            self.add_row(position + i, (a + i).first(limb), operand, out, position + WINDOW)
        asm.release(*cached)

    def add_triangle(self, position: int, a: Words, out: Words, keep: int) -> None:
        """Adds the products a[i] a[j] with i < j, of WINDOW words. Stores what is below `keep`."""
        asm, limb = self._asm, self._multiplier.limb
        words, cached = self.cache(a)
        for i in range(0, WINDOW - limb, limb):
            start = position + 2 * i + limb
            self.flush(min(start, keep), out)
            self.add_row(start, words[i : i + limb], words[i + limb :], out, keep)
        self.flush(keep, out)
        asm.release(*cached)
