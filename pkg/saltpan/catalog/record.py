"""The types that the catalog is written in."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from saltpan._errors import Rejected
from saltpan.spec._encoding import checked_bytes, decode, encode

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Inputs = dict[str, bytes]

# A result is bytes, or None for "rejected".
Result = bytes | None


@dataclass(frozen=True)
class Input:
    name: str
    size: int
    secret: bool
    # If set, the value as a little-endian number must be below this.
    bound: int | None = None

    def in_range(self, data: bytes) -> bytes:
        return encode(decode(data) % self.bound, self.size) if self.bound else data


@dataclass(frozen=True)
class Case:
    id: str
    inputs: Inputs
    # What the case aims at.
    comment: str = ""
    # The results that a vector file allows. When empty, the specification alone decides.
    stated: tuple[Result, ...] = ()
    # Who states them.
    source: str = ""


@dataclass(frozen=True)
class Operation:
    name: str
    inputs: tuple[Input, ...]
    output_size: int
    # C statements that use `out` and the inputs' names, and set `status` if they can reject.
    call: str
    # These take the inputs by name, and raise Rejected or return the result.
    specification: Callable[..., bytes]
    corner_cases: Callable[[], Sequence[Case]]
    references: Mapping[str, Callable[..., bytes]] = field(default_factory=dict)
    # Whether the standard also allows an all-zero output where we reject.
    zero_or_rejected: bool = False
    # Kernels are internal, and cheap enough to run every corner case in a simulator.
    kernel: bool = False
    # Of every buffer, in bytes.
    alignment: int = 1
    # The inputs that the output may be the same buffer as.
    may_overlap: tuple[str, ...] = ()
    # If set, outputs are little-endian numbers that are compared modulo this.
    modulus: int | None = None
    # Far above the slowest known implementation. The user can raise it.
    cycle_limit: int = 500_000_000

    def __post_init__(self) -> None:
        # The plan, each timing job and the report all ask for them.
        object.__setattr__(self, "corner_cases", functools.cache(self.corner_cases))

    def checked(self, inputs: Mapping[str, object]) -> Inputs:
        """The inputs as bytes, in the record's order. Raises TypeError or ValueError."""
        names = [item.name for item in self.inputs]
        faults = [f"{name} is missing" for name in names if name not in inputs]
        faults += [f"{name!r} is not one of them" for name in inputs if name not in names]
        if faults:
            raise TypeError(f"{self.name} takes {', '.join(names)}: {'; '.join(faults)}")
        values = {}
        for item in self.inputs:
            values[item.name] = checked_bytes(item.name, inputs[item.name], item.size)
            if item.bound is not None and decode(values[item.name]) >= item.bound:
                raise ValueError(f"{item.name} must be below {item.bound}")
        return values

    def same(self, first: Result, second: Result) -> bool:
        if first is None or second is None or self.modulus is None:
            return first == second
        return (decode(first) - decode(second)) % self.modulus == 0

    def strategy(self) -> "SearchStrategy[Inputs]":
        from saltpan.catalog import strategies

        return strategies.for_inputs(self.inputs)


def result_of(function: Callable[..., bytes], inputs: Inputs) -> Result:
    try:
        return function(**inputs)
    except Rejected:
        return None
