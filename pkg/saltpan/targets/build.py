"""Builds a program that holds one operation, through the cache."""

import importlib
from collections.abc import Sequence
from pathlib import Path

from saltpan._cache import cached
from saltpan._sources import FIRMWARE, LIB, source_files
from saltpan._tools import HOST_CC, Requirement, require, run_compiler, warning_flags
from saltpan.catalog import OPERATIONS
from saltpan.catalog.record import Operation
from saltpan.engines.base import Program
from saltpan.engines.host import host_flags
from saltpan.targets import host_source
from saltpan.targets.adapter import Adapter, adapter
from saltpan.targets.implementation import LIBRARY, Implementation
from saltpan.targets.parts import PROFILES, Chip, Part


def build(part: Part, profile: str, code: Implementation, operation: Operation) -> Program:
    if part.chip:
        glue = adapter(code, operation, "saltpan_call")
        return Program(firmware(part.chip, profile, code, glue), part.chip.model)
    as_installed = code == LIBRARY and OPERATIONS.get(operation.name) is operation
    installed = _installed_module() if as_installed and not needs_host_build(profile) else None
    library = installed or _shared_library(profile, code, operation)
    return Program(library, host_source.function_name(operation))


def needs_host_build(profile: str) -> bool:
    """The module built at install time is `fast`, which on the host is `portable` too."""
    return profile == "small" or bool(host_flags())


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


def _shared_library(profile: str, code: Implementation, operation: Operation) -> Path:
    require([HOST_CC])
    source = adapter(code, operation, host_source.function_name(operation)).source
    compiler = [
        HOST_CC.name,
        "-O2",
        "-fPIC",
        *PROFILES[profile],
        *_common_flags(code),
        *host_flags(),
    ]
    objects = _objects([*compiler, "-c"], [HOST_CC], code.sources, code)
    command = [*compiler, "-shared", "-o", "host.so", "adapter.c", *map(str, objects)]

    def make(folder: Path) -> None:
        (folder / "adapter.c").write_text(source)
        run_compiler(command, folder)

    return cached("host.so", [source, *command], make)


def _objects(
    compile_command: list[str],
    tools: Sequence[Requirement],
    sources: Sequence[Path],
    code: Implementation,
) -> list[Path]:
    """Compiled once for all operations, into a folder that is named for all that went into them."""
    names = [f"{index}-{source.name}.o" for index, source in enumerate(sources)]

    def make(folder: Path) -> None:
        for source, name in zip(sources, names, strict=True):
            run_compiler([*compile_command, source, "-o", name], folder)
        (folder / "objects.txt").write_text("\n".join(names))

    versions = [str(tool.version()) for tool in tools]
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
    chip: Chip, profile: str, code: Implementation, glue: Adapter, keep: Sequence[str] = ()
) -> Path:
    """`glue` defines saltpan_call. The functions in `keep` are linked though unused."""
    source = glue.source
    toolchain = chip.toolchain
    compile_command = [toolchain.compiler.name, *chip.flags, "-c", "-Os", "-ffreestanding"]
    compile_command += [*PROFILES[profile], *_common_flags(code)]
    inputs = ["-T", "part.ld", "-o", "firmware.elf", "adapter.o"]
    inputs += (word for function in keep for word in ("-u", function))
    sources = [*(FIRMWARE / name for name in toolchain.startup), *code.sources, *code.assembly]
    inputs += map(str, _objects(compile_command, toolchain.requires, sources, code))
    if toolchain.linker:
        link_command = [toolchain.linker.name, "-n", "--gc-sections", *inputs]
    else:
        driver = [toolchain.compiler.name, *chip.flags, "-nostdlib", "-Wl,--gc-sections"]
        link_command = [*driver, *inputs, "-lgcc"]
    script = _linker_script(chip)

    def make(folder: Path) -> None:
        (folder / "adapter.c").write_text(source)
        (folder / "part.ld").write_text(script)
        run_compiler(
            [*compile_command, "-DSALTPAN_FIRMWARE", "-fno-optimize-sibling-calls", "adapter.c"],
            folder,
        )
        run_compiler(link_command, folder)

    return cached("firmware.elf", [source, script, *link_command], make)
