"""From an address to the calls that were inlined there, by the entries of DWARF 2 to 5."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from saltpan._text import printable
from saltpan.binary import lines, names
from saltpan.binary.dwarf import FAILURES, STRING, STRING_TABLES, UNSIGNED, Reader, sections_of
from saltpan.model.finding import SourceLine

_INLINED_SUBROUTINE, _SUBPROGRAM = 0x1D, 0x2E

# Attributes.
_NAME, _LINE_TABLE, _LOW_PC, _HIGH_PC, _RANGES = 0x03, 0x10, 0x11, 0x12, 0x55
_ABSTRACT_ORIGIN, _SPECIFICATION, _CALL_FILE, _CALL_LINE, _LINKAGE_NAME = (
    0x31,
    0x47,
    0x58,
    0x59,
    0x6E,
)
_STRINGS_BASE, _ADDRESSES_BASE, _RANGES_BASE = 0x72, 0x73, 0x74

# Forms.
_ADDRESS, _SIGNED, _SECTION_REFERENCE, _IMPLICIT, _RANGES_INDEX = 0x01, 0x0D, 0x10, 0x21, 0x23
_STRING_INDEXES, _ADDRESS_INDEXES = (0x1A, 0x25, 0x26, 0x27, 0x28), (0x1B, 0x29, 0x2A, 0x2B, 0x2C)
_LEB128 = (UNSIGNED, 0x15, 0x1A, 0x1B, 0x22, _RANGES_INDEX)
_FORMS_BY_SIZE = {
    0: (0x19,),
    1: (0x0B, 0x0C, 0x11, 0x25, 0x29),
    2: (0x05, 0x12, 0x26, 0x2A),
    3: (0x27, 0x2B),
    4: (0x06, 0x13, 0x17, 0x28, 0x2C, _SECTION_REFERENCE, *STRING_TABLES),
    8: (0x07, 0x14, 0x20),
    16: (0x1E,),
}
_SIZES = {form: size for size, forms in _FORMS_BY_SIZE.items() for form in forms}
# The size of a block's length, or 0 for a LEB128.
_BLOCKS = {0x0A: 1, 0x03: 2, 0x04: 4, 0x09: 0, 0x18: 0}

# The kinds of item in a range list of DWARF 5.
_BASE_INDEX, _INDEXES, _INDEX_LENGTH, _OFFSETS, _BASE, _START_END, _START_LENGTH = range(1, 8)

# A tag, and each attribute with its form and any implicit value.
_Abbreviation = tuple[int, list[tuple[int, int, int]]]


class Call(NamedTuple):
    # What was called, and the "file:line" of the call.
    function: str | None
    place: str | None


class _Entry(NamedTuple):
    tag: int
    # The form and the value of each attribute. That of a string in the entry is its offset.
    forms: dict[int, int]
    values: dict[int, int]


class _Unit:
    """The entries of one object, which are parsed when they are needed."""

    def __init__(self, path: Path, offset: int, reader: Reader) -> None:
        self.sections, self.span = sections_of(path), range(offset, offset + 4 + len(reader.data))
        self.version = reader.number(2)
        if self.version >= 5:
            _, self.address_size, abbreviations = *reader.take(2), reader.number(4)
        else:
            abbreviations, self.address_size = reader.number(4), reader.number()
        self._abbreviations = self._read_abbreviations(abbreviations)
        self._sizes = _SIZES | {_ADDRESS: self.address_size}
        if self.version == 2:
            self._sizes[_SECTION_REFERENCE] = self.address_size
        self._first = offset + 4 + reader.at
        self.root = self.entry_at(self._first)

    def _read_abbreviations(self, offset: int) -> dict[int, _Abbreviation]:
        reader = self.sections.reader(".debug_abbrev", offset)
        # The code 0 ends a list of children.
        found: dict[int, _Abbreviation] = {0: (0, [])}
        while code := reader.leb128():
            tag, _has_children, fields = reader.leb128(), reader.number(), []
            while any(pair := (reader.leb128(), reader.leb128())):
                fields.append((*pair, reader.leb128(signed=True) if pair[1] == _IMPLICIT else 0))
            found[code] = tag, fields
        return found

    def _read_entry(self, reader: Reader) -> _Entry:
        tag, fields = self._abbreviations[reader.leb128()]
        entry = _Entry(tag, {}, {})
        for attribute, form, value in fields:
            if form in self._sizes:
                value = reader.number(self._sizes[form])
            elif form in _LEB128 or form == _SIGNED:
                value = reader.leb128(signed=form == _SIGNED)
            elif form == STRING:
                value, _ = reader.at, reader.string()
            elif form != _IMPLICIT:
                reader.take(reader.number(_BLOCKS[form]) if _BLOCKS[form] else reader.leb128())
            entry.forms[attribute], entry.values[attribute] = form, value
        return entry

    def entry_at(self, offset: int) -> _Entry:
        return self._read_entry(self.sections.reader(".debug_info", offset))

    def _indexed(self, section: str, base: int, index: int, size: int = 4) -> int:
        return self.sections.reader(section, self.root.values[base] + size * index).number(size)

    def _listed_address(self, index: int) -> int:
        return self._indexed(".debug_addr", _ADDRESSES_BASE, index, self.address_size)

    def _address(self, entry: _Entry, attribute: int) -> int:
        value = entry.values.get(attribute, 0)
        return (
            self._listed_address(value) if entry.forms.get(attribute) in _ADDRESS_INDEXES else value
        )

    def string(self, entry: _Entry, attribute: int) -> str:
        form, offset = entry.forms[attribute], entry.values[attribute]
        if form in _STRING_INDEXES:
            offset = self._indexed(".debug_str_offsets", _STRINGS_BASE, offset)
        section = ".debug_info" if form == STRING else STRING_TABLES.get(form, ".debug_str")
        return self.sections.reader(section, offset).string()

    def _ranges(self, entry: _Entry) -> Iterator[range]:
        if _HIGH_PC in entry.values:
            low, high = self._address(entry, _LOW_PC), self._address(entry, _HIGH_PC)
            is_address = entry.forms[_HIGH_PC] in (_ADDRESS, *_ADDRESS_INDEXES)
            yield range(low, high if is_address else low + high)
        elif _RANGES in entry.values:
            offset, base = entry.values[_RANGES], self._address(self.root, _LOW_PC)
            if entry.forms[_RANGES] == _RANGES_INDEX:
                listed = self._indexed(".debug_rnglists", _RANGES_BASE, offset)
                offset = self.root.values[_RANGES_BASE] + listed
            yield from (self._range_list if self.version >= 5 else self._pairs)(offset, base)

    def _pairs(self, offset: int, base: int) -> Iterator[range]:
        reader, size = self.sections.reader(".debug_ranges", offset), self.address_size
        while any(pair := (reader.number(size), reader.number(size))):
            if pair[0] == 256**size - 1:
                base = pair[1]
            else:
                yield range(base + pair[0], base + pair[1])

    def _range_list(self, offset: int, base: int) -> Iterator[range]:
        reader = self.sections.reader(".debug_rnglists", offset)

        def address(kind: int) -> int:
            if kind >= _BASE:
                return reader.number(self.address_size)
            number = reader.leb128()
            return base + number if kind == _OFFSETS else self._listed_address(number)

        while kind := reader.number():
            start = address(kind)
            if kind in (_BASE, _BASE_INDEX):
                base = start
            elif kind in (_START_LENGTH, _INDEX_LENGTH):
                yield range(start, start + reader.leb128())
            else:
                yield range(start, address(kind))

    @functools.cached_property
    def inlined(self) -> list[tuple[list[range], _Entry]]:
        """Each inlined call with its code. A call comes before those that are inside it."""
        reader, found, dropped = self.sections.reader(".debug_info", self._first), [], False
        while reader.at < self.span.stop:
            entry = self._read_entry(reader)
            if entry.tag == _SUBPROGRAM and (code := list(self._ranges(entry))):
                # The linker gives a dropped section the address 0, or an empty range.
                dropped = not code[0] or code[0].start == 0
            elif entry.tag == _INLINED_SUBROUTINE and not dropped:
                found.append((list(self._ranges(entry)), entry))
        return found


@functools.lru_cache(maxsize=16)
def _units(path: Path) -> list[_Unit]:
    found = []
    for offset, reader in sections_of(path).units(".debug_info"):
        with contextlib.suppress(*FAILURES):
            found.append(_Unit(path, offset, reader))
    return found


def _name(units: list[_Unit], unit: _Unit, entry: _Entry) -> str | None:
    """Follows a call to its function, and that to its declaration, which C++ names in full."""
    name = None
    for link in (_ABSTRACT_ORIGIN, _ABSTRACT_ORIGIN, _SPECIFICATION):
        if link not in entry.values:
            continue
        base = 0 if entry.forms[link] == _SECTION_REFERENCE else unit.span.start
        offset = base + entry.values[link]
        (unit,) = (each for each in units if offset in each.span)
        entry = unit.entry_at(offset)
        if _LINKAGE_NAME in entry.values:
            return names.demangled(unit.string(entry, _LINKAGE_NAME))
        if _NAME in entry.values:
            name = name or printable(unit.string(entry, _NAME))
    return name


def calls_at(path: Path, address: int) -> list[Call]:
    """Returns the calls that were inlined at the address, from the innermost."""
    if not (table := lines.unit_at(path, address)):
        return []
    with contextlib.suppress(*FAILURES):
        units, calls = _units(path), []
        (unit,) = (each for each in units if each.root.values.get(_LINE_TABLE) == table.offset)
        for code, entry in reversed(unit.inlined):
            if any(address in part for part in code):
                file, line = (entry.values.get(each, 0) for each in (_CALL_FILE, _CALL_LINE))
                place = SourceLine.of(table.files[file], line) if line else None
                calls.append(Call(_name(units, unit, entry), place))
        return calls
    return []


def copies(path: Path) -> dict[str, list[int]]:
    """Returns an address in each inlined copy of each function, by the function's name."""
    found: dict[str, list[int]] = {}
    with contextlib.suppress(*FAILURES):
        for unit in (units := _units(path)):
            with contextlib.suppress(*FAILURES):
                for code, entry in unit.inlined:
                    if any(code) and (name := _name(units, unit, entry)):
                        found.setdefault(name, []).append(next(filter(None, code)).start)
    return found
