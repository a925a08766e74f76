"""Damages ELF files, repeatably."""

import io
import random

from elftools.elf.elffile import ELFFile

TABLES = ("header", "segments", "sections", "symbols", "names", "attributes")
KINDS = (*TABLES, "dwarf", "truncation")


def parts(data):
    """Returns, for each kind of damage but truncation, the ranges of the file that it changes."""
    elf = ELFFile(io.BytesIO(data))

    def table(prefix):
        start = elf[f"e_{prefix}off"]
        return [range(start, start + elf[f"e_{prefix}num"] * elf[f"e_{prefix}entsize"])]

    def sections(*prefixes):
        found = (each for each in elf.iter_sections() if each.name.startswith(prefixes))
        return [range(each["sh_offset"], each["sh_offset"] + each["sh_size"]) for each in found]

    return {
        "header": [range(elf["e_ehsize"])],
        "segments": table("ph"),
        "sections": table("sh"),
        "symbols": sections(".symtab"),
        "names": sections(".strtab", ".shstrtab"),
        "attributes": sections(".comment", ".note", ".ARM.attributes", ".riscv.attributes"),
        "dwarf": sections(".debug_", ".stab"),
    }


def damaged(data, kind, count, seed):
    """Yields that many different copies of the file, each with a description of its damage."""
    draw, places = random.Random(f"{seed} {kind}"), parts(data).get(kind)
    while count:
        copy, changes = bytearray(data), []
        if kind == "truncation":
            del copy[draw.randrange(len(data)) :]
            changes.append(f"cut to {len(copy)} bytes")
        for _ in range(draw.choice([1, 1, 2, 8]) if places else 0):
            part = draw.choice([each for each in places if each])
            at = draw.choice(part)
            flipped = bytes([copy[at] ^ 1 << draw.randrange(8)])
            new = draw.choice([flipped, flipped, draw.randbytes(4), bytes(4), b"\xff" * 4])
            new = new[: part.stop - at]
            copy[at : at + len(new)] = new
            changes.append(f"{new.hex()} at {at:#x}")
        if copy != data:
            count -= 1
            yield f"{kind}: {', '.join(changes)}", bytes(copy)
