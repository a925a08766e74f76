"""Products of numbers that are in registers."""

from collections.abc import Callable, Sequence

from gen.avr.machine import PRODUCT, Avr, Pointer
from gen.core.listing import blocks


def add_row(
    asm: Avr,
    total: Sequence[int],
    factor: int,
    multiplicand: Callable[[int], int],
    length: int,
    carry_byte: int | None = None,
    short: bool = False,
) -> list[int]:
    """Returns total + carry_byte + factor * multiplicand, which always fits length + 1 registers.

    With `short`, the caller knows that it fits in `length` registers, and gets only those. `total`
    has `length` bytes, or none. `multiplicand(j)` returns the register with its byte j.

    Products two bytes apart do not overlap, so the even ones form one number and the odd ones
    another. As mul changes the carry flag, each number is complete before it is added.
    """
    row = dict(enumerate(total))
    top = length - short
    first = (length - 1) % 2 if total else 0
    for parity in (first, 1 - first):
        addend: dict[int, int] = {}
        for j in reversed(range(parity, length, 2)):
            asm.do("mul", factor, multiplicand(j))
            # The last one can stay in r1:r0, unless it has to become part of the row.
            stays = j == parity and j + 1 in row
            addend[j], addend[j + 1] = PRODUCT if stays else asm.copy_two(PRODUCT)
        if short and length in addend:
            asm.release(addend.pop(length))
        if parity == 1 and carry_byte is not None:
            addend[0] = carry_byte
        if addend:
            _merge(asm, row, addend, top)
    return [row[position] for position in range(top + 1)]


def _merge(asm: Avr, row: dict[int, int], addend: dict[int, int], top: int) -> None:
    carry = False
    for position in range(min(addend), top + 1):
        old, new = row.get(position), addend.get(position)
        if old is not None and new is not None and asm.is_zero(old) and not carry:
            asm.do("mov", old, new)
        elif old is not None and new is not None:
            # Leave the sum beside the row's new top byte if that frees a whole pair for movw.
            if position + 1 == top and top not in row and old ^ 1 not in row.values():
                old, new = new, old
            asm.step(old, new, carry)
            if new not in PRODUCT:
                asm.release(new)
            row[position], carry = old, True
        elif (only := new if old is None else old) is not None:
            row[position] = only
            if carry:
                asm.do("adc", only, asm.zero)


def multiply(
    asm: Avr,
    a: Sequence[int],
    b: Sequence[int],
    addend: Sequence[int] = (),
    keep: bool = False,
    sink: Callable[[int, int], None] | None = None,
) -> list[int]:
    """a * b + addend. The factors are freed, unless `keep`.

    With a sink, each of the low len(a) bytes goes to `sink(position, register)` once it is final,
    and only the rest is returned.
    """
    low: list[int] = []
    window = list(addend)
    for position, factor in enumerate(a):
        done, *window = add_row(asm, window, factor, b.__getitem__, len(b))
        if sink:
            sink(position, done)
        else:
            low.append(done)
        if not keep:
            asm.release(factor)
    if not keep:
        asm.release(*b)
    return low + window


def multiply_in_strips(
    asm: Avr, out: Pointer, a: Pointer, b: Pointer, size: int, width: int
) -> None:
    """out = a * b, in memory. `width` bytes of b at a time stay in registers for a pass over a."""
    for strip in blocks(size, width):
        multiplicand = b.load(strip)
        window: list[int] = []
        a.seek(0)
        for offset in range(size):
            factor, position = a.load_into(asm.take(), offset), strip.start + offset
            earlier = out.load_into(asm.take(), position) if strip.start else None
            row = add_row(asm, window, factor, multiplicand.__getitem__, len(strip), earlier)
            done, *window = row
            out.store(position, [done])
            asm.release(factor)
        out.store(strip.start + size, window)
        asm.release(*multiplicand)


def square(asm: Avr, a: Sequence[int]) -> list[int]:
    """a^2, as twice the products a[i] a[j] with i < j, plus the squares. Frees a."""
    cross: list[int] = []
    window: list[int] = []
    for i in range(len(a) - 1):
        rest = a[i + 1 :]
        row = add_row(asm, window, a[i], rest.__getitem__, len(rest))
        cross, window = cross + row[:2], row[2:]
    cross.append(asm.cleared())
    asm.chain(cross, cross)

    # The squares are added three at a time, as registers allow. Byte 0 has no cross product.
    result = cross
    carries = asm.carries()
    for first in range(-1, len(a), 3):
        group = a[max(first, 0) : first + 3]
        carries.switch("mul")
        squares: list[int] = []
        for register in group:
            asm.do("mul", register, register)
            asm.release(register)
            squares += PRODUCT if register == group[-1] else asm.copy_two(PRODUCT)
        carries.finish()
        if first < 0:
            result = [squares.pop(0), *cross]
        start = max(2 * first, 1)
        asm.chain(result[start : start + len(squares)], squares, carries.switch("squares"))
        asm.release(*squares[:-2])
    return result
