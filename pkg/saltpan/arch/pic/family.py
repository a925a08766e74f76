"""The PIC24 and the dsPIC. There is no C compiler for them here, so they run assembly alone.

An instruction has two program addresses, three bytes of flash, and four bytes in an ELF file.
"""

from dataclasses import replace
from typing import Self

from saltpan._sources import FIRMWARE
from saltpan._tools import Requirement, Tool
from saltpan.arch.chip import DATA_SPACE, KB, Chip, memory
from saltpan.arch.family import AssemblyLibrary, Family, Part
from saltpan.arch.pic.builder import PicBuilder, functions_in, library_source, why_unavailable
from saltpan.arch.pic.instructions import TABLE
from saltpan.arch.toolchain import Abi, NoCompiler, Toolchain
from saltpan.model.implementation import Implementation
from saltpan.model.operation import Operation

_RAM_START = 0x800


class PicToolchain(Toolchain):
    abi = Abi("PIC24", elf_machine=118)
    # Never run: it is only named to the user.
    default_compiler = Tool("xc16-gcc", "its maker's installer")
    start_up = FIRMWARE / "start_pic.S"

    @property
    def requires(self) -> tuple[Requirement, ...]:
        return ()

    def with_choice(self, compiler: str | None, level: str | None, part: str) -> Self:
        if compiler or level:
            raise NoCompiler(f"{part} runs only assembly, so it takes no compiler and no level")
        return super().with_choice(compiler, level, part)


class Pic(Family):
    toolchain = PicToolchain
    why_no_image = "saltpan runs only what its own assembler makes, and not XC16's output"
    int_bits = 16
    instructions = TABLE
    tracker = "pic"
    builder = PicBuilder()
    caveat = (
        "The cycles of pic24 and dspic are modelled from the manuals, and their code has not met"
        " silicon or MPLAB."
    )
    static_buffers = True
    # Above 30 KB of RAM is the window on program memory.
    most_flash, most_ram = 256 * KB, 30 * KB

    def parts(self) -> list[Part]:
        # Code starts after the interrupt vectors. The PIC24 has its configuration words at the end.
        return [
            self._part("pic24", "PIC24FJ96GA006", range(0x200, 0xFFFC), megahertz=16),
            self._part("dspic", "dsPIC30F6015", range(0x100, 0x18000), megahertz=30),
        ]

    def _part(self, model: str, name: str, program: range, megahertz: int) -> Part:
        flash = range(2 * program.start, 2 * program.stop)
        ram = memory(DATA_SPACE + _RAM_START, 8 * KB)
        chip = Chip(name, PicToolchain.default(), model, flash, ram, megahertz)
        return Part(self, model, name, ("pic-core",), chip)

    def lacks(
        self, part: Part, profile: str, code: Implementation, operation: Operation
    ) -> str | None:
        assert part.chip
        return why_unavailable(part.chip, profile, code, operation)

    def resized(self, chip: Chip, flash: int | None, ram: int | None) -> Chip:
        """The size of flash includes the interrupt vectors at its start."""
        self.require_whole_kilobytes(chip, flash, ram)
        code = range(chip.flash.start, flash // 3 * 4) if flash else chip.flash
        return replace(chip, flash=code, ram=memory(chip.ram.start, ram or len(chip.ram)))

    def stretched(self, chip: Chip, spare_flash: int) -> Chip:
        return self.resized(chip, None, self.most_ram)

    def flash_bytes(self, file_bytes: int) -> int:
        return file_bytes * 3 // 4

    def nominal_flash(self, chip: Chip) -> int:
        return round(self.flash_bytes(chip.flash.stop) / KB) * KB

    def assembly_library(self, chip: Chip) -> AssemblyLibrary:
        path = library_source(chip)
        instructions = "add both files to your MPLAB project, and tick Remove unused sections."
        return AssemblyLibrary(path, functions_in(path), instructions)


PIC = Pic()
