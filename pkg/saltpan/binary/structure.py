"""Checks that the tables of a linked ELF file are within limits, and agree with each other.

ELF has no checksum, but says most things twice: a section lies in a segment, and a symbol in a
section. The tables are read here with `struct`, because pyelftools trusts their counts and sizes.
"""

import itertools
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# Of the file, of its sections once they are decompressed, and of any one region of memory.
MOST_BYTES = 128 << 20
MOST_SEGMENTS, MOST_SECTIONS, MOST_SYMBOLS = 256, 8192, 500_000

_RELOCATABLE, _EXECUTABLE, _SHARED = 1, 2, 3
_LOAD = 1
_NULL, _SYMTAB, _STRTAB, _NOBITS = 0, 2, 3, 8
_ALLOC, _TLS, _COMPRESSED = 0x2, 0x400, 0x800
_OBJECT, _FUNCTION = 1, 2
_FIRST_RESERVED_INDEX = 0xFF00
# What linkers put between sections.
_PADDING = b"\x00\xff\xcc\xd4"


class Refused(Exception):
    """The message says why, without the file's name."""


class _Segment(NamedTuple):
    kind: int
    offset: int
    address: int
    load_address: int
    stored: int
    size: int


class _Section(NamedTuple):
    name: str
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int

    @property
    def in_file(self) -> bool:
        return self.kind not in (_NULL, _NOBITS) and self.size > 0


def _damaged(cause: str) -> Refused:
    return Refused(f"the ELF file is damaged: {cause}")


def _limit(amount: int, most: int, what: str) -> None:
    if amount > most:
        raise Refused(f"it has {amount:,} {what}, and the limit is {most:,}")


def _refuse_overlap(parts: Sequence[tuple[int, int, str]], where: str) -> None:
    """Each part is a start, a size and a name."""
    ordered = sorted(part for part in parts if part[1])
    for (start, size, first), (following, _, second) in itertools.pairwise(ordered):
        if following < start + size:
            raise _damaged(f"{first} and {second} overlap in {where}")


class _File:
    def __init__(self, data: bytes) -> None:
        self.data = data
        width, order, version = self.part(4, 3, "the header")
        if width not in (1, 2) or order not in (1, 2) or version != 1:
            raise _damaged("the header has no valid word size, byte order or version")
        self.wide, self.order = width == 2, "<>"[order - 1]
        # The header and the two tables: the offset, size and name of each.
        self.headers: list[tuple[int, int, str]] = []

    def layout(self, fields: str) -> struct.Struct:
        """In `fields`, A is an address, an offset or a size."""
        return struct.Struct(self.order + fields.replace("A", "Q" if self.wide else "I"))

    def part(self, offset: int, size: int, what: str) -> bytes:
        if offset + size > len(self.data):
            raise Refused(
                f"the ELF file is cut short or damaged: {what} would end at byte"
                f" {offset + size:,}, and the file has {len(self.data):,}"
            )
        return self.data[offset : offset + size]

    def table(
        self, what: str, fields: str, offset: int, count: int, entry_size: int | None = None
    ) -> list[tuple[int, ...]]:
        layout = self.layout(fields)
        if entry_size not in (None, layout.size):
            raise _damaged(f"{what} has entries of {entry_size} bytes, not {layout.size}")
        self.headers.append((offset, count * layout.size, what))
        return list(layout.iter_unpack(self.part(*self.headers[-1])))

    def names(self, table: _Section, offsets: Sequence[int], what: str) -> Iterator[str]:
        if table.kind != _STRTAB or table.flags & _COMPRESSED:
            raise _damaged(f"the names of the {what} are not in a string table")
        strings, total = self.part(table.offset, table.size, f"the names of the {what}"), 0
        for start in offsets:
            if (end := strings.find(0, start)) < 0:
                raise _damaged(f"a name of one of the {what} is outside its string table")
            _limit(total := total + end - start, MOST_BYTES, "bytes of names")
            yield repr(strings[start : min(end, start + 80)])[2:-1]


def check(data: bytes) -> None:
    """Raises Refused unless the data, which starts as ELF does, is a sound and linked file."""
    file = _File(data)
    (header,) = file.table("the header", "16xH2x4xAAA4x2xHHHHH", 0, 1)
    kind, _, segments_at, sections_at, segment_size, segment_count, *rest = header
    section_size, section_count, names_index = rest
    if kind == _RELOCATABLE:
        raise Refused("it is an object that is not yet linked: list it under `sources`")
    if kind not in (_EXECUTABLE, _SHARED):
        raise _damaged(f"its type is {kind:#x}, which is not that of a program")
    if not segment_count or not section_count:
        missing = "sections" if segment_count else "segments"
        raise Refused(f"it lists no {missing}: give the ELF file as the linker wrote it")
    _limit(segment_count, MOST_SEGMENTS, "segments")
    _limit(section_count, MOST_SECTIONS, "sections")

    fields = "I4xAAAAA8x" if file.wide else "IAAAAA8x"
    rows = file.table("the table of segments", fields, segments_at, segment_count, segment_size)
    segments = [each for each in map(_Segment._make, rows) if each.kind == _LOAD]
    rows = file.table(
        "the table of sections", "IIAAAAIIAA", sections_at, section_count, section_size
    )
    if names_index >= section_count or any(rows[0]):
        raise _damaged("the table of sections is not where the header says")
    unnamed = [_Section._make(("", *row[1:])) for row in rows]
    names = file.names(unnamed[names_index], [row[0] for row in rows], "sections")
    sections = [each._replace(name=name) for each, name in zip(unnamed, names, strict=True)]

    _check_sections(file, sections)
    _check_segments(file, segments)
    _check_placement(file, segments, [each for each in sections if each.flags & _ALLOC])
    tables = [each for each in sections if each.kind == _SYMTAB]
    if len(tables) > 1:
        raise _damaged("it has more than one symbol table")
    for table in tables:
        _check_symbols(file, table, sections)


def _check_memory(file: _File, address: int, size: int, what: str) -> None:
    _limit(size, MOST_BYTES, f"bytes in {what}")
    if address + size > 1 << (64 if file.wide else 32):
        raise _damaged(f"{what} runs past the last address")


def _check_sections(file: _File, sections: Sequence[_Section]) -> None:
    stored = [(each.offset, each.size, each.name) for each in sections if each.in_file]
    for offset, size, name in stored:
        file.part(offset, size, f"the section {name}")
    _refuse_overlap([*file.headers, *stored], "the file")
    total = 0
    for each in sections:
        size, what = each.size, f"the section {each.name}"
        if each.flags & _COMPRESSED:
            layout = file.layout("8xA8x" if file.wide else "4xA4x")
            if each.flags & _ALLOC or not each.in_file or size < layout.size:
                raise _damaged(f"{what} is marked as compressed, and cannot be")
            (size,) = layout.unpack_from(file.data, each.offset)
            if not size:  # zlib would take that for no limit
                raise _damaged(f"{what} is compressed, and has no size")
        if each.flags & _ALLOC:
            _check_memory(file, each.address, size, what)
        if each.in_file or not each.flags & _ALLOC:
            total += size
    _limit(total, MOST_BYTES, "bytes in its sections, once they are decompressed")


def _check_segments(file: _File, segments: Sequence[_Segment]) -> None:
    images = []
    for each in segments:
        what = f"the segment at {each.address:#x}"
        _check_memory(file, each.address, each.size, what)
        if each.stored > each.size:
            raise _damaged(f"{what} stores more bytes than it has")
        if each.stored:
            file.part(each.offset, each.stored, what)
        images.append((each.load_address, each.stored, what))
    _refuse_overlap(images, "the memory that they are loaded into")


def _check_placement(file: _File, segments: Sequence[_Segment], loaded: Sequence[_Section]) -> None:
    """The sections and the segments must describe the same memory."""
    stored = [each for each in loaded if each.in_file]
    for section in loaded:
        holders = [each for each in segments if 0 <= section.address - each.address < each.size]
        if section.in_file:
            agrees = any(
                section.offset - each.offset == section.address - each.address
                and section.offset + section.size <= each.offset + each.stored
                for each in holders
            )
        elif holders and not section.flags & _TLS:
            agrees = any(section.address + section.size <= e.address + e.size for e in holders)
        else:
            continue
        if not agrees:
            raise _damaged(f"the section {section.name} is not where the segments have it")
    _refuse_overlap([(each.address, each.size, each.name) for each in stored], "memory")

    known = sorted([*file.headers, *((each.offset, each.size, "") for each in stored)])
    for segment in segments:
        at, end = segment.offset, segment.offset + segment.stored
        for start, size, _ in [*known, (end, 0, "")]:
            if file.data[at : min(start, end)].strip(_PADDING):
                raise _damaged(f"the segment at {segment.address:#x} has bytes of no section")
            at = max(at, start + size)


def _check_symbols(file: _File, table: _Section, sections: Sequence[_Section]) -> None:
    layout = file.layout("IBxHQQ" if file.wide else "IIIBxH")
    if table.entry_size != layout.size or table.size % layout.size or table.flags & _COMPRESSED:
        raise _damaged("the symbol table does not consist of whole symbols")
    if table.link >= len(sections):
        raise _damaged("the symbol table has no names")
    _limit(table.size // layout.size, MOST_SYMBOLS, "symbols")
    rows = list(layout.iter_unpack(file.part(table.offset, table.size, "the symbol table")))
    names = file.names(sections[table.link], [row[0] for row in rows], "symbols")
    for name, (_, *rest) in zip(names, rows, strict=True):
        address, size, info, index = rest[2:] + rest[:2] if file.wide else rest
        if len(sections) <= index < _FIRST_RESERVED_INDEX:
            raise _damaged(f"the symbol {name} is in a section that does not exist")
        if size and info & 15 in (_OBJECT, _FUNCTION) and 0 < index < len(sections):
            home = sections[index]
            if info & 15 == _FUNCTION:
                address &= ~1  # the mark of Thumb code
            if not home.address <= address <= home.address + home.size - size:
                raise _damaged(f"the symbol {name} is outside its section, {home.name}")
