"""The X25519 step's calls on the MSP430X, which has its sums, differences and moves inline."""

from gen.msp430 import field
from gen.msp430.arithmetic import BLOCK, Arithmetic
from gen.msp430.calls import ELEMENT_WORDS, ArrayCalls, Element, first_word
from gen.msp430.frames import FIRST, OUT, SECOND, Subroutine
from gen.msp430.machine import Msp430, Words


class InlinedCalls:
    def __init__(self, asm: Msp430, shared: Arithmetic, array: str) -> None:
        """`array` is an operand that holds the array's address."""
        self._asm, self._shared, self.calls = asm, shared, ArrayCalls(asm, array)

    def _add_or_subtract(self, out: int, a: int, b: int, subtract: bool) -> None:
        calls = self.calls
        calls.point({FIRST: a, SECOND: b})
        # The stores are indexed, so any pointer into the array will do.
        base = calls.at.get(OUT, a)
        calls.point({OUT: base})
        inner = calls.inlined(OUT, FIRST, SECOND)
        field.add_or_subtract(inner, Words(OUT, out - base), FIRST, SECOND, subtract, block=BLOCK)
        calls.at = {OUT: base, FIRST: a + field.TOP, SECOND: b + field.TOP}

    def _move(self, out: int, a: int, mask: str) -> None:
        self.calls.point({OUT: out, FIRST: a})
        self._asm.do("mov", mask, SECOND)
        field.conditional_move(self.calls.inlined(OUT, FIRST, SECOND), OUT, FIRST, SECOND)
        self.calls.at = {OUT: out + ELEMENT_WORDS, FIRST: a + ELEMENT_WORDS}

    def call(self, routine: Subroutine, *operands: Element | str) -> None:
        """Each operand is an element or a mask."""
        shared = self._shared
        elements = [each for each in operands if not isinstance(each, str)]
        words = list(map(first_word, elements))
        if routine is shared.move:
            self._move(words[0], words[1], str(operands[2]))
        elif routine in (shared.add, shared.sub):
            self._add_or_subtract(words[0], words[1], words[2], routine is shared.sub)
        else:
            self.calls.call(routine, *elements)
