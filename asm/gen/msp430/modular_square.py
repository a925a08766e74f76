"""The square modulo p = 2^255 - 19, for 32-bit limbs, with which Karatsuba does not pay.

With x = 2^128, let C0 to C3 be the quarters of the sum of cross products, and D0 to D3 those of the
limbs' squares. Since x^2 = 38, half i of the result is 2 (19 (2 C[i+2] + D[i+2]) + C[i]) + D[i],
which is computed in registers. The upper half comes first, so that its overflow can be folded into
the lower.
"""

from collections.abc import Sequence
from functools import partial

from gen.core.search import Choices
from gen.msp430 import halves
from gen.msp430.field import split_at_top_bit
from gen.msp430.frames import FIRST, OUT, Stack
from gen.msp430.halves import HALF
from gen.msp430.machine import BANK, Msp430, Words
from gen.msp430.rows import Multiplier
from gen.msp430.tracing import Trace
from gen.msp430.triangles import add_triangle, leave_in_bank

# The words in a limb.
_LIMB = 2
# The number of operand words whose squares make up one quarter.
_QUARTER = HALF // 2


def cross_products(real: Msp430, c0: Words, c1: Words, c2: Words, choices: Choices) -> None:
    """Stores C0 to C2, and leaves C3 in BANK, but does not yet clear its top limb.

    Leaves the operand's pointer at its last quarter.
    """
    asm = Trace(real)
    a, multiplier = asm.pointer(FIRST), Multiplier(asm, spare_register=True)
    # A second pointer lets both factors use auto-increment.
    lower = Words(asm.load(a.base))
    upper = add_triangle(asm, multiplier, {}, a, c0, choices, "a0")
    total = [upper.get(i) or asm.take() for i in range(HALF)]
    factor, operand = lower.first(HALF), (a + HALF).first(HALF)
    rewind = partial(asm.seek, a + HALF)
    halves.add_product(
        asm, multiplier, total, HALF - _LIMB, factor, operand, rewind, c1.first(HALF)
    )
    c3 = add_triangle(asm, multiplier, dict(enumerate(total)), a + HALF, c2, choices, "a1")
    asm.seek(a + 3 * _QUARTER)
    leave_in_bank(real, asm, a, c3)


class _Square:
    def __init__(self, asm: Msp430, choices: Choices) -> None:
        self._asm, self._stack = asm, Stack(asm)
        self._out = self._stack.push(OUT)
        asm.release(OUT)
        asm.note("the cross products: within the low half, between the halves, within the high")
        # C0 has no lowest limb.
        self._c1 = self._stack.reserve(3 * HALF - _LIMB)
        self._c2, self._c0 = self._c1 - HALF, self._c1 - 2 * HALF
        c0, c1, c2 = (self._stack[place] for place in (self._c0, self._c1, self._c2))
        cross_products(asm, c0 + -_LIMB, c1, c2, choices)
        self._quarter = 3
        self._multiplier = Multiplier(asm, spare_register=True)

    def _before_scaling(self, wide: Sequence[str]) -> list[str]:
        """Returns the registers in an order that `_scale` turns into BANK's and then the ninth."""
        top = HALF - _LIMB
        return [*wide[:top], *wide[top:][::-1]]

    def _scale(self, wide: Sequence[str], carries_in: bool = False) -> list[str]:
        return halves.scale(
            self._asm, self._multiplier, wide[:HALF], wide[HALF], carries_in, renames=True
        )

    def _add_squares(self, total: Sequence[str], quarter: int) -> None:
        if back := self._quarter - quarter:
            self._asm.do("sub", f"#{2 * _QUARTER * back}", FIRST)
        self._quarter = quarter + 1
        halves.add_squares(self._asm, self._multiplier, total, FIRST)

    def _upper_half(self, wide: Sequence[str]) -> list[str]:
        """Computes the upper half, cut at bit 127, and returns its registers.

        The overflow, at most 81, is in the ninth word.
        """
        asm, wide = self._asm, self._before_scaling(wide)
        half = wide[:HALF]
        asm.copy(half[-_LIMB:], ["#0"] * _LIMB)
        asm.note("the upper half; 2 C3 + D3 is below x, as the square is below x^4")
        doubled = half[: HALF - _LIMB + 1]
        asm.chain(doubled, doubled)
        self._add_squares(half, 3)
        asm.do("mov", "#19", "&MPY")
        wide = self._scale(wide)
        asm.chain(wide[HALF:], carry=True)
        asm.chain(wide, self._stack.popped(self._c1, HALF))
        asm.chain(wide, wide)
        self._add_squares(wide, 1)
        split_at_top_bit(asm, wide[HALF - 1], wide[HALF:])
        return wide

    def _lower_half(self, wide: Sequence[str], excess: int) -> list[str]:
        asm, stack, wide = self._asm, self._stack, self._before_scaling(wide)
        above = wide[HALF]
        asm.note("the lower half")
        asm.release(above)
        c2 = asm.load_address(stack[self._c2])
        assert c2 == above
        asm.copy(wide, [f"@{c2}+"] * HALF + ["#0"])
        asm.chain(wide, wide)
        self._add_squares(wide, 2)
        ninth = stack.push(above)

        asm.note("add half of 19 times the overflow now, and its lowest bit during the doubling")
        asm.copy(["&MPY", "&OP2", above], ["#19", stack[excess][0], "&RESLO"])
        asm.op("rra", above)
        wide = self._scale(wide, carries_in=True)
        asm.copy(["&OP2"], stack.popped(ninth))
        asm.chain(wide[HALF:], ["&RESLO"], carry=True)
        asm.chain(wide[_LIMB:], stack[self._c0].first(HALF - _LIMB))
        asm.do("bit", "#1", stack[excess][0])
        asm.chain(wide, wide, carry=True)
        self._add_squares(wide, 0)
        return wide

    def write(self) -> None:
        asm, stack = self._asm, self._stack
        *half, above = self._upper_half([*BANK, asm.take()])
        excess, upper = stack.push(above), stack.push(*BANK)
        *lower, above = self._lower_half([*half, above], excess)

        out, asm.out_after = Words(FIRST), FIRST
        asm.do("mov", stack[self._out][0], out.base)
        asm.copy(out.first(HALF), lower)
        asm.note("the lower half carries less than 200, for which the upper has room")
        stack.pop(upper, *BANK)
        asm.chain(half, [above])
        asm.copy((out + HALF).first(HALF), half)
        stack.close()


def square(asm: Msp430, choices: Choices) -> None:
    _Square(asm, choices).write()
