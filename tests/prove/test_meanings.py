"""Each instruction means to the prover what it does to the simulator, on the 8- and 16-bit CPUs.

The random code leaves out calls, jumps and the stack, which test_side_conditions.py and the
library's kernels exercise.
"""

import itertools
from types import SimpleNamespace

import pytest

from pic_rig import SPECIAL
from prover_rig import compare
from random_code import avr, msp430, pic
from saltpan.arch.msp430.instructions import PC, SP
from support import PICS


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_avr(seed, tmp_path):
    assert compare(avr, "avr", tmp_path, seed) >= set(avr.ROWS)


def _msp430(target):
    code = msp430.Code(target)
    code.uses_control = False
    return code


@pytest.mark.slow_unless(seed=0, target="msp430x32")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("target", ["msp430", "msp430x16", "msp430x32"])
def test_msp430(target, seed, tmp_path):
    compare(_msp430(target), target, tmp_path, seed)


@pytest.mark.slow
def test_every_addressing_mode_of_the_msp430(tmp_path):
    code = _msp430("msp430")
    code.SLOTS = 100
    left = {
        row
        for row in itertools.chain(*code.rows.values())
        if PC not in row.reads and not any(getattr(x, "base", None) == SP for x in row.reads)
        # This part has an erratum for `push #4`.
        if not (row.mnemonic == "push" and "c 0010" in row.pattern)
    }
    for seed in range(8):
        code.rows = {n: [row] for n, row in enumerate(sorted(left, key=lambda row: row.pattern))}
        if not (left := left - compare(code, "msp430", tmp_path / str(seed), seed, rounds=6)):
            return
    pytest.fail(f"{len(left)} rows never ran")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("target", PICS)
def test_pic(target, seed, tmp_path):
    code = pic.Code(target)

    def assembly(rng):
        text, descriptions = code.assembly(rng)
        return "".join(f".equ {name}, {at}\n" for name, at in SPECIAL.items()) + text, descriptions

    family = SimpleNamespace(SLOTS=code.SLOTS, STATE_BYTES=code.STATE_BYTES, assembly=assembly)
    assert compare(family, target, tmp_path, seed) >= set(code.rows)
