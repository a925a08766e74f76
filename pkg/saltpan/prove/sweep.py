"""One attempt at an upper bound, by expanding a polynomial backwards until its range shows it.

A carry q out of a sum x is replaced by (x - r) / 2^k, and the word r is left as a term. That turns
a chain's last carry into the chain's operands minus its result. The attempt stops at the first
point where the terms' ranges add up to less than 1.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from saltpan.prove.checker import Bound, Steps
from saltpan.prove.circuit import Kind
from saltpan.prove.polynomial import Case, Monomial, Polynomial, Range, combined, range_of
from saltpan.prove.rewriting import Knowledge, Rewriting
from saltpan.prove.samples import COUNT

# What stands for 1, so that the coefficients stay whole.
ONE = 1 << 1536
# A term that is below this is not worth trying on the samples.
_SLIGHT = ONE >> 10


class Situation:
    """A case, with what each sweep needs to know of it."""

    def __init__(self, known: Knowledge, ranges: Case, cuts: Iterable[int] = ()) -> None:
        """`cuts` are the nodes that were split to reach it."""
        nodes = known.checker.circuit.nodes
        self.ranges = ranges
        # A word stays a term even if it has only one value, since its equation may be needed.
        self.carries = {
            index: ends
            for index, ends in ranges.items()
            if nodes[index].kind is Kind.QUOTIENT or nodes[index].high - nodes[index].low == 1
        }
        self.samples = list(range(COUNT))
        for index in cuts:
            low, high = range_of([index], nodes, ranges)
            values = known.samples.of_node(index)
            self.samples = [i for i in self.samples if low <= values[i] <= high]


class Sweep(Rewriting):
    def __init__(
        self, known: Knowledge, goal: Polynomial, case: Situation, eager: bool, seeds: Steps = ()
    ) -> None:
        """If `eager`, it also expands each word that has no unknown carry, such as a product's top.

        The `seeds` are the first steps, and their equations are not used again.
        """
        self._narrowed, self._greatest = case.ranges, 0
        self._ranges: dict[Monomial, Range] = {}
        super().__init__(known, combined((ONE, goal)), case.carries)
        self._eager, self._seeded = eager, {name for _, name in seeds}
        for factor, name in seeds:
            self.step(factor, name)
        # For each sample of this case, the least that the bound can still come to.
        values = known.samples.of_polynomial(goal)
        self._floors = {sample: ONE * values[sample] for sample in case.samples}

    def _range(self, monomial: Monomial) -> Range:
        found = self._ranges.get(monomial)
        if found is None:
            found = self._ranges[monomial] = range_of(monomial, self.nodes, self._narrowed)
        return found

    def _add(self, terms: Iterable[tuple[Monomial, int]]) -> None:
        terms = list(terms)
        monomials = {monomial for monomial, _ in terms}
        self._greatest -= self._share(monomials)
        super()._add(terms)
        self._greatest += self._share(monomials)

    def _share(self, monomials: Iterable[Monomial]) -> int:
        total, groups = 0, self.groups
        for monomial in monomials:
            group = groups.get(monomial[0] if monomial else -1)
            if group and (c := group.get(monomial)):
                total += c * self._range(monomial)[c > 0]
        return total

    def attempt(self) -> Bound | None:
        if self._greatest >= ONE:
            for index in islice(self._turns(), self.known.turns):
                if self._greatest < ONE or self._is_hopeless(index):
                    break
        return Bound(ONE, self.steps) if self._greatest < ONE else None

    def survey(self, turns: int) -> dict[int, int]:
        """Visits so many nodes, whatever the bound, and returns the coefficients that it met."""
        weights: dict[int, int] = {}
        for index in islice(self.latest_first(), turns):
            weights[index] = self.groups[index].get((index,), 0)
            self._visit(index)
        waiting = {m[0]: c for m, c in self.terms().items() if len(m) == 1}
        return waiting | {index: weight for index, weight in weights.items() if weight}

    def masks(self) -> list[int]:
        """The bits that multiply the words that were left, from the one that matters most."""
        sizes = Counter[int]()
        for index, group in self.groups.items():
            for monomial, c in group.items() if index >= self.reached else ():
                for bit in monomial[1:]:
                    if self._range((bit,)) == (0, 1):
                        sizes[bit] += abs(c) * self._range(monomial)[1]
        return [bit for bit, _ in sizes.most_common()]

    def _turns(self) -> Iterator[int]:
        for index in self.latest_first():
            self._visit(index)
            yield index

    def _visit(self, index: int) -> None:
        kind = self.nodes[index].kind
        if index in self.known.wraps:
            self._remove_carry(index, self.known.wraps[index])
        elif kind is Kind.QUOTIENT:
            self.apply_lemmas(index)
            self._remove_carry(index, index + 1)
        elif index not in self._seeded and self._should_expand(index, kind):
            self.substitute(index, index)

    def _should_expand(self, index: int, kind: Kind) -> bool:
        if kind is not Kind.REMAINDER:
            return kind is Kind.PRODUCT or (kind is Kind.SUM and self._eager)
        # A remainder comes right after its quotient.
        low, high = self._range((index - 1,))
        if low == high or index - 1 in self.known.rules:
            return self._eager
        if index - 1 in self.groups:
            self.apply_lemmas(index - 1)
        return self._is_balanced(index)

    def _is_balanced(self, index: int) -> bool:
        """Whether a remainder r and its quotient q occur only as r + 2^k q."""
        if not self.groups.get(index - 1):
            return False
        # If so, nothing changes when q goes from 0 to 1 while r, from any value, loses 2^k.
        before = 0x9E3779B97F4A7C15
        after = before - (1 << self.nodes[index].constant)
        changes: Polynomial = {}
        for group in (self.groups[index], self.groups[index - 1]):
            for monomial, c in group.items():
                words, carries = monomial.count(index), monomial.count(index - 1)
                rest = monomial[words + carries :]
                change = after**words - (0 if carries else before**words)
                changes[rest] = changes.get(rest, 0) + c * change
        return not any(changes.values())

    def _remove_carry(self, index: int, name: int) -> None:
        """Removes a carry by its sum's equation, except where it is multiplied by a word."""
        if not self.groups[index] or name in self._seeded:
            return
        weight = self.known.checker.equation(name)[index,]
        factor = {
            monomial[1:]: -c // weight
            for monomial, c in self.groups[index].items()
            if not c % weight and self._range(monomial[1:])[1] <= 1
        }
        if factor:
            self.step(factor, name)

    def _is_hopeless(self, index: int) -> bool:
        """Whether the terms that were left so far already lose too much on some sample."""
        left, kind = self.groups[index], self.nodes[index].kind
        if kind is Kind.REMAINDER and self.groups.get(index - 1):
            # Its terms change again when its quotient is removed.
            return False
        if kind is Kind.QUOTIENT:
            left = left | self.groups.get(index + 1, {})
        for monomial, c in left.items():
            low, high = self._range(monomial)
            if abs(c) * (high - low) > _SLIGHT:
                values, end = self.known.samples.of_polynomial({monomial: 1}), (low, high)[c > 0]
                self._floors = {i: x + c * (end - values[i]) for i, x in self._floors.items()}
                if max(self._floors.values(), default=0) >= ONE + _SLIGHT:
                    return True
        return False
