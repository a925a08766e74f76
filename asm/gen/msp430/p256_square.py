"""Montgomery's square modulo P-256's p: one level of Karatsuba, merged with the reduction.

It follows p256_product.py, with M = -(a0 - a1)^2. Each half of a square is twice the cross products
c, plus the limbs' squares d. All the cross products come first, and the rest is done to each half
while it is in registers.
"""

from functools import partial

from gen.core.search import Choices
from gen.msp430 import halves
from gen.msp430.frames import FIRST, OUT, Cursor, Stack
from gen.msp430.halves import HALF
from gen.msp430.machine import BANK, Msp430
from gen.msp430.p256_reduction import SavedCarries, add_lower, add_upper, count_carry, second_round
from gen.msp430.rows import Multiplier
from gen.msp430.triangles import abs_difference, cross_products

_WORDS = range(HALF)


class _Square:
    def __init__(self, asm: Msp430, choices: Choices) -> None:
        self._asm, self._stack, self._choices = asm, Stack(asm), choices
        self._limb = asm.variant.limb
        self._saved_out = self._stack.push(OUT, FIRST)
        self._saved_a = self._saved_out - 1
        self._multiplier = Multiplier(asm, spare_register=True)
        self._multiplier.keep_reslo()

    def _cross_products(self) -> None:
        """Stores the difference and all the cross products but H1's, which stay in BANK."""
        asm, stack, multiplier = self._asm, self._stack, self._multiplier
        asm.note("|a0 - a1|, and its cross products")
        asm.copy(asm.claim(*BANK), [f"@{FIRST}+"] * HALF)
        abs_difference(asm, BANK, OUT)
        self._difference = stack.push(*BANK)
        asm.release(*BANK, OUT)
        asm.do("mov", stack[self._difference].base, FIRST)
        self._cross_l0 = stack.reserve(3 * HALF)
        self._cross_v, self._cross_m0 = self._cross_l0 - HALF, self._cross_l0 - 2 * HALF
        cross_products(asm, multiplier, [stack[self._cross_m0]], None, self._choices, "d")
        asm.note("2 c + 1, so that a borrow out of the lower half can be a carry in")
        asm.op("setc")
        halves.double_highest(asm, carry=True)
        self._cross_m1 = stack.push(*BANK)
        asm.release(*BANK)

        asm.note("the cross products of L + x H")
        asm.do("mov", stack[self._saved_a][0], FIRST)
        outs = [stack[self._cross_l0], stack[self._cross_v]]
        cross_products(asm, multiplier, outs, 3 * HALF // 2, self._choices, "a")

    def _add_squares(self, carry: bool = False, subtract: bool = False) -> None:
        halves.add_squares(self._asm, self._multiplier, BANK, FIRST, carry, subtract)

    def _first_round(self) -> str:
        """Pushes H1 and the first quotient, and leaves V0 in BANK. Returns V0's ninth word."""
        asm, stack, limb = self._asm, self._stack, self._limb
        asm.note("H1, which is below x, as H is below x^2")
        halves.double_highest(asm)
        self._add_squares()
        self._h1 = stack.push(*BANK)

        asm.note("L0, and the first quotient")
        asm.do("sub", f"#{4 * HALF}", FIRST)
        self._multiplier.shrink()
        carries, spare = SavedCarries(asm), asm.take()
        self._carries = carries
        asm.copy(BANK[limb:], Cursor(asm, stack, spare).read(self._cross_l0, _WORDS[limb:]))
        asm.chain(BANK[limb:], BANK[limb:])
        carries.save("double")
        halves.add_squares(asm, self._multiplier, BANK, FIRST, empty=limb)
        carries.save("squares")
        carries.make_quotient()
        self._q = stack.push(*BANK)

        asm.note("V0, with the limbs' squares of both L1 and H0")
        asm.copy(BANK, Cursor(asm, stack, spare).read(self._cross_v, _WORDS))
        asm.do("mov", "#0", ninth := spare)
        carries.restore("double")
        asm.chain([*BANK, ninth], BANK, carry=True)
        carries.restore("squares")
        for carry in (True, False):
            self._add_squares(carry)
            asm.chain([ninth], carry=True)
        add_lower(
            asm, Cursor(asm, stack, FIRST), self._q, partial(count_carry, asm, ninth), carries
        )
        return ninth

    def write(self) -> None:
        asm, stack = self._asm, self._stack
        self._cross_products()
        ninth, carries = self._first_round(), self._carries
        v0, q = self._cross_v, self._cross_l0
        asm.copy(stack[v0].first(HALF), BANK)

        asm.note("W0, and the second quotient")
        cursor = Cursor(asm, stack, FIRST)
        for name in ("once", "twice"):
            words = cursor.read(self._cross_m0, _WORDS[self._limb :])
            asm.chain(BANK[self._limb :], words, subtract=True)
            carries.save(name)
        cursor.point(self._difference)
        self._add_squares(subtract=True)
        carries.save("squares")
        carries.make_quotient()
        asm.copy(stack[q].first(HALF), BANK)

        asm.note("V1 and V's top bit")
        asm.copy(BANK, cursor.read(self._h1, _WORDS))
        add_upper(asm, cursor, self._q, ninth, "#0")
        stack.drop(self._cross_m1)
        top = self._saved_a
        asm.do("mov", ninth, stack[top][0])
        v1 = stack.push(*BANK)

        asm.note("W1, whose ninth word starts as V's top bit")
        for place, name in ((v0, "once"), (self._cross_m1, "twice")):
            words = cursor.read(place, _WORDS)
            carries.restore(name)
            asm.chain([*BANK, ninth], words, carry=True, subtract=place != v0)
        cursor.point(self._difference - HALF // 2)
        carries.restore("squares")
        self._add_squares(carry=True, subtract=True)
        asm.chain([ninth], carry=True, subtract=True)
        self._multiplier.close()
        second_round(
            asm, cursor, q=q, ninth=ninth, v1=v1, top=top, out=self._saved_out, carries=carries
        )


def square(asm: Msp430, choices: Choices) -> None:
    _Square(asm, choices).write()
