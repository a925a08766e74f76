"""Montgomery's reduction modulo P-256's p, in two rounds of 128 bits, on halves in BANK.

With y = 2^32 and x = y^4, p + 1 is y^8 - y^7 + y^6 + y^3. A round takes the lowest 128 bits of a
number, and adds their lowest limb to their highest, which gives q. The number plus q p is then a
multiple of x. What that adds to the 16 words above takes three carry chains.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from gen.msp430.frames import Cursor
from gen.msp430.halves import HALF
from gen.msp430.machine import BANK, Msp430, Words


class Chain(NamedTuple):
    """Adds or subtracts some of q's words in one half, and carries through the rest of it."""

    name: str
    # The first word of the half that changes.
    start: int
    words_of_q: range
    subtract: bool = False

    def add(self, asm: Msp430, words: Sequence[str], carry: bool) -> None:
        asm.chain(BANK[self.start :], words, carry, self.subtract)


# q y^3 ends below the start of q y^8, so they share a chain. It starts with the carry out of q.
_LOWER = (
    Chain("y^3 and y^8", 0, range(2, HALF)),
    Chain("y^6", 4, range(4)),
    Chain("y^7", 6, range(2), subtract=True),
)
UPPER = (
    Chain("y^7", 0, range(2, HALF), subtract=True),
    Chain("y^6", 0, range(4, HALF)),
    Chain("y^3 and y^8", 0, range(HALF)),
)


class SavedCarries:
    """Carries that wait in the low bits of a register, the latest lowest."""

    def __init__(self, asm: Msp430) -> None:
        self._asm, self.register = asm, asm.take()
        self._names: list[str] = []

    def save(self, name: str) -> None:
        self._asm.op("rlc", self.register)
        self._names.insert(0, name)

    def restore(self, name: str) -> None:
        if depth := self._names.index(name):
            self._asm.do("bit", f"#{1 << depth}", self.register)
        else:
            self._asm.op("rra", self.register)
            del self._names[0]

    def make_quotient(self) -> None:
        """Turns the lowest 128 bits, in BANK, into q, and saves the carry for `add_lower`."""
        self._asm.chain(BANK[-2:], BANK[:2])
        self.save("quotient")


def count_carry(asm: Msp430, ninth: str, chain: Chain) -> None:
    asm.chain([ninth], carry=True, subtract=chain.subtract)


def add_lower(
    asm: Msp430,
    cursor: Cursor,
    q: int,
    carry_out: Callable[[Chain], None],
    carries: SavedCarries | None = None,
) -> None:
    """Adds the lower half of a round to BANK. `carry_out` disposes of each chain's carry.

    With `carries`, the place q holds the quotient, whose carry was saved. Without, it holds the
    lowest 128 bits, and becomes the quotient.
    """
    first, *others = _LOWER
    if carries:
        words = cursor.read(q, first.words_of_q)
        carries.restore("quotient")
    else:
        words = cursor.read(q, range(HALF))
        asm.chain(cursor.stack[q].first(HALF)[-2:], [words.pop(0), words.pop(0)])
    first.add(asm, words, carry=True)
    carry_out(first)
    for chain in others:
        chain.add(asm, cursor.read(q, chain.words_of_q), carry=False)
        carry_out(chain)


def add_upper(asm: Msp430, cursor: Cursor, q: int, ninth: str, top: str) -> None:
    """Adds the upper half of a round to BANK, and the lower half's signed ninth word.

    That word's register then receives the operand `top`, plus the carries out of BANK.
    """
    extension = cursor.forget()
    asm.do("bit", "#0x8000", ninth)
    asm.do("subc", extension, extension)
    asm.do("add", ninth, BANK[0])
    asm.do("mov", top, ninth)
    asm.chain([*BANK[1:], ninth], [extension] * HALF, carry=True, subtract=True)
    for chain in UPPER:
        chain.add(asm, cursor.read(q, chain.words_of_q), carry=False)
        count_carry(asm, ninth, chain)


def second_round(
    asm: Msp430,
    cursor: Cursor,
    *,
    q: int,
    ninth: str,
    v1: int,
    out: int,
    top: int | None = None,
    carries: SavedCarries | None = None,
) -> None:
    """Stores W / x, and closes the stack. W1 is in BANK and `ninth`; the others are places.

    V1 is on top of the stack, and `top` has any bit above it. W / x is below 2^256 + 2 p, or
    without `top` below 2^256 + p.
    """
    stack = cursor.stack
    asm.note("the lower half of W / x")
    add_lower(asm, cursor, q, partial(count_carry, asm, ninth), carries)
    if carries:
        asm.release(carries.register)
    result = Words(asm.load(stack[out][0]))
    asm.out_after = result.base
    asm.copy(result.first(HALF), BANK)

    asm.note("the upper half, and k, which is at most 2")
    stack.pop(v1, *BANK)
    add_upper(asm, cursor, q, k := ninth, stack[top][0] if top else "#0")

    word = cursor.forget()
    if top:
        asm.note("k p is less than k 2^224 below k 2^256, so k grows by 1 if the top limb is full")
        for index, operand in ((-2, k), (-1, "#0")):
            asm.do("mov", BANK[index], word)
            asm.chain([word], [operand], carry=operand != k)
        asm.chain([k], carry=True)

    asm.note("modulo 2^256, -k p is k (1 - y^3) + k (y - 1) y^6")
    minus_k, mask = asm.load("#0"), word
    asm.do("sub", k, minus_k)
    asm.do("subc", mask, mask)
    asm.chain([*result.first(HALF), *BANK], [k, *["#0"] * 5, minus_k, *[mask] * 9])
    asm.do("add", mask, k)
    asm.chain(BANK[4:], [minus_k, mask, k])
    asm.copy((result + HALF).first(HALF), BANK)
    stack.close()
