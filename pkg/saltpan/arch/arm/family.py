"""The Cortex-M parts and their toolchain."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from saltpan._sources import EXPORT, FIRMWARE
from saltpan._tools import Tool, apt, or_extra
from saltpan.arch.arm import image
from saltpan.arch.arm.instructions import TABLE
from saltpan.arch.chip import KB, Chip, memory
from saltpan.arch.family import Family, Part, Qemu
from saltpan.arch.part_flags import Flags, has_flag, predefined_macros
from saltpan.arch.toolchain import Abi, Toolchain
from saltpan.binary.frames import compiled_functions
from saltpan.binary.program import Program
from saltpan.binary.shipped import Traits

_RAM_START = 0x20000000
# Each call sends all of RAM through a pipe, so a larger part gets this much unless --ram is given.
_USUAL_RAM = 64 * KB
_SOME_RAM = " with 64 KB of its RAM"
# A push that includes lr, in its 16-bit and its 32-bit form.
_PUSH_LR = re.compile(rb".\xb5|\x2d\xe9.[\x40-\x5f]", re.DOTALL)
# The bytes within which a function has its first.
_PROLOGUE = 16
# The optional extensions, by the engines' name and the compiler's macro.
_EXTENSIONS = {"dsp": "__ARM_FEATURE_DSP", "fpu": "__ARM_FP"}
# The cores that have nothing for flags to choose.
_BASELINE = ("cortex-m0", "cortex-m0plus", "cortex-m23")
_ASSEMBLY_MACROS = ("SALTPAN_ASM_ARMV6M", "SALTPAN_ASM_ARMV7M", "SALTPAN_ASM_ARMV7EM")


class _Core(NamedTuple):
    part: str
    flash: range
    ram_bytes: int
    # None if there is no cycle model. The nRF52840 has only one rate. Above 24 MHz, the flash of
    # the others needs a wait state.
    megahertz: int | None
    # QEMU 7.2 aborts on any Cortex-M CPU in user mode. This one has all of the core's instructions.
    qemu_cpu: str
    # The name of its FPU in -mfpu. The parts that have one also have the DSP extension.
    fpu: str | None = None


_CORES = {
    "cortex-m0": _Core("STM32F051", memory(0x08000000, 64 * KB), 8 * KB, 24, "arm1176"),
    "cortex-m0plus": _Core("SAM D21", memory(0, 256 * KB), 32 * KB, 24, "arm1176"),
    "cortex-m3": _Core("STM32F103", memory(0x08000000, 128 * KB), 20 * KB, 24, "cortex-a15"),
    "cortex-m4": _Core("nRF52840", memory(0, KB * KB), 256 * KB, 64, "cortex-a15", "fpv4-sp-d16"),
    "cortex-m23": _Core("SAM L11", memory(0, 64 * KB), 16 * KB, None, "max"),
    "cortex-m33": _Core("nRF5340", memory(0, KB * KB), 512 * KB, None, "max", "fpv5-sp-d16"),
}


class ArmToolchain(Toolchain):
    abi = Abi("Arm", elf_machine=40)
    default_compiler = Tool("arm-none-eabi-gcc", or_extra(apt("gcc-arm-none-eabi")))
    gcc_machine = r"arm.*-eabi"
    # Clang takes the architecture from -mcpu or -march, and this one only if there is neither.
    clang_flags = ("--target=thumbv6m-none-eabi", "-fshort-enums")
    start_up = FIRMWARE / "start_cortex_m.S"
    long_call_flags = ("-mlong-calls",)


class Arm(Family):
    """Flags name no other core. The engines refuse every instruction that the target's lacks."""

    toolchain = ArmToolchain
    instructions = TABLE
    tracker = "arm"
    part_flag = re.compile(
        r"-m(cpu|arch|fpu|float-abi)=.+|-m(soft|hard)-float|-mno-unaligned-access"
    )
    runs_from_one_memory = False
    assembly_macro = "SALTPAN_ASM_CORTEX_M"
    export_settings = EXPORT / "cortex_m_only.h"
    arduino_macros = ((),)
    sdks = ("zephyr", "pico")

    def parts(self) -> list[Part]:
        return [self._part(cpu, core) for cpu, core in _CORES.items()]

    def qemu_for(self, chip: Chip) -> Qemu:
        return Qemu("arm", _CORES[chip.model].qemu_cpu)

    def caveat_for(self, chip: Chip) -> str | None:
        if chip.megahertz:
            return self.caveat
        return (
            f"On {chip.model} there are no cycle counts. Its pipeline differs from those that we"
            " model, and we have no counts from hardware against which to check a model of it."
        )

    def resized(self, chip: Chip, flash: int | None, ram: int | None) -> Chip:
        return super().resized(replace(chip, name=chip.name.removesuffix(_SOME_RAM)), flash, ram)

    def chip_named_by(self, chip: Chip, flags: Flags, flash: int | None, ram: int | None) -> Chip:
        """On a Thumb-2 core, flags choose the float ABI, and may do without what it can do."""
        if chip.model in _BASELINE:
            return chip
        dropped = ["-mfpu="] if has_flag(flags, "-mfpu=") else []
        if has_flag(flags, "-mfloat-abi=", "-msoft-float", "-mhard-float"):
            dropped.append("-mfloat-abi=")
        if has_flag(flags, "-mcpu=", "-march="):
            dropped += ["-mcpu=", "-mfpu=", "-mfloat-abi="]
        tools = chip.toolchain.with_part_flags(flags, tuple(dropped))
        macros = predefined_macros(tools)
        if macros.get("__ARM_ARCH_PROFILE") not in ("'M'", str(ord("M"))):
            raise ValueError("name a CPU that is not a Cortex-M")
        options = tuple(name for name in chip.options if _EXTENSIONS[name] in macros)
        if "-mno-unaligned-access" in flags:
            options += ("no-unaligned",)
        return replace(chip, toolchain=tools, options=options)

    def flags_for_image(self, chip: Chip, traits: Traits, given: Flags) -> Flags:
        return image.flags_for(chip, traits, given)

    def export_macros(self, defines: Iterable[str]) -> list[set[str]]:
        (common,) = super().export_macros(defines)
        return [{*common, macro} for macro in _ASSEMBLY_MACROS]

    def reserving_pushes(self, program: Program) -> list[int]:
        """A prologue's push takes r0 to r3 only to move the stack pointer further."""
        found = list[int]()
        for function in compiled_functions(program.image):
            start = function.start
            code = program.image.contents(range(start, start + _PROLOGUE + 2), 0)
            pushes = (at for at in function[:_PROLOGUE:2] if _PUSH_LR.match(code, at - start))
            found += itertools.islice(pushes, 1)
        return found

    def _part(self, cpu: str, core: _Core) -> Part:
        hard_float = ("-mfloat-abi=hard", f"-mfpu={core.fpu}") if core.fpu else ()
        tools = ArmToolchain.default(f"-mcpu={cpu}", "-mthumb", *hard_float)
        name = core.part + _SOME_RAM if core.ram_bytes > _USUAL_RAM else core.part
        ram = memory(_RAM_START, min(core.ram_bytes, _USUAL_RAM))
        options = tuple(_EXTENSIONS) if core.fpu else ()
        chip = Chip(name, tools, cpu, core.flash, ram, core.megahertz, options)
        return Part(self, cpu, core.part, ("unicorn", "qemu"), chip)


ARM = Arm()
