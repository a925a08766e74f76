"""The kernels of the Weierstrass curves' fields and Curve41417's, and the products of any size."""

import functools
from collections.abc import Callable
from functools import partial

from gen.core.listing import ABOUT, source_file
from gen.fields import (
    FE256,
    FE41417,
    PRODUCT_BITS,
    WEIERSTRASS,
    Field,
    Method,
    Methods,
    Product,
    Reduction,
)
from gen.formulas.notation import Kind
from gen.msp430 import accumulating, ladder, p256_field, reductions, scanning, sums, tuning
from gen.msp430.field import add_or_subtract, conditional_swap
from gen.msp430.frames import ARGUMENTS, FIRST, OUT, SECOND, Kernel, Subroutine, kernel
from gen.msp430.machine import SP, Msp430, Variant, Words
from gen.msp430.scanning import Columns
from gen.msp430.tracing import Trace

_PRODUCTS = {
    Product.OPERAND_SCANNING: scanning.operand_scanning,
    Product.PRODUCT_SCANNING: accumulating.product_scanning,
    Product.HYBRID: accumulating.hybrid,
    Product.KARATSUBA: scanning.karatsuba,
}
_REDUCTIONS = {Reduction.SPECIAL: reductions.special, Reduction.MONTGOMERY: reductions.montgomery}


def _product(trace: Trace, bits: int, method: Product | None, width: int) -> Columns:
    """Returns the product of the two inputs; or if `method` is None, the square of the first."""
    a = trace.pointer(FIRST)
    if method is None:
        return scanning.square(trace, a, bits // 16, width)
    return _PRODUCTS[method](trace, a, trace.pointer(SECOND), bits // 16, width)


def _unreduced(asm: Msp430, bits: int, method: Product | None) -> None:
    trace = Trace(asm)
    out = trace.pointer(OUT)
    columns = _product(trace, bits, method, tuning.width(asm.variant, bits, method))
    trace.output(scanning.in_blocks(columns, bits // 8, 6), out)
    trace.emit()


def _save_in_frame(asm: Msp430, register: str) -> str:
    """Moves an argument to a new word of the frame."""
    place = Words(SP, asm.frame_words)
    asm.frame_words += 1
    asm.store([register], place)
    return place[0]


def _reduced(asm: Msp430, field: Field, method: Product | None, reduction: Reduction) -> None:
    out, trace = _save_in_frame(asm, OUT), Trace(asm)
    wide = _product(trace, field.bits, method, tuning.width(asm.variant, field.bits, method))
    block = tuning.block(field, method, reduction)
    _REDUCTIONS[reduction](trace, field, wide, lambda: Words(trace.load(out)), block)
    trace.emit()


def _sum_or_difference(asm: Msp430, field: Field, subtract: bool) -> None:
    trace = Trace(asm)
    out, a, b = map(trace.pointer, ARGUMENTS[:3])
    if field is FE256:
        sums.add_or_subtract_256(trace, out, a, b, subtract)
    else:
        sums.add_or_subtract(trace, field, out, a, b, subtract)
    trace.emit(tuning.registers_for_sum(asm.variant, field))
    # The last instruction stores through it.
    asm.out_after = OUT


def _sum_and_swap_kernels(
    variant: Variant, field: Field, generate: Callable[[Msp430, bool], None]
) -> list[str]:
    plain = partial(kernel, variant, multiplies=False)
    swap = partial(conditional_swap, a=OUT, b=FIRST, swap=SECOND, words=field.bits // 16)
    return [
        plain(f"{field.name}_add", lambda asm: generate(asm, False)),
        plain(f"{field.name}_sub", lambda asm: generate(asm, True)),
        plain(f"{field.name}_cswap", swap),
    ]


def _weierstrass_kernels(variant: Variant, field: Field, method: Method) -> list[str]:
    def add_or_sub(asm: Msp430, subtract: bool) -> None:
        _sum_or_difference(asm, field, subtract)

    others = _sum_and_swap_kernels(variant, field, add_or_sub)
    if field is FE256 and method == Method(Product.KARATSUBA, Reduction.MONTGOMERY):
        return p256_field.texts(variant, add_or_sub) + others
    reduced = partial(_reduced, field=field, reduction=method.reduction)
    kinds = (Kind.MUL, Kind.SQR, Kind.ADD, Kind.SUB)
    callees = {kind: Kernel(f"{field.name}_{kind.value}") for kind in kinds}
    return [
        kernel(variant, f"{field.name}_mul", partial(reduced, method=method.product)),
        kernel(variant, f"{field.name}_sqr", partial(reduced, method=None)),
        *others,
        ladder.step(variant, field, callees, splits=False),
    ]


def _reduced_41417(asm: Msp430, product: Subroutine) -> None:
    words = FE41417.bits // 16
    asm.frame_words = 2 * words
    out = _save_in_frame(asm, OUT)
    asm.do("mov", SP, OUT)
    product.call(asm)
    asm.release(*(register for register in ARGUMENTS if register not in asm.free))
    low, high = (asm.load_address(Words(SP, start)) for start in (0, words))
    trace = Trace(asm)
    result, lower, upper = map(trace.pointer, (asm.load(out), low, high))
    reductions.scale_41417(trace, result, lower, upper, FE41417.fold)
    trace.emit()


def _times_3616(asm: Msp430) -> None:
    trace = Trace(asm)
    reductions.scale_41417(trace, trace.pointer(OUT), None, trace.pointer(FIRST), 3616)
    trace.emit()


@functools.cache
def _kernels_41417(variant: Variant) -> list[str]:
    parts, bits = [], FE41417.bits
    for stem, method, value in (("mul", Product.KARATSUBA, "r13 * r14"), ("sqr", None, "r13^2")):
        exact = partial(_unreduced, bits=bits, method=method)
        product = Subroutine(variant, f"shared_{stem}{bits}", 3 if method else 2, exact)
        parts += [
            product.text(
                f"r12 = {value}, for pointers to {2 * bits} and {bits} bits. Saves no registers."
            ),
            kernel(variant, f"{stem}{bits}", product.call),
            kernel(variant, f"fe41417_{stem}", partial(_reduced_41417, product=product)),
        ]

    def add_or_sub(asm: Msp430, subtract: bool) -> None:
        add_or_subtract(asm, Words(OUT), FIRST, SECOND, subtract, bits // 16, FE41417.fold // 2)

    parts.append(kernel(variant, "fe41417_mul3616", _times_3616))
    return parts + _sum_and_swap_kernels(variant, FE41417, add_or_sub)


def source(variant: Variant, methods: Methods) -> str:
    parts = [variant.definitions(accumulator=True)]
    products = {field.bits: methods[field].product for field in WEIERSTRASS}
    for bits in PRODUCT_BITS:
        if bits != FE41417.bits:
            method = products.get(bits, Product.OPERAND_SCANNING)
            parts.append(
                kernel(variant, f"mul{bits}", partial(_unreduced, bits=bits, method=method))
            )
    for field in WEIERSTRASS:
        parts += _weierstrass_kernels(variant, field, methods[field])
    about = f"For the {variant.description}: {ABOUT['curves']}"
    return source_file("msp430", about, variant.condition, parts + _kernels_41417(variant), methods)
