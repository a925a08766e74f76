"""Other ways to write a sum that is about to be divided by a power of 2.

Each sum here is a linear polynomial, and each function but `reduced` keeps its value.
"""

from saltpan.prove.circuit import Kind, Node, Value, linear
from saltpan.prove.polynomial import Monomial, Polynomial, Range, combined, difference, polynomial
from saltpan.prove.rewriting import Knowledge

# How many remainders are expanded, at most, to see whether a comparison cancels.
_LOOKBACK = 4


class Sums:
    def __init__(self, known: Knowledge) -> None:
        self._known, self._nodes = known, known.checker.circuit.nodes
        self._divided: set[tuple[frozenset[tuple[Monomial, int]], int]] = set()

    def value(self, terms: Polynomial) -> Value:
        return linear(((c, self._nodes[m[0]]) for m, c in terms.items() if m), terms.get((), 0))

    def unwrapped(self, terms: Polynomial, bits: int, dropped: bool) -> Polynomial:
        """Expands the words that hold small signed numbers.

        If the sum's carry is dropped, it also expands the words that dropped theirs, so that a run
        of such sums has only one carry.
        """
        known = self._known
        terms = self._without_masked_words(terms, bits) if dropped else terms
        while True:
            merged = self._vanishing(terms, bits) if dropped else []
            words = [x for x in merged if x.operands[1] in known.wrapping]
            words += [x for x in self._words(terms) if x.operands[1] in known.signs]
            words = [x for x in words if x.operands[1] not in known.values]
            # A word less its own low bits is its high bits.
            words += [
                x
                for x in self._words(terms)
                if terms.get((x.operands[0].index,)) == -terms[x.index,]
            ]
            if not words:
                return terms
            terms = self._opened(terms, words[0])

    def _without_masked_words(self, terms: Polynomial, bits: int) -> Polynomial:
        """Multiplies out a bit times a word that dropped its carry, as in a swap by s (a - b)."""
        for node in [self._nodes[m[0]] for m in terms if m]:
            if node.kind is not Kind.PRODUCT:
                continue
            bit, word = sorted(node.operands, key=lambda each: each.high - each.low)
            wraps = word.kind is Kind.REMAINDER and word.operands[1] in self._known.wrapping
            if wraps and (bit.low, bit.high) == (0, 1) and word.constant >= bits:
                opened = self._opened({(word.index,): 1}, word).items()
                masked = linear((c, bit * self._nodes[m[0]] if m else bit) for m, c in opened)
                terms = combined((1, terms), (terms[node.index,], difference(masked, node)))
        return terms

    def reduced(self, terms: Polynomial, bits: int, dropped: bool) -> Polynomial:
        """A sum that is congruent modulo 2^bits, in which a mask's weight of 2^bits - 1 is -1."""
        half, rest = 1 << bits - 1, {}
        for monomial, c in terms.items():
            small = dropped or not monomial or self._nodes[monomial[0]].high < 1 << bits // 2
            if c % (2 * half):
                rest[monomial] = (c + half) % (2 * half) - half if small and abs(c) > half else c
        return rest

    def cancelled(self, terms: Polynomial, bits: int, dropped: bool) -> Polynomial | None:
        """Expands a few of the latest words, if most of the sum then cancels modulo 2^bits.

        That is so when a comparison finds the carry of an earlier sum.
        """
        rest = self.reduced(terms, bits, dropped)
        low, high = self._range(rest)
        if low >> bits == high >> bits or not (dropped or any(c < 0 for m, c in rest.items() if m)):
            return None
        width, wide = high - low, self._wide_terms(rest, bits)
        for _ in range(_LOOKBACK):
            if not (words := self._vanishing(rest, bits)):
                break
            terms = self._opened(terms, words[0])
            rest = self.reduced(terms, bits, dropped)
            low, high = self._range(rest)
            if (
                low >> bits == high >> bits
                or high - low < 1 << bits <= width
                or self._key(rest, bits) in self._divided
                or (dropped and self._wide_terms(rest, bits) < wide)
            ):
                return terms
        return None

    def note_division(self, rest: Polynomial, bits: int) -> None:
        self._divided.add(self._key(rest, bits))

    def _key(self, rest: Polynomial, bits: int) -> tuple[frozenset[tuple[Monomial, int]], int]:
        return frozenset((rest | {(): rest.get((), 0) % (1 << bits)}).items()), bits

    def _range(self, terms: Polynomial) -> Range:
        low = high = terms.get((), 0)
        for monomial, c in terms.items():
            if monomial:
                node = self._nodes[monomial[0]]
                low += c * (node.low if c > 0 else node.high)
                high += c * (node.high if c > 0 else node.low)
        return low, high

    def _wide_terms(self, terms: Polynomial, bits: int) -> int:
        return sum(abs(c) * self._nodes[m[0]].high >= 1 << bits - 1 for m, c in terms.items() if m)

    def _words(self, terms: Polynomial) -> list[Node]:
        """The remainders among the terms, from the latest."""
        nodes = (self._nodes[m[0]] for m in sorted(terms, reverse=True) if m)
        return [node for node in nodes if node.kind is Kind.REMAINDER]

    def _vanishing(self, terms: Polynomial, bits: int) -> list[Node]:
        """The remainders whose quotients would have no weight modulo 2^bits."""
        return [x for x in self._words(terms) if not (terms[x.index,] << x.constant) % (1 << bits)]

    def _opened(self, terms: Polynomial, word: Node) -> Polynomial:
        """Replaces a remainder by its dividend less its quotient."""
        dividend, carry = word.operands
        weight = terms[word.index,]
        return combined(
            (1, terms),
            (weight, difference(dividend, word)),
            (-weight << word.constant, polynomial(self._known.values.get(carry, carry))),
        )
