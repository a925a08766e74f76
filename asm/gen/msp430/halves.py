"""Operations on half a field element, which lies in eight registers. x stands for 2^128."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from gen.listing import blocks
from gen.msp430.machine import BANK, Msp430
from gen.msp430.rows import Multiplier

HALF = len(BANK)


@dataclass(frozen=True)
class Operand:
    """The factor that every row reads: first its even limbs, then its odd ones.

    Some `words` step the pointer, which goes back by as much after a row's first limb.
    """

    words: Sequence[str]
    pointer: str

    def rewind(self, asm: Msp430) -> None:
        asm.do("sub", f"#{2 * self.words.count(f'@{self.pointer}+')}", self.pointer)


def reading_order(limb: int) -> list[int]:
    """The order in which to store an Operand's words, so that they all step the pointer."""
    limbs = list(blocks(HALF, limb))
    return [i for words in (*limbs[2::2], *limbs[1::2], limbs[0]) for i in words]


def add_product(
    asm: Msp430,
    multiplier: Multiplier,
    total: Sequence[str],
    known: int,
    factor: Sequence[str],
    operand: Operand,
    low: Sequence[str],
) -> None:
    """low + x total = factor * operand + the first `known` words of total.

    These are the rows of rows.py, in a ring of registers. But the first read of a 16-bit product
    must wait a cycle, and here the rest of a row's work is spread over those waits.
    """
    limb = multiplier.limb
    for row in blocks(HALF, limb):
        ring = [total[(row.start + i) % HALF] for i in range(HALF + limb)]
        lowest = ring[:limb]
        # By the word of the operand whose product they wait for.
        chores = {0: [partial(operand.rewind, asm)], limb: []}
        chores[2 * limb] = [partial(asm.copy, low[row.start : row.stop], lowest)]
        chores.setdefault(4, []).append(partial(asm.copy, lowest, ["#0"] * limb))
        # A product's high limb is at most 2^n - 2, so alone it has room for a carry.
        if known == HALF:
            chores[limb].append(partial(asm.chain, lowest[:1], carry=True))

        multiplier.hold(factor[row.start : row.stop])
        for first in (0, limb):
            carry = False
            for j in range(first, HALF, 2 * limb):
                multiplier.start(operand.words[j : j + limb])
                for chore in chores.get(j, ()):
                    chore()
                for i, source in enumerate(multiplier.results(waited=bool(chores.get(j))), j):
                    if first or i < known:
                        asm.chain([ring[i]], [source], carry)
                        carry = True
                    else:
                        asm.do("mov", source, ring[i])
                        asm.chain([ring[i]] * carry, carry=True)
        known = HALF


def scale(
    asm: Msp430,
    multiplier: Multiplier,
    number: Sequence[str],
    constant: int,
    carried: str,
    carries_in: bool = False,
) -> None:
    """number + x (carried + the flag) = constant * number, plus `carried` if it `carries_in`."""
    asm.do("mov", f"#{constant}", "&MPY")
    flag = False
    for part in blocks(HALF, multiplier.limb):
        lowest, *others = words = number[part.start : part.stop]
        multiplier.start(words)
        if adds := carries_in or part.start > 0:
            asm.do("mov", carried, lowest)
        results = iter(multiplier.results(waited=adds))
        asm.do("addc" if flag else "add" if adds else "mov", next(results), lowest)
        flag = adds
        for word in others:
            asm.do("mov", next(results), word)
            asm.chain([word] * flag, carry=True)
        asm.do("mov", next(results), carried)


def complement(asm: Msp430, number: Sequence[str], mask: str) -> None:
    for word in number:
        asm.do("xor", mask, word)
