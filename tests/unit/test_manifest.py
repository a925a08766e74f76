"""Reading a manifest: what it means, and what is said of a faulty one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saltpan._errors import BadFile
from saltpan.arch.parts import PARTS
from saltpan.catalog import OPERATIONS
from saltpan.manifest import Known, read_manifest
from saltpan.model.binding import Scratch

WHOLE = """\
name = "mine"
sources = ["mine.c"]
headers = ["mine.h"]
defines = ["SMALL=1"]
targets = ["avr", "cortex-m0"]
prelude = "void randombytes(unsigned char *p, unsigned long long n) { }"

[target.avr]
sources = ["*_avr.S"]
include_dirs = ["more"]
flags = ["-mcall-prologues -Imore"]

[ops]
poly1305 = "my_mac(out, message, message_len, key)"
x25519 = "my_dh(out, scalar, point)"
ed25519_verify = { call = "my_check(signature, public_key, message, message_len)", success = 0 }
secretbox = { body = "f(scratch);", scratch = "64 + 2 * message_len", clobbers = ["key"] }

[[known]]
target = "cortex-m0"
op = "x25519"
kind = "timing"
reason = "libgcc's multiply"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manifest")
    (folder / "more").mkdir()
    for name in ("mine.c", "mine.h", "mul_avr.S", "other.cpp"):
        (folder / name).touch()
    return folder


def read(folder, data):
    (folder / "m.toml").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_manifest(folder / "m.toml", OPERATIONS)


def test_names_in_any_letter_case(folder):
    shouted = WHOLE.replace("64 + 2 * message_len", "0x40 + 2 * MESSAGE_LEN")
    for name in ("sources", "target", "avr", "cortex-m0", "ops", "x25519", "success", "timing"):
        shouted = shouted.replace(name, name.upper()).replace("_AVR.S", "_avr.S")
    assert read(folder, shouted) == read(folder, WHOLE)
    with pytest.raises(BadFile, match="NAME: appears twice"):
        read(folder, WHOLE.replace("\n", '\nNAME = "again"\n', 1))


def test_what_it_means(folder):
    manifest = read(folder, WHOLE)
    assert list(manifest.code) == ["avr", "cortex-m0"]
    assert manifest.known == (Known("cortex-m0", "x25519", "timing", "libgcc's multiply"),)
    avr, arm = manifest.code.values()
    assert avr.sources == (folder / "mine.c", folder / "mul_avr.S")
    assert avr.flags == ("-DSMALL=1", "-mcall-prologues", f"-I{folder / 'more'}")
    assert avr.include_folders == (folder / "more", folder)
    assert (arm.sources, arm.flags, arm.cxx) == ((folder / "mine.c",), ("-DSMALL=1",), False)
    assert (avr.bindings[3].scratch, avr.bindings[3].clobbers) == (
        Scratch(64, (("message", 2),)),
        ("key",),
    )


def test_without_a_version_it_is_version_1(folder):
    assert read(folder, "format = 1\n" + WHOLE) == read(folder, WHOLE)


def test_its_targets_are_those_that_have_sources(folder):
    ops = '[ops]\nx25519 = "f()"\n'
    assert list(read(folder, f'sources = "mine.c"\n{ops}').code) == list(PARTS)
    assert list(read(folder, f'{ops}[target.avr]\nsources = ["mul_avr.S"]').code) == ["avr"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_as_windows_saves_it(folder, encoding):
    assert read(folder, WHOLE.replace("\n", "\r\n").encode(encoding)) == read(folder, WHOLE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('name = "mine"', "name = ", "not valid TOML: Invalid value (at line 1"),
        ('name = "mine"', "name = 5", "name: must be a string, not a whole number"),
        ('name = "mine"', "format = 2", "format: 2 is unknown"),
        ('name = "mine"', 'source = "a"', "source: no such key; did you mean 'sources'?"),
        ('name = "mine"', 'promises = ["speed"]', "promises: 'speed' is unknown"),
        ('name = "mine"', 'language = "rust"', "language: 'rust' is unknown"),
        ('name = "mine"', "watchdog = { cycles = 5 }", "watchdog.function: is missing"),
        ('["mine.c"]', '["absent.c"]', "sources: there is no file"),
        ('["mine.c"]', '["mine.h"]', "mine.h is not a file in .c"),
        ('["mine.c"]', "[3]", "sources: each item must be a string"),
        ('["mine.c"]', '["\\u0000"]', "sources: holds a zero character"),
        ('sources = ["mine.c"]', "", "sources: there are none for cortex-m0"),
        ('["SMALL=1"]', '["-DSMALL"]', "defines: '-DSMALL' is not of the form"),
        ('["avr", "cortex-m0"]', '["cortex-m1"]', "targets: 'cortex-m1' is unknown; did you mean"),
        ('["avr", "cortex-m0"]', "[]", "targets: is empty"),
        ("[target.avr]", "[target.pdp11]", "target.pdp11: no such target"),
        ('["more"]', '["less"]', "target.avr.include_dirs: there is no folder"),
        ("-Imore", "'", "target.avr.flags: No closing quotation"),
        ("poly1305 =", "poly1306 =", "ops.poly1306: no such operation; did you mean 'poly1305'?"),
        ('"my_dh(out, scalar, point)"', '""', "ops.x25519.call: is missing"),
        ('"my_dh(out, scalar, point)"', "7", "ops.x25519: must be a table or a string"),
        ('"my_dh(out, scalar, point)"', '{ call = "f()", rule = "reject-zero" }', "needs a status"),
        (", success = 0", "", "ops.ed25519_verify.success: ed25519_verify can reject"),
        ("success = 0", 'success = "0"', "success: must be a whole number or true or false"),
        ("success = 0", 'success = 0, rule = "fips"', "rule: 'fips' is unknown; choose from libs"),
        ("success = 0", 'success = 0, body = "f();"', "body: takes the place of `call`"),
        ("clobbers", "success = 0, clobbers", "ops.secretbox.body: with `success`, it must set"),
        ("clobbers", 'rule = "x", clobbers', "ops.secretbox.rule: secretbox has only one"),
        ('["key"]', '["seed"]', "ops.secretbox.clobbers: 'seed' is unknown"),
        ("64 + 2 *", "64 - 2 *", "ops.secretbox.scratch: must be a number of bytes"),
        ("64 + 2 *", "999999999 *", "ops.secretbox.scratch: must come to at most"),
        ("[[known]]", "[known]", "known: must be a list of tables"),
        ('op = "x25519"', 'op = "sha512"', "known[1].op: 'sha512' is unknown"),
        ('kind = "timing"', "", "known[1].kind: is missing"),
        ("reason =", "why =", "known[1].why: no such key"),
    ],
)
def test_a_fault_gets_its_key_and_the_cause(folder, old, new, message):
    assert old in WHOLE
    with pytest.raises(BadFile) as caught:
        read(folder, WHOLE.replace(old, new, 1))
    assert str(caught.value).startswith(f"{folder / 'm.toml'}: ")
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "ops: names no operation"),
        (b'\nname = "\x81"', "line 2: damaged or cut off"),
        (b"a = " + b"[" * 100_000, "nested too deeply"),
        (b"#" * 2_000_000, "larger than"),
    ],
    ids=["empty", "no character", "nested", "huge"],
)
def test_a_file_that_is_no_manifest(folder, data, message):
    with pytest.raises(BadFile, match=message):
        read(folder, data)


@settings(max_examples=300)
@given(
    start=st.integers(0, len(WHOLE)),
    cut=st.integers(0, 30),
    junk=st.text('"[]{}=.,\n\\ax1', max_size=4),
)
def test_damage_gives_a_manifest_or_a_message(folder, start, cut, junk):
    try:
        outcome = read(folder, WHOLE[:start] + junk + WHOLE[start + cut :]).operations
    except BadFile as error:
        outcome = "m.toml: " in str(error)
    assert outcome
