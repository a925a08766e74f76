"""Images that Arduino's builder, CMake and clang made: each passes, and each has a fault caught."""

import json
import shutil
import subprocess

import pytest

import images
from forked import saltpan_command
from own_code import check
from support import SPECIMENS, need_program, ready

LTO = SPECIMENS / "lto"
KEPT = "KEPT=__attribute__((used,noinline))"


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def assert_passes(manifest, target):
    checked = check(manifest, target, "--cases", 3)
    assert checked.status == 0, checked.text


def assert_branches(manifest, target, place):
    checked = check(manifest, target, "--cases", 3)
    assert (checked.status, checked.kinds) == (1, {"timing"}), checked.text
    assert "a branch depends on a secret" in checked.text
    assert place in checked.text


def arduino(folder, board, target, defines=""):
    need_program("arduino-builder")
    sketch, out = folder / "sketch", folder / "out"
    for each in (sketch, out):
        each.mkdir(exist_ok=True)
    for name in ("sketch.ino", "firmware.h"):
        shutil.copy(images.FOLDER / name, sketch)
    source = (images.FOLDER / "firmware.c").read_text()
    (sketch / "firmware.c").write_text(f"#define main unused\n{defines}\n#line 1\n{source}")
    run(
        folder,
        *("arduino-builder", "-fqbn", f"arduino:avr:{board}", "-tools", "/usr/bin"),
        *("-hardware", "/usr/share/arduino/hardware", "-hardware", "/usr/share/arduino-builder"),
        *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),
        *("-build-path", out, sketch / "sketch.ino"),
    )
    shutil.copy(out / "sketch.ino.elf", folder / "firmware.elf")
    return images.manifest(folder, target)


@pytest.mark.parametrize(
    ("board", "target"), [("uno", "avr-328p"), ("mega:cpu=atmega2560", "avr")], ids=["uno", "mega"]
)
def test_arduino(board, target, tmp_path):
    assert_passes(arduino(tmp_path, board, target), target)
    faulty = arduino(tmp_path, board, target, "#define BRANCH")
    assert_branches(faulty, target, f"in exchange, {images.line_of('branch')}")


def swap_manifest(folder, target):
    path = folder / "mine.toml"
    path.write_text(
        f'headers = ["swap.h"]\ninclude_dirs = [{json.dumps(str(LTO))}]\n'
        f'target.{target}.elf = "firmware.elf"\n'
        'ops.fe25519_cswap = "swap_if(out, a, b, *swap)"\n'
    )
    return path


def cmake(folder, *defines):
    need_program("cmake")
    images.write_script(folder, "cortex-m0")
    run(folder, "cmake", "-S", LTO, "-B", ".", f"-DDEFINES={';'.join(defines)}")
    run(folder, "cmake", "--build", ".")
    assert "-flto" in (folder / "CMakeFiles/swap.dir/flags.make").read_text()
    return swap_manifest(folder, "cortex-m0")


def test_cmake_with_link_time_optimisation(tmp_path):
    ready("cortex-m0")
    done = saltpan_command("check", "--impl", cmake(tmp_path))
    assert done.returncode == 2
    assert "has no function swap_if: it was inlined into main" in done.stdout + done.stderr
    assert_branches(cmake(tmp_path, KEPT), "cortex-m0", "in swap_if, swap.c:13")
    assert_passes(cmake(tmp_path, KEPT, "BARRIER"), "cortex-m0")


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("cortex-m0plus", "--target=thumbv6m-none-eabi -mcpu=cortex-m0plus"),
        ("riscv32", "--target=riscv32-unknown-elf -march=rv32imc -mno-relax"),
        ("msp430", "--target=msp430"),
    ],
)
def test_clang_with_link_time_optimisation(target, flags, tmp_path):
    def built(*defines):
        names = ("flag", "swap", "main")
        options = [*flags.split(), "-Os", "-g", "-flto", "-ffreestanding", f"-D{KEPT}", *defines]
        run(tmp_path, "clang", *options, "-c", *(LTO / f"{name}.c" for name in names))
        images.write_script(tmp_path, target)
        linker = ["ld.lld", "-Timage.ld", "-ofirmware.elf", "--compress-debug-sections=zlib"]
        run(tmp_path, *linker, *(f"{name}.o" for name in names))
        return swap_manifest(tmp_path, target)

    ready(target)
    assert_branches(built(), target, "in swap_if, swap.c:13")
    assert_passes(built("-DBARRIER"), target)
