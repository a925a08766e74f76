"""The ladder's E = AA - BB and W = BB + 121666 E, modulo p = 2^255 - 19, in one pass and in place.

121666 is 254 (256 + 223), so W takes two rows of products. As in field.py, the top bytes show in
advance how many times p to add or subtract. The rest is then computed modulo 2^256, where an odd
multiple of p flips bit 255.
"""

import itertools

from gen.avr import frames, products, rectangles
from gen.avr.field import P25519
from gen.avr.frames import AT_Y
from gen.avr.machine import PRODUCT, Avr, X, Z
from gen.avr.tracing import Trace
from gen.core import search
from gen.core.search import Choices

_A24 = 121666
_OUTER, _INNER = 254, 223
assert _OUTER * (256 + _INNER) == _A24


def _folds(asm: Trace) -> tuple[int, list[int], int]:
    """Returns what to subtract from E, what to add to W, and the mask that flips E's top byte.

    The T flag says whether to flip W's.
    """
    top, bb = (asm.input(base, P25519.size)[-3:] for base in (Z, AT_Y))
    asm.note("E's top three bytes, with bit 255 set by adding 0 to 3 times p")
    asm.chain(top, bb, subtract=True)
    count, [flip] = asm.carry_mask(), asm.copies(top[-1:])
    asm.chain([top[-1], count], [top[-1], count])
    asm.do("dec", count)
    asm.do("neg", count)
    asm.do("sec")
    asm.do("ror", top[-1])
    asm.do("eor", flip, top[-1])
    c = asm.constant(P25519.c)
    asm.do("mul", c, count)
    [e_fold] = asm.copies(PRODUCT[:1])

    asm.note("those less 1 give W / 2^248 from below; what is left out is less than 80")
    asm.do("sec")
    asm.chain(top, carry=True, subtract=True)
    shifted = [*asm.copies(top), asm.cleared()]
    estimate = products.long_row(asm, [], asm.constant(_A24 >> 8 & 0xFF), top)[1:]
    asm.chain(shifted, estimate)
    asm.do("mul", asm.constant(_A24 & 0xFF), top[-1])
    asm.chain(PRODUCT, bb[-1:])
    asm.chain(shifted, PRODUCT)
    asm.note("fold its bits above 254, times 19, which is below 2^23")
    asm.immediate("bst", shifted[0], 7)
    asm.chain(shifted, shifted)
    return e_fold, products.long_row(asm, [], c, shifted[1:])[:3], flip


def difference_and_multiple(out: Avr, choices: Choices | None = None) -> None:
    """Emits [Z], [Y] = E, W, from [Z], [Y] = AA, BB. Keeps X."""
    asm, choices = Trace(pointers=X), choices or search.winner("avr/scale")
    e_fold, w_fold, flip = _folds(asm)
    aa, bb = (asm.input(base, P25519.size) for base in (Z, AT_Y))
    inner, outer, carries = asm.constant(_INNER), asm.constant(_OUTER), asm.carries()

    ends = [choices.pick("first block", (3, 4, 5))]
    while ends[-1] < P25519.size:
        width = choices.pick(f"block at {ends[-1]}", (4, 3, 5, 6, 7))
        ends.append(min(ends[-1] + width, P25519.size))
    below: list[int] = []
    t_carry: list[int] = []
    w_carry: list[int] = []
    for start, stop in itertools.pairwise((0, *ends)):
        asm.note(f"bytes {start} to {stop - 1}: E, 479 E, and W")
        e, last = aa[start:stop], stop == P25519.size
        asm.chain(e, [] if start else [e_fold], carries.switch("fold"), subtract=True)
        if last:
            carries.finish()
        asm.chain(e, bb[start:stop], carries.switch("BB"), subtract=True)
        if last:
            carries.finish()
            asm.do("eor", e[-1], flip)
        asm.output(Z, e, start)
        carries.switch("mul")
        shifted = asm.copies([*(below or [asm.zero]), *e[:-1]])
        *t, t_above = rectangles.row(asm, choices, f"t {start}:{stop}", shifted, inner, e, t_carry)
        addend = asm.copies(bb[start:stop])
        *w, w_above = rectangles.row(asm, choices, f"W {start}:{stop}", addend, outer, t, w_carry)
        below, t_carry, w_carry = e[-1:], [t_above], [w_above]
        if start == 0:
            asm.chain(w + w_carry, w_fold)
        if last:
            asm.do("eor", w[-1], asm.t_flag_at(7))
        asm.output(AT_Y, w, start)
        carries.finish()
    frames.emit_in_place(out, asm, P25519.size, choices)
