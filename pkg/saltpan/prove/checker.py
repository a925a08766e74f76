"""Checks the steps of a proof. This file is trusted, and whatever finds the steps is not.

The checker copies a claim's circuit into a second one, node by node. A node's image there has the
same value for all inputs, but may be written more simply once that is shown. Every argument is
checked, so wrong steps can only raise `InvalidStep`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from saltpan.prove import solver
from saltpan.prove.circuit import Circuit, Kind, Node, Value, bounds, linear, split, with_range
from saltpan.prove.claim import Claim
from saltpan.prove.polynomial import (
    Case,
    Polynomial,
    assuming,
    combined,
    definition,
    difference,
    greatest,
    in_case,
    polynomial,
    product,
)

# Multiples of equations, whose sum is therefore zero. Each equation is named by a number: a node's
# index for its definition, or the negative number that `Checker.equate` gave for a lemma.
Steps = Sequence[tuple[Polynomial, int]]


@dataclass(frozen=True)
class Bound:
    """Shows that f <= 0: by the ranges of its terms, scale * f plus the steps is below `scale`."""

    scale: int
    steps: Steps


@dataclass(frozen=True)
class Cases:
    """Shows that f <= 0, first where a node is at most `cut`, and then where it is above."""

    index: int
    cut: int
    below: "Proof"
    above: "Proof"


Proof = Bound | Cases


class InvalidStep(Exception):
    """A step does not show what it was offered for."""


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise InvalidStep(fault)


class Checker:
    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self.circuit = Circuit()
        self._images: dict[Node, Value] = {
            node: self.circuit.input(node.name, node.high, node.low)
            for node in claim.circuit.inputs
        }
        # The images of the remainders, by their quotients.
        self._remainders: dict[Node, Value] = {}
        self._equations: dict[int, Polynomial] = {}
        self.lemmas = 0

    def image(self, value: Value) -> Value:
        return value if isinstance(value, int) else self._images[value]

    def equation(self, name: int) -> Polynomial:
        """A polynomial that is zero for all inputs."""
        if name not in self._equations:
            _require(name >= 0, "there is no such lemma")
            self._equations[name] = definition(self.circuit.nodes[name], self.circuit.nodes)
        return self._equations[name]

    def copy(self, node: Node) -> None:
        """Gives a node the image that its operands' images lead to."""
        operands = [self._images[operand] for operand in node.operands]
        if node.kind is Kind.SUM:
            total = linear(zip(node.weights, operands, strict=True), node.constant)
            self._images[node] = total if node.is_open else with_range(total, node.low, node.high)
        elif node.kind is Kind.PRODUCT:
            self._images[node] = operands[0] * operands[1]
        elif node.kind is Kind.QUOTIENT:
            self._images[node], self._remainders[node] = split(operands[0], node.constant)
        elif node.kind is Kind.REMAINDER:
            self._images[node] = self._remainders[node.operands[1]]
        elif node.kind is Kind.AND:
            a, b = (with_range(self._images[x], x.low, x.high) for x in node.operands)
            self._images[node] = a & b

    def restate(self, node: Node, value: Value, steps: Steps) -> None:
        """Replaces a node's image by a value that the steps show to be equal to it."""
        self._require_own(value)
        _require(not self._plus(difference(self._images[node], value), steps), "they differ")
        self._images[node] = value

    def divide(self, node: Node, quotient: Value, remainder: Value, steps: Steps) -> None:
        """Gives a quotient and its remainder their images, since division has only one answer."""
        _require(node.kind is Kind.QUOTIENT, "it is not a quotient")
        self._require_own(quotient, remainder)
        low, high = bounds(remainder)
        _require(low >= 0 and high < 1 << node.constant, "the remainder is out of range")
        rest = difference(self._images[node.operands[0]], remainder)
        error = combined((1, rest), (-1 << node.constant, polynomial(quotient)))
        _require(not self._plus(error, steps), "they do not add up to the dividend")
        self._images[node], self._remainders[node] = quotient, remainder

    def equate(self, zero: Polynomial, at_most: Proof, at_least: Proof) -> int:
        """Accepts the lemma that a polynomial is zero, and returns its name."""
        _require(all(i >= 0 for monomial in zero for i in monomial), "there is no such node")
        self.check(zero, at_most, {})
        self.check(combined((-1, zero)), at_least, {})
        self.lemmas += 1
        self._equations[-self.lemmas] = dict(zero)
        return -self.lemmas

    def narrow(self, value: Value, low: int, high: int, at_most: Proof, at_least: Proof) -> Value:
        """Accepts the lemma that a value is in a range, and returns a node that says so."""
        self._require_own(value)
        self.check(difference(value, high), at_most, {})
        self.check(difference(low, value), at_least, {})
        self.lemmas += 1
        return with_range(value, low, high)

    def check(self, goal: Polynomial, proof: Proof, case: Case) -> None:
        """Returns only if the goal is at most 0 for all the inputs that lead to this case."""
        nodes = self.circuit.nodes
        if isinstance(proof, Cases):
            node = nodes[proof.index]
            sides = ((node.low, proof.cut), proof.below), ((proof.cut + 1, node.high), proof.above)
            for side, part in sides:
                narrower = assuming(node.index, side, nodes, case)
                if narrower is not None:
                    self.check(goal, part, narrower)
            return
        total = in_case(self._plus(combined((proof.scale, goal)), proof.steps), case)
        _require(proof.scale > 0, "the scale is not positive")
        _require(greatest(total, nodes, case) < proof.scale, "the bound is too weak")

    def error(self) -> Polynomial:
        """The claim's left side minus its right."""
        result, expected = map(self.image, (self._claim.result, self._claim.expected))
        return combined((self._claim.factor, polynomial(result)), (-1, polynomial(expected)))

    def conclude(self, steps: Steps, below_bound: Proof, solver_deadline: float = 0) -> None:
        """Returns only if the claim holds. `below_bound` is for the result's bound, if it has one.

        The steps must cancel the error, or leave what the solver shows to be 0 by its deadline.
        """
        claim = self._claim
        if claim.bound is not None:
            self.check(difference(self.image(claim.result), claim.bound - 1), below_bound, {})
        total = self._plus(self.error(), steps)
        left = {m: c for m, c in total.items() if not claim.modulus or c % claim.modulus}
        _require(not left or self._is_zero_by_solver(left, solver_deadline), "a term is left")

    def _is_zero_by_solver(self, left: Polynomial, deadline: float) -> bool:
        if not deadline:
            return False
        nodes = self.circuit.nodes
        terms = polynomial(linear((c, math.prod(nodes[i] for i in m)) for m, c in left.items()))
        weights, constant = {nodes[m[0]]: c for m, c in terms.items() if m}, terms.get((), 0)
        if self._claim.modulus:
            return solver.congruent(
                weights, constant, self._claim.modulus, deadline=deadline
            ).proved
        return solver.within(weights, -constant, -constant, deadline=deadline).proved

    def _require_own(self, *values: Value) -> None:
        foreign = [x for x in values if isinstance(x, Node) and x.circuit is not self.circuit]
        _require(not foreign, "a node is of another circuit")

    def _plus(self, start: Polynomial, steps: Steps) -> Polynomial:
        nodes = self.circuit.nodes
        multiples = ((1, product(factor, self.equation(name), nodes)) for factor, name in steps)
        return combined((1, start), *multiples)
