"""Which generator makes each field's square. Karatsuba pays only with 16-bit limbs."""

from collections.abc import Callable
from functools import partial

from gen.core import search
from gen.msp430 import karatsuba_square, modular_square, p256_schoolbook_square, p256_square
from gen.msp430.machine import Msp430, Variant

# By kernel, and then by the words in a limb.
GENERATORS = {
    "fe25519_sqr": {1: karatsuba_square.square, 2: modular_square.square},
    "fe256_sqr": {1: p256_square.square, 2: p256_schoolbook_square.square},
}


def problem_name(variant: Variant, kernel: str) -> str:
    return f"msp430/{variant.target} {kernel}"


def tuned(variant: Variant, kernel: str) -> Callable[[Msp430], None]:
    """Returns the generator, with the choices that scripts/search.py found best."""
    choices = search.winner(problem_name(variant, kernel))
    return partial(GENERATORS[kernel][variant.limb], choices=choices)
