"""Rewrites a polynomial backwards through a circuit, and records the steps for the checker."""

import heapq
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from saltpan.prove.checker import Checker
from saltpan.prove.circuit import Kind, Node, Value
from saltpan.prove.polynomial import Case, Monomial, Polynomial, in_case, product, times
from saltpan.prove.samples import Samples


class OutOfTime(Exception):
    """The deadline has passed."""


@dataclass
class Knowledge:
    """What the search has to work with. A number that stands for a node is its index."""

    checker: Checker
    samples: Samples
    # By time.monotonic().
    deadline: float
    # The most nodes that one sweep may visit.
    turns: int | None = None
    # Whether a proof may have cases.
    may_split: bool = True
    # The quotients that are the signs of small numbers.
    signs: set[Node] = field(default_factory=set)
    # The dropped carries that are not known to be constant, so that their sums may wrap around.
    wrapping: set[Node] = field(default_factory=set)
    # The values of the quotients that are constants, or that follow other bits.
    values: dict[Node, Value] = field(default_factory=dict)
    # For a quotient, the lemma that gives it in terms of earlier nodes.
    rules: dict[int, int] = field(default_factory=dict)
    # For a bit, lemmas that each give its product with another node, by that node.
    product_rules: dict[int, dict[int, int]] = field(default_factory=dict)
    # For a product that is the lost carry of a sum, as in flipping a word's top bit: that sum.
    wraps: dict[int, int] = field(default_factory=dict)

    def watch_clock(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime


class Rewriting:
    """A polynomial whose terms are grouped by their latest node."""

    def __init__(self, known: Knowledge, start: Polynomial, case: Case, modulus: int = 0) -> None:
        self.known, self.case, self.nodes = known, case, known.checker.circuit.nodes
        self._modulus = modulus
        self.steps: list[tuple[Polynomial, int]] = []
        # The constant is under -1.
        self.groups: dict[int, Polynomial] = {}
        self._waiting: list[int] = []
        # The terms of this node and the later ones have been dealt with.
        self.reached = len(self.nodes)
        self._add(in_case(start, case).items())

    def _add(self, terms: Iterable[tuple[Monomial, int]]) -> None:
        groups, modulus = self.groups, self._modulus
        for monomial, change in terms:
            latest = monomial[0] if monomial else -1
            group = groups.get(latest)
            if group is None:
                group = groups[latest] = {}
                heapq.heappush(self._waiting, -latest)
            total = group.get(monomial, 0) + change
            if modulus:
                total %= modulus
            if total:
                group[monomial] = total
            else:
                group.pop(monomial, None)

    def terms(self) -> Polynomial:
        return {m: c for group in self.groups.values() for m, c in group.items()}

    def latest_first(self) -> Iterator[int]:
        """Yields each node that has terms, once the later ones have been dealt with."""
        while self._waiting and self._waiting[0] <= 0:
            index = -heapq.heappop(self._waiting)
            if index < self.reached and self.groups[index]:
                self.known.watch_clock()
                self.reached = index
                yield index

    def step(self, factor: Polynomial, name: int) -> None:
        """Adds a multiple of an equation."""
        self.steps.append((factor, name))
        equation, nodes = in_case(self.known.checker.equation(name), self.case), self.nodes
        self._add(
            [(times(a, b, nodes), x * y) for a, x in factor.items() for b, y in equation.items()]
        )

    def substitute(self, index: int, name: int) -> None:
        """Removes a node, by an equation in which it is the latest and has the coefficient 1."""
        while group := self.groups.get(index):
            self.step({monomial[1:]: -c for monomial, c in group.items()}, name)

    def apply_lemmas(self, index: int) -> None:
        if index in self.known.rules:
            self.substitute(index, self.known.rules[index])
        for other, name in self.known.product_rules.get(index, {}).items():
            terms = [(list(m[1:]), c) for m, c in self.groups[index].items() if other in m]
            for rest, coefficient in terms:
                rest.remove(other)
                self.step({tuple(rest): -coefficient}, name)

    def expand(self) -> Iterator[int]:
        """Expands every node that has a definition, and yields the others whose terms are left."""
        for index in self.latest_first():
            kind = self.nodes[index].kind
            if kind in (Kind.SUM, Kind.PRODUCT, Kind.REMAINDER) and index not in self.known.wraps:
                self.substitute(index, index)
                continue
            self.apply_lemmas(index)
            if len(group := self.groups[index]) > 1 and kind is not Kind.INPUT:
                # What multiplies it may be zero, but not yet written so.
                factor = Rewriting(
                    self.known, {m[1:]: c for m, c in group.items()}, {}, self._modulus
                )
                if next(factor.expand(), None) is None and not factor.terms():
                    for multiple, name in factor.steps:
                        self.step(product(multiple, {(index,): 1}, self.nodes), name)
            if self.groups[index]:
                yield index


def expanded(known: Knowledge, start: Polynomial, modulus: int = 0) -> Rewriting:
    """Rewrites as far as it goes. A carry that is used at its own weight cancels."""
    rewriting = Rewriting(known, start, {}, modulus)
    for _ in rewriting.expand():
        pass
    return rewriting
