"""A chip family, and its parts. Code outside arch/ asks a family, and never tests which it is."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from saltpan._errors import BuildError
from saltpan.arch.chip import KB, Chip, memory, size_text
from saltpan.arch.part_flags import Flags
from saltpan.arch.table import Table
from saltpan.arch.toolchain import Toolchain
from saltpan.binary.program import Program
from saltpan.binary.shipped import Traits
from saltpan.model.implementation import Implementation
from saltpan.model.operation import Operation

LEAST_FLASH, LEAST_RAM = KB, 128
# What stretching adds to a 32-bit chip: room for a message of over 64 KB, and several copies.
_STRETCH = 512 * KB


class Qemu(NamedTuple):
    """How to run a family's code in QEMU's user mode: as `qemu-MACHINE -cpu CPU`."""

    machine: str
    cpu: str


class AssemblyLibrary(NamedTuple):
    """One file that is the whole library, for a chip that gets none of the C."""

    path: Path
    functions: frozenset[str]
    # What to tell the user to do with an export of it.
    instructions: str


class Builder(Protocol):
    """Makes test firmware for a family that does not use a C compiler and a linker."""

    def firmware(
        self, chip: Chip, code: Implementation, operation: Operation
    ) -> tuple[Path, Sequence[Path]]:
        """Returns the ELF file, and the sources that went in. Raises BuildError, or TooBig."""

    def describe(self, code: Implementation) -> tuple[str, Sequence[str]]:
        """For reports: what stands in for the compiler, and the flags that it takes."""


class Family(ABC):
    """All that is known of a chip family. The defaults suit a 32-bit chip with a C compiler."""

    toolchain: type[Toolchain]
    int_bits = 32
    # None for the host.
    instructions: Table | None = None
    # The name of its interpreter in csrc/track.
    tracker: str | None = None
    # How to install its tools, by system, if pip cannot.
    installing: tuple[tuple[str, str], ...] = ()
    # None if build/ compiles and links with the toolchain.
    builder: Builder | None = None
    # Needed if a part lists the engine "qemu".
    qemu: Qemu | None = None
    # A sentence that goes wherever the family's figures do.
    caveat: str | None = None
    # Whether the library keeps working buffers in static RAM, which is then searched for secrets.
    static_buffers = False
    # The register of a peripheral, such as a multiplier, from which code reads a carry.
    carry_register: str | None = None
    # Each call sends all of RAM through a pipe, so RAM is kept small.
    most_flash, most_ram = 16 * KB * KB, KB * KB
    # Whether flash and RAM compete for addresses, so that a smaller firmware leaves more RAM.
    shares_addresses = False
    # Matches the compiler flags that can name another part. None if `chip_named_by` takes none.
    part_flag: re.Pattern[str] | None = None

    # Why a manifest cannot give it a linked image, if it cannot.
    why_no_image: str | None = None
    # The engines map memories at multiples of this; and whether two may yet share a page.
    page, runs_from_one_memory = 4 * KB, True

    # The macro in csrc/lib/config.h that turns the family's assembly on, if it has any.
    assembly_macro: str | None = None
    # A header whose text goes at the top of each exported source.
    export_settings: Path | None = None
    # Each set of macros that the Arduino library may choose on this family's boards.
    arduino_macros: tuple[tuple[str, ...], ...] = ()
    # The export formats for an SDK that runs on this family.
    sdks: tuple[str, ...] = ()

    @abstractmethod
    def parts(self) -> Iterable["Part"]:
        """The family's targets."""

    def lacks(
        self, part: "Part", profile: str, code: Implementation, operation: Operation
    ) -> str | None:
        """Returns why the operation is not available on the part, or None if it is."""
        return None

    def reserving_pushes(self, program: Program) -> list[int]:
        """The pushes by which a compiler also makes room for variables, which they do not set.

        It leaves out any that the tracker's interpreter can tell by itself.
        """
        return []

    def qemu_for(self, chip: Chip) -> Qemu:
        assert self.qemu
        return self.qemu

    def has_far_flash(self, chip: Chip) -> bool:
        """Whether constants can lie beyond the reach of a pointer."""
        return False

    def libraries(self, chip: Chip) -> tuple[str, ...]:
        """The libraries to link, where a GCC does the linking."""
        return ("-lgcc",)

    def resized(self, chip: Chip, flash: int | None, ram: int | None) -> Chip:
        """Returns the chip with these memory sizes, in bytes. Raises ValueError.

        A size that is None stays as it is, or shrinks if the other needs the room.
        """
        self.require_whole_kilobytes(chip, flash, ram)
        flash, ram = flash or len(chip.flash), ram or len(chip.ram)
        return replace(chip, flash=memory(chip.flash.start, flash), ram=memory(chip.ram.start, ram))

    def require_whole_kilobytes(self, chip: Chip, flash: int | None, ram: int | None) -> None:
        for what, size, most in (("flash", flash, self.most_flash), ("RAM", ram, self.most_ram)):
            if size and (size > most or size % KB):
                raise ValueError(
                    f"{what} on the {chip.name} must be whole KB, and at most {size_text(most)}"
                )

    def clocked(self, chip: Chip, megahertz: int) -> Chip:
        """Returns the chip at this clock rate. Raises ValueError if that has no cycle model."""
        assert chip.megahertz
        if megahertz > chip.megahertz:
            raise ValueError(
                f"the {chip.name} has no cycle model at {megahertz} MHz:"
                f" its clock may be at most {chip.megahertz}"
            )
        return replace(chip, megahertz=megahertz)

    def stretched(self, chip: Chip, spare_flash: int) -> Chip:
        """The same chip, with the RAM for as long a message as its addresses allow.

        The firmware leaves `spare_flash` bytes of flash unused, if `shares_addresses` is set.
        """
        return replace(chip, ram=memory(chip.ram.start, len(chip.ram) + _STRETCH))

    def flash_bytes(self, file_bytes: int) -> int:
        """The flash that so many bytes of an ELF file's sections take."""
        return file_bytes

    def nominal_flash(self, chip: Chip) -> int:
        """The bytes of flash to give in the name of a resized chip."""
        return len(chip.flash)

    def with_most_flash(self, chip: Chip) -> Chip:
        """The chip with room to link the whole library, to measure its size. It is never run."""
        return replace(chip, flash=memory(chip.flash.start, max(len(chip.flash), 256 * KB)))

    def chip_named_by(self, chip: Chip, flags: Flags, flash: int | None, ram: int | None) -> Chip:
        """Returns the chip that a build's flags name, in place of the target's own.

        The start-up code, the runtime and libgcc are then that chip's, and the engine refuses the
        instructions that it lacks. `chip` already has the sizes `flash` and `ram`, if the user gave
        any. Raises ValueError, with the end of a sentence that starts "the flags ...".
        """
        return chip

    def flags_for_image(self, chip: Chip, traits: Traits, given: Flags) -> Flags:
        """The flags, besides those given, that make an adapter and the chip suit a linked image.

        Raises ValueError, with the end of a sentence that starts with the image's name.
        """
        return ()

    def reach_for_image(self, chip: Chip) -> Chip:
        """The chip, with every address at which the engines can have flash, and RAM."""
        return replace(chip, flash=range(1 << 32), ram=range(1 << 32))

    def beyond_first_engine(self, chip: Chip) -> str | None:
        """Why only the later engines can run a chip that flags named, or None if all can."""
        return None

    def caveat_for(self, chip: Chip) -> str | None:
        return self.caveat

    def export_macros(self, defines: Iterable[str]) -> list[set[str]]:
        """Each set of macros that config.h may end up with, in an export with these defines."""
        return [{self.assembly_macro, *defines}] if self.assembly_macro else []

    def assembly_library(self, chip: Chip) -> AssemblyLibrary | None:
        """What to export in place of the C and its kernels, if anything."""
        return None


@dataclass(frozen=True)
class Part:
    """A target that users can name."""

    family: Family
    name: str
    description: str
    # The names of the engines that can run it. The first gives the cycle counts.
    engines: tuple[str, ...]
    # None for the host.
    chip: Chip | None = None
    # On the host, the toolchain if a compiler or a level was asked for.
    host_choice: Toolchain | None = None

    @property
    def toolchain(self) -> Toolchain:
        if self.chip:
            return self.chip.toolchain
        return self.host_choice or self.family.toolchain.default()

    @property
    def has_cycle_model(self) -> bool:
        """Without one, an engine that counts gives the stack, but its cycles are not shown."""
        return bool(self.chip and self.chip.megahertz)

    @property
    def caveat(self) -> str | None:
        return self.family.caveat_for(self.chip) if self.chip else None

    @property
    def has_far_flash(self) -> bool:
        return self.chip is not None and self.family.has_far_flash(self.chip)

    def with_chip(self, chip: Chip) -> Self:
        renamed = not self.chip or chip.name != self.chip.name
        return replace(self, description=chip.name if renamed else self.description, chip=chip)

    def adjusted(
        self,
        compiler: str | None = None,
        opt: str | None = None,
        flash: int | None = None,
        ram: int | None = None,
        flash_padding: int = 0,
    ) -> Self:
        """Returns the part with these changes, or raises ValueError.

        A compiler that is not installed is no error here: the toolchain then `requires` it.
        """
        toolchain = self.toolchain.with_choice(compiler, opt, self.name)
        if self.chip:
            chip = replace(self.chip, toolchain=toolchain, flash_padding=flash_padding)
            part = self.with_chip(self._resized(chip, flash, ram))
        elif flash is None and ram is None:
            part = replace(self, host_choice=toolchain) if compiler or opt else self
        else:
            raise ValueError(f"{self.name} has no flash or RAM size to set")
        if flash_padding and not part.has_far_flash:
            raise ValueError(f"far flash needs an AVR with more than 64 KB of it, not {self.name}")
        return part

    def _resized(self, chip: Chip, flash: int | None, ram: int | None) -> Chip:
        if flash is None and ram is None:
            return chip
        for what, size, least in (("flash", flash, LEAST_FLASH), ("RAM", ram, LEAST_RAM)):
            if size is not None and (not isinstance(size, int) or size < least or size % 8):
                raise ValueError(
                    f"{what} must be at least {size_text(least)} and a multiple of 8, not {size!r}"
                )
        new = self.family.resized(chip, flash, ram)
        flash_text = size_text(flash or self.family.nominal_flash(new))
        sizes = f"{flash_text} of flash and {size_text(len(new.ram))} of RAM"
        return replace(new, name=f"{new.name} with {sizes}", ram_is_chosen=bool(ram))

    def clocked(self, megahertz: int | None) -> Self:
        """Returns the part at this clock rate, if one is given. Raises ValueError."""
        if megahertz is None:
            return self
        if not self.chip or not self.chip.megahertz:
            raise ValueError(f"{self.name} counts no cycles, so it has no clock to set")
        return self.with_chip(self.family.clocked(self.chip, megahertz))

    def stretched(self, spare_flash: int = 0) -> Self:
        if not self.chip:
            return self
        chip = self.family.stretched(self.chip, spare_flash)
        return self.with_chip(replace(chip, ram_is_chosen=True))

    def flags_that_name_a_part(self, words: Iterable[str]) -> Flags:
        pattern = self.family.part_flag
        return tuple(filter(pattern.fullmatch, words)) if pattern else ()

    def named_by(self, flags: Flags, flash: int | None, ram: int | None) -> Self:
        """Returns the part that the flags name. Raises BuildError if no engine can simulate it."""
        if not self.chip or not flags:
            return self
        try:
            chip = self.family.chip_named_by(self.chip, flags, flash, ram)
        except ValueError as error:
            raise BuildError(f"the flags {' '.join(flags)} {error}") from None
        skipped = 1 if self.family.beyond_first_engine(chip) else 0
        return replace(self.with_chip(chip), engines=self.engines[skipped:])

    @property
    def why_no_cycles(self) -> str | None:
        """Set if the flags name a chip that the target's first engine cannot run."""
        reason = self.chip and self.family.beyond_first_engine(self.chip)
        return f"the flags name {self.description}, and {reason}" if reason else None
