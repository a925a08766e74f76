"""The sums and multiples that only the AVR's ladder step has."""

import pytest

from saltpan.catalog import OPERATIONS
from saltpan.prove.decide import Proved, decide
from saltpan.prove.execution import library_claims
from support import ready

# The circuit of a product or a square has more nodes. Their own kernels prove those.
MOST_NODES = 2_000


@pytest.mark.slow
def test_the_linear_stages_are_proved():
    stages = library_claims(ready("avr", "fast"), OPERATIONS["x25519_step"])
    linear = [stage for stage in stages if len(stage.circuit.nodes) < MOST_NODES]
    assert len(linear) >= 4  # a sum, a difference, E and W
    for stage in linear:
        assert isinstance(decide(stage, float("inf")), Proved)
