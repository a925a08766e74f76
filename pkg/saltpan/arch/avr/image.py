"""Which AVR a linked image is for."""

from saltpan.arch.chip import Chip
from saltpan.arch.part_flags import Flags, last_value, predefined_macros
from saltpan.binary.shipped import Traits

# In `e_flags`: the number in a name such as avr5.
_ARCHITECTURE = 0x7F


def flags_for(chip: Chip, traits: Traits, given: Flags, targets: dict[str, str]) -> Flags:
    """`targets` has the name of the target for each part that has one."""
    named, number = last_value(given, "-mmcu="), traits.flags & _ARCHITECTURE
    if traits.device in targets and not named and traits.device != chip.model:
        raise ValueError(
            f"is for the {traits.device}, and this target is the {chip.model}:"
            f" list it under [target.{targets[traits.device]}]"
        )
    if traits.device and named and named.startswith("at") and named != traits.device:
        raise ValueError(f"is for the {traits.device}, and the flags name the {named}: mend them")
    mcu = named or traits.device or chip.model
    tools = chip.toolchain.with_part_flags((f"-mmcu={mcu}",), dropped=("-mmcu=",))
    try:
        expected = (
            predefined_macros(tools.base).get("__AVR_ARCH__") if mcu != traits.device else None
        )
    except ValueError:
        expected = None  # the build says what is wrong with the flags, or that there is no compiler
    if expected and expected != str(number):
        raise ValueError(
            f"is for a part of the avr{number} architecture, and the {mcu} is an avr{expected}:"
            ' list it under its own target, or name its part with flags = ["-mmcu=NAME"]'
        )
    return () if named or mcu == chip.model else (f"-mmcu={mcu}",)
