"""A link that holds every function of the C API."""

import re
from dataclasses import replace

from saltpan._sources import LIB
from saltpan.engines.image import load_image
from saltpan.targets.adapter import Adapter, includes
from saltpan.targets.architectures import MSP430
from saltpan.targets.build import firmware
from saltpan.targets.chips import KB, Chip, memory
from saltpan.targets.implementation import LIBRARY

_NO_CALL = "HARNESS_ENTRY void saltpan_call(void)\n{\n}\n"


def public_functions() -> list[str]:
    return re.findall(r"^\w+ (saltpan_\w+)\(", (LIB / "saltpan.h").read_text(), re.MULTILINE)


def whole_library_flash(chip: Chip, profile: str) -> int:
    """Even where the part has too little flash for it."""
    flash, ram = memory(chip.flash.start, max(len(chip.flash), 256 * KB)), chip.ram
    if chip.architecture == MSP430:
        flash, ram = range(0x400, chip.flash.stop), range(0x200, 0x400)
    roomy = replace(chip, flash=flash, ram=ram)
    glue = Adapter(includes(LIBRARY) + _NO_CALL)
    return load_image(firmware(roomy, profile, LIBRARY, glue, public_functions()).path).flash_bytes
