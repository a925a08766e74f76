"""The square modulo p = 2^255 - 19.

With x = 2^128, let C0 to C3 be the quarters of the sum of cross products, and D0 to D3 those of the
limbs' squares. Since x^2 = 38, half i of the result is 2 (19 (2 C[i+2] + D[i+2]) + C[i]) + D[i],
which is worked out in registers. The upper half comes first, so that the lower takes in its excess.
"""

from collections.abc import Sequence

from gen.msp430 import halves
from gen.msp430.field import split_at_top_bit, times
from gen.msp430.frames import FIRST, OUT, Stack
from gen.msp430.halves import HALF, Operand
from gen.msp430.machine import BANK, Msp430, Words
from gen.msp430.rows import Multiplier, Window

_QUARTER = HALF // 2


class _Square:
    def __init__(self, asm: Msp430) -> None:
        self._asm, self._stack, self._limb = asm, Stack(asm), asm.variant.limb
        self._out = self._stack.push(OUT)
        asm.release(OUT)
        self._multiplier = Multiplier(asm, spare_register=True)
        # The operand, through a pointer that moves.
        self._a = Words(FIRST)

    def _seek(self, word: int) -> None:
        if distance := self._a.start + word:
            self._asm.do("add", f"#{2 * distance}", FIRST)
        self._a = Words(FIRST, -word)

    def _filled(self, window: Window) -> list[str]:
        """The words that a triangle leaves, and registers for the top limb, which it has not."""
        spare = [register for register in BANK if register in self._asm.free]
        return [window.words[i] for i in sorted(window.words)] + self._asm.claim(*spare)

    def _cross_products(self, c0: Words, c1: Words, c2: Words) -> list[str]:
        """C3 stays in registers."""
        asm, limb = self._asm, self._limb
        window = Window(asm, self._multiplier)
        window.add_triangle(0, self._a, c0, keep=HALF)
        total = self._filled(window)

        factor = asm.load(FIRST)
        self._seek(2 * HALF)
        # Only the last even limb and the last odd one are read in turn, and can step the pointer.
        words = [self._a[HALF + i] for i in range(HALF - 2 * limb)]
        for i in range(limb, len(words)):
            words[i] = (self._a + (limb if i // limb % 2 else 2 * limb))[HALF + i]
        operand = Operand(words + [f"@{FIRST}+"] * 2 * limb, FIRST)
        with self._multiplier.pointing_low():
            rows, low = [f"@{factor}+"] * HALF, c1.first(HALF)
            halves.add_product(asm, self._multiplier, total, HALF - limb, rows, operand, low)
        asm.release(factor)

        window.words = dict(enumerate(total))
        window.add_triangle(0, self._a + HALF, c2, keep=HALF)
        return self._filled(window)

    def _add_squares(self, total: Sequence[str], quarter: int) -> None:
        asm, limb = self._asm, self._limb
        self._seek(_QUARTER * quarter)
        for i in range(0, HALF, 2 * limb):
            self._multiplier.hold(Words(FIRST).first(limb))
            results = self._multiplier.times([f"@{FIRST}+"] * limb)
            asm.chain(total[i : i + 2 * limb], results, carry=i > 0)
        asm.chain(total[HALF:], carry=True)
        self._a += -_QUARTER

    def write(self) -> None:
        asm, stack, limb, multiplier = self._asm, self._stack, self._limb, self._multiplier
        asm.note("the cross products: within the low half, between the halves, within the high")
        c1 = stack.reserve(3 * HALF - limb)
        c2, c0 = c1 - HALF, c1 - 2 * HALF
        total = self._cross_products(stack[c0] + -limb, stack[c1], stack[c2])

        asm.note("the upper half; 2 C3 + D3 is below x, as the square is below x^4")
        asm.copy(total[-limb:], ["#0"] * limb)
        doubled = total[: HALF - limb + 1]
        asm.chain(doubled, doubled)
        self._add_squares(total, 3)
        with multiplier.pointing_low():
            above = asm.take()
            wide = [*total, above]
            halves.scale(asm, multiplier, total, 19, above)
            asm.chain([above], carry=True)
            asm.chain(wide, stack.popped(c1, HALF))
            asm.chain(wide, wide)
            self._add_squares(wide, 1)
            split_at_top_bit(asm, total[-1], [above])
            upper = stack.push(*BANK)
            asm.release(*BANK)
            folded = times(asm, above, 19)
            saved_fold = stack.push(folded)
            asm.release(folded)
            asm.claim(*wide)

            asm.note("the lower half; the 19s come in halved, and their last bit with the doubling")
            asm.do("mov", stack[c2].base, above)
            asm.do("add", f"#{2 * stack[c2].start}", above)
            asm.copy(wide, [f"@{above}+"] * HALF + ["#0"])
            asm.chain(wide, wide)
            self._add_squares(wide, 2)
            ninth = stack.push(above)
            asm.do("mov", stack[saved_fold][0], above)
            asm.op("rra", above)
            halves.scale(asm, multiplier, total, 19, above, carries_in=True)
        asm.do("mov", *stack.popped(ninth), "&OP2")
        asm.chain([above], ["&RESLO"], carry=True)
        asm.chain(wide[limb:], stack[c0].first(HALF - limb))
        # The multiplier's first register is free between 32-bit products.
        last_bit = asm.take() if limb == 1 else multiplier.registers[0]
        asm.do("mov", *stack.popped(saved_fold), last_bit)
        asm.op("rra", last_bit)
        asm.chain(wide, wide, carry=True)
        self._add_squares(wide, 0)

        asm.do("mov", stack[self._out][0], FIRST)
        asm.copy(Words(FIRST).first(HALF), total)
        stack.pop(upper, *BANK)
        asm.chain(total, [above])
        asm.copy(Words(FIRST, HALF).first(HALF), total)
        stack.close()


def square(asm: Msp430) -> None:
    _Square(asm).write()
