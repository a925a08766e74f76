"""Whatever a circuit simplifies, it computes what integers do, within each node's range."""

import operator
import pickle
import random

import pytest

from saltpan.prove.circuit import Circuit, Kind, is_zero, join, select, signed, value_of

# Each takes three bytes and a constant, and gives some more bytes.
STEPS = [
    lambda a, b, c, k: divmod(a + b + c % 2, 256),
    lambda a, b, c, k: [(a - b - c % 2) % 256, -(a - b - c % 2 >> 8)],
    lambda a, b, c, k: divmod(a * b, 256),
    lambda a, b, c, k: divmod(a * k, 256),
    lambda a, b, c, k: divmod(a + 256 * (b % 2), 2),
    lambda a, b, c, k: divmod(2 * a + (b >> 7), 256),
    lambda a, b, c, k: divmod(signed(a, 8) * signed(b, 8) % 65536, 256),
    lambda a, b, c, k: [255 - a, -(a >> 7) % 256, -(b % 2) % 256, is_zero(c)],
    lambda a, b, c, k: [(signed(a, 8) >> k % 8) % 256, (a << k % 8) % 256, b >> k % 8],
    lambda a, b, c, k: [(join((a, b, c), 8) >> k % 24) % 256],
    lambda a, b, c, k: [select(c % 2, a, b), (a + k) % 256],
    lambda a, b, c, k: [a ^ (-(c % 2) % 256 & (a ^ b)), (a ^ b) ^ b, (a ^ k) ^ k],
    *(
        lambda a, b, c, k, op=op: [op(a, b), op(k, c), op(a, a)]
        for op in (operator.and_, operator.or_, operator.xor)
    ),
]


def run(program, start):
    values = list(start)
    for step, places, constant in program:
        values += step(*(values[place % len(values)] for place in places), constant)
    return values


def test_random_programs_compute_what_integers_do():
    rng = random.Random(0)
    for _ in range(150):
        program = [
            (rng.choice(STEPS), [-rng.randint(1, 8) for _ in range(3)], rng.randrange(256))
            for _ in range(12)
        ]
        circuit = Circuit()
        inputs = [circuit.input(f"x{i}", high) for i, high in enumerate((255, 255, 1, 1, 3, 255))]
        symbolic = run(program, inputs)
        circuit.keep(symbolic)
        for _ in range(6):
            given = {x: rng.choice((0, x.high, rng.randint(0, x.high))) for x in inputs}
            values = circuit.evaluate(given)
            assert [value_of(each, values) for each in symbolic] == run(program, given.values())


def test_a_carry_that_is_put_away_comes_back_as_the_same_node():
    circuit = Circuit()
    register, carry = circuit.input("r", 255), circuit.input("c", 1)
    assert ((2 * register + carry) % 256) % 2 is carry
    assert 2 * (register + 256 * carry >> 1) >> 8 is carry
    assert (-carry % 256) >> 7 is carry


def test_masks_stay_multiples_of_a_bit():
    circuit = Circuit()
    x, s, t = circuit.input("x", 255), circuit.input("s", 1), circuit.input("t", 1)
    mask = (-s % 256) ^ (255 - -t % 256)
    assert (mask.weights, mask.operands[0].high) == ((255,), 1)
    flipped = x ^ mask
    assert (flipped.low, flipped.high) == (0, 255)
    assert Kind.AND not in {node.kind for node in circuit.nodes}


def test_a_swap_by_exclusive_ors_is_a_selection():
    circuit = Circuit()
    x, y, bit = circuit.input("x", 255), circuit.input("y", 255), circuit.input("bit", 1)
    assert x ^ (-bit % 256 & (x ^ y)) is select(bit, y, x)


def test_a_node_cannot_decide_a_branch_or_be_divided_by_three():
    x = Circuit().input("x", 255)
    with pytest.raises(TypeError):
        bool(x)
    with pytest.raises(ValueError, match="power of 2"):
        x % 3


def test_a_long_circuit_can_be_pickled():
    circuit = Circuit()
    x = total = circuit.input("x", 255)
    for _ in range(600):
        total = (total + x) % 256
    copy, x, total = pickle.loads(pickle.dumps((circuit, x, total)))
    assert value_of(total, copy.evaluate({x: 1})) == 601 % 256
