"""Simulated figures are exact, so they can be held to limits; so can what the library links."""

import subprocess

import pytest
from elftools.elf.elffile import ELFFile

from saltpan._sources import ASM, LIB
from saltpan.catalog import OPERATIONS
from saltpan.checks.figures import measure
from saltpan.targets.parts import PARTS, PROFILES
from support import CHIPS, ready

# Each takes constant time: libgcc's use AVR's mul, and the MSP430's its hardware multiplier.
ALLOWED_HELPERS = {
    "avr": {"__umulhisi3", "__muluhisi3"},
    "cortex-m0": set(),
    "msp430": {"__mspabi_mpyl_hw"},
    "msp430x": {"__mspabi_mpyl_f5hw"},
}


@pytest.mark.parametrize(
    ("target", "profile", "cycles", "flash"),
    [
        ("avr", "fast", 15_200_000, 17_710),
        ("avr", "small", 15_600_000, 9_912),
        ("avr-328p", "small", 15_600_000, 9_912),
        ("msp430x16", "fast", 8_700_000, 13_112),
        ("msp430x32", "fast", 5_800_000, 13_112),
        ("msp430", "fast", 10_800_000, 13_112),
        ("cortex-m0", "fast", 3_900_000, 10_000),
    ],
)
def test_x25519_limits(target, profile, cycles, flash):
    figures = measure(ready(target, profile), OPERATIONS["x25519"])
    assert figures.cycles <= cycles
    assert figures.flash_bytes <= flash
    assert figures.stack_bytes <= 600


@pytest.mark.parametrize("target", CHIPS)
def test_assembly_replaces_every_kernel_except_in_the_portable_profile(target):
    for name, operation in OPERATIONS.items():
        if operation.kernel and name != "fe25519_encode":
            assert ready(target, "fast").assembly_kernels(operation) == [name]
    in_x25519 = [f"fe25519_{name}" for name in ("add", "cswap", "mul", "mul121666", "sqr", "sub")]
    assert ready(target, "small").assembly_kernels(OPERATIONS["x25519"]) == in_x25519
    assert ready(target, "portable").assembly_kernels(OPERATIONS["x25519"]) == []


def compile_library(target, profile, folder):
    ready(target)
    chip = PARTS[target].chip
    command = [chip.toolchain.compiler.name, *chip.flags, *PROFILES[profile], "-Os", f"-I{LIB}"]
    for source in (LIB / "saltpan.c", ASM / "saltpan.S"):
        output = folder / f"{source.name}.o"
        subprocess.run([*command, "-ffreestanding", "-c", source, "-o", output], check=True)
        yield output


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("target", CHIPS)
def test_symbols_and_sections(target, profile, tmp_path):
    defined, needed = set(), set()
    for path in compile_library(target, profile, tmp_path):
        with path.open("rb") as file:
            elf = ELFFile(file)
            for symbol in elf.get_section_by_name(".symtab").iter_symbols():
                if symbol["st_shndx"] == "SHN_UNDEF":
                    needed.add(symbol.name)
                elif symbol["st_info"]["type"] in ("STT_FUNC", "STT_OBJECT"):
                    defined.add(symbol.name)
            used = {s.name for s in elf.iter_sections() if s["sh_flags"] & 2 and s["sh_size"]}
        # So there is no static RAM, and --gc-sections can drop each function.
        assert all(name.startswith(".text.saltpan_") for name in used), used

    assert "saltpan_x25519" in defined
    assert all(name.startswith("saltpan_") for name in defined)
    family = max((name for name in ALLOWED_HELPERS if target.startswith(name)), key=len)
    assert needed - defined - {""} <= ALLOWED_HELPERS[family]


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
    figure = measure(ready("avr", "small"), OPERATIONS["x25519"]).flash_bytes
    # The difference is the call in main.
    assert 0 <= sizes[1] - sizes[0] - figure <= 16
