"""Products modulo p = 2^255 - 19, with the reduction merged into Karatsuba's top level.

With karatsuba.py's names, x = 2^128 and so x^2 = 38. Let T = L1 + H0 and U = L0 + 38 H1. Then

    a b = (U + 38 (T -+ M1)) + x (U + T -+ M0),

and the 512-bit product is never formed. The two outer brackets are called low and high.

These subroutines take the C arguments, save no registers, and share one frame at Y.
"""

import itertools
from collections.abc import Mapping
from functools import partial

from gen.avr import frames, karatsuba, products128, rectangles
from gen.avr.calls import FIRST, OUT, SECOND, Part, Subroutine
from gen.avr.field import P25519
from gen.avr.frames import AT_Y
from gen.avr.machine import PRODUCT, Avr, Pointer, X, Y, Z
from gen.avr.tracing import Trace
from gen.core import search
from gen.core.listing import halves
from gen.core.search import Choices

# The frame begins with |low half - high half| of the last factor, and its sign, which the next
# product can reuse. Five bytes for the calling kernel's variables follow.
_SIGN, VARIABLES, _M = 16, 17, 22
# Between M and L are the mask that says to subtract M, and the address of the result.
_MASK, _RESULT = 32, 33
_L = _M + 35
FRAME = _L + 64
MUL_SAME_FACTOR, _MUL_KNOWN_FACTOR = "saltpan_avr_mul_again", "saltpan_avr_mul_known"
FACTOR_BYTES = 17

# The ways to split the 16 columns into blocks that are processed together.
_SPLITS = [
    split
    for count in (4, 3, 5, 6)
    for split in itertools.product((4, 5, 3, 6, 2), repeat=count)
    if sum(split) == 16 and all(b <= a + 1 for a, b in itertools.pairwise(split))
]


def reduce_halves(out: Avr, choices: Choices, squaring: bool, arriving: Mapping[int, int]) -> None:
    """X[0..31] = the product, from L and H at Y, and M at Z. `arriving` has H's bytes in registers.

    To subtract M, it adds the complements of both halves: -x M = x ~M - 37 x (mod p). As
    L + H >= M, L1 + H1 - M1 >= -1, so low is then at least 38 (x - 2). Its carry into high is
    therefore at least 37.
    """
    asm = Trace(pointers=X)
    low_product, high_product = halves(asm.input(AT_Y, 64))
    for offset, register in arriving.items():
        high_product[offset] = asm.arrived(register)
    (l0, l1), (h0, h1) = halves(low_product), halves(high_product)
    *middle, mask = asm.input(Z, _MASK + 1)
    m0, m1 = halves(middle)
    k, carries = asm.constant(2 * P25519.c), asm.carries()

    def signed(byte: int) -> int:
        [byte] = asm.copies([byte])
        if squaring:
            asm.do("com", byte)
        else:
            asm.do("eor", byte, mask)
        return byte

    def add_middle(total: list[int], part: list[int], carry: bool) -> None:
        """A square subtracts, with a borrow at the start, and so needs no complements."""
        if squaring and not carry:
            asm.do("sec")
        for index, (register, byte) in enumerate(zip(total, part, strict=True)):
            operand = byte if squaring else signed(byte)
            asm.step(register, operand, squaring or carry or index > 0, squaring)

    def fold() -> list[int]:
        asm.note("high's top column, at most 42 * 255; the others will add less than 128 to it")
        asm.do("mul", k, h1[-1])
        top = asm.copy_two(PRODUCT)
        for term in (l0, l1, h0):
            asm.chain(top, term[-1:])
        asm.chain(top, [signed(m0[-1])])
        asm.note("fold its bits above 254, times 19; the T flag says to flip bit 255 later")
        asm.immediate("bst", top[0], 7)
        asm.chain(top, top)
        asm.do("mul", asm.constant(P25519.c), top[1])
        return asm.copy_two(PRODUCT)

    high: list[int] = []
    u_carry: list[int] = []
    low_carry: list[int] = []
    ends = itertools.accumulate(choices.pick("blocks", _SPLITS), initial=0)
    for block in itertools.starmap(range, itertools.pairwise(ends)):
        asm.note(f"columns {block.start} to {block[-1]}: low, and U + T")
        part, last = slice(block.start, block.stop), block.stop == 16
        carries.switch("mul")
        row = partial(rectangles.row, asm, choices)
        *u, above = row(f"U {block}", asm.copies(l0[part]), k, h1[part], u_carry)
        u_carry = [above]
        carries.finish()
        t = asm.copies(l1[part])
        asm.chain(t, h0[part], carries.switch("T"))
        if last:
            wraps = asm.cleared() if squaring else asm.copies([mask])[0]
            asm.do("adc", wraps, asm.zero)
            carries.finish()
        v = asm.copies(t)
        add_middle(v, m1[part], carries.switch("M"))
        if last:
            asm.step(wraps, asm.zero, True, squaring)
            carries.finish()
        asm.chain(t, u, carries.switch("high"))
        high += t
        if last:
            carries.finish()
        carries.switch("mul")
        *low, above = row(f"low {block}", u, k, v, low_carry)
        low_carry = [above]
        if block.start == 0:
            asm.chain(low + low_carry, fold())
        asm.output(X, low, block.start)

    asm.note("high gets low's carry, which is below 160, and M0")
    asm.do("mul", k, wraps)
    asm.chain(low_carry, [0])
    asm.chain(low_carry, u_carry)
    if squaring:
        asm.do("inc", *low_carry)
    else:
        asm.chain(low_carry, [mask], subtract=True)
    asm.chain(high, low_carry)
    add_middle(high, m0, False)
    asm.do("eor", high[-1], asm.t_flag_at(7))
    asm.output(X, high, 16)
    frames.emit_in_place(out, asm, 64, choices)


def finish(asm: Avr, squaring: bool, arriving: Mapping[int, int]) -> None:
    asm.do("movw", Z, Y)
    asm.advance(Z, _M - _L)
    Pointer(asm, Z).read(_RESULT, [X, X + 1])
    reduce_halves(
        asm, search.winner("avr/reduce_sqr" if squaring else "avr/reduce_mul"), squaring, arriving
    )
    asm.advance(Y, -_L)


def reduction() -> Subroutine:
    about = "Reduces a product (mod p), and moves Y from L back to the frame's start."
    return Subroutine("reduce", about, partial(finish, squaring=False, arriving={}), X, Z)


def call_with_known_factor(asm: Avr, offset: int) -> None:
    """Calls the product, for a second factor that `prepare_factor` has seen."""
    Pointer(asm, Y).write(_M + _RESULT, [OUT, OUT + 1])
    asm.do("movw", X, Y)
    asm.advance(X, offset)
    Pointer(asm, X).read(0, [OUT])
    asm.op("call", _MUL_KNOWN_FACTOR)


def prepare_factor(asm: Avr, offset: int) -> None:
    """Keeps what a product needs of the factor at Z, in FACTOR_BYTES at this offset from Y."""
    asm.advance(Y, offset + 1)
    karatsuba.difference256(asm)
    asm.op("st", "-Y", f"r{karatsuba.SIGN}")
    asm.advance(Y, -offset)


def multiply(asm: Avr, difference: Part, half_product: Subroutine, reduce: Part) -> None:
    """Emits a product modulo p.

    A caller may enter at MUL_SAME_FACTOR if its second factor is the same as the last product's.
    """
    frame, sign = Pointer(asm, Y), karatsuba.SIGN
    asm.do("movw", Z, SECOND)
    difference(asm)
    frame.write(_SIGN, [sign])
    asm.raw(f"{MUL_SAME_FACTOR}:")

    asm.note("256 bits: keep the other difference in L's space, and the addresses in H's")
    frame.write(_M + _RESULT, [OUT, OUT + 1])
    frame.read(_SIGN, [OUT])
    asm.do("movw", X, Y)
    asm.raw(f"{_MUL_KNOWN_FACTOR}:")
    asm.advance(Y, _L)
    frame.write(32, [FIRST, FIRST + 1, SECOND, SECOND + 1])
    asm.do("movw", Z, FIRST)
    difference(asm)
    asm.do("eor", sign, OUT)
    asm.do("com", sign)
    asm.do("movw", Z, Y)
    asm.advance(Y, _M - _L)
    frame.write(_MASK, [sign])
    half_product.call(asm)

    asm.advance(Y, _L - _M)
    frame.read(32, [X, X + 1, Z, Z + 1])
    half_product.call(asm)
    frame.read(32, [X, X + 1, Z, Z + 1])
    for pair, step in ((X, 16), (Z, 16), (Y, 32)):
        asm.advance(pair, step)
    half_product.call(asm, storing=False)
    asm.advance(Y, -32)
    reduce(asm)


def _square_halves(asm: Avr, low_square: Part, high_square: Part) -> None:
    """Computes L and H. Y points to the frame before, and to L afterwards."""
    asm.note("256 bits: L and H")
    asm.advance(Y, _L)
    low_square(asm)
    asm.advance(Y, 32)
    asm.advance(Z, 16)
    high_square(asm)
    asm.advance(Y, -32)


def square_of_difference(asm: Avr, choices: Choices) -> None:
    """Computes a square's M, while the difference of the halves at Z is in registers."""
    trace = Trace()
    difference, high = halves(trace.input(Z, 32))
    sign = karatsuba.abs_difference(trace, difference, high, None)
    trace.output(AT_Y, [*difference, sign])
    products128.square_into(trace, choices, difference, _M)
    frames.emit_in_place(asm, trace, 0, choices)


def inline_square(asm: Avr, half_square: Part) -> None:
    """Emits the `fast` square."""
    Pointer(asm, Y).write(_M + _RESULT, [OUT, OUT + 1])
    asm.do("movw", Z, FIRST)
    square_of_difference(asm, search.winner("avr/sqr_middle"))
    _square_halves(asm, half_square, partial(products128.square, kept=products128.KEPT))
    finish(asm, squaring=True, arriving=asm.unstored)


def small_square(asm: Avr, difference: Part, half_square: Part, reduce: Part) -> None:
    """Emits the `small` square.

    It calls the product's reduction, with the mask set to subtract M.
    """
    frame = Pointer(asm, Y)
    asm.do("movw", Z, FIRST)
    difference(asm)
    frame.write(_SIGN, [karatsuba.SIGN])
    asm.immediate("ldi", FIRST, 0xFF)
    frame.write(_M + _MASK, [FIRST, OUT, OUT + 1])
    _square_halves(asm, half_square, half_square)
    asm.advance(Y, _M - _L)
    asm.do("movw", Z, Y)
    asm.advance(Z, -_M)
    half_square(asm)
    asm.advance(Y, _L - _M)
    reduce(asm)
