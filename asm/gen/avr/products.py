"""Products of any size in a trace, by each of the four methods. The factors are not changed."""

import itertools
from collections.abc import Callable, Sequence

from gen.avr import karatsuba, schoolbook
from gen.avr.calls import OUT
from gen.avr.machine import PRODUCT, bytes_in
from gen.avr.tracing import Array, Trace
from gen.core.listing import blocks, halves
from gen.fields import Product

Number = Sequence[int]

# Sizes in bytes, all tuned by measurement. The width of a piece of a long row, and of a block in
# the hybrid method:
_PIECE, _BLOCK = 4, 5
# The largest sizes that are multiplied by schoolbook, without a further level of Karatsuba:
_LARGEST_PRODUCT, _LARGEST_SQUARE = 7, 10
# How many bytes each carry chain of Karatsuba's final sum runs before the next takes over:
_STRIDE = 10


def long_row(
    asm: Trace, total: Number, factor: int, b: Number, byte: Number = (), widths: Sequence[int] = ()
) -> list[int]:
    """Returns total + factor * b + `byte`, if that is given. It works a piece of b at a time."""
    row, ends = asm.copies(byte), itertools.accumulate(widths, initial=0)
    pieces = [range(*both) for both in itertools.pairwise(ends)]
    for part in pieces or blocks(len(b), _PIECE):
        piece, carry = slice(part.start, part.stop), row.pop() if row else None
        row += schoolbook.add_row(asm, total[piece], factor, b[piece].__getitem__, len(part), carry)
    return row


def operand_scanning(asm: Trace, a: Number, b: Number, c: Number = (), d: Number = ()) -> list[int]:
    """a b + c + d, with one whole row for each byte of a. Any c is as long as b, and d as a."""
    total = asm.copies(c)
    for index, factor in enumerate(a):
        asm.note(f"row {index}")
        total[index:] = long_row(asm, total[index:], factor, b, d[index : index + 1])
    return total


def product_scanning(asm: Trace, a: Number, b: Number) -> list[int]:
    """Returns a b, column by column. Columns alternate in direction, to reuse loaded bytes."""
    asm.do("mul", a[0], b[0])
    total = [*asm.copy_two(PRODUCT), asm.cleared()]
    last = len(a) + len(b) - 2
    for column in range(1, last + 1):
        asm.note(f"column {column}")
        if column < last:
            total.append(asm.cleared())
        rows = [i for i in range(len(a)) if 0 <= column - i < len(b)]
        for i in reversed(rows) if column % 2 else rows:
            asm.do("mul", a[i], b[column - i])
            asm.chain(total[column:], PRODUCT)
    return total


def hybrid(asm: Trace, a: Number, b: Number) -> list[int]:
    """Gura's hybrid method: product scanning over blocks, and operand scanning within a block."""
    total: list[int] = []
    bound = 0
    for column in range(0, len(a) + len(b), _BLOCK):
        asm.note(f"the column of blocks at byte {column}")
        for rows in blocks(len(a), _BLOCK):
            if not 0 <= (start := column - rows.start) < len(b):
                continue
            x, y = a[rows.start : rows.stop], b[start : start + _BLOCK]
            middle = column + len(y)
            block = schoolbook.multiply(asm, x, y, total[column:middle])
            total[column:middle], high = block[: len(y)], block[len(y) :]
            bound += (256 ** len(x) - 1) * (256 ** len(y) - 1) << 8 * column
            total[middle:] = _sum(asm, total[middle:], high, bytes_in(bound) - middle)
    return total


def _sum(asm: Trace, first: list[int], second: list[int], length: int) -> list[int]:
    """Returns first + second, which must fit in `length` bytes."""
    short, total = sorted((first, second), key=len)
    total += asm.copies([asm.zero] * (length - len(total)))
    if short:
        asm.chain(total, short)
    return total


def differences(asm: Trace, factors: Sequence[Number]) -> tuple[list[list[int]], int | None]:
    """Returns |low - high| of each factor, and for two factors the mask that says to subtract M."""
    numbers, signs = [], None
    for factor in factors:
        low, high = halves(asm.copies(factor))
        signs = karatsuba.abs_difference(asm, low, high, signs)
        numbers.append(low)
    if signs is None or len(factors) == 1:
        return numbers, None
    asm.do("com", signs)
    return numbers, signs


def _three_products(
    asm: Trace, factors: Sequence[Number], product: Callable[..., list[int]]
) -> list[int]:
    """Returns the product of two factors, or the square of one, by one level of Karatsuba."""
    half, parts, mask = len(factors[0]) // 2, {}, None
    # The orders that spill least.
    square_order = "HML" if half > 8 else "LMH"
    for name in "MHL" if len(factors) == 2 else square_order:
        asm.note(f"{16 * half} bits: {name}")
        if name == "M":
            operands, mask = differences(asm, factors)
        else:
            operands = [halves(factor)[name == "H"] for factor in factors]
        parts[name] = product(asm, *operands)
    out = Array(asm, parts["L"] + parts["H"])
    karatsuba.combine(asm, out, half, iter(parts["M"]).__next__, mask, _STRIDE)
    return out.registers


def by_karatsuba(asm: Trace, a: Number, b: Number) -> list[int]:
    half, odd = divmod(len(a), 2)
    assert not odd
    if half > _LARGEST_PRODUCT:
        return _three_products(asm, [a, b], by_karatsuba)
    first, second = Array(asm, a), Array(asm, b)
    return karatsuba.multiply_in_registers(asm, first.load, second.load, None, half=half)


def square(asm: Trace, a: Number) -> list[int]:
    if len(a) % 2 or len(a) <= _LARGEST_SQUARE:
        return schoolbook.square(asm, asm.copies(a))
    return _three_products(asm, [a], square)


_GENERATORS = {
    Product.OPERAND_SCANNING: operand_scanning,
    Product.PRODUCT_SCANNING: product_scanning,
    Product.HYBRID: hybrid,
    Product.KARATSUBA: by_karatsuba,
}


def traced(
    size: int,
    factors: Sequence[int],
    method: Product,
    reduce: Callable[[Trace, Number], list[int]] | None = None,
) -> Trace:
    """Returns a trace for the product of the numbers at two pointers, or the square of one."""
    asm = Trace()
    a, *b = (asm.input(base, size) for base in factors)
    if b and method is not Product.KARATSUBA:
        # These methods keep rereading both factors, but Z can point to only one, so a is copied
        # into the frame. So is b if Z is needed elsewhere: for a product that is stored as it is
        # computed, or for a part of the frame beyond Y's reach.
        asm.fetch(a if reduce and size < 32 else a + b[0])
    product = _GENERATORS[method](asm, a, *b) if b else square(asm, a)
    asm.output(OUT, reduce(asm, product) if reduce else product)
    return asm
