"""Calls on the elements of one array, with the pointers that each step leaves behind."""

from collections.abc import Callable

from gen.msp430.frames import ARGUMENTS, Callee
from gen.msp430.machine import CALLEE_SAVED, CALLER_SAVED, Msp430

ELEMENT_WORDS = 16

# An element: the argument that points to its array, and its index there.
Element = tuple[int, int]


def first_word(element: Element) -> int:
    return ELEMENT_WORDS * element[1]


class ArrayCalls:
    def __init__(self, asm: Msp430, array: Callable[[], str]) -> None:
        """`array` returns an operand that holds the array's address."""
        self._asm, self._array = asm, array
        # The registers that point into the array, and to which word.
        self.at: dict[str, int] = {}

    def forget(self) -> None:
        """Must be called where two paths join."""
        self.at = {}

    def _holder(self, word: int) -> str | None:
        return next((register for register, at in self.at.items() if at == word), None)

    def nearest(self, word: int) -> str:
        """Returns the register that is cheapest to point to a word."""
        return min(self.at, key=lambda each: abs(self.at[each] - word), default=ARGUMENTS[0])

    def _copy(self, source: str, register: str) -> None:
        self._asm.do("mov", source, register)
        self.at[register] = self.at.get(source, 0)

    def point(self, wanted: dict[str, int]) -> None:
        """Points each register to its word. All are copied before any moves, and repeats last."""
        first: dict[int, str] = {}
        for register in sorted(wanted, key=lambda each: each not in self.at):
            first.setdefault(wanted[register], register)
        for word, register in first.items():
            if self.at.get(register) != word and (holder := self._holder(word)):
                self._copy(holder, register)
        for word, register in sorted(first.items()):
            if register not in self.at:
                nearby = next(iter(self.at), None) if word else None
                self._copy(nearby or self._array(), register)
        for word, register in first.items():
            if distance := word - self.at[register]:
                self._asm.do("add", f"#{2 * distance}", register)
                self.at[register] = word
        for register, word in wanted.items():
            if self.at.get(register) != word:
                self._copy(first[word], register)

    def inlined(self, *taken: str) -> Msp430:
        """Returns an emitter that writes into this code, with every other register free."""
        free = (register for register in CALLEE_SAVED + CALLER_SAVED if register not in taken)
        inner = Msp430(self._asm.variant, free)
        inner.lines, inner.used = self._asm.lines, self._asm.used
        return inner

    def call(self, callee: Callee, *words: int) -> None:
        self.point(dict(zip(ARGUMENTS, words, strict=False)))
        callee.call(self._asm)
        self.at = {callee.out_after: words[0]} if callee.out_after else {}
