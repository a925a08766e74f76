import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from elftools.elf.elffile import ELFFile

import forked
from saltpan import vectors
from saltpan.arch.parts import PARTS
from saltpan.catalog import OPERATIONS
from saltpan.catalog.ed25519.corners import signed
from saltpan.cli import check
from saltpan.runner.campaign import Report
from support import (
    PICS,
    RFC,
    ROOT,
    assignments,
    need_every_tool,
    ready,
    saltpan_command,
    without_tools,
)

ENGINES = sum(len(part.engines) for part in PARTS.values())
INPUTS = assignments(RFC.inputs)
EXPECTED = RFC.stated[0].hex()


@pytest.fixture
def no_tools(tmp_path):
    return without_tools(tmp_path)


@pytest.mark.slow
def test_check_x25519_on_every_engine(tmp_path):
    need_every_tool()
    done = saltpan_command(
        "check", "x25519", "--strict", "--seed", 7, "--json", "r.json", cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout
    assert "--seed 7" in done.stdout
    assert "Agreed with: the specification, RFC 7748, libsodium, OpenSSL." in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["r.json"]
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["format"], report["findings"], report["not_run"]) == (1, [], [])
    results = {(row["target"], row["engine"]): row for row in report["results"]}
    assert set(results) == {(part.name, e) for part in PARTS.values() for e in part.engines}
    for (target, engine), row in results.items():
        counts, first = row["compared"], engine == PARTS[target].engines[0]
        assert min(counts["known"], counts["corner"], counts["timing"]) > 1
        assert (counts["random"] > 0) == (counts["memory"] > 0) == first
        assert (counts["tracked"] > 0) == (first and target != "host")
        routine = "x25519" if target in PICS else "fe25519_mul"
        assert (routine in row["assembly"]) == (target not in ("host", "mips"))
    assert re.search(r"Ran [\d,]+ of the [\d,]+ known and corner cases", done.stdout)


@pytest.mark.slow
def test_check_a_kernel_on_every_engine(tmp_path):
    need_every_tool()
    done = saltpan_command("check", "mul160", "--strict", "--json", "r.json", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    rows = json.loads((tmp_path / "r.json").read_text())["results"]
    assert len(rows) == ENGINES
    assert all(row["compared"]["corner"] and row["compared"]["timing"] for row in rows)
    tracked = {row["target"] for row in rows if row["compared"]["tracked"]}
    assert tracked == set(PARTS) - {"host"}


@pytest.mark.slow
def test_check_everything_on_the_host():
    done = saltpan_command("check", "-t", "host", "--cases", 10, "--seed", 1)
    assert done.returncode == 0, done.stdout
    known = sum(map(len, vectors.known_answers(OPERATIONS).values()))
    assert re.search(rf"host +cffi +passed +{known} +([\d,]+) of \1 +\d{{3}} ", done.stdout)
    agreed = " ".join(done.stdout.partition("Agreed with:")[2].split())
    for name in (
        "RFC 7748",
        "RFC 8032",
        "RFC 8439",
        "Cryptography in NaCl",
        "libsodium",
        "OpenSSL",
    ):
        assert name in agreed


@pytest.mark.slow
def test_a_missing_reference_is_reported_and_never_credited(monkeypatch):
    monkeypatch.setattr("saltpan.catalog.common.references._libsodium", lambda: None)
    for strict, options in ((False, []), (True, ["--strict"])):
        arguments = ["hsalsa20", "-t", "host", *options]
        result = CliRunner().invoke(check.check, arguments, standalone_mode=False)
        assert result.return_value == strict
        assert "Not run: a reference\n  libsodium's Salsa20 is missing" in result.output
        assert ("Agreed with: the specification, Cryptography in NaCl." in result.output) != strict


@pytest.mark.slow
def test_thorough_runs_everything_on_the_second_engine_too():
    ready("cortex-m0", engine="qemu")
    done = saltpan_command("check", "fe25519_cswap", "-t", "cortex-m0", "--thorough", "--cases", 3)
    # Timing: 80 secrets, and each corner case.
    assert re.search(r"qemu +passed +- +50 of 50 +3 +130", done.stdout), done.stdout


@pytest.fixture
def broken_checkout(tmp_path):
    """A copy whose C keeps the point's top bit, beside the host module built from the right C."""
    for folder in ("pkg", "csrc", "asm", "vectors"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    source = tmp_path / "csrc" / "lib" / "curve25519/fe25519.c"
    masking = "    out->limb[SALTPAN_TOP] &= SALTPAN_LIMB_MAX >> 1;\n"
    assert masking in source.read_text()
    source.write_text(source.read_text().replace(masking, ""))
    return {"PYTHONPATH": tmp_path / "pkg", "cwd": tmp_path}


@pytest.mark.parametrize("target", ["host", "msp430x32"])
@pytest.mark.slow
def test_a_failure_shows_shrunk_inputs_and_a_line_that_repeats_it(target, broken_checkout):
    ready(target)
    arguments = ["check", "x25519", "-t", target, "--profile", "small", "--json", "r.json"]
    done = saltpan_command(*arguments, "--seed", 1, **broken_checkout)
    assert done.returncode == 1
    [finding] = json.loads((broken_checkout["cwd"] / "r.json").read_text())["findings"]
    assert (finding["target"], finding["op"], finding["kind"]) == (target, "x25519", "wrong-result")
    assert finding["inputs"]["scalar"] == "00" * 32
    assert finding["inputs"]["point"].startswith("00" * 31)
    for text in (
        f"x25519 on {target}",
        *finding["inputs"].values(),
        finding["expected"],
        finding["actual"],
    ):
        assert text in done.stdout

    command = shlex.split(re.search(r"repeat +saltpan (.*)", done.stdout)[1])
    again = saltpan_command(*command, **broken_checkout)
    assert (again.returncode, again.stdout.strip()) == (1, finding["actual"])
    assert saltpan_command(*command).returncode == 0


@pytest.mark.slow
def test_a_forgery_that_gets_through_is_shown_as_accepted(broken_checkout):
    source = broken_checkout["cwd"] / "csrc" / "lib" / "curve25519/ge25519_steps.c"
    last_step = ".y_less_1 = {SUB(X, H, F)}"
    assert last_step in source.read_text()
    source.write_text(source.read_text().replace(last_step, ".y_less_1 = {SUB(X, H, H)}"))
    done = saltpan_command("check", "ed25519_verify", "-t", "host", "--cases", 0, **broken_checkout)
    assert done.returncode == 1
    assert re.search(r"expected +rejected\n +actual +accepted, with an empty result", done.stdout)


def test_a_failed_build_shows_the_compilers_message(broken_checkout):
    (broken_checkout["cwd"] / "csrc" / "lib" / "common/integer.c").write_text("#error on purpose\n")
    done = saltpan_command("check", "mul256", "-t", "host", **broken_checkout)
    assert done.returncode == 2
    assert "#error on purpose" in done.stderr


def test_bench(tmp_path):
    ready("avr")
    done = saltpan_command(
        "bench", "x25519", "-t", "avr", "-t", "host", "--json", tmp_path / "b.json"
    )
    assert done.returncode == 0
    document = json.loads((tmp_path / "b.json").read_text())
    [row] = document["rows"]
    assert document["format"] == 1
    assert list(row)[:5] == ["target", "profile", "op", "message_bytes", "cycles"]
    assert (row["static_ram_bytes"], row["interrupts_off_cycles"]) == (0, 3)
    assert 0 < row["stack_bytes"] < row["flash_bytes"]
    assert re.search(rf"x25519 +avr +fast +- +{row['cycles']:,} +13,900,397", done.stdout)
    assert "Simulated" in done.stdout
    assert "Not run: host" in done.stdout


def test_bench_takes_a_message_length(tmp_path):
    ready("avr")
    arguments = ["sha512", "hsalsa20", "secretbox_open", "-t", "avr", "--message-bytes", 576]
    done = saltpan_command("bench", *arguments, "--json", tmp_path / "b.json")
    rows = json.loads((tmp_path / "b.json").read_text())["rows"]
    assert [row["message_bytes"] for row in rows] == [576, None, 576]
    assert re.search(rf"sha512 +avr +fast +576 +{rows[0]['cycles']:,} +2,656,525", done.stdout)


def test_bench_gives_no_figure_for_a_run_that_failed(tmp_path):
    ready("msp430")
    arguments = ["x25519", "-t", "msp430", "--max-cycles", 1000, "--json", tmp_path / "b.json"]
    done = saltpan_command("bench", *arguments)
    assert done.returncode == 1
    assert "FAILED hang" in done.stdout
    assert json.loads((tmp_path / "b.json").read_text())["rows"] == []


def test_run():
    ready("cortex-m0", engine="qemu")
    assert saltpan_command("run", "x25519", *INPUTS).stdout == f"{EXPECTED}\n"
    counted = saltpan_command("run", "x25519", "-t", "cortex-m0", *INPUTS)
    assert (counted.returncode, counted.stdout) == (0, f"{EXPECTED}\n")
    assert re.search(r"\d+ cycles .* simulated\ntrace \w{16}", counted.stderr)
    emulated = saltpan_command("run", "x25519", "-t", "cortex-m0", "--engine", "qemu", *INPUTS)
    assert emulated.stdout == f"{EXPECTED}\n"
    assert "cycles" not in emulated.stderr
    rejected = saltpan_command(
        "run", "x25519", INPUTS[0].upper(), "Point=0x" + ":".join(["00"] * 32)
    )
    assert (rejected.returncode, rejected.stdout) == (0, "rejected\n")
    verified = saltpan_command("run", "ed25519_verify", *assignments(signed(bytes(32), b"")))
    assert (verified.returncode, verified.stdout, verified.stderr[:8]) == (0, "\n", "accepted")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "x448"], "x448"),
        (["check", "-t", "z80"], "z80"),
        (["check", "--cases", "-1"], "--cases"),
        (["check", "--json", "/no/such/folder/r.json"], "not a folder"),
        (["check", "--vectors", "absent.json"], "absent.json: No such file"),
        (["bench", "-t", "host"], "no cycle count"),
        (["run", "x25519", INPUTS[0]], "point is missing"),
        (["run", "x25519", *INPUTS, INPUTS[0]], "scalar is given twice"),
        (["run", "x25519_base", "scalar"], "NAME=HEX"),
        (["run", "x25519_base", "scalar=abc"], "odd number"),
        (["run", "x25519_base", "scalar=zz"], "'z' is not a hex digit"),
        (["run", "x25519_base", "scalar=00"], "32 bytes long, not 1"),
        (["run", "x25519", *INPUTS, "--engine", "qemu"], "one of cffi"),
    ],
)
def test_bad_usage(arguments, message):
    done = forked.saltpan_command(*arguments)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [["check", "-t", "avr"], ["bench", "-t", "avr"], ["run", "x25519", "-t", "avr", *INPUTS]],
)
def test_a_named_target_without_its_tools(arguments, no_tools):
    done = saltpan_command(*arguments, **no_tools)
    assert done.returncode == 3
    assert "avr-gcc is missing; install it with: sudo apt-get install gcc-avr" in done.stderr


def test_with_no_tools_the_host_still_runs_and_the_rest_is_listed(no_tools):
    done = saltpan_command("check", "x25519_base", "--cases", 0, **no_tools)
    assert done.returncode == 0
    assert done.stdout.count("Not run: ") == ENGINES - 1 + 2  # and valgrind, and the sanitizers
    assert (
        saltpan_command("check", "x25519_base", "--cases", 0, "--strict", **no_tools).returncode
        == 1
    )
    assert saltpan_command("bench", **no_tools).returncode == 3


def test_the_small_profile_is_really_built_for_the_host(no_tools):
    done = saltpan_command("check", "mul256", "-t", "host", "--profile", "small", **no_tools)
    assert (done.returncode, "cc is missing" in done.stderr) == (3, True)
    with ready("host", "small").build(OPERATIONS["x25519_base"]).path.open("rb") as file:
        [combs] = ELFFile(file).get_section_by_name(".symtab").get_symbol_by_name("saltpan_combs")
    assert combs["st_size"] == 768


def test_a_run_that_compared_nothing_fails(monkeypatch):
    monkeypatch.setattr("saltpan.runner.request.run_campaign", lambda *_: Report())
    result = CliRunner().invoke(check.check, ["mul256", "-t", "host"], standalone_mode=False)
    assert result.return_value == 1
    assert "nothing was compared" in result.output
    assert "passed" not in result.output


def test_doctor(no_tools):
    bare = saltpan_command("doctor", **no_tools)
    assert (bare.returncode, bare.stdout.count(" ready"), bare.stdout.count("tools missing")) == (
        0,
        1,
        ENGINES - 1,
    )
    assert "sudo apt-get install mspdebug" in bare.stdout
    assert re.search(
        r'arm-none-eabi-gcc is missing.*pip install "saltpan\[toolchain\]"', bare.stdout
    )
    for system in ("Debian, Ubuntu", "Fedora", "Arch", "macOS", "Windows"):
        assert f"\n  {system} " in bare.stdout


@pytest.mark.slow
def test_doctor_with_every_tool():
    need_every_tool()
    assert saltpan_command("doctor").stdout.count(" ready") == ENGINES


@pytest.mark.parametrize(("impostor", "targets"), [("qemu-arm", 6), ("mspdebug", 1)])
@pytest.mark.slow
def test_a_simulator_that_only_exits_with_0_passes_nothing(impostor, targets, tmp_path):
    need_every_tool()
    (tmp_path / impostor).write_text("#!/bin/sh\necho version 1\n")
    (tmp_path / impostor).chmod(0o755)
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    done = saltpan_command("check", "fe25519_cswap", "-t", "cortex-m0", "-t", "msp430", PATH=path)
    assert done.returncode == 2
    assert "Passed" not in done.stdout
    doctor = saltpan_command("doctor", PATH=path)
    assert (doctor.returncode, doctor.stdout.count("BROKEN")) == (1, targets)


def test_an_unusable_cache(tmp_path):
    ready("avr")
    (tmp_path / "file").touch()
    done = saltpan_command("bench", "mul256", "-t", "avr", SALTPAN_CACHE=tmp_path / "file")
    assert done.returncode == 2
    assert "Set SALTPAN_CACHE" in done.stderr


def living_members(group):
    members = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, its_group = stat.read_text().rpartition(")")[2].split()[:3]
        except OSError:
            continue
        if int(its_group) == group and state != "Z":
            members.append(stat.parent.name)
    return members


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("how", ["ctrl-c", "terminate", "kill"])
@pytest.mark.slow
def test_stopping_a_check_leaves_no_process_and_a_sound_cache(how, tmp_path):
    ready("msp430")
    process = subprocess.Popen(
        [sys.executable, "-m", "saltpan", "check", "x25519", "-t", "msp430", "--thorough"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"SALTPAN_CACHE": str(tmp_path)},
        start_new_session=True,
        # A shell's background job would pass on an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: any(tmp_path.glob("*/*.partial")))
    if how == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    else:
        getattr(process, how)()
    _, errors = process.communicate(timeout=120)
    if how != "kill":
        assert process.returncode == 130
        assert errors.endswith("Interrupted.\n")
    assert "Traceback" not in errors
    wait_until(lambda: not living_members(process.pid))
    again = saltpan_command("run", "x25519", "-t", "msp430", *INPUTS, SALTPAN_CACHE=tmp_path)
    assert again.stdout == f"{EXPECTED}\n"
