"""The Cortex-M0 kernels."""

from collections.abc import Callable

from gen.armv6m import field, products
from gen.armv6m.allocate import allocate
from gen.armv6m.products import in_memory, in_values
from gen.armv6m.program import Number, Program, Value
from gen.listing import INDENT, Syntax, source_file

SYNTAX = Syntax(("r0", "r1", "r2"), type_prefix="%")
_ADD_STACK_BYTES = 32


def _product(code: Program, a: Value, b: Value) -> Number:
    return products.multiply(code, in_memory(code, a, 8), in_memory(code, b, 8))


def _square(code: Program, a: Value) -> Number:
    return products.square(code, in_memory(code, a, 8))


def _store(code: Program, out: Value, number: Number) -> None:
    for index, value in enumerate(number):
        code.store(out, index, value)


# Each takes the program and the three argument registers.
_KERNELS: dict[str, Callable[[Program, Value, Value, Value], None]] = {
    "mul256": lambda code, out, a, b: _store(code, out, _product(code, a, b)),
    "sqr256": lambda code, out, a, _: _store(code, out, _square(code, a)),
    "fe25519_reduce": lambda code, out, a, _: field.reduce(code, out, in_memory(code, a, 16)),
    "fe25519_mul": lambda code, out, a, b: field.reduce(code, out, in_values(_product(code, a, b))),
    "fe25519_sqr": lambda code, out, a, _: field.reduce(code, out, in_values(_square(code, a))),
    "fe25519_mul121666": lambda code, out, a, _: field.times_121666(
        code, out, in_memory(code, a, 8)
    ),
    "fe25519_cswap": field.conditional_swap,
}


def files() -> dict[str, str]:
    parts = [f"{INDENT}.syntax unified\n{INDENT}.thumb\n"]
    for name, generate in _KERNELS.items():
        code = Program()
        generate(code, *code.arguments)
        function = allocate(code)
        parts.append(SYNTAX.kernel(name, function.listing, function.stack_bytes))
    for name, subtract in (("fe25519_add", False), ("fe25519_sub", True)):
        parts.append(SYNTAX.kernel(name, field.add_or_subtract(subtract), _ADD_STACK_BYTES))
    text = source_file("armv6m", "Cortex-M0 field kernels.", "defined(SALTPAN_ASM_ARMV6M)", parts)
    return {"armv6m/fe25519.S": text}
