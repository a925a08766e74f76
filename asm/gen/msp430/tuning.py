"""Parameters that were tuned by measurement. They affect only speed and size, never a result."""

from gen.fields import FE160, FE192, FE224, FE256, Field, Method, Methods, Product, Reduction
from gen.msp430.machine import Variant

# A strip's width in words, by (words per limb, method) and then by bits. The method None is a
# square.
_WIDTHS: dict[tuple[int, Product | None], dict[int, int]] = {
    (1, Product.OPERAND_SCANNING): {160: 5, 192: 4, 224: 5, 256: 4},
    (1, Product.KARATSUBA): {416: 7},
    (1, None): {160: 9, 192: 5, 224: 6, 256: 5, 416: 4},
    (2, Product.OPERAND_SCANNING): {160: 10},
    (2, None): {192: 10, 224: 10},
}

# The block size of Montgomery's reduction in words, by bits: after Karatsuba, after a square, and
# after any other method.
_BLOCKS = {160: (8, 5, 8), 192: (6, 3, 6), 224: (8, 3, 2), 256: (4, 4, 2)}


def shipped(variant: Variant) -> Methods:
    """Returns the committed methods. With 32-bit limbs, Karatsuba does not pay below 256 bits."""
    smaller = Product.KARATSUBA if variant.limb == 1 else Product.OPERAND_SCANNING
    return {
        FE160: Method(smaller, Reduction.SPECIAL),
        FE192: Method(smaller, Reduction.MONTGOMERY if variant.extended else Reduction.SPECIAL),
        FE224: Method(smaller, Reduction.MONTGOMERY),
        FE256: Method(Product.KARATSUBA, Reduction.MONTGOMERY),
    }


def width(variant: Variant, bits: int, method: Product | None) -> int:
    return _WIDTHS.get((variant.limb, method), {}).get(bits, 8)


def block(field: Field, method: Product | None, reduction: Reduction) -> int:
    if reduction is Reduction.SPECIAL:
        return 2 if field.bits <= 192 else 6
    karatsuba, square, other = _BLOCKS[field.bits]
    return {Product.KARATSUBA: karatsuba, None: square}.get(method, other)


def registers_for_sum(variant: Variant, field: Field) -> int:
    """Returns how many registers a sum or a difference may use.

    Without pushm, saving a register can cost more than it gains.
    """
    if variant.extended:
        return 12
    return 11 if field is FE256 else 6


def block_for_sum_256(variant: Variant) -> int:
    """Returns how many words of P-256's sum are in registers at once."""
    return 3 if variant.extended else 2
