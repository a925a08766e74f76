"""Link-time optimisation of the code under test.

The adapter is always machine code, so nothing can be merged into it. To the linker it is the rest
of a firmware: what it calls is kept, and everything else may be inlined, specialised or dropped.
"""

import contextlib
import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from saltpan._cache import cached
from saltpan._errors import BuildError
from saltpan._tools import Tool, require, run_compiler
from saltpan.arch.toolchain import Toolchain
from saltpan.build.objects import identity
from saltpan.build.prebuilt import is_intermediate

_OBJECT = "optimised.o"
# As clang's driver translates them. Each function keeps its own wish to be small.
_LEVELS = {"-O0": 0, "-O1": 1, "-Og": 1, "-O3": 3, "-Ofast": 3}
_USUAL_LEVEL = 2
# A name, a group and a kind, then the visibility, the size and a number.
_GCC_SYMBOL, _WEAK = re.compile(rb"([^\0]+)\0[^\0]*\0(.).{13}", re.DOTALL), b"\1"


def refuse_overrides(adapter: Path, merged: Mapping[Path, Path]) -> None:
    """Raises BuildError if the prelude replaces a weak definition in GCC's code for a source.

    GCC may inline a weak definition though machine code replaces it. In the user's own firmware
    both would be optimised together, and that would not happen.
    """
    with adapter.open("rb") as file:
        tables = ELFFile(file).iter_sections("SHT_SYMTAB")
        symbols = (s for t in tables if isinstance(t, SymbolTableSection) for s in t.iter_symbols())
        strong = (each for each in symbols if each["st_info"]["bind"] == "STB_GLOBAL")
        names = [each.name for each in strong if each["st_shndx"] != "SHN_UNDEF"]
    for source, item in merged.items():
        if both := _weak_in_gcc_code(item).intersection(names):
            raise BuildError(
                f"the prelude replaces {min(both)}, which is weak in {source.name}, and with -flto"
                " GCC may call the wrong one: move the prelude's into a file under `sources`"
            )


def _weak_in_gcc_code(item: Path) -> set[str]:
    with item.open("rb") as file, contextlib.suppress(ELFError):  # clang's bitcode is not ELF
        tables = (s for s in ELFFile(file).iter_sections() if s.name.startswith(".gnu.lto_.symtab"))
        symbols = (symbol for table in tables for symbol in _GCC_SYMBOL.findall(table.data()))
        return {name.decode(errors="replace") for name, kind in symbols if kind == _WEAK}
    return set()


def _lld(toolchain: Toolchain) -> Tool:
    """The one that came with the compiler, if any: an older one cannot read its bitcode."""
    own = Path(os.path.realpath(toolchain.compiler.path() or "")).with_name("ld.lld")
    return Tool(str(own), toolchain.lld.install) if own.is_file() else toolchain.lld


def _code_options(toolchain: Toolchain, flags: Sequence[str], folder: Path) -> list[str]:
    """What clang would tell its own code generator. Bitcode holds only part of that."""
    said = run_compiler([*toolchain.command, *flags, "-###", "-c", "-xc", "-"], folder)
    words = shlex.split(next((line for line in said.splitlines() if '"-cc1"' in line), ""))

    def after(option: str) -> list[str]:
        return [value for word, value in pairwise(words) if word == option]

    options = [
        *(f"-mcpu={cpu}" for cpu in after("-target-cpu")),
        *(f"-mattr={feature}" for feature in after("-target-feature")),
        *(f"-target-abi={abi}" for abi in after("-target-abi")),
        *after("-mllvm"),
    ]
    level = ["", *(word for word in words if word.startswith("-O"))][-1]
    passed = (word for option in options for word in ("-mllvm", option))
    return [f"--lto-O{_LEVELS.get(level, _USUAL_LEVEL)}", *passed]


def compiled_by_lld(
    toolchain: Toolchain,
    flags: Sequence[str],
    objects: Sequence[Path],
    support: Sequence[Path],
    keep: Iterable[str],
) -> list[Path]:
    """Returns the objects, with clang's bitcode optimised as a whole and turned into machine code.

    This is a link of its own, whose program is discarded, since the real one may be by GNU ld.
    """
    lld = _lld(toolchain)
    require([lld])
    inputs = [*map(str, [*objects, *support]), *(f"--undefined={name}" for name in keep)]

    def make(folder: Path) -> None:
        options = [f"--lto-obj-path={_OBJECT}", "--threads=1", "-o", "discarded"]
        # The real link has the libraries and the script, and reports what is wrong.
        options += ["--noinhibit-exec", "--unresolved-symbols=ignore-all"]
        # Then nothing is left to relocate, which lld cannot do for all of avr-gcc's objects.
        options += ["--gc-sections", "--strip-debug"]
        options += _code_options(toolchain, flags, folder)
        try:
            run_compiler([*lld.command, *options, *inputs], folder)
        except BuildError as error:
            if "Producer:" not in str(error):
                raise
            cure = f"-flto needs an ld.lld that is as new as {toolchain.compiler.name}"
            raise BuildError(f"{cure}.\n{error}") from None
        (folder / "discarded").unlink(missing_ok=True)

    recipe = [*toolchain.command, *flags, *inputs, str(lld.version()), *identity(toolchain)]
    first = cached(_OBJECT, recipe, make)
    # ThinLTO numbers one more object for each source.
    made = sorted(path for path in first.parent.glob("optimised*") if path.stat().st_size)
    return [*(item for item in objects if not is_intermediate(item)), *made]
