"""Builds a firmware from assembly alone, through the cache, and says what needs a compiler."""

import functools
import re
from pathlib import Path

from saltpan._cache import cached
from saltpan._errors import BuildError
from saltpan._sources import ASM
from saltpan._text import decode
from saltpan._version import __version__
from saltpan.arch.chip import Chip
from saltpan.arch.pic.adapter import adapter
from saltpan.model.call import Call
from saltpan.model.implementation import LIBRARY, Implementation
from saltpan.model.operation import Operation

_ASSEMBLY = (".S", ".s")
_NO_COMPILER = "saltpan has no C compiler for it"
# The assembler and the linker are part of a build's cache key, as a compiler's version is.
_TOOLS = sorted(Path(__file__).parent.glob("*.py"))


def library_source(chip: Chip) -> Path:
    return ASM / "pic" / f"{chip.model}.S"


def _sources(chip: Chip, code: Implementation) -> list[Path]:
    """The chip's one file stands in for the library's C and assembly."""
    paths = (path for path in (*code.sources, *code.assembly) if path not in LIBRARY.sources)
    return [library_source(chip) if path in LIBRARY.assembly else path for path in paths]


def _text(path: Path) -> str:
    try:
        return re.sub(r"\r\n?", "\n", decode(path.read_bytes(), path, "replace"))
    except OSError as error:
        raise BuildError(f"cannot read {path}: {error.strerror}") from error


def functions_in(path: Path) -> frozenset[str]:
    """The library functions that the file exports."""
    return _exported(_text(path))


@functools.lru_cache(maxsize=4)
def _exported(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\.global +_(saltpan_\w+)", text))


def why_unavailable(
    chip: Chip, profile: str, code: Implementation, operation: Operation
) -> str | None:
    """Returns why the operation cannot be built, or None if it can."""
    sources = _sources(chip, code)
    if profile == "portable":
        return f"{_NO_COMPILER}, and the portable profile is C"
    if not sources or any(path.suffix not in _ASSEMBLY for path in sources):
        return f"{_NO_COMPILER}, and {code.name} is not all assembly"
    if code.ours:
        functions = {name for path in sources for name in functions_in(path)}
        present = isinstance(operation.call, Call) and functions >= set(operation.call.functions)
        return None if present else f"{_NO_COMPILER}, and this is not in its assembly"
    if "{" in code.prelude or code.binding(operation).random:
        return f"{_NO_COMPILER}, and the manifest's `prelude` or `random` needs one"
    return None


def _firmware(chip: Chip, code: Implementation, operation: Operation) -> Path:
    sources, dsp = _sources(chip, code), chip.model == "dspic"
    texts = [(path.name, _text(path)) for path in (chip.toolchain.start_up, *sources)]
    definitions = (flag[2:].partition("=") for flag in code.flags if flag.startswith("-D"))
    defines = {name: value if equals else "1" for name, equals, value in definitions}

    def make(folder: Path) -> None:
        from saltpan.arch.pic.assembler import assemble
        from saltpan.arch.pic.linker import link

        units = [assemble(name, text, dsp=dsp, defines=defines) for name, text in texts]
        montgomery = max(unit.constants.get("saltpan_montgomery", 0) for unit in units)
        glue = adapter(code.binding(operation), operation, code.ours, dsp, montgomery)
        units.append(assemble("saltpan_harness_adapter", glue, dsp=dsp))
        (folder / "firmware.elf").write_bytes(link(units, chip.flash, chip.ram, dsp=dsp))

    facts = (
        chip.model,
        chip.flash,
        chip.ram,
        defines,
        code.binding(operation),
        operation.signature,
    )
    content = [repr(facts), *(part for both in texts for part in both)]
    return cached("firmware.elf", [*content, *_TOOLS], make)


class PicBuilder:
    def firmware(
        self, chip: Chip, code: Implementation, operation: Operation
    ) -> tuple[Path, list[Path]]:
        return _firmware(chip, code, operation), _sources(chip, code)

    def describe(self, code: Implementation) -> tuple[str, list[str]]:
        defines = [flag for flag in code.flags if flag.startswith("-D")]
        return f"none, but the assembler of saltpan {__version__}", defines
