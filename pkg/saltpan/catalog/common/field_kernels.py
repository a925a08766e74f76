"""Contracts and records for the product and field kernels of any size."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from saltpan.catalog.common import field_corners as corners
from saltpan.catalog.common.kernels import algebraic, conditional_swap, from_contract
from saltpan.model.call import Call, Widen
from saltpan.model.contract import Access, Contract, Modulus, pointer
from saltpan.model.operation import Case, Operation

LIMB = "saltpan_limb"


@dataclass(frozen=True)
class Expression:
    """The right side of an equation."""

    text: str
    operands: tuple[str, ...]
    # A polynomial, which takes the operands by name.
    value: Callable[..., int]


PRODUCT = Expression("a * b", ("a", "b"), lambda a, b: a * b)
SQUARE = Expression("a^2", ("a",), lambda a: a * a)
SUM = Expression("a + b", ("a", "b"), lambda a, b: a + b)
DIFFERENCE = Expression("a - b", ("a", "b"), lambda a, b: a - b)


def exact(
    name: str,
    folder: str,
    size: int,
    expression: Expression,
    c_type: str = LIMB,
    result_type: str = LIMB,
) -> Contract:
    """The contract of a product or a square, whose result has twice `size` bytes."""
    operands = (pointer(operand, c_type, size) for operand in expression.operands)
    return algebraic(
        name,
        folder,
        (pointer("out", result_type, 2 * size, Access.WRITTEN), *operands),
        f"out = {expression.text}",
        expression.value,
    )


@dataclass(frozen=True)
class Field:
    """An element is any number of `size` bytes, and stands for its residue."""

    name: str
    # In csrc/lib.
    folder: str
    size: int
    modulus: Modulus
    # Whether a build may keep its elements in Montgomery form.
    montgomery: bool = False
    c_type: str = LIMB

    def contract(self, stem: str, expression: Expression) -> Contract:
        """The contract of the kernel FIELD_STEM."""
        operands = (pointer(operand, self.c_type, self.size) for operand in expression.operands)
        return algebraic(
            f"{self.name}_{stem}",
            self.folder,
            (pointer("out", self.c_type, self.size, Access.WRITTEN), *operands),
            f"out = {expression.text}",
            expression.value,
            modulus=self.modulus,
            montgomery=self.montgomery and expression in (PRODUCT, SQUARE),
            may_overlap=expression.operands,
        )

    def swap_record(self) -> Operation:
        return conditional_swap(f"{self.name}_cswap", self.folder, self.c_type, self.size)

    def records(self) -> Iterator[Operation]:
        """The records of the five kernels that every field has."""
        size, p = self.size, self.modulus.value
        yield record(self.contract("mul", PRODUCT), partial(corners.to_multiply, size, p))
        yield record(self.contract("sqr", SQUARE), partial(corners.one_operand, size, p))
        yield record(self.contract("add", SUM), partial(corners.to_add, size, p))
        yield record(self.contract("sub", DIFFERENCE), partial(corners.to_add, size, p))
        yield self.swap_record()


def record(contract: Contract, corner_cases: Callable[[], Sequence[Case]]) -> Operation:
    """The record of a kernel on arrays of limbs, whose arguments are `out`, `a` and perhaps `b`.

    If a build may use Montgomery form, the record's output has twice the kernel's size. In such a
    build the kernel's result goes into the upper half, which multiplies it by R again; in any
    other, into the lower half. So every build must give the same residue.
    """
    size, written = contract.arguments[1].size, contract.result_size
    call = Call(
        f"saltpan_{contract.name}",
        contract.argument_names,
        after=(Widen("out", size),) if contract.montgomery else (),
        limbs_in=tuple((item.name, item.size) for item in contract.arguments[1:]),
        limbs_out=("out", written),
    )
    return from_contract(contract, corner_cases, call, 2 * size if contract.montgomery else None)
