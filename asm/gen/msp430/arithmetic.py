"""The subroutines for p = 2^255 - 19 that the larger kernels share."""

from functools import partial

from gen.msp430 import field, modular_product, squares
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
        self.mul = guarded("shared_mul", 3, modular_product.multiply)
        self.sqr = guarded("shared_sqr", 2, squares.tuned(variant, "fe25519_sqr"))
        self.add = plain("shared_add", 3, partial(add_or_sub, subtract=False))
        self.sub = plain("shared_sub", 3, partial(add_or_sub, subtract=True))
        self.negate = plain(
            "shared_negate", 2, partial(field.conditional_negate, a=out, mask=FIRST)
        )

    def texts(self) -> list[str]:
        equations = (
            (self.mul, "r12 = r13 * r14"),
            (self.sqr, "r12 = r13^2"),
            (self.add, "r12 = r13 + r14"),
            (self.sub, "r12 = r13 - r14"),
            (self.negate, "r12 = -r12 if the mask in r13 is all ones"),
        )
        terms = "for pointers to any 256-bit numbers, modulo p. Saves no registers."
        return [routine.text(f"{equation}, {terms}") for routine, equation in equations]
