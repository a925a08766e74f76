"""Finds the flash and the RAM of a user's linked image, and room beside it for the harness."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from saltpan._errors import BuildError, TooBig
from saltpan.arch.chip import KB, Chip, size_text
from saltpan.arch.family import Family
from saltpan.binary.image import Section
from saltpan.binary.shipped import Shipped

# Sections that are further apart than this are in different memories.
_FLASH_GAP, _RAM_GAP = KB * KB, 32 * KB
_HARNESS_FLASH, _AMPLE_FLASH = 64 * KB, 8 * KB
# In the firmware, a call's buffers are among the variables or on the stack. Ours get this much.
_BUFFERS = 512
# What linker scripts call the top of the stack.
_STACK_TOPS = ("__stack", "_estack", "__StackTop", "__stack_top", "_stack_top", "_sp")
_USUAL_VARIABLES = (".data", ".bss", ".sdata", ".sbss")


@dataclass(frozen=True)
class Placement:
    # All that is simulated.
    flash: range
    ram: range
    # The image's instructions, in each.
    code: range
    ram_code: range
    # What is left for the harness.
    spare_flash: range
    spare_ram: range
    # The image's own use.
    flash_bytes: int
    ram_bytes: int


def _span(parts: Iterable[range]) -> range:
    listed = list(parts)
    if not listed:
        return range(0)
    return range(min(each.start for each in listed), max(each.stop for each in listed))


def _holds(outer: range, inner: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def _up(address: int, unit: int) -> int:
    return address + -address % unit


def _neighbours(seed: Section, sections: Iterable[Section], gap: int) -> list[Section]:
    """The sections that are joined to the seed, which is one of them, by gaps of at most `gap`."""
    group: list[Section] = []
    end = 0
    for each in sorted(sections, key=lambda each: each.addresses.start):
        if group and each.addresses.start - end > gap:
            if seed in group:
                break
            group = []
        group.append(each)
        end = max(end, each.addresses.stop)
    return group


def _variables(image: Shipped, text: Section, space: range) -> list[Section]:
    """The sections in the RAM that holds .data and .bss."""
    changing = [e for e in image.sections if e.addresses.start in image.changing and e != text]
    usual = [each for each in changing if each.name in _USUAL_VARIABLES]
    for each in usual:
        if not _holds(space, each.addresses):
            raise BuildError(
                f"its {each.name} is at {each.addresses.start:#x}, and RAM can be simulated only"
                f" from {space.start:#x} to {space.stop:#x}: link it for a part with RAM there"
            )
    copied = {each.name for each in image.first_values}
    changing = [each for each in changing if _holds(space, each.addresses)]
    certain = usual or [each for each in changing if not each.data or each.name in copied]
    if not certain:
        return []
    seed = max(certain, key=lambda each: len(each.addresses))
    above = seed.addresses.start > text.addresses.start
    same_side = (e for e in changing if (e.addresses.start > text.addresses.start) == above)
    return _neighbours(seed, same_side, _RAM_GAP)


def _free_bytes(image: Shipped, chip: Chip, end: int, space: range) -> int:
    """The RAM to give the stack and the buffers, after variables that end at `end`."""
    known = [image.image.symbols[name] for name in _STACK_TOPS if name in image.image.symbols]
    # On an AVR the symbol is a 16-bit pointer.
    tops = [top for top in (space.start & ~0xFFFF | each for each in known) if top >= end]
    if chip.ram_is_chosen or not tops:
        return len(chip.ram)
    return min(len(chip.ram), tops[0] - end + _BUFFERS)


def _spare_flash(stored: range, ram: range, space: range, page: int) -> range:
    """The free addresses after the image's flash, or if there are too few, those before it."""
    above = ram.start > stored.start
    start = _up(stored.stop, 4)
    after = range(
        start, min(start + _HARNESS_FLASH, ram.start if above else space.stop, space.stop)
    )
    lowest = max(space.start, stored.start - _HARNESS_FLASH, 0 if above else ram.stop)
    before = range(_up(lowest, max(4, page)), stored.start)
    return after if len(after) >= min(_AMPLE_FLASH, len(before)) else before


def _size(sections: Sequence[Section]) -> int:
    return sum(len(each.addresses) for each in sections)


def place(image: Shipped, family: Family, chip: Chip) -> Placement:
    """Raises BuildError, or TooBig. Sections in any further memory are left out."""
    reach, page = family.reach_for_image(chip), family.page
    code = [
        e for e in image.sections if e.executable and e.data and _holds(reach.flash, e.addresses)
    ]
    if not code:
        raise BuildError(
            f"it has no code between {reach.flash.start:#x} and {reach.flash.stop:#x}, where the"
            f" {chip.name} can have it: list it under the target that it was linked for"
        )
    text = max(code, key=lambda e: (e.addresses.start not in image.changing, len(e.addresses)))
    variables = _variables(image, text, reach.ram)
    used = _span(each.addresses for each in variables)
    others = [
        each
        for each in (*image.sections, *image.first_values)
        if _holds(reach.flash, each.addresses)
        and each.addresses.start not in used
        and (not used or (each.addresses.start < used.start) == (text.addresses.start < used.start))
    ]
    constant = _neighbours(text, others, _FLASH_GAP)
    stored = _span(each.addresses for each in constant)
    if not used:
        start = max(chip.ram.start if page > 1 else 0, reach.ram.start)
        if stored.start - len(chip.ram) < start < stored.stop + _HARNESS_FLASH and page > 1:
            start = _up(stored.stop + _HARNESS_FLASH, page)
        used = range(start, start)
    for what, size, most in (("flash", stored, family.most_flash), ("RAM", used, family.most_ram)):
        if len(size) > most:
            raise BuildError(
                f"it spans {len(size):,} bytes of {what}: the limit is {size_text(most)}"
            )

    above = used.start > stored.start
    ram_start = used.start - used.start % page
    if above and ram_start < stored.stop:
        if not family.runs_from_one_memory:
            raise BuildError(
                f"its variables follow its code in one memory, at {used.start:#x}: link it to run"
                f" from flash, or start the variables at a multiple of {size_text(page)}"
            )
        ram_start = used.start
    free = _up(used.stop, 8)
    stop = _up(free + _free_bytes(image, chip, used.stop, reach.ram), KB if page > 1 else 8)
    stop = min(
        stop, reach.ram.stop, reach.ram.stop if above else stored.start - stored.start % page
    )
    ram = range(ram_start, stop)
    spare = _spare_flash(stored, ram, reach.flash, page)
    if not spare or stop <= free:
        raise TooBig(f"the image leaves no {'RAM' if spare else 'flash'} for saltpan's harness")
    whole = _span([stored, spare])
    flash_stop = min(_up(whole.stop, page), ram.start if above else reach.flash.stop)
    functions = [each.address for each in image.symbols if each.is_code and each.address in used]
    in_ram = (
        e.addresses for e in variables if e.data and any(at in e.addresses for at in functions)
    )
    return Placement(
        flash=range(whole.start - whole.start % page, flash_stop),
        ram=ram,
        code=_span(each.addresses for each in constant if each.executable),
        ram_code=_span(in_ram),
        spare_flash=spare,
        spare_ram=range(free, stop),
        flash_bytes=_size([each for each in constant if each.data]),
        ram_bytes=_size(variables),
    )
