"""A linked test firmware, as read from its ELF file."""

import functools
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from saltpan._errors import Error


@dataclass(frozen=True)
class Image:
    # The address and contents of each section that a loader fills, .bss among them.
    sections: tuple[tuple[int, bytes], ...]
    symbols: dict[str, int]
    # The start and name of each function in the code under test, by address.
    functions: tuple[tuple[int, str], ...]
    # Code and constants, less the start-up code and the call stub.
    flash_bytes: int

    def region(self, name: str) -> range:
        """One of "flash", "ram", "harness", "support", "code" and "free", which has the mailbox."""
        return range(self.symbols[f"saltpan_{name}_start"], self.symbols[f"saltpan_{name}_end"])

    def contents(self, region: range, fill: int) -> bytearray:
        memory = bytearray([fill]) * len(region)
        for address, data in self.sections:
            if address in region:
                memory[address - region.start : address - region.start + len(data)] = data
        return memory

    def initial_ram(self, mailbox: bytes, fill: int) -> bytes:
        memory = self.contents(self.region("ram"), fill)
        start = self.region("free").start - self.region("ram").start
        memory[start : start + len(mailbox)] = mailbox
        return bytes(memory)

    def describe(self, address: int) -> str:
        before = [name for start, name in self.functions if start <= address]
        known = before and address in self.region("code")
        return f"{address:#x}" + (f", in {before[-1]}" if known else "")


@functools.lru_cache(maxsize=256)
def load_image(path: Path) -> Image:
    try:
        with path.open("rb") as file:
            return _parse(ELFFile(file))
    except (OSError, ELFError) as error:
        raise Error(f"cannot read {path}: {error}. Delete its folder to rebuild it.") from error


def _parse(elf: ELFFile) -> Image:
    table = elf.get_section_by_name(".symtab")
    if not isinstance(table, SymbolTableSection):
        raise ELFError("it has no symbols")
    symbols, functions = {}, []
    for symbol in table.iter_symbols():
        address = symbol["st_value"]
        if symbol["st_info"]["type"] == "STT_FUNC":
            address &= ~1  # the Thumb bit
            functions.append((address, symbol.name))
        symbols[symbol.name] = address

    loaded = {
        section.name: (section["sh_addr"], section.data())
        for section in elf.iter_sections()
        if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section.name != ".free"
    }
    sizes = {name: len(data) for name, (_, data) in loaded.items()}
    return Image(
        tuple(loaded.values()),
        symbols,
        tuple(sorted(functions)),
        flash_bytes=sum(size for name, size in sizes.items() if name not in (".harness", ".bss")),
    )
