"""Whether a user's linked image suits a target, and the flags that its adapter then needs."""

from collections.abc import Sequence
from pathlib import Path

from saltpan._errors import BadFile
from saltpan.arch.family import Part
from saltpan.arch.part_flags import Flags
from saltpan.arch.parts import PARTS, family_of_machine
from saltpan.binary import shipped
from saltpan.build.flags import words
from saltpan.build.prebuilt import architecture


def _require_family(image: shipped.Shipped, part: Part) -> None:
    abi = part.toolchain.abi
    assert abi
    kind = architecture(image.bits, image.big_endian, image.image.machine)
    wanted = architecture(32, abi.big_endian, abi.elf_machine)
    if kind == wanted:
        return
    family = family_of_machine(image.image.machine)
    targets = [name for name, each in PARTS.items() if each.family is family]
    cure = "build the firmware for this target"
    if family and not family.why_no_image and kind == architecture(32, False, image.image.machine):
        cure = "list it under " + " or ".join(f"[target.{name}]" for name in targets)
    raise ValueError(f"was built for {kind}, and this target is {wanted}: {cure}")


def adapter_flags(path: Path, part: Part, flags: Sequence[str]) -> Flags:
    """The flags to add to the manifest's. `part` is the target's own. Raises BadFile."""
    if reason := part.family.why_no_image:
        raise BadFile(f"{part.name} takes no linked image, since {reason}: list `sources` instead")
    assert part.chip
    image = shipped.read(shipped.snapshot(path))
    try:
        _require_family(image, part)
        if image.position_independent:
            raise ValueError("is a shared library or a PIE: link it at fixed addresses")
        if not any(symbol.is_code for symbol in image.symbols):
            raise ValueError(
                "is stripped, so its functions cannot be found: give the file from before `strip`,"
                " or link without -s. That changes no byte of the firmware"
            )
        given = part.flags_that_name_a_part(words(flags))
        return part.family.flags_for_image(part.chip, image.traits, given)
    except ValueError as error:
        raise BadFile(f"{path} {error}") from None
