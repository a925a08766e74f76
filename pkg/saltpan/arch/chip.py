"""A chip: its memory, its toolchain, and what an engine needs to simulate it."""

from dataclasses import dataclass

from saltpan.arch.toolchain import Toolchain

KB = 1024
# Where an ELF file puts the data space of a chip whose code has an address space of its own.
DATA_SPACE = 0x800000


@dataclass(frozen=True)
class Chip:
    # For messages.
    name: str
    toolchain: Toolchain
    # The engines' name for it.
    model: str
    # At the addresses that the ELF file uses.
    flash: range
    ram: range
    # The clock rate: unless the user gave one, a typical rate at which the part has no wait states.
    # None where no engine counts cycles.
    megahertz: int | None = None
    # For the engine: groups of instructions that the part has, or with "no-", that it lacks.
    options: tuple[str, ...] = ()
    # Bytes left empty ahead of the program's constants, to push those into far flash.
    flash_padding: int = 0
    # Whether the size of RAM was asked for, and so overrides what a linked image says of it.
    ram_is_chosen: bool = False


def memory(start: int, size: int) -> range:
    return range(start, start + size)


def size_text(size: int) -> str:
    return f"{size:,} bytes" if size % KB else f"{size // KB:,} KB"


def generic_chip(name: str, toolchain: Toolchain, model: str, options: tuple[str, ...]) -> Chip:
    """A 32-bit core that stands for no one part, with the memory of a mid-range one."""
    flash, ram = memory(0x08000000, 256 * KB), memory(0x20000000, 64 * KB)
    return Chip(name, toolchain, model, flash, ram, options=options)
