"""Inversion by divsteps, in batches of 15, with each matrix applied by the signed multiplier.

f, g, d and e have signed digits of 16 bits, each stored with a bias of 2^15. So what is stored is
also the plain binary form of the number plus 0x8000...8000. The digits of f and g are interleaved
in pairs, as are those of d and e.

No multi-word number is ever shifted. f and g keep the low zero bits that a batch leaves, until
those fill a digit. d and e grow instead, and one product at the end divides by 2^600.
"""

from functools import partial

from gen.msp430.arithmetic import Arithmetic
from gen.msp430.field import nonnegative_mask
from gen.msp430.frames import FIRST, OUT, SECOND, Subroutine, admit_interrupts, kernel
from gen.msp430.machine import SP, Msp430, Variant, Words
from saltpan.catalog.curve25519.inversion import STEPS
from saltpan.spec._field25519 import p

_BATCH, _UNROLLED = 15, 3
_BATCHES = -(-STEPS // _BATCH)
_DIGITS, BIAS = 16, 0x8000
_PAIR_BYTES = 4

# Layout of the argument: d and e have 17 pairs of digits from word 0. f and g have 18 pairs from
# this word, and one spare pair below it.
_FG = 42

# The matrix rows that give the new f and g. The subroutines preserve these registers.
ROWS = (("r4", "r5"), ("r6", "r7"))
MATRIX = (*ROWS[0], *ROWS[1])

BASE, REMAINING, _DELTA = FRAME = Words(SP).first(3)


def transform(asm: Msp430, drop: bool, pauses: bool = False) -> None:
    """Multiplies pairs of digits by the matrix. With `drop`, it stores them one pair lower.

    A row's absolute values sum to at most 2^15, so a carry is within 2^14 + 1 of 0, plus the bias.
    With `pauses`, it admits interrupts after each pair.
    """
    pointer, end = OUT, FIRST
    asm.claim(*MATRIX)
    bias, high = asm.load(f"#{BIAS:#x}"), asm.load("#RESHI")
    carries, digits = [asm.load(bias), asm.load(bias)], [asm.take(), asm.take()]
    out = Words(pointer, -2 if drop else 0)
    again = asm.label()
    for digit in digits:
        asm.do("mov", f"@{pointer}+", digit)
        asm.do("xor", bias, digit)
    for index, (row, carry) in enumerate(zip(ROWS, carries, strict=True)):
        for mode, digit, entry in zip(("&MPYS", "&MACS"), digits, row, strict=True):
            asm.copy([mode, "&OP2"], [digit, entry])
        asm.do("add", "&RESLO", carry)
        asm.copy([out[index - 2], carry], [carry, bias])
        asm.do("addc", f"@{high}", carry)
    if pauses:
        admit_interrupts(asm)
    asm.do("cmp", pointer, end)
    asm.op("jne", again)
    asm.store(carries, out)


def _fold(asm: Msp430) -> None:
    """Brings d and e back within 2^254 + 2^241 of 0. A batch's excess then fits a signed word."""
    asm.claim(*MATRIX)
    asm.do("mov", "#19", "&MPYS")
    for index in range(2):
        *lower, top_place, above = Words(OUT, index).first(2 * _DIGITS + 1)[::2]
        top, excess = asm.load(top_place), asm.load(above)
        asm.note("the top digit becomes -2^14 to 2^14 - 1")
        asm.chain([top, excess], ["#0x4000"], subtract=True)
        asm.do("bit", "#0x8000", top)
        asm.op("rlc", excess)
        asm.do("mov", excess, "&OP2")
        asm.do("bic", "#0x8000", top)
        asm.do("add", "#0x4000", top)
        asm.do("mov", "&SUMEXT", excess)
        asm.chain([*lower, top], ["&RESLO", "&RESHI"] + [excess] * _DIGITS)
        asm.do("mov", top, top_place)
        asm.release(top, excess)


def add_to_each_word(asm: Msp430, word: str, carry: str, out: str, addend: int) -> None:
    """Emits one word of adding a constant to every word. `carry` already includes `addend`."""
    asm.do("add", word, carry)
    asm.copy([out, carry], [carry, f"#{addend:#x}"])
    asm.chain([carry], carry=True)


def _start(asm: Msp430) -> None:
    asm.note("f and g in signed digits; d = 0 and e = 1")
    asm.copy(FRAME, [OUT, f"#{_BATCHES}", "#0"])
    out = Words(asm.load_address(Words(OUT, _FG)))
    carries = [asm.load(f"#{BIAS:#x}") for _ in range(2)]
    counter = asm.load(f"#{_DIGITS}")
    with asm.loop(counter):
        for index, word in enumerate((Words(OUT)[_DIGITS], f"@{OUT}+")):
            add_to_each_word(asm, word, carries[index], out[index], BIAS)
        asm.do("add", f"#{_PAIR_BYTES}", out.base)
    asm.store(carries, out)
    asm.copy(Words(OUT, -_DIGITS).first(2), [f"#{BIAS:#x}", f"#{BIAS + 1:#x}"])
    asm.release(OUT, out.base, counter)


def _zeros(asm: Msp430) -> str:
    """Returns a register with the count of low zero bits in f and g: 15 per batch, modulo 16."""
    zeros = asm.load(REMAINING)
    asm.do("add", f"#{-_BATCHES % 16}", zeros)
    asm.do("and", "#15", zeros)
    return zeros


def _low_bits(asm: Msp430) -> list[str]:
    """Returns the low 15 bits of f and of g. The second digit's bias, in bit 31, is above them."""
    low = [asm.take(), asm.take()]
    base = asm.load(BASE)
    high = [asm.load(word) for word in Words(base, _FG + 2).first(2)]
    asm.copy(low, Words(base, _FG).first(2))
    for number in zip(low, high, strict=True):
        asm.chain(number, [f"#{BIAS:#x}"], subtract=True)
    zeros = _zeros(asm)
    with asm.unless("jeq"), asm.loop(zeros):
        for number in zip(low, high, strict=True):
            asm.shift_right(number, 1, top_bit_clear=True)
    asm.release(base, zeros, *high)
    return low


def steps(asm: Msp430, f: str, g: str, batch: int = _BATCH, unrolled: int = _UNROLLED) -> None:
    """Emits one batch of divsteps, and leaves the negated transition matrix in MATRIX.

    Negating it negates all four numbers, and changes no later step. It makes the entries fit a
    signed word: they can reach 2^15, but -2^15 would need a column of zeros.
    """
    asm.copy(MATRIX, ["#-1", "#0", "#0", "#-1"])
    delta, sign_bit = asm.load(_DELTA), asm.load("#0x8000")
    counter = asm.load(f"#{batch // unrolled}")
    even, swap, term = asm.take(), asm.take(), asm.take()
    with asm.loop(counter):
        for _ in range(unrolled):
            asm.note("a step; the register has delta - 1/2")
            for bit, number, mask in (("#1", g, even), (sign_bit, delta, swap)):
                asm.do("bit", bit, number)
                asm.do("subc", mask, mask)
            asm.do("bic", even, swap)
            asm.do("xor", swap, delta)
            asm.do("add", "#1", delta)
            for upper, lower in ((f, g), *zip(*ROWS, strict=True)):
                asm.do("mov", upper, term)
                asm.do("bic", even, term)
                asm.do("xor", swap, term)
                asm.do("sub", swap, term)
                asm.do("add", term, lower)
                asm.do("mov", lower, term)
                asm.do("and", swap, term)
                asm.do("add", term, upper)
                if upper == f:
                    asm.op("rra", g)
                else:
                    asm.op("rla", upper)
    asm.do("mov", delta, _DELTA)
    asm.release(f, g, delta, sign_bit, counter, even, swap, term)


def _point_at(asm: Msp430, start: int, most: int) -> None:
    """Turns a count of pairs in FIRST into the arguments of a transform. All of this is public."""
    asm.do("cmp", f"#{most}", FIRST)
    with asm.unless("jl"):
        asm.do("mov", f"#{most}", FIRST)
    asm.do("mov", BASE, OUT)
    if start:
        asm.do("add", f"#{2 * start}", OUT)
    for addend in (FIRST, FIRST, OUT):
        asm.do("add", addend, FIRST)


def _finish(asm: Msp430, shared: Arithmetic) -> None:
    asm.note("d + p: the bias is removed by adding its complement and 1")
    (base,) = asm.claim(OUT)
    asm.do("mov", BASE, base)
    out, digits = asm.load(base), asm.load(base)
    carry, counter = asm.load(f"#{BIAS - 19:#x}"), asm.load(f"#{_DIGITS}")
    with asm.loop(counter):
        add_to_each_word(asm, f"@{digits}", carry, Words(out)[0], BIAS - 1)
        asm.do("add", f"#{_PAIR_BYTES}", digits)
        asm.do("add", "#2", out)
    asm.do("xor", "#0x8000", Words(out)[-1])
    factor = pow(2, -_BATCH * _BATCHES, p)
    asm.copy(Words(out).first(_DIGITS), [f"#{factor >> 16 * i & 0xFFFF}" for i in range(_DIGITS)])

    asm.note("f is 1 or -1, unless d is 0. With the bias, the top bit is set for 1")
    asm.do("mov", nonnegative_mask(asm, Words(base)[_FG]), FIRST)
    shared.negate.call(asm)
    asm.copy([OUT, FIRST, SECOND], [BASE, OUT, OUT])
    asm.do("add", f"#{2 * _DIGITS}", SECOND)
    shared.mul.call(asm)


def _invert(
    asm: Msp430, shared: Arithmetic, keep: Subroutine, drop: Subroutine, fold: Subroutine
) -> None:
    _start(asm)
    with asm.loop(REMAINING):
        asm.raw("#if defined(SALTPAN_WATCHDOG)")
        asm.op("call", "#SALTPAN_WATCHDOG")
        asm.raw("#endif")
        asm.claim(*MATRIX)
        f, g = _low_bits(asm)
        steps(asm, f, g)

        asm.note("f and g: only the digits that the remaining steps and f's final sign depend on")
        asm.do("mov", REMAINING, FIRST)
        asm.do("add", "#1", FIRST)
        _point_at(asm, _FG, _DIGITS + 1)
        asm.release(_zeros(asm))
        asm.op("jeq", "7f")
        drop.call(asm)
        with asm.unless("jmp"):
            asm.raw("7:")
            keep.call(asm)

        asm.note("d and e, which grow by a digit in each batch until they need folding")
        asm.do("mov", f"#{_BATCHES + 1}", FIRST)
        asm.do("sub", REMAINING, FIRST)
        _point_at(asm, 0, _DIGITS)
        keep.call(asm)
        asm.do("cmp", f"#{_BATCHES + 1 - _DIGITS}", REMAINING)
        with asm.unless("jge"):
            asm.do("mov", BASE, OUT)
            fold.call(asm)
    _finish(asm, shared)


def kernels(variant: Variant, shared: Arithmetic) -> list[str]:
    guarded = partial(Subroutine, variant, guarded=True)
    keep = guarded("gcd_transform", 2, partial(transform, drop=False))
    drop = guarded("gcd_transform_down", 2, partial(transform, drop=True))
    fold = guarded("gcd_fold_both", 1, _fold)
    invert = partial(_invert, shared=shared, keep=keep, drop=drop, fold=fold)
    about = "Multiplies the pairs of digits from r12 up to r13 by the matrix in r4 to r7"
    return [
        keep.text(f"{about}, which gives one more pair. Preserves only the matrix."),
        drop.text(f"{about}, and moves them down by one pair. Preserves only the matrix."),
        fold.text("Reduces the 17 pairs of digits at r12 to 16, modulo p. Saves no registers."),
        kernel(variant, "fe25519_gcd", invert, len(FRAME), multiplies=False),
    ]
