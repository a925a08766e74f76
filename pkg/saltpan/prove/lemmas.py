"""Searches for a proof that a polynomial is at most 0, by sweeps and by splitting into cases."""

import itertools
from collections.abc import Iterator

from saltpan.prove import shape
from saltpan.prove.checker import Bound, Cases, Proof, Steps
from saltpan.prove.circuit import Kind, Value
from saltpan.prove.polynomial import (
    Case,
    Polynomial,
    assuming,
    combined,
    difference,
    range_of,
)
from saltpan.prove.rewriting import Knowledge
from saltpan.prove.sweep import ONE, Situation, Sweep

# How many nodes back to look for a bit to split on, and for what its sum shares with the goal.
_REACH = 600
# How many of the masks that a failed sweep met are tried as cases.
_MASKS = 2

# The nodes that a case was made by splitting, each with -1 for its lower values or 1 for its upper.
_Assumed = tuple[tuple[int, int], ...]


def prove_zero(known: Knowledge, zero: Polynomial) -> int | None:
    """Returns the name of the lemma that a polynomial is zero, if that can be proved."""
    proofs = _both(known, zero, combined((-1, zero)))
    return None if proofs is None else known.checker.equate(zero, *proofs)


def prove_range(known: Knowledge, value: Value, low: int, high: int) -> "Value | None":
    """Returns the value with a narrower range, if that can be proved."""
    proofs = _both(known, difference(value, high), difference(low, value))
    return None if proofs is None else known.checker.narrow(value, low, high, *proofs)


def _both(known: Knowledge, first: Polynomial, second: Polynomial) -> tuple[Proof, Proof] | None:
    one = prove_at_most_zero(known, first)
    other = one and prove_at_most_zero(known, second)
    return (one, other) if one and other else None


def prove_at_most_zero(known: Knowledge, goal: Polynomial) -> Proof | None:
    return _Search(known, goal).prove()


class _Search:
    def __init__(self, known: Knowledge, goal: Polynomial) -> None:
        self._known, self._goal, self._nodes = known, goal, known.checker.circuit.nodes
        self._tried: dict[_Assumed, Bound | None] = {}

    def prove(self) -> Proof | None:
        always = Situation(self._known, {})
        first = Sweep(self._known, self._goal, always, eager=True)
        proof = first.attempt() or Sweep(self._known, self._goal, always, eager=False).attempt()
        if proof or not self._known.may_split:
            return proof
        self._tried[()] = None
        return next(filter(None, (self._by_cases(x, {}, ()) for x in self._plans(first))), None)

    def _plans(self, failed: Sweep) -> Iterator[list[int]]:
        """Yields lists of nodes, to be split in turn for as long as a case is not proved."""
        masks = (self._nodes[index] for index in failed.masks()[:_MASKS])
        yield sorted({sign.index for mask in masks for sign in shape.signs_behind(mask)})
        splits = shape.worth_splitting(self._goal, self._nodes, _REACH)
        yield from ([index] for index in splits)
        yield splits

    def _by_cases(self, splits: list[int], case: Case, assumed: _Assumed) -> Proof | None:
        if assumed not in self._tried:
            self._tried[assumed] = next(filter(None, self._attempts(case, assumed)), None)
        splits = [i for i in splits if len(set(range_of([i], self._nodes, case))) > 1]
        if self._tried[assumed] or not splits:
            return self._tried[assumed]
        index, *rest = splits
        low, high = range_of([index], self._nodes, case)
        parts: list[Proof] = []
        for side, values in ((1, (low + 1, high)), (-1, (low, low))):
            narrower = assuming(index, values, self._nodes, case)
            if narrower is None:
                parts.append(Bound(1, ()))
            elif part := self._by_cases(rest, narrower, (*assumed, (index, side))):
                parts.append(part)
            else:
                return None
        return Cases(index, low, parts[1], parts[0])

    def _attempts(self, ranges: Case, assumed: _Assumed) -> Iterator[Bound | None]:
        case = Situation(self._known, ranges, [index for index, _ in assumed])
        for seeds in self._seeds(case, assumed):
            for eager in (True, False):
                yield Sweep(self._known, self._goal, case, eager, seeds).attempt()

    def _seeds(self, case: Situation, assumed: _Assumed) -> Iterator[Steps]:
        """Yields ways to use what the case says of the sums that its bits came from."""
        yield ()
        reach = self._known.turns or _REACH
        ours = Sweep(self._known, self._goal, case, True).survey(reach)
        options: list[list[Steps]] = []
        for index, side in assumed:
            node = self._nodes[index]
            if node.kind not in (Kind.QUOTIENT, Kind.SUM):
                continue
            name = index + (node.kind is Kind.QUOTIENT)
            unit = -side * ONE // self._known.checker.equation(name)[index,]
            theirs = Sweep(self._known, {}, case, False, [({(): unit}, name)]).survey(reach)
            factors = [unit]
            if shared := [i for i in ours if i in theirs and self._nodes[i].high > 1]:
                i = max(shared, key=lambda i: abs(ours[i]) * self._nodes[i].high)
                factors.append(unit * abs(ours[i]) // abs(theirs[i]))
            multiples: list[Polynomial] = [{(): factor} for factor in dict.fromkeys(factors)]
            options.append([[], *([(multiple, name)] for multiple in multiples)])
        for choice in itertools.islice(itertools.product(*options), 1, None):
            if sum(map(len, choice)) <= 2:
                yield [seed for seeds in choice for seed in seeds]
