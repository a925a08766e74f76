"""Inversion modulo any odd m, in batches of 14 divsteps, with the biased digits of inversion.py.

Each matrix is followed by a division by 2^16, which is two bits too many. So f and g are stored
times 2^s, where s falls by 2 in each batch; and e starts as 4 to the number of batches. d and e
gain a multiple of m within 2^15 m of zero, which makes their division exact. As they are also
quartered, they end within m of zero.

Each pair of digits of d and e is followed by a signed digit of m, with no bias. The three products
of a column sum to within 2^29 + 2^30 of zero.

The smaller curves use it too. So that it delays no interrupt for longer than their products do, it
admits interrupts after each column.
"""

from functools import partial

from gen.msp430 import inversion
from gen.msp430.frames import FIRST, OUT, Subroutine, admit_interrupts, kernel
from gen.msp430.inversion import BASE, BIAS, FRAME, MATRIX, REMAINING, ROWS, add_to_each_word
from gen.msp430.machine import Msp430, Variant, Words
from saltpan.catalog.weierstrass.inversion import STEPS

_BATCH, _UNROLLED = 14, 2
_BATCHES = -(-STEPS // _BATCH)
_FIRST_SHIFT = 96
_LAST_SHIFT = _FIRST_SHIFT - 2 * _BATCHES
# The words of a number. It has one more digit.
_WORDS = 16
_BIAS = f"#{BIAS:#x}"

# Offsets in words. m is moved to the start of r. The factor is moved to just below the digits of
# d, e and m, where it ends a spare column. f and g have a spare pair below them too.
_M, _FACTOR, _D, _F = 16, 32, 19, 82


def _products(asm: Msp430, digits: list[str], row: tuple[str, ...]) -> None:
    for mode, digit, entry in zip(("&MPYS", "&MACS", "&MACS"), digits, row, strict=False):
        asm.copy([mode, "&OP2"], [digit, entry])


def _transform_modulo_m(asm: Msp430) -> None:
    pointer, end = OUT, FIRST
    asm.claim(*MATRIX)
    multiples, carries, digits = ([asm.take(), asm.take()] for _ in range(3))
    asm.note("the multiples of m, from the lowest digits")
    asm.copy(digits, Words(pointer).first(2))
    asm.bitwise("xor", digits, [_BIAS] * 2)
    for row, multiple in zip(ROWS, multiples, strict=True):
        _products(asm, digits, row)
        asm.copy(["&MPYS", "&OP2", multiple], ["&RESLO", Words(pointer)[-1], "&RESLO"])
    asm.copy(carries, [_BIAS] * 2)
    again = asm.label()
    asm.copy(digits, [f"@{pointer}+"] * 2)
    asm.bitwise("xor", digits, [_BIAS] * 2)
    for index, (row, multiple, carry) in enumerate(zip(ROWS, multiples, carries, strict=True)):
        _products(asm, [*digits, f"@{pointer}"], (*row, multiple))
        asm.do("add", "&RESLO", carry)
        asm.copy([Words(pointer)[index - 5], carry], [carry, _BIAS])
        asm.do("addc", "&RESHI", carry)
    admit_interrupts(asm)
    asm.do("add", "#2", pointer)
    asm.do("cmp", pointer, end)
    asm.op("jne", again)
    asm.store(carries, Words(pointer, -3))


def _start(asm: Msp430) -> None:
    asm.note("f = m and g = a; m takes the place of a")
    asm.copy(FRAME, [OUT, f"#{_BATCHES}", "#0"])
    factor = asm.load(Words(OUT)[_FACTOR])
    out = Words(asm.load_address(Words(OUT, _F + 2 * (_FIRST_SHIFT // 16))))
    carries, counter = [asm.load(_BIAS), asm.load(_BIAS)], asm.load(f"#{_WORDS}")
    with asm.loop(counter):
        for index, word in enumerate((Words(OUT)[_M], Words(OUT)[0])):
            add_to_each_word(asm, word, carries[index], out[index], BIAS)
        asm.do("mov", Words(OUT)[_M], Words(OUT)[0])
        asm.do("add", "#2", OUT)
        asm.do("add", "#4", out.base)
    asm.store(carries, out)

    asm.note("d = e = 0, and the digits of m; then e gets its one bit")
    asm.copy([OUT, out.base, counter], [BASE, OUT, f"#{_WORDS}"])
    asm.do("add", f"#{2 * _D}", out.base)
    asm.do("mov", factor, out[-1])
    carry = asm.load(_BIAS)
    with asm.loop(counter):
        asm.copy(out.first(2), [_BIAS] * 2)
        add_to_each_word(asm, f"@{OUT}+", carry, out[2], BIAS)
        asm.do("xor", _BIAS, out[2])
        asm.do("add", "#6", out.base)
    asm.do("xor", _BIAS, carry)
    asm.copy(out.first(3), [_BIAS, _BIAS, carry])
    column, bit = divmod(2 * _BATCHES, 16)
    asm.do("mov", f"#{BIAS + (1 << bit):#x}", out[3 * (column - _WORDS) + 1])
    asm.release(OUT, out.base, counter, carry, factor)


def _shift(asm: Msp430, register: str) -> None:
    """Sets a register to s / 2, which is public."""
    asm.do("mov", REMAINING, register)
    asm.do("add", f"#{_LAST_SHIFT // 2}", register)


def _point_at_f(asm: Msp430, register: str) -> None:
    """Points to the lowest pair of digits that is not zero."""
    _shift(asm, register)
    asm.op("rra", register)
    asm.do("bic", "#3", register)
    asm.do("add", BASE, register)
    asm.do("add", f"#{2 * _F}", register)


def _low_bits(asm: Msp430) -> list[str]:
    """Returns the low 14 bits of f and of g. The second digit's bias, in bit 31, is above them."""
    low, high, pointer = [asm.take(), asm.take()], [asm.take(), asm.take()], asm.take()
    _point_at_f(asm, pointer)
    asm.copy([*low, *high], [f"@{pointer}+"] * 4)
    for number in zip(low, high, strict=True):
        asm.chain(number, [_BIAS], subtract=True)
    _shift(asm, pointer)
    asm.do("and", "#7", pointer)
    with asm.unless("jeq"), asm.loop(pointer):
        for number in zip(low, high, strict=True):
            asm.shift_right(number, 2, top_bit_clear=True)
    asm.release(pointer, *high)
    return low


def _finish(asm: Msp430) -> None:
    asm.note("f d, without the bias: f is 1 or -1, unless d is 0")
    out = asm.load(BASE)
    digits, mask, word = asm.load_address(Words(out, _D)), asm.take(), asm.take()
    asm.do("bit", f"#{2 << _LAST_SHIFT}", Words(out)[_F])
    asm.do("subc", mask, mask)
    asm.do("xor", "#-1", mask)
    addend, counter = asm.load(f"#{BIAS - 1:#x}"), asm.load(f"#{_WORDS + 1}")
    asm.do("sub", mask, addend)
    carry = asm.load(addend)
    asm.do("add", "#1", carry)
    with asm.loop(counter):
        asm.do("mov", f"@{digits}", word)
        asm.do("xor", mask, word)
        asm.do("add", carry, word)
        asm.copy([Words(digits)[0], carry], [word, addend])
        asm.chain([carry], carry=True)
        asm.do("add", "#6", digits)

    asm.note("the top word is its sign: r[0] = that number, plus m if it is negative")
    asm.copy([mask, carry, counter], [word, "#0", f"#{_WORDS}"])
    asm.do("sub", f"#{6 * (_WORDS + 1)}", digits)
    with asm.loop(counter):
        asm.do("and", mask, Words(out)[0])
        asm.do("add", "#-1", carry)
        asm.do("addc", f"@{digits}", Words(out)[0])
        asm.do("mov", "#0", carry)
        asm.chain([carry], carry=True)
        asm.do("add", "#2", out)
        asm.do("add", "#6", digits)


def _invert(asm: Msp430, exact: Subroutine, modular: Subroutine) -> None:
    _start(asm)
    with asm.loop(REMAINING):
        asm.raw("#if defined(SALTPAN_WATCHDOG)")
        asm.op("call", "#SALTPAN_WATCHDOG")
        asm.raw("#endif")
        asm.claim(*MATRIX)
        f, g = _low_bits(asm)
        inversion.steps(asm, f, g, _BATCH, _UNROLLED)

        asm.note("f and g: a digit for each batch that is left, and one more")
        _point_at_f(asm, OUT)
        asm.do("mov", REMAINING, FIRST)
        asm.do("cmp", f"#{_WORDS}", FIRST)
        with asm.unless("jl"):
            asm.do("mov", f"#{_WORDS}", FIRST)
        for addend in ("#1", FIRST, FIRST, OUT):
            asm.do("add", addend, FIRST)
        exact.call(asm)

        asm.copy([OUT, FIRST], [BASE, OUT])
        asm.do("add", f"#{2 * _D}", OUT)
        asm.do("add", f"#{2 * (_D + 3 * (_WORDS + 1))}", FIRST)
        modular.call(asm)
    _finish(asm)


def kernels(variant: Variant) -> list[str]:
    guarded = partial(Subroutine, variant, guarded=True)
    exact = guarded("invert_exact", 2, partial(inversion.transform, drop=True, pauses=True))
    modular = guarded("invert_modular", 2, _transform_modulo_m)
    about = (
        "Multiplies the digits from r12 up to r13 by the matrix in r4 to r7{}, and moves them down"
        " by one column. Preserves only the matrix."
    )
    invert = partial(_invert, exact=exact, modular=modular)
    return [
        exact.text(about.format("")),
        modular.text(about.format(", modulo m")),
        kernel(variant, "invert256", invert, len(FRAME), multiplies=False),
    ]
