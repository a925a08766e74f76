"""Schoolbook products in a trace, in the shapes that the search chooses.

Every shape takes about five cycles for each product of bytes. They differ in how long each byte
needs a register, and in how many free pairs a row needs.
"""

import functools
import itertools

from gen.avr import products
from gen.avr.products import Number
from gen.avr.tracing import Trace
from gen.core.search import Choices


@functools.cache
def _cuts(length: int) -> list[tuple[int, ...]]:
    """Returns the ways to cut a row into pieces. One of fewer than three bytes takes longer."""
    every = (itertools.product((4, 3, 5, 2), repeat=count) for count in (1, 2, 3))
    cuts = [cut for cut in itertools.chain(*every) if sum(cut) == length and cut.count(2) < 2]
    return sorted(cuts, key=lambda cut: 2 in cut) or [(length,)]


def row(
    asm: Trace,
    choices: Choices,
    name: str,
    total: Number,
    factor: int,
    b: Number,
    byte: Number = (),
) -> list[int]:
    """Returns total + factor * b + `byte`, if that is given."""
    return products.long_row(asm, total, factor, b, byte, choices.pick(name, _cuts(len(b))))


def _rows(
    asm: Trace, choices: Choices, name: str, a: Number, b: Number, c: Number, d: Number
) -> list[int]:
    total = asm.copies(c)
    for i, factor in enumerate(a):
        total[i:] = row(asm, choices, f"{name} row {i}", total[i:], factor, b, d[i : i + 1])
    return total


def multiply(
    asm: Trace, choices: Choices, name: str, a: Number, b: Number, c: Number = (), d: Number = ()
) -> list[int]:
    """Returns a b + c + d. The factors have the same length, and so has each addend.

    The rows run along either factor, and may stop short of its end. The rest then has its own rows.
    """
    if choices.pick(f"{name} transposed", (False, True)):
        a, b = b, a
    if len(c) > 0 and choices.pick(f"{name} addends exchanged", (False, True)):
        c, d = d, c
    cut = choices.pick(f"{name} strip", range(len(b), 2, -1))
    total = _rows(asm, choices, f"{name} {cut}", a, b[:cut], c[:cut], d)
    if cut < len(b):
        rest: tuple[Number, ...] = (b[cut:], a, total[cut:], c[cut:])
        if len(b) - cut > 2 and choices.pick(f"{name} rest parallel", (True, False)):
            rest = (a, b[cut:], c[cut:], total[cut:])
        total[cut:] = _rows(asm, choices, f"{name} rest {len(rest[1])}", *rest)
    return total
