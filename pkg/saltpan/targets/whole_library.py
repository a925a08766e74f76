"""A link that holds every function of the C API."""

import re
from dataclasses import replace

from saltpan._sources import LIB
from saltpan.engines.image import load_image
from saltpan.targets.adapter import Adapter, includes
from saltpan.targets.build import firmware
from saltpan.targets.implementation import LIBRARY
from saltpan.targets.parts import KB, Chip

_NO_CALL = "HARNESS_ENTRY void saltpan_call(void)\n{\n}\n"


def public_functions() -> list[str]:
    return re.findall(r"^\w+ (saltpan_\w+)\(", (LIB / "saltpan.h").read_text(), re.MULTILINE)


def whole_library_flash(chip: Chip, profile: str) -> int:
    """Even where the part has too little flash for it."""
    roomy = replace(chip, flash=range(chip.flash.start, max(chip.flash.stop, 64 * KB)))
    path = firmware(
        roomy, profile, LIBRARY, Adapter(includes(LIBRARY) + _NO_CALL), public_functions()
    )
    return load_image(path).flash_bytes
