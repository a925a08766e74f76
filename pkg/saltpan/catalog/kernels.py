"""Records for the kernels of csrc/lib/kernels.h, so that each is checked and timed alone.

Operands are little-endian, 4-byte aligned, and may be any number that fits their size.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from saltpan.catalog import kernel_corners as corners
from saltpan.catalog.record import Case, Input, Operation
from saltpan.spec import _field25519 as field
from saltpan.spec._encoding import decode, encode

A = Input("a", 32, secret=True)
B = Input("b", 32, secret=True)


def _exact(
    name: str,
    inputs: tuple[Input, ...],
    output_size: int,
    function: Callable[..., int],
    corner_cases: Callable[[], Sequence[Case]],
) -> Operation:
    def specification(**values: bytes) -> bytes:
        return encode(function(*(decode(values[item.name]) for item in inputs)), output_size)

    return Operation(
        name,
        inputs,
        output_size,
        f"saltpan_{name}(out, {', '.join(item.name for item in inputs)});",
        specification,
        corner_cases,
        kernel=True,
        alignment=4,
        cycle_limit=5_000_000,
    )


def _modular(
    function: Callable[..., int],
    inputs: tuple[Input, ...],
    corner_cases: Callable[[], Sequence[Case]],
) -> Operation:
    record = _exact(f"fe25519_{function.__name__}", inputs, 32, function, corner_cases)
    may_overlap = tuple(item.name for item in inputs if item.size == 32)
    return replace(record, modulus=field.p, may_overlap=may_overlap)


def _swapped(a: int, b: int, swap: int) -> int:
    first, second = field.cswap(swap, a, b)
    return first | second << 256


RECORDS = (
    _exact("mul256", (A, B), 64, lambda a, b: a * b, corners.two_operands),
    _exact("sqr256", (A,), 64, lambda a: a * a, corners.one_operand),
    _modular(field.reduce, (Input("a", 64, secret=True),), corners.to_reduce),
    _modular(field.mul, (A, B), corners.two_operands),
    _modular(field.sqr, (A,), corners.one_operand),
    _modular(field.add, (A, B), corners.two_operands),
    _modular(field.sub, (A, B), corners.two_operands),
    _modular(field.mul121666, (A,), corners.to_scale),
    # It works in place, so its result is both operands afterwards.
    replace(
        _exact(
            "fe25519_cswap",
            (A, B, Input("swap", 1, secret=True, bound=2)),
            64,
            _swapped,
            corners.to_swap,
        ),
        call="saltpan_u256 *pair = out;\n"
        "harness_copy(&pair[0], a, 32);\n"
        "harness_copy(&pair[1], b, 32);\n"
        "saltpan_fe25519_cswap(&pair[0], &pair[1], *(const uint8_t *)swap);",
    ),
    # The one kernel whose result must be fully reduced. It is C on every target.
    replace(
        _exact("fe25519_encode", (A,), 32, field.reduce, corners.to_encode), may_overlap=("a",)
    ),
)
