"""A generic big-endian MIPS32 part, the older levels that flags can name, and their toolchain."""

import re
from dataclasses import replace

from saltpan._sources import FIRMWARE
from saltpan.arch.chip import Chip, generic_chip
from saltpan.arch.family import Family, Part, Qemu
from saltpan.arch.mips.instructions import TABLE
from saltpan.arch.part_flags import Flags, has_flag, predefined_macros
from saltpan.arch.toolchain import Abi, Toolchain


class MipsToolchain(Toolchain):
    abi = Abi("MIPS", elf_machine=8, big_endian=True)
    gcc_machine = r"mips.*-elf"
    clang_flags = ("--target=mips-unknown-elf",)
    gcc_flags = ("-EB",)
    start_up = FIRMWARE / "start_mips.S"


class Mips(Family):
    toolchain = MipsToolchain
    why_no_image = "firmware runs in kernel segments, which QEMU's user mode cannot map"
    instructions = TABLE
    tracker = "mips"
    qemu = Qemu("mips", "24Kc")
    part_flag = re.compile(r"-m(arch|abi|cpu)=.+|-mips(\d|32|64)(r\d)?")

    def parts(self) -> list[Part]:
        flags = ("-march=mips32r2", "-msoft-float", "-mno-abicalls", "-fno-pic", "-G0")
        levels = ("mips2", "mips32", "mips32r2")
        chip = generic_chip("MIPS32", MipsToolchain.default(*flags), "mips", levels)
        return [Part(self, "mips", "MIPS32, big-endian", ("qemu",), chip)]

    def chip_named_by(self, chip: Chip, flags: Flags, flash: int | None, ram: int | None) -> Chip:
        dropped = ("-march=",) if has_flag(flags, "-march=", "-mips") else ()
        tools = chip.toolchain.with_part_flags(flags, dropped)
        macros = predefined_macros(tools)
        level, release = int(macros["__mips"]), int(macros.get("__mips_isa_rev", 0))
        if level not in (1, 2, 32) or release > 5:
            raise ValueError("name a 64-bit MIPS or release 6, which is not simulated")
        # Clang defines __mips as 32 at every level.
        is_mips1 = level == 1 or macros.get("_MIPS_ARCH") == '"mips1"'
        includes = {"mips2": not is_mips1, "mips32": release > 0, "mips32r2": release > 1}
        options = tuple(name for name, included in includes.items() if included)
        name = options[-1] if options else "mips1"
        return replace(chip, name=name, toolchain=tools, options=options)


MIPS = Mips()
