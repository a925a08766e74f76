"""From an address to a file and line, by the line tables of DWARF 2 to 5, or else by stabs."""

import bisect
import contextlib
import functools
import itertools
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from saltpan.binary import stabs
from saltpan.binary.dwarf import (
    FAILURES,
    STRING,
    STRING_TABLES,
    UNSIGNED,
    Reader,
    Sections,
    sections_of,
)
from saltpan.model.finding import SourceLine

# The first address, the one past the last, and "file:line".
Row = tuple[int, int, str]

_COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE, _CONST_ADD_PC, _FIXED_ADVANCE_PC = 1, 2, 3, 4, 8, 9
_END_SEQUENCE, _SET_ADDRESS = 1, 2
_NOT_DWARF = -1
_PATH, _FOLDER = 1, 2
# The other forms in which DWARF 5 lists folders and files.
_SIZES = {0x0B: 1, 0x05: 2, 0x06: 4, 0x07: 8, 0x1E: 16}


class Unit(NamedTuple):
    """The line table of one object."""

    # In .debug_line.
    offset: int
    # By number. A relative path is from the folder in which the compiler ran.
    files: list[str]
    # By address.
    rows: list[Row]

    def line_at(self, address: int) -> str | None:
        index = bisect.bisect(self.rows, address, key=lambda row: row[0])
        return self.rows[index - 1][2] if index and address < self.rows[index - 1][1] else None


def _paths(header: Reader, sections: Sections) -> Iterator[tuple[int, str]]:
    """Reads DWARF 5's list of folders or of files: each one's folder by number, and its name."""
    fields = [(header.leb128(), header.leb128()) for _ in range(header.number())]
    for _ in range(header.leb128() if fields else 0):
        folder, name = 0, ""
        for content, form in fields:
            value: str | int
            if form in STRING_TABLES:
                value = sections.reader(STRING_TABLES[form], header.number(4)).string()
            elif form == STRING:
                value = header.string()
            else:
                value = header.leb128() if form == UNSIGNED else header.number(_SIZES[form])
            if content == _PATH:
                name = str(value)
            elif content == _FOLDER and isinstance(value, int):
                folder = value
        yield folder, name


def _joined(folder: str, name: str) -> str:
    """The image may have been built on another system than this."""
    return name if re.match(r"[A-Za-z]:[/\\]|\\", name) else posixpath.join(folder, name)


def _files(header: Reader, version: int, sections: Sections) -> list[str]:
    """Returns the paths of the files, indexed by their numbers."""
    if version >= 5:
        names = [name for _, name in _paths(header, sections)]
        folders = {number: _joined(names[0], name) for number, name in enumerate(names)}
        files = list(_paths(header, sections))
    else:
        folders, files = dict(enumerate(iter(header.string, ""), 1)), [(0, "")]
        while name := header.string():
            files.append((header.leb128(), name))
            for _ in ("time", "size"):
                header.leb128()
    return [_joined(folders.get(folder, ""), name) for folder, name in files]


def _states(unit: Reader, sections: Sections, files: list[str]) -> Iterator[tuple[int, str | None]]:
    """Yields each address with its "file:line": "" if unknown, and None at a sequence's end.

    It first puts the unit's files in `files`.
    """
    version = unit.number(2)
    if version >= 5:
        unit.take(2)  # the sizes of an address and of a segment selector
    header = unit.part(unit.number(4))
    step = header.number()
    header.take(2 if version >= 4 else 1)
    line_base, line_range, first_special = header.number(signed=True), *header.take(2)
    operands = header.take(max(0, first_special - 1))
    files += _files(header, version, sections)

    address, file, line = 0, 1, 1
    while not unit.finished:
        opcode = unit.number()
        if opcode >= first_special:
            steps, lines = divmod(opcode - first_special, line_range)
            address, line = address + step * steps, line + line_base + lines
        elif opcode == 0:
            extended = unit.part(unit.leb128())
            if (kind := extended.number()) == _SET_ADDRESS:
                address = extended.number(len(extended.data) - 1)
            elif kind == _END_SEQUENCE:
                yield address, None
                address, file, line = 0, 1, 1
        elif opcode == _ADVANCE_PC:
            address += step * unit.leb128()
        elif opcode == _ADVANCE_LINE:
            line += unit.leb128(signed=True)
        elif opcode == _SET_FILE:
            file = unit.leb128()
        elif opcode == _CONST_ADD_PC:
            address += step * ((255 - first_special) // line_range)
        elif opcode == _FIXED_ADVANCE_PC:
            address += unit.number(2)
        else:
            for _ in range(operands[opcode - 1]):
                unit.leb128()
        if opcode >= first_special or opcode == _COPY:
            yield address, SourceLine.of(files[file], line) if line else ""


def _rows(states: Iterator[tuple[int, str | None]]) -> Iterator[Row]:
    start, place, discarded = 0, None, False
    for address, following in states:
        if place is None:
            # The linker gives a dropped section the address 0, where only start-up code can be.
            discarded = address == 0
        elif place and not discarded and start < address:
            yield start, address, place
        # Code that the compiler gives no line goes with the line before.
        start, place = address, (place or "") if following == "" else following


@functools.lru_cache(maxsize=16)
def units(path: Path, most: int | None = None) -> list[Unit]:
    """There is a unit for each object, in the order of the link."""
    found = []
    with contextlib.suppress(*FAILURES):
        sections = sections_of(path)
        for offset, reader in itertools.islice(sections.units(".debug_line"), most):
            found.append(unit := Unit(offset, [], []))
            with contextlib.suppress(*FAILURES):
                unit.rows.extend(_rows(_states(reader, sections, unit.files)))
            unit.rows.sort()
    if not any(unit.rows for unit in found):
        with contextlib.suppress(*FAILURES):
            found.append(Unit(_NOT_DWARF, [], sorted(stabs.rows(sections_of(path)))))
    return found


def table(path: Path, most_units: int | None = None) -> list[Row]:
    return [row for unit in units(path, most_units) for row in unit.rows]


def unit_at(path: Path, address: int) -> Unit | None:
    return next((unit for unit in units(path) if unit.line_at(address)), None)


def line_at(path: Path, address: int) -> str | None:
    unit = unit_at(path, address)
    return unit.line_at(address) if unit else None
