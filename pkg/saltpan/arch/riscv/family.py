"""A Hazard3 core with RV32IMC, the other extensions that flags can name, and their toolchain."""

import re
from dataclasses import replace

from saltpan._sources import FIRMWARE
from saltpan.arch.chip import Chip, generic_chip
from saltpan.arch.family import Family, Part, Qemu
from saltpan.arch.part_flags import Flags, has_flag, last_value, predefined_macros
from saltpan.arch.riscv import image
from saltpan.arch.riscv.instructions import TABLE
from saltpan.arch.toolchain import Abi, Toolchain
from saltpan.binary.shipped import Traits

# The macro for each extension, besides floating point and the Z ones. mul and div make up M.
_EXTENSIONS = {
    "e": "__riscv_32e",
    "mul": "__riscv_mul",
    "div": "__riscv_div",
    "a": "__riscv_atomic",
    "c": "__riscv_compressed",
}
# The RP2350's rate. Its SRAM has no wait states.
_MEGAHERTZ = 150


class RiscvToolchain(Toolchain):
    abi = Abi("RISC-V", elf_machine=243)
    gcc_machine = r"riscv.*-elf"
    clang_flags = ("--target=riscv32-unknown-elf",)
    start_up = FIRMWARE / "start_riscv32.S"


class Riscv(Family):
    toolchain = RiscvToolchain
    instructions = TABLE
    tracker = "riscv"
    qemu = Qemu("riscv32", "rv32")
    caveat = (
        "On riscv32 the cycles are modelled on a Hazard3, whichever core the flags name. We have"
        " compared the model with that core's RTL, but not with a chip."
    )
    assembly_macro = "SALTPAN_ASM_RISCV"
    arduino_macros = ((),)
    sdks = ("zephyr", "pico")
    part_flag = re.compile(r"-m(arch|abi|cpu)=.+|-m(no-)?div")

    def parts(self) -> list[Part]:
        tools = RiscvToolchain.default("-march=rv32imc", "-mabi=ilp32", "-mno-relax")
        chip = generic_chip("Hazard3 RV32IMC", tools, "riscv32", ("mul", "div", "c"))
        chip = replace(chip, megahertz=_MEGAHERTZ)
        return [Part(self, "riscv32", chip.name, ("riscv-core", "qemu"), chip)]

    def flags_for_image(self, chip: Chip, traits: Traits, given: Flags) -> Flags:
        return image.flags_for(traits, given)

    def beyond_first_engine(self, chip: Chip) -> str | None:
        return "riscv-core has no floating point" if "f" in chip.options else None

    def chip_named_by(self, chip: Chip, flags: Flags, flash: int | None, ram: int | None) -> Chip:
        if has_flag(flags, "-march=rv32e") and not has_flag(flags, "-mabi="):
            flags += ("-mabi=ilp32e",)
        dropped = []
        if has_flag(flags, "-march=", "-mcpu="):
            dropped.append("-march=")
        if has_flag(flags, "-mabi="):
            dropped.append("-mabi=")
        tools = chip.toolchain.with_part_flags(flags, tuple(dropped))
        macros = predefined_macros(tools)
        if macros.get("__riscv_xlen") != "32":
            raise ValueError("name a 64-bit RISC-V, which is not simulated")
        options = [name for name, macro in _EXTENSIONS.items() if macro in macros]
        float_bits = int(macros.get("__riscv_flen", 0))
        options += [name for name, bits in (("f", 32), ("d", 64)) if float_bits >= bits]
        options += [m.removeprefix("__riscv_") for m in macros if m.startswith("__riscv_z")]
        name = last_value(flags, "-march=") or last_value(flags, "-mcpu=") or chip.name
        return replace(chip, name=name, toolchain=tools, options=tuple(options))


RISCV = Riscv()
