"""The solver's translation is trusted, so it is compared with `evaluate` on every input."""

import itertools
from random import Random

import pytest
import z3

from saltpan.prove import solver
from saltpan.prove.circuit import Circuit, Kind, Node, join, select


def random_circuit(seed):
    """A few operations on three small inputs. Returns it, and its values for every input."""
    random, circuit = Random(seed), Circuit()
    bit = circuit.input("c", 1)
    words = [circuit.input("a", 7), circuit.input("b", 6, low=1), bit]
    for _ in range(6):
        x, y = random.sample(words, 2)
        made = random.choice(
            (
                lambda x, y: divmod(x + y, 8),
                lambda x, y: divmod(x - y + 8, 8),
                lambda x, y: divmod(x * y, 4),
                lambda x, y: divmod((x - 3) * (2 - y) + 99, 8),
                lambda x, y: (x & y, x ^ y),
                lambda x, y: (select(bit, x, y), x | y),
            )
        )(x, y)
        words += [each for each in made if isinstance(each, Node) and each.low >= 0]
    inputs = circuit.inputs
    every = itertools.product(*(range(node.low, node.high + 1) for node in inputs))
    return circuit, [circuit.evaluate(dict(zip(inputs, each, strict=True))) for each in every]


def test_every_run_meets_the_constraints():
    kinds = set()
    for seed in range(8):
        circuit, runs = random_circuit(seed)
        kinds |= {node.kind for node in circuit.nodes}
        text = " ".join(each for node in circuit.nodes for each in solver.constraints(node))
        for values in runs:
            names = "".join(
                f"(n{at} {v if v >= 0 else f'(- {-v})'})" for at, v in enumerate(values)
            )
            [formula] = z3.parse_smt2_string(f"(assert (let ({names}) (and {text})))")
            assert z3.is_true(z3.simplify(formula))
    assert kinds == set(Kind)


@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 100), marks=pytest.mark.slow)])
def test_nothing_false_is_proved_on_any_slice(seeds):
    true_ones = 0
    for seed in seeds:
        circuit, runs = random_circuit(seed)
        random = Random(seed)
        terms = {node: random.choice((-3, 1, 2)) for node in random.sample(circuit.nodes, 2)}
        fixed = random.choice(circuit.nodes)
        facts = [({fixed: 1}, runs[0][fixed.index], runs[0][fixed.index])] * (seed % 2)
        runs = [run for run in runs if not facts or run[fixed.index] == runs[0][fixed.index]]
        sums = {sum(w * run[node.index] for node, w in terms.items()) for run in runs}
        low, high = min(sums), max(sums)
        for size in (4, 100):
            assert not solver.within(terms, low + 1, high, facts, size)
            assert not solver.within(terms, low, high - 1, facts, size)
            if solver.congruent(terms, -low, 3, facts, size):
                assert {(each - low) % 3 for each in sums} == {0}
        true_ones += bool(solver.within(terms, low, high, facts))
    assert true_ones > len(seeds) // 2


def add_and_fold(second_correction):
    """a + b modulo 2^128 - 159. Returns the inputs, and the carry that the code drops."""
    circuit = Circuit()
    a, b = ([circuit.input(f"{name}{at}", 255) for at in range(16)] for name in "ab")

    def added(first, second):
        carry, words = 0, []
        for x, y in itertools.zip_longest(first, second, fillvalue=0):
            carry, word = divmod(x + y + carry, 256)
            words.append(word)
        return words, carry

    words, carry = added(a, b)
    words, carry = added(words, [159 * carry])
    if second_correction:
        words, carry = added(words[:2], [159 * carry])
    return a, b, carry


def test_a_second_correction_stays_in_the_low_words():
    _, _, carry = add_and_fold(second_correction=True)
    assert solver.within({carry: 1}, 0, 0)
    assert solver.congruent({carry: 1 << 16}, 0, 2**128 - 159)
    assert not solver.within({carry: 1}, 0, 0, size=20)
    assert not solver.within({carry: 1}, 0, 0, effort=100)
    assert not solver.within({carry: 1}, 0, 0, deadline=0)


def test_a_fact_that_fails_once_in_2_to_the_240_gives_its_inputs():
    a, b, carry = add_and_fold(second_correction=False)
    answer = solver.within({carry: 1}, 0, 0)
    assert not answer
    total = sum(join([answer.values[node] for node in each], 8) for each in (a, b))
    assert total >= 2**129 - 159
