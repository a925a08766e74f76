"""Damaged images, through `saltpan check`: never a traceback, a hang or a false pass.

An ELF file has no checksum, and much of it is never loaded or read, so some damage cannot be seen
and does no harm. A pass is false if the image has a fault, or if the damage changed the chip, a
function's address, or a byte of a function or a variable. Changed code is simply other code.
`saltpan_command` fails on a traceback, and ends a run that hangs.
"""

import io
import itertools

import pytest
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

import images
from damage import KINDS, TABLES, damaged
from forked import saltpan_command

SEED, COPIES = 1, 3
# GCC's and clang's, with DWARF 2, 4 and 5.
IMAGES = {"avr-328p": "-gdwarf-2", "cortex-m0": "-flto -gdwarf-5", "msp430": ""}
USED = ("exchange", "half", "zero")


def checked(folder, target, data):
    (folder / "firmware.elf").write_bytes(data)
    arguments = ["--impl", images.manifest(folder, target), "--seed", 1, "--cases", 1]
    done = saltpan_command("check", *arguments, "--max-cycles", 50_000, operation="fe25519_cswap")
    assert done.returncode in (0, 1, 2), done.stderr
    return done.returncode, done.stdout + done.stderr


def places_in(data):
    table = ELFFile(io.BytesIO(data)).get_section_by_name(".symtab")
    found = (each for each in table.iter_symbols() if each.name in USED)
    return [(each["st_value"] & ~(each.name == "exchange"), each["st_size"]) for each in found]


def relied_on(data, places):
    """The chip, the function's address, and the memory at those places."""
    elf = ELFFile(io.BytesIO(data))
    (table,) = elf.iter_sections("SHT_SYMTAB")
    memory = [
        section.data()[address - section["sh_addr"] :][:size]
        for address, size in places
        for section in elf.iter_sections()
        if section["sh_flags"] & SH_FLAGS.SHF_ALLOC
        and 0 <= address - section["sh_addr"] < section["sh_size"]
    ]
    entries = {each["st_value"] & ~1 for each in table.get_symbol_by_name("exchange")}
    return elf["e_machine"], elf.elfclass, elf.little_endian, entries, memory


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("target", IMAGES)
def test_damage_never_hides_a_fault(target, kind, tmp_path):
    data = images.link(tmp_path, target, f"{IMAGES[target]} -DBRANCH").read_bytes()
    for damage, copy in damaged(data, kind, COPIES, SEED):
        status, text = checked(tmp_path, target, copy)
        assert status, damage
        if kind == "dwarf":
            assert "a branch depends on a secret" in text, damage
        if kind == "truncation":
            assert (status, "firmware.elf" in text) == (2, True), damage


@pytest.mark.parametrize("target", IMAGES)
def test_a_sound_function_passes_only_if_it_is_untouched(target, tmp_path):
    data = images.link(tmp_path, target, IMAGES[target]).read_bytes()
    places, statuses = places_in(data), set()
    assert len(places) == len(USED)
    assert checked(tmp_path, target, data)[0] == 0
    for kind in TABLES:
        # Of many copies, only those with harmful damage are worth a check.
        copies = damaged(data, kind, 40 * COPIES, SEED)
        harmful = (each for each in copies if is_harmful(data, each[1], places))
        for damage, copy in itertools.islice(harmful, 2 * COPIES):
            statuses.add(status := checked(tmp_path, target, copy)[0])
            assert status, damage
    assert 2 in statuses


def is_harmful(data, copy, places):
    """Damage that pyelftools cannot read past counts as harmful."""
    try:
        return relied_on(copy, places) != relied_on(data, places)
    except Exception:
        return True
