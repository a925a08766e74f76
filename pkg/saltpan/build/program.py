"""Builds a program that holds one operation, through the cache."""

import functools
import importlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from saltpan._errors import BuildError
from saltpan._tools import require
from saltpan.arch.family import Part
from saltpan.binary import lines
from saltpan.binary.program import Program
from saltpan.build import host_source
from saltpan.build.adapter import Adapter, adapter, is_adapter_file, own_functions
from saltpan.build.flags import host_flags
from saltpan.build.image_program import image_program
from saltpan.build.layout import firmware_program
from saltpan.build.link import is_used, link_firmware, link_library
from saltpan.build.lto import refuse_overrides
from saltpan.build.objects import adapter_object, lto_flags, source_object, support_objects
from saltpan.build.prebuilt import PREBUILT, is_intermediate
from saltpan.model.implementation import LIBRARY, Implementation
from saltpan.model.operation import Operation


def build(part: Part, profile: str, code: Implementation, operation: Operation) -> Program:
    """Returns the program, building what is not cached. Raises BuildError, or TooBig."""
    if code.elf:
        return image_program(part, profile, code, operation)
    if part.chip and part.family.builder:
        path, sources = part.family.builder.firmware(part.chip, code, operation)
        return firmware_program(path, part, sources)
    if part.chip:
        return firmware(part, profile, code, adapter(code, operation, "saltpan_call"))
    must_compile = part.host_choice or needs_host_build(profile)
    if code == LIBRARY and not must_compile and (installed := _installed_module(operation)):
        return Program(installed, host_source.function_name(operation), code.sources)
    return shared_library(part, profile, code, operation)


def needs_host_build(profile: str) -> bool:
    """Whether the installed module will not do. It is `fast`, and on the host also `portable`."""
    return profile in ("small", "tiny") or bool(host_flags())


def _installed(stamp: str) -> tuple[Path, str] | None:
    """The module built at install time, and its compiler, if the module has that stamp."""
    try:
        module = importlib.import_module("saltpan._host")
    except ImportError:
        return None
    stamps, _, compiler = module.ffi.string(module.lib.saltpan_stamps()).decode().partition("\n")
    return (Path(str(module.__file__)), compiler.strip()) if stamp in stamps.split() else None


def _installed_module(operation: Operation) -> Path | None:
    """The module, if it has this operation from today's sources."""
    found = _installed(host_source.stamps([operation])[0])
    return found[0] if found else None


@functools.cache
def installed_compiler() -> str | None:
    """What built the module, if it is from today's sources."""
    found = _installed(host_source.library_digest())
    return found[1] if found else None


def _linked(
    part: Part,
    profile: str,
    code: Implementation,
    glue: Adapter,
    link: Callable[[list[Path], list[str]], Path],
) -> tuple[Path, tuple[Path, ...]]:
    """Compiles, and returns the linked file with the sources that put anything into it.

    `link` takes the objects, and any flags for link-time optimisation.
    """
    tools = part.toolchain
    require(tools.requires)
    sources = (*code.sources, *code.assembly) if part.chip else code.sources
    objects = {source: source_object(tools, profile, code, source) for source in sources}
    stub = adapter_object(tools, profile, code, glue)
    compiled = {source: item for source, item in objects.items() if source.suffix not in PREBUILT}
    if merged := {source: item for source, item in compiled.items() if is_intermediate(item)}:
        refuse_overrides(stub, merged)
    path = link([stub, *objects.values()], lto_flags(tools, profile, code) if merged else [])
    used = {source for source, item in objects.items() if is_used(path, item)}
    if merged and code.flags[-1:] != ("-fno-lto",):
        # The linker's map no longer tells them apart. An ordinary build does, if it links.
        plain = replace(code, flags=(*code.flags, "-fno-lto"))
        try:
            used = set(_linked(part, profile, plain, glue, link)[1])
        except BuildError:
            files = {place.rpartition(":")[0] for _, _, place in lines.table(path)}
            used |= {source for source in merged if source.name in files}
    return path, tuple(source for source in objects if source in used)


def shared_library(part: Part, profile: str, code: Implementation, operation: Operation) -> Program:
    """Builds a plain library for the host, with line tables, in place of the installed module."""
    tools, function = part.toolchain, host_source.function_name(operation)

    def link(objects: list[Path], lto: list[str]) -> Path:
        return link_library(tools, objects, function, [*host_flags(), *code.flags, *lto])

    path, sources = _linked(part, profile, code, adapter(code, operation, function), link)
    return Program(path, function, sources)


def firmware(
    part: Part, profile: str, code: Implementation, glue: Adapter, keep: Sequence[str] = ()
) -> Program:
    """`glue` defines saltpan_call. The functions in `keep` are linked though unused."""
    assert part.chip
    functions = own_functions(code, glue)

    def link(objects: list[Path], lto: list[str]) -> Path:
        return link_firmware(part, objects, support_objects(part.toolchain), functions, keep, lto)

    path, sources = _linked(part, profile, code, glue, link)
    program = firmware_program(path, part, sources)
    if not code.ours:
        _refuse_unmeasured(code, program)
    return program


def _refuse_unmeasured(code: Implementation, program: Program) -> None:
    """Raises BuildError if a header's function was put in the harness, by sharing a name."""
    for start, _, place in lines.table(program.path, most_units=1):
        if start in program.layout.harness and not is_adapter_file(code, place):
            raise BuildError(
                f"the code at {place} would count as part of the adapter, and go unchecked:"
                " if the prelude has a function of the same name, rename that"
            )
