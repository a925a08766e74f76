"""Operations with several free lengths, integers and outputs, through the engines and checks."""

import shlex
from dataclasses import replace

import click
import pytest
from click.testing import CliRunner

from many_parameters import EXPAND, MIX, REGISTRY, code_for
from saltpan import Error, MessageTooLong
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.catalog.common.random_cases import random_case
from saltpan.catalog.common.strategies import draw, for_operation
from saltpan.checks.carries import Budget, check_carries
from saltpan.checks.memory import check_memory
from saltpan.checks.results import check_results, judge
from saltpan.checks.shrink import shrink
from saltpan.checks.taint import check_taint
from saltpan.checks.timing import check_timing
from saltpan.cli import options
from saltpan.cli.run import run
from saltpan.engines.session import Session
from saltpan.manifest import read_manifest
from saltpan.model.operation import Case
from saltpan.model.signature import Input, Integer, Output, Signature
from saltpan.runner.batches import run_batch
from saltpan.runner.figures import measure
from saltpan.runner.plan import Plan
from support import assert_right, marked, need_program, ready

BOTH = pytest.mark.parametrize("operation", [MIX, EXPAND], ids=lambda operation: operation.name)
KEY = Input("key", 4, secret=True)


def specimen(folder, target, *details, **more):
    return ready(target, code=code_for(folder, target, *details, **more))


@pytest.mark.parametrize(
    ("parameters", "phrase"),
    [
        ((KEY, Output(4, name="key")), "two parameters are named key"),
        ((Input("scratch", 4, secret=True),), "named scratch"),
        ((KEY, Output(0, follows="key")), "out follows key, which must be"),
        ((Integer("length", secret=True), Output(0, follows="length")), "a public integer"),
    ],
)
def test_a_signature_that_contradicts_itself_is_refused(parameters, phrase):
    with pytest.raises(ValueError, match=phrase):
        Signature(*parameters)


@pytest.mark.parametrize("overlap", ["start", "count:key", "tag:nonce"])
def test_only_buffers_of_bytes_can_overlap(overlap):
    with pytest.raises(ValueError, match="to overlap"):
        replace(MIX, may_overlap=(overlap,))


@pytest.mark.parametrize(
    ("length", "error"),
    [(b"\1", TypeError), (True, TypeError), (-1, ValueError), (2**16, ValueError)],
)
def test_a_bad_integer_is_refused(length, error):
    with pytest.raises(error, match="length must be"):
        EXPAND.checked({"key": b"", "info": b"", "length": length})


@BOTH
def test_random_cases_vary_each_length_by_itself(operation):
    seeded = [random_case(operation, 1, number, 40)[0].inputs for number in range(60)]
    for cases in (seeded, draw(for_operation(operation, 40), 60, "seed")):
        assert all(operation.checked(inputs) == inputs for inputs in cases)
        pairs = {tuple(operation.signature.lengths(inputs).values())[-2:] for inputs in cases}
        assert max(map(max, pairs)) <= 40
        assert any(0 == first < second for first, second in pairs)
        assert any(first > second for first, second in pairs)
        assert any(0 < first < second for first, second in pairs)


@BOTH
@pytest.mark.parametrize("target", [marked("host"), "avr", "cortex-m0", "msp430", "mips"])
@pytest.mark.slow_unless(target="avr")
def test_right_code_passes_every_check(operation, target, tmp_path):
    jobs = Plan(seed=1, cases=10, taint=False).jobs(specimen(tmp_path, target), operation, [])
    tallies = run_batch(jobs)
    assert {"corner", "random", "memory"} <= {job.check for job in jobs}
    assert all(tally.compared and not tally.not_run for tally in tallies)
    assert [f.message for tally in tallies for f in tally.findings if not f.is_note] == []


@pytest.mark.parametrize(
    ("operation", "fault", "kind", "phrase"),
    [
        (MIX, "ONE_LENGTH", "wrong-result", "differs"),
        (MIX, "WRONG_TAG", "wrong-result", "differs"),
        (MIX, "SHORT_COUNT", "wrong-result", "differs"),
        (MIX, "LONG_TAG", "memory", "wrote to tag[4]"),
        (MIX, "OUT_BEFORE_AAD", "memory", "with the output on top of aad"),
        (MIX, "TAG_BEFORE_KEY", "memory", "with tag on top of key"),
        (EXPAND, "WHOLE_WORDS", "memory", "wrote to out[150]"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_the_memory_checks_cases_show_each_fault(operation, fault, kind, phrase, tmp_path):
    with Session(specimen(tmp_path, "cortex-m0", fault)) as session:
        [finding] = check_memory(session, operation, False, "seed").findings
    assert (finding.kind, finding.is_note) == (kind, False)
    assert phrase in finding.message


def test_a_branch_on_a_secret_integer_is_found(tmp_path):
    with Session(specimen(tmp_path, "cortex-m0", "SECRET_BRANCH")) as session:
        findings = check_timing(session, MIX, 4, "seed").findings
    assert "timing" in [finding.kind for finding in findings]


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "kinds"), [("CORRECT", []), ("SECRET_BRANCH", ["timing"])])
def test_valgrind_marks_the_secret_inputs_and_no_others(fault, kinds, tmp_path):
    need_program("valgrind")
    with Session(specimen(tmp_path, "host", fault)) as session:
        tally = check_taint(session, MIX, "seed")
    assert tally.compared
    assert [finding.kind for finding in tally.findings] == kinds


def test_the_search_for_carries_keeps_the_inputs_valid(tmp_path):
    tally, _ = check_carries(specimen(tmp_path, "avr"), MIX, "seed", Budget(150, 10**8))
    assert (tally.compared, tally.findings) == (150, [])


def test_shrinking_reduces_integers_and_associated_data(tmp_path):
    setup = specimen(tmp_path, "cortex-m0", "SHORT_COUNT")
    inputs = arbitrary_inputs(MIX, "long", {"aad": 9, "message": 3}) | {"start": 2**31}
    with Session(setup) as session:
        _, finding = judge(session, MIX, Case("long", inputs))
    shrunk = shrink(setup, MIX, finding, 100).inputs
    assert shrunk == {"key": bytes(4), "aad": b"", "message": bytes(3), "start": 2**16}


@pytest.mark.parametrize("name", ["aad", "message"])
def test_the_input_that_is_too_long_is_named_with_its_exact_limit(name, tmp_path):
    def inputs(length):
        return arbitrary_inputs(MIX, "long", {"aad": 200, "message": 200, name: length})

    with Session(specimen(tmp_path, "avr-328p")) as session:
        with pytest.raises(
            MessageTooLong, match=f"{name} is too long.*beside 200 bytes of"
        ) as long:
            session.run(MIX, inputs(5000))
        limit = long.value.limit
        assert_right(session, MIX, [Case("longest", inputs(limit))])
        with pytest.raises(MessageTooLong):
            session.run(MIX, inputs(limit + 1))
    # The message fits only in place.
    assert limit > 1024


def test_an_output_that_is_too_long_is_blamed_on_its_integer(tmp_path):
    with Session(specimen(tmp_path, "avr-328p")) as session:
        tally = check_results(
            session, EXPAND, [Case("long", arbitrary_inputs(EXPAND, "a", 65_500))]
        )
    assert [reason.split(":")[0] for reason in tally.not_run] == ["length is too long"]


def test_figures_are_for_the_message_with_no_associated_data(tmp_path):
    setup = specimen(tmp_path, "cortex-m0")
    with Session(setup) as session:
        outcome = session.run(MIX, arbitrary_inputs(MIX, "any", {"aad": 0, "message": 1024}))
    figures = measure(setup, MIX)
    assert (figures.message_bytes, figures.cycles) == (1024, outcome.cycles)


def test_scratch_can_grow_with_each_free_length(tmp_path):
    ops = """[ops.expand]
    scratch = "%s"
    success = 0
    body = "memset(scratch, 0, scratch_len); out[0] = (uint8_t)scratch_len; return 0;"
    """
    setup = specimen(tmp_path, "cortex-m0", ops=ops % "1 + 2 * key_len + info_len * 10 + length")
    with Session(setup) as session:
        output = session.run(EXPAND, {"key": bytes(3), "info": bytes(5), "length": 100}).output
    assert output[0] == 1 + 2 * 3 + 5 * 10 + 100
    with pytest.raises(Error, match="must be a number of bytes or a sum such as"):
        code_for(tmp_path, "cortex-m0", ops=ops % "key_len * info_len")


def test_run_repeats_a_finding_and_prints_each_output(tmp_path, monkeypatch):
    monkeypatch.setattr("saltpan.runner.selection.OPERATIONS", REGISTRY)
    monkeypatch.setattr(options.OPERATION_NAME, "choices", click.Choice(list(REGISTRY)).choices)
    inputs = {"key": bytes(4), "aad": b"\1", "message": b"\x10\x20", "start": 257}
    with Session(specimen(tmp_path, "cortex-m0", "WRONG_TAG")) as session:
        _, finding = judge(session, MIX, Case("short", inputs))
    [line] = finding.commands()
    assert line.endswith("key=00000000 aad=01 message=1020 start=257")
    words = shlex.split(line)[2:]
    result = CliRunner().invoke(run, words, catch_exceptions=False)
    assert result.stdout == "out=1121\ntag=11200001\ncount=258\n"
    assert "FAILED wrong-result" in result.stderr
    result = CliRunner().invoke(run, [*words[:-1], "start=ff"], catch_exceptions=False)
    assert "start: 'ff' is not a whole number" in result.stderr


# It writes the three lengths that it was given.
PIC_SOURCE = """
        .text
        .global _lengths
_lengths:
        mov.b   w1, [w0++]
        mov.b   w2, [w0++]
        mov.b   w3, [w0++]
        clr     w0
        return
"""


def test_the_pic_passes_lengths_and_integers_by_value(tmp_path):
    (tmp_path / "mine.S").write_text(PIC_SOURCE)
    ops = 'ops.expand = { call = "lengths(out, key_len, info_len, length)", success = 0 }'
    (tmp_path / "pic.toml").write_text(f'sources = ["mine.S"]\n{ops}\n')
    code = read_manifest(tmp_path / "pic.toml", REGISTRY).for_target("pic24")
    with Session(ready("pic24", code=code)) as session:
        outcome = session.run(EXPAND, {"key": bytes(9), "info": bytes(5), "length": 3})
    assert outcome.output == bytes([9, 5, 3])
