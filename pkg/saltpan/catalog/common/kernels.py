"""Makes records for the library's internal functions, so that each is checked and timed alone."""

from collections.abc import Callable, Sequence
from typing import Any

from saltpan.catalog.common import kernel_corners as corners
from saltpan.model.call import Call, Copy, FirstByte, Offset
from saltpan.model.contract import (
    ALIGNMENT,
    Access,
    Argument,
    Contract,
    Modulus,
    Operand,
    flag,
    pointer,
)
from saltpan.model.operation import Case, Operation
from saltpan.model.signature import Input, Output, Signature
from saltpan.spec._encoding import decode, encode


def kernel(
    name: str,
    inputs: tuple[Input, ...],
    output_size: int,
    specification: Callable[..., bytes],
    corner_cases: Callable[[], Sequence[Case]],
    call: Call | None = None,
    alignment: int = ALIGNMENT,
    **fields: Any,
) -> Operation:
    """The record of an internal function. By default it takes `out`, then the inputs.

    A function that assembly may replace needs a contract: see `from_contract`.
    """
    call = call or Call(f"saltpan_{name}", ("out", *(item.name for item in inputs)))
    record = (name, Signature(*inputs, Output(output_size)), call, specification, corner_cases)
    return Operation(*record, kernel=True, alignment=alignment, **fields)


def as_input(operand: Operand) -> Input:
    return Input(
        operand.name, operand.size, secret=operand.secret, bound=operand.bound, mask=operand.mask
    )


def from_contract(
    contract: Contract,
    corner_cases: Callable[[], Sequence[Case]],
    call: Call | None = None,
    output_size: int | None = None,
    specification: Callable[..., bytes] | None = None,
    **fields: Any,
) -> Operation:
    """The record that checks a kernel against its contract.

    If `output_size` is more than the contract's results take, zeros are expected after them.
    `specification` replaces that, for an output with some other layout.
    """
    size = output_size or contract.result_size

    def padded(**inputs: bytes) -> bytes:
        return contract.evaluate(**inputs).ljust(size, b"\0")

    return kernel(
        contract.name,
        tuple(map(as_input, contract.inputs)),
        size,
        specification or padded,
        corner_cases,
        call,
        alignment=contract.alignment,
        may_overlap=contract.may_overlap,
        modulus=contract.modulus.value if contract.modulus else None,
        contract=contract,
        **fields,
    )


def on_numbers(function: Callable[..., int], output_size: int) -> Callable[..., bytes]:
    """Wraps a function of integers as one of little-endian bytes."""

    def specification(**values: bytes) -> bytes:
        numbers = {name: decode(value) for name, value in values.items()}
        return encode(function(**numbers), output_size)

    return specification


def algebraic(
    name: str,
    folder: str,
    arguments: tuple[Argument, ...],
    equation: str,
    polynomial: Callable[..., Any],
    modulus: Modulus | None = None,
    **fields: Any,
) -> Contract:
    """A contract whose equation is a polynomial, which both the checks and the prover use."""

    def value(**numbers: int) -> int:
        total: int = polynomial(**numbers)
        return total % modulus.value if modulus else total

    operands = (operand for argument in arguments for operand in argument.operands)
    evaluate = on_numbers(value, sum(each.size or 0 for each in operands if each.access.is_result))
    return Contract(
        name, folder, arguments, equation, evaluate, modulus, polynomial=polynomial, **fields
    )


def conditional_swap(name: str, folder: str, c_type: str, size: int) -> Operation:
    """The record of a field's cswap. Its result is both operands after the call."""
    contract = algebraic(
        name,
        folder,
        (
            pointer("a", c_type, size, Access.UPDATED),
            pointer("b", c_type, size, Access.UPDATED),
            flag("swap", secret=True),
        ),
        "(a, b) = swap ? (b, a) : (a, b)",
        lambda a, b, swap: a + swap * (b - a) + 256**size * (b - swap * (b - a)),
    )
    return from_contract(
        contract,
        lambda: corners.to_swap(size),
        call=Call(
            f"saltpan_{name}",
            ("out", Offset("out", size), FirstByte("swap")),
            before=(Copy("out", "a", size), Copy(Offset("out", size), "b", size)),
        ),
    )
