"""The contents of any ELF file: its sections, and its symbols and source lines if it has them."""

import functools
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from saltpan._errors import Error
from saltpan.binary import inlining, lines, names

_MACHINE_OFFSET = 18
_NO_TYPE, _FUNCTION, _LOCAL = 0, 2, 0


@dataclass(frozen=True)
class Section:
    """A section that occupies memory."""

    name: str
    addresses: range
    # Empty for one that the file does not store, such as .bss.
    data: bytes
    executable: bool


def loaded(sections: Iterable[Section], region: range, fill: int) -> bytearray:
    """Returns that memory as a debugger would load it, with `fill` wherever it puts nothing."""
    memory = bytearray([fill]) * len(region)
    for section in sections:
        start = max(section.addresses.start, region.start)
        stop = min(section.addresses.stop, region.stop)
        if start < stop and section.name != ".noinit":
            stored = section.data[start - section.addresses.start :][: stop - start]
            memory[start - region.start : stop - region.start] = stored or bytes(stop - start)
    return memory


@dataclass(frozen=True)
class Image:
    path: Path
    # `e_machine` in the ELF header.
    machine: int
    entry: int
    sections: tuple[Section, ...]
    # Both are empty if the file is stripped.
    symbols: dict[str, int]
    labels: tuple[names.Label, ...]
    # If it joins several files, their images. `path` and `entry` are then the first one's.
    parts: tuple["Image", ...] = ()

    @property
    def functions(self) -> tuple[tuple[int, str], ...]:
        """The start and name of each function, by address."""
        return tuple(sorted((label.address, label.name) for label in self.labels if label.typed))

    def contents(self, region: range, fill: int) -> bytearray:
        return loaded(self.sections, region, fill)

    def _is_code(self, address: int) -> bool:
        return any(each.executable and address in each.addresses for each in self.sections)

    def _file_at(self, address: int) -> Path:
        return next((each.path for each in self.parts if each._is_code(address)), self.path)

    def function_at(self, address: int) -> str | None:
        return names.function_at(self.labels, address) if self._is_code(address) else None

    def function_starts(self, code: range) -> dict[int, str]:
        """Each address in `code` at which `function_at` changes, with the name, in rising order."""
        edges = {label.address + size for label in self.labels for size in (0, label.size)}
        starts, last = {}, None
        for address in sorted(edge for edge in {code.start, *edges} if edge in code):
            if (name := self.function_at(address) or "(no name)") != last:
                starts[address] = last = name
        return starts

    def line_at(self, address: int) -> str | None:
        """Returns "file:line", without the folder, if the file's line table has the address."""
        return lines.line_at(self._file_at(address), address) if self._is_code(address) else None

    def frames_at(self, address: int) -> list[tuple[str | None, str | None]]:
        """Returns each function that holds the address, with its "file:line".

        The innermost inlined function comes first, and the one that has the symbol last.
        """
        calls = inlining.calls_at(self._file_at(address), address) if self._is_code(address) else []
        functions = [*(call.function for call in calls), self.function_at(address)]
        places = [self.line_at(address), *(call.place for call in calls)]
        return list(zip(functions, places, strict=True))

    def describe(self, address: int) -> str:
        """For messages: the address, with its function and source line where those are known."""
        function = self.function_at(address)
        parts = (f"{address:#x}", function and f"in {function}", self.line_at(address))
        return ", ".join(filter(None, parts))


@functools.lru_cache(maxsize=256)
def load_image(path: Path) -> Image:
    try:
        with path.open("rb") as file:
            return _parse(path, ELFFile(file))
    except (OSError, ELFError, struct.error) as error:
        raise Error(f"cannot read {path}: {error}") from error


def _code_address(value: int) -> int:
    """No chip has an instruction at an odd address. Bit 0 is a mark, such as that of Thumb code."""
    return value & ~1


def symbol_rows(elf: ELFFile) -> Iterator[tuple[str, int, int, int, int]]:
    """Each one's name, value, size, st_info and section. pyelftools is 20 times as slow at this."""
    if isinstance(table := elf.get_section_by_name(".symtab"), SymbolTableSection):
        strings, order = table.stringtable.data(), "<" if elf.little_endian else ">"
        wide = elf.elfclass == 64
        for start, *rest in struct.iter_unpack(
            order + ("IBxHQQ" if wide else "IIIBxH"), table.data()
        ):
            value, size, info, section = rest[2:] + rest[:2] if wide else rest
            name = strings[start : strings.find(0, start)].decode(errors="replace")
            yield name, value, size, info, section


def _parse(path: Path, elf: ELFFile) -> Image:
    sections = {
        index: Section(
            section.name,
            range(section["sh_addr"], section["sh_addr"] + section["sh_size"]),
            b"" if section["sh_type"] == "SHT_NOBITS" else section.data(),
            bool(section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR),
        )
        for index, section in enumerate(elf.iter_sections())
        if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section["sh_size"]
    }
    code = {index for index, section in sections.items() if section.executable}
    symbols, labels = {}, []
    for name, address, size, info, index in symbol_rows(elf):
        binding, kind = divmod(info, 16)
        if kind == _FUNCTION:
            address = _code_address(address)
        if kind in (_FUNCTION, _NO_TYPE) and index in code:
            labels.append(names.Label(name, address, size, kind == _FUNCTION, binding == _LOCAL))
        symbols[name] = address
    # pyelftools gives e_machine only by name.
    elf.stream.seek(_MACHINE_OFFSET)
    machine = int.from_bytes(elf.stream.read(2), "little" if elf.little_endian else "big")
    entry = _code_address(elf["e_entry"])
    return Image(path, machine, entry, tuple(sections.values()), symbols, tuple(labels))
