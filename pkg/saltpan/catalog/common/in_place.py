"""Makes the record of a kernel that works in place on an array of field elements."""

from collections.abc import Callable, Sequence
from typing import Any

from saltpan.catalog.common.kernels import from_contract
from saltpan.model.call import Call, Copy, FirstByte, Offset
from saltpan.model.contract import Access, Argument, Contract, Modulus
from saltpan.model.operation import Case, Operation
from saltpan.spec._encoding import decode, encode, pieces


def on_elements(
    name: str,
    folder: str,
    arguments: tuple[Argument, ...],
    equation: str,
    formula: Callable[..., Sequence[Any]],
    modulus: Modulus,
    notes: str,
) -> Contract:
    """A contract whose equation is a formula, which both the checks and the prover use."""

    def evaluate(**inputs: bytes) -> bytes:
        flags = {each.name: inputs.pop(each.name)[0] for each in arguments if not each.is_pointer}
        arrays = {key: [*map(decode, pieces(data, modulus.size))] for key, data in inputs.items()}
        results = (
            encode(each % modulus.value, modulus.size) for each in formula(**arrays, **flags)
        )
        return b"".join(results).ljust(contract.result_size, b"\0")

    contract = Contract(
        name, folder, arguments, equation, evaluate, modulus, notes=notes, formula=formula
    )
    return contract


def in_place(
    contract: Contract,
    corner_cases: Callable[[], Sequence[Case]],
    clear_scratch: str = "",
    **fields: Any,
) -> Operation:
    """The record's output is the array that is the kernel's first argument, results first.

    The inputs are copied into it before the call, and those that the kernel only reads must still
    be there afterwards. All that follows the results is then cleared as scratch, unless
    `clear_scratch` gives other C for that.
    """
    array, *others = contract.arguments
    copies, offset = [], 0
    for operand in array.operands:
        if operand.access.is_input:
            copies.append(Copy(Offset("out", offset), operand.name, operand.size or 0))
        offset += operand.size or 0
    call = Call(
        f"saltpan_{contract.name}",
        ("out", *(item.name if item.is_pointer else FirstByte(item.name) for item in others)),
        before=tuple(copies),
        after=(clear_scratch or f"harness_clear(out, {contract.result_size}, {array.size});",),
        limbs_in=(("out", array.size), *((o.name, o.size) for o in others if o.is_pointer)),
        limbs_out=("out", array.size),
    )

    def whole_array(**inputs: bytes) -> bytes:
        expected = contract.evaluate(**inputs)
        for operand in array.operands:
            if operand.access is Access.READ:
                assert contract.modulus
                expected += encode(decode(inputs[operand.name]) % contract.modulus.value)
            elif not operand.access.is_result:
                expected += bytes(operand.size or 0)
        return expected

    return from_contract(
        contract, corner_cases, call, array.size, whole_array, element_size=32, **fields
    )
