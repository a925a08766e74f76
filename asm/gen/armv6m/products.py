"""Products by refined subtractive Karatsuba, over smaller products of any kind.

With x the weight of the upper halves, L = a0 b0, H = a1 b1 and M = |a0 - a1| |b0 - b1|,

    a b = (1 + x)(L + x H) -+ x M.

M is subtracted when the differences have the same sign, as they do in a square. Writing
L + x H = L0 + x T0 + x^2 T1, the four quarters of the result are

    L0,   L0 + T0 -+ M0,   T0 + T1 -+ M1,   T1.

With an odd number of words the upper half is the longer, so that T = L1 + H still fits in H's size.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Protocol

from gen.armv6m.operands import Operand, in_values, loaded_by_ldm
from gen.armv6m.tracing import Number, Trace, Value
from gen.core.listing import halves


class Shape(Protocol):
    """A multiplication algorithm for one size. It also adds `addend`, no longer than an operand."""

    def multiply(self, code: Trace, a: Operand, b: Operand, addend: Number) -> Number: ...

    def square(self, code: Trace, a: Operand, addend: Number) -> Number: ...


def product(code: Trace, shape: Shape, operands: Sequence[Operand], addend: Number) -> Number:
    """Returns the product of two operands, or the square of one, plus the addend."""
    if len(operands) == 1:
        return shape.square(code, operands[0], addend)
    return shape.multiply(code, operands[0], operands[1], addend)


# The operands of M, and the mask of its sign.
_Differences = tuple[list[Operand], Value | None]


def _abs_difference(code: Trace, a: Operand, b: Operand) -> tuple[Operand, Value]:
    """Returns |a - b|, and a mask that is all ones if a - b is negative."""
    pairs = enumerate(zip_longest(a, b, fillvalue=lambda: code.zero))
    difference = [code.subtract(x(), y(), i > 0) for i, (x, y) in pairs]
    sign = code.borrow_mask()
    magnitude = [
        code.subtract(code.xor(word, sign), sign, i > 0) for i, word in enumerate(difference)
    ]
    return in_values(magnitude), sign


def carry_from(code: Trace, mask: Value, lean: bool) -> tuple[Value, Value]:
    """Puts a mask's bit in the carry flag. Returns the mask, and a zero to end the chain."""
    if lean:
        return mask, code.right(mask, 32)
    return code.signed_right(mask, 1), code.zero


def _combine_square(code: Trace, l0: Number, t: Number, middle: Number) -> Number:
    """Returns the square, from L0, T and M, with no need for a register that holds zero.

    The sum's carry less 1, plus the flag that the subtraction leaves, is the net carry.
    """
    total, over = code.chain((l0 + t)[: len(t)], t), (l0 + t)[len(t) :]
    carry_less_1 = code.borrow_mask()
    total = code.chain(total, middle, subtract=True)
    return l0 + total + code.chain(over, [carry_less_1] * len(over), carry=True)


def _combine(
    code: Trace, l0: Number, t: Number, middle: Number, mask: Value | None, lean: bool
) -> Number:
    """Returns the product, from L0, T and M.

    M is added if the mask is zero, and subtracted if it is all ones or None.
    """
    if lean and mask is None:
        return _combine_square(code, l0, t, middle)
    under, over = (l0 + t)[: len(middle)], (l0 + t)[len(middle) :]
    if mask is None:
        total = code.chain(under, middle, subtract=True)
        above = [code.borrow_mask()] * len(over)
    else:
        mask, zero = carry_from(code, mask, lean)
        total = [code.add(code.xor(m, mask), x, True) for m, x in zip(middle, under, strict=True)]
        # What is left above the sum is -1, 0 or 1.
        above = [code.add(mask, zero, True)]
        if len(over) > 1:
            above += [code.signed_right(above[0], 31)] * (len(over) - 1)
    return l0 + code.chain(total + over, t + above)


@dataclass(frozen=True)
class Karatsuba:
    low: Shape
    high: Shape
    middle: Shape
    # Whether to load the operands once and take their differences first, so that L and H may
    # overwrite them.
    early: bool = False
    # Whether a square subtracts M last. For two words, that saves a copy.
    middle_last: bool = False
    # Whether to avoid loading zeros. That takes fewer instructions, but needs a planned order.
    lean: bool = False

    def _held(self, code: Trace, operand: Operand) -> Operand:
        if self.early or len(operand) == 2:
            return in_values([word() for word in loaded_by_ldm(code, operand)])
        return operand

    def differences(self, code: Trace, *operands: Operand, swap_b: bool) -> _Differences:
        """Returns M's operands, and a mask (None for a square).

        The mask is all ones if M is to be added; or with `swap_b`, if M is to be subtracted.
        """
        code.note(f"{32 * len(operands[0])} bits: the differences")
        da, a_sign = _abs_difference(code, *halves(loaded_by_ldm(code, operands[0])))
        if len(operands) == 1:
            return [da], None
        b0, b1 = halves(loaded_by_ldm(code, operands[1]))
        db, b_sign = _abs_difference(code, *((b1, b0) if swap_b else (b0, b1)))
        return [da, db], code.xor(a_sign, b_sign)

    def outer(self, code: Trace, *operands: Operand) -> tuple[Number, Number]:
        """Returns L0 and T, for two operands or the square of one."""
        lower, upper = zip(*map(halves, operands), strict=True)
        code.note(f"{32 * len(operands[0])} bits: L")
        l0, l1 = halves(product(code, self.low, lower, []))
        code.note(f"{32 * len(operands[0])} bits: T = L1 + H")
        return l0, product(code, self.high, upper, l1)

    def _whole(self, code: Trace, operands: Sequence[Operand], addend: Number) -> Number:
        held = [self._held(code, operand) for operand in operands]
        ready = self.differences(code, *held, swap_b=True) if self.early else None
        l0, t = self.outer(code, *held)
        differences, mask = ready or self.differences(code, *held, swap_b=True)
        code.note(f"{32 * len(held[0])} bits: M")
        middle = product(code, self.middle, differences, [])
        code.note(f"{32 * len(held[0])} bits: the sum")
        if self.middle_last and not mask:
            return code.plus(l0 + code.chain(code.chain(l0 + t, t), middle, subtract=True), addend)
        return code.plus(_combine(code, l0, t, middle, mask, self.lean), addend)

    def multiply(self, code: Trace, a: Operand, b: Operand, addend: Number) -> Number:
        return self._whole(code, (a, b), addend)

    def square(self, code: Trace, a: Operand, addend: Number) -> Number:
        return self._whole(code, (a,), addend)
