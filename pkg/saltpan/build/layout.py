"""Reads the layout and the size of a test firmware from its linker symbols and section names.

Those are defined by csrc/firmware/firmware.ld and the start-up code, or by a family's own builder.
Engines never look for them: they get the result.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from saltpan.arch.family import Part
from saltpan.binary.image import Image, Section, load_image
from saltpan.binary.program import Layout, Program

# The functions that a compiler calls of its own accord.
HELPER = re.compile(r"mem(cpy|move|set)|__(aeabi|mspabi)_\w+|__[a-z]+[qhsd]i[234]")
_NOT_IN_FLASH = (".bss", ".ybss", ".noinit")


def region(image: Image, name: str) -> range:
    """The addresses from saltpan_NAME_start up to saltpan_NAME_end."""
    return range(image.symbols[f"saltpan_{name}_start"], image.symbols[f"saltpan_{name}_end"])


def _layout(image: Image, static_buffers: bool) -> Layout:
    def label(name: str) -> int:
        return image.symbols[name] & ~1  # without the Thumb bit

    return Layout(
        flash=region(image, "flash"),
        ram=region(image, "ram"),
        free=region(image, "free"),
        code=region(image, "code"),
        harness=region(image, "harness"),
        entry=label("saltpan_reset"),
        halt=label("saltpan_halt"),
        call=label("saltpan_call"),
        support=region(image, "support"),
        prepared=label("saltpan_prepared") if "saltpan_prepared" in image.symbols else None,
        helpers=tuple(label(name) for name in image.symbols if HELPER.fullmatch(name)),
        static_buffers=static_buffers,
    )


def _own_sections(image: Image) -> list[Section]:
    """The sections of the code under test."""
    return [each for each in image.sections if not each.name.startswith((".harness", ".free"))]


def static_ram_bytes(image: Image) -> int:
    ram = region(image, "ram")
    return sum(len(each.addresses) for each in _own_sections(image) if each.addresses.start in ram)


def firmware_program(path: Path, part: Part, sources: Iterable[Path] = ()) -> Program:
    """Describes a firmware that was linked for the part, from those sources."""
    assert part.chip
    image = load_image(path)
    stored = sum(
        len(each.addresses) for each in _own_sections(image) if each.name not in _NOT_IN_FLASH
    )
    return Program(
        path,
        ",".join([part.chip.model, *part.chip.options]),
        tuple(sources),
        _layout(image, part.family.static_buffers),
        flash_bytes=part.family.flash_bytes(stored),
        static_ram_bytes=static_ram_bytes(image),
    )
