"""The kernels of the Weierstrass curves and Curve41417. One file serves both profiles."""

from functools import partial

from gen.avr import (
    curve41417,
    flash,
    frames,
    inversion,
    karatsuba,
    products,
    products128,
    reductions,
    schoolbook,
    sums,
    wrappers,
)
from gen.avr.calls import (
    FIRST,
    OUT,
    SECOND,
    SHORT_CALLS,
    Subroutine,
    kernel,
    product_subroutine,
    with_all_registers,
)
from gen.avr.machine import CALLEE_SAVED, Avr, X, Y, Z
from gen.avr.tracing import Trace
from gen.core.listing import ABOUT, source_file
from gen.fields import (
    FE160,
    FE192,
    FE224,
    FE256,
    WEIERSTRASS,
    Field,
    Method,
    Methods,
    Product,
    Reduction,
)

CONDITION = "defined(SALTPAN_ASM_AVR)"
SHIPPED = {
    FE160: Method(Product.KARATSUBA, Reduction.SPECIAL),
    FE192: Method(Product.KARATSUBA, Reduction.SPECIAL),
    FE224: Method(Product.KARATSUBA, Reduction.MONTGOMERY),
    FE256: Method(Product.KARATSUBA, Reduction.MONTGOMERY),
}

_REDUCTIONS = {Reduction.SPECIAL: reductions.special, Reduction.MONTGOMERY: reductions.montgomery}


def _multiply32(asm: Avr) -> None:
    out, a, b = wrappers.pointers(asm, Y, X, Z)
    schoolbook.multiply_in_strips(asm, out, a, b, 4, 4)


def _multiply64(asm: Avr) -> None:
    out, a, b = wrappers.pointers(asm, Y, X, Z)
    karatsuba.multiply_in_registers(asm, a.load, b.load, out)


def _small_products(multiply128: Subroutine) -> list[str]:
    def multiply(asm: Avr) -> None:
        multiply128.call(asm, storing=False)
        asm.raw("#if !defined(SALTPAN_SMALL)")
        multiply128.store_rest(asm)
        asm.raw("#endif")

    saved = (*range(13, 18), Y, Y + 1)
    return [
        kernel("mul32", Avr(range(13, 26), 13), saved, _multiply32),
        kernel("mul64", with_all_registers(X, Z), CALLEE_SAVED, _multiply64),
        frames.traced_kernel("mul96", products.traced(12, (FIRST, SECOND), Product.KARATSUBA)),
        wrappers.product("mul128", 16, multiply),
    ]


def _inlined(field: Field, method: Method, squaring: bool) -> str:
    """Returns a kernel whose product and reduction are one trace, with no copy between them."""
    factors = (FIRST,) if squaring else (FIRST, SECOND)
    reduce = partial(_REDUCTIONS[method.reduction], field=field)
    trace = products.traced(field.bits // 8, factors, method.product, reduce)
    return frames.traced_kernel(f"{field.name}_{'sqr' if squaring else 'mul'}", trace)


def _reduce256(asm: Avr, reduction: Reduction) -> None:
    trace = Trace()
    trace.output(OUT, _REDUCTIONS[reduction](trace, trace.input(FIRST, 64), FE256))
    asm.do("movw", Z, X)
    frames.emit_over_input(asm, trace)


def _p256_products(method: Method, multiply128: Subroutine) -> list[str]:
    """Returns P-256's products, which call those of Curve25519. Inlined, they would not fit."""
    # Curve25519's file defines these subroutines. Here they supply only their symbols and stack
    # use.
    level = partial(karatsuba.product_in_memory, squaring=False, half_product=multiply128.call)
    multiply256 = product_subroutine(32, False, level)
    square128 = product_subroutine(16, True, products128.square)
    square256 = partial(karatsuba.product_in_memory, squaring=True, half_product=square128.call)
    generate = partial(_reduce256, reduction=method.reduction)
    reduce = Subroutine(
        "reduce_p256", "X[0..31] = Y[0..63] / R (mod p), overwriting Y[0..63].", generate, X
    )
    if method.product is Product.KARATSUBA:
        multiply = wrappers.product("fe256_mul", 32, multiply256.call, reduce.call)
    else:
        multiply = _inlined(FE256, method, squaring=False)
    return [
        reduce.text(),
        multiply,
        wrappers.product("fe256_sqr", 32, square256, reduce.call),
    ]


def _field_kernels(field: Field, method: Method, multiply128: Subroutine) -> list[str]:
    size = field.bits // 8
    if field is FE256:
        multiplying = _p256_products(method, multiply128)
    else:
        exact = products.traced(size, (FIRST, SECOND), method.product)
        multiplying = [
            frames.traced_kernel(f"mul{field.bits}", exact),
            *(_inlined(field, method, squaring) for squaring in (False, True)),
        ]
    # The two largest fields use a loop, or their curves' functions would not fit in flash.
    swap = wrappers.swap(field.name, size, looped=field in (FE224, FE256))
    return [*multiplying, *sums.kernels(field), swap]


def source(methods: Methods) -> str:
    # Curve25519's file defines it.
    multiply128 = product_subroutine(16, False, products128.multiply)
    parts = [SHORT_CALLS, flash.DEFINITIONS, *_small_products(multiply128)]
    for field in WEIERSTRASS:
        parts += _field_kernels(field, methods[field], multiply128)
    parts += [flash.p256_select(), inversion.invert256()]
    return source_file(
        "avr", f"For AVR: {ABOUT['curves']}", CONDITION, parts + curve41417.kernels(), methods
    )
