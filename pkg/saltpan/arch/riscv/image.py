"""Which RISC-V extensions a linked image is for, by its build attributes."""

import re

from saltpan.arch.part_flags import Flags, has_flag
from saltpan.binary.shipped import Traits

_ARCH = 5
# In `e_flags`.
_FLOAT_ABI, _EMBEDDED = 0x6, 0x8
_FLOAT_ABIS = {0: "", 2: "f", 4: "d"}
_VERSION = re.compile(r"\d+p\d+")
# The longer names that bear on what the engines run. The rest are implied, or are not simulated.
_SIMULATED = re.compile(r"zb(a|b|c|s|kb|kc|kx)|zk(nd|ne|nh)")


def flags_for(traits: Traits, given: Flags) -> Flags:
    if has_flag(given, "-march=", "-mcpu="):
        return ()
    if (floats := _FLOAT_ABIS.get(traits.flags & _FLOAT_ABI)) is None:
        raise ValueError("passes 128-bit floating-point numbers, which are not simulated")
    names = _VERSION.sub("", str(traits.attributes.get(_ARCH, "")).removeprefix("rv32")).split("_")
    letters = "".join(name for name in names if name[:1] not in "zsx").replace("g", "imafd")
    base = "e" if traits.flags & _EMBEDDED else "i"
    # After link-time optimisation by lld 14, an image names only the base, whatever it uses.
    single = "".join(
        each for each in "mafdc" if each in ("mc" if letters in ("", "i") else letters)
    )
    march = "_".join([f"rv32{base}{single}", *filter(_SIMULATED.fullmatch, names)])
    if march == "rv32imc":
        return ()
    return f"-march={march}", "-mabi=ilp32" + ("e" if base == "e" else floats)
