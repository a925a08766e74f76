"""The product modulo p = 2^255 - 19: one level of Karatsuba, with the reduction inside it.

With x = 2^128, L = a0 b0, H = a1 b1 and M = (a1 - a0)(b0 - b1), it is (1 + x)(L + x H) + x M. Since
x^2 = 38, the second factor is reduced first, to U + x V = L + 38 H1 + x H0. That leaves

    U + 38 N1 + x N0, where N0 + x N1 = U + V + M + x V,

and each of the three products is summed straight onto what the registers hold from the last.
"""

from collections.abc import Sequence

from gen.msp430 import halves
from gen.msp430.field import sign_complement, times
from gen.msp430.frames import FIRST, OUT, SECOND, Stack
from gen.msp430.halves import HALF, Operand, complement
from gen.msp430.machine import BANK, Msp430, Words
from gen.msp430.rows import Multiplier


def _add_signed(asm: Msp430, total: Sequence[str], word: str) -> None:
    """subc adds the complement of its source."""
    extension = sign_complement(asm, word)
    asm.do("add", word, total[0])
    asm.chain(total[1:], [extension] * len(total), carry=True, subtract=True)
    asm.release(word, extension)


class _Product:
    def __init__(self, asm: Msp430) -> None:
        self._asm, self._stack = asm, Stack(asm)
        asm.claim(*BANK)
        self._order = halves.reading_order(asm.variant.limb)
        # The registers from which a push leaves a number in that order.
        self._shuffled = [BANK[self._order.index(i)] for i in range(HALF)]

    def _difference(self, pointer: str, distance: int) -> tuple[int, int, str]:
        """Pushes the half at the pointer, then the size of it less the other half.

        That starts so many words after the first one's end. Gives both places, and the sign's mask.
        """
        asm, number = self._asm, self._shuffled
        asm.copy(number, [f"@{pointer}+"] * HALF)
        half = self._stack.push(*BANK)
        if distance:
            asm.do("add", f"#{2 * distance}", pointer)
        asm.chain(number, [f"@{pointer}+"] * HALF, subtract=True)
        sign = asm.take()
        asm.do("subc", sign, sign)
        complement(asm, number, sign)
        asm.chain(number, [sign] * HALF, subtract=True)
        return half, self._stack.push(*BANK), sign

    def _add_product(
        self, factor: Sequence[str], place: int, low: Sequence[str], known: int = HALF
    ) -> None:
        asm = self._asm
        pointer = asm.load_address(self._stack[place] + self._order.index(0))
        operand = Operand([f"@{pointer}+"] * HALF, pointer)
        halves.add_product(asm, self._multiplier, BANK, known, factor, operand, low)
        asm.release(pointer)

    def _add_from(self, place: int) -> None:
        pointer = self._asm.load_address(self._stack[place])
        self._asm.chain(BANK, [f"@{pointer}+"] * HALF)
        self._asm.release(pointer)

    def _shuffled_at(self, place: int) -> list[str]:
        return [self._stack[place][self._order.index(i)] for i in range(HALF)]

    def write(self) -> None:
        asm, stack, a, b = self._asm, self._stack, FIRST, SECOND
        saved_out = stack.push(OUT, a)
        saved_a = saved_out - 1
        asm.release(OUT)

        asm.note("b0, a1 and the differences, and a mask that is all ones if M is negative")
        b0, db, mask = self._difference(b, 0)
        asm.do("add", f"#{2 * HALF}", a)
        a1, da, sign = self._difference(a, -2 * HALF)
        asm.do("xor", sign, mask)
        saved_mask = stack.push(mask)
        asm.release(a, sign, mask)
        h0 = stack.reserve(2 + HALF)
        above_n0, above_n1 = saved_mask + 1, saved_mask + 2

        self._multiplier = multiplier = Multiplier(asm, spare_register=True)
        with multiplier.pointing_low():
            asm.note("H")
            asm.do("sub", f"#{2 * HALF}", b)
            self._add_product([f"@{b}+"] * HALF, a1, stack[h0].first(HALF), known=0)
            asm.release(b)

            asm.note("L + 38 H1. The top word of 38 H1 is part of V, but is added on its own")
            spill = asm.take()
            halves.scale(asm, multiplier, BANK, 38, spill)
            asm.chain([spill], carry=True)
            a, u, saved_spill = asm.load(stack[saved_a][0]), a1, saved_a
            asm.store([spill], stack[saved_spill])
            self._add_product([f"@{a}+"] * HALF, b0, stack[u].first(HALF))
            asm.release(a)

            asm.note("V, and U + V")
            above = asm.load("#0")
            asm.chain([*BANK, above], stack.popped(h0, HALF))
            v = stack.push(*BANK)
            self._add_from(u)
            mask = asm.load(stack[saved_mask][0])
            asm.do("mov", above, stack[above_n1][0])
            asm.chain([above], [stack[saved_spill][0]], carry=True)
            asm.note("~(~X + |M|) = X - |M|. In N1 that leaves the complement, plus 1, less x")
            asm.do("sub", mask, above)
            asm.store([above], stack[above_n0])
            complement(asm, BANK, mask)
            self._add_product(self._shuffled_at(da), db, self._shuffled_at(da))
            complement(asm, BANK, mask)
            asm.chain([*BANK, mask], stack.popped(v, HALF) + stack.popped(above_n1))

            asm.note("U + 38 N1, whose top word is signed")
            carried = asm.take()
            halves.scale(asm, multiplier, BANK, 38, carried)
            asm.do("mov", mask, "&OP2")
            asm.chain([carried], ["&RESLO"], carry=True)
        asm.release(mask, *multiplier.registers)
        self._add_from(u)
        asm.chain([carried], [stack[saved_spill][0]], carry=True)

        asm.note("that may be negative, so 19s go until N0's top word is 0x4000 to 0xbfff")
        excess = asm.load(*stack.popped(above_n0))
        mask = asm.load(*stack.popped(saved_mask))
        top = self._shuffled_at(da)[-1]
        flip = asm.load(top)
        asm.do("xor", mask, flip)
        asm.chain([flip, excess], ["#0x4000"], subtract=True)
        asm.do("and", "#0x8000", flip)
        asm.op("rlc", excess)
        asm.do("xor", flip, top)
        asm.release(flip)
        _add_signed(asm, [*BANK, carried], times(asm, excess, 19))

        out = Words(asm.load(stack[saved_out][0]))
        asm.copy(out.first(HALF), BANK)
        stack.pop(da, *BANK)
        complement(asm, self._shuffled, mask)
        _add_signed(asm, self._shuffled, carried)
        asm.copy((out + HALF).first(HALF), self._shuffled)
        stack.close()


def multiply(asm: Msp430) -> None:
    _Product(asm).write()
