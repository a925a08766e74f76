"""The files that a compilation depends on, without searching anyone's folders."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_INCLUDED = re.compile(rb'(?i)(?:include|include_next|incbin)[\s(]*["<]([^"<>\n\0]+)[">]')
# An assembler's macro may be given the name of a file to include.
_QUOTED = re.compile(rb'"([\w./+-]+)"')
_SEARCH_FLAG = re.compile(r"-(?:Wa,-)?(?:I|iquote|isystem|idirafter),?(.*)")
_ENVIRONMENT = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH")


def environment() -> list[str]:
    """What changes a compiler's search without being on its command line."""
    return [os.environ.get(name, "") for name in _ENVIRONMENT]


def listed(rule: Path) -> list[str]:
    """The prerequisites in what -MD wrote, with make's quoting undone."""
    text = os.fsdecode(rule.read_bytes()).replace("\\\n", " ").partition(": ")[2]
    words = re.findall(r"(?:\\[ #]|[^ \n])+", text.partition("\n")[0])
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def _searched(flags: Sequence[str]) -> list[str]:
    found = zip(map(_SEARCH_FLAG.fullmatch, flags), [*flags[1:], ""], strict=False)
    return [flag[1] or following for flag, following in found if flag]


def inputs(read: Iterable[str], flags: Sequence[str], assembly: bool) -> set[str]:
    """What was read, and each place where one of the names that it includes could be found.

    So a new header that hides another is seen, and so is what only the assembler reads. A relative
    path is one in the build's own folder.
    """
    files = {path for path in read if os.path.isabs(path)}
    # A name may also have come from a macro.
    names = {os.path.basename(path) for path in files}
    folders = [folder for folder in _searched(flags) if os.path.isabs(folder)]
    places = {os.path.join(folder, name) for folder in folders for name in names}
    places |= {flag[1:] for flag in flags if flag.startswith("@")}
    unread, seen = list(files), set(map(os.path.realpath, files))
    while unread:
        path = unread.pop()
        text = Path(path).read_bytes() if os.path.isfile(path) and os.access(path, os.R_OK) else b""
        for name in {*_INCLUDED.findall(text), *(_QUOTED.findall(text) if assembly else ())}:
            for folder in (os.path.dirname(path), *folders):
                places.add(place := os.path.join(folder, os.fsdecode(name)))
                if assembly and (real := os.path.realpath(place)) not in seen:
                    seen.add(real)
                    unread.append(place)
    return files | places
