"""The MSP430 and MSP430X kernels, and the files that they make up."""

from functools import partial

from gen.core.listing import ABOUT, source_file
from gen.fields import Build
from gen.msp430 import (
    chacha20,
    curves,
    field,
    frames,
    inversion,
    invert256,
    points,
    poly1305,
    products,
    salsa20,
    select,
    sha256,
    sha512,
    tuning,
)
from gen.msp430.arithmetic import Arithmetic
from gen.msp430.frames import ARGUMENTS, FIRST, OUT, SECOND
from gen.msp430.machine import SP, Msp430, Variant, Words

VARIANTS = {
    "mpy16": Variant("msp430", "SALTPAN_MSP430_MPY16", "MSP430", False, 1),
    "x_mpy16": Variant("msp430x16", "SALTPAN_MSP430X_MPY16", "MSP430X, 16-bit multiplier", True, 1),
    "x_mpy32": Variant("msp430x32", "SALTPAN_MSP430X_MPY32", "MSP430X, 32-bit multiplier", True, 2),
}

_LINK_CHECK = """\
/* multiplier.c needs this symbol, so it links only with assembly that was built for its part. */
        .global SALTPAN_MSP430_KERNELS
        .set    SALTPAN_MSP430_KERNELS, SALTPAN_MSP430_MULTIPLIER
"""


def _product(asm: Msp430, out: Words, squaring: bool) -> None:
    if squaring:
        products.square(asm, out, FIRST)
    else:
        products.multiply(asm, out, FIRST, SECOND, Words(SP))


def _curve_kernels(variant: Variant) -> list[str]:
    kernel, out = partial(frames.kernel, variant), Words(OUT)
    shared = Arithmetic(variant)
    parts = shared.texts()
    for stem, squaring, reduced in (("mul", False, shared.mul), ("sqr", True, shared.sqr)):
        scratch = 0 if squaring else products.SCRATCH_WORDS
        parts.append(kernel(f"{stem}256", partial(_product, out=out, squaring=squaring), scratch))
        parts.append(kernel(f"fe25519_{stem}", reduced.call, multiplies=False))
    for stem, subtract in (("add", False), ("sub", True)):
        add_or_sub = partial(field.add_or_subtract, out=out, a=FIRST, b=SECOND, subtract=subtract)
        parts.append(kernel(f"fe25519_{stem}", add_or_sub, multiplies=False))
    swap = partial(field.conditional_swap, a=OUT, b=FIRST, swap=SECOND)
    return [
        *parts,
        kernel("fe25519_reduce", partial(field.reduce, out=out, wide=Words(FIRST))),
        kernel("fe25519_mul121666", partial(field.times_121666, out=out, a=FIRST)),
        kernel("fe25519_cswap", swap, multiplies=False),
        kernel(
            "table_select",
            lambda asm: select.table_select(asm, *ARGUMENTS),
            select.FRAME_WORDS,
            multiplies=False,
        ),
        *points.kernels(variant, shared),
        *inversion.kernels(variant, shared),
    ]


def _symmetric_kernels(variant: Variant) -> list[str]:
    # These do not use the multiplier, so no check of it stops a build for another CPU before they
    # run. They must therefore use only instructions that every MSP430 has.
    plain = partial(frames.kernel, variant, multiplies=False, any_cpu=True)
    return [
        _LINK_CHECK,
        plain("sha512_compress", lambda asm: sha512.compress(asm, OUT, FIRST), sha512.FRAME_WORDS),
        frames.kernel(
            variant, "poly1305_block", lambda asm: poly1305.block(asm, OUT, FIRST, SECOND)
        ),
        plain("salsa20_core", lambda asm: salsa20.core(asm, OUT, FIRST), salsa20.FRAME_WORDS),
        plain("sha256_compress", lambda asm: sha256.compress(asm, OUT, FIRST), sha256.FRAME_WORDS),
        plain("chacha20_core", lambda asm: chacha20.core(asm, OUT, FIRST), chacha20.FRAME_WORDS),
    ]


def files() -> dict[str, str]:
    return {
        f"msp430/{stem}_{name}.S": source_file(
            "msp430",
            f"For the {variant.description}: {ABOUT[stem]}",
            variant.condition,
            [variant.definitions(signed=stem != "symmetric"), *kernels(variant)],
        )
        for stem, kernels in (
            ("fe25519", _curve_kernels),
            ("p256", invert256.kernels),
            ("symmetric", _symmetric_kernels),
        )
        for name, variant in VARIANTS.items()
    }


CURVE_BUILDS = tuple(
    Build(
        variant.target,
        f"msp430/curves_{name}.S",
        variant.condition,
        tuning.shipped(variant),
        partial(curves.source, variant),
    )
    for name, variant in VARIANTS.items()
)
