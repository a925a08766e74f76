"""Finds the file that a finding is in, and its name within the repository."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from saltpan._errors import BadFile
from saltpan._text import decode
from saltpan.build.dependencies import predicted_inputs
from saltpan.model.finding import Place, SourceLine
from saltpan.model.implementation import Implementation

# A larger file is taken to hold no source.
_LARGEST_FILE = 16 << 20
_COMMENT = re.compile(r"(?s)/\*.*?(?:\*/|\Z)|//[^\n]*")


@dataclass(frozen=True)
class Spot:
    file: Path
    line: int


def text_of(file: Path) -> str:
    """With every line ending in a line feed. Empty if the file cannot be read as text."""
    with contextlib.suppress(OSError, BadFile):
        if file.is_file() and file.stat().st_size <= _LARGEST_FILE:
            return re.sub(r"\r\n?", "\n", decode(file.read_bytes(), file, "replace"))
    return ""


def root_of(files: Iterable[Path]) -> Path:
    """The top of the repository that holds the first of the files, by preference the current one.

    Outside any repository, it is the folder that holds all the files and the current folder.
    """
    here, folders = Path.cwd().resolve(), [file.resolve().parent for file in files]
    first = folders[0] if folders else here
    for start in (here, first):
        top = next((each for each in (start, *start.parents) if (each / ".git").exists()), None)
        if top and first.is_relative_to(top):
            return top
    return Path(
        os.path.commonpath([first, *(f for f in (here, *folders) if f.drive == first.drive)])
    )


def _first_line(pattern: str, text: str) -> int | None:
    found = re.search(pattern, text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else None


def _definition(function: str, file: Path) -> int | None:
    """The line at which a function's body follows its name and parameters, or that of its label."""
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text_of(file))
    name = re.escape(function)
    if file.suffix.lower() == ".s":
        return _first_line(rf"^[ \t]*_?{name}:", text)
    return _first_line(rf"\b{name}\s*\([^;{{}}()]*\)\s*\{{", text)


def _shared_ending(one: Path, other: Path) -> int:
    """How many of their last parts are the same."""
    pairs = zip(reversed(one.parts), reversed(other.parts), strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))


class SourceFiles:
    """The files of one implementation."""

    def __init__(self, code: Implementation, root: Path) -> None:
        self._code, self._root = code, root

    @cached_property
    def _built(self) -> list[Path]:
        files = (*map(Path, predicted_inputs(self._code)), *self._code.assembly)
        return list(dict.fromkeys(file.resolve() for file in files))

    @cached_property
    def _beside(self) -> list[Path]:
        """Every file under the root. A linked image's manifest does not list its sources."""

        def walk() -> Iterator[Path]:
            for folder, inner, names in os.walk(self._root):
                inner[:] = (name for name in inner if not name.startswith("."))
                yield from (Path(folder, name) for name in names)

        return list(walk()) if self._code.elf else []

    def of(self, place: Place) -> Spot | None:
        """None if the place has no line, or if it is not certain which file is meant."""
        if not isinstance(line := place.line, SourceLine):
            return None
        recorded = Path(line.path)
        if recorded.is_absolute() and os.path.isfile(recorded):
            return Spot(recorded.resolve(), line.number)
        # The image was built in another folder, or on another machine.
        namesakes = {file for file in (*self._built, *self._beside) if file.name == recorded.name}
        most = max((_shared_ending(file, recorded) for file in namesakes), default=0)
        fitting = [file for file in namesakes if _shared_ending(file, recorded) == most]
        # A compiler's own library may have a file of the same name.
        name = (place.function or "").rpartition("::")[2].partition("(")[0]
        fitting = [file for file in fitting if most > 1 or name in text_of(file)]
        return Spot(fitting[0], line.number) if len(fitting) == 1 else None

    def definition(self, function: str) -> Spot | None:
        """Where the function is, if just one of the sources defines it."""
        lines = {file: _definition(function, file) for file in self._built}
        spots = [Spot(file, line) for file, line in lines.items() if line]
        return spots[0] if len(spots) == 1 else None

    def entry(self, op: str) -> Spot:
        """The manifest's line for the operation, or else the top of the manifest or the library."""
        file = (self._code.manifest or self._code.sources[0]).resolve()
        text, name = text_of(file), rf"""["']?{re.escape(op)}["']?[ \t]*"""
        patterns = (rf"(?i)^[ \t]*\[?[ \t]*ops\.{name}[].=]", rf"(?i)^[ \t]*{name}[.=]")
        return Spot(file, _first_line(patterns[0], text) or _first_line(patterns[1], text) or 1)


class Sources:
    """The files of all the code in one run."""

    def __init__(self, code_by_target: dict[str, Implementation]) -> None:
        theirs = [code for code in code_by_target.values() if not code.ours]
        manifests = [code.manifest for code in theirs if code.manifest]
        self.root = root_of([*manifests, *(file for code in theirs for file in code.sources)])
        shared = {code: SourceFiles(code, self.root) for code in code_by_target.values()}
        self.on = {target: shared[code] for target, code in code_by_target.items()}
