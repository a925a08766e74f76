"""Hypothesis strategies that favour the limbs at which carries go wrong."""

from collections.abc import Sequence

import hypothesis
from hypothesis import strategies as st

from saltpan.catalog.limbs import LIMB_BYTES, extreme_limbs
from saltpan.catalog.record import Input, Inputs
from saltpan.spec._encoding import encode


def _uniform(size: int) -> st.SearchStrategy[bytes]:
    return st.binary(min_size=size, max_size=size)


def _made_of_limbs(size: int, width: int) -> st.SearchStrategy[bytes]:
    limb = st.sampled_from(extreme_limbs(width)) | _uniform(width)
    return st.lists(limb, min_size=size // width, max_size=size // width).map(b"".join)


def _for_input(item: Input) -> st.SearchStrategy[bytes]:
    if item.bound is not None:
        return st.integers(0, item.bound - 1).map(lambda number: encode(number, item.size))
    widths = [width for width in LIMB_BYTES if item.size % width == 0]
    return st.one_of(_uniform(item.size), *(_made_of_limbs(item.size, width) for width in widths))


def for_inputs(inputs: Sequence[Input]) -> st.SearchStrategy[Inputs]:
    return st.fixed_dictionaries({item.name: _for_input(item) for item in inputs})


def draw(strategy: st.SearchStrategy[Inputs], count: int, seed: str) -> list[Inputs]:
    """Up to `count` different examples: the same ones for a seed and a version of Hypothesis."""
    examples: list[Inputs] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count + 1,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def collect(inputs: Inputs) -> None:
        hypothesis.assume(inputs not in examples)
        examples.append(inputs)

    collect()
    # The first is all zero whatever the seed, and the corner cases have that.
    return examples[1 : count + 1]
