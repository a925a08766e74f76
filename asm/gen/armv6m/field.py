"""Reduction, sums and small multiples modulo p = 2^255 - 19, and some modulo 2^414 - 17."""

from collections.abc import Callable
from dataclasses import dataclass

from gen.armv6m.operands import Operand, in_memory, in_values, loaded_by_ldm
from gen.armv6m.tracing import Number, Trace, Value
from gen.core.listing import Listing

# Computes one word of a multiple: takes the word's index and the carry word from below, and returns
# the word and its own carry word. The carry flag holds one more bit between words, and the last
# argument says whether to add it.
_Word = Callable[[int, Value | None, bool], tuple[Value, Value]]


@dataclass(frozen=True)
class Prime:
    """The pseudo-Mersenne prime 2^(32 words - spare) - c. The top word has `spare` unused bits."""

    words: int
    spare: int
    c: int


P25519, P41417 = Prime(8, 1, 19), Prime(13, 2, 17)


def _split_top(code: Trace, prime: Prime, top: Value, excess: Value) -> tuple[Value, Value]:
    """Returns the top word with its spare bits cleared, and c times the overflow.

    The overflow is the spare bits together with `excess`, the word above the top one.
    """
    for _ in range(prime.spare):
        top = code.add(top, top)
        excess = code.add(excess, excess, True)
    folded = code.multiply(excess, Value(constant=prime.c))
    return code.right(top, prime.spare), folded


def _scale(code: Trace, prime: Prime, out: Value, word: _Word) -> None:
    """Stores a small multiple of a number, reduced, in one pass that starts with the top word.

    That word's spare bits, and everything above them, are multiplied by c and added at the bottom.
    The last carry then fits into the spare bits.
    """
    code.note("the top word")
    last = prime.words - 1
    top, excess = word(last, None, False)
    top, carry = _split_top(code, prime, top, code.add(excess, code.zero, True))
    code.note("the other words")
    for index in range(last):
        value, carry = word(index, carry, index > 0)
        code.store(out, index, value)
    code.store(out, last, code.add(top, carry, True))


def reduce(code: Trace, out: Value, wide: Operand, prime: Prime = P25519) -> None:
    """out = low + k high, where k is 38 or 68.

    k times half of a high word has at most 23 bits, which leaves room to add a carry word.
    """
    k = Value(constant=prime.c << prime.spare)

    def word(index: int, carry: Value | None, flag: bool) -> tuple[Value, Value]:
        x = wide[prime.words + index]()
        low = code.multiply(code.low_half(x), k)
        if carry:
            low = code.add(low, carry, flag)
        high = code.multiply(code.right(x, 16), k)
        low, high = code.chain([code.left(high, 16), code.right(high, 16)], [low])
        return code.add(low, wide[index]()), high

    _scale(code, prime, out, word)


def _times(code: Trace, prime: Prime, out: Value, a: Operand, k: Value, plus_2_16: bool) -> None:
    """out = k a, or (k + 2^16) a. A half-word times k must leave room to add 2^29."""

    def word(index: int, carry: Value | None, flag: bool) -> tuple[Value, Value]:
        x = a[index]()
        x_low = code.low_half(x)
        low = code.multiply(x_low, k)
        if carry:
            low = code.add(low, carry, flag)
        x_high = code.right(x, 16)
        middle = code.multiply(x_high, k)
        if plus_2_16:
            middle = code.add(middle, x_low)
        high = code.right(middle, 16)
        if plus_2_16:
            high = code.add(high, x_high)
        return code.add(low, code.left(middle, 16)), high

    _scale(code, prime, out, word)


def times_121666(code: Trace, out: Value, a: Operand) -> None:
    """121666 = 56130 + 2^16."""
    k = code.add(code.left(Value(0xDB), 8), Value(0x42))
    _times(code, P25519, out, a, k, plus_2_16=True)


def times_3616(code: Trace, out: Value, a: Operand) -> None:
    _times(code, P41417, out, a, code.left(Value(113), 5), plus_2_16=False)


def reduce_sum(code: Trace, prime: Prime, total: Number, subtract: bool) -> Number:
    """Reduces a sum or a difference to the field's size. Its last carry must be in the flag.

    In a sum, the spare bits and the carry are removed, and c times their value is added. In a
    difference, the spare bits are set instead, and c times the excess is subtracted, by the same
    steps on the complement. Neither can carry again.
    """
    *low, top = total
    bits, most = 32 * prime.words - prime.spare, (2 << prime.spare) - 1
    code.note(f"{prime.c} times the 0 to {most} multiples of 2^{bits} to fold")
    if not subtract:
        top, folded = _split_top(code, prime, top, code.carry_bit())
        return code.chain([*low, top], [folded])
    top, folded = _split_top(code, prime, code.complement(top), code.negate(code.borrow_mask()))
    return code.chain([*low, code.complement(top)], [folded], subtract=True)


def reduce_bounded_sum(code: Trace, total: Number, subtract: bool) -> Number:
    """As reduce_sum modulo 2^255 - 19, if the second operand was at most 2^256 - 38.

    A sum that carried is then below 2^256 - 38, and a difference that borrowed is at least 38. So
    neither carries again when 38 is added or subtracted.
    """
    code.note("38 for the carry")
    folded = code.update("ands" if subtract else "bics", Value(constant=38), code.borrow_mask())
    return code.chain(total, [folded], subtract=subtract)


def negated_if(code: Trace, a: Operand, negate: Value) -> Number:
    """Returns -a if `negate` is 1, and a if it is 0.

    Modulo p, the complement of a is 37 - a. Bit 255 is set first, so that subtracting 37 cannot
    borrow.
    """
    mask = code.negate(negate)
    top, offset = code.xor(a[7](), code.complement(mask)), code.multiply(negate, Value(constant=37))
    top_fold = code.multiply(code.right(top, 31), Value(constant=19))
    top, offset = code.complement(code.right(code.left(top, 1), 1)), code.add(offset, top_fold)
    lower = loaded_by_ldm(code, a[:7])
    words = [
        code.subtract(code.xor(word(), mask), code.zero if index else offset, index > 0)
        for index, word in enumerate(lower)
    ]
    return [*words, code.subtract(top, code.zero, True)]


def add_scaled(code: Trace, a: Operand, b: Operand) -> Number:
    """Returns a + 121666 b, computed as a + 2 * 60833 b. The top word goes first, as in _scale."""
    k = code.add(code.left(Value(0xED), 8), Value(0xA1))

    def word(x: Value, carry: Value | None) -> tuple[Value, Value]:
        """Returns the low and high words of k x + carry.

        muls gives only the low word. The high one comes from k times x's upper half, which is less
        than 2^16 below the result shifted right by 16.
        """
        estimate, exact = code.multiply(code.right(x, 16), k), code.multiply(x, k)
        exact = code.add(exact, carry) if carry else exact
        return exact, code.right(code.add(estimate, code.right(code.complement(exact), 16)), 16)

    code.note("the top word")
    last = word(b[7](), None)
    top, folded = _split_top(code, P25519, *code.chain(code.chain(last, last), [a[7]()]))
    code.note("60833 times the other words, plus half of the folded overflow")
    half, carry = [], code.right(folded, 1)
    for x in loaded_by_ldm(code, b[:7]):
        value, carry = word(x(), carry)
        half.append(value)
    half.append(carry)
    code.note("double that, restore the overflow's lowest bit, and add a")
    code.right(folded, 1)
    whole = code.chain(half, half, carry=True)
    addend = [*loaded_by_ldm(code, a[:7]), *in_values([top])]
    return [code.add(x, y(), i > 0) for i, (x, y) in enumerate(zip(whole, addend, strict=True))]


def conditional_swap(code: Trace, a: Value, b: Value, swap: Value, words: int = 8) -> None:
    for index in range(words):
        x, y = code.load(a, index), code.load(b, index)
        difference = code.multiply(code.subtract(x, y), swap)
        code.store(a, index, code.subtract(x, difference))
        code.store(b, index, code.add(y, difference))


# A function that writes a kernel, given the trace and the three argument registers.
Generator = Callable[[Trace, Value, Value, Value], None]

KERNELS: dict[str, Generator] = {
    "fe25519_reduce": lambda code, out, a, _: reduce(code, out, in_memory(code, a, 16)),
    "fe25519_mul121666": lambda code, out, a, _: times_121666(code, out, in_memory(code, a, 8)),
    "fe25519_cswap": conditional_swap,
}


def add_or_subtract(subtract: bool) -> Listing:
    """Returns the whole function. It is mostly loads and stores, so its registers suit ldm.

    A sum is cut at bit 255, and 19 times the overflow is added. A difference has that bit set
    instead, and 19 times the resulting excess is subtracted. Neither can carry again.
    """
    asm = Listing()
    first, rest = ("subs", "sbcs") if subtract else ("adds", "adcs")
    asm.op("push", "{r4-r7, lr}")
    asm.op("mov", "r12", "r0")
    for half in range(2):
        asm.op("ldm", "r1!", "{r4-r7}")
        for pair in (4, 6):
            asm.op("ldm", "r2!", "{r0, r3}")
            asm.op(first if (half, pair) == (0, 4) else rest, f"r{pair}", "r0")
            asm.op(rest, f"r{pair + 1}", "r3")
        if half == 0:
            asm.op("push", "{r4-r7}")

    asm.note("r7 = 19 times the 0 to 3 multiples of 2^255 to fold; lr = the top word")
    asm.op("movs", "r0", "#0")
    asm.op("adcs", "r0", "r0")
    asm.op("adds", "r1", "r7", "r7")
    asm.op("adcs", "r0", "r0")
    if subtract:
        # After a subtraction the carry flag means "no borrow", so r0 is 3 minus the excess.
        asm.op("movs", "r7", "#3")
        asm.op("eors", "r0", "r7")
        asm.op("adds", "r1", "#1")
        asm.op("movs", "r7", "#1")
        asm.op("rors", "r1", "r7")
    else:
        asm.op("lsrs", "r1", "#1")
    asm.op("mov", "lr", "r1")
    asm.op("movs", "r7", "#19")
    asm.op("muls", "r7", "r0")

    asm.op("pop", "{r0-r3}")
    asm.op(first, "r0", "r7")
    asm.op("movs", "r7", "#0")
    for register in range(1, 8):
        asm.op(rest, f"r{register}", "r7")
    asm.op("add", "lr", "r7")
    asm.op("mov", "r7", "r12")
    asm.op("stm", "r7!", "{r0-r6}")
    asm.op("mov", "r0", "lr")
    asm.op("str", "r0", "[r7]")
    asm.op("pop", "{r4-r7, pc}")
    return asm
