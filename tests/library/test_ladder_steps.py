"""The MSP430's whole steps of the Weierstrass ladder: their results, and their own carries."""

import pytest

from ladder_steps import SIZES, WITH_STEPS, step_operation
from saltpan.engines.session import Session
from saltpan.runner.mutants import mutate
from support import assert_right, ready

TARGETS = ["msp430", "msp430x16", "msp430x32"]
# P-256's step alone has carries that are in no kernel. The other steps only call kernels.
OWN = {"saltpan_fe256_step", "saltpan_shared_fe256_add", "saltpan_shared_fe256_sub"}


@pytest.mark.parametrize("bits", SIZES)
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.slow_unless(target="msp430x32", bits=[256])
def test_a_step_agrees_with_the_formula(target, bits):
    setup = ready(target, code=WITH_STEPS)
    step = step_operation(setup, bits)
    with Session(setup) as session:
        assert_right(session, step, step.corner_cases())


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_the_corner_cases_catch_98_percent_of_the_steps_own_mutants(target):
    setup = ready(target, code=WITH_STEPS)
    step = step_operation(setup, 256)
    fates = mutate(setup, [(step, step.corner_cases())], lambda mutant: mutant.function in OWN)
    assert {mutant.function for mutant in fates} == OWN
    survivors = {mutant: fate for mutant, fate in fates.items() if fate}
    assert 50 * len(survivors) <= len(fates), survivors
