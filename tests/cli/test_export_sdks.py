"""The exports for Zephyr and the Pico SDK, built in small stand-ins for those SDKs."""

import json
import re

import pytest

from exports import export, run, symbols
from support import need_program
from vector_files import command

ARM, RISCV = "arm-none-eabi-gcc", "riscv64-unknown-elf-gcc"
# The compiler and the flags that the Pico SDK gives each core.
CORES = {
    "rp2040": (ARM, "-mcpu=cortex-m0plus -mthumb"),
    "rp2350": (ARM, "-mcpu=cortex-m33 -mthumb -march=armv8-m.main+fp+dsp -mfloat-abi=softfp"),
    "rp2350-riscv": (RISCV, "-march=rv32imac_zicsr_zifencei_zba_zbb_zbs_zbkb -mabi=ilp32"),
}
MAIN = """#include "saltpan.h"
uint8_t bytes[32];
void feed(void) {}
int main(void) { return saltpan_x25519(bytes, bytes, bytes); }
"""
PICO = """
string(APPEND CMAKE_C_FLAGS " ${CHIP}")
add_compile_options(${OPTIONS})
add_subdirectory(saltpan)
target_link_libraries(firmware saltpan::saltpan)
"""
# As in Zephyr, the chip's and the application's flags reach a module only through one interface
# library, and the module's own options follow them through another.
ZEPHYR = """
add_library(zephyr_interface INTERFACE)
separate_arguments(CHIP)
target_compile_options(zephyr_interface INTERFACE ${CHIP})
target_link_libraries(firmware zephyr_interface)
function(zephyr_include_directories)
  target_include_directories(zephyr_interface INTERFACE ${ARGV})
endfunction()
macro(zephyr_library_named name)
  set(current ${name})
  add_library(${name} STATIC)
  target_link_libraries(${name} zephyr_interface)
  target_link_libraries(firmware ${name})
endmacro()
function(zephyr_library_sources)
  target_sources(${current} PRIVATE ${ARGV})
endfunction()
function(zephyr_library_compile_options)
  add_library(late INTERFACE)
  target_compile_options(late INTERFACE ${ARGV})
  target_link_libraries(${current} late)
endfunction()
function(zephyr_library_compile_definitions)
  target_compile_definitions(${current} PRIVATE ${ARGV})
endfunction()
add_subdirectory(saltpan/zephyr)
"""


def configure(folder, form, core, *settings):
    """Sets up the build of a program against the export."""
    compiler, flags = CORES[core]
    need_program("cmake")
    need_program(compiler)
    export(folder / "saltpan", "--format", form)
    (folder / "main.c").write_text(MAIN)
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(firmware C ASM)\n"
        "add_executable(firmware main.c)\n" + {"pico": PICO, "zephyr": ZEPHYR}[form]
    )
    options = [
        "CMAKE_SYSTEM_NAME=Generic",
        "CMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
        f"CMAKE_C_COMPILER={compiler}",
        "CMAKE_C_FLAGS=-ffreestanding -ffunction-sections",
        f"CMAKE_EXE_LINKER_FLAGS={flags} -nostdlib -e main -Wl,--gc-sections",
        f"CHIP={flags}",
        *settings,
    ]
    run("cmake", "-B", "build", *(f"-D{option}" for option in options), cwd=folder)


def linked(folder, form, core, *settings):
    """Builds a program against the export, and returns its symbols."""
    configure(folder, form, core, *settings)
    run("cmake", "--build", "build", cwd=folder)
    return symbols(folder / "build" / "firmware")


def has_assembly(names):
    return any(name.startswith("saltpan_asm_fe25519") for name in names)


@pytest.mark.slow
@pytest.mark.parametrize("core", CORES)
def test_each_pico_core_gets_its_assembly(core, tmp_path):
    names = linked(tmp_path, "pico", core)
    assert has_assembly(names)
    assert "saltpan_sha512" not in names


@pytest.mark.slow
@pytest.mark.parametrize("portable", [False, True])
def test_the_zephyr_module_follows_its_settings(portable, tmp_path):
    settings = ["CONFIG_SALTPAN=y", "CONFIG_SALTPAN_WIPE_BYTES=0"]
    if portable:
        settings += ["CONFIG_SALTPAN_PORTABLE=y", "CONFIG_SALTPAN_WATCHDOG=feed"]
    names = linked(tmp_path, "zephyr", "rp2350", *settings)
    assert (has_assembly(names), "feed" in names) == (not portable, portable)


@pytest.mark.parametrize(
    ("form", "flags"),
    [("zephyr", "CHIP=-Os -fno-lto -O3 -flto"), ("pico", "OPTIONS=-Os;-fno-lto;-O3;-flto")],
)
def test_the_level_is_kept_when_a_project_sets_it_and_then_another(form, flags, tmp_path):
    # Zephyr's default level is -Os, and EXTRA_CFLAGS come after it.
    settings = ("CONFIG_SALTPAN=y", "CMAKE_EXPORT_COMPILE_COMMANDS=ON")
    configure(tmp_path, form, "rp2040", flags, *settings)
    entries = json.loads((tmp_path / "build" / "compile_commands.json").read_text())
    (line,) = (entry["command"] for entry in entries if entry["file"].endswith("saltpan.c"))
    assert re.findall(r" (-O\w|-f(?:no-)?lto)\b", line)[-2:] == ["-Os", "-fno-lto"]


def test_the_zephyr_module_names_its_files_and_passes_on_each_setting(tmp_path):
    export(tmp_path, "--format", "zephyr")
    module = dict(re.findall(r"(?m)^  (\w+): (.*)", (tmp_path / "zephyr/module.yml").read_text()))
    offered = re.findall(r"(?m)^config SALTPAN_(\w+)", (tmp_path / module["kconfig"]).read_text())
    cmake = (tmp_path / module["cmake"] / "CMakeLists.txt").read_text()
    assert offered == " ".join(re.findall(r"foreach\(setting (.*)\)", cmake)).split()
    source = (tmp_path / "saltpan.c").read_text()
    assert all(f"defined(SALTPAN_{name})" in source for name in offered)


@pytest.mark.parametrize("form", ["zephyr", "pico"])
def test_a_target_that_the_export_does_not_serve_is_refused(form, tmp_path):
    done = command("export", "--format", form, "-t", "avr", "-o", tmp_path)
    assert done.exit_code == 2
    assert "no assembly for avr" in done.output
    assert not list(tmp_path.iterdir())
