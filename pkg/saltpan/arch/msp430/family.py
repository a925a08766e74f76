"""MSP430 parts, their hardware multipliers, and their toolchain."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from saltpan._sources import FIRMWARE, RUNTIME
from saltpan.arch.chip import KB, Chip, memory, size_text
from saltpan.arch.family import LEAST_FLASH, LEAST_RAM, Family, Part
from saltpan.arch.msp430.instructions import TABLE
from saltpan.arch.part_flags import Flags, compiler_output, has_flag, last_value
from saltpan.arch.toolchain import Abi, Toolchain, is_clang
from saltpan.binary.shipped import Traits

_ADDRESS_SPACE = 64 * KB
# From the data sheets: above this rate the FR5969's FRAM needs a wait state, and the F1611 does
# not run.
_MEGAHERTZ = 8
# The FR5969's highest rate, up to which one wait state is enough.
_FRAM_MEGAHERTZ = 16
# GCC's multiplication routines, by model.
_MULTIPLY_LIBRARIES = {
    "msp430": "-lmul_16",
    "msp430x16": "-lmul_f5",
    "msp430x32": "-lmul_f5",
    "msp430-none": "-lmul_none",
    "msp430x-none": "-lmul_none",
}
# The tags of an image's build attributes. For each, 1 is the plain MSP430 or the small model.
_ISA, _CODE_MODEL, _DATA_MODEL = 4, 6, 8
# Above this, a writable section of an image is in FRAM.
_HIGHEST_RAM = 0x4400
_PRODUCT_PROBE = "long product(long a, long b) { return a * b; }"


class Msp430Toolchain(Toolchain):
    abi = Abi("MSP430", elf_machine=105)
    gcc_machine = "msp430.*"
    clang_flags = ("--target=msp430",)
    gcc_flags = ("-mcpu=msp430",)
    start_up = FIRMWARE / "start_msp430.S"
    # Their 16-bit offsets cannot span a function of over 64 KB, even one that is dropped.
    discarded_sections = (
        ".debug_info",
        ".debug_ranges",
        ".debug_aranges",
        ".debug_loc",
        ".debug_frame",
    )

    def header_flags(self) -> tuple[str, ...]:
        flags = super().header_flags()
        # Otherwise clang 14 can take a minute over a few inlined calls of memcpy.
        return (*flags, "-ffreestanding") if is_clang(self.compiler) else flags

    def runtime_sources(self) -> tuple[Path, ...]:
        sources = super().runtime_sources()
        # Without a GCC there is no libgcc to supply the ABI's helpers.
        return (*sources, RUNTIME / "msp430.S") if self.uses_lld else sources


def _lowest_ram(chip: Chip) -> int:
    return 0x200 if chip.model == "msp430" else chip.ram.start


class Msp430(Family):
    toolchain = Msp430Toolchain
    int_bits = 16
    shares_addresses = True
    carry_register = "SUMEXT"
    instructions = TABLE
    tracker = "msp430"
    part_flag = re.compile(r"-m(cpu|mcu|hwmult)=.+")
    page = 1
    assembly_macro = "SALTPAN_ASM_MSP430"

    def parts(self) -> list[Part]:
        tools = Msp430Toolchain.default("-mhwmult=16bit", "-DSALTPAN_MSP430_MPY16")
        flash, ram = range(0x4000, 0xFFE0), memory(0x1100, 10 * KB)
        f1611 = Chip("MSP430F1611", tools, "msp430", flash, ram, _MEGAHERTZ)
        plain = Part(self, "msp430", f1611.name, ("msp430-core", "mspdebug"), f1611)
        return [plain, self._fr5969(16), self._fr5969(32)]

    def _fr5969(self, bits: int) -> Part:
        tools = Msp430Toolchain.default("-mhwmult=f5series", f"-DSALTPAN_MSP430X_MPY{bits}")
        # The rest of its FRAM is above 64 KB, beyond the small memory model.
        flash, ram = range(0x4400, 0xFF80), memory(0x1C00, 2 * KB)
        chip = Chip("MSP430FR5969", tools, f"msp430x{bits}", flash, ram, _MEGAHERTZ)
        return Part(self, chip.model, f"{chip.name}, {bits}-bit multiplier", ("msp430-core",), chip)

    def libraries(self, chip: Chip) -> tuple[str, ...]:
        return ("-lgcc", _MULTIPLY_LIBRARIES[chip.model])

    def resized(self, chip: Chip, flash: int | None, ram: int | None) -> Chip:
        """Flash ends at the top of the address space, and its size includes the vectors there."""
        room = _ADDRESS_SPACE - _lowest_ram(chip)
        if (flash or LEAST_FLASH) + (ram or LEAST_RAM) > room:
            raise ValueError(
                f"with 16-bit addresses, an {chip.name} has room for {size_text(room)} of flash and"
                " RAM together"
            )
        ram = ram or min(len(chip.ram), room - (flash or 0))
        flash = flash or min(_ADDRESS_SPACE - chip.flash.start, room - ram)
        start = _ADDRESS_SPACE - flash
        ram_start = min(chip.ram.start, start - ram)
        return replace(chip, flash=range(start, chip.flash.stop), ram=memory(ram_start, ram))

    def clocked(self, chip: Chip, megahertz: int) -> Chip:
        if chip.model != "msp430" and megahertz > _MEGAHERTZ:
            chip = replace(chip, megahertz=_FRAM_MEGAHERTZ, options=(*chip.options, "fram-wait"))
        return super().clocked(chip, megahertz)

    def stretched(self, chip: Chip, spare_flash: int) -> Chip:
        # The firmware moves up by whole KB, which keeps the padding between its sections.
        start = chip.flash.start + spare_flash // KB * KB
        flash, ram = range(start, chip.flash.stop), range(_lowest_ram(chip), start)
        return replace(chip, flash=flash, ram=ram)

    def with_most_flash(self, chip: Chip) -> Chip:
        return replace(chip, flash=range(0x400, chip.flash.stop), ram=range(0x200, 0x400))

    def chip_named_by(self, chip: Chip, flags: Flags, flash: int | None, ram: int | None) -> Chip:
        """The helper that the compiler calls for a product shows which multiplier it expects."""
        dropped = ("-mhwmult=",) if has_flag(flags, "-mmcu=", "-mhwmult=") else ()
        tools = chip.toolchain.with_part_flags(flags, dropped)
        listing = compiler_output(tools, "-S", "-o-", text=_PRODUCT_PROBE)
        extended = chip.model != "msp430" and last_value(flags, "-mcpu=") not in ("msp430", "430")
        if re.search(r"\b__mspabi_mpyl\b", listing):
            return replace(
                chip,
                name=f"{chip.name}, without its multiplier",
                toolchain=chip.toolchain.with_part_flags(flags, ("-mhwmult=", "-DSALTPAN_MSP430")),
                model="msp430x-none" if extended else "msp430-none",
            )
        if chip.model == "msp430" and "_f5" in listing:
            raise ValueError("name a multiplier at 0x4C0: list them under msp430x16 or msp430x32")
        if chip.model != "msp430" and not ("_f5" in listing and extended):
            raise ValueError(
                "name a plain MSP430, or a multiplier at 0x130: list them under msp430"
            )
        return replace(chip, toolchain=tools)

    def flags_for_image(self, chip: Chip, traits: Traits, given: Flags) -> Flags:
        if any(traits.attributes.get(tag, 1) not in (0, 1) for tag in (_CODE_MODEL, _DATA_MODEL)):
            raise ValueError(
                "has 20-bit pointers, which are not simulated: build it without -mlarge"
            )
        if traits.attributes.get(_ISA) == 2 and chip.model == "msp430":
            raise ValueError(
                "is for an MSP430X, and this target is a plain MSP430: list it under"
                " [target.msp430x16] or [target.msp430x32]"
            )
        return ()

    def reach_for_image(self, chip: Chip) -> Chip:
        """The interrupt vectors are left out. RAM stays clear of a multiplier at 0x4C0."""
        ram = range(0x1000 if "x" in chip.model else 0x200, _HIGHEST_RAM)
        return replace(chip, flash=range(ram.start, chip.flash.stop), ram=ram)

    def export_macros(self, defines: Iterable[str]) -> list[set[str]]:
        # A part that the target's own kernels do not suit falls back on the plain MSP430's.
        return [*super().export_macros(defines), *super().export_macros(["SALTPAN_MSP430_MPY16"])]


MSP430 = Msp430()
