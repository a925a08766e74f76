"""A file's text, within the limits, and the records that a format finds in it."""

import contextlib
import os
import re
import stat
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from saltpan._errors import BadFile
from saltpan._outputs import protect
from saltpan._text import NOT_TEXT, encoding_of, not_valid

LARGEST_FILE = 1 << 30
# In JSON, which may be all on one line, it is the longest string.
LONGEST_LINE = 1 << 23
TOO_LONG = f"longer than the limit of {LONGEST_LINE:,} characters"
MOST_FIELDS = 256
# A header, or the first case, must come within so many characters.
HEAD = 1 << 16
_BLOCK = 1 << 20

# Eight or more bytes of hex in a row.
DATA = re.compile(r"(?i)[0-9a-f]{2}(?:[ :]?(?:0x)?[0-9a-f]{2}){7,}+")
# As in "built from commit 3f2a...".
_WORDS_BEFORE = re.compile(r"(?i)[g-z][a-z]*+:? ++(0x)?$")

FORMAT = 1
MARK = "saltpan vectors, format"
_MARKED = re.compile(rf"(?im)^[#\s\"]{{0,9}}{MARK} (\d{{1,9}})")


@dataclass(frozen=True, slots=True)
class Record:
    """One case as a file has it."""

    # By the file's own names. A reader may already have turned hex into bytes.
    fields: Mapping[str, object]
    line: int
    # What the file says elsewhere of the algorithm.
    algorithm: str | None = None
    # The line of a field, where a record has several.
    line_of: Callable[[str], int | None] | None = None

    def line_for(self, field: str) -> int:
        return (self.line_of and self.line_of(field)) or self.line


@dataclass(frozen=True, slots=True)
class Skipped:
    """A case that saltpan cannot run."""

    reason: str
    # Whether it is in a published suite's section for something that saltpan does not have.
    foreign: bool = False


def lacking(algorithm: str) -> Skipped:
    return Skipped(f"saltpan has no {tidy(algorithm)[:80]}")


def foreign(algorithm: str) -> Skipped:
    """Like `lacking`, for a suite that covers many algorithms. It does not fail a run."""
    return Skipped(lacking(algorithm).reason, foreign=True)


Records = Iterator[Record | Skipped]


def holds_data(line: str) -> bool:
    """Whether the line has a run of hex, and so must not be skipped as a title."""
    first = DATA.search(line)
    if not first or DATA.search(line, first.end()):
        return bool(first)
    return not _WORDS_BEFORE.search(line, max(0, first.start() - 40), first.start())


def tidy(text: str) -> str:
    """The text on one line, with escapes in place of what cannot be shown."""
    text = " ".join(text.split())
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def error_at(path: Path, line: int, field: str | None, cause: str) -> BadFile:
    about = f"{tidy(field)[:60]}: " if field else ""
    return BadFile(f"{path}, line {line}: {about}{cause}")


def _rereadable(path: Path) -> IO[bytes]:
    """Opens a file that is within the limit. A pipe is copied, as it can be read only once."""
    with contextlib.ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            with file as pipe:
                file = stack.enter_context(tempfile.TemporaryFile())
                while file.tell() <= LARGEST_FILE and (block := pipe.read(_BLOCK)):
                    file.write(block)
        if file.seek(0, os.SEEK_END) > LARGEST_FILE:
            raise BadFile(f"{path}: larger than the limit of {LARGEST_FILE:,} bytes")
        file.seek(0)
        stack.pop_all()
    return file


def _telling_block(file: IO[bytes]) -> bytes:
    """The first block that is not plain ASCII, and so shows the encoding; or else the first."""
    first = block = file.read(_BLOCK)
    while block and block.isascii() and b"\0" not in block:
        block = file.read(_BLOCK)
    return block or first[:HEAD]


class Source:
    """Only the head of the file is held in memory. One pass over the rest may run at a time."""

    def __init__(self, path: Path) -> None:
        """Raises BadFile."""
        self.path = path
        # Whom the file credits with its cases.
        self.credit = path.name
        # Whether it is read for one operation of the user's own, which its title cannot name.
        self.for_own_operation = False
        # How many tests were changed so that they can run, by what was done.
        self.adapted: Counter[str] = Counter()
        self._last_adapted: dict[str, object] = {}
        protect([path])
        try:
            self._file = _rereadable(path)
            weakref.finalize(self, self._file.close)
            self._encoding = encoding_of(_telling_block(self._file), path)
        except OSError as error:
            raise BadFile(f"{path}: {error.strerror}") from None
        # The lines that start in the first HEAD characters.
        lines, size = [], 0
        for _, piece in self.pieces(LONGEST_LINE + 1):
            lines.append(piece)
            if (size := size + len(piece)) >= HEAD:
                break
        self._head_lines = lines
        self.head = "".join(lines)[:HEAD]
        if size < HEAD and not self.head.strip():
            raise BadFile(f"{path}: it is empty")

    def error(self, line: int, field: str | None, cause: str) -> BadFile:
        return error_at(self.path, line, field, cause)

    def adapt(self, how: str, test: object) -> None:
        """Counts a test once, however many of its values were changed."""
        if self._last_adapted.get(how) != test:
            self.adapted[how] += 1
        self._last_adapted[how] = test

    def line_at(self, offset: int) -> int:
        """The line of a place in the head."""
        return self.head.count("\n", 0, offset) + 1

    def pieces(self, longest: int) -> Iterator[tuple[int, str]]:
        """Yields each line's number and its text with the newline, a long one in several pieces."""
        number, handle = 1, self._file.fileno()
        try:
            os.lseek(handle, 0, os.SEEK_SET)
            with open(
                handle, encoding=self._encoding, errors="surrogateescape", closefd=False
            ) as file:
                while piece := file.readline(longest):
                    if "\0" in piece:
                        raise self.error(number, None, NOT_TEXT)
                    yield number, piece
                    number += piece[-1] == "\n"
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object[: error.start].count(b"\n")
            raise self.error(number, None, not_valid(self._encoding)) from None
        except OSError as error:
            raise BadFile(f"{self.path}: {error.strerror}") from None

    def lines(self, head: bool = False) -> Iterator[tuple[int, str]]:
        """Yields the number and text of each line, or of each that starts in the head."""
        pieces = enumerate(self._head_lines, 1) if head else self.pieces(LONGEST_LINE + 1)
        for number, piece in pieces:
            if len(line := piece.removesuffix("\n")) > LONGEST_LINE:
                raise self.error(number, None, TOO_LONG)
            yield number, line

    def check_version(self, version: object, line: int) -> None:
        if type(version) is not int:
            raise self.error(line, "format", f"must be the number {FORMAT}")
        if version != FORMAT:
            cause = f"{tidy(repr(version))[:20]} is unknown to this saltpan, which reads {FORMAT}"
            raise self.error(line, "format", cause)

    def is_marked(self) -> bool:
        """Whether a line at the top says that saltpan wrote it. Refuses a later version."""
        if found := _MARKED.search(self.head):
            self.check_version(int(found[1]), self.line_at(found.end()))
        return bool(found)
