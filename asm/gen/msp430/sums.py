"""Sums and differences in the fields of any size. R is 2^bits, and the fold is R - p."""

from gen.core.listing import blocks
from gen.fields import Field
from gen.msp430 import tuning
from gen.msp430.folds import InterleavedSum, carry_mask, fold_carry, term_of, words_of
from gen.msp430.machine import Words
from gen.msp430.tracing import Trace


def add_or_subtract(
    asm: Trace, field: Field, out: Words, a: Words, b: Words, subtract: bool
) -> None:
    """Emits out = a + b or a - b, and folds the carry twice.

    After a second overflow the value is within the fold of 0 or R, so only its low words change.
    """
    total: list[str] = []
    for i in range(field.bits // 16):
        word = asm.load(a[i])
        asm.chain([word], [b[i]], i > 0, subtract)
        total += asm.moved_to([word], out + i)
    asm.note("add or subtract the fold, if that overflowed")
    fold_carry(asm, field, total, subtract)
    asm.note("and again")
    fold_carry(asm, field, total[: len(words_of(2 * field.fold))], subtract)


def add_or_subtract_256(asm: Trace, out: Words, a: Words, b: Words, subtract: bool) -> None:
    """Emits P-256's sum or difference in one pass.

    R - p is about 2^224, so the top words are enough to decide the multiple of p to correct by.

    Take t, the sum of the top three words plus 1, or their difference minus 1. In units of 2^208, t
    is within 1 of the whole sum, or up to 2 below the whole difference, and p is just over 2^48 -
    2^16. So if t overflows 48 bits, correcting by p is safe, and if not, no correction is needed.
    The same test on t with the fold's 2^16 applied decides a second correction.
    """
    asm.note("k, the multiple of p to correct by, from the top three words")
    top = [asm.load(word) for word in (a + 13).first(3)]
    asm.do("bic" if subtract else "bis", "#1", "r2")
    asm.chain(top, (b + 13).first(3), carry=True, subtract=subtract)
    mask = carry_mask(asm, subtract)
    k = asm.load(mask)
    asm.do("and", "#1", k)
    asm.chain(top[1:], [k], subtract=subtract)
    if subtract:
        asm.do("sub", carry_mask(asm, subtract), k)
    else:
        asm.chain([k], carry=True)

    asm.note("b, and k times the fold, 2^224 - 2^192 - 2^96 + 1")
    minus_k = asm.load("#0")
    asm.do("sub", k, minus_k)
    less_one, k_less_one = asm.load(minus_k), asm.load(k)
    for word in (less_one, k_less_one):
        asm.do("add", mask, word)
    fold = [k, *["#0"] * 5, minus_k, *[mask] * 5, less_one, mask, k_less_one]
    total = InterleavedSum(asm, lambda part: [asm.load(a[i]) for i in part], 16, top=None)
    total.terms = [term_of(0, subtract, number, len(number)) for number in (b.first(16), fold)]
    for part in blocks(16, tuning.block_for_sum_256(asm.variant)):
        total.extend(part)
        asm.moved_to(total.words[part.start :], out + part.start)
