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
_LINKER_TAKES_NEXT_WORD = ("-Xlinker", "-l", "-L", "-T", "-u", "-e", "-z")
_LINKER_OPTION = re.compile(r"-([lLT]|Wl,|fuse-ld=|(s|r|pie|shared|static)$)")
# What the compiler looks for in the folder of -B.
_PROGRAMS = ("as", "ld", "cc1", "cc1plus", "specs")


def host_flags() -> list[str]:
    """The flags in SALTPAN_HOST_CFLAGS. If there are any, the host library is built from source."""
    try:
        return _shell.split(os.environ.get("SALTPAN_HOST_CFLAGS", ""))
    except ValueError as error:
        raise Error(f"SALTPAN_HOST_CFLAGS: {error}") from None


def _response(word: str, within: tuple[str, ...]) -> list[str]:
    """The words in @FILE. If it cannot be read, the compiler will say so."""
    if word.startswith("@") and word not in within and os.path.isfile(word[1:]):
        with contextlib.suppress(OSError, ValueError):
            return _shell.split(from_tool(Path(word[1:]).read_bytes()))
    return []


def _expanded(flags: Iterable[str], within: tuple[str, ...] = ()) -> Iterator[str]:
    for flag in flags:
        inner = _response(flag, within)
        yield from _expanded(inner, (*within, flag)) if inner else [flag]


def words(flags: Iterable[str], within: tuple[str, ...] = ()) -> Iterator[str]:
    """The flags as the tools get them: -Wl,a,b is taken apart, and @FILE is expanded."""
    for flag in flags:
        for word in flag.split(",")[1:] if _PASSES_LIST.match(flag) else [flag]:
            if word not in _PASSES_NEXT_WORD:
                yield word
            yield from words(_response(word, within), (*within, word))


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


def without_linker_options(flags: Iterable[str]) -> list[str]:
    """The flags that affect the code, with each @FILE expanded."""
    kept, given = [], _expanded(flags)
    for flag in given:
        if flag in _LINKER_TAKES_NEXT_WORD:
            next(given, None)
        elif not _LINKER_OPTION.match(flag):
            kept.append(flag)
    return kept
