"""pic24 and dspic in the commands, the Python API and the plugin, and what they lack there."""

import json
import re
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import saltpan
from saltpan.arch.pic.family import PIC
from saltpan.catalog import OPERATIONS
from saltpan.cli.main import main
from saltpan.model.implementation import LIBRARY
from support import PICS, RFC, ROOT, assignments, need_program, ready


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Gives the status, and all that was printed as one line."""
    ready("dspic")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(line):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        return result.exit_code, " ".join(result.output.split())

    return run


def test_what_is_lacking_is_not_available_in_every_report(command, tmp_path):
    reports = "--json r.json --junit r.xml --html r.html"
    status, said = command(f"check sha512 mul160 -t dspic --cases 2 {reports}")
    assert status == 0
    assert re.search(r"On dspic, not available: [^:]*: sha512 ", said)
    assert "1 operation(s) not available" in said
    report = json.loads((tmp_path / "r.json").read_text())
    assert [row["op"] for row in report["results"]] == ["mul160"]
    [entry] = report["not_run"]
    assert (entry["target"], entry["op"], entry["reason"][:13]) == (
        "dspic",
        "sha512",
        "not available",
    )
    cases = ElementTree.parse(tmp_path / "r.xml").iter("testcase")
    skipped = {"sha512" in case.get("name"): case.find("skipped") is not None for case in cases}
    assert skipped == {True: True, False: False}
    page = (tmp_path / "r.html").read_text()
    assert re.search(r"sha512</t[hd]>\s*<td[^>]*>not available", page)
    assert PIC.caveat in page
    assert PIC.caveat in said


@pytest.mark.parametrize(
    ("line", "status", "phrase"),
    [
        ("check sha512 -t pic24", 1, "pic24 pic-core not available"),
        ("check mul160 -t pic24 --profile portable", 1, "the portable profile is C"),
        ("check sha512 mul160 -t pic24 --cases 0 --strict", 1, "FAILED under --strict"),
        ("bench sha512 -t pic24", 1, "On pic24, not available"),
        ("run sha512 -t pic24 message=00", 2, "sha512 is not available on pic24"),
        ("check mul160 -t pic24 --opt 2", 2, "takes no compiler and no level"),
        ("check x25519 -t dspic --flash 2K", 2, "too big"),
        ("check x25519 -t dspic --ram 64K", 2, "at most 30 KB"),
        ("export -t dspic --nacl -o out", 2, "--nacl is not available on dspic"),
        ("export -t dspic --profile portable -o out", 2, "profile is not available on dspic"),
    ],
)
def test_it_never_passes_for_what_it_lacks(command, tmp_path, line, status, phrase):
    ended, said = command(line)
    assert (ended, phrase in said, "Passed" in said) == (status, True, False), said
    assert not list(tmp_path.iterdir())


def test_a_files_cases_fail_but_not_on_a_target_that_nobody_named(command, monkeypatch):
    assert command("vectors poly1305 --count 1 -o v.json")[0] == 0
    assert command("check --vectors v.json -t host -t pic24")[0] == 1
    parts = saltpan.arch.parts.PARTS
    monkeypatch.setattr("saltpan.runner.selection.PARTS", {n: parts[n] for n in ("host", *PICS)})
    status, said = command("check --vectors v.json --strict")
    assert (status, "On pic24, dspic, not available" in said) == (0, True)


def test_their_figures_come_with_the_caveat(command, tmp_path):
    status, said = command("bench mul160 sha512 -t host -t dspic --json b.json --html b.html")
    assert (status, PIC.caveat in said) == (0, True)
    assert json.loads((tmp_path / "b.json").read_text())["caveats"] == [PIC.caveat]
    assert PIC.caveat in (tmp_path / "b.html").read_text()
    status, said = command(f"run x25519 -t pic24 {' '.join(assignments(RFC.inputs))}")
    assert (status, RFC.stated[0].hex() in said, PIC.caveat in said) == (0, True, True)
    ready("msp430")
    assert "silicon" not in command("bench mul160 -t msp430")[1]
    for page in (
        "README.md",
        "docs/reference/figures.md",
        "docs/internals/methods.md",
        "docs/figures.json",
    ):
        text = " ".join((ROOT / page).read_text().split())
        assert re.search("modelled from the manuals.*has not met silicon or MPLAB", text)


def test_the_python_api():
    ready("pic24")
    with saltpan.open_target("pic24", "small") as chip:
        assert ("x25519" in chip.operations, "sha512" in chip.operations) == (True, False)
        assert chip.call("x25519", **RFC.inputs) == RFC.stated[0]
        with pytest.raises(saltpan.NotAvailable, match="sha512 is not available on pic24"):
            chip.assert_agrees("sha512", message=b"")


USERS_TESTS = """
from hypothesis import given, settings
from saltpan import strategies

@given(inputs=strategies.inputs("poly1305"))
def test_mac(saltpan_target, inputs):
    saltpan_target.assert_agrees("poly1305", **inputs)

@settings(max_examples=3)
@given(inputs=strategies.inputs("secp160r1_ecdh"))
def test_exchange(saltpan_target, inputs):
    saltpan_target.assert_agrees("secp160r1_ecdh", **inputs)
"""


@pytest.mark.slow
def test_the_plugin_skips_what_is_not_available(pytester):
    ready("dspic")
    pytester.makepyfile(test_user=USERS_TESTS)
    result = pytester.runpytest_subprocess("-rs", "--saltpan-target=dspic")
    result.assert_outcomes(passed=1, skipped=1)
    result.stdout.fnmatch_lines(["SKIPPED*poly1305 is not available on dspic*"])


@pytest.mark.parametrize("target", PICS)
def test_an_export_is_the_checked_code(command, tmp_path, target):
    status, said = command(f"export -t {target} -o out")
    assert (status, PIC.caveat in said, "saltpan_p256_ecdh" in said) == (0, True, True)
    files = {path.name: path for path in (tmp_path / "out").iterdir()}
    assert sorted(files) == ["saltpan.h", "saltpan_asm.S"]
    assert "has not met silicon or MPLAB" in files["saltpan_asm.S"].read_text()
    # XC16 runs GCC's preprocessor first, which must leave the code as ours does.
    need_program("cc")
    plain = tmp_path / "plain.s"
    subprocess.run(["cc", "-E", "-P", "-Werror", files["saltpan_asm.S"], "-o", plain], check=True)
    for name in ("x25519", "p256_ecdh"):
        checked, exported, preprocessed = (
            ready(target, code=replace(LIBRARY, assembly=paths)).build(OPERATIONS[name]).image
            for paths in (LIBRARY.assembly, (files["saltpan_asm.S"],), (plain,))
        )
        assert checked.sections == exported.sections == preprocessed.sections


def test_the_cmake_export_names_only_files_that_it_has(command):
    need_program("cmake")
    assert command("export -t pic24 --format cmake -o out")[0] == 0
    done = subprocess.run(["cmake", "-S", "out", "-B", "build"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
