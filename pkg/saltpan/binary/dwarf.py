"""The bytes of an ELF file's DWARF sections.

pyelftools has a reader, but refuses the two-byte addresses of the MSP430 and of clang's AVR.
"""

import functools
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from saltpan._text import from_tool

# If another compiler's tables cannot be read, messages do without them.
FAILURES = (OSError, ELFError, LookupError, ValueError, ArithmeticError, zlib.error)
# Damage can make a number or a string as long as its section, and reading it quadratic.
_MOST_BITS, _LONGEST_STRING = 128, 1 << 14

_PREFIXES = (".debug_", ".stab")

# The forms that both the line tables and the entries use.
STRING, UNSIGNED = 0x08, 0x0F
STRING_TABLES = {0x0E: ".debug_str", 0x1F: ".debug_line_str"}


class Reader:
    """Raises IndexError or ValueError at the end of the data."""

    def __init__(self, data: bytes, order: Literal["little", "big"], at: int = 0) -> None:
        self.data, self.order, self.at = data, order, at

    @property
    def finished(self) -> bool:
        return self.at >= len(self.data)

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.data):
            raise IndexError
        return self.data[self.at - size : self.at]

    def part(self, size: int) -> "Reader":
        return Reader(self.take(size), self.order)

    def number(self, size: int = 1, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), self.order, signed=signed)

    def leb128(self, signed: bool = False) -> int:
        value, bits, byte = 0, 0, 0x80
        while byte & 0x80:
            if bits > _MOST_BITS:
                raise ValueError
            byte = self.data[self.at]
            value, bits, self.at = value | (byte & 0x7F) << bits, bits + 7, self.at + 1
        return value - (1 << bits) if signed and byte & 0x40 else value

    def string(self) -> str:
        end = self.data.index(0, self.at, self.at + _LONGEST_STRING)
        return from_tool(self.take(end + 1 - self.at)[:-1])


class Sections:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            elf = ELFFile(file)
            self._order: Literal["little", "big"] = "little" if elf.little_endian else "big"
            wanted = (each for each in elf.iter_sections() if each.name.startswith(_PREFIXES))
            self._data = {each.name: each.data() for each in wanted}

    def reader(self, name: str, at: int = 0) -> Reader:
        return Reader(self._data[name], self._order, at)

    def units(self, name: str) -> Iterator[tuple[int, Reader]]:
        """Yields each unit's offset in the section, and what follows its length."""
        section = self.reader(name)
        while not section.finished and (length := section.number(4)):
            yield section.at - 4, section.part(length)


sections_of = functools.lru_cache(maxsize=16)(Sections)
