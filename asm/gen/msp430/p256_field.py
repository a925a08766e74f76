"""P-256's product, square and ladder step, on subroutines that save no registers."""

from collections.abc import Callable
from functools import partial

from gen.fields import FE256
from gen.formulas.notation import Kind
from gen.msp430 import ladder, p256_product, squares
from gen.msp430.frames import Subroutine, kernel
from gen.msp430.machine import Msp430, Variant


def texts(variant: Variant, add_or_subtract: Callable[[Msp430, bool], None]) -> list[str]:
    plain = partial(Subroutine, variant)
    guarded = partial(plain, guarded=True)
    mul = guarded("shared_fe256_mul", 3, p256_product.multiply, reads_callers_frame=True)
    sqr = guarded("shared_fe256_sqr", 2, squares.tuned(variant, "fe256_sqr"))
    add = plain("shared_fe256_add", 3, lambda asm: add_or_subtract(asm, False))
    sub = plain("shared_fe256_sub", 3, lambda asm: add_or_subtract(asm, True))
    equations = {
        mul: "r12 = a b / 2^256, where r13 and r14 point to the upper halves, and a is also split"
        " on the stack",
        sqr: "r12 = r13^2 / 2^256",
        add: "r12 = r13 + r14",
        sub: "r12 = r13 - r14",
    }
    callees = {Kind.MUL: mul, Kind.SQR: sqr, Kind.ADD: add, Kind.SUB: sub}
    product = partial(p256_product.split_and_call, product=mul)
    return [
        *(
            each.text(f"Modulo P-256's p, {it}. Saves no registers.")
            for each, it in equations.items()
        ),
        kernel(variant, "fe256_mul", product, multiplies=False),
        kernel(variant, "fe256_sqr", sqr.call, multiplies=False),
        ladder.step(variant, FE256, callees, splits=True),
    ]
