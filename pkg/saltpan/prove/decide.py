"""From a claim to its proof. docs/internals/prover.md explains the method."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from saltpan.prove import solver
from saltpan.prove.checker import Bound, Checker, InvalidStep, Proof
from saltpan.prove.circuit import Kind, Node
from saltpan.prove.claim import Claim
from saltpan.prove.lemmas import prove_at_most_zero, prove_zero
from saltpan.prove.polynomial import Polynomial, combined, difference
from saltpan.prove.rewriting import Knowledge, OutOfTime, Rewriting, expanded
from saltpan.prove.samples import Samples
from saltpan.prove.simplify import Simplifier

# Terms whose coefficients differ by less than this factor are taken to be at one weight.
_NEAR = 1 << 24
# Modulo p, the ratio of two such coefficients is taken to have a denominator that divides this.
_DENOMINATOR = 19 << 17
# The most terms of a residual that the solver is asked about.
_SOLVER_TERMS = 24


@dataclass(frozen=True)
class Proved:
    # How many bounds the proof needed that the nodes' own ranges do not give.
    lemmas: int
    used_solver: bool = False


@dataclass(frozen=True)
class Undecided:
    """No proof was found. The claim may be true or false."""

    reason: str
    # That of the instruction that the reason is about.
    address: int | None = None
    # What is left of the result minus its specification, over the nodes of the checker's circuit.
    residual: dict[tuple[Node, ...], int] = field(default_factory=dict)

    @property
    def suspects(self) -> tuple[Node, ...]:
        """The residual's nodes, from the earliest."""
        nodes = {node for monomial in self.residual for node in monomial}
        return tuple(sorted(nodes, key=lambda node: node.index))


def decide(claim: Claim, deadline: float = math.inf) -> Proved | Undecided:
    """Proves a claim, or says what stands in the way. `deadline` is by time.monotonic()."""
    checker = Checker(claim)
    inputs = dict(zip(claim.circuit.inputs, checker.circuit.inputs, strict=True))
    operands = [{inputs[x]: place for place, x in o.parts if x in inputs} for o in claim.operands]
    try:
        return _decide(claim, Knowledge(checker, Samples(checker.circuit, operands), deadline))
    except OutOfTime:
        return Undecided("the search for a proof ran out of time")
    except InvalidStep as fault:
        return Undecided(f"the checker refused a step: {fault}", checker.circuit.address)


def _decide(claim: Claim, known: Knowledge) -> Proved | Undecided:
    checker, modulus = known.checker, claim.modulus or 0
    simplifier = Simplifier(known, claim.circuit)
    simplifier.run()
    error = expanded(known, checker.error(), modulus)
    for weight, terms in _by_weight(error.terms(), modulus):
        values = known.samples.of_polynomial(terms)
        zero = combined((1, terms), (-values[0], {(): 1}))
        if len(set(values)) == 1 and (name := prove_zero(known, zero)):
            error.step({(): -weight}, name)
    below_bound: Proof | None = Bound(1, ())
    if claim.bound is not None:
        excess = difference(checker.image(claim.result), claim.bound - 1)
        below_bound = prove_at_most_zero(known, excess)
    if below_bound is None:
        return Undecided("no proof was found that the result is below its bound")
    if not error.terms():
        checker.conclude(error.steps, below_bound)
        return Proved(checker.lemmas)
    reason = "no proof was found that the carries that the code loses are harmless"
    if len(error.terms()) > _SOLVER_TERMS:
        return _undecided(error, reason)
    if not solver.Z3.version():
        return _undecided(error, f"{reason}, but Z3 may find one: {solver.Z3.install}")
    try:
        checker.conclude(error.steps, below_bound, known.deadline)
    except InvalidStep:
        known.watch_clock()
        return _undecided(error, reason)
    return Proved(checker.lemmas, used_solver=True)


def _by_weight(residual: Polynomial, modulus: int) -> Iterator[tuple[int, Polynomial]]:
    """Splits all but the constant into weights, each times terms that have small coefficients."""
    left = {monomial: c for monomial, c in residual.items() if monomial}
    while left:
        first = left[max(left)]
        if modulus and math.gcd(first * _DENOMINATOR, modulus) == 1:
            unit = first * pow(_DENOMINATOR, -1, modulus)
            inverse, half = pow(unit, -1, modulus), modulus // 2
            ratios = {m: (c * inverse + half) % modulus - half for m, c in left.items()}
            terms = {m: x for m, x in ratios.items() if abs(x) < _NEAR * _DENOMINATOR}
        else:
            unit, size = 1, abs(first)
            terms = {m: c for m, c in left.items() if size // _NEAR < abs(c) < size * _NEAR}
        common = math.gcd(*terms.values())
        yield unit * common, {monomial: c // common for monomial, c in terms.items()}
        left = {monomial: c for monomial, c in left.items() if monomial not in terms}


def _undecided(error: Rewriting, reason: str) -> Undecided:
    residual = {tuple(error.nodes[i] for i in m): c for m, c in error.terms().items()}
    made = [node for term in residual for node in term if node.kind is not Kind.INPUT]
    first = min(made, key=lambda node: node.index, default=None)
    return Undecided(reason, None if first is None else first.address, residual)
