"""`check --sarif`, and the files and lines of findings."""

import json
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pytest

import saltpan
from forked import saltpan_command
from saltpan._errors import KINDS
from saltpan.model.finding import Place, SourceLine
from saltpan.model.implementation import Implementation
from saltpan.report.source_files import SourceFiles, Spot, root_of
from support import ready
from swap_project import CALL, KNOWN, LEAK, OP, TARGET, project


def read(path):
    log = json.loads(path.read_text())
    assert log["version"] == "2.1.0"
    [run] = log["runs"]
    rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert set(rules) > set(KINDS)
    assert all(rules[result["ruleIndex"]] == result["ruleId"] for result in run["results"])
    return run


def checked(manifest, targets=TARGET, seed=1):
    path = manifest.with_name("out.sarif")
    report = saltpan.check(impl=manifest, targets=targets, seed=seed, cases=0, sarif=path)
    return report, read(path)


def where(location):
    physical = location["physicalLocation"]
    assert " " not in physical["artifactLocation"]["uri"]
    return unquote(physical["artifactLocation"]["uri"]), physical["region"]["startLine"]


def failures(run):
    return [result for result in run["results"] if result["level"] == "error"]


def test_a_leak_is_on_its_line(tmp_path):
    report, run = checked(project(tmp_path / "[a](b) {0}", "LEAKS"))
    finding = next(each for each in report.findings if each.line)
    assert not report
    assert (finding.target, finding.op, finding.kind) == (TARGET, OP, "timing")
    assert (finding.file, finding.line) == (tmp_path / "[a](b) {0}" / LEAK[0], LEAK[1])
    assert report.compilers[TARGET] == run["properties"]["compilers"][TARGET] != ""
    assert set(finding.inputs) == {"a", "b", "swap"}

    [result] = failures(run)
    assert (result["ruleId"], result["suppressions"]) == ("timing", [])
    assert list(map(where, result["locations"] + result["relatedLocations"])) == [LEAK, CALL]
    assert "[a] (b) {{0}}" in result["message"]["text"]
    assert run["invocations"][0]["executionSuccessful"]


@pytest.mark.slow
def test_a_fingerprint_outlasts_the_seed_the_folder_the_target_and_an_edit_above(tmp_path):
    [before] = failures(checked(project(tmp_path / "one", "LEAKS"))[1])
    manifest, header = project(tmp_path / "two", "LEAKS"), tmp_path / "two" / LEAK[0]
    header.write_bytes(b"\xef\xbb\xbf/* New. */\r\n" + header.read_bytes().replace(b"\n", b"\r\n"))
    ready("host")
    [after] = failures(checked(manifest, ["host", "avr"], seed=2)[1])
    assert where(after["locations"][0]) == (LEAK[0], LEAK[1] + 1)
    assert after["partialFingerprints"] == before["partialFingerprints"]


@pytest.mark.slow
def test_a_wrong_result_is_on_its_function(tmp_path):
    manifest = project(tmp_path, "WRONG")
    arguments = ("-t", TARGET, "--cases", 0, "--sarif", "out.sarif")
    assert saltpan_command("check", *arguments, "--impl", manifest, cwd=manifest.parent).returncode
    results = failures(read(manifest.with_name("out.sarif")))
    assert {where(result["locations"][0]) for result in results} == {(CALL[0], 3)}


@pytest.mark.slow
def test_a_known_finding_is_suppressed_until_it_has_gone(tmp_path):
    report, run = checked(project(tmp_path, "LEAKS", KNOWN))
    [result] = (each for each in run["results"] if each["ruleId"] == "timing")
    assert report
    assert not failures(run)
    assert result["suppressions"][0]["justification"] == report.known[0].reason == "a cache"

    [result] = failures(checked(project(tmp_path, "", KNOWN))[1])
    assert result["ruleId"] == "known-gone"
    assert where(result["locations"][0]) == ("checks/saltpan.toml", 7)


@pytest.mark.slow
def test_a_run_that_compared_nothing_does_not_look_clean(tmp_path):
    ready("pic24")
    saltpan.check("sha512", "pic24", cases=0, sarif=tmp_path / "out.sarif")
    [invocation] = read(tmp_path / "out.sarif")["invocations"]
    not_run, error = invocation["toolExecutionNotifications"]
    assert not invocation["executionSuccessful"]
    assert not_run["message"]["text"].startswith("Not run: pic24")
    assert error == {"level": "error", "message": {"text": "FAILED: nothing was compared."}}


@pytest.mark.parametrize(
    ("recorded", "function", "found"),
    [
        ("/build/agent/my lib/swap.c", "exchange", "my lib/swap.c"),
        (r"C:\work\other\swap.c", "exchange", "other/swap.c"),
        ("../inc/swap.h", "touch", "my lib/inc/swap.h"),
        ("swap.c", "exchange", None),
        ("/gcc/libgcc/saltpan.toml", "__aeabi_lmul", None),
    ],
)
def test_a_line_of_an_image_from_elsewhere_is_found_or_left_alone(
    recorded, function, found, tmp_path
):
    code = Implementation((), headers=(), manifest=project(tmp_path), elf=tmp_path / "a.elf")
    spot = SourceFiles(code, tmp_path).of(Place(0, function, SourceLine.of(recorded, 5)))
    assert spot == (found and Spot(tmp_path / found, 5))


def test_a_function_that_two_sources_define_is_not_guessed(tmp_path):
    code = Implementation((tmp_path / CALL[0],), manifest=project(tmp_path))
    assert SourceFiles(code, tmp_path).definition("exchange") == Spot(tmp_path / CALL[0], 3)
    both = replace(code, sources=(*code.sources, tmp_path / "other" / "swap.c"))
    assert SourceFiles(both, tmp_path).definition("exchange") is None


def test_the_root_is_that_of_the_current_repository_and_not_of_a_submodule(tmp_path, monkeypatch):
    manifest = project(tmp_path / "top" / "module")
    assert root_of([manifest]) == tmp_path / "top" / "module"
    (tmp_path / "top" / ".git").mkdir()
    monkeypatch.chdir(tmp_path / "top")
    assert root_of([Path("module/checks/saltpan.toml")]) == tmp_path / "top"
