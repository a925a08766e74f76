"""The kernels of Curve25519 and Ed25519."""

from collections.abc import Callable, Iterator
from functools import partial

from gen.armv6m import curves, field, gcd, modular, select
from gen.armv6m.operands import Operand, in_memory
from gen.armv6m.routines import ROUTINES
from gen.armv6m.rows import add_from_memory
from gen.armv6m.tracing import Number, Value
from gen.armv7m import calls
from gen.armv7m.m3 import points, trials
from gen.armv7m.m3.curves import CHIP, ONE_LEVEL
from gen.armv7m.m3.tracing import Trace
from gen.core.listing import Listing

_WORDS = 8

# Computes an element from the second and third arguments.
_Result = Callable[[Trace, Value, Value], Number]


def _sum(code: Trace, a: Value, b: Value, subtract: bool) -> Number:
    total = add_from_memory(code, a, b, _WORDS, subtract, width=1)
    return field.reduce_sum(code, field.P25519, total, subtract)


def _element(code: Trace, pointer: Value) -> Operand:
    return in_memory(code, pointer, _WORDS)


# The inner routines, which are the same as the Cortex-M0's.
_RESULTS: dict[str, _Result] = {
    "mul": lambda code, a, b: modular.product(
        code, ONE_LEVEL, _element(code, a), _element(code, b)
    ),
    "sqr": lambda code, a, _: modular.product(code, ONE_LEVEL, _element(code, a)),
    "add": partial(_sum, subtract=False),
    "sub": partial(_sum, subtract=True),
    "add_scaled": lambda code, a, b: field.add_scaled(code, _element(code, a), _element(code, b)),
    "negate_if": lambda code, a, negate: field.negated_if(code, _element(code, a), negate),
}


def _traced(name: str) -> Trace:
    code = Trace()
    return code.with_stores(_RESULTS[name](code, *code.arguments[1:]))


def _routines_and_callers() -> Iterator[str]:
    """Yields the inner routines, and the kernels that call them."""
    built = {name: trials.fastest([_traced(name)], ["lr"]) for name in _RESULTS}
    for name, routine in built.items():
        about = (
            f"[r0] = {ROUTINES[name].equation} (mod p), in place or not. It saves no registers."
            f" Stack: {routine.stack_bytes} bytes, besides return addresses."
        )
        yield calls.subroutine(name, about, routine.listing)
    for name in ("mul", "sqr"):
        call = Listing()
        call.op("bl", calls.inner(name))
        yield points.saving_all(f"fe25519_{name}", call, built[name].stack_bytes)
    yield gcd.kernel(built["mul"].stack_bytes)
    yield from points.kernels({name: routine.stack_bytes for name, routine in built.items()})


def kernels() -> Iterator[str]:
    yield curves.exact_product(CHIP, "mul256", [ONE_LEVEL], _WORDS)
    yield curves.exact_product(CHIP, "sqr256", [ONE_LEVEL], _WORDS, square=True)
    for name, generate in field.KERNELS.items():
        code = Trace()
        generate(code, *code.arguments)
        yield trials.kernel(name, [code])
    for name in ("add", "sub"):
        yield trials.kernel(f"fe25519_{name}", [_traced(name)])
    yield from _routines_and_callers()
    yield select.table_select()
