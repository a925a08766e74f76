"""The cross products within halves of 128 bits, from which the squares are made."""

from collections.abc import Sequence
from functools import partial

from gen.core.search import Choices, Unfit
from gen.msp430.frames import FIRST
from gen.msp430.halves import HALF, complement
from gen.msp430.machine import BANK, Msp430, Words
from gen.msp430.rows import Multiplier
from gen.msp430.tracing import Pass, Trace
from gen.msp430.waits import fill_waits


def _products(limb: int, choices: Choices, name: str) -> list[tuple[int, int]]:
    """Returns the pairs (i, j) with i < j. A row has two chains, each of every second j."""
    pairs = []
    for i in range(0, HALF - limb, limb):
        chains = [range(first, HALF, 2 * limb) for first in (i + limb, i + 2 * limb)]
        if chains[1] and choices.pick(f"{name}, row {i}: the odd chain is first", (False, True)):
            chains.reverse()
        pairs += [(i, j) for chain in chains for j in chain]
    return pairs


def add_triangle(
    asm: Trace,
    multiplier: Multiplier,
    total: dict[int, str],
    a: Words,
    out: Words,
    choices: Choices,
    name: str,
) -> dict[int, str]:
    """Adds a half's cross products to `total`. Stores the lower half, and returns the upper.

    Each row ends in a new limb, so no carry leaves it.
    """
    limb, carry, held = multiplier.limb, False, None
    pairs = _products(limb, choices, name)
    if (
        first := choices.pick(f"{name}: the pointer's first word", (None, *range(HALF)))
    ) is not None:
        asm.seek(a + first)

    def store_below(end: int) -> None:
        for position in sorted(total):
            if position < min(end, HALF):
                asm.store([total.pop(position)], out + position)

    def add(position: int, source: str) -> bool:
        if position not in total:
            total[position] = asm.load("#0" if carry else source)
            if not carry:
                return False
        asm.chain([total[position]], [source], carry)
        return True

    for index, (i, j) in enumerate(pairs):
        store_below(min(map(sum, pairs[index:])))
        if held != i:
            multiplier.hold((a + (held := i)).first(limb))
        # A product's high limb is at most 2^n - 2, so adding just a carry to it cannot overflow.
        alone = total.keys().isdisjoint(range(i + j + limb, i + j + 2 * limb))
        for position, source in enumerate(multiplier.times((a + j).first(limb)), i + j):
            carry = add(position, source)
        carry = carry and not alone
        if j + 2 * limb >= HALF:
            for position in range(i + j + 2 * limb, i + HALF + limb) if carry else ():
                fresh = position not in total
                carry = carry and add(position, "#0") and not fresh
            carry = False
    store_below(HALF)
    return {position - HALF: word for position, word in total.items()}


def cross_products(
    real: Msp430,
    multiplier: Multiplier,
    outs: Sequence[Words],
    then: int | None,
    choices: Choices,
    name: str,
) -> None:
    """Sums the cross products within one half at FIRST, or within two, with the second shifted.

    Each half of the sum goes to its place in `outs`, but for the lowest limb, which is empty. The
    last stays in BANK, but for the highest limb, which is empty too. FIRST moves by `then` words.
    """
    asm = Trace(real)
    a, total = asm.pointer(FIRST), dict[int, str]()
    for half, out in enumerate(outs):
        words, label = a + HALF * half, f"{name}{half}"
        total = add_triangle(asm, multiplier.on(asm), total, words, out, choices, label)
    if then is not None:
        asm.seek(a + then)
    improve = partial(fill_waits, pointers=multiplier.pointers) if multiplier.pointers else list
    leave_in_bank(real, asm, a, total, improve)


def leave_in_bank(
    real: Msp430, asm: Trace, a: Words, upper: dict[int, str], improve: Pass = list
) -> None:
    """Emits the trace, and leaves a triangle's upper half in BANK and the pointer in FIRST."""
    words = [upper[position] for position in sorted(upper)]
    asm.emit(results=[a.base, *words], into=[FIRST, *BANK], improve=improve)
    if real.frame_words:
        raise Unfit("the cross products do not fit the registers")
    real.claim(*BANK[len(words) :])


def abs_difference(asm: Msp430, number: Sequence[str], mask: str) -> None:
    """Emits number = |number - the half at FIRST|, with its sign in `mask`."""
    asm.chain(number, [f"@{FIRST}+"] * HALF, subtract=True)
    asm.do("subc", mask, mask)
    complement(asm, number, mask)
    asm.chain(number, [mask] * HALF, subtract=True)
