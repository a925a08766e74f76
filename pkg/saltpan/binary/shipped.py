"""A user's linked image: what its file says of its chip, its symbols and its memory."""

import contextlib
import functools
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from saltpan._cache import tracked
from saltpan.binary import untrusted
from saltpan.binary.dwarf import FAILURES, Reader
from saltpan.binary.image import Image, Section, load_image, symbol_rows

_OBJECT, _FUNCTION, _LOCAL, _UNDEFINED, _FIRST_RESERVED = 1, 2, 0, 0, 0xFF00
_ATTRIBUTES = "SHT_ARM_ATTRIBUTES", "SHT_RISCV_ATTRIBUTES", 0x70000003
# The attributes whose values are text, by the name of the ABI that defines them.
_TEXT_TAGS = {"aeabi": (4, 5, 65, 67), "riscv": (5,), "mspabi": ()}
_WHOLE_FILE = 1
# Sections that only set RAM aside for a stack or a heap.
_RESERVATION = re.compile(
    r"[._]*(user_|co_|main_|irq_|arm_lib_|c)?(heap_?)?(stack|heap)(heap)?\d?(_dummy)?", re.I
)


@dataclass(frozen=True)
class Symbol:
    name: str
    # As in the file: that of a Thumb function is odd.
    value: int
    size: int
    is_code: bool
    local: bool

    @property
    def address(self) -> int:
        return self.value & ~1 if self.is_code else self.value


@dataclass(frozen=True)
class Traits:
    """What an image says of the chip that it was built for."""

    # `e_flags` in the ELF header.
    flags: int
    # The build attributes, by tag.
    attributes: Mapping[int, int | str]
    # The part that avr-libc's start-up code names.
    device: str | None


@dataclass(frozen=True)
class Shipped:
    # Its path is a copy in the cache, which never changes.
    image: Image
    sha256: str
    bits: int
    big_endian: bool
    position_independent: bool
    traits: Traits
    compilers: tuple[str, ...]
    symbols: tuple[Symbol, ...]
    # The sections that the running code uses; and the copies that start-up code fills them from.
    sections: tuple[Section, ...]
    first_values: tuple[Section, ...]
    # The starts of the sections that are writable, or are copied.
    changing: frozenset[int]


def snapshot(path: Path) -> Path:
    """Returns a copy of a sound ELF file, whose path changes with its contents. Raises BadFile."""

    def make(folder: Path) -> list[str]:
        checked = untrusted.read(path).stream
        checked.seek(0)
        (folder / "shipped.elf").write_bytes(checked.read())
        return [str(path)]

    # Before the cache looks for it, since that would read a file of any size.
    untrusted.require_regular(path)
    return tracked("shipped.elf", [str(path)], make)


def _attributes(data: bytes) -> dict[int, int | str]:
    """Reads the first part of an attributes section, which is the ABI's own, as far as it can."""
    found: dict[int, int | str] = {}
    with contextlib.suppress(*FAILURES):
        reader = Reader(data, "little", at=5)
        texts = _TEXT_TAGS[reader.string()]
        if reader.number() == _WHOLE_FILE:
            reader = reader.part(reader.number(4) - 5)
            while not reader.finished:
                tag = reader.leb128()
                found[tag] = reader.string() if tag in texts else reader.leb128()
    return found


def _contents(elf: ELFFile, name: str) -> bytes:
    section = elf.get_section_by_name(name)
    with contextlib.suppress(*FAILURES):
        return bytes(section.data()) if section else b""
    return b""


def _traits(elf: ELFFile) -> Traits:
    names = [each.name for each in elf.iter_sections() if each["sh_type"] in _ATTRIBUTES]
    device = re.search(rb"\0(at[a-z0-9]+)\0", _contents(elf, ".note.gnu.avr.deviceinfo"))
    attributes = _attributes(_contents(elf, names[0])) if names else {}
    return Traits(elf["e_flags"], attributes, device[1].decode() if device else None)


def _compilers(elf: ELFFile) -> tuple[str, ...]:
    comments = re.findall(rb"[ -~]{4,200}", _contents(elf, ".comment"))
    return tuple(dict.fromkeys(each.decode() for each in comments if b"Linker" not in each))[:4]


def _symbols(elf: ELFFile) -> tuple[Symbol, ...]:
    """The functions, variables and labels. A label among the code counts as a function."""
    code = {
        index
        for index, section in enumerate(elf.iter_sections())
        if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR
    }
    found = []
    for name, value, size, info, index in symbol_rows(elf):
        binding, kind = divmod(info, 16)
        is_code = kind == _FUNCTION or (kind != _OBJECT and index in code)
        # The linker may keep the name of a function that it dropped, in no section.
        dropped = is_code and index >= _FIRST_RESERVED and not value
        if name and kind <= _FUNCTION and index != _UNDEFINED and not dropped:
            found.append(Symbol(name, value, size, is_code, binding == _LOCAL))
    return tuple(found)


@functools.lru_cache(maxsize=16)
def read(copy: Path) -> Shipped:
    """Takes a path that `snapshot` returned."""
    elf, image = untrusted.read(copy), load_image(copy)
    writable = SH_FLAGS.SHF_WRITE | SH_FLAGS.SHF_ALLOC
    headers = (each for each in elf.iter_sections() if each["sh_size"])
    changing = {each["sh_addr"] for each in headers if each["sh_flags"] & writable == writable}
    sections = tuple(each for each in image.sections if not _RESERVATION.fullmatch(each.name))
    first_values = []
    for segment in elf.iter_segments("PT_LOAD"):
        start, shift = segment["p_vaddr"], segment["p_paddr"] - segment["p_vaddr"]
        for each in sections if shift else ():
            if each.data and 0 <= each.addresses.start - start < segment["p_filesz"]:
                changing.add(each.addresses.start)
                place = range(each.addresses.start + shift, each.addresses.stop + shift)
                first_values.append(replace(each, addresses=place, executable=False))
    return Shipped(
        image,
        hashlib.sha256(copy.read_bytes()).hexdigest(),
        elf.elfclass,
        not elf.little_endian,
        elf["e_type"] == "ET_DYN",
        _traits(elf),
        _compilers(elf),
        _symbols(elf),
        sections,
        tuple(first_values),
        frozenset(changing),
    )


@functools.lru_cache(maxsize=64)
def with_harness(copy: Path, harness: Path) -> Image:
    """The image and a harness that was linked beside it, as one. Neither is changed."""
    theirs, ours = read(copy), load_image(harness)
    return replace(
        ours,
        sections=(*theirs.sections, *theirs.first_values, *ours.sections),
        symbols=theirs.image.symbols | ours.symbols,
        labels=theirs.image.labels + ours.labels,
        parts=(ours, theirs.image),
    )
