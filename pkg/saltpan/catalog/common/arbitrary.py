"""Arbitrary choices that a label decides: the same on every machine and Python version."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import TypeVar

from saltpan.model.operation import Operation
from saltpan.model.signature import SHORT_MESSAGE, Inputs

T = TypeVar("T")


def filler(label: str, size: int) -> bytes:
    """Bytes with no pattern, which depend only on the label."""
    return hashlib.shake_128(label.encode()).digest(size)


def shuffled(items: Sequence[T], label: str) -> list[T]:
    order = sorted(range(len(items)), key=lambda index: filler(f"{label} {index}", 8))
    return [items[index] for index in order]


def arbitrary_inputs(
    operation: Operation, label: str, length: int | Mapping[str, int] | None = None
) -> Inputs:
    """Inputs that belong together.

    `length` is the main length, or some free lengths by name. The label decides any other.
    By default, the main one is that of a short message, and all are ones that it can accept.
    """
    signature = operation.signature
    lengths = {
        name: 1 + filler(f"{label} length of {name}", 1)[0] % SHORT_MESSAGE
        for name in signature.free_lengths
    }
    if isinstance(length, Mapping):
        lengths |= length
    elif signature.main_length:
        lengths[signature.main_length] = SHORT_MESSAGE if length is None else length
    if length is None:
        lengths = operation.usable_lengths(lengths)
    inputs = signature.make_inputs(lengths, lambda name, size: filler(f"{label} {name}", size))
    return operation.make_consistent(inputs)
