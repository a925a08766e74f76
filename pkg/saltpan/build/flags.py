"""What a list of compiler flags names: response files, other files, and folders to search."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from saltpan import _shell
from saltpan._errors import Error
from saltpan._text import from_tool

# A pattern for an absolute path.
ABSOLUTE = r"(?:[A-Za-z]:)?[/\\].+" if os.name == "nt" else "/.+"
_PASSES_LIST = re.compile(r"-W[alp],")
_PASSES_NEXT_WORD = ("-Xassembler", "-Xlinker", "-Xpreprocessor", "-Xclang")
# As in /file, @/file, -T/file and --script=/file. A macro's value is never opened.
_FILE = re.compile(rf"(?!-[DU])(?:@|-[^/\\=]+?=?)?({ABSOLUTE})", re.DOTALL)
_LTO = re.compile(r"(?:-f|--)(no-)?lto(?:=.*)?|--?emit-llvm(?:-bc)?")
# What the compiler looks for in the folder of -B.
_PROGRAMS = ("as", "ld", "cc1", "cc1plus", "specs")


def host_flags() -> list[str]:
    """The flags in SALTPAN_HOST_CFLAGS. If there are any, the host library is built from source."""
    try:
        return _shell.split(os.environ.get("SALTPAN_HOST_CFLAGS", ""))
    except ValueError as error:
        raise Error(f"SALTPAN_HOST_CFLAGS: {error}") from None


def words(flags: Iterable[str], within: tuple[str, ...] = ()) -> Iterator[str]:
    """The flags as the tools get them: -Wl,a,b is taken apart, and @FILE is expanded."""
    for flag in flags:
        for word in flag.split(",")[1:] if _PASSES_LIST.match(flag) else [flag]:
            if word not in _PASSES_NEXT_WORD:
                yield word
            if word.startswith("@") and word not in within and os.path.isfile(word[1:]):
                # If it cannot be read, the compiler will say so.
                with contextlib.suppress(OSError, ValueError):
                    inner = _shell.split(from_tool(Path(word[1:]).read_bytes()))
                    yield from words(inner, (*within, word))


def values(flags: Iterable[str], option: str) -> list[str]:
    """The value of each option that matches the pattern, joined to it or in the next word."""
    given = list(words(flags))
    found = (re.fullmatch(f"(?:{option})=?(.*)", word) for word in given)
    pairs = zip(found, [*given[1:], ""], strict=False)
    return [match[1] or following for match, following in pairs if match]


def files(flags: Sequence[str]) -> set[str]:
    """The absolute paths in the flags. Any may be a file that a tool reads without listing it."""
    named = {found[1] for word in words(flags) if (found := _FILE.fullmatch(word))}
    return named | {os.path.join(b, name) for b in values(flags, "-B") for name in _PROGRAMS}


def why_not_lto(flags: Iterable[str]) -> str | None:
    """Returns an error message if the flags leave link-time optimisation on."""
    switches = [found for word in words(flags) if (found := _LTO.fullmatch(word))]
    bitcode = [found for found in switches if "llvm" in found[0]]
    if not switches or (last := (bitcode or switches)[-1])[1]:
        return None
    return (
        f"{last[0]} cannot be honoured: link-time optimisation would merge your code into the"
        " harness, where it is neither measured nor checked. Take the flag out. To check code that"
        " is optimised across files, #include them all in one source"
    )
