"""The X25519 step's actions, of which all but the products and squares are inline."""

from gen.msp430 import field
from gen.msp430.arithmetic import BLOCK
from gen.msp430.calls import ELEMENT_WORDS, ArrayCalls
from gen.msp430.frames import FIRST, OUT, SECOND, guard
from gen.msp430.machine import Words


class Inlined(ArrayCalls):
    """Each operand is the number of an element's first word in the array."""

    def add_or_subtract(self, out: int, a: int, b: int, subtract: bool) -> None:
        if out == a:
            pointer = self.nearest(b)
            self.point({pointer: b})
            field.add_or_subtract_in_place(self.inlined(pointer), a - b, pointer, subtract)
            self.at = {pointer: b + field.TOP}
            return
        self.point({FIRST: a, SECOND: b})
        # The stores are indexed, so any pointer into the array will do.
        base = self.at.get(OUT, a)
        self.point({OUT: base})
        inner = self.inlined(OUT, FIRST, SECOND)
        field.add_or_subtract(inner, Words(OUT, out - base), FIRST, SECOND, subtract, block=BLOCK)
        self.at = {OUT: base, FIRST: a + field.TOP, SECOND: b + field.TOP}

    def move(self, out: int, a: int, mask: str, inverted: bool) -> None:
        self.point({OUT: out, FIRST: a})
        inner = self.inlined(OUT, FIRST)
        masking = "bic" if inverted else "and"
        field.conditional_move(inner, OUT, FIRST, inner.load(mask), masking=masking)
        self.at = {OUT: out + ELEMENT_WORDS, FIRST: a + ELEMENT_WORDS}

    def add_times_121666(self, out: int, a: int) -> None:
        self.point({FIRST: a})
        base = self.at.get(OUT, a)
        self.point({OUT: base})
        inner = self.inlined(OUT, FIRST)
        with guard(inner):
            if inner.variant.limb == 1:
                field.times_121666(inner, Words(OUT, out - base), FIRST, adds=True)
            else:
                field.add_times_121666_by_limbs(inner, Words(OUT, out - base), FIRST)
        self.at = {OUT: base, FIRST: a + field.TOP - 1}
