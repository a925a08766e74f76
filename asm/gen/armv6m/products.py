"""Products by refined subtractive Karatsuba, down to 16 x 16-bit multiplications.

With x the weight of the upper halves, L = a0 b0, H = a1 b1 and M = |a0 - a1| |b0 - b1|,

    a b = (1 + x)(L + x H) -+ x M.

M is subtracted when the differences have the same sign, as they do in a square. Writing
L + x H = L0 + x T0 + x^2 T1, the four quarters of the result are

    L0,   L0 + T0 -+ M0,   T0 + T1 -+ M1,   T1.
"""

from collections.abc import Callable, Sequence
from functools import partial

from gen.armv6m.program import Number, Program, Value
from gen.listing import halves

# An operand's words. Each call of one that is in memory loads it again, which beats keeping it.
Operand = Sequence[Callable[[], Value]]


def in_memory(code: Program, pointer: Value, words: int) -> Operand:
    return [partial(code.load, pointer, index) for index in range(words)]


def in_values(number: Number) -> Operand:
    return [partial(number.__getitem__, index) for index in range(len(number))]


def _add_shifted(code: Program, total: Number, middle: Value, bits: int) -> Number:
    """total + middle * 2^bits, in two words."""
    return code.chain(total, [code.left(middle, bits), code.right(middle, 32 - bits)])


def _multiply_words(code: Program, a: Value, b: Value) -> Number:
    a_low, a_high = code.low_half(a), code.right(a, 16)
    b_low, b_high = code.low_half(b), code.right(b, 16)
    low = code.multiply(a_low, b_low)
    first, second = code.multiply(a_low, b_high), code.multiply(b_low, a_high)
    total = [low, code.multiply(a_high, b_high)]
    return _add_shifted(code, _add_shifted(code, total, first, 16), second, 16)


def _square_word(code: Program, a: Value) -> Number:
    low, high = code.low_half(a), code.right(a, 16)
    middle = code.multiply(low, high)
    return _add_shifted(code, [code.multiply(low, low), code.multiply(high, high)], middle, 17)


def _abs_difference(code: Program, operand: Operand) -> tuple[Operand, Value]:
    """|low half - high half|, and a mask that is all ones if the difference is negative."""
    pairs = enumerate(zip(*halves(operand), strict=True))
    difference = [code.subtract(low(), high(), i > 0) for i, (low, high) in pairs]
    sign = code.borrow_mask()
    magnitude = [
        code.subtract(code.xor(word, sign), sign, i > 0) for i, word in enumerate(difference)
    ]
    return in_values(magnitude), sign


def _combine(code: Program, l0: Number, t: Number, middle: Number, mask: Value | None) -> Number:
    """With a mask, M is added if that is zero, and subtracted if it is all ones."""
    t0, t1 = halves(t)
    if mask is None:
        total = code.chain(l0 + t0, middle, subtract=True)
        above = [code.borrow_mask()] * len(t1)
    else:
        mask = code.compute("asrs", "{d}, {0}, #1", mask)  # unchanged, but now in the carry too
        total = [code.add(code.xor(m, mask), x, True) for m, x in zip(middle, l0 + t0, strict=True)]
        # What is left above the sum is -1, 0 or 1.
        above = [code.add(mask, code.zero, True)]
        if len(t1) > 1:
            above += [code.compute("asrs", "{d}, {0}, #31", above[0])] * (len(t1) - 1)
    return l0 + code.chain(total + t1, t0 + t1 + above)


def multiply(code: Program, a: Operand, b: Operand) -> Number:
    if len(a) == 1:
        return _multiply_words(code, a[0](), b[0]())
    if len(a) == 2:
        a, b = in_values([word() for word in a]), in_values([word() for word in b])
    (a0, a1), (b0, b1) = halves(a), halves(b)
    bits = 32 * len(a)
    code.note(f"{bits} bits: L")
    l0, l1 = halves(multiply(code, a0, b0))
    code.note(f"{bits} bits: T = L1 + H")
    t = code.chain(multiply(code, a1, b1), l1)
    code.note(f"{bits} bits: M, with b's halves the other way round to turn its sign")
    da, a_sign = _abs_difference(code, a)
    db, b_sign = _abs_difference(code, b1 + b0)
    mask = code.xor(a_sign, b_sign)
    middle = multiply(code, da, db)
    code.note(f"{bits} bits: the sum")
    return _combine(code, l0, t, middle, mask)


def square(code: Program, a: Operand) -> Number:
    if len(a) == 1:
        return _square_word(code, a[0]())
    if len(a) == 2:
        a = in_values([word() for word in a])
    a0, a1 = halves(a)
    bits = 32 * len(a)
    code.note(f"{bits} bits: L")
    l0, l1 = halves(square(code, a0))
    code.note(f"{bits} bits: T = L1 + H")
    t = code.chain(square(code, a1), l1)
    code.note(f"{bits} bits: M")
    middle = square(code, _abs_difference(code, a)[0])
    code.note(f"{bits} bits: the sum")
    return _combine(code, l0, t, middle, None)
