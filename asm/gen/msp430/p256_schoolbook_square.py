"""Montgomery's square modulo P-256's p, for 32-bit limbs, with which Karatsuba does not pay.

With x = 2^128, let C0 to C3 be the quarters of the sum of cross products, and D0 to D3 those of the
limbs' squares. Each quarter 2 C[i] + D[i] is reduced while it is in registers. The lowest two give
the quotients of the two rounds.
"""

from functools import partial

from gen.core.search import Choices
from gen.msp430 import halves
from gen.msp430.frames import FIRST, OUT, Cursor, Stack
from gen.msp430.halves import HALF
from gen.msp430.machine import BANK, Msp430
from gen.msp430.modular_square import cross_products
from gen.msp430.p256_reduction import SavedCarries, add_lower, add_upper, count_carry, second_round
from gen.msp430.rows import Multiplier


class _Square:
    def __init__(self, asm: Msp430, choices: Choices) -> None:
        self._asm, self._stack, self._limb = asm, Stack(asm), asm.variant.limb
        stack = self._stack
        self._out = stack.push(OUT)
        asm.release(OUT)
        asm.note("the cross products: within the low half, between the halves, within the high")
        self._c0 = stack.reserve(3 * HALF)
        self._c1, self._c2 = self._c0 - HALF, self._c0 - 2 * HALF
        cross_products(asm, stack[self._c0], stack[self._c1], stack[self._c2], choices)
        self._multiplier = Multiplier(asm, spare_register=False)

        asm.note("2 C3 + D3, which is below x, as the square is below x^4")
        halves.double_highest(asm)
        halves.add_squares(asm, self._multiplier, BANK, FIRST)
        self._highest = stack.push(*BANK)
        asm.do("sub", f"#{4 * HALF}", FIRST)
        self._carries = SavedCarries(asm)

    def _quarter(self, place: int) -> None:
        """Leaves 2 C + D in BANK, and saves both carries. C0 has no lowest limb."""
        asm, carries, carry = self._asm, self._carries, place != self._c0
        empty = 0 if carry else self._limb
        with self._multiplier.idle():
            cursor = Cursor(asm, self._stack, asm.take())
            asm.copy(BANK[empty:], cursor.read(place, range(empty, HALF)))
            asm.release(cursor.register)
        for name, add in (
            ("double", partial(asm.chain, BANK[empty:], BANK[empty:])),
            (
                "squares",
                partial(halves.add_squares, asm, self._multiplier, BANK, FIRST, empty=empty),
            ),
        ):
            if carry:
                carries.restore(name)
            add(carry)
            carries.save(name)

    def write(self) -> None:
        asm, stack, carries = self._asm, self._stack, self._carries
        asm.note("the first quotient")
        self._quarter(self._c0)
        carries.make_quotient()
        first = stack.push(*BANK)

        asm.note("the second")
        self._quarter(self._c1)
        ninth = asm.load("#0")
        with self._multiplier.idle():
            cursor = Cursor(asm, stack, asm.take())
            add_lower(asm, cursor, first, partial(count_carry, asm, ninth), carries)
            asm.release(cursor.register)
        carries.make_quotient()
        asm.copy(stack[second := self._c1].first(HALF), BANK)

        asm.note("the third quarter, with the rest of the first round")
        self._quarter(self._c2)
        self._multiplier.close()
        cursor = Cursor(asm, stack, FIRST)
        add_upper(asm, cursor, first, ninth, "#0")
        for name in ("squares", "double"):
            carries.restore(name)
            asm.chain([ninth], carry=True)
        stack.drop(self._highest)
        second_round(
            asm, cursor, q=second, ninth=ninth, v1=self._highest, out=self._out, carries=carries
        )


def square(asm: Msp430, choices: Choices) -> None:
    _Square(asm, choices).write()
