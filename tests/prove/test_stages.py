"""A ladder step or a group law is cut into claims, which are false if the code is wrong."""

import random
from dataclasses import replace

import pytest

from saltpan.arch.consumers import consumers
from saltpan.catalog import OPERATIONS
from saltpan.prove import stages
from saltpan.prove.decide import Proved, decide
from saltpan.prove.execution import library_claims
from saltpan.prove.stops import Unsupported
from saltpan.runner.proofs import Ending, attempt
from support import ready

DOUBLE = OPERATIONS.find("ge25519_double")


def _seem_true(claims):
    rng = random.Random(0)
    return all(
        claim.holds_for({x: rng.choice((0, x.high)) for x in claim.circuit.inputs})
        for claim in claims
        for _ in range(10)
    )


def test_the_stages_must_make_up_the_formula():
    def negated(point):
        *others, last = DOUBLE.contract.formula(point)
        return *others, -last

    setup = ready("msp430x32")
    assert _seem_true(library_claims(setup, DOUBLE))
    with pytest.raises(Unsupported, match="do not make up"):
        library_claims(setup, replace(DOUBLE, contract=replace(DOUBLE.contract, formula=negated)))


@pytest.mark.slow
def test_a_lost_carry_gives_a_stage_that_is_not_proved_or_none():
    setup = ready("msp430x32")
    right = library_claims(setup, DOUBLE)
    shapes = {claim.shape() for claim in right}
    # The sum of two elements is the smallest stage that has two operands.
    stage = min((c for c in right if len(c.operands) == 2), key=lambda c: len(c.circuit.nodes))
    used = {node.address for node in stage.circuit.nodes}
    mutants = [each for each in consumers(setup.build(DOUBLE)) if each.address in used]
    undecided = 0
    for mutant in mutants[::3]:
        try:
            found = library_claims(setup, DOUBLE, patches={mutant.address: mutant.patch})
        except Unsupported:
            continue
        new = (claim for claim in found if claim.shape() not in shapes)
        assert not all(isinstance(decide(claim), Proved) for claim in new)
        undecided += 1
    assert len(mutants[::3]) > undecided > 0


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m0", "msp430x32"])
@pytest.mark.slow_unless(target="cortex-m4")
def test_the_ladder_step_is_proved(target):
    """These keep elements in registers, leave sums unreduced, and keep elements in memory."""
    assert attempt(ready(target), OPERATIONS.find("x25519_step")).ending is Ending.PROVED


@pytest.mark.slow
@pytest.mark.parametrize("bound", [None, 2**255 + 2**200], ids=["none", "too low"])
def test_lazy_sums_need_a_true_bound_on_the_products(monkeypatch, bound):
    monkeypatch.setattr(stages, "_spare_bit", lambda _: bound)
    assert attempt(ready("cortex-m0"), DOUBLE).ending is Ending.NOT_DECIDED
