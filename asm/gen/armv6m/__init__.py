"""The Cortex-M0 kernels."""

from collections.abc import Iterator

from gen.armv6m import (
    chacha20,
    curves,
    field,
    gcd,
    invert256,
    points,
    poly1305,
    routines,
    salsa20,
    select,
    sha256,
    sha512,
    shapes,
    tiny,
)
from gen.armv6m.allocation import Policy, allocate
from gen.armv6m.calls import CONDITION, DIRECTIVES, SYNTAX, inner
from gen.armv6m.frames import SAVED_BYTES, saving_all, with_fixed_frame
from gen.armv6m.tracing import Trace
from gen.core.listing import ABOUT, Listing, source_file
from gen.fields import FE160, FE192, FE224, FE256, Build, Method, Product, Reduction

_ADD_STACK_BYTES = 32


def _allocated(name: str, generate: field.Generator) -> str:
    """Returns the text of a kernel, after tracing it and allocating its registers."""
    code = Trace()
    generate(code, *code.arguments)
    done = with_fixed_frame(allocate(code, Policy()))
    return SYNTAX.kernel(name, done.listing(), done.stack_bytes)


def _routines_and_callers() -> Iterator[str]:
    """Yields the inner routines, and the kernels that call them."""
    built = routines.built()
    kernels = [points.ladder_step(built), points.double(built), points.add(built)]
    for name, code in built.items():
        if not any(name in kernel.called for kernel in kernels):
            continue
        about = (
            f"[r0] = {routines.ROUTINES[name].equation} (mod p), in place or not."
            f" It saves no registers, and leaves r0 + 32 in {code.result_end}."
            f" Stack: {code.stack_bytes} bytes, besides return addresses."
        )
        yield SYNTAX.subroutine(inner(name), about, code.listing())
    for name in ("mul", "sqr"):
        call = Listing()
        call.op("bl", inner(name))
        stack_bytes = SAVED_BYTES + built[name].stack_bytes
        yield SYNTAX.kernel(f"fe25519_{name}", saving_all(call), stack_bytes)
    yield gcd.kernel(built["mul"].stack_bytes)
    yield from (kernel.text for kernel in kernels)


def files() -> dict[str, str]:
    curve = [
        curves.exact_product(curves.M0, "mul256", [shapes.PRODUCT_256], 8),
        curves.exact_product(curves.M0, "sqr256", [shapes.SQUARE_256], 8, square=True),
        *(_allocated(*item) for item in field.KERNELS.items()),
    ]
    for name, subtract in (("fe25519_add", False), ("fe25519_sub", True)):
        curve.append(SYNTAX.kernel(name, field.add_or_subtract(subtract), _ADD_STACK_BYTES))
    curve += [*_routines_and_callers(), select.table_select()]
    symmetric = [sha512.compress(), _allocated("poly1305_block", poly1305.block), salsa20.core()]
    symmetric += [sha256.compress(), chacha20.core(), chacha20.loop()]
    p256 = source_file(
        "armv6m",
        f"For the Cortex-M0 and M3: {ABOUT['p256']}",
        f"{CONDITION} || defined(SALTPAN_ASM_ARMV7M)",
        [DIRECTIVES, select.p256_select(), invert256.text()],
    )
    return {"armv6m/tiny.S": tiny.source(), "armv6m/p256.S": p256} | {
        f"armv6m/{stem}.S": source_file(
            "armv6m",
            f"For the Cortex-M0: {ABOUT[stem]}",
            CONDITION,
            [DIRECTIVES, *kernels],
        )
        for stem, kernels in (("fe25519", curve), ("symmetric", symmetric))
    }


_SHIPPED = {
    FE160: Method(Product.OPERAND_SCANNING, Reduction.SPECIAL),
    FE192: Method(Product.KARATSUBA, Reduction.MONTGOMERY),
    FE224: Method(Product.KARATSUBA, Reduction.MONTGOMERY),
    FE256: Method(Product.KARATSUBA, Reduction.MONTGOMERY),
}

CURVE_BUILDS = (Build("cortex-m0", "armv6m/curves.S", CONDITION, _SHIPPED, curves.source),)
