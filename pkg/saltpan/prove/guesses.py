"""Guesses lemmas from the samples, and keeps those that can be proved."""

import math
from collections import Counter
from dataclasses import replace

from saltpan.prove.circuit import Kind, Node, Value, bounds, linear
from saltpan.prove.lemmas import prove_range, prove_zero
from saltpan.prove.polynomial import combined, difference, polynomial, product
from saltpan.prove.rewriting import Knowledge
from saltpan.prove.samples import UNIFORM
from saltpan.prove.shape import is_choice, terms_of
from saltpan.prove.sums import Sums

# How many nodes a sweep may visit for a lemma that the proof can usually do without.
_NEARBY = 150


class Guesses:
    def __init__(self, known: Knowledge, sums: Sums) -> None:
        self._known, self._sums = known, sums
        # The first quotient or bit that had each pattern of samples.
        self._patterns: dict[tuple[int, ...], Node] = {}
        # The sums that seemed to be bits, each with what `prove_range` made of it.
        self._bits: dict[Value, Value | None] = {}

    def with_values(self, value: Value) -> Value:
        """The same value, without the quotients that are constants or other bits."""
        values = self._known.values
        changes = [(w, values[x] - x) for w, x in terms_of(value) if x in values]
        return linear([(1, value), *changes]) if changes else value

    def as_choice(self, value: Value) -> Value:
        """The same value in terms of one bit, if it proves to have only two values."""
        values = set(self._known.samples.of(value))
        if len(values) != 2 or is_choice(value):
            return value
        low, step = min(values), max(values) - min(values)
        terms = self._sums.unwrapped(difference(value, low), 1, dropped=False)
        (weight, first), *others = terms_of(value)
        if not others and first.kind is Kind.SUM and step > 1:
            terms = combined((1, terms), (-weight, self._known.checker.equation(first.index)))
        if math.gcd(*terms.values()) % step:
            return value
        bit = self._as_bit(self._sums.value({m: c // step for m, c in terms.items()}))
        return value if bit is None else bit * step + low

    def _as_bit(self, value: Value) -> "Value | None":
        if (opposite := self._bits.get(1 - value)) is not None:
            return 1 - opposite
        if value not in self._bits:
            bit = self._bits[value] = prove_range(
                replace(self._known, may_split=False), value, 0, 1
            )
            if isinstance(bit, Node) and not bit.is_open:
                self._patterns.setdefault(self._pattern(bit)[0], bit)
        return self._bits[value]

    def study_quotient(self, carry: Node, dropped: bool, cancelled: bool) -> None:
        """Tries to show that a new quotient is constant or follows an earlier one."""
        known = self._known
        earlier = self._sign_before_shift(carry) if carry in known.signs else None
        # The shift's own equation is the reason, and a rule would take its place.
        if earlier is not None and self._settle(carry, earlier, replace(known, rules={})):
            return
        guess = self._guess(carry, dropped, cancelled)
        limited = known if dropped and isinstance(guess, int) else replace(known, turns=_NEARBY)
        if (guess is None or not self._settle(carry, guess, limited)) and dropped:
            known.wrapping.add(carry)

    def study_product(self, word: Node, other: Node) -> None:
        """If `word` is `other` plus a bit, it carries only when `other` is at its greatest."""
        dividend, carry = word.operands
        if dividend.high == 1 << word.constant and (1, other) in terms_of(dividend):
            zero = product(polynomial(carry), difference(other, other.high), word.circuit.nodes)
            if name := prove_zero(self._known, zero):
                self._known.product_rules.setdefault(carry.index, {})[other.index] = name

    def _settle(self, carry: Node, value: Value, known: Knowledge) -> bool:
        name = prove_zero(known, difference(carry, value))
        if name:
            self._known.rules[carry.index] = name
            if bounds(value)[1] - bounds(value)[0] <= 1:
                self._known.values[carry] = value
        return bool(name)

    def _sign_before_shift(self, sign: Node) -> "Value | None":
        """If this is the sign of a shifted number, the sign of that number, if it has a node."""
        (weight, shifted), *others = terms_of(sign.operands[0])
        if others or weight != 1 or shifted.kind is not Kind.QUOTIENT:
            return None
        whole = shifted.operands[0] + ((sign.operands[0] - shifted) << shifted.constant)
        earlier = self.with_values(whole >> shifted.constant + sign.constant)
        return earlier if all(x.index < sign.index for _, x in terms_of(earlier)) else None

    def _guess(self, carry: Node, dropped: bool, cancelled: bool) -> "Value | None":
        """What the samples suggest. A carry that is used, but rarely set, would match by chance."""
        pattern, sign, first = self._pattern(carry)
        if not sign:
            return first if dropped or cancelled else None
        twin = self._patterns.setdefault(pattern, carry)
        if twin is carry:
            return None
        if not dropped and max(Counter(pattern[:UNIFORM]).values()) >= UNIFORM - 4:
            return None
        _, twin_sign, twin_first = self._pattern(twin)
        return (twin - twin_first) * (sign * twin_sign) + first

    def _pattern(self, node: Node) -> tuple[tuple[int, ...], int, int]:
        """The node's samples as pattern * sign + first, with the same pattern as its negative's."""
        values = self._known.samples.of_node(node.index)
        first = values[0]
        sign = next((1 if x > first else -1 for x in values if x != first), 0)
        return tuple([(x - first) * sign for x in values]), sign, first
