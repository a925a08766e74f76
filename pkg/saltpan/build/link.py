"""Links objects into a firmware or a host library, in the cache."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from saltpan._cache import tracked
from saltpan._errors import BuildError, TooBig
from saltpan._sources import FIRMWARE
from saltpan._text import from_tool
from saltpan._tools import ZIG_CC, run_compiler
from saltpan.arch.chip import Chip
from saltpan.arch.family import Part
from saltpan.arch.toolchain import Toolchain, is_clang
from saltpan.binary.program import Program
from saltpan.build import dependencies
from saltpan.build.flags import ABSOLUTE
from saltpan.build.lto import compiled_by_lld
from saltpan.build.objects import ADAPTER_OBJECT, identity

_MAP, _USED, _READ = "link.map", "used.txt", "read.d"
_PRINT_MAP = "-Wl,--print-map"
_FOR_THE_LINKER = re.compile(r"[/@]|-([lLTB]|Wl,|Xlinker|-|specs|static)")
# The size, name and file of each input section, in the maps of GNU ld and of lld.
_PLACED = (
    re.compile(r"^ (?P<name>[^\s*]+)\s+0x\w+ +0x(?P<size>\w+) (?P<file>.+)$", re.MULTILINE),
    re.compile(r"^ *\w+ +\w+ +(?P<size>\w+) +\d+ +(?P<file>.+):\((?P<name>.+)\)$", re.MULTILINE),
)
_METADATA_SECTION = re.compile(
    r"\.(debug|stab|comment|note|eh_frame|sframe|llvm|mdebug|pdr|\w+\.attr)"
)
_OVERFLOW = re.compile(r"region [`'](flash|ram)':? overflowed by (\d+) byte")
_HEAP = re.compile(r"undefined \w+(:| to) `?(malloc|calloc|realloc|free|__heap_start|operator new)")


def is_used(program: Path, item: Path) -> bool:
    """Whether an object or an archive put code or data into a program."""
    return item.parent.name in (program.parent / _USED).read_text().split()


def spare_flash(firmware: Program) -> int:
    """The bytes at the end of flash that hold neither code nor the first values of variables."""
    flash = firmware.layout.flash
    with firmware.path.open("rb") as file:
        segments = ELFFile(file).iter_segments("PT_LOAD")
        ends = [each["p_paddr"] + each["p_filesz"] for each in segments if each["p_paddr"] in flash]
    return flash.stop - int(max(ends))


def _link(command: Sequence[str], folder: Path, objects: Sequence[Path]) -> set[str]:
    """Links, and records which objects were used. Returns the other files that were loaded."""
    run_compiler(command, folder, _MAP if _PRINT_MAP in command else None)
    whole = from_tool((folder / _MAP).read_bytes())
    (folder / _MAP).unlink()
    kept = whole.rpartition("Linker script and memory map")[2]
    placed = (found for pattern in _PLACED for found in pattern.finditer(kept))
    files = " ".join(
        {
            each["file"]
            for each in placed
            if each["size"] != "0" and not _METADATA_SECTION.match(each["name"])
        }
    )
    names = (item.parent.name for item in objects)
    (folder / _USED).write_text(" ".join(name for name in names if name in files))
    # The files that link-time optimisation made are gone.
    loaded = filter(os.path.exists, re.findall(rf"(?m)^LOAD ({ABSOLUTE})$", whole))
    return set(loaded) - set(map(Path.as_posix, objects))


def _grouped(objects: Sequence[Path], prefix: str) -> list[str]:
    """The objects as a linker group, so that the order of archives does not matter.

    The linker script finds the adapter by a pattern with a forward slash.
    """
    return [f"{prefix}--start-group", *map(Path.as_posix, objects), f"{prefix}--end-group"]


def _support_sections(functions: Iterable[str]) -> str:
    """The sections of the adapter's own functions, with their C++ names and a compiler's clones."""
    symbols = []
    for function in functions:
        mangled = "".join(f"{len(word)}{word}" for word in function.split("::"))
        plain = [function, f"{function}.*", f"_Z{mangled}*", f"_ZL{mangled}*"]
        symbols += [f"_ZN{mangled}E*"] if "::" in function else plain
    names = (f".text.{cold}{symbol}" for symbol in symbols for cold in ("", "unlikely."))
    return " ".join([".text.harness_*", ".text._ZL??harness_*", *names])


def _script(chip: Chip, functions: Iterable[str]) -> str:
    return Template((FIRMWARE / "firmware.ld").read_text()).substitute(
        flash=f"ORIGIN = {chip.flash.start:#x}, LENGTH = {len(chip.flash):#x}",
        ram=f"ORIGIN = {chip.ram.start:#x}, LENGTH = {len(chip.ram):#x}",
        constants="> ram AT > flash" if chip.toolchain.constants_in_ram else "> flash",
        adapter=f"*/{ADAPTER_OBJECT}",
        support=_support_sections(functions),
        flash_padding=chip.flash_padding,
        discarded=" ".join(chip.toolchain.discarded_sections),
    )


def link_firmware(
    part: Part,
    objects: Sequence[Path],
    support: Sequence[Path],
    functions: Sequence[str],
    keep: Sequence[str],
    lto_flags: Sequence[str] = (),
) -> Path:
    """`functions` are those that the adapter defines. Those in `keep` are linked even if unused.

    `lto_flags` are needed if any object was compiled for link-time optimisation.
    """
    assert part.chip
    chip, tools = part.chip, part.toolchain.base
    if lto_flags and is_clang(part.toolchain.compiler):
        objects, lto_flags = compiled_by_lld(part.toolchain, lto_flags, objects, support, keep), ()
    prefix = "" if tools.uses_lld else "-Wl,"
    options = ["--gc-sections", f"-Map={_MAP}", "-n"]
    # The runtime comes last. Otherwise its weak symbols would win over those in a user's archive.
    inputs = ["-T", "part.ld", "-o", "firmware.elf", *_grouped(objects, prefix), *map(str, support)]
    inputs += (word for function in keep for word in ("-u", function))
    if tools.uses_lld:
        command = [*tools.lld.command, *options, "-z", "norelro", *inputs]
    else:
        libraries = part.family.libraries(chip)
        command = [*tools.command, *lto_flags, "-nostdlib"]
        command += [prefix + ",".join(options), *inputs, *libraries]
    script = _script(chip, functions)

    def make(folder: Path) -> set[str]:
        (folder / "part.ld").write_text(script, encoding="utf-8")
        try:
            libraries = _link(command, folder, [*objects, *support])
        except BuildError as error:
            raise _explained(error, chip) from None
        _refuse_unloaded(folder / "firmware.elf")
        return libraries

    return tracked("firmware.elf", [script, *command, *identity(tools)], make)


def _explained(error: BuildError, chip: Chip) -> BuildError:
    """A clearer error for code that is too big or wants a heap; otherwise the same error."""
    excess: dict[str, int] = {}
    for region, size in _OVERFLOW.findall(str(error)):
        excess[region] = max(excess.get(region, 0), int(size))
    if excess and "undefined" not in str(error):
        names = {"flash": "flash", "ram": "RAM"}
        amounts = (f"{excess[key]:,} bytes of {names[key]}" for key in names if key in excess)
        return TooBig(f"the code is too big for the {chip.name}, by {' and '.join(amounts)}")
    if _HEAP.search(str(error)):
        return BuildError(f"A test firmware has no heap.\n{error}")
    return error


def _refuse_unloaded(path: Path) -> None:
    """A section without the flag "a" links without complaint, but is in no memory."""
    with path.open("rb") as file:
        elf = ELFFile(file)
        unloaded = {
            index: section.name
            for index, section in enumerate(elf.iter_sections())
            if section["sh_type"] in ("SHT_PROGBITS", "SHT_NOBITS")
            and section["sh_size"]
            and not section["sh_flags"] & SH_FLAGS.SHF_ALLOC
            and not _METADATA_SECTION.match(section.name)
        }
        table = elf.get_section_by_name(".symtab")
        if unloaded and isinstance(table, SymbolTableSection):
            for symbol in table.iter_symbols():
                if symbol.name and (section := unloaded.get(symbol["st_shndx"])):
                    raise BuildError(
                        f"{symbol.name} is in the section {section}, which would not be loaded:"
                        f' give that flags, as in .section {section},"ax"'
                    )


def link_library(
    toolchain: Toolchain, objects: Sequence[Path], function: str, flags: Sequence[str]
) -> Path:
    """Exports only `function`: so every other name binds within it, and unused code is dropped."""
    options = "-Wl,--gc-sections,-z,defs,--version-script=exports,--as-needed"
    command = [*toolchain.command, "-shared", options, "-o", "host.so", *_grouped(objects, "-Wl,")]
    command += [*flags, "-lm"]
    if toolchain.compiler == ZIG_CC:
        # It has no -Map. It builds its own libraries anew for each level, and strips without -g.
        command += [_PRINT_MAP, "-O2", "-g"]
    else:
        command.append(f"-Wl,-Map={_MAP}")
        if os.path.isabs(toolchain.ask("-print-file-name=libstdc++.so")):
            command.append("-lstdc++")

    # Without flags for the linker, only the system's libraries go in, and those load at run time.
    has_linker_flags = any(_FOR_THE_LINKER.match(flag) for flag in flags)
    if has_linker_flags and "--dependency-file" in toolchain.ask(*flags, "-Wl,--help"):
        command.append(f"-Wl,--dependency-file={_READ}")

    def make(folder: Path) -> set[str]:
        (folder / "exports").write_text(f"{{ global: {function}; local: *; }};\n")
        read = _link(command, folder, objects)
        if (folder / _READ).exists():
            read |= dependencies.listed_by_linker(folder / _READ)
        return dependencies.of_link(read, flags) if has_linker_flags else set()

    return tracked("host.so", [function, *command, *identity(toolchain)], make)
