"""Sums, differences and small multiples modulo p = 2^255 - 19.

Each starts with the top word. The bits from 255 up are folded: multiplied by 19 and added at the
bottom, before the other words are summed. The carries from those then fit into the top word's free
bit, so one pass is enough.
"""

from collections.abc import Callable

from gen.core.listing import blocks
from gen.msp430.machine import Msp430, Words
from gen.msp430.rows import Multiplier

TOP = 15


def split_at_top_bit(asm: Msp430, top: str, above: list[str]) -> None:
    """Moves bit 15 of `top` into `above`, which has room for it and so clears the carry."""
    asm.chain([top, *above], [top, *above])
    asm.op("rrc", top)


def times(asm: Msp430, small: str, constant: int) -> str:
    """Returns a register with constant * small, which must fit one word. Frees `small`."""
    product = asm.load(small)
    for bit in f"{constant:b}"[1:]:
        asm.do("add", product, product)
        if bit == "1":
            asm.do("add", small, product)
    asm.release(small)
    return product


def _scale(
    asm: Msp430,
    out: Words,
    top: list[str],
    folded: list[str],
    low: str,
    high: str,
    start: Callable[[int], str | None],
    adds: bool = False,
) -> None:
    """Stores a small multiple plus an addend, given its `top` words and their `folded` overflow.

    `low` and `high` point to the multiplier's result. `start(i)` starts the multiplication for word
    i, and returns that word's addend. With `adds`, the words below `top` are added to `out`.

    A product's high word is at most 56129, so it has room for carries, and where word 0 has no
    addend, for the second word of `folded`. The last carry of each word stays in the flag.
    """
    carry = folded[0]
    count = TOP + 1 - len(top)
    for i in range(count):
        if addend := start(i):
            asm.chain([carry], [addend], carry=i > 0)
            following = asm.load(f"@{high}")
            asm.chain([following], carry=True)
        else:
            following = folded[1]
            asm.do("add", "&RESHI", following)
        asm.do("add", f"@{low}", carry)
        if adds:
            asm.chain([following], carry=True)
        asm.do("add" if adds else "mov", carry, out[i])
        asm.release(carry)
        carry = following
    asm.chain(top, [carry], carry=True)
    asm.store(top, out + count)
    asm.release(carry, low, high)


def reduce(asm: Msp430, out: Words, wide: Words) -> None:
    """out = low + 38 high."""
    asm.note("the top word, whose overflow from bit 255 up is at most 77")
    asm.do("mov", "#38", "&MPY")
    asm.do("mov", wide[31], "&OP2")
    low, high = asm.load("#RESLO"), asm.load("#RESHI")
    top, excess = asm.load(f"@{low}"), asm.load(f"@{high}")
    asm.chain([top, excess], [wide[TOP]])
    split_at_top_bit(asm, top, [excess])
    folded = times(asm, excess, 19)

    asm.note("the other words")
    lower, upper = asm.load_address(wide), asm.load_address(wide + 16)

    def start(_: int) -> str:
        asm.do("mov", f"@{upper}+", "&OP2")
        return f"@{lower}+"

    _scale(asm, out, [top], [folded], low, high, start)


def times_121666(asm: Msp430, out: Words, a: str, adds: bool = False) -> None:
    """Emits out = 121666 a, or with `adds`, out += 121666 a.

    121666 = 56130 + 2^16, so word i of the multiple is 56130 a[i] + a[i-1].
    """
    asm.note("the top two words, since a carry word can exceed 2^15; 18 bits lie above bit 255")
    low, high = asm.load("#RESLO"), asm.load("#RESHI")
    total = [asm.load(word) for word in (*Words(a, TOP - 2).first(3), "#0")]
    if adds:
        asm.chain(total, (out + (TOP - 1)).first(2))
    asm.do("mov", "#56130", "&MPY")
    for i in (1, 0):
        asm.do("mov", Words(a)[TOP - 1 + i], "&OP2")
        asm.chain(total[i:], ["&RESLO", f"@{high}"])
    top, excess = total[:2], total[2:]
    split_at_top_bit(asm, top[1], excess)
    asm.do("mov", "#19", "&MPY")
    asm.do("mov", excess[1], "&OP2")
    asm.do("mov", "&RESLO", excess[1])
    asm.do("mov", excess[0], "&OP2")
    asm.do("mov", "&RESLO", excess[0])
    asm.do("add", f"@{high}", excess[1])

    asm.note("the other words")
    asm.do("mov", "#56130", "&MPY")
    words: list[str] = []

    def start(i: int) -> str | None:
        if i > 1:
            asm.release(words[i - 2])
        words.append(asm.load(f"@{a}+"))
        asm.do("mov", words[i], "&OP2")
        return words[i - 1] if i else None

    _scale(asm, out, top, excess, low, high, start, adds)


def add_times_121666_by_limbs(asm: Msp430, out: Words, a: str) -> None:
    """Emits out += 121666 a, on the 32-bit multiplier."""
    multiplier, constant = Multiplier(asm, spare_register=True), ["#56130", "#1"]
    asm.note("the top limb; 18 bits lie above bit 255")
    multiplier.hold(constant)
    total = [asm.load(word) for word in multiplier.times(Words(a, TOP - 1).first(2))]
    asm.chain(total, (out + (TOP - 1)).first(2))
    top, carried = total[:2], total[2:]
    split_at_top_bit(asm, top[1], carried)
    multiplier.hold(["#19"])
    asm.copy(carried, multiplier.times(carried)[:2])

    asm.note("the other limbs; out's carry stays in the flag")
    multiplier.hold(constant)
    for i in range(0, TOP - 1, 2):
        results = multiplier.times([f"@{a}+"] * 2)
        asm.chain(carried, results[:2], carry=i > 0)
        following = [asm.load(word) for word in results[2:]]
        asm.chain(following, carry=True)
        asm.chain((out + i).first(2), carried)
        asm.release(*carried)
        carried = following
    asm.chain(top, carried, carry=True)
    asm.store(top, out + (TOP - 1))


def _top_word(asm: Msp430, a: str, b: str, subtract: bool, fold: int) -> tuple[str, str]:
    """Returns a sum's or a difference's top word, and what to add or subtract at the bottom."""
    asm.note("the top word, and the 0 to 3 times its top bit to fold")
    # Below a run of ones, two bits are complemented with #-1, which is shorter than #3.
    ones = subtract and asm.variant.extended
    top, excess = asm.load(a), asm.load("#-1" if ones else "#0")
    asm.chain([top], [b], subtract=subtract)
    asm.op("rlc", excess)
    if subtract:
        # After a subtraction the carry flag means "no borrow", so with bit 15 this gives 3 -
        # excess.
        asm.chain([top, excess], [top, excess])
        asm.do("xor", "#-1" if ones else "#3", excess)
        asm.op("setc")
        asm.op("rrc", top)
    else:
        split_at_top_bit(asm, top, [excess])
    return top, times(asm, excess, fold)


def add_or_subtract(
    asm: Msp430,
    out: Words,
    a: str,
    b: str,
    subtract: bool,
    words: int = TOP + 1,
    fold: int = 19,
    block: int = 3,
) -> None:
    """Emits out = a + b or a - b, in a field where the top bit's weight is `fold` modulo p.

    `fold` must be small. A difference sets that bit instead of clearing it, so it always subtracts
    a multiple of `fold`.
    """
    below = words - 1
    top, folded = _top_word(asm, Words(a)[below], Words(b)[below], subtract, fold)
    terms = {"fold": [folded], "b": [f"@{b}+"] * below}

    asm.note(f"two chains, the multiple of {fold} and b; each block starts with the last one used")
    carries = asm.carries()
    order = ["fold", "b"]
    for part in blocks(below, block):
        total = [asm.load(f"@{a}+") for _ in part]
        for name in order:
            last = part.stop == below
            operand = terms[name][part.start : part.stop]
            asm.chain([*total, top] if last else total, operand, carries.switch(name), subtract)
            if name == "fold":
                asm.release(*operand)
            if last:
                carries.finish()
        order.reverse()
        asm.store(total, out + part.start)
    asm.store([top], out + below)


def add_or_subtract_in_place(asm: Msp430, distance: int, b: str, subtract: bool) -> None:
    """Emits a += b or a -= b, where a starts `distance` words after b.

    The fold is added to b in registers, and one instruction then updates each word in memory.
    """
    top, folded = _top_word(asm, Words(b, distance)[TOP], Words(b)[TOP], subtract, 19)
    carries = asm.carries()
    for part in blocks(TOP + 1, 8):
        loaded = range(part.start, min(part.stop, TOP))
        term = [asm.load(f"@{b}+" if i in loaded else "#0") for i in part]
        asm.chain(term, [] if part.start else [folded], carries.switch("fold"))
        if part.start:
            carries.finish()
        else:
            asm.release(folded)
        a = Words(b, distance - loaded.stop)
        total = [a[i] if i in loaded else top for i in part]
        asm.chain(total, term, carries.switch("a"), subtract)
        asm.release(*term)
    asm.store([top], Words(b, distance))


def conditional_swap(asm: Msp430, a: str, b: str, swap: str, words: int = TOP + 1) -> None:
    """Exchanges a and b if `swap` is 1. It becomes a mask that is 0 in that case."""
    asm.do("and", "#1", swap)
    asm.do("add", "#-1", swap)
    for _ in range(words):
        difference = asm.load(f"@{a}+")
        asm.do("xor", f"@{b}+", difference)
        asm.do("bic", swap, difference)
        asm.do("xor", difference, Words(a)[-1])
        asm.do("xor", difference, Words(b)[-1])
        asm.release(difference)


def conditional_move(
    asm: Msp430, out: str, a: str, mask: str, words: int = TOP + 1, masking: str = "and"
) -> None:
    """Emits out = a if the mask is all ones, or with "bic" if it is zero."""
    difference = asm.take()
    for _ in range(words):
        asm.do("mov", f"@{out}+", difference)
        asm.do("xor", f"@{a}+", difference)
        asm.do(masking, mask, difference)
        asm.do("xor", difference, Words(out)[-1])


def conditional_negate(asm: Msp430, a: Words, mask: str) -> None:
    """Emits a = -a if the mask is all ones. If it is zero, a keeps its value modulo p.

    Modulo p, the complement of a is 37 - a. As in a difference, bit 255 is set to absorb the
    borrow.
    """
    top = asm.load(a[TOP])
    asm.do("xor", mask, top)
    for word in a.first(TOP):
        asm.do("xor", mask, word)
    excess = nonnegative_mask(asm, top)
    asm.do("and", "#19", excess)
    asm.do("and", "#37", mask)
    asm.do("add", mask, excess)
    asm.do("bis", "#0x8000", top)
    asm.chain([*a.first(TOP), top], [excess], subtract=True)
    asm.store([top], a + TOP)


def nonnegative_mask(asm: Msp430, word: str) -> str:
    """Returns a new register that is all ones unless the word's top bit is set."""
    mask = asm.take()
    asm.do("bit", "#0x8000", word)
    asm.do("subc", mask, mask)
    return mask
