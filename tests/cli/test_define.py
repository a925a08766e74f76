"""The commands and the API, on operations that a manifest or another package defines."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import saltpan
from definitions import NAMES, toy_manifest
from saltpan.cli import doctor
from support import ROOT, SPECIMENS, need_program, ready, saltpan_command
from vector_files import command


def checked(path, name, *targets):
    for target in targets:
        ready(target)
    return saltpan.check([name], targets=targets, impl=path, seed=1, cases=5)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_right_code_passes_and_is_measured(name, tmp_path):
    path = toy_manifest(tmp_path)
    report = checked(path, name, "host", "cortex-m0")
    assert report.passed, report.findings
    assert report.summary.endswith(f"Agreed with: reference.py:{name}.")
    [row] = saltpan.bench([name], targets=["cortex-m0"], impl=path)
    assert row.message_bytes == {"add": None, "expand": 64}.get(name, 1024)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["host", "cortex-m0"])
@pytest.mark.parametrize(
    ("name", "fault", "kind", "words"),
    [
        ("add", "OFF_BY_ONE", "wrong-result", "accepts invalid inputs"),
        ("unbox", "EARLY_EXIT", "timing", "secret"),
        ("unbox", "PLAINTEXT_LEFT", "wrong-result", "plaintext is left"),
    ],
)
def test_a_fault_is_found(name, fault, kind, words, target, tmp_path):
    findings = checked(toy_manifest(tmp_path, fault), name, target).findings
    assert [each for each in findings if each.kind == kind and words in each.message]


@pytest.mark.slow
def test_a_branch_is_a_finding_only_on_a_secret(tmp_path):
    assert checked(toy_manifest(tmp_path, "BRANCH_ON_MESSAGE"), "mix", "cortex-m0").passed
    unstated = toy_manifest(tmp_path, "BRANCH_ON_MESSAGE", edit=("4, secret = true", "4"))
    assert {each.kind for each in checked(unstated, "mix", "cortex-m0").findings} == {"timing"}


BLOCKS = """
sources = ["blocks.c"]
prelude = "int blocks(uint8_t *, const uint8_t *, size_t, const uint8_t *, size_t);"
promises = ["overlap"]
ops.blocks = { call = "blocks(out, key, key_len, message, message_len)", success = 0 }

[define.blocks]
spec = "blocks.py:blocks"
inputs = { key = { bytes = "any" }, message = { bytes = "any" } }
result = "message"
"""


@pytest.mark.slow
def test_an_operation_that_takes_few_lengths_is_checked_at_those(tmp_path):
    """Only a call that is accepted shows the branch, and the output that overwrites the key."""
    (tmp_path / "blocks.toml").write_text(BLOCKS)
    (tmp_path / "blocks.py").write_text("""if True:
        import saltpan
        def blocks(key, message):
            if len(key) != 32 or len(message) % 64: raise saltpan.Rejected
            return bytes(byte ^ key[0] for byte in message)
    """)
    (tmp_path / "blocks.c").write_text("""
        #include <stddef.h>
        #include <stdint.h>
        int blocks(uint8_t *out, const uint8_t *key, size_t size, const uint8_t *in, size_t n) {
            if (size != 32 || n % 64) return -1;
            if (key[31] == 0x5a) __asm__ volatile("nop");
            for (size_t i = 0; i < n; i++) out[i] = in[i] ^ key[0];
            return 0;
        }
    """)
    findings = checked(tmp_path / "blocks.toml", "blocks", "host").findings
    assert "timing" in {each.kind for each in findings}
    assert [each for each in findings if "on top of" in each.message]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["table.c", "bitsliced.c"])
def test_aes_in_a_linked_image(source, tmp_path):
    ready("avr")
    shutil.copytree(ROOT / "docs" / "examples" / "own-operation", tmp_path, dirs_exist_ok=True)
    function = f"aes_{source[:-2]}"
    prepare = "aes_table_init();" if source == "table.c" else ""
    (tmp_path / "main.c").write_text(
        f'#include "aes.h"\nuint8_t b[48];\nint main(void) {{ {prepare} {function}(b, b, b); }}'
    )
    build = ["avr-gcc", "-mmcu=atmega2560", "-std=c99", "-Os", "-gdwarf-4", "main.c", source]
    subprocess.run(build, cwd=tmp_path, check=True)
    (tmp_path / "aes.py").write_text("""if True:
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
        def aes(key, block):
            return Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(block)
    """)
    (tmp_path / "aes.toml").write_text(f"""
        headers = ["aes.h"]
        target.avr.elf = "a.out"
        ops.aes = {{ prepare = "{prepare}", call = "{function}(out, key, block)" }}
        [define.aes]
        spec = "aes.py:aes"
        inputs = {{ key = {{ bytes = 16 }}, block = {{ bytes = 16 }} }}
        result = 16
    """)
    report = checked(tmp_path / "aes.toml", "aes", "avr")
    found = {(each.kind, each.file.name) for each in report.findings}
    assert (report.passed, found) == (not prepare, {("timing", source)} if prepare else set())


@pytest.mark.slow
def test_a_report_says_that_with_no_secret_timing_was_not_checked(tmp_path):
    ready("cortex-m0")
    path = toy_manifest(tmp_path, edit=("bytes = 4 }", "bytes = 4, secret = false }"))
    report = tmp_path / "report.json"
    done = saltpan_command("check", "add", "-t", "cortex-m0", "--impl", path, "--json", report)
    assert done.stdout.endswith("Timing was not checked in add: no input is secret.\n")
    assert json.loads(report.read_text())["defined"] == [
        {"op": "add", "reference": "reference.py:add", "secret_inputs": []}
    ]


@pytest.mark.slow
def test_a_reference_that_fails_in_a_worker_stops_the_check(tmp_path):
    path = toy_manifest(tmp_path, edit=("py:mix", "py:short"))
    with (tmp_path / "reference.py").open("a") as file:
        file.write("def short(**inputs): return mix(**inputs)[:2000]")
    done = saltpan_command("check", "mix", "-t", "host", "--impl", path)
    assert done.returncode == 2
    assert "define.mix.spec: reference.py:short returned 2000 byte(s)" in done.stderr


@pytest.mark.slow
def test_a_report_credits_only_the_files_that_ran(tmp_path):
    ready("host")
    path = toy_manifest(tmp_path, edit=("result = 4", "result = 4\nvectors = ['a.csv', 'b.csv']"))
    row = "0x00000001,0x00000001,0x00000002\n"
    for name, count in (("a.csv", 500), ("b.csv", 1)):
        (tmp_path / name).write_text("scalar,other,expected\n" + row * count)
    shards = (
        saltpan_command("check", "add", "-t", "host", "--impl", path, "--shard", f"{n}/2")
        for n in (1, 2)
    )
    # A job has 500 cases, so each file has one to itself.
    credits = [done.stdout.rpartition("Agreed with:")[2] for done in shards]
    assert sorted("b.csv" in each for each in credits) == [False, True]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("ending", ["json", "rsp", "csv"])
def test_vectors_are_read_back_as_they_were_written(name, ending, tmp_path):
    path, file = toy_manifest(tmp_path), tmp_path / f"cases.{ending}"
    written = command("vectors", name.upper(), "--impl", path, "--count", 3, "-o", file)
    assert f"Confirmed: only that reference.py:{name} gives each result twice." in written.stderr
    cases = json.loads(command("vectors", "--from", file, "--impl", path).stdout)["cases"]
    made = saltpan.generate_vectors(name, count=3, impl=path)
    assert [(case["id"], case["result"], case.get("expected")) for case in cases] == [
        (each.id, each.result, None if each.expected is None else each.expected.hex())
        for each in made
    ]


def test_the_self_test_header_runs_beside_saltpans_own(tmp_path):
    need_program("cc")
    command("vectors", "unbox", "--impl", toy_manifest(tmp_path), "-o", tmp_path / "cases.h")
    (tmp_path / "main.c").write_text(
        f'#define SALTPAN_H\n#include "cases.h"\n#include "{SPECIMENS / "defined.c"}"\n'
        "int main(void) { return saltpan_self_test_unbox(unbox) != 0; }"
    )
    subprocess.run(["cc", "-Wall", "-Wextra", "-Werror", "main.c"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0


def test_other_formats_hold_it_or_say_why_not(tmp_path):
    arguments = ("vectors", "mix", "--impl", toy_manifest(tmp_path), "--format")
    assert command(*arguments, "memh").exit_code == 0
    assert "wycheproof has no schema for mix" in command(*arguments, "wycheproof").stderr


def test_what_a_reference_prints_stays_out_of_the_vectors(tmp_path):
    path = toy_manifest(tmp_path, edit=("py:add", "py:loud"))
    with (tmp_path / "reference.py").open("a") as file:
        file.write("print('a')\ndef loud(**inputs): print('b'); return add(**inputs)")
    assert json.loads(command("vectors", "add", "--impl", path).stdout)["cases"]


def test_no_output_replaces_the_reference(tmp_path):
    arguments = ("--impl", toy_manifest(tmp_path), "--format", "csv")
    done = saltpan_command("vectors", "add", *arguments, "-o", tmp_path / "reference.py")
    assert "would write over" in done.stderr


def test_run_and_open_target(tmp_path):
    ready("host")
    path = toy_manifest(tmp_path)
    assert command("run", "expand", "--impl", path, "seed=0105", "length=3").stdout == "010603\n"
    assert "has no other" in command("run", "other", "--impl", path).stderr
    assert "does not define it" in command("vectors", "other", "--impl", path).stderr
    with saltpan.open_target("host", impl=path) as target:
        assert target.operations == NAMES
        target.assert_agrees("expand", seed=b"ab", length=64)


@pytest.mark.slow
def test_workers_that_are_started_afresh_have_the_operation(tmp_path):
    """A second thread rules out a fork."""
    script = """if True:
        import sys, threading, saltpan
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        report = saltpan.check(["add"], targets=["host"], impl=sys.argv[1], cases=2)
        print(*{each.kind for each in report.findings})
    """
    arguments = [sys.executable, "-c", script, toy_manifest(tmp_path, "OFF_BY_ONE")]
    assert subprocess.check_output(arguments, text=True) == "wrong-result\n"


PLUGIN = """
import saltpan

EXPAND = saltpan.Definition(
    spec=lambda seed, length: bytes((seed[i % 2] + i) & 255 for i in range(length)),
    inputs={"seed": {"bytes": 2, "secret": True}, "length": {"integer": True, "max": 64}},
    result="length",
    vectors=["known.csv"],
)
SHORT = saltpan.Definition(spec=lambda key: b"", inputs={"key": {"bytes": 2}}, result=1)
"""
ENTRIES = """[saltpan.operations]
expand = acme_ops:EXPAND
short = acme_ops:SHORT
sha256 = acme_ops:EXPAND
other_type = acme_ops:saltpan
absent = acme_ops:ABSENT
crashing = acme_crash:ANY
twice = acme_ops:EXPAND
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Two distributions on the path, of this process and of those that it starts."""
    site = tmp_path / "site"
    for name, entries in (("acme", ENTRIES), ("rival", "[saltpan.operations]\ntwice = a:b\n")):
        (folder := site / f"{name}-1.0.dist-info").mkdir(parents=True)
        (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (folder / "entry_points.txt").write_text(entries)
    (site / "acme_ops.py").write_text(PLUGIN)
    (site / "acme_crash.py").write_text("raise RuntimeError('no licence')")
    (site / "known.csv").write_text("seed,length,expected\n0x0105,3,0x010603\n")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    yield
    sys.modules.pop("acme_ops", None)


@pytest.mark.usefixtures("installed")
class TestPlugins:
    def test_its_name_works_with_no_manifest(self):
        cases = json.loads(command("vectors", "expand").stdout)["cases"]
        assert cases[0]["expected"] == next(saltpan.generate_vectors("expand")).expected.hex()
        assert cases[0]["inputs"] == {"seed": "0105", "length": 3}
        done = command("run", "expand", "seed=0105", "length=3")
        assert (done.exit_code, "library does not have it" in done.stderr) == (2, True)

    @pytest.mark.slow
    def test_a_manifest_calls_it(self, tmp_path):
        (tmp_path / "mine.toml").write_text(
            f"sources = ['{SPECIMENS / 'defined.c'}']\n"
            "prelude = 'void expand(uint8_t *, const uint8_t *, size_t);'\n"
            "ops.expand = 'expand(out, seed, length)'"
        )
        done = saltpan_command("check", "-t", "host", "--impl", tmp_path / "mine.toml")
        assert "Agreed with: acme_ops:EXPAND of acme 1.0, known.csv." in done.stdout
        assert saltpan_command("check", "expand", "-t", "host").returncode == 1

    @pytest.mark.parametrize(
        ("name", "cause"),
        [
            ("short", "acme_ops.py: short.spec: acme_ops:SHORT of acme 1.0 returned 0 byte(s)"),
            ("other_type", "must be a saltpan.Definition, not a module"),
            ("absent", "acme 1.0 cannot be loaded: acme_ops:ABSENT raised AttributeError"),
            ("crashing", "raised RuntimeError (no licence) at acme_crash.py:1"),
            ("twice", "acme 1.0 and rival 1.0 each register an operation named twice"),
        ],
    )
    def test_a_broken_one_is_named(self, name, cause):
        done = command("vectors", name)
        assert done.exit_code == 2
        assert cause in done.stderr

    def test_none_is_looked_for_unless_it_is_named(self, tmp_path, monkeypatch):
        monkeypatch.delattr("saltpan.manifest.plugins.installed")
        assert command("vectors", "sha256", "--only", "known").exit_code == 0
        assert command("vectors", "expand", "--impl", toy_manifest(tmp_path)).exit_code == 0

    def test_doctor_lists_them_and_a_name_that_is_taken(self, monkeypatch):
        monkeypatch.setattr(doctor, "PARTS", {})
        shown = command("doctor").stdout
        assert "The operation expand is from acme 1.0." in shown
        assert "acme 1.0: sha256: saltpan already has an operation named sha256" in shown
