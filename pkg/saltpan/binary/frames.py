"""Which functions have a prologue that a compiler wrote."""

import contextlib

from saltpan.binary.dwarf import FAILURES, sections_of
from saltpan.binary.image import Image

_COMMON_ENTRY, _CFA_NOP = 0xFFFFFFFF, b"\0"


def compiled_functions(image: Image) -> list[range]:
    """Those that are not from assembly, and whose call frame information describes a frame.

    A naked function has no such description. The image must have addresses of four bytes.
    """
    functions = [function for part in image.parts[1:] for function in compiled_functions(part)]
    with contextlib.suppress(*FAILURES):
        for _, entry in sections_of(image.path).units(".debug_frame"):
            if entry.number(4) != _COMMON_ENTRY:
                start, size = entry.number(4), entry.number(4)
                if entry.data[entry.at :].strip(_CFA_NOP):
                    functions.append(range(start, start + size))
    lines = ((function, image.line_at(function.start)) for function in functions)
    return [function for function, line in lines if line and ".s:" not in line.lower()]
