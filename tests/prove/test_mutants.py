"""The prover proves no mutant that changes a result, and the search finds what a mutant breaks."""

import itertools
import math
from dataclasses import replace
from random import Random

import prove_mutants
import pytest
import survivors

from saltpan import Error
from saltpan.catalog import OPERATIONS
from saltpan.prove.circuit import Circuit, join
from saltpan.prove.claim import Claim, Unknown
from saltpan.prove.counterexample import counterexamples
from saltpan.prove.counterexample_lattice import Lattice
from saltpan.prove.counterexample_solve import solved
from saltpan.prove.decide import Proved, decide
from saltpan.runner.mutants import mutants_in, mutate
from saltpan.runner.placements import misplaced
from saltpan.vectors.found import corner_cases, found_cases
from support import ready

TARGETS = ["avr", "cortex-m0", "cortex-m4", "riscv32", "msp430x16", "msp430x32"]


def endings(target, name, most=None, samples=True):
    every = list(mutants_in(ready(target).build(OPERATIONS[name])))
    chosen = prove_mutants.Choice(most=most).among(every, name)
    return prove_mutants.endings((target, "fast"), name, chosen, 120, samples).values()


@pytest.mark.parametrize(
    ("target", "name"),
    [
        *itertools.product([*TARGETS, "pic24"], ["fe25519_sub", "fe256_add"]),
        *itertools.product(TARGETS, ["fe25519_reduce"]),
        *itertools.product(["avr", "cortex-m0", "msp430x16", "riscv32"], ["mul64"]),
    ],
)
@pytest.mark.slow_unless(target="cortex-m0", name="fe25519_sub")
def test_no_wrong_mutant_of_a_sample_is_proved(target, name):
    assert set(endings(target, name, 3, samples=False)) == {prove_mutants.WRONG}


def test_a_mutant_that_the_samples_miss_meets_the_search():
    assert set(endings("cortex-m4", "fe25519_sub")) == {prove_mutants.SAMPLED, prove_mutants.WRONG}


def test_a_prover_that_proves_anything_is_found_out(monkeypatch):
    monkeypatch.setattr(prove_mutants, "decide", lambda claim, deadline: Proved(0))
    assert set(endings("cortex-m0", "fe25519_sub", samples=False)) == {prove_mutants.FALSE_PROOF}


def test_each_mutant_goes_to_one_kernel():
    setup, names = ready("cortex-m0"), ["ge25519_double", "fe25519_mul"]
    shares = prove_mutants.shared_out(("cortex-m0", "fast"), names)
    product, double = (set(mutants_in(setup.build(OPERATIONS[name]))) for name in names[::-1])
    assert product & double
    assert [set(each) for each in shares.values()] == [product, double - product]


def test_the_shares_take_each_mutant_once():
    shares = [prove_mutants.Choice(share, 3).among(range(20), "label") for share in (1, 2, 3)]
    assert sorted(itertools.chain(*shares)) == list(range(20))


@pytest.mark.slow
def test_the_script_counts_what_it_ran(capsys):
    ready("cortex-m0")
    assert prove_mutants.main(["cortex-m0", "fe25519_sqr", "fe25519_add", "--each", "1"]) == 0
    assert "In all, ran 2 mutants; 2 broken by a sample.\n" in capsys.readouterr().out
    assert prove_mutants.main(["cortex-m0", "fe25519_cswap"]) == 1


def product_plus_a_word(first, last, square=False):
    """a b for four words each, with a[0] added at word `first` and carried up to word `last`."""
    circuit, names = Circuit(), "a" if square else "ab"
    words = {x: [circuit.input(f"{x}{at}", 2**32 - 1) for at in range(4)] for x in names}
    a, b, out = words["a"], words[names[-1]], [0] * 9
    for i, x in enumerate(a):
        high = 0
        for j, y in enumerate(b):
            high, out[i + j] = divmod(out[i + j] + x * y + high, 2**32)
        out[i + 4] = high
    carry = a[0]
    for at in range(first, last + 1):
        carry, out[at] = divmod(out[at] + carry, 2**32)
    operands = tuple(
        Unknown(x, 16, tuple((32 * at, node) for at, node in enumerate(words[x]))) for x in names
    )
    result, expected = join(out, 32), join(a, 32) * join(b, 32) + (a[0] << 32 * first)
    circuit.keep([result, expected])
    return Claim(circuit, operands, (), result, expected)


@pytest.mark.parametrize(("first", "last", "square"), [(2, 5, False), (4, 6, True)])
def test_a_carry_that_needs_64_or_96_particular_bits_is_aimed_at(first, last, square):
    claim = product_plus_a_word(first, last, square)
    found = counterexamples(claim, decide(claim).suspects)
    numbers = ({x: int.from_bytes(data, "little") for x, data in each.items()} for each in found)
    # Extreme words reach this carry too, but not from an operand with no pattern.
    plain = next(each for each in numbers if len(set(each["a"].to_bytes(16))) > 10)
    assert not claim.holds_for(claim.inputs_for(plain))


def test_the_solver_finds_the_carry_once_a_factor_is_fixed():
    claim = product_plus_a_word(1, 3)
    inputs = claim.inputs_for({"a": 0, "b": 1})
    assert solved(claim, {}, math.inf) is None
    found = solved(claim, {node: inputs[node] for _, node in claim.operands[1].parts}, math.inf)
    assert not claim.holds_for(found)


def test_a_true_claim_has_no_counterexample():
    assert not list(counterexamples(product_plus_a_word(2, 8), starts=20))


def test_the_lattice_finds_the_point_that_a_target_was_moved_from():
    random = Random(0)
    basis = [[random.getrandbits(200), *(row == at for at in range(4))] for row in range(4)]
    basis.append([2**200, 0, 0, 0, 0])
    weights = [random.getrandbits(60) for _ in basis]
    point = [sum(map(int.__mul__, weights, column)) for column in zip(*basis, strict=True)]
    assert Lattice(basis).near([x + random.getrandbits(30) for x in point]) == point


@pytest.mark.slow
def test_a_carry_through_two_sums_is_refuted_without_the_input_that_was_saved(monkeypatch):
    setup, kernel = ready("msp430x16"), OPERATIONS["fe224_mul"]
    cases = [*kernel.corner_cases(), *(x for x in found_cases(kernel) if "mutant" not in x.id)]
    monkeypatch.setattr(prove_mutants, "corner_cases", lambda _: cases)
    [mutant] = [each for each, fate in mutate(setup, [(kernel, cases)]).items() if fate]
    verdict = survivors.verdict_in(setup, kernel, mutant, math.inf)
    assert verdict.ending == survivors.REFUTED
    assert mutate(setup, [(kernel, [verdict.case])], mutant.__eq__) == {mutant: None}


@pytest.mark.slow
def test_a_carry_that_only_a_second_block_needs_is_not_called_harmless():
    setup, kernel = ready("cortex-m4"), OPERATIONS["poly1305_block"]
    [mutant] = [x for x, fate in mutate(setup, [(kernel, corner_cases(kernel))]).items() if fate]
    verdict = survivors.verdict_in(setup, kernel, mutant, math.inf)
    assert (verdict.ending, verdict.detail) == (
        survivors.REFUTED,
        "by the corner cases of poly1305",
    )


@pytest.mark.slow
@pytest.mark.parametrize(("name", "option"), [("mul192", "--ram"), ("salsa20_core", "--offsets")])
def test_a_lost_carry_of_an_address_is_refuted_by_a_placement(name, option):
    setup, kernel = ready("avr"), OPERATIONS[name]
    first = next(x for x in mutants_in(setup.build(kernel)).values() if x.name == "sbci")
    patches = {first.address: first.patch}
    assert option in misplaced(setup, kernel, patches=patches).commands()[0]
    assert misplaced(setup, kernel) is None
    wrong = replace(kernel, specification=lambda **_: bytes(kernel.signature.result_length({})))
    with pytest.raises(Error, match="before any change"):
        misplaced(setup, wrong, patches=patches)
