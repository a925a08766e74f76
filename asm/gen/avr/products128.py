"""The 128-bit product and square, which all 256-bit products use. Names are as in karatsuba.py."""

import itertools
from collections.abc import Iterator
from functools import partial

from gen.avr import frames, karatsuba, products, rectangles
from gen.avr.frames import AT_Y
from gen.avr.machine import PRODUCT, Avr, X, Z
from gen.avr.products import Number
from gen.avr.tracing import Trace
from gen.core import search
from gen.core.listing import halves
from gen.core.search import Choices

# The bytes of H that the reduction needs first, and has room for. They need not be stored.
KEPT = range(16, 28)


def _upper_quarters(
    asm: Trace, l0: Number, t0: Number, t1: Number, middle: list[int], mask: int
) -> Iterator[list[int]]:
    """Yields each of a product's upper three quarters, as soon as it is complete."""
    for register in middle:
        asm.do("eor", register, mask)
    asm.do("cp", asm.zero, mask)
    asm.chain(middle, [*l0, *t0], carry=True)
    above = karatsuba.sign_extend(karatsuba.sign_extended_carry(asm, mask), len(t1))
    quarters = (*halves(middle), asm.copies(t1))
    for index, (quarter, term) in enumerate(zip(quarters, (t0, t1, above), strict=True)):
        asm.chain(quarter, term, carry=index > 0)
        yield quarter


def _level_of_karatsuba(asm: Trace, choices: Choices, name: str, a: Number, b: Number) -> list[int]:
    """Returns a b. Signed differences need no absolute values, but more registers.

    With a0 - a1 = u - s x and b1 - b0 = v - t x, where s and t are the borrows, the middle term is
    x (u v - x (t u + s v) + x^2 s t). As u v is never subtracted, L0 and T0 are added within its
    rows.
    """
    signed = choices.pick(f"{name} signed", (True, False))
    if choices.pick(f"{name} exchanged", (False, True)):
        a, b = b, a
    (a0, a1), (b0, b1) = halves(a), halves(b)
    u, v = asm.copies(a0), asm.copies(b1)
    product, masks = partial(rectangles.multiply, asm, choices), {}
    for part in choices.pick(f"{name} order", ("LHuv", "LuvH", "LuHv", "LvHu", "LHvu", "LvuH")):
        if part == "L":
            l0, l1 = halves(product(f"{name}L", a0, b0))
        elif part == "H":
            t0, t1 = halves(product(f"{name}H", a1, b1, l1))
        elif signed:
            asm.chain(*((u, a1) if part == "u" else (v, b0)), subtract=True)
            masks[part] = asm.carry_mask()
        else:
            operands = (u, a1) if part == "u" else (v, b0)
            masks["both"] = karatsuba.abs_difference(asm, *operands, masks.get("both"))
    if not signed:
        quarters = _upper_quarters(asm, l0, t0, t1, product(f"{name}M", u, v), masks["both"])
        return [*l0, *itertools.chain(*quarters)]

    s, t = masks["u"], masks["v"]
    second, third = halves(product(f"{name}M", u, v, l0, t0))
    for number, mask in ((u, t), (v, s), ([s], t)):
        for register in number:
            asm.do("and", register, mask)
    asm.chain(third, u, subtract=True)
    third.append(asm.carry_mask())
    asm.chain(third, [*v, s], subtract=True)
    asm.chain(third, t0)
    above = third.pop()
    [extension] = asm.copies([above])
    asm.do("lsl", extension)
    signed_above = karatsuba.sign_extend([above, asm.carry_mask()], len(t1))
    asm.chain(third + t1, asm.copies(t1) + signed_above)
    return l0 + second + third + t1


def _multiply64(
    asm: Trace, choices: Choices, name: str, a: Number, b: Number, addend: Number = ()
) -> list[int]:
    """Returns a b + addend. Schoolbook's rows take the addend at almost no cost."""
    if choices.pick(f"{name} schoolbook", (bool(addend), not addend)):
        return rectangles.multiply(asm, choices, name, a, b, addend)
    product = _level_of_karatsuba(asm, choices, name, a, b)
    if addend:
        asm.chain(product, addend)
    return product


def multiply(out: Avr, choices: Choices | None = None) -> None:
    """Y[0..31] = X[0..15] * Z[0..15], but for the bytes that are KEPT in registers."""
    asm, choices = Trace(pointers=X), choices or search.winner("avr/mul128")
    (a0, a1), (b0, b1) = halves(asm.input(X, 16)), halves(asm.input(Z, 16))
    asm.note("128 bits: L")
    asm.fetch(a0[: choices.pick("bytes loaded first", (0, 4, 8))])
    l0, l1 = halves(_multiply64(asm, choices, "L", a0, b0))
    asm.output(AT_Y, l0)
    asm.note("128 bits: T = L1 + H")
    t0, t1 = halves(_multiply64(asm, choices, "H", a1, b1, l1))

    asm.note("128 bits: M, with b's halves the other way round, since b1 is in registers")
    mask = karatsuba.abs_difference(asm, b1, asm.input(Z, 8), None)
    asm.release_pointer(Z)
    a0, a1 = halves(asm.input(X, 16))
    asm.fetch(a0)
    karatsuba.abs_difference(asm, a0, a1, mask)
    asm.release_pointer(X)
    middle = _multiply64(asm, choices, "M", a0, b1)

    asm.note("128 bits: the sum")
    for index, quarter in enumerate(_upper_quarters(asm, l0, t0, t1, middle, mask), 1):
        asm.output(AT_Y, quarter, 8 * index, KEPT)
    frames.emit_in_place(out, asm, 32, choices)


def square_into(
    asm: Trace, choices: Choices, a: Number, start: int, kept: range = range(0)
) -> None:
    """Stores a^2 at Y[start..], as twice the products a[i] a[j] with i < j, plus the squares.

    j runs over strips of a. The sum is finished in batches of bytes, which frees their registers.
    """
    if choices.pick("karatsuba", (False, True)):
        asm.output(AT_Y, products.square(asm, a), start, kept)
        return
    cross, carries = [asm.zero], asm.carries()
    usual = (8, 10, 14, 18, 24)
    ends = [i for i in range(2, 32, 2) if choices.pick(f"batch {i}", (i in usual, i not in usual))]
    batches = [range(*both) for both in itertools.pairwise((0, *ends, 32))]

    def finish(batch: range) -> None:
        asm.note(f"128 bits: double bytes {batch.start} to {batch[-1]}, and add the squares")
        # Byte 0 has no cross product.
        alone = batch.start == 0
        total, squares = cross[batch.start + alone : batch.stop], []
        for register in a[batch.start // 2 : batch.stop // 2]:
            asm.do("mul", register, register)
            squares += asm.copy_two(PRODUCT)
        carries.finish()
        asm.chain(total, total, carries.switch("doubling"))
        if not batches:
            carries.finish()
        asm.chain(total, squares[alone:], carries.switch("squares"))
        asm.output(AT_Y, squares[:alone] + total, start + batch.start, kept)
        if batches:
            carries.switch("mul")

    cuts = choices.pick("strips", [(8,), (7,), (6,), (4, 10), (5, 10), (3, 9), (4, 9), (4, 8)])
    for first, stop in itertools.pairwise((0, *cuts, 16)):
        for i in range(stop - 1):
            j = max(first, i + 1)
            total, factors = cross[i + j :], a[j:stop]
            if len(total) > len(factors):
                raise search.Unfit("a strip is too narrow for the sum before it")
            cross[i + j :] = rectangles.row(
                asm, choices, f"row {i} {j}:{stop}", total, a[i], factors
            )
            # The lowest byte that a later row will change.
            ready = i + 1 + max(first, i + 2)
            if stop < 16:
                ready = min(ready, stop)
            elif len(cross) == 31:
                cross.append(asm.cleared())
                ready = 32
            while batches and batches[0].stop <= ready:
                finish(batches.pop(0))


def square(out: Avr, choices: Choices | None = None, kept: range = range(0)) -> None:
    """Y[0..31] = Z[0..15]^2, but for the bytes that are kept in registers. It keeps Z."""
    asm, choices = Trace(), choices or search.winner("avr/sqr128_kept" if kept else "avr/sqr128")
    square_into(asm, choices, asm.input(Z, 16), 0, kept)
    frames.emit_in_place(out, asm, 32, choices)
