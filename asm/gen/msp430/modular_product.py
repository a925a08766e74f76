"""The product modulo p = 2^255 - 19: one level of Karatsuba, merged with the reduction.

With x = 2^128, L = a0 b0, H = a1 b1 and M = (a1 - a0)(b0 - b1), it is (1 + x)(L + x H) + x M. Since
x^2 = 38, the second factor is reduced first, to U + x V = L + 38 H1 + x H0. That leaves

    U + 38 N1 + x N0, where N0 + x N1 = U + V + M + x V.

Each of the three products is accumulated onto what the previous one left in the registers.
"""

from collections.abc import Sequence
from functools import partial

from gen.msp430 import halves
from gen.msp430.field import times
from gen.msp430.frames import FIRST, OUT, SECOND, Stack
from gen.msp430.halves import HALF, add_signed, complement
from gen.msp430.machine import BANK, Msp430, Words
from gen.msp430.rows import Multiplier


class _Product:
    def __init__(self, asm: Msp430) -> None:
        self._asm, self._stack = asm, Stack(asm)
        asm.claim(*BANK)
        self._order = halves.reading_order(asm.variant.limb)
        self._renames = asm.variant.limb == 2
        # The register for each word, such that pushing BANK leaves the words in that order.
        self._shuffled = [BANK[self._order.index(i)] for i in range(HALF)]

        # The frame's places. What is needed last is pushed first, so most reads can be pops.
        self._saved_out = self._stack.push(OUT, FIRST)
        self._saved_a = self._overflow = self._saved_out - 1
        asm.release(OUT)
        asm.note("b0, a1 and the differences, and a mask that is all ones if M is negative")
        self._b0, self._db, mask = self._difference(SECOND, 0)
        asm.do("add", f"#{2 * HALF}", FIRST)
        self._a1, self._da, sign = self._difference(FIRST, -2 * HALF)
        self._u = self._a1
        asm.do("xor", sign, mask)
        self._mask = self._stack.push(mask)
        asm.release(FIRST, sign, mask)
        self._above_n0, self._above_v = self._mask + 1, self._mask + 2
        self._h0 = self._v = self._stack.reserve(2 + HALF)
        self._multiplier = Multiplier(asm, spare_register=True)

    def _difference(self, pointer: str, distance: int) -> tuple[int, int, str]:
        """Pushes the half at the pointer, and then |that half - the other half|.

        The other half starts `distance` words after the end of the first. Returns the places of the
        two pushed numbers, and the difference's sign as a mask.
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
        self,
        factor: Sequence[str],
        place: int,
        low: Sequence[str],
        total: Sequence[str] = BANK,
        known: int = HALF,
    ) -> None:
        asm = self._asm
        pointer = asm.load_address(self._stack[place] + self._order.index(0))
        operand, rewind = [f"@{pointer}+"] * HALF, partial(asm.do, "sub", f"#{2 * HALF}", pointer)
        halves.add_product(asm, self._multiplier, total, known, factor, operand, rewind, low)
        asm.release(pointer)

    def _add_from(self, place: int, total: Sequence[str] = BANK) -> None:
        pointer = self._asm.load_address(self._stack[place])
        self._asm.chain(total, [f"@{pointer}+"] * HALF)
        self._asm.release(pointer)

    def _shuffled_at(self, place: int) -> list[str]:
        return [self._stack[place][self._order.index(i)] for i in range(HALF)]

    def _times_38(self, number: Sequence[str]) -> list[str]:
        """Returns nine words with 38 times the number. The carry flag belongs to the last."""
        asm = self._asm
        asm.do("mov", "#38", "&MPY")
        return halves.scale(asm, self._multiplier, number, asm.take(), renames=self._renames)

    def _registers_for_h1(self) -> list[str]:
        """Returns registers that `_times_38` turns into BANK."""
        registers = list(BANK)
        if self._renames:
            registers[2::2] = *BANK[4::2], self._asm.take()
            self._asm.release(BANK[2])
        return registers

    def _sum_u_and_v(self, b: str) -> str:
        """Leaves U in a1's place, V on the stack, and U + V in BANK. Returns M's sign mask."""
        asm, stack = self._asm, self._stack
        asm.note("H")
        asm.do("sub", f"#{2 * HALF}", b)
        h1 = self._registers_for_h1()
        self._add_product([f"@{b}+"] * HALF, self._a1, stack[self._h0].first(HALF), h1, known=0)

        asm.note("L + 38 H1. The ninth word of 38 H1 is part of V, but is added on its own")
        if not self._renames:
            asm.release(b)
        *scaled, overflow = self._times_38(h1)
        assert tuple(scaled) == BANK
        if self._renames:
            asm.release(b)
        asm.chain([overflow], carry=True)
        a = asm.load(stack[self._saved_a][0])
        asm.store([overflow], stack[self._overflow])
        self._add_product([f"@{a}+"] * HALF, self._b0, stack[self._u].first(HALF))
        asm.release(a)

        asm.note("V, and U + V")
        above = asm.load("#0")
        asm.chain([*BANK, above], stack.popped(self._h0, HALF))
        stack.push(*BANK)
        self._add_from(self._u)
        asm.do("mov", above, stack[self._above_v][0])
        asm.chain([above], [stack[self._overflow][0]], carry=True)
        asm.note("-|M| is its complement plus 1, and in N1 that 1 has the weight of this word")
        mask = asm.load(stack[self._mask][0])
        asm.do("sub", mask, above)
        asm.store([above], stack[self._above_n0])
        return mask

    def _lower_half(self, mask: str) -> list[str]:
        """Returns the nine words of U + 38 N1, and leaves N0 xor mask in da's place."""
        asm, stack, da = self._asm, self._stack, self._shuffled_at(self._da)
        asm.note("N, since ~(~X + |M|) = X - |M|; the ninth word of N1 is -1 to 2")
        complement(asm, BANK, mask)
        self._add_product(da, self._db, da)
        complement(asm, BANK, mask)
        asm.chain([*BANK, mask], stack.popped(self._v, HALF) + stack.popped(self._above_v))

        asm.note("U + 38 N1, whose ninth word is within 200 of 0")
        *lower, ninth = self._times_38(BANK)
        asm.do("mov", mask, "&OP2")
        asm.chain([ninth], ["&RESLO"], carry=True)
        asm.release(mask)
        self._add_from(self._u, lower)
        asm.chain([ninth], [stack[self._overflow][0]], carry=True)
        return [*lower, ninth]

    def _finish(self, lower: Sequence[str], ninth: str) -> None:
        asm, stack = self._asm, self._stack
        asm.note("fold until N0's top word is 0x4000 to 0xbfff, so that it can take a signed carry")
        excess = asm.load(*stack.popped(self._above_n0))
        mask = asm.load(*stack.popped(self._mask))
        top = self._shuffled_at(self._da)[-1]
        flip = asm.load(top)
        asm.do("xor", mask, flip)
        asm.chain([flip, excess], ["#0x4000"], subtract=True)
        asm.do("and", "#0x8000", flip)
        asm.op("rlc", excess)
        asm.do("xor", flip, top)
        asm.release(flip)
        add_signed(asm, [*lower, ninth], times(asm, excess, 19))

        out = Words(asm.load(stack[self._saved_out][0]))
        asm.out_after = out.base
        asm.copy(out.first(HALF), lower)
        if ninth in BANK:
            [outside] = set(lower) - set(BANK)
            asm.do("mov", ninth, outside)
            ninth = outside
        stack.pop(self._da, *BANK)
        complement(asm, self._shuffled, mask)
        add_signed(asm, self._shuffled, ninth)
        asm.copy((out + HALF).first(HALF), self._shuffled)
        stack.close()

    def write(self) -> None:
        with self._multiplier.reslo_pointer():
            mask = self._sum_u_and_v(SECOND)
            *lower, ninth = self._lower_half(mask)
        self._asm.release(*self._multiplier.registers)
        self._finish(lower, ninth)


def multiply(asm: Msp430) -> None:
    _Product(asm).write()
