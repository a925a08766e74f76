"""Explains why the code in a user's linked image used an address at which nothing is simulated."""

import re

from saltpan.arch.chip import DATA_SPACE
from saltpan.binary import shipped
from saltpan.binary.program import Program

_ACCESS = re.compile(r"(read from|wrote to|jumped to) (0x[0-9a-f]+), (outside RAM|where )")
_BEFORE_SET_UP = (
    "The image's start-up code and main() did not run, so this may be a pointer that they set."
    " Call what sets it in the operation's `prepare`"
)
# Below this, an address on a 32-bit chip is a null pointer with an offset.
_NEAR_NULL = 0x1000


def cause(program: Program, message: str) -> str | None:
    """A sentence to go after a fault's message, if that is about such an address."""
    if not program.shipped or not (found := _ACCESS.match(message)):
        return None
    layout, address = program.layout, int(found[2], 16)
    jumped, narrow = found[1] == "jumped to", layout.ram.stop <= 0x10000
    if not jumped and layout.ram.start & ~0xFFFF == DATA_SPACE:
        address, narrow = DATA_SPACE | address, True
    if address & 0xFFFF < 0x10 if narrow else address < _NEAR_NULL:
        return _BEFORE_SET_UP
    for section in shipped.read(program.shipped).sections:
        if address in section.addresses:
            if address in layout.flash:
                return f"That is in {section.name}, which is simulated as read-only flash"
            return (
                f"That is in the section {section.name}, and only the memories that hold .text and"
                " .data are simulated: link what this function uses into those"
            )
    if jumped:
        return "The image has no code there. If it is in the chip's ROM, link a copy into the image"
    return (
        "The image has no memory there: it is a peripheral that saltpan does not simulate, or a"
        " stray pointer. Name a function that only computes, and pass it what it would get from the"
        " hardware"
    )
