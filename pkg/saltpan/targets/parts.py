"""The targets: for each, a real part's memory, a toolchain and the engines that can run it."""

from dataclasses import dataclass

from saltpan._tools import Header, Requirement, Tool, apt
from saltpan.engines.base import EngineKind
from saltpan.engines.host import CFFI
from saltpan.engines.mspdebug import MSPDEBUG
from saltpan.engines.native import MSP430_CORE, SIMAVR, UNICORN
from saltpan.engines.qemu import QEMU

KB = 1024

# The define that each profile sets.
PROFILES = {"fast": (), "small": ("-DSALTPAN_SMALL",), "portable": ("-DSALTPAN_PORTABLE",)}


@dataclass(frozen=True)
class Toolchain:
    compiler: Tool
    # In csrc/firmware: the start-up code, then any runtime helpers that the compiler lacks.
    startup: tuple[str, ...]
    also_requires: tuple[Requirement, ...] = ()
    # Without a linker of its own, the compiler links, and brings its libgcc.
    linker: Tool | None = None
    entry: str = "saltpan_reset"
    # The memory that C reads constants from.
    constants: str = "flash"

    @property
    def requires(self) -> tuple[Requirement, ...]:
        return (self.compiler, *filter(None, [self.linker]), *self.also_requires)


@dataclass(frozen=True)
class Chip:
    toolchain: Toolchain
    flags: tuple[str, ...]
    # What the engines call it.
    model: str
    # At the addresses that the ELF file uses.
    flash: range
    ram: range


@dataclass(frozen=True)
class Part:
    name: str
    description: str
    # The first gives the cycles.
    engines: tuple[EngineKind, ...]
    # None for the host.
    chip: Chip | None = None

    @property
    def has_far_flash(self) -> bool:
        return self.name == "avr"

    def adjusted(
        self,
        compiler: str | None = None,
        opt: str | None = None,
        flash: int | None = None,
        ram: int | None = None,
        ballast: int = 0,
    ) -> "Part":
        if compiler or opt or flash or ram or ballast:
            raise ValueError(f"{self.name} cannot be adjusted")
        return self

    def requires(self, engine: EngineKind) -> tuple[Requirement, ...]:
        return (*(self.chip.toolchain.requires if self.chip else ()), *engine.requires)


def _memory(start: int, size: int) -> range:
    return range(start, start + size)


_AVR_CC = Tool("avr-gcc", apt("gcc-avr avr-libc"))
_AVR_GCC = Toolchain(
    _AVR_CC,
    ("start_avr.S",),
    (Header("avr-libc", apt("avr-libc"), _AVR_CC, "string.h"),),
    constants="ram",
)
_ARM_GCC = Toolchain(
    Tool("arm-none-eabi-gcc", apt("gcc-arm-none-eabi")), ("start_armv6m.S",), entry="_start"
)
_CLANG_MSP430 = Toolchain(
    Tool("clang", apt("clang")),
    ("start_msp430.S", "runtime_msp430.S"),
    linker=Tool("ld.lld", apt("lld")),
)


def _avr(model: str, flash_size: int, ram_start: int, ram_size: int) -> Chip:
    ram = _memory(0x800000 + ram_start, ram_size)
    return Chip(_AVR_GCC, (f"-mmcu={model}",), model, _memory(0, flash_size), ram)


def _fr5969(bits: int) -> Chip:
    flags = ("--target=msp430", "-mhwmult=f5series", f"-DSALTPAN_MSP430X_MPY{bits}")
    # The rest of its FRAM is above 64 KB, beyond the small memory model.
    flash = range(0x4400, 0xFF80)
    return Chip(_CLANG_MSP430, flags, f"msp430x{bits}", flash, _memory(0x1C00, 2 * KB))


_STM32F051 = Chip(
    _ARM_GCC,
    ("-mcpu=cortex-m0", "-mthumb"),
    "cortex-m0",
    _memory(0x08000000, 64 * KB),
    _memory(0x20000000, 8 * KB),
)
_F1611 = Chip(
    _CLANG_MSP430,
    ("--target=msp430", "-mhwmult=16bit", "-DSALTPAN_MSP430_MPY16"),
    "msp430",
    range(0x4000, 0xFFE0),
    _memory(0x1100, 10 * KB),
)

PARTS = {
    part.name: part
    for part in (
        Part("host", "this computer", (CFFI,)),
        Part("avr", "ATmega2560", (SIMAVR,), _avr("atmega2560", 256 * KB, 0x200, 8 * KB)),
        Part("avr-328p", "ATmega328P", (SIMAVR,), _avr("atmega328p", 32 * KB, 0x100, 2 * KB)),
        Part("cortex-m0", "STM32F051", (UNICORN, QEMU), _STM32F051),
        Part("msp430", "MSP430F1611", (MSP430_CORE, MSPDEBUG), _F1611),
        Part("msp430x16", "MSP430FR5969, 16-bit multiplier", (MSP430_CORE,), _fr5969(16)),
        Part("msp430x32", "MSP430FR5969, 32-bit multiplier", (MSP430_CORE,), _fr5969(32)),
    )
}
