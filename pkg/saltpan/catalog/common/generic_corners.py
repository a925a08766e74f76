"""Corner cases for an operation of which only the signature and the verdicts are known."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

from saltpan.catalog.common.arbitrary import filler
from saltpan.catalog.common.limbs import mixed_extremes
from saltpan.catalog.common.messages import EXTREME_BYTES
from saltpan.model.operation import Aim
from saltpan.model.signature import Input, Inputs, Integer, Signature
from saltpan.spec._encoding import encode

Accepts = Callable[[Inputs], bool]

_BLOCKS = (8, 16, 32, 64, 128)
# Where a hash's padding no longer fits in its block.
_PADDING = (56, 112)
# A search for the edge of a range takes a call for each bit.
_LONGEST_NUMBER = 66
_ORDERS: tuple[Literal["big", "little"], ...] = ("big", "little")


def _filled(signature: Signature, usual: Inputs, byte: bytes) -> Inputs:
    """Inputs of the usual lengths that repeat the byte. An integer is 0, or else its greatest."""
    inputs = signature.make_inputs(signature.lengths(usual), lambda _, size: byte * size)
    numbers = (item for item in signature.integers if item.name not in signature.free_lengths)
    return inputs | {item.name: item.bound - 1 for item in numbers if any(byte)}


def extremes(signature: Signature, usual: Inputs) -> Iterator[Aim]:
    """All the inputs, and then each alone, as all zeros and as all ones."""
    for words, byte in EXTREME_BYTES.items():
        family = words.replace(" ", "-")
        extreme = _filled(signature, usual, byte)
        yield family, f"every input is {words}", extreme
        for name in usual if len(usual) > 1 else ():
            if extreme[name] != usual[name]:
                yield family, f"{name} is {words}", usual | {name: extreme[name]}


def lengths(signature: Signature, usual: Inputs) -> Iterator[Aim]:
    """Each free length at its least, and around the usual sizes of a block."""
    for name in signature.free_lengths:
        edges = _BLOCKS + _PADDING if name == signature.main_length else _BLOCKS
        wanted = {0, 1, 2, *(edge + step for edge in edges for step in (-1, 0, 1))}
        wanted |= {length + signature.overhead(name) for length in wanted}
        made = (
            signature.make_inputs(
                signature.lengths(usual) | {name: length},
                lambda each, size: filler(f"{each} {size}", size),
            )[name]
            for length in sorted(wanted)
        )
        for value in dict.fromkeys(made):
            inputs = usual | {name: value}
            yield "length", f"a length of {signature.lengths(inputs)[name]} for {name}", inputs


def _byte_patterns(name: str, size: int) -> Iterator[tuple[str, str, bytes]]:
    ones = (1 << 8 * size) - 1
    for bit in dict.fromkeys((0, 7, 8 * size - 8, 8 * size - 1)):
        yield "one-bit", f"only bit {bit} of {name} is set", encode(1 << bit, size)
        yield "one-bit", f"only bit {bit} of {name} is clear", encode(ones ^ 1 << bit, size)
    for byte in (0x01, 0x7F, 0x80):
        yield "pattern", f"each byte of {name} is {byte:#04x}", bytes([byte]) * size
    yield "pattern", f"the bytes of {name} count up", bytes(at % 256 for at in range(size))
    for width in (width for width in (1, 2, 4) if size % width == 0):
        limbs = encode(mixed_extremes(f"{name} limbs", size, width), size)
        yield "limbs", f"{name} has extreme {8 * width}-bit limbs", limbs


def values(signature: Signature, usual: Inputs) -> Iterator[Aim]:
    """Each input in turn with values that carries, signs and masks get wrong."""
    for item in signature.byte_inputs:
        if size := len(usual[item.name]):
            for family, comment, value in _byte_patterns(item.name, size):
                yield family, comment, usual | {item.name: value}
    for integer in signature.integers:
        near = [(1 << bits) + step for bits in (1, 7, 8, 15, 16, 31) for step in (-1, 0)]
        for number in near if integer.name not in signature.free_lengths else ():
            if number < integer.bound:
                yield "integer", f"{integer.name} is {number}", usual | {integer.name: number}
    for index, first in enumerate(signature.byte_inputs):
        for second in signature.byte_inputs[index + 1 :]:
            if len(usual[first.name]) == len(usual[second.name]):
                comment = f"{second.name} equals {first.name}"
                yield "equal", comment, usual | {second.name: usual[first.name]}


def _as_numbers(
    item: Input | Integer, value: bytes | int
) -> Iterator[tuple[int, int, Callable[[int], bytes | int]]]:
    """For each way to read an input as a number: that number, the greatest, and the way back."""
    if isinstance(value, int):
        assert isinstance(item, Integer)
        yield value, item.bound - 1, int
    elif item.size and item.size <= _LONGEST_NUMBER:
        for order in _ORDERS:
            back = partial(int.to_bytes, length=item.size, byteorder=order)
            yield int.from_bytes(value, order), 256**item.size - 1, back


def range_edges(signature: Signature, usual: Inputs, accepts: Accepts) -> Iterator[Aim]:
    """Neighbouring values of an input, of which one is accepted and the other is not.

    They are found by bisection between the usual value and each extreme that is rejected. So where
    an input must be in a range, they are the values on both sides of its ends.
    """
    for item in signature.inputs:
        for start, greatest, back in _as_numbers(item, usual[item.name]):
            for end in (0, greatest):
                if accepts(usual | {item.name: back(end)}):
                    continue
                good, bad = start, end
                while abs(good - bad) > 1:
                    middle = (good + bad) // 2
                    if accepts(usual | {item.name: back(middle)}):
                        good = middle
                    else:
                        bad = middle
                for number, fate in ((good, "accepted"), (bad, "rejected")):
                    comment = f"{item.name} is only just {fate}"
                    yield f"just-{fate}", comment, usual | {item.name: back(number)}
