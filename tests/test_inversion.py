"""The page that explains the inversion, and the cases that would show too few steps."""

import re

import pytest

from saltpan.catalog import OPERATIONS, inversion
from saltpan.checks.results import check_results
from saltpan.spec._encoding import decode
from saltpan.spec._field25519 import p
from saltpan.targets.session import Session
from support import ROOT, faulty, ready

GCD = OPERATIONS["fe25519_gcd"]


def test_the_page_of_python_defines_the_kernel():
    page = {}
    exec(re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/inversion.md").read_text())[1], page)
    assert page["STEPS"] == inversion.STEPS
    for case in GCD.corner_cases():
        g, f = case.inputs["g"], case.inputs["f"]
        assert page["invert"](decode(g), decode(f)) == decode(GCD.specification(g=g, f=f)[:32])


def test_the_corner_cases_have_zero_and_the_longest_runs():
    pairs = [(decode(case.inputs["g"]), decode(case.inputs["f"])) for case in GCD.corner_cases()]
    steps = {pair: len([*inversion.divsteps(*pair)]) for pair in pairs}
    assert steps[0, p] == 0
    assert max(steps.values()) == 585
    assert max(count for (_, f), count in steps.items() if f == p) == 553


def test_every_batch_of_15_steps_fits_the_16_bit_kernels():
    """They negate the matrix. A delta of over 15 in size acts within a batch as one of 15 does."""
    states = {(twice_delta, 1, 0, 0, 1) for twice_delta in range(-31, 32, 2)}
    for _ in range(15):
        states = {after for state in states for after in steps_from(*state)}
    rows = {row for _, u, v, q, r in states for row in ((u, v), (q, r))}
    assert max(max(a, 0) + max(b, 0) for a, b in rows) == 2**15
    assert min(min(a, 0) + min(b, 0) for a, b in rows) >= -(2**14)


def steps_from(twice_delta, u, v, q, r):
    yield twice_delta + 2, 2 * u, 2 * v, q, r
    if twice_delta > 0:
        twice_delta, u, v, q, r = -twice_delta, q, r, -u, -v
    yield twice_delta + 2, 2 * u, 2 * v, q + u, r + v


@pytest.mark.parametrize("limb_bits", [16, 32])
def test_one_batch_too_few_is_found(limb_bits, tmp_path):
    flag = f"-DSALTPAN_LIMB_BITS={limb_bits}"
    code = faulty(tmp_path, "fe25519_gcd.c", "batch = 0;", "batch = 1;", "-O0", flag)
    with Session(ready("host", code=code)) as session:
        assert check_results(session, GCD, GCD.corner_cases()).findings
