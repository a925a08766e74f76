"""Each instruction means to the prover what it does to the simulator, on the 8- and 16-bit CPUs."""

import pytest

from prover_rig import compare
from random_code import avr, msp430


@pytest.mark.slow_unless(seed=0)
@pytest.mark.parametrize("seed", range(6))
def test_avr(seed, tmp_path):
    compare(avr, "avr", tmp_path, seed)


@pytest.mark.slow_unless(seed=0, target="msp430x32")
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("target", ["msp430", "msp430x16", "msp430x32"])
def test_msp430(target, seed, tmp_path):
    compare(msp430.Code(target), target, tmp_path, seed)
