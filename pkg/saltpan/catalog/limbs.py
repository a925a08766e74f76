"""Numbers made of extreme limbs, and arbitrary but repeatable choices."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

from saltpan.spec._encoding import decode, encode

T = TypeVar("T")

# The limb widths of the implementations, and the halves at each level of Karatsuba.
LIMB_BYTES = (1, 2, 4, 8, 16)


def filler(label: str, size: int) -> bytes:
    """Arbitrary bytes that are the same on every machine and Python version."""
    return hashlib.shake_128(label.encode()).digest(size)


def extreme_limbs(width: int) -> list[bytes]:
    radix = 256**width
    values = (0, radix - 1, 1, radix - 2, radix // 2, radix // 2 - 1)
    return [encode(value, width) for value in values]


def mixed_extremes(label: str, size: int, width: int) -> int:
    """A number whose limbs are each extreme, and most often zero or all ones."""
    limbs = extreme_limbs(width)
    limbs += limbs[:2] + limbs[1:2] * 2
    return decode(b"".join(limbs[pick % len(limbs)] for pick in filler(label, size // width)))


def alternating(size: int, width: int) -> int:
    """Limbs that are all ones and zero by turns, starting with all ones."""
    return decode((b"\xff" * width + bytes(width)) * (size // width // 2))


def shuffled(items: Sequence[T], seed: str) -> list[T]:
    """The items in an order that only the seed decides."""
    order = sorted(range(len(items)), key=lambda index: filler(f"{seed} {index}", 8))
    return [items[index] for index in order]
