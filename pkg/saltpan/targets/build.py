"""Builds a program that holds one operation, through the cache."""

import importlib
from collections.abc import Sequence
from pathlib import Path

from saltpan._cache import cached
from saltpan._sources import FIRMWARE, LIB, source_files
from saltpan._tools import HOST_CC, require, run_compiler, warning_flags
from saltpan.catalog import OPERATIONS
from saltpan.catalog.record import Operation
from saltpan.engines.base import Program
from saltpan.engines.host import host_flags
from saltpan.targets import host_source
from saltpan.targets.adapter import adapter, includes
from saltpan.targets.implementation import LIBRARY, Implementation
from saltpan.targets.parts import PROFILES, Chip, Part


def build(part: Part, profile: str, code: Implementation, operation: Operation) -> Program:
    if part.chip:
        source = includes(code.headers) + adapter(operation, "saltpan_call")
        return Program(firmware(part.chip, profile, code, source), part.chip.model)
    as_installed = code == LIBRARY and OPERATIONS.get(operation.name) is operation
    installed = _installed_module() if as_installed and not host_flags() else None
    library = installed or _shared_library(code, operation)
    return Program(library, host_source.function_name(operation))


def _common_flags(code: Implementation) -> list[str]:
    folders = (*code.include_folders, LIB, FIRMWARE)
    return ["-std=c99", *warning_flags(), *(f"-I{folder}" for folder in folders), *code.flags]


def _files(code: Implementation) -> list[Path]:
    """Everything that a build can read: whatever is in or below the folders that it uses."""
    folders = [path.parent for path in (*code.sources, *code.assembly)]
    return source_files(*dict.fromkeys([*folders, *code.include_folders, LIB, FIRMWARE]))


def _installed_module() -> Path | None:
    """The module built at install time, unless the sources have changed since."""
    try:
        module = importlib.import_module("saltpan._host")
    except ImportError:
        return None
    fresh = module.ffi.string(module.lib.saltpan_stamp()).decode() == host_source.stamp()
    return Path(str(module.__file__)) if fresh else None


def _shared_library(code: Implementation, operation: Operation) -> Path:
    require([HOST_CC])
    source = includes(code.headers) + adapter(operation, host_source.function_name(operation))
    command = [HOST_CC.name, "-O2", "-shared", "-fPIC", *_common_flags(code), *host_flags()]
    command += ["-o", "host.so", "adapter.c", *map(str, code.sources)]

    def make(folder: Path) -> None:
        (folder / "adapter.c").write_text(source)
        run_compiler(command, folder)

    return cached("host.so", [source, *command, str(HOST_CC.version()), *_files(code)], make)


def _objects(chip: Chip, compile_command: list[str], code: Implementation) -> list[Path]:
    """The start-up code and the implementation, compiled once for all operations."""
    sources = [*(FIRMWARE / name for name in chip.toolchain.startup), *code.sources, *code.assembly]
    names = [f"{index}-{source.name}.o" for index, source in enumerate(sources)]

    def make(folder: Path) -> None:
        for source, name in zip(sources, names, strict=True):
            run_compiler([*compile_command, source, "-o", name], folder)
        (folder / "objects.txt").write_text("\n".join(names))

    versions = [str(tool.version()) for tool in chip.toolchain.requires]
    content = [*compile_command, *versions, *map(str, sources)]
    listing = cached("objects.txt", [*content, *_files(code)], make)
    return [listing.with_name(name) for name in names]


def _linker_script(chip: Chip) -> str:
    return f"""\
MEMORY
{{
    flash (rx) : ORIGIN = {chip.flash.start:#x}, LENGTH = {len(chip.flash):#x}
    ram (rw) : ORIGIN = {chip.ram.start:#x}, LENGTH = {len(chip.ram):#x}
}}
REGION_ALIAS("constants", {chip.toolchain.constants});
ENTRY({chip.toolchain.entry})
{(FIRMWARE / "firmware.ld").read_text()}"""


def firmware(
    chip: Chip, profile: str, code: Implementation, source: str, keep: Sequence[str] = ()
) -> Path:
    """`source` defines saltpan_call. The functions in `keep` are linked though unused."""
    toolchain = chip.toolchain
    compile_command = [toolchain.compiler.name, *chip.flags, "-c", "-Os", "-ffreestanding"]
    compile_command += [*PROFILES[profile], *_common_flags(code)]
    inputs = ["-T", "part.ld", "-o", "firmware.elf", "adapter.o"]
    inputs += (word for function in keep for word in ("-u", function))
    inputs += map(str, _objects(chip, compile_command, code))
    if toolchain.linker:
        link_command = [toolchain.linker.name, "-n", "--gc-sections", *inputs]
    else:
        driver = [toolchain.compiler.name, *chip.flags, "-nostdlib", "-Wl,--gc-sections"]
        link_command = [*driver, *inputs, "-lgcc"]
    script = _linker_script(chip)

    def make(folder: Path) -> None:
        (folder / "adapter.c").write_text(source)
        (folder / "part.ld").write_text(script)
        run_compiler([*compile_command, "-DSALTPAN_FIRMWARE", "adapter.c"], folder)
        run_compiler(link_command, folder)

    # The objects' folder is named for its content, so the link command stands for all of that.
    return cached("firmware.elf", [source, script, *link_command], make)
