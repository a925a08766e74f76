"""Simulated figures are exact, so they can be held to limits; so can what the library links."""

import itertools
import json
import re
import runpy
import subprocess
from types import SimpleNamespace

import pytest
from elftools.elf.elffile import ELFFile

from gen.core.contracts import CONTRACTS
from saltpan._sources import ASM, LIB
from saltpan.arch.parts import PARTS, PROFILES
from saltpan.build.whole_library import flash_of, nacl_functions, public_functions
from saltpan.catalog import NACL, OPERATIONS
from saltpan.catalog.common.published import published_cycles
from saltpan.engines.session import Session
from saltpan.runner.figures import measure
from saltpan.spec._weierstrass import CURVES
from support import CHIPS, EMULATED, ROOT, ready, saltpan_command

# For portable C on an AVR that has mul. libgcc's use that, and take constant time.
ALLOWED_HELPERS = {"__umulhisi3", "__muluhisi3"}

FIGURES = runpy.run_path(str(ROOT / "scripts" / "figures.py"))
COMMITTED = FIGURES["committed"]()
# The fast tier simulates a headline figure if that takes no more cycles than this.
QUICK = 30_000_000


def figures_of(target, profile, name):
    """With None as the name, those of all of NaCl. The next two tests confirm committed rows."""
    if row := COMMITTED.get(((target, profile), name)):
        return SimpleNamespace(**row)
    return measure(ready(target, profile), OPERATIONS[name])


@pytest.mark.slow
@pytest.mark.parametrize("build", FIGURES["WANTED"], ids="-".join)
def test_the_committed_figures_are_what_bench_measures(build, tmp_path):
    ready(*build)
    done = saltpan_command(
        *("bench", *FIGURES["WANTED"][build], "-t", build[0], "--profile", build[1]),
        *("--baseline", FIGURES["BASELINE"], "--json", tmp_path / "bench.json"),
    )
    assert done.returncode == 0, done.stdout
    report = json.loads((tmp_path / "bench.json").read_text())
    rows = [row for (where, _), row in COMMITTED.items() if where == build]
    assert rows
    assert report["rows"] + report["libraries"] == rows, "run scripts/figures.py"
    if build in (("avr", "fast"), ("avr", "small")):
        flash = report["libraries"][0]["flash_bytes"]
        assert re.search(rf"{build[1]} +{flash:,} +(27,962|17,366) .* 262,144 +yes", done.stdout)


@pytest.mark.parametrize(
    "build",
    [each for each in FIGURES["WANTED"] if each[1] != "portable" and "plus" not in each[0]],
    ids="-".join,
)
def test_the_headline_figures_are_those_of_this_code(build):
    """Of a figure that is slow to simulate, and of all of NaCl, this compares only the flash."""
    setup, compared = ready(*build), 0
    for name in FIGURES["HEADLINE"]:
        if (build, name) in COMMITTED:
            row, operation = COMMITTED[build, name], OPERATIONS[name]
            if row["cycles"] * operation.bench_runs <= QUICK:
                now = measure(setup, operation)
                assert (now.cycles, now.stack_bytes) == (row["cycles"], row["stack_bytes"]), name
            with Session(setup) as session:
                assert session.program(operation).flash_bytes == row["flash_bytes"], name
            compared += 1
    assert compared
    if whole := COMMITTED.get((build, None)):
        assert flash_of(setup.part, build[1], nacl_functions(OPERATIONS)) == whole["flash_bytes"]


def test_the_tables_and_the_chart_are_up_to_date():
    pages = FIGURES["pages"](COMMITTED)
    assert pages
    for path, text in pages.items():
        assert path.read_text() == text, "run scripts/figures.py"


@pytest.mark.parametrize(
    ("target", "profile", "cycles", "flash", "stack"),
    [
        ("avr", "fast", 9_950_000, 17_710, 494),
        ("avr", "small", 12_000_000, 9_912, 494),
        ("avr-328p", "small", 12_000_000, 9_912, 494),
        ("msp430x16", "fast", 5_480_000, 13_112, 384),
        ("msp430x32", "fast", 3_800_000, 13_112, 384),
        ("msp430", "fast", 7_800_000, 13_112, 384),
        ("cortex-m0", "fast", 2_530_000, 10_000, 548),
        ("cortex-m3", "fast", 1_900_000, 10_000, 600),
        ("cortex-m4", "fast", 470_000, 8_000, 600),
        ("riscv32", "fast", 1_200_000, 12_000, 600),
    ],
)
def test_x25519_limits(target, profile, cycles, flash, stack):
    figures = figures_of(target, profile, "x25519")
    assert figures.cycles <= cycles
    assert figures.flash_bytes <= flash
    assert figures.stack_bytes <= stack


def cycles_of(target, name, profile="fast"):
    return figures_of(target, profile, name).cycles


LIMITS = {
    "salsa20_xor": (225_000, 48_000),
    "poly1305": (140_000, 42_000),
    "sha512": (470_000, 180_000),
    "ed25519_public": (3_500_000, 950_000),
    "x25519_base": (3_500_000, 950_000),
    "ed25519_sign_prepared": (3_500_000, 950_000),
    "ed25519_verify": (9_900_000, 2_700_000),
}


@pytest.mark.parametrize("name", LIMITS)
def test_cycle_limits(name):
    assert cycles_of("avr", name) <= LIMITS[name][0]
    assert cycles_of("cortex-m0", name) <= LIMITS[name][1]


@pytest.mark.parametrize(
    ("name", "cycles"),
    [
        ("ed25519_sign_prepared", 480_000),
        ("ed25519_verify", 1_400_000),
        ("p256_ecdh", 2_000_000),
        ("sha512", 108_000),
        ("poly1305", 10_500),
    ],
)
def test_riscv_limits(name, cycles):
    assert cycles_of("riscv32", name) <= cycles


@pytest.mark.parametrize(
    ("target", "name", "cycles"),
    [
        ("cortex-m4", "ed25519_sign_prepared", 220_000),
        ("cortex-m4", "ed25519_verify", 540_000),
        ("cortex-m4", "sha512", 95_000),
        ("cortex-m4", "poly1305", 3_600),
        ("cortex-m4", "salsa20_xor", 16_000),
        ("cortex-m3", "sha512", 95_000),
        ("cortex-m3", "poly1305", 20_000),
        ("cortex-m3", "salsa20_xor", 16_000),
    ],
)
def test_thumb2_limits(target, name, cycles):
    assert cycles_of(target, name) <= cycles


@pytest.mark.parametrize("target", ["cortex-m3", "cortex-m4", "riscv32"])
def test_all_of_nacl_on_32_bit_chips(target):
    assert figures_of(target, "fast", None).flash_bytes <= 40_000


def test_cortex_m3_limits():
    assert cycles_of("cortex-m3", "ed25519_sign_prepared") <= 620_000
    assert cycles_of("cortex-m3", "ed25519_verify") <= 2_000_000
    assert cycles_of("cortex-m3", "p256_ecdh") <= 2_700_000


@pytest.mark.parametrize("target", ["msp430", "msp430x16", "msp430x32"])
@pytest.mark.slow_unless(target=["msp430", "msp430x16"])
def test_msp430_ratios(target):
    assert cycles_of(target, "ed25519_sign_prepared") <= 0.5 * cycles_of(target, "x25519")
    assert cycles_of(target, "ed25519_verify") <= 1.35 * cycles_of(target, "x25519")
    for name in ("salsa20_xor", "poly1305", "sha512"):
        assert 2 * cycles_of(target, name) <= cycles_of(target, name, "portable")


@pytest.mark.parametrize(
    ("profile", "flash", "stack"), [("fast", 42_000, 1_642), ("small", 20_480, 1_346)]
)
def test_all_of_nacl_on_avr(profile, flash, stack):
    *rows, size = (figures_of("avr", profile, name) for name in (*NACL, None))
    assert size.stack_bytes == max(row.stack_bytes for row in rows)
    assert size.flash_bytes > max(row.flash_bytes for row in rows)
    assert size.flash_bytes <= flash
    assert size.stack_bytes <= stack
    for row in rows:
        # Even with its preparation, a signature is faster than theirs without.
        name = "ed25519_sign_prepared" if row.op == "ed25519_sign" else row.op
        high_speed = published_cycles(OPERATIONS, "avr", "fast", name, row.message_bytes)
        if row.op.startswith(("x25519", "ed25519", "sha512")):
            assert row.cycles < high_speed


def test_all_of_nacl_in_the_small_profile_links_into_an_atmega328p(tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    command = ["avr-gcc", "-mmcu=atmega328p", "-Os", "-Wl,--gc-sections", "main.c"]
    command += [f"-Wl,-u,{name}" for name in nacl_functions(OPERATIONS)]
    subprocess.run(
        [*command, *compile_library("avr-328p", "small", tmp_path)], cwd=tmp_path, check=True
    )
    with (tmp_path / "a.out").open("rb") as file:
        elf = ELFFile(file)
        linked = {symbol.name for symbol in elf.get_section_by_name(".symtab").iter_symbols()}
        assert elf.get_section_by_name(".text")["sh_size"] <= 20_480
        assert elf.get_section_by_name(".data")["sh_size"] == 0
    assert {"saltpan_sign_open", "saltpan_compare", "saltpan_box_keypair"} <= linked


def test_nacls_functions_are_all_but_those_that_nacl_lacks():
    others = set(public_functions()) - set(nacl_functions(OPERATIONS))
    assert len(others) == 55
    assert all(
        re.match(
            "saltpan_(x?chacha20|(h.*_)?sha256|secp160r1|p[0-9]+|x41417|x25519_blinded|ed.*prepare)",
            name,
        )
        for name in others
    )


ECDH_LIMITS = {
    "msp430": (5.2, 7.2, 11.0, 14.4),
    "msp430x16": (7.25,) * 4,
    "msp430x32": (5.3,) * 4,
    "avr": (5.8, 9.4, 14.4, 22.0),
    "cortex-m0": (2.0, 2.9, 4.0, 4.47),
    "cortex-m4": (0.28, 0.41, 0.58, 0.76),
    "riscv32": (0.7, 1.1, 1.6, 2.8),
}


@pytest.mark.parametrize("target", ECDH_LIMITS)
def test_weierstrass_limits(target):
    for curve, millions in zip(CURVES, ECDH_LIMITS[target], strict=True):
        exchange = ("public", "ecdh", "validate", "decode", "encode", "compress")
        functions = [f"saltpan_{curve.name}_{kind}" for kind in exchange]
        assert set(functions) <= set(public_functions())
        assert flash_of(PARTS[target], "fast", functions) <= 16_000
        for kind in ("public", "ecdh"):
            figures = figures_of(target, "fast", f"{curve.name}_{kind}")
            assert figures.cycles <= millions * 1e6
            assert figures.stack_bytes <= 900


@pytest.mark.parametrize(
    ("target", "exchanges", "x25519"),
    [("pic24", (1.8, 2.5, 3.8, 5.8), 4.0), ("dspic", (1.0, 1.3, 1.9, 3.0), 1.8)],
)
def test_pic_limits(target, exchanges, x25519):
    limits = {"x25519": x25519}
    for curve, millions in zip(CURVES, exchanges, strict=True):
        limits |= {f"{curve.name}_{kind}": millions for kind in ("public", "ecdh")}
    for name, millions in limits.items():
        figures = figures_of(target, "fast", name)
        assert figures.cycles <= millions * 1e6
        assert figures.flash_bytes <= 16_000
        assert figures.stack_bytes <= 900
        assert (figures.static_ram_bytes > 0) == (target == "dspic")


def test_the_dspic_multiplies_160_bits_within_the_papers_count():
    assert cycles_of("dspic", "mul160") <= 180


def test_curve41417_limits():
    assert cycles_of("cortex-m0", "mul416") <= 3_750
    assert cycles_of("cortex-m0", "x41417") <= 16_000_000
    assert OPERATIONS["mul416"].signature.outputs[0].size == 104


@pytest.mark.parametrize("target", CHIPS)
@pytest.mark.slow_unless(target="avr")
def test_assembly_replaces_every_kernel_except_in_the_portable_profile(target):
    # AVR's ladder step and doubling call these two.
    borrowed = {"fe25519_add", "fe25519_sub"} if "avr" in target else set()
    names = [name for name in CONTRACTS if target != "avr-328p" or "25519" in name]
    assert names
    # Where P-256's group law is C, it calls the field's assembly.
    in_c = {}
    if target != "cortex-m4":
        field = {f"fe256_{stem}" for stem in ("mul", "sqr", "add", "sub")}
        in_c = {"p256_double": field, "p256_add": field - {"fe256_add"}}
    if "msp430" in target:
        in_c["p256_select"] = set()
    for name in names:
        linked = set(ready(target, "fast").assembly_kernels(OPERATIONS[name]))
        assert linked - (borrowed - {name}) == in_c.get(name, {name})
    assert "mul256" in ready(target, "fast").assembly_kernels(OPERATIONS["sc25519_reduce"])
    in_x25519 = set(ready(target, "small").assembly_kernels(OPERATIONS["x25519"]))
    assert in_x25519 == {"fe25519_gcd", "fe25519_mul", "x25519_step", *borrowed}
    assert ready(target, "portable").assembly_kernels(OPERATIONS["x25519"]) == []


def compile_library(target, profile, folder):
    ready(target)
    chip = PARTS[target].chip
    command = [*chip.toolchain.command, *PROFILES[profile], "-Os", f"-I{LIB}"]
    for source in (LIB / "saltpan.c", ASM / "saltpan.S"):
        output = folder / f"{source.name}.o"
        subprocess.run([*command, "-ffreestanding", "-c", source, "-o", output], check=True)
        yield output


@pytest.mark.parametrize(
    ("target", "profile"),
    [*itertools.product(CHIPS, PROFILES), *((target, "fast") for target in EMULATED)],
)
@pytest.mark.slow_unless(target=["avr", "cortex-m4", "mips"], profile="fast")
def test_symbols_and_sections(target, profile, tmp_path):
    defined, needed = set(), set()
    in_flash = ".text.saltpan_" if "avr" in target else (".text.saltpan_", ".rodata.saltpan_")
    for path in compile_library(target, profile, tmp_path):
        with path.open("rb") as file:
            elf = ELFFile(file)
            for symbol in elf.get_section_by_name(".symtab").iter_symbols():
                section, info = symbol["st_shndx"], symbol["st_info"]
                constant = section == "SHN_ABS" and info["bind"] == "STB_GLOBAL"
                if section == "SHN_UNDEF":
                    needed.add(symbol.name)
                elif constant or info["type"] in ("STT_FUNC", "STT_OBJECT"):
                    defined.add(symbol.name)
            used = {s.name for s in elf.iter_sections() if s["sh_flags"] & 2 and s["sh_size"]}
        used -= {".reginfo", ".MIPS.abiflags"}  # notes for the linker
        # So there is no static RAM, and --gc-sections can drop each function.
        assert all(name.startswith(in_flash) for name in used), used

    assert "saltpan_x25519" in defined
    assert all(name.startswith("saltpan_") for name in defined)
    allowed = ALLOWED_HELPERS if "avr" in target and profile == "portable" else set()
    assert needed - defined - {""} <= allowed


def test_flash_figure_matches_a_stock_link(tmp_path):
    """Against avr-gcc's own start-up code and linker script, less an empty program."""
    objects = list(compile_library("avr", "small", tmp_path))
    sizes = []
    for body in ("0", "saltpan_x25519(0, 0, 0)"):
        (tmp_path / "main.c").write_text(f'#include "saltpan.h"\nint main() {{ return {body}; }}')
        command = ["avr-gcc", "-mmcu=atmega2560", "-Os", "-Wl,--gc-sections", f"-I{LIB}", "main.c"]
        subprocess.run([*command, *objects], cwd=tmp_path, check=True)
        with (tmp_path / "a.out").open("rb") as file:
            sizes.append(ELFFile(file).get_section_by_name(".text")["sh_size"])
    figure = figures_of("avr", "small", "x25519").flash_bytes
    # The difference is the call in main.
    assert 0 <= sizes[1] - sizes[0] - figure <= 16
