"""The MSP430's whole steps of the Weierstrass ladder: results, mutants and a proof."""

import pytest

from gen.formulas.hamburg import STEP
from gen.formulas.notation import Kind
from ladder_steps import SIZES, WITH_STEPS, step_operation
from saltpan.catalog.common.in_place import on_elements
from saltpan.catalog.weierstrass.kernels import FE256
from saltpan.engines.session import Session
from saltpan.model.contract import Access, Argument, Operand, flag
from saltpan.prove.decide import Proved, decide
from saltpan.prove.execution import claims
from saltpan.prove.stops import Unsupported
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


def _stages(target, radix):
    """The claims that P-256's step is the formula, with each product divided by `radix`."""
    inverse = pow(radix, -1, FE256.modulus.value)

    def formula(state, swap):
        xq, xr, yq, yr, gap, _ = state
        inputs = (xr, xq, yr, yq, gap) if swap else (xq, xr, yq, yr, gap)
        values = dict(zip(STEP.inputs, inputs, strict=True))
        for step in STEP.steps:
            a, b = values[step.a], values[step.b or step.a]
            if step.kind in (Kind.MUL, Kind.SQR):
                values[step.out] = a * b * inverse
            else:
                values[step.out] = a + b if step.kind is Kind.ADD else a - b
        return [values[name] for name in STEP.results.values()]

    array = (Operand("state", 192, Access.UPDATED), Operand("scratch", 32, Access.SCRATCH))
    arguments = (Argument("s", "saltpan_u256", array), flag("swap", secret=True))
    contract = on_elements("fe256_step", FE256.folder, arguments, "", formula, FE256.modulus, "")
    setup = ready(target, code=WITH_STEPS)
    program = setup.build(step_operation(setup, 256))
    return claims(setup.part.family, program, contract, "saltpan_fe256_step")


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_p256s_step_is_proved(target):
    assert {type(decide(claim)) for claim in _stages(target, 2**256)} == {Proved}


@pytest.mark.slow
def test_p256s_step_is_not_proved_for_another_radix():
    with pytest.raises(Unsupported, match="its field operations"):
        _stages("msp430x32", 2**255)
