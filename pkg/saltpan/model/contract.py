"""A kernel's contract: what it computes, and what it may assume of its arguments.

It is written once, in the catalog. The C prototype and its comment, the heading of each assembly
version, and the record that the kernel is checked by are all made from it.
"""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

# The most alignment, in bytes, that a saltpan_u256 has on any chip.
ALIGNMENT = 4


class Access(enum.Enum):
    READ = "read"
    WRITTEN = "written"
    UPDATED = "read and written"
    CONSUMED = "read, then used as scratch"
    SCRATCH = "scratch"

    @property
    def is_input(self) -> bool:
        return self in (Access.READ, Access.UPDATED, Access.CONSUMED)

    @property
    def is_result(self) -> bool:
        return self in (Access.WRITTEN, Access.UPDATED)


@dataclass(frozen=True)
class Operand:
    """A little-endian number, or several of them in a row. It may hold any value that fits,
    unless it has a `bound` or a `mask`. Those limit what the caller passes, and a `bound` limits
    the result too.
    """

    name: str
    # In bytes. None if another operand decides it.
    size: int | None
    access: Access = Access.READ
    # Whether the kernel's timing must not depend on it.
    secret: bool = True
    # The value is below `bound`, and has no bit that `mask` lacks.
    bound: int | None = None
    mask: int | None = None


@dataclass(frozen=True)
class Argument:
    """A parameter of the C function."""

    name: str
    # The type that it points to, or its own type if it is not a pointer.
    c_type: str
    # What lies at the address, in order and with no gaps; or else the value itself.
    operands: tuple[Operand, ...]
    is_pointer: bool = True
    # Whether the address is aligned as a saltpan_u256 is.
    aligned: bool = True

    @property
    def size(self) -> int:
        return sum(operand.size or 0 for operand in self.operands)

    @property
    def read_only(self) -> bool:
        return all(operand.access is Access.READ for operand in self.operands)


def pointer(name: str, c_type: str, size: int, access: Access = Access.READ) -> Argument:
    """A pointer to one secret operand of the same name."""
    return Argument(name, c_type, (Operand(name, size, access),))


def byte(name: str, *, secret: bool, bound: int | None = None) -> Argument:
    """A uint8_t that is passed by value."""
    operand = Operand(name, 1, secret=secret, bound=bound)
    return Argument(name, "uint8_t", (operand,), is_pointer=False, aligned=False)


def flag(name: str, *, secret: bool) -> Argument:
    """A uint8_t that is 0 or 1."""
    return byte(name, secret=secret, bound=2)


@dataclass(frozen=True)
class Modulus:
    value: int
    # As people write it, such as "2^255 - 19".
    formula: str

    @property
    def size(self) -> int:
        """The bytes of a field element."""
        return (self.value.bit_length() + 7) // 8


@dataclass(frozen=True)
class Contract:
    # The C function is saltpan_NAME, and returns nothing.
    name: str
    # The folder of csrc/lib whose kernels.h declares it.
    folder: str
    arguments: tuple[Argument, ...]
    # The equation twice: as text, and as a function. That takes each input operand by name, as
    # bytes, and returns the results in order.
    equation: str
    evaluate: Callable[..., bytes]
    # If set, a result may be any number of its size that is congruent to the equation's value.
    modulus: Modulus | None = None
    # Whether a build may keep this field in Montgomery form. There, the kernel also divides the
    # equation's value by R = 2^(the bits of its result).
    montgomery: bool = False
    # The arguments that `out` may be equal to. Memory that is written overlaps nothing else.
    may_overlap: tuple[str, ...] = ()
    # Sentences for what the fields above cannot say.
    notes: str = ""
    # The equation's right side, if it is a polynomial. It takes each input operand by name, as a
    # number, and gives the results in a row as one number. The prover passes it unknowns, so it may
    # only add, subtract and multiply.
    polynomial: Callable[..., Any] | None = None
    # The same for a kernel on arrays of field elements. It takes each such operand as a list of
    # numbers, and each flag as 0 or 1. It lists the results, of which any that it omits at the end
    # are scratch.
    formula: Callable[..., Sequence[Any]] | None = None

    @property
    def is_algebraic(self) -> bool:
        """Whether the prover can state it."""
        return bool(self.polynomial or self.formula)

    @property
    def argument_names(self) -> tuple[str, ...]:
        return tuple(argument.name for argument in self.arguments)

    @property
    def operands(self) -> tuple[Operand, ...]:
        return tuple(operand for argument in self.arguments for operand in argument.operands)

    @property
    def inputs(self) -> tuple[Operand, ...]:
        return tuple(operand for operand in self.operands if operand.access.is_input)

    @property
    def result_size(self) -> int:
        return sum(operand.size or 0 for operand in self.operands if operand.access.is_result)

    @property
    def alignment(self) -> int:
        """An alignment, in bytes, that suits every argument on every chip."""
        return ALIGNMENT if any(argument.aligned for argument in self.arguments) else 1
