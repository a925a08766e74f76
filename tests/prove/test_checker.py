"""The checker refuses what is false, whatever steps it is offered."""

import contextlib
import itertools
import math
import random

import pytest

from saltpan.prove.checker import Bound, Cases, Checker, InvalidStep
from saltpan.prove.circuit import Circuit, Kind, value_of
from saltpan.prove.claim import Claim
from saltpan.prove.polynomial import assuming, difference, polynomial

NOTHING = Bound(1, ())


def checker_for(result, expected, **fields):
    """A checker that has copied every node."""
    checker = Checker(Claim(result.circuit, (), (), result, expected, **fields))
    for node in result.circuit.nodes:
        checker.copy(node)
    return checker


class Addition:
    """Two bytes, and their sum's carry and low byte."""

    def __init__(self, with_carry=True, **fields):
        circuit = Circuit()
        a, b = circuit.input("a", 255), circuit.input("b", 255)
        self.source, low = divmod(a + b, 256)
        self.checker = checker_for(low + 256 * with_carry * self.source, a + b, **fields)
        self.a, self.b, self.carry, self.low = map(self.checker.image, (a, b, self.source, low))
        self.expand = [({(): -1}, self.low.index)]


def test_a_claim_needs_the_steps_that_cancel_its_error():
    s = Addition()
    with pytest.raises(InvalidStep, match="a term is left"):
        s.checker.conclude([], NOTHING)
    s.checker.conclude(s.expand, NOTHING)


@pytest.mark.parametrize("solver_deadline", [0, math.inf])
def test_a_lost_carry_is_refused_unless_the_modulus_hides_it(solver_deadline):
    for modulus in (None, 255, 512):
        s = Addition(with_carry=False, modulus=modulus)
        with pytest.raises(InvalidStep, match="a term is left"):
            s.checker.conclude(s.expand, NOTHING, solver_deadline)
    s = Addition(with_carry=False, modulus=256)
    s.checker.conclude(s.expand, NOTHING, solver_deadline)


def test_the_bound_of_the_result_is_exact():
    s = Addition(bound=511)
    s.checker.conclude(s.expand, Bound(1, s.expand))
    s = Addition(bound=510)
    with pytest.raises(InvalidStep, match="too weak"):
        s.checker.conclude(s.expand, Bound(1, s.expand))


@pytest.mark.parametrize("scale", [1, 256, 0, -1])
def test_a_carry_is_not_zero_at_any_scale(scale):
    s = Addition()
    with pytest.raises(InvalidStep):
        s.checker.equate(polynomial(s.carry), Bound(scale, ()), NOTHING)
    assert s.checker.lemmas == 0


def test_both_sides_of_a_lemma_and_of_a_split_are_checked():
    s = Addition()
    for zero in (difference(s.carry, 0), difference(s.carry, 1)):
        for proof in (NOTHING, Cases(s.carry.index, 0, NOTHING, NOTHING)):
            with pytest.raises(InvalidStep, match="too weak"):
                s.checker.equate(zero, proof, proof)
    for low, high in ((1, 255), (0, 254)):
        with pytest.raises(InvalidStep, match="too weak"):
            s.checker.narrow(s.low, low, high, NOTHING, NOTHING)


def test_a_lemma_cannot_be_used_before_it_is_proved():
    s = Addition()
    with pytest.raises(InvalidStep, match="no such lemma"):
        s.checker.equate(polynomial(s.carry), Bound(1, [({(): -1}, -1)]), NOTHING)


def test_a_lemma_cannot_be_about_whichever_node_is_last():
    with pytest.raises(InvalidStep, match="no such node"):
        Addition().checker.equate({(-1,): 0}, NOTHING, NOTHING)


def test_a_division_has_only_one_answer():
    s = Addition()
    steps = [({(): 1}, s.low.index)]
    s.checker.divide(s.source, s.carry, s.low, steps)
    with pytest.raises(InvalidStep, match="out of range"):
        s.checker.divide(s.source, 0, s.a + s.b, [])
    with pytest.raises(InvalidStep, match="out of range"):
        s.checker.divide(s.source, s.carry + 1, s.low - 256, steps)
    with pytest.raises(InvalidStep, match="do not add up"):
        s.checker.divide(s.source, 0, s.low, steps)


def test_an_image_keeps_its_value_and_its_circuit():
    s = Addition()
    with pytest.raises(InvalidStep, match="they differ"):
        s.checker.restate(s.source, 0, s.expand)
    with pytest.raises(InvalidStep, match="another circuit"):
        s.checker.restate(s.source, s.source, [])


def random_checker(chance):
    """A checker for a small circuit with every kind of node, and that circuit's every run."""
    circuit = Circuit()
    values = [circuit.input("a", 7), circuit.input("b", 3), circuit.input("c", 1)]
    for _ in range(5):
        x, y = chance.choices(values, k=2)
        total = chance.choice([x + y, x - y, x * y, (x - 1) * (y - 2), x ^ y, 3 * x + 1])
        values += [total % 4, total % 8 >> 2]
    result = values[0] + 8 * sum(values)
    checker = checker_for(result, 0)
    inputs = checker.circuit.inputs
    runs = []
    for numbers in itertools.product(range(8), range(4), range(2)):
        runs.append(checker.circuit.evaluate(dict(zip(inputs, numbers, strict=True))))
        original = circuit.evaluate(dict(zip(circuit.inputs, numbers, strict=True)))
        assert value_of(checker.image(result), runs[-1]) == value_of(result, original)
    return checker, runs


def at(terms, run):
    return sum(c * math.prod(run[i] for i in monomial) for monomial, c in terms.items())


@pytest.mark.parametrize("seed", range(20))
def test_equations_and_cases_hold_in_every_run(seed):
    checker, runs = random_checker(random.Random(seed))
    nodes = checker.circuit.nodes
    for node in nodes:
        assert not any(at(checker.equation(node.index), run) for run in runs)
        for side in ((node.low, node.low), (node.low + 1, node.high)):
            case = assuming(node.index, side, nodes, {})
            for run in (run for run in runs if side[0] <= run[node.index] <= side[1]):
                assert all(low <= run[i] <= high for i, (low, high) in case.items())


def test_random_proofs_show_no_bound_that_some_run_exceeds():
    chance, tight = random.Random(0), 0

    def terms(nodes, count):
        monomials = (chance.choices(nodes, k=chance.choice([0, 1, 1, 2])) for _ in range(count))
        return {tuple(x.index for x in m): chance.choice([-2, -1, 1, 4]) for m in monomials}

    def proof(nodes, depth):
        if depth:
            node = chance.choice(nodes)
            cut = chance.randint(node.low - 1, node.high)
            return Cases(node.index, cut, proof(nodes, depth - 1), proof(nodes, depth - 1))
        defined = [node.index for node in nodes if node.kind is not Kind.INPUT]
        steps = [(terms(nodes, 1), chance.choice(defined)) for _ in range(chance.randrange(2))]
        return Bound(chance.choice([1, 2, 4]), steps)

    for _ in range(15):
        checker, runs = random_checker(chance)
        nodes = checker.circuit.nodes
        for _ in range(40):
            goal, offered = terms(nodes, 2), proof(nodes, chance.randrange(3))
            constant = goal.get((), 0) - max(at(goal, run) for run in runs)
            with pytest.raises(InvalidStep):
                checker.check(goal | {(): constant + 1}, offered, {})
            with contextlib.suppress(InvalidStep):
                checker.check(goal | {(): constant}, offered, {})
                tight += 1
    # So the false bounds were refused for being false, and not because no proof was any good.
    assert tight > 30
