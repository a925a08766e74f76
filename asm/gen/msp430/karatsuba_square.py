"""The square modulo p = 2^255 - 19 by one level of Karatsuba, merged with the reduction.

With x = 2^128, L = a0^2, H = a1^2 and M = (a0 - a1)^2, it is (1 + x)(L + x H) - x M. Since x^2 =
38, the second factor is reduced first, to U + x V = L + 38 H1 + x H0. That leaves

    U + 38 (V - M1) + x (U + V - M0).

Each half of a square is twice the cross products c, plus the limbs' squares d. Their carries go
into a ninth word, and not into the next half. Each subtraction also adds x, so that no number is
negative. The three in the upper half add 3 x^2 = 114, and the lower half adds 38 (2 x - 3). So
taking 76 from the upper half cancels them all.
"""

from gen.core.search import Choices
from gen.msp430 import halves
from gen.msp430.field import split_at_top_bit, times
from gen.msp430.frames import FIRST, OUT, Cursor, Stack
from gen.msp430.halves import HALF, complement
from gen.msp430.machine import BANK, Msp430, Words
from gen.msp430.rows import Multiplier
from gen.msp430.triangles import abs_difference, cross_products

# The ninth word follows BANK, so one instruction pushes all nine.
_NINTH = OUT
_WIDE = (*BANK, _NINTH)


class _Square:
    def __init__(self, asm: Msp430, choices: Choices) -> None:
        self._asm, self._stack, self._choices = asm, Stack(asm), choices
        self._limb = asm.variant.limb
        self._out = self._stack.push(OUT)
        # The cross products of V, and later of M0. Those of L0 are on top, with no lowest limb.
        self._cross_l0 = self._stack.reserve(2 * HALF - self._limb)
        self._cross = self._out + HALF
        self._multiplier = Multiplier(asm, spare_register=True)
        self._multiplier.keep_reslo()
        asm.release(OUT)

    def _add_squares(self, total: tuple[str, ...] = _WIDE) -> None:
        halves.add_squares(self._asm, self._multiplier, total, FIRST)

    def _push_u(self) -> int:
        asm, stack, limb = self._asm, self._stack, self._limb
        asm.note("the cross products of L + x H")
        outs = [stack[self._cross_l0] + -limb, stack[self._cross]]
        cross_products(asm, self._multiplier, outs, 3 * HALF // 2, self._choices, "a")
        asm.note("U = 2 (19 H1 + c) + d; H1 is below x, as H is below x^2")
        halves.double_highest(asm)
        self._add_squares(BANK)
        asm.do("mov", "#19", "&MPY")
        halves.scale(asm, self._multiplier, BANK, asm.claim(_NINTH)[0])
        asm.chain([_NINTH], carry=True)
        asm.chain(_WIDE[limb:], stack.popped(self._cross_l0, HALF - limb))
        asm.chain(_WIDE, _WIDE)
        asm.do("sub", f"#{4 * HALF}", FIRST)
        self._add_squares()
        return stack.push(*_WIDE)

    def _push_v(self) -> int:
        asm = self._asm
        asm.note("V, with the limbs' squares of both L1 and H0")
        asm.copy(_WIDE, [*Cursor(asm, self._stack, _NINTH).read(self._cross, range(HALF)), "#0"])
        asm.chain(_WIDE, _WIDE)
        self._add_squares()
        self._add_squares()
        return self._stack.push(*_WIDE)

    def _push_difference(self) -> int:
        asm, stack = self._asm, self._stack
        asm.note("|a0 - a1|, and its cross products")
        asm.do("sub", f"#{3 * HALF}", FIRST)
        asm.copy(BANK, [f"@{FIRST}+"] * HALF)
        abs_difference(asm, BANK, _NINTH)
        difference = stack.push(*BANK)
        asm.release(*_WIDE)
        asm.do("mov", stack[difference].base, FIRST)
        cross_products(asm, self._multiplier, [stack[self._cross]], HALF // 2, self._choices, "d")
        return difference

    def _lower_half(self, u: int, v: int) -> None:
        """Leaves U + 38 (V - M1 + 2 x - 3) in the nine registers."""
        asm, stack, limb = self._asm, self._stack, self._limb
        asm.note("the lower half. Twice the complement of c is x - 2 - 2 c")
        complement(asm, BANK[:-limb], "#-1")
        asm.copy(_WIDE[-limb - 1 :], ["#-1"] * limb + ["#0"])
        asm.claim(_NINTH)
        asm.chain(BANK, BANK)
        asm.op("clrc")
        halves.add_squares(asm, self._multiplier, BANK, FIRST, carry=True, subtract=True)
        asm.chain([_NINTH], carry=True)
        asm.chain(_WIDE, Cursor(asm, stack, FIRST).read(v, range(HALF + 1)))
        asm.do("mov", "#38", "&MPY")
        halves.scale(asm, self._multiplier, BANK, FIRST)
        asm.do("mov", _NINTH, "&OP2")
        asm.do("mov", FIRST, _NINTH)
        asm.chain([_NINTH], [self._multiplier.results(waited=True)[0]], carry=True)
        asm.chain(_WIDE, Cursor(asm, stack, FIRST).read(u, range(HALF + 1)))

    def write(self) -> None:
        asm, stack, limb = self._asm, self._stack, self._limb
        u, v = self._push_u(), self._push_v()
        difference = self._push_difference()
        self._lower_half(u, v)
        out, asm.out_after = Words(FIRST), FIRST
        asm.do("mov", stack[self._out][0], out.base)
        asm.copy(out.first(HALF), BANK)
        # The difference's upper words have had their last use.
        carried = stack[difference][HALF - 1]
        asm.do("mov", _NINTH, carried)

        asm.note("the upper half. The 76 takes the place of c's empty limb")
        cursor = Cursor(asm, stack, FIRST)
        asm.copy(_WIDE, cursor.read(v, range(HALF + 1)))
        asm.chain(_WIDE, cursor.read(u, range(HALF + 1)))
        for lowest in (["#76", "#0"][:limb], []):
            words = lowest + cursor.read(self._cross, range(limb, HALF))
            asm.chain(BANK[-len(words) :], words, subtract=True)
            asm.chain([_NINTH], carry=True)
        asm.do("mov", stack[difference].base, FIRST)
        halves.add_squares(asm, self._multiplier, BANK, FIRST, subtract=True)
        asm.chain([_NINTH], carry=True)
        self._multiplier.close()

        asm.note("fold the bits from 255 up, which leaves room for the lower half's carries")
        split_at_top_bit(asm, BANK[-1], [_NINTH])
        folded = times(asm, _NINTH, 19)
        asm.do("mov", stack[self._out][0], out.base)
        asm.chain([*out.first(HALF), *BANK], [folded, *["#0"] * (HALF - 1), carried])
        asm.copy((out + HALF).first(HALF), BANK)
        stack.close()


def square(asm: Msp430, choices: Choices) -> None:
    _Square(asm, choices).write()
