"""What the tracked check finds and what it lets pass, in toy operations on every family."""

import re
from dataclasses import replace

import pytest

from saltpan.build.macros import uses_their_macro
from saltpan.checks import tracking
from saltpan.checks.effort import Effort
from saltpan.checks.taint import check_taint
from saltpan.checks.timing import check_timing
from saltpan.engines.session import Session
from saltpan.model.public import FINISHED, IN_ADAPTER, ONLY_REJECTS, VERDICT, Public
from support import SPECIMENS, ready
from toy_operations import toy

TARGETS = ["avr", "cortex-m0", "cortex-m4", "msp430", "riscv32", "mips"]
on_every_family = pytest.mark.parametrize("target", TARGETS)


def tracked(target, function, body=None, **fields):
    """The findings that fail, and the reasons of those that do not."""
    operation, code = toy(function, body, **fields)
    with Session(ready(target, code=code)) as session:
        tally = tracking.check(session, operation, Effort("seed"))
    assert tally.compared
    assert not tally.not_run
    faults = [finding for finding in tally.findings if not finding.public]
    return faults, {finding.public for finding in tally.findings if finding.public}


@on_every_family
@pytest.mark.parametrize(
    ("function", "reasons"),
    [
        ("mask_fine", set()),
        ("mask_fine_with_cleared_bits", set()),
        ("mask_fine_with_a_select", set()),
        ("mask_fine_with_its_result", {FINISHED}),
        ("open_fine", {VERDICT}),
        ("open_fine_with_more_tests", {VERDICT}),
        ("copy_fine", {VERDICT}),
        ("copy_fine_with_a_defence", {VERDICT, ONLY_REJECTS}),
    ],
)
@pytest.mark.slow_unless(target="msp430")
def test_clean_code_passes(target, function, reasons):
    assert tracked(target, function) == ([], reasons)


@on_every_family
@pytest.mark.parametrize(
    "function",
    [
        *("mask_rare_branch", "mask_looks_up", "mask_divides", "mask_tests_its_scratch"),
        *("mask_leaks_if_odd", "mask_leaks_if_apart", "mask_leaks_if_long", "mask_leaks_if_empty"),
        *("mask_leaks_at_one_length", "mask_leaks_if_middling"),
        *("open_rare_before", "open_rare_on_accepting", "open_rare_on_rejecting"),
        *("open_rare_rejection", "open_tests_the_difference"),
        *("open_in_halves", "open_one_byte_first"),
        *("copy_tests_a_word", "copy_rare_branch", "copy_stops_early", "copy_with_a_carry"),
    ],
)
@pytest.mark.slow_unless(target="avr")
def test_a_leak_is_found(target, function):
    faults, _ = tracked(target, function)
    assert {finding.kind for finding in faults} == {"timing"}
    assert all(function in [place.function for place in each.places] for each in faults)


@on_every_family
@pytest.mark.slow_unless(target="cortex-m0")
def test_drawing_another_key_is_a_verdict(target):
    faults, reasons = tracked(target, "copy_fine_drawing_again")
    assert (faults, VERDICT in reasons) == ([], True)


@pytest.mark.parametrize(
    ("function", "leaks"),
    [("copy_fine", False), ("copy_fine_drawing_again", False), ("copy_with_a_carry", True)],
)
def test_on_the_host_a_test_of_a_key_must_decide_the_verdict(function, leaks):
    operation, code = toy(function)
    with Session(ready("host", code=code)) as session:
        tally = check_taint(session, operation, "seed")
    assert (tally.compared > 0, tally.not_run) == (True, [])
    assert [each.kind for each in tally.findings if not each.public] == ["timing"] * leaks


@on_every_family
@pytest.mark.parametrize(
    ("function", "phrase"),
    [
        ("mask_reads_after", "read message[150], which is outside"),
        ("mask_reads_before", "read key[-1], which is outside"),
        ("mask_rewrites_after", "wrote to out[150], which is outside"),
        ("mask_restores_the_key", "wrote to key[0], which is an input"),
        ("mask_tests_unset", "a branch depends on uninitialised memory"),
        ("mask_tests_two_unset", "a branch depends on uninitialised memory"),
        ("mask_uses_unset", "out[0] depends on uninitialised memory"),
    ],
)
@pytest.mark.slow_unless(target="cortex-m0")
def test_a_memory_fault_is_found(target, function, phrase):
    faults, _ = tracked(target, function)
    assert {(finding.kind, finding.place.function) for finding in faults} == {("memory", function)}
    assert any(phrase in finding.message for finding in faults)


@pytest.mark.slow
def test_a_32_bit_push_initialises_no_variable():
    [finding], _ = tracked("cortex-m4", "mask_tests_unset_after_a_wide_push")
    assert "depends on uninitialised memory" in finding.message


@on_every_family
@pytest.mark.slow_unless(target="avr")
def test_a_finding_gives_the_line_the_code_and_the_input(target):
    [rare], _ = tracked(target, "mask_rare_branch")
    [common], _ = tracked(target, "mask_looks_up")
    # The MSP430's link keeps no record of inlined functions.
    functions = ["inlined_test", "mask_rare_branch"][target == "msp430" :]
    assert [place.function for place in rare.places][: len(functions)] == functions
    assert rare.place.line.startswith("tracked.c:")
    assert f"{rare.place.address:x}" in next(
        line for line in dict(rare.evidence)["code"].splitlines() if line.startswith(">")
    )
    assert [dict(each.evidence)["secret"] for each in (rare, common)] == ["key", "message"]
    assert (dict(rare.evidence)["seen"][:3], rare.other_inputs) == ("no,", None)
    assert dict(common.evidence)["seen"].startswith("yes")
    assert (common.inputs["message"][0] ^ common.other_inputs["message"][0]) & 3


@pytest.mark.parametrize(
    ("target", "function", "instruction"),
    [
        *((f"cortex-m{n}", "mask_divides", "udiv") for n in (3, 4, 23, 33)),
        ("riscv32", "mask_divides", "divu"),
        ("cortex-m3", "mask_multiplies", "umull"),
        ("cortex-m4", "mask_divides_a_float", "vdiv.f32"),
    ],
)
@pytest.mark.slow_unless(function="mask_multiplies")
def test_a_finding_names_the_instruction_whose_time_varies(target, function, instruction):
    [finding], _ = tracked(target, function)
    assert (finding.kind, finding.place.function) == ("timing", function)
    assert f"the time of an instruction ({instruction}) depends on a secret" in finding.message
    assert finding.place.line in finding.message
    file, number = finding.place.line.split(":")
    assert "/* varies */" in (SPECIMENS / file).read_text().splitlines()[int(number) - 1]
    assert re.search(rf"(?m)^> \w+ +{instruction} ", dict(finding.evidence)["code"])


@pytest.mark.parametrize(
    ("target", "function"),
    [
        *((f"cortex-m{n}", "mask_fine_dividing_the_length") for n in (3, 4, 23, 33)),
        ("riscv32", "mask_fine_dividing_the_length"),
        ("cortex-m3", "mask_fine_multiplying_words"),
        *((f"cortex-m{n}", "mask_multiplies") for n in (4, 33)),
        *((f"cortex-m{n}", "mask_fine_with_floats") for n in (4, 33)),
        *((f"cortex-m{n}", "mask_fine_with_a_conditional_move") for n in (3, 4)),
    ],
)
@pytest.mark.slow_unless(function="mask_fine_with_a_conditional_move", target="cortex-m4")
def test_arithmetic_whose_time_is_fixed_passes(target, function):
    assert tracked(target, function) == ([], set())
    operation, code = toy(function)
    with Session(ready(target, code=code)) as session:
        tally = check_timing(session, operation, 4, "seed")
    assert tally.compared
    assert not [each for each in tally.findings if each.kind == "timing"]


@pytest.mark.slow
def test_a_store_under_a_secret_condition_is_found():
    [finding], _ = tracked("cortex-m4", "mask_stores_conditionally")
    assert "whether an instruction (strb) runs depends on a secret" in finding.message
    assert re.search(r"it +hi\n> \w+ +strbhi ", dict(finding.evidence)["code"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "function"),
    [
        ("cortex-m0", "mask_divides"),
        *((f"cortex-m{n}", "mask_divides_64_bits") for n in (0, 3, 4, 23, 33)),
        ("riscv32", "mask_divides_64_bits"),
    ],
)
def test_a_division_in_a_helper_is_traced_to_its_caller(target, function):
    faults, _ = tracked(target, function)
    assert any("div" in each.place.function for each in faults)
    for finding in faults:
        assert finding.kind == "timing"
        assert re.search(rf"called at \w+, in {function}, tracked.c:\d+", finding.message)


@pytest.mark.parametrize("named", ["inlined_test", "mask_rare_branch", "the line"])
def test_a_function_or_a_line_can_be_public(named):
    [finding], _ = tracked("avr", "mask_rare_branch")
    where = (None, finding.place.line) if named == "the line" else (named, None)
    public = (Public(*where, "on purpose"),)
    assert tracked("avr", "mask_rare_branch", public=public) == ([], {"on purpose"})
    assert tracked("avr", "mask_looks_up", public=public)[0]


@pytest.mark.parametrize("engine", ["unicorn", "qemu"])
def test_traces_may_differ_only_at_a_public_place(engine):
    for name, passes in (("mask_looks_up", True), ("mask_fine", False)):
        operation, code = toy("mask_looks_up", public=(Public(name, None, "on purpose"),))
        with Session(ready("cortex-m0", engine=engine, code=code)) as session:
            findings = check_timing(session, operation, 4, "seed").findings
        assert [bool(each.public) for each in findings if each.kind == "timing"] == [passes]


_OPEN = "if (boxed_len < 16 || {}) return -1; mask_fine(out, boxed + 16, boxed_len - 16, key);"


@on_every_family
@pytest.mark.parametrize(
    ("function", "body", "fails"),
    [
        ("mask_fine", "MASK_AND_LEAK(out, message, message_len, key);", True),
        (
            "mask_fine",
            "if (key[0] == 9) sink = 1; MASK_RENAMED(out, message, message_len, key);",
            False,
        ),
        ("open_fine", _OPEN.format("memcmp(boxed, key, 16)"), True),
        ("open_fine", _OPEN.format("boxed[0] != key[0] || open_fine(out, boxed, 16, key)"), True),
        (
            "open_fine",
            "if (key[0] == 9) sink = 1; return open_fine(out, boxed, boxed_len, key);",
            False,
        ),
    ],
    ids=["macro", "renaming macro", "memcmp", "one byte", "its own branch"],
)
@pytest.mark.slow_unless(target="cortex-m0")
def test_what_counts_in_the_adapter(target, function, body, fails):
    faults, reasons = tracked(target, function, body)
    assert {finding.kind for finding in faults} == ({"timing"} if fails else set())
    assert fails or IN_ADAPTER in reasons


def test_a_header_may_change_between_two_checks(tmp_path):
    operation, code = toy("mask_fine", "MINE(out, message, message_len, key);")
    folders = (*code.include_folders, tmp_path)
    code = replace(code, headers=(*code.headers, "mine.h"), include_folders=folders)
    for text, leaks in (
        ("#define MINE mask_fine", False),
        ("#define MINE MASK_AND_LEAK", True),
    ):
        (tmp_path / "mine.h").write_text(f"{text}\n")
        assert uses_their_macro(code, operation) == leaks


@on_every_family
@pytest.mark.slow_unless(target="cortex-m0")
def test_a_verdicts_zero_may_start_a_counter(target):
    assert tracked(target, "open_fine_counting_from_the_verdict") == ([], {VERDICT})
