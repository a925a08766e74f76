"""The linear operations modulo p = 2^255 - 19."""

from collections.abc import Callable

from gen.armv6m.products import Operand
from gen.armv6m.program import Program, Value
from gen.listing import Listing

# Takes a word's index and the carry word from below, and gives its value and its own carry word.
# Between words the carry flag holds one more bit, which the argument `flag` says to add.
_Word = Callable[[int, Value | None, bool], tuple[Value, Value]]


def _scale(code: Program, out: Value, word: _Word) -> None:
    """Starts with the top word. What that would put at bit 255 or above comes back in at the
    bottom, times 19. The last carry then fits into the top word's free bit.
    """
    code.note("the top word")
    top, excess = word(7, None, False)
    excess = code.add(excess, code.zero, True)
    doubled = code.add(top, top)
    carry = code.multiply(code.add(excess, excess, True), Value(constant=19))
    top = code.right(doubled, 1)
    code.note("the other words")
    for index in range(7):
        value, carry = word(index, carry, index > 0)
        code.store(out, index, value)
    code.store(out, 7, code.add(top, carry, True))


def reduce(code: Program, out: Value, wide: Operand) -> None:
    """out = low + 38 high. Each half of a high word gives 22 bits, with room for a carry word."""
    k = Value(constant=38)

    def word(index: int, carry: Value | None, flag: bool) -> tuple[Value, Value]:
        x = wide[8 + index]()
        low = code.multiply(code.low_half(x), k)
        if carry:
            low = code.add(low, carry, flag)
        high = code.multiply(code.right(x, 16), k)
        low, high = code.chain([code.left(high, 16), code.right(high, 16)], [low])
        return code.add(low, wide[index]()), high

    _scale(code, out, word)


def times_121666(code: Program, out: Value, a: Operand) -> None:
    """121666 = 56130 + 2^16, and a half-word times 56130 has room for 2^29 more."""
    k = code.compute("adds", "{d}, {0}, {1}", code.left(Value(0xDB), 8), Value(0x42))

    def word(index: int, carry: Value | None, flag: bool) -> tuple[Value, Value]:
        x = a[index]()
        x_low = code.low_half(x)
        low = code.multiply(x_low, k)
        if carry:
            low = code.add(low, carry, flag)
        x_high = code.right(x, 16)
        middle = code.add(code.multiply(x_high, k), x_low)
        high = code.add(code.right(middle, 16), x_high)
        return code.add(low, code.left(middle, 16)), high

    _scale(code, out, word)


def conditional_swap(code: Program, a: Value, b: Value, swap: Value) -> None:
    for index in range(8):
        x, y = code.load(a, index), code.load(b, index)
        difference = code.multiply(code.subtract(x, y), swap)
        code.store(a, index, code.subtract(x, difference))
        code.store(b, index, code.add(y, difference))


def add_or_subtract(subtract: bool) -> Listing:
    """The whole function. It is all loads and stores, so its registers are laid out for ldm.

    A sum is cut at bit 255, and 19 times the rest is added. A difference has that bit set instead,
    and 19 times what it then has too much is subtracted. Neither can carry again.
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

    asm.note("r7 = 19 times the 0 to 3 multiples of 2^255 by which it is out; lr = the top word")
    asm.op("movs", "r0", "#0")
    asm.op("adcs", "r0", "r0")
    asm.op("adds", "r1", "r7", "r7")
    asm.op("adcs", "r0", "r0")
    if subtract:
        # The flag was "no borrow", so r0 is 3 less the excess.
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
