"""Takes a claim's circuit through the checker in order, and proves what it can on the way.

Afterwards a carry that was found by comparison is the carry itself, a small negative number is no
longer a large word, and a carry that the code drops has a lemma that gives its value.
"""

import math
from collections import Counter
from dataclasses import replace

from saltpan.prove.circuit import Circuit, Kind, Node, Value, bounds, linear, split
from saltpan.prove.lemmas import prove_range, prove_zero
from saltpan.prove.polynomial import Polynomial, combined, difference, polynomial, product
from saltpan.prove.rewriting import Knowledge, expanded
from saltpan.prove.samples import UNIFORM
from saltpan.prove.shape import dropped_carries, halved_words, in_order, passing_carries, terms_of

# How many remainders are expanded, at most, to see whether a comparison cancels.
_LOOKBACK = 4


class Simplifier:
    def __init__(self, known: Knowledge, source: Circuit) -> None:
        self._known, self._checker, self._source = known, known.checker, source
        self._nodes = known.checker.circuit.nodes
        self._dropped = dropped_carries(source)
        self._passing = passing_carries(source, self._dropped)
        self._halved = halved_words(source)
        # The rest are of the checker's circuit. The values of the quotients that have rules:
        self._values: dict[Node, Value] = {}
        # Dropped carries that are not known to be constant, so that their sums wrap around:
        self._wrapping: set[Node] = set()
        # Quotients and bits, by the pattern of their samples:
        self._patterns: dict[tuple[int, ...], Node] = {}
        # The signs of small numbers, and the sums that were tried as bits:
        self._signs: set[Node] = set()
        self._bits: dict[Value, Value | None] = {}
        self._dividends: set[tuple[frozenset[tuple[tuple[int, ...], int]], int]] = set()

    def run(self) -> None:
        for node in in_order(self._source):
            self._known.watch_clock()
            self._checker.circuit.address = node.address
            if node.kind is Kind.QUOTIENT:
                self._divide(node)
                continue
            if node.kind is Kind.AND:
                for operand in node.operands:
                    self._restate(operand, self._as_choice(self._checker.image(operand)))
            self._checker.copy(node)
            if node.kind is Kind.PRODUCT:
                self._multiply(node)
            elif node.kind is Kind.SUM and not node.is_open:
                self._note_wrap(self._checker.image(node))

    def _restate(self, node: Node, value: Value) -> None:
        if value is not self._checker.image(node):
            error = difference(self._checker.image(node), value)
            self._checker.restate(node, value, expanded(self._known, error).steps)

    def _multiply(self, node: Node) -> None:
        images = [self._checker.image(operand) for operand in node.operands]
        if all(operand in self._halved for operand in node.operands):
            # Write a product of whole words in the same terms as the products of their halves.
            parts = []
            for operand, image in zip(node.operands, images, strict=True):
                high, low = split(image, self._halved[operand])
                parts.append([(1, low), (1 << self._halved[operand], high)])
            self._restate(node, linear((v * w, x * y) for v, x in parts[0] for w, y in parts[1]))
        for word, other in (images, images[::-1]):
            if isinstance(word, Node) and word.kind is Kind.REMAINDER and isinstance(other, Node):
                self._note_saturation(word, other)

    def _note_saturation(self, word: Node, other: Node) -> None:
        """A word plus a bit carries only if it is all ones, which settles its product with that."""
        dividend, carry = word.operands
        if dividend.high == 1 << word.constant and (1, other) in terms_of(dividend):
            zero = product(polynomial(carry), difference(other, other.high), self._nodes)
            if name := prove_zero(self._known, zero):
                self._known.product_rules.setdefault(carry.index, {})[other.index] = name

    def _note_wrap(self, total: Value) -> None:
        if isinstance(total, Node) and total.kind is Kind.SUM and not total.is_open:
            for weight, node in zip(total.weights, total.operands, strict=True):
                if abs(weight) == total.high + 1 > 2 and node.kind is Kind.PRODUCT:
                    self._known.wraps[node.index] = total.index

    def _value(self, terms: Polynomial) -> Value:
        return linear(((c, self._nodes[m[0]]) for m, c in terms.items() if m), terms.get((), 0))

    def _range(self, terms: Polynomial) -> tuple[int, int]:
        low = high = 0
        for monomial, c in terms.items():
            ends = bounds(self._nodes[monomial[0]] if monomial else 1)
            low, high = low + c * ends[c < 0], high + c * ends[c > 0]
        return low, high

    def _opened(self, terms: Polynomial, word: Node) -> Polynomial:
        """The same sum, with a remainder replaced by its dividend less its quotient."""
        dividend, carry = word.operands
        weight = terms[word.index,]
        return combined(
            (1, terms),
            (weight, difference(dividend, word)),
            (-weight << word.constant, polynomial(self._values.get(carry, carry))),
        )

    def _words(self, terms: Polynomial) -> list[Node]:
        """The remainders among the terms, from the latest."""
        nodes = (self._nodes[m[0]] for m in sorted(terms, reverse=True) if m)
        return [node for node in nodes if node.kind is Kind.REMAINDER]

    def _signed(self, terms: Polynomial, bits: int, dropped: bool) -> Polynomial:
        """The same sum, without the wrapping of small numbers, or of any whose carry is dropped."""
        while True:
            for word in self._words(terms):
                dividend, carry = word.operands
                vanishes = not (terms[word.index,] << word.constant) % (1 << bits)
                if carry in self._wrapping and (dropped and vanishes):
                    break
                if carry not in self._values and self._is_small(dividend, word):
                    break
            else:
                return terms
            terms = self._opened(terms, word)

    def _is_small(self, dividend: Node, word: Node) -> bool:
        return word.operands[1] in self._signs

    def _reduced(self, terms: Polynomial, bits: int, dropped: bool) -> Polynomial:
        """A sum that is congruent modulo 2^bits, in which a mask's 255 is -1."""
        half, rest = 1 << bits - 1, {}
        for monomial, c in terms.items():
            small = dropped or not monomial or self._nodes[monomial[0]].high < 1 << bits // 2
            if c % (2 * half):
                rest[monomial] = (c + half) % (2 * half) - half if small and abs(c) > half else c
        return rest

    def _key(
        self, rest: Polynomial, bits: int
    ) -> tuple[frozenset[tuple[tuple[int, ...], int]], int]:
        return frozenset((rest | {(): rest.get((), 0) % (1 << bits)}).items()), bits

    def _cancelled(self, terms: Polynomial, bits: int, dropped: bool) -> Polynomial | None:
        """The same sum with a few remainders expanded, if it then has a much narrower range."""
        low, high = self._range(rest := self._reduced(terms, bits, dropped))
        if low >> bits == high >> bits or not (dropped or any(c < 0 for m, c in rest.items() if m)):
            return None
        width, wide = high - low, self._wide_terms(rest, bits)
        for _ in range(_LOOKBACK):
            words = [
                x for x in self._words(rest) if not (rest[x.index,] << x.constant) % (1 << bits)
            ]
            if not words:
                break
            terms = self._opened(terms, words[0])
            low, high = self._range(rest := self._reduced(terms, bits, dropped))
            if low >> bits == high >> bits or high - low < 1 << bits <= width:
                return terms
            if self._key(rest, bits) in self._dividends:
                return terms
            if dropped and self._wide_terms(rest, bits) < wide:
                return terms
        return None

    def _wide_terms(self, terms: Polynomial, bits: int) -> int:
        return sum(abs(c) * self._nodes[m[0]].high >> bits - 1 > 0 for m, c in terms.items() if m)

    def _divide(self, node: Node) -> None:
        bits, dropped = node.constant, node in self._dropped
        dividend = polynomial(self._checker.image(node.operands[0]))
        terms = self._signed(dividend, bits, dropped)
        cancelled = self._cancelled(terms, bits, dropped)
        terms = terms if cancelled is None else cancelled
        reduced = self._reduced(terms, bits, dropped)
        self._dividends.add(self._key(reduced, bits))
        multiple = {m: c >> bits for m, c in combined((1, terms), (-1, reduced)).items()}
        count = len(self._nodes)
        passing = node in self._passing
        carry, remainder = self._split(self._value(reduced), bits, passing)
        for _, quotient in terms_of(carry):
            is_new = quotient.kind is Kind.QUOTIENT and quotient.index >= count
            if is_new and not (passing and quotient in self._signs):
                self._study(quotient, dropped, cancelled is not None)
        carry, remainder = self._with_values(carry), self._with_values(remainder)
        whole = self._value(combined((1, multiple), (1, polynomial(carry))))
        error = combined(
            (1, dividend), (-1, polynomial(remainder)), (-1 << bits, polynomial(whole))
        )
        self._checker.divide(node, whole, remainder, expanded(self._known, error).steps)

    def _with_values(self, value: Value) -> Value:
        changes = [(w, x) for w, x in terms_of(value) if x in self._values]
        if not changes:
            return value
        return linear([(1, value), *((w, self._values[x] - x) for w, x in changes)])

    def _split(self, value: Value, bits: int, passing: bool) -> tuple[Value, Value]:
        """Divides a value. A small one has the same sign bit, whatever the size of its word."""
        low, high = bounds(value)
        if low >> bits == high >> bits or high - low >= 3 << bits >> 2:
            return split(value, bits)
        if not passing:
            value = self._as_choice(value)
        low, high = bounds(value)
        if (
            low >> bits == high >> bits
            or len(set(self._known.samples.of(value))) == 2 == len(terms_of(value)) + 1
            and terms_of(value)[0][1].high == 1
        ):
            return split(value, bits)
        whole = high >> bits
        value -= whole << bits
        size = min(bits, max(~bounds(value)[0], bounds(value)[1]).bit_length())
        sign, rest = split(value, size)
        self._signs.update(x for _, x in terms_of(sign))
        return sign + whole, rest - sign * ((1 << bits) - (1 << size))

    def _as_choice(self, value: Value) -> Value:
        """The value in terms of one bit, if it proves to have only two values."""
        terms, values = terms_of(value), set(self._known.samples.of(value))
        if len(values) != 2 or (len(terms) == 1 and terms[0][1].high - terms[0][1].low == 1):
            return value
        low, step = min(values), max(values) - min(values)
        opened = self._signed(difference(value, low), 1, False)
        if len(terms) == 1 and terms[0][1].kind is Kind.SUM and step > 1:
            inner = terms[0][1]
            opened = combined((1, opened), (-terms[0][0], self._checker.equation(inner.index)))
        if math.gcd(*opened.values()) % step:
            return value
        bit = self._value({m: c // step for m, c in opened.items()})
        if bit in self._bits:
            found = self._bits[bit]
        elif (other := self._bits.get(1 - bit)) is not None:
            found = 1 - other
        else:
            found = self._bits[bit] = prove_range(self._known, bit, 0, 1)
            if isinstance(found, Node) and not found.is_open:
                self._patterns.setdefault(self._pattern(found)[0], found)
        return value if found is None else found * step + low

    def _pattern(self, node: Node) -> tuple[tuple[int, ...], int, int]:
        """The node's samples as pattern * sign + offset, in a way that its negative shares."""
        values = self._known.samples.of_node(node.index)
        first = values[0]
        sign = next((1 if x > first else -1 for x in values if x != first), 0)
        return tuple([(x - first) * sign for x in values]), sign, first

    def _study(self, carry: Node, dropped: bool, suspect: bool) -> None:
        """Tries to show that a new quotient is constant or follows an earlier one."""
        if carry in self._signs and (earlier := self._sign_before_shift(carry)) is not None:
            # The shift's own equation is the reason, and a rule would take its place.
            if self._settle(carry, earlier, replace(self._known, rules={})):
                return
        guess = self._guess(carry, dropped, suspect)
        if (guess is None or not self._settle(carry, guess, self._known)) and dropped:
            self._wrapping.add(carry)

    def _settle(self, carry: Node, value: Value, known: Knowledge) -> bool:
        name = prove_zero(known, difference(carry, value))
        if name:
            self._known.rules[carry.index] = name
            if bounds(value)[1] - bounds(value)[0] <= 1:
                self._values[carry] = value
        return bool(name)

    def _sign_before_shift(self, sign: Node) -> "Value | None":
        """If this is the sign of a shifted number, the sign of that number, if it is known."""
        [(weight, shifted), *others] = terms_of(sign.operands[0])
        if others or weight != 1 or shifted.kind is not Kind.QUOTIENT:
            return None
        whole = shifted.operands[0] + (sign.operands[0] - shifted << shifted.constant)
        earlier = self._with_values(whole >> shifted.constant + sign.constant)
        return earlier if all(x.index < sign.index for _, x in terms_of(earlier)) else None

    def _guess(self, carry: Node, dropped: bool, suspect: bool) -> "Value | None":
        """What the samples suggest. One that is used, but rarely set, would match by chance."""
        pattern, sign, first = self._pattern(carry)
        if not sign:
            return first if dropped or suspect else None
        twin = self._patterns.setdefault(pattern, carry)
        is_rare = Counter(pattern[:UNIFORM]).most_common(1)[0][1] >= UNIFORM - 4
        if twin is carry or (is_rare and not dropped):
            return None
        _, twin_sign, twin_first = self._pattern(twin)
        return (twin - twin_first) * (sign * twin_sign) + first
