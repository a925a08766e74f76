"""AVR parts: simavr's models, and the other parts that those can stand in for."""

import re
from dataclasses import replace
from typing import NamedTuple

from saltpan._errors import BuildError
from saltpan.arch.avr import image
from saltpan.arch.avr.instructions import TABLE
from saltpan.arch.avr.toolchain import INSTALLING, AvrToolchain
from saltpan.arch.chip import DATA_SPACE, KB, Chip, memory, size_text
from saltpan.arch.family import Family, Part
from saltpan.arch.part_flags import Flags, last_value, predefined_macros
from saltpan.arch.toolchain import Toolchain
from saltpan.binary.shipped import Traits


class _Model(NamedTuple):
    flash: int
    ram_start: int
    ram: int


# Those of simavr's models that have `mul` and `call`.
_MODELS = {
    "atmega328p": _Model(32 * KB, 0x100, 2 * KB),
    "atmega644p": _Model(64 * KB, 0x100, 4 * KB),
    "atmega1284p": _Model(128 * KB, 0x100, 16 * KB),
    "atmega2560": _Model(256 * KB, 0x200, 8 * KB),
}
# The macro that avr-gcc defines for each group of instructions that some AVRs lack.
_GROUPS = {
    "mul": "__AVR_HAVE_MUL__",
    "movw": "__AVR_HAVE_MOVW__",
    "call": "__AVR_HAVE_JMP_CALL__",
    "lpmx": "__AVR_HAVE_LPMX__",
    "elpm": "__AVR_HAVE_ELPM__",
    "elpmx": "__AVR_HAVE_ELPMX__",
    "eicall": "__AVR_HAVE_EIJMP_EICALL__",
}
_NOT_SIMULATED = {
    "__AVR_XMEGA__": "the AVRxt or XMEGA core",
    "__AVR_TINY__": "the reduced core",
    "__AVR_SP8__": "an 8-bit stack pointer",
}
# Compiles to a comment that gives the sizes of flash and RAM.
_SIZES_PROBE = """#include <avr/io.h>
void f(void) { __asm__("; size %0, size %1" : : "n"(FLASHEND + 1L), "n"(RAMEND + 1L - RAMSTART)); }
"""


def _atmega(model: str, toolchain: Toolchain | None = None) -> Chip:
    flash, ram_start, ram = _MODELS[model]
    options = []
    if flash <= 128 * KB:
        options.append("no-eicall")
    if flash <= 64 * KB:
        options += ["no-elpm", "no-elpmx"]
    return Chip(
        f"ATmega{model.removeprefix('atmega').upper()}",
        replace(toolchain or AvrToolchain.default(), part_flags=(f"-mmcu={model}",)),
        model,
        memory(0, flash),
        memory(DATA_SPACE + ram_start, ram),
        megahertz=16,
        options=tuple(options),
    )


def _mcu(chip: Chip, mcu: str) -> Chip:
    """The part's own memory sizes, within a model whose return addresses are as long as its own."""
    tools = chip.toolchain.with_part_flags((f"-mmcu={mcu}",), dropped=("-mmcu=",))
    macros = predefined_macros(tools.base)
    for macro, what in _NOT_SIMULATED.items():
        if macro in macros:
            raise ValueError(f"name an AVR with {what}, which is not simulated")
    lacks = [group for group, macro in _GROUPS.items() if macro not in macros]
    stand_in = _atmega("atmega1284p" if "eicall" in lacks else "atmega2560")
    reach = 8 * KB if "call" in lacks else 64 * KB if "elpm" in lacks else len(stand_in.flash)
    listing = tools.base.ask("-S", "-o-", "-xc", "-", text=_SIZES_PROBE)
    sizes = [int(size) for size in re.findall(r"[;,] size (\d+)", listing)]
    # The name of an architecture, such as avr5, gives no sizes.
    flash, ram = sizes or (min(len(chip.flash), reach), len(chip.ram))
    return replace(
        chip,
        name=mcu,
        toolchain=tools,
        model=stand_in.model,
        options=tuple(f"no-{group}" for group in lacks),
        flash=stand_in.flash[:flash],
        ram=stand_in.ram[:ram],
    )


class Avr(Family):
    toolchain = AvrToolchain
    installing = INSTALLING
    int_bits = 16
    instructions = TABLE
    tracker = "avr"
    part_flag = re.compile(r"-mmcu=.+")
    page = 1
    assembly_macro = "SALTPAN_ASM_AVR"
    arduino_macros = ((), ("SALTPAN_SMALL",))

    def parts(self) -> list[Part]:
        chips = {"avr": _atmega("atmega2560"), "avr-328p": _atmega("atmega328p")}
        return [Part(self, name, chip.name, ("simavr",), chip) for name, chip in chips.items()]

    def has_far_flash(self, chip: Chip) -> bool:
        return len(chip.flash) > 64 * KB

    def libraries(self, chip: Chip) -> tuple[str, ...]:
        return ("-lgcc", "-lm", "-lc", "-lgcc")

    def resized(self, chip: Chip, flash: int | None, ram: int | None) -> Chip:
        """Keeps the model if that is big enough, or takes the one that gives up the least."""

        def sizes(name: str) -> tuple[int, int]:
            model = _MODELS[name]
            return flash or min(len(chip.flash), model.flash), ram or min(len(chip.ram), model.ram)

        big_enough = [
            name
            for name in (chip.model, *_MODELS)
            if (flash or 0) <= _MODELS[name].flash and (ram or 0) <= _MODELS[name].ram
        ]
        if not big_enough:
            raise ValueError(
                "simavr's largest AVRs have 256 KB of flash with 8 KB of RAM, and 128 KB with 16 KB"
            )
        new = _atmega(max(big_enough, key=sizes), chip.toolchain)
        flash, ram = sizes(new.model)
        return replace(
            new, flash=new.flash[:flash], ram=new.ram[:ram], flash_padding=chip.flash_padding
        )

    def stretched(self, chip: Chip, spare_flash: int) -> Chip:
        return replace(chip, ram=range(chip.ram.start, DATA_SPACE + 64 * KB))

    def flags_for_image(self, chip: Chip, traits: Traits, given: Flags) -> Flags:
        targets = {part.chip.model: part.name for part in self.parts() if part.chip}
        return image.flags_for(chip, traits, given, targets)

    def reach_for_image(self, chip: Chip) -> Chip:
        """A larger model has room for the harness. Its peripherals are not the part's."""
        model = _atmega("atmega1284p" if "no-eicall" in chip.options else "atmega2560")
        flash = model.flash[: 8 * KB] if "no-call" in chip.options else model.flash
        ram = range(model.ram.start, DATA_SPACE + 64 * KB)
        options = (*chip.options, "no-io")
        return replace(chip, model=model.model, flash=flash, ram=ram, options=options)

    def chip_named_by(self, chip: Chip, flags: Flags, flash: int | None, ram: int | None) -> Chip:
        if not (mcu := last_value(flags, "-mmcu=")):
            return chip
        named = _mcu(chip, mcu)
        if flash and flash > len(named.flash):
            raise BuildError(f"the {mcu} has only {size_text(len(named.flash))} of flash")
        room = _atmega(named.model).ram
        if ram and ram > len(room):
            raise BuildError(f"the {mcu} is simulated with at most {size_text(len(room))} of RAM")
        return replace(
            named,
            name=f"{mcu} with the sizes asked for" if flash or ram else mcu,
            flash=named.flash[:flash],
            ram=room[: ram or len(named.ram)],
        )


AVR = Avr()
