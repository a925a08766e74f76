"""The pytest plugin, as a user's test run meets it, and the public strategies."""

import subprocess
import sys

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from own_code import specimen
from saltpan import strategies
from saltpan.catalog import OPERATIONS, PUBLIC
from saltpan.model.operation import result_of
from support import ready, without_tools

DIFFERENTIAL = """
from hypothesis import given
from saltpan import strategies

@given(inputs=strategies.inputs("poly1305"))
def test_mac(saltpan_target, inputs):
    saltpan_target.assert_agrees("poly1305", **inputs)
"""
SWAP = """
def test_swap(saltpan_target):
    saltpan_target.assert_agrees("fe25519_cswap", a=bytes(32), b=bytes(32), swap=b"\\1")

def test_after():
    assert sum([1, 1]) == 2
"""


def run(pytester, text, *arguments):
    pytester.makepyfile(test_user=text)
    return pytester.runpytest_subprocess("-v", "-p", "no:cacheprovider", *map(str, arguments))


def test_by_default_it_is_the_library_on_the_host(pytester):
    result = run(pytester, DIFFERENTIAL)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*test_mac?host-fast? PASSED*"])


@pytest.mark.parametrize("workers", [[], ["-n", 2]], ids=["alone", "xdist"])
@pytest.mark.slow
def test_each_target_with_each_profile(pytester, workers):
    ready("avr")
    ready("msp430")
    targets = ["--saltpan-target=avr", "--saltpan-target=msp430,avr"]
    result = run(pytester, DIFFERENTIAL, *targets, "--saltpan-profile=fast,small", *workers)
    result.assert_outcomes(passed=4)
    result.stdout.fnmatch_lines(["*test_mac?msp430-small?*"])


def test_a_test_can_name_its_own_targets(pytester):
    ready("msp430")
    text = """
import pytest

@pytest.mark.parametrize("saltpan_target", ["msp430"], indirect=True)
def test_name(saltpan_target):
    assert saltpan_target.name == "msp430"
"""
    run(pytester, text, "--saltpan-target=host,avr").assert_outcomes(passed=1)


def test_a_fault_in_a_users_code_fails_with_the_line_that_repeats_it(pytester):
    ready("avr")
    specimen(pytester.path, "mac.c", "INT_SHIFTS", top='targets = ["host", "avr"]')
    result = run(pytester, DIFFERENTIAL, "--saltpan-impl=mine.toml")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(
        ["*wrong-result: poly1305 on avr*", "*saltpan run poly1305 -t avr --impl mine.toml*"]
    )


@pytest.mark.parametrize(
    ("define", "kind"), [("RECURSES", "crash"), ("EXITS", "crash"), ("LOOPS", "hang")]
)
@pytest.mark.slow_unless(kind="crash")
def test_pytest_outlives_the_code(pytester, define, kind):
    result = run(pytester, SWAP, f"--saltpan-impl={specimen(pytester.path, 'exchange.c', define)}")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines([f"*AssertionError: {kind}: fe25519_cswap on host*"])


def test_a_missing_tool_skips_only_a_target_that_was_not_named(pytester, monkeypatch):
    for name, value in without_tools(pytester.path).items():
        monkeypatch.setenv(name, value)
    named = run(pytester, SWAP, "--saltpan-target=avr")
    named.assert_outcomes(passed=1, errors=1)
    named.stdout.fnmatch_lines(["*avr-gcc is missing*"])
    outcomes = run(pytester, SWAP, "--saltpan-target=all").parseoutcomes()
    assert (outcomes["passed"], outcomes["skipped"]) == (2, 15)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--saltpan-target=z80", "the target must be one of host"),
        ("--saltpan-profile=huge", "the profile must be one of"),
        ("--saltpan-impl=absent.toml", "absent.toml: No such file"),
    ],
)
def test_bad_options(pytester, argument, message):
    result = run(pytester, SWAP, argument)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert message in result.stderr.str()


def test_it_is_light_to_import():
    script = (
        "import sys, pytest; before = set(sys.modules); import saltpan.pytest_plugin;"
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    ours = {name.split(".")[1] for name in loaded if name.startswith("saltpan.")}
    assert ours == {"pytest_plugin", "spec", "_errors", "_version"}
    assert {name.partition(".")[0] for name in loaded} <= {"saltpan", *sys.stdlib_module_names}


@pytest.mark.parametrize("name", PUBLIC)
@settings(max_examples=10)
@given(data=st.data())
def test_the_strategies_give_inputs_that_fit(name, data):
    operation, inputs = OPERATIONS[name], data.draw(strategies.inputs(name, max_message=40))
    assert operation.checked(inputs) == inputs
    assert operation.signature.lengths(inputs).get(operation.signature.main_length, 0) <= 40


def test_the_strategies_reach_both_verdicts_and_extreme_limbs():
    opened = strategies.inputs("secretbox_open").map(
        lambda inputs: result_of(OPERATIONS["secretbox_open"].specification, inputs)
    )
    quick = settings(phases=["generate"])
    assert find(opened, lambda result: result is None, settings=quick) is None
    assert find(opened, bool, settings=quick)
    assert len(find(strategies.operands(32), lambda x: b"\xff" * 8 in x, settings=quick)) == 32
    with pytest.raises(ValueError, match="no operation is named"):
        strategies.inputs("x448")
