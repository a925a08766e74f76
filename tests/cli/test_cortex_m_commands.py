"""The commands on the larger Cortex-M cores: float ABIs, and parts that have no cycle model."""

import json
import re
from dataclasses import replace

import pytest

import saltpan
from saltpan._errors import BuildError, Fault
from saltpan.arch.parts import PARTS
from saltpan.engines.setup import Setup
from support import probe_code, probe_operation, ready, run_probe, user_code
from vector_files import command

NO_CYCLES = "On cortex-m33 there are no cycle counts"
HSALSA20 = {"key": bytes(32), "input": bytes(16)}


def said(*arguments):
    done = command(*arguments)
    assert done.exit_code == 0, done.output
    return " ".join(done.output.split())


def test_bench_gives_sizes_and_says_why_it_has_no_cycles(tmp_path):
    ready("cortex-m33")
    arguments = ("bench", "hsalsa20", "-t", "cortex-m33", "--profile-functions")
    report, page = tmp_path / "b.json", tmp_path / "b.html"
    assert NO_CYCLES in said(*arguments, "--json", report, "--html", page)
    assert NO_CYCLES in page.read_text()
    document = json.loads(report.read_text())
    [row] = document["rows"]
    assert (row["cycles"], row["milliseconds"], row["clock_mhz"]) == (None, None, None)
    assert min(row["stack_bytes"], row["flash_bytes"]) > 100

    assert "1 row(s) compared" in said(*arguments, "--baseline", report)
    row["stack_bytes"] -= 8
    report.write_text(json.dumps(document))
    assert command(*arguments, "--baseline", report).exit_code == 1


def test_a_bench_of_every_target_has_cycles_in_every_row(monkeypatch):
    class Planned(Exception):
        pass

    def stop(registry, requests, *_):
        raise Planned({setup.target for setup, _ in requests})

    ready("cortex-m4")
    monkeypatch.setattr("saltpan.runner.bench_run.benchmark", stop)
    with pytest.raises(Planned) as planned:
        command("bench", "hsalsa20")
    assert planned.value.args[0] & {"cortex-m4", "cortex-m23", "cortex-m33"} == {"cortex-m4"}


def test_run_and_the_api_give_no_cycles_either():
    ready("cortex-m33")
    inputs = (f"{name}={value.hex()}" for name, value in HSALSA20.items())
    text = said("run", "hsalsa20", "-t", "cortex-m33", *inputs)
    assert NO_CYCLES in text
    assert not re.search(r"\d cycles", text)
    with saltpan.open_target("cortex-m33") as chip:
        measured = chip.measure("hsalsa20", **HSALSA20)
    assert measured.cycles is None
    assert f"{measured.stack_bytes} bytes of stack" in text
    refused = command("bench", "hsalsa20", "-t", "cortex-m33", "--clock", 64)
    assert (refused.exit_code, "no clock to set" in refused.output) == (2, True)


def test_a_large_part_has_all_its_ram_only_on_request():
    usual, whole = PARTS["cortex-m4"], PARTS["cortex-m4"].adjusted(ram=256 << 10)
    assert (len(usual.chip.ram), usual.chip.name) == (64 << 10, "nRF52840 with 64 KB of its RAM")
    assert whole.description == "nRF52840 with 1,024 KB of flash and 256 KB of RAM"


FLOATS = """#include <stdint.h>
__attribute__((noinline)) float scaled(float x) { return x * 1.5f; }
void probe(uint8_t *out, const uint8_t *data)
{
    for (int i = 0; i < 16; i++) out[i] = (uint8_t)(int)scaled(data[i]);
}
"""


@pytest.mark.parametrize(
    ("target", "cc", "flags", "options"),
    [
        ("cortex-m4", None, "", "dsp fpu"),
        ("cortex-m4", None, "-mfloat-abi=soft", "dsp"),
        ("cortex-m4", None, "-mfloat-abi=softfp", "dsp fpu"),
        ("cortex-m4", None, "-mcpu=cortex-m4 -mthumb", "dsp"),
        ("cortex-m4", "clang", "", "dsp fpu"),
        ("cortex-m4", "clang", "-mfloat-abi=soft", "dsp"),
        ("cortex-m4", "clang", "-mcpu=cortex-m4 -mthumb", "dsp"),
        ("cortex-m33", "clang", "-mfloat-abi=softfp", "dsp fpu"),
        ("cortex-m33", None, "-mcpu=cortex-m33+nodsp -mfloat-abi=hard", "fpu"),
    ],
)
@pytest.mark.slow_unless(target="cortex-m4", cc=[None], flags=["", "-mfloat-abi=soft"])
def test_a_manifests_flags_choose_the_float_abi(target, cc, flags, options, tmp_path):
    code = user_code(tmp_path, {"a.c": FLOATS}, flags=tuple(flags.split()))
    setup = ready(target, code=code, cc=cc)
    assert setup.part.chip.options == tuple(options.split())
    assert run_probe(setup, bytes(range(16))).output == bytes(3 * n // 2 for n in range(16))
    uses_libgcc = "__aeabi_fmul" in setup.build(probe_operation()).image.symbols
    assert uses_libgcc == ("fpu" not in options)


@pytest.mark.slow
def test_a_flag_makes_an_unaligned_access_a_crash(tmp_path):
    code = probe_code(tmp_path, "ldr r2, [r1, #1]\n str r2, [r0]\n bx lr")
    assert run_probe(ready("cortex-m3", code=code), bytes(range(16))).output[:4] == b"\1\2\3\4"
    with pytest.raises(Fault, match="unaligned"):
        run_probe(ready("cortex-m3", code=replace(code, flags=("-mno-unaligned-access",))))


@pytest.mark.parametrize(
    ("flag", "reason"),
    [("-mcpu=cortex-a7", "not a Cortex-M"), ("-mfpu=none-such", "name no part that")],
)
def test_flags_for_no_cortex_m_are_refused(flag, reason, tmp_path):
    ready("cortex-m4")
    setup = Setup.of("cortex-m4", code=user_code(tmp_path, {"a.c": FLOATS}, flags=(flag,)))
    with pytest.raises(BuildError, match=reason):
        setup.build(probe_operation())
