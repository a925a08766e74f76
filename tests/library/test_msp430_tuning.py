"""What the MSP430's tuning rests on, and what it must not cost."""

import pytest

from gen.core import search
from gen.msp430.searches import PROBLEMS
from saltpan.catalog import OPERATIONS
from saltpan.runner.figures import measure
from support import ready

# Around a square's body: two calls, the saving of registers, and the guard.
AROUND = {"msp430": 59, "msp430x16": 42, "msp430x32": 42}


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.name)
@pytest.mark.slow_unless(problem=PROBLEMS[2])
def test_the_search_counts_what_the_simulator_does(problem):
    [target], [kernel] = problem.targets, problem.kernels
    measured = measure(ready(target), OPERATIONS[kernel]).cycles
    assert problem.cycles(search.winner(problem.name)) + AROUND[target] == measured


@pytest.mark.slow
def test_the_inversion_delays_interrupts_no_longer_than_the_smallest_fields_product():
    inversion, product = (
        measure(ready("msp430x32"), OPERATIONS[name]).interrupts_off_cycles
        for name in ("invert256", "fe160_mul")
    )
    assert 0 < inversion <= product
