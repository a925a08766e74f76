"""Reading an ELF file that may be anything."""

import io
import os
import struct

import pytest
from elftools.elf.elffile import ELFFile

import images
from damage import KINDS, damaged
from saltpan import BadFile
from saltpan.binary import frames, inlining, shipped, untrusted
from saltpan.binary.structure import MOST_BYTES

SECTION = dict(
    zip(("name", "type", "flags", "addr", "offset", "size"), range(0, 24, 4), strict=True)
)
SEGMENT = dict(zip(("offset", "vaddr", "paddr", "filesz", "memsz"), range(4, 24, 4), strict=True))


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return images.link(tmp_path_factory.mktemp("sound"), "cortex-m0", "-gz").read_bytes()


def offset_of(data, part, field):
    """`part` is a section's name, a segment's number or a symbol's name."""
    elf = ELFFile(io.BytesIO(data))
    if isinstance(part, int):
        return elf["e_phoff"] + part * elf["e_phentsize"] + SEGMENT[field]
    if not part.startswith("."):
        table = elf.get_section_by_name(".symtab")
        index = [each.name for each in table.iter_symbols()].index(part)
        return table["sh_offset"] + 16 * index + {"name": 0, "value": 4, "size": 8}[field]
    if field == "decompressed":
        assert elf.get_section_by_name(part).compressed
        return elf.get_section_by_name(part)["sh_offset"] + 4
    return elf["e_shoff"] + elf.get_section_index(part) * elf["e_shentsize"] + SECTION[field]


def refusal(folder, data):
    (folder / "a.elf").write_bytes(data)
    with pytest.raises(BadFile, match=r"a\.elf: ") as caught:
        untrusted.read(folder / "a.elf")
    return str(caught.value)


@pytest.mark.parametrize(
    ("part", "field", "value", "cause"),
    [
        (0, "memsz", 2**31, "bytes in the segment at 0x8000000, and the limit is 134,217,728"),
        (0, "filesz", 2**20, "stores more bytes than it has"),
        (0, "offset", 2**30, "cut short or damaged: the segment at 0x8000000"),
        (1, "paddr", 0x8000000, "overlap in the memory that they are loaded into"),
        (".bss", "size", 2**31, "bytes in the section .bss, and the limit"),
        (".text", "size", 2**31, "cut short or damaged: the section .text"),
        (".text", "addr", 0x8000044, "the section .text is not where the segments have it"),
        (".text", "offset", 0, "overlap in the file"),
        (".text", "name", 2**20, "outside its string table"),
        (".data", "type", 8, "has bytes of no section"),
        (".data", "flags", 1, "has bytes of no section"),
        (".bss", "addr", 0x20000100, "is outside its section, .bss"),
        (".symtab", "size", 17, "whole symbols"),
        (".debug_info", "decompressed", 2**31, "once they are decompressed, and the limit"),
        (".debug_info", "decompressed", 0, "is compressed, and has no size"),
        ("exchange", "value", 0x8100001, "the symbol exchange is outside its section, .text"),
    ],
)
def test_damage_is_named(part, field, value, cause, sound, tmp_path):
    data = bytearray(sound)
    struct.pack_into("<I", data, offset_of(sound, part, field), value)
    assert cause in refusal(tmp_path, data)


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (16, 1, "not yet linked"),
        (44, 0xFFFF, "65,535 segments, and the limit is 256"),
        (48, 0xFFFF, "65,535 sections, and the limit is 8,192"),
        (48, 0, "lists no sections"),
    ],
)
def test_a_bad_header_is_named(offset, value, cause, sound, tmp_path):
    data = bytearray(sound)
    struct.pack_into("<H", data, offset, value)
    assert cause in refusal(tmp_path, data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b":00000001FF\r\n", "Intel HEX"),
        (b"!<arch>\n", "list it under `sources`"),
        (b"\0\x10\0\x20", "not an ELF file"),
        (b"\x7fELF\1", "cut short"),
    ],
)
def test_another_kind_of_file_is_named(data, cause, tmp_path):
    assert cause in refusal(tmp_path, data)


def test_a_huge_file_or_a_pipe_is_refused_unread(tmp_path):
    (huge := tmp_path / "huge.elf").touch()
    os.truncate(huge, MOST_BYTES + 1)
    os.mkfifo(pipe := tmp_path / "pipe.elf")
    for path, cause in ((huge, "the limit for an ELF file is 128 MB"), (pipe, "not a regular")):
        with pytest.raises(BadFile, match=cause):
            untrusted.read(path)


def test_stabs_give_the_same_lines_as_dwarf(tmp_path):
    found = []
    for name in ("stabs+", "dwarf-4"):
        (tmp_path / name).mkdir()
        image = shipped.read(images.link(tmp_path / name, "avr", f"-g{name}")).image
        code = range(image.symbols["exchange"], image.symbols["main"], 2)
        found.append([image.line_at(address) for address in code])
    assert found[0] == found[1]
    assert len(set(found[0])) > 5


def read_everything(path):
    """Returns whether the file was accepted."""
    try:
        image = shipped.read(path).image
    except BadFile:
        return False
    frames.compiled_functions(image)
    inlining.copies(path)
    for section in image.sections:
        for address in section.addresses[:200:8] if section.executable else ():
            for text in (image.describe(address), *sum(image.frames_at(address), ())):
                assert text is None or text.isprintable()
    return True


@pytest.mark.parametrize(
    ("target", "flags", "count"),
    [
        ("cortex-m0", "-flto -gdwarf-5 -DKEPT=", 3),
        ("cortex-m0", "-flto -gdwarf-5 -DKEPT=", 60),
        ("cortex-m23", "-gdwarf-5 -O3 -DKEPT=", 60),
        ("cortex-m4", "-gz", 20),
        ("avr", "-gdwarf-2 -O3 -DKEPT=", 20),
        ("avr-328p", "-gstabs+", 20),
    ],
)
@pytest.mark.slow_unless(count=3)
def test_random_damage_is_refused_or_read(target, flags, count, tmp_path):
    data = images.link(tmp_path, target, flags).read_bytes()
    for kind in KINDS:
        # Debugging information has the most ways to go wrong, and is never a reason to refuse.
        copies = damaged(data, kind, count * (4 if kind == "dwarf" else 1), seed=count)
        for number, (damage, copy) in enumerate(copies):
            (path := tmp_path / f"{kind}{number}.elf").write_bytes(copy)
            accepted = read_everything(path)
            assert accepted or kind != "dwarf" or "-gz" in flags, damage
            assert not accepted or kind != "truncation", damage
