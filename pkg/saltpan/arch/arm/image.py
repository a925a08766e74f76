"""Which Cortex-M a linked image is for, by its build attributes."""

from saltpan.arch.chip import Chip
from saltpan.arch.part_flags import Flags, has_flag
from saltpan.binary.shipped import Traits

_CPU_ARCH, _PROFILE, _ENUM_SIZE, _VFP_ARGS = 6, 7, 26, 28
_INT_ENUMS = 2
# In `e_flags`.
_HARD_FLOAT = 0x400
# By the value of Tag_CPU_arch: its name, and the targets that have it.
_ARCHITECTURES = {
    10: ("Armv7-M", ("cortex-m3",)),
    11: ("Armv6-M", ("cortex-m0", "cortex-m0plus")),
    12: ("Armv6-M", ("cortex-m0", "cortex-m0plus")),
    13: ("Armv7E-M", ("cortex-m4",)),
    16: ("Armv8-M Baseline", ("cortex-m23",)),
    17: ("Armv8-M Mainline", ("cortex-m33",)),
}


def flags_for(chip: Chip, traits: Traits, given: Flags) -> Flags:
    """Even a core that can run the image is refused: its instructions may take other times."""
    number = traits.attributes.get(_CPU_ARCH)
    if isinstance(number, int) and not has_flag(given, "-mcpu=", "-march="):
        if number not in _ARCHITECTURES or traits.attributes.get(_PROFILE) in (ord("A"), ord("R")):
            raise ValueError(
                "is for an Arm core that is not simulated: build it for a Cortex-M0, M0+, M3, M4,"
                " M23 or M33"
            )
        name, targets = _ARCHITECTURES[number]
        if chip.model not in targets:
            tables = " or ".join(f"[target.{target}]" for target in targets)
            raise ValueError(
                f"is for {name}, and this target is a {chip.model}: list it under {tables}."
                f' If it does run on this core, say so with flags = ["-mcpu={chip.model}"]'
            )
    flags = ["-fno-short-enums"] if traits.attributes.get(_ENUM_SIZE) == _INT_ENUMS else []
    hard = traits.flags & _HARD_FLOAT or traits.attributes.get(_VFP_ARGS) == 1
    if (
        "fpu" in chip.options
        and not hard
        and not has_flag(given, "-mfloat-abi=", "-mcpu=", "-march=")
    ):
        flags.append("-mfloat-abi=softfp")
    return tuple(flags)
