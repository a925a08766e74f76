"""The subroutines for p = 2^255 - 19 that the larger kernels share."""

from functools import partial

from gen.msp430 import field, karatsuba_square, modular_product, modular_square, tuning
from gen.msp430.frames import FIRST, OUT, SECOND, Subroutine
from gen.msp430.machine import Variant, Words

# How many words of a sum fit in registers at once, when no register has to be saved.
BLOCK = 7


class Arithmetic:
    """The subroutines. Each may change any register, and masks interrupts only to multiply."""

    def __init__(self, variant: Variant) -> None:
        plain = partial(Subroutine, variant)
        guarded = partial(plain, guarded=True)
        out = Words(OUT)
        add_or_sub = partial(field.add_or_subtract, out=out, a=FIRST, b=SECOND, block=BLOCK)
        self.mul = guarded(
            "shared_mul", 3, modular_product.multiply, out_after=modular_product.OUT_AFTER
        )
        square = partial(karatsuba_square.square, choices=tuning.winner(variant, "fe25519_sqr"))
        self.sqr = guarded(
            "shared_sqr", 2, square if variant.limb == 1 else modular_square.square, out_after=FIRST
        )
        self.add = plain("shared_add", 3, partial(add_or_sub, subtract=False))
        self.sub = plain("shared_sub", 3, partial(add_or_sub, subtract=True))
        scale = field.times_121666 if variant.limb == 1 else field.times_121666_by_limbs
        self.scale = guarded(
            "shared_scale", 3, partial(scale, out=out, a=FIRST, addend=SECOND), out_after=OUT
        )
        self.move = plain(
            "shared_move", 3, partial(field.conditional_move, out=OUT, a=FIRST, mask=SECOND)
        )
        self.negate = plain(
            "shared_negate", 2, partial(field.conditional_negate, a=out, mask=FIRST)
        )

    def texts(self) -> list[str]:
        equations = (
            (self.mul, "r12 = r13 * r14"),
            (self.sqr, "r12 = r13^2"),
            (self.add, "r12 = r13 + r14"),
            (self.sub, "r12 = r13 - r14"),
            (self.scale, "r12 = 121666 r13 + r14"),
            (self.move, "r12 = r13 if the mask in r14 is all ones"),
            (self.negate, "r12 = -r12 if the mask in r13 is all ones"),
        )
        terms = "for pointers to any 256-bit numbers, modulo p. Saves no registers."
        return [routine.text(f"{equation}, {terms}") for routine, equation in equations]
