"""Operations on half a field element, which lies in eight registers. x stands for 2^128."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from gen.core.listing import blocks
from gen.msp430.field import nonnegative_mask
from gen.msp430.machine import BANK, Msp430, Words
from gen.msp430.rows import Multiplier

HALF = len(BANK)


def reading_order(limb: int) -> list[int]:
    """Returns the order in which `add_product` reads its operand, from one `rewind` to the next."""
    limbs = list(blocks(HALF, limb))
    order = [i for words in (*limbs[::2], *limbs[1::2]) for i in words]
    return order if limb == 2 else [*order[1:], 0]


def add_product(
    asm: Msp430,
    multiplier: Multiplier,
    total: Sequence[str],
    known: int,
    factor: Sequence[str],
    operand: Sequence[str],
    rewind: Callable[[], None],
    low: Sequence[str],
) -> None:
    """Emits low + x total = factor * operand + the first `known` words of total.

    These are the rows of rows.py, with `total` used as a circular buffer of registers. The first
    read of a 16-bit product must wait a cycle, so the rest of a row's work is scheduled into those
    waits. That includes `rewind`, which moves the operand's pointer back after the first limb.
    A 32-bit product has no such wait, so there `rewind` comes between the rows.
    """
    limb = multiplier.limb
    for row in blocks(HALF, limb):
        ring = [total[(row.start + i) % HALF] for i in range(HALF + limb)]
        lowest = ring[:limb]
        # Work that fills the wait for a product, by the index of the operand's word.
        fillers: dict[int, list[Callable[[], None]]] = defaultdict(list)
        if limb == 1:
            fillers[0].append(rewind)
        elif row.start:
            rewind()
        fillers[2 * limb].append(partial(asm.copy, low[row.start : row.stop], lowest))
        fillers[4].append(partial(asm.copy, lowest, ["#0"] * limb))
        # A product's high limb is at most 2^n - 2, so adding just a carry to it cannot overflow.
        if known == HALF:
            fillers[limb].append(partial(asm.chain, lowest[:1], carry=True))
        if limb == 1 and row.stop < HALF:
            fillers[HALF - 1].append(partial(multiplier.hold, [factor[row.stop]]))
        if limb == 2 or not row.start:
            multiplier.hold(factor[row.start : row.stop])

        for first in (0, limb):
            carry = False
            for j in range(first, HALF, 2 * limb):
                multiplier.start(operand[j : j + limb])
                for filler in fillers[j]:
                    filler()
                for i, source in enumerate(multiplier.results(waited=bool(fillers[j])), j):
                    if first or i < known:
                        asm.chain([ring[i]], [source], carry)
                        carry = True
                    else:
                        asm.do("mov", source, ring[i])
                        if carry:
                            asm.chain([ring[i]], carry=True)
        known = HALF


def scale(
    asm: Msp430,
    multiplier: Multiplier,
    number: Sequence[str],
    carried: str,
    carries_in: bool = False,
    renames: bool = False,
) -> list[str]:
    """Multiplies `number` by the word in MPY, and with `carries_in` adds `carried`.

    Returns the result's nine words. The carry flag must be added to the last. They are `number` and
    `carried`, but with `renames` each limb that adds `carried` trades its low register for that
    one, which saves a move. The ninth word is then in the top limb's low register.
    """
    flag, result = False, []
    for part in blocks(HALF, multiplier.limb):
        lowest, *others = words = number[part.start : part.stop]
        multiplier.start(words)
        adds = carries_in or part.start > 0
        if adds and renames:
            lowest, carried = carried, lowest
        elif adds:
            asm.do("mov", carried, lowest)
        results = iter(multiplier.results(waited=adds and not renames))
        asm.do("addc" if flag else "add" if adds else "mov", next(results), lowest)
        flag = adds
        for word in others:
            asm.do("mov", next(results), word)
            if flag:
                asm.chain([word], carry=True)
        asm.do("mov", next(results), carried)
        result += [lowest, *others]
    return [*result, carried]


def add_squares(
    asm: Msp430,
    multiplier: Multiplier,
    total: Sequence[str],
    pointer: str,
    carry: bool = False,
    subtract: bool = False,
    empty: int = 0,
) -> None:
    """Adds the squares of the next four words' limbs. `total` may have a word for the carry.

    Its lowest `empty` words are taken as 0, whatever they hold.
    """
    limb = multiplier.limb
    factor = Words(pointer).first(limb)
    for part in blocks(HALF, 2 * limb):
        operand = [f"@{pointer}+"] * limb
        if limb == 2:
            # The pointer to the results is idle, so it can keep the low word for its second use.
            operand[0] = multiplier.registers[0]
            asm.do("mov", f"@{pointer}+", operand[0])
            multiplier.hold([operand[0], factor[0]])
        elif not part.start:
            multiplier.hold(factor)
        multiplier.start(operand)
        if waited := limb == 1 and part.stop < HALF:
            multiplier.hold(factor)
        words, results = total[part.start : part.stop], list(multiplier.results(waited))
        copied = 0 if part.start else empty
        asm.copy(words[:copied], results[:copied])
        asm.chain(words[copied:], results[copied:], carry or part.start > 0, subtract)
    asm.chain(total[HALF:], carry=True, subtract=subtract)


def double_highest(asm: Msp430, carry: bool = False) -> None:
    """Doubles the upper half of a sum of cross products in BANK, whose top limb is empty."""
    limb = asm.variant.limb
    asm.copy(BANK[-limb:], ["#0"] * limb)
    asm.chain(BANK[: HALF - limb + 1], BANK, carry)


def complement(asm: Msp430, number: Sequence[str], mask: str) -> None:
    for word in number:
        asm.do("xor", mask, word)


def add_signed(asm: Msp430, total: Sequence[str], word: str) -> None:
    """total += a signed word. It extends the sign with subc, which adds its source's complement."""
    extension = nonnegative_mask(asm, word)
    asm.do("add", word, total[0])
    asm.chain(total[1:], [extension] * len(total), carry=True, subtract=True)
    asm.release(word, extension)
