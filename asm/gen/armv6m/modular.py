"""Products modulo p = 2^255 - 19, with the reduction merged into Karatsuba's top level.

With x = 2^128, and the names of products.py, let U = L0 + 38 T1 + x T0, which is L + x H modulo p.
Then a b = U - x N, where N = +-M - U. So only eight words are live while M is computed, and

    a b = U0 - 38 N1 + x (T0 - N0).
"""

from gen.armv6m import products
from gen.armv6m.operands import Operand
from gen.armv6m.products import Karatsuba
from gen.armv6m.tracing import Number, Trace, Value
from gen.core.listing import halves


def _minus_38(code: Trace) -> Value:
    return code.complement(Value(constant=37))


def _scaled(code: Trace, number: Number, k: Value, carry: Value | None) -> tuple[Number, Value]:
    """Returns k * number + carry, and the signed word above it, for small k < 0 and a small carry.

    Each word comes from one muls, which gives only the low 32 bits. k times the upper half-word is
    at most a little more than the full product shifted right by 16. So subtracting the result
    word's upper half from it, and shifting by 16, gives the carry.
    """
    words = []
    for word in number:
        estimate = code.multiply(code.right(word, 16), k)
        exact = code.multiply(word, k)
        words.append(code.add(exact, carry) if carry else exact)
        carry = code.signed_right(code.subtract(estimate, code.right(words[-1], 16)), 16)
    assert carry
    return words, carry


def _split_top(code: Trace, top: Value, excess: Value) -> tuple[Value, Value]:
    """Takes a top word and the signed word above it. Returns a new top word and the overflow.

    The new top word is from 1 to 2^31, so that a small number of either sign can be added below it.
    The overflow is returned as 19 times the number of multiples of 2^255 that were removed.
    """
    top = code.step(top, -1)
    excess = code.subtract(excess, code.zero, True)
    top = code.add(top, top)
    excess = code.add(excess, excess, True)
    return code.step(code.right(top, 1), 1), code.multiply(excess, Value(constant=19))


def product(code: Trace, shape: Karatsuba, *operands: Operand) -> Number:
    """Returns the product of two operands, or the square of one. It is below 2^255 + 2^225."""
    l0, t = shape.outer(code, *operands)
    t0, t1 = halves(t)
    code.note("U0, and the word u above it, which is at most 38")
    scaled, above = _scaled(code, t1, _minus_38(code), None)
    u0 = code.chain(l0, scaled, subtract=True)
    u = code.subtract(code.zero, above, True)

    differences, mask = shape.differences(code, *operands, swap_b=False)
    code.note("256 bits: M")
    middle = products.product(code, shape.middle, differences, [])
    code.note("N, and the signed word n above it; where M is complemented, they are 1 too small")
    if mask:
        mask, zero = products.carry_from(code, mask, shape.lean)
        pairs = zip(middle, u0 + t0, strict=True)
        n0, n1 = halves([code.subtract(code.xor(m, mask), word, True) for m, word in pairs])
        n = code.subtract(mask, zero, True)
    else:
        n0, n1 = halves(code.chain(middle, u0 + t0, subtract=True))
        n = code.borrow_mask()

    code.note("the upper half; u is added both above it and at its lowest word")
    *upper, top = code.chain(t0, n0, subtract=True)
    top, folded = _split_top(code, top, code.subtract(u, code.zero, True))
    k = _minus_38(code)
    bottom = code.add(code.multiply(n, k), code.step(u, -1) if mask else u)
    code.note("the lower half, and what it carries")
    scaled, above = _scaled(code, n1, k, folded)
    bottom = code.add(bottom, above)
    return code.chain([*u0, *upper, top], [*scaled, bottom, *[code.signed_right(bottom, 31)] * 3])
