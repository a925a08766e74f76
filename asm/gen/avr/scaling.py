"""The ladder's E = AA - BB and W = BB + 121666 E, modulo p = 2^255 - 19, in one pass and in place.

121666 is 254 (256 + 223), so W takes two rows of products. As in field.py, the top bytes go first,
and what they fold is added at the bottom. E's top lends 2 to its other bytes for their borrows.
What is left of the loan is one more digit for W's rows, and then goes back.
"""

import itertools

from gen.avr import field, frames, products, rectangles, schoolbook
from gen.avr.field import P25519
from gen.avr.frames import AT_Y
from gen.avr.machine import PRODUCT, Avr, X, Z
from gen.avr.products import Number
from gen.avr.tracing import Trace
from gen.core import search
from gen.core.search import Choices

_OUTER, _INNER = 254, 223
assert _OUTER * (256 + _INNER) == 121666
# The bytes below the top three, which W's factor of 17 bits needs for its carry.
_LOW = P25519.size - 3
_LOAN = 2


def _top_of_difference(asm: Trace, top: list[int], bb: Number, c: int) -> int:
    """Emits top -= bb, and sets bit 255 by adding 0 to 3 times p. Returns 19 times that count."""
    asm.chain(top, bb, subtract=True)
    count = asm.carry_mask()
    asm.chain([top[-1], count], [top[-1], count])
    asm.do("dec", count)
    asm.do("neg", count)
    asm.do("sec")
    asm.do("ror", top[-1])
    asm.do("mul", c, count)
    return asm.copies(PRODUCT)[0]


def difference_and_multiple(out: Avr, choices: Choices | None = None) -> None:
    """Emits [Z], [Y] = E, W, from [Z], [Y] = AA, BB. Keeps X."""
    asm, choices = Trace(pointers=X), choices or search.winner("avr/scale")
    aa, bb = (asm.input(base, P25519.size) for base in (Z, AT_Y))
    inner, outer, c = map(asm.constant, (_INNER, _OUTER, P25519.c))

    asm.note("E's top three bytes, less the loan")
    e_top = aa[_LOW:]
    e_fold = _top_of_difference(asm, e_top, bb[_LOW:], c)
    asm.chain(e_top, [asm.constant(_LOAN)], subtract=True)
    asm.note("W's top: keep the low 23 bits, and fold the other 18, times 19")
    t = [*products.long_row(asm, [], inner, e_top), asm.cleared()]
    asm.chain(t[1:], e_top)
    w = products.long_row(asm, asm.copies(bb[_LOW:]), outer, t, widths=(3, 2))
    w_top, excess = w[:3], w[3:]
    field.split_at_top_bit(asm, w_top[-1], excess)
    w_fold = schoolbook.add_row(asm, [], c, excess.__getitem__, len(excess), short=True)

    ends = [choices.pick("first block", (3, 4, 5))]
    while ends[-1] < _LOW:
        ends.append(ends[-1] + choices.pick(f"block at {ends[-1]}", (3, 4, 5, 6)))
    ends[-1] = _LOW + 1
    addend, carries = [*bb[:_LOW], *w_top], asm.carries()
    below = [asm.zero]
    t_carry: list[int] = []
    w_carry: list[int] = []
    for start, stop in itertools.pairwise((0, *ends)):
        asm.note(f"bytes {start} to {stop - 1}: E, 479 E, and W")
        e, last = aa[:_LOW][start:stop], stop > _LOW
        if last:
            e.append(asm.constant(_LOAN))
        for chain, operand in (("fold", [] if start else [e_fold]), ("BB", bb[:_LOW][start:stop])):
            asm.chain(e, operand, carries.switch(chain), subtract=True)
            if last:
                carries.finish()
        asm.output(Z, e[: _LOW - start], start)
        carries.switch("mul")
        shifted, name = asm.copies(below + e[:-1]), f"{start}:{stop}"
        *t, t_above = rectangles.row(asm, choices, f"t {name}", shifted, inner, e, t_carry)
        below, t_carry = e[-1:], [t_above]
        if last:
            asm.chain(t_carry, below)
            t += t_carry
        total = asm.copies(addend[start : start + len(t)])
        *w, w_above = rectangles.row(asm, choices, f"W {name}", total, outer, t, w_carry)
        w_carry = [w_above]
        if start == 0:
            asm.chain(w + w_carry, w_fold)
        asm.output(AT_Y, w, start)
        carries.finish()
    asm.chain(w_carry, w_top[-1:])
    asm.output(AT_Y, w_carry, P25519.size - 1)
    # E is completed last: the prover forgets where a complete element came from, which W needs.
    asm.chain(e_top, below)
    asm.output(Z, e_top, _LOW)
    frames.emit_in_place(out, asm, P25519.size, choices)
