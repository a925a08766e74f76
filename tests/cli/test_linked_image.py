"""A manifest's `elf`: every check runs inside the image, and nothing else stands in for it."""

import json
import subprocess
import sys

import pytest
from elftools.elf.elffile import ELFFile

from forked import saltpan_command
from images import BUILDS, CALL, line_of, link, manifest
from own_code import check
from saltpan import open_target
from saltpan._errors import BadFile, BuildError
from saltpan._sources import RUNTIME
from saltpan.catalog import OPERATIONS
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.manifest import read_manifest
from saltpan.spec import poly1305
from support import SPECIMENS

slow = pytest.mark.slow
FAMILIES = ("avr-328p", "cortex-m0", "msp430", "riscv32")
# For each define: the kind of finding, words of its message, and the mark on its line.
FAULTS = {
    "WRONG": ("wrong-result", "", None),
    "BRANCH": ("timing", "branch", "branch"),
    "LOOKUP": ("timing", "address", "lookup"),
    "OVERRUN": ("memory", "wrote to", "overrun"),
    "UNINITIALISED": ("memory", "uninitialised", None),
    "LEFTOVER": ("memory", "left on the stack", None),
    "DEEP": ("memory", "stack", None),
    "CLOBBER": ("abi", "was not restored", None),
    "BELOW_STACK": ("abi", "with interrupts", None),
    "HANG": ("hang", "still running", None),
    "TOUCH": ("crash", "a peripheral that saltpan does not simulate", "touch"),
}


def built(path, target):
    code = read_manifest(path, OPERATIONS).for_target(target)
    return Setup.of(target, code=code).build(OPERATIONS["fe25519_cswap"])


def words(checked):
    return " ".join(checked.text.split())


@slow
@pytest.mark.parametrize("target", BUILDS)
def test_a_sound_image_passes(tmp_path, target):
    link(tmp_path, target)
    checked = check(manifest(tmp_path, target), target)
    assert checked.status == 0, checked.text
    assert "firmware.elf, SHA-256" in json.dumps(checked.report)


@pytest.mark.parametrize(
    ("target", "fault"),
    [
        pytest.param(target, fault, marks=() if (target, fault) == ("avr-328p", "BRANCH") else slow)
        for target in FAMILIES
        for fault in FAULTS
    ],
)
def test_a_planted_fault_is_caught_on_the_images_own_line(tmp_path, target, fault):
    kind, said, mark = FAULTS[fault]
    link(tmp_path, target, f"-D{fault}")
    path = manifest(tmp_path, target, 'promises = ["wipe"]' * (fault == "LEFTOVER"))
    checked = check(path, target, "--max-cycles", 100_000)
    assert checked.status == 1, checked.text
    found = [each["message"] for each in checked.report["findings"] if each["kind"] == kind]
    assert any(said in each and (not mark or line_of(mark) in each) for each in found), checked.text


@slow
@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m4", "msp430", "riscv32"])
def test_a_function_in_ram_is_run_and_checked(tmp_path, target):
    link(tmp_path, target, "-DIN_RAM")
    checked = check(manifest(tmp_path, target), target)
    assert checked.status == 0, checked.text
    link(tmp_path, target, "-DIN_RAM -DLOOKUP")
    assert line_of("lookup") in check(manifest(tmp_path, target), target).messages


@slow
def test_an_image_may_have_one_memory(tmp_path):
    def one(text):
        return text.replace("> sram AT > rom", "> rom").replace("> sram", "> rom")

    link(tmp_path, "riscv32", script=one)
    checked = check(manifest(tmp_path, "riscv32"), "riscv32")
    assert checked.status == 0, checked.text


@slow
@pytest.mark.parametrize(("target", "filler"), [("avr-328p", 32400), ("msp430", 32700)])
def test_an_image_may_fill_its_flash(tmp_path, target, filler):
    link(tmp_path, target, f"-DFILLER={filler}", lambda text: text.replace("0x4000", "0x7e00"))
    checked = check(manifest(tmp_path, target), target)
    assert checked.status == 0, checked.text


@slow
@pytest.mark.parametrize("target", ["avr-328p", "cortex-m0"])
def test_the_simulated_flash_holds_the_images_bytes_and_follows_a_rebuild(tmp_path, target):
    seen = set()
    for flags in ("", "-DWRONG"):
        path = link(tmp_path, target, flags)
        program = built(manifest(tmp_path, target), target)
        with path.open("rb") as file:
            stored = [each for each in ELFFile(file).iter_segments("PT_LOAD") if each["p_filesz"]]
            for segment in stored:
                place = range(segment["p_paddr"], segment["p_paddr"] + segment["p_filesz"])
                assert program.image.contents(place, 0) == segment.data()
                assert not set(place) & set(program.layout.harness)
            assert program.flash_bytes == sum(each["p_filesz"] for each in stored)
        seen.add(program.shipped.read_bytes())
        assert path.read_bytes() in seen
    assert len(seen) == 2


@slow
def test_constructors_do_not_run_but_prepare_does(tmp_path):
    link(tmp_path, "cortex-m0", "-DCONSTRUCTOR")
    checked = check(manifest(tmp_path, "cortex-m0"), "cortex-m0")
    assert checked.status == 1
    assert "`prepare`" in checked.messages
    call = 'fe25519_cswap = { prepare = "set_up();", call = "exchange(out, a, b, *swap)" }'
    checked = check(manifest(tmp_path, "cortex-m0", call=call), "cortex-m0")
    assert checked.status == 0, checked.text
    assert "Constructors on cortex-m0: the image's did not run" in words(checked)


@slow
def test_an_inlined_copy_is_reported_as_not_checked(tmp_path):
    link(tmp_path, "avr-328p", "-flto -DKEPT=__attribute__((used,always_inline)) -w")
    remarks = dict(built(manifest(tmp_path, "avr-328p"), "avr-328p").remarks)
    assert remarks["Other copies of exchange"] == "not checked (inlined in main)"


@pytest.mark.parametrize(
    ("flags", "top", "call", "said"),
    [
        ("-flto -DKEPT=", "", CALL, "it was inlined into main. Keep it"),
        ("-flto -DTWICE -DKEPT=__attribute__((noinline))", "", CALL, "only as exchange.constprop"),
        ("", "", CALL.replace("exchange", "exchange_inline"), "exchange_inline is defined in a he"),
        ("", "", 'fe25519_cswap.body = "EXCHANGE_BY_MACRO(out, a, b, *swap)"', "uses no function"),
        ("", 'prelude = "void set_up(void) {}"', CALL.replace('"e', '"set_up(), e'), "prelude's"),
        ("", 'watchdog = { function = "kick", cycles = 9 }', CALL, "has no kick"),
        ("-xc++", "", CALL, 'set language = "c\\+\\+"'),
    ],
)
def test_what_is_not_the_images_function_is_refused(tmp_path, flags, top, call, said):
    link(tmp_path, "avr-328p", flags)
    with pytest.raises(BuildError, match=said):
        built(manifest(tmp_path, "avr-328p", top, call), "avr-328p")


@slow
def test_a_static_function_is_found_unless_there_are_two(tmp_path):
    static = "-DKEPT=__attribute__((used,noinline))static"
    link(tmp_path, "avr-328p", static)
    path = manifest(tmp_path, "avr-328p")
    assert "Local function exchange" in dict(built(path, "avr-328p").remarks)
    (tmp_path / "other.c").write_text("__attribute__((used)) static void exchange(void) {}\n")
    link(tmp_path, "avr-328p", f"{static} other.c")
    with pytest.raises(BuildError, match=r"2 static symbols named exchange .*other\.c:1"):
        built(path, "avr-328p")


@pytest.mark.parametrize(
    ("made_for", "target", "said"),
    [
        ("avr", "cortex-m0", r"built for AVR, and this target is Arm: list it under \[target.avr"),
        ("avr", "avr-328p", r"is for the atmega2560.*list it under \[target.avr\]"),
        ("cortex-m4", "cortex-m0", r"is for Armv7E-M.*list it under \[target.cortex-m4\]"),
        ("cortex-m3", "cortex-m4", r"is for Armv7-M.*list it under \[target.cortex-m3\]"),
        ("avr", "host", "host takes no linked image, since"),
        ("avr", "mips", "takes no linked image, since"),
    ],
)
def test_an_image_for_another_chip_is_refused(tmp_path, made_for, target, said):
    link(tmp_path, made_for)
    with pytest.raises(BadFile, match=said):
        read_manifest(manifest(tmp_path, target), OPERATIONS)


@slow
def test_a_stripped_image_and_options_for_a_compiler_are_refused(tmp_path):
    image, path = link(tmp_path, "avr-328p"), manifest(tmp_path, "avr-328p")
    done = saltpan_command("check", "--impl", path, "--opt", "2")
    assert done.returncode == 2
    assert "--opt cannot change" in done.stderr
    subprocess.run(["avr-strip", image], check=True)
    with pytest.raises(BadFile, match="is stripped"):
        read_manifest(path, OPERATIONS)


@slow
def test_bench_and_run_use_the_image(tmp_path):
    link(tmp_path, "cortex-m0")
    options = ("--impl", manifest(tmp_path, "cortex-m0"), "-t", "cortex-m0")
    done = saltpan_command("bench", *options, "fe25519_cswap", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "those of all of firmware.elf" in done.stdout
    inputs = (f"a={'11' * 32}", f"b={'22' * 32}", "swap=01")
    done = saltpan_command("run", "fe25519_cswap", *inputs, *options)
    assert "22" * 32 + "11" * 32 in done.stdout, done.stderr


@slow
@pytest.mark.parametrize("target", ["avr-328p", "cortex-m0"])
def test_long_messages_and_python_use_the_image(tmp_path, target):
    libc = f"-ffreestanding -I{RUNTIME / 'include'} {RUNTIME / 'runtime.c'} -lgcc"
    flags = "-DNEAR_TABLE" if target == "avr-328p" else libc
    link(tmp_path, target, f"{SPECIMENS / 'faults' / 'mac.c'} {flags}")
    prototype = 'prelude = "void mac(uint8_t *, const uint8_t *, size_t, const uint8_t *);"'
    path = manifest(tmp_path, target, prototype, 'poly1305 = "mac(out, message, message_len, key)"')
    message, key = bytes(range(250)) * 40, bytes(range(32))
    with open_target(target, impl=path) as chip:
        chip.assert_agrees("poly1305", message=message[:99], key=key)
    code = read_manifest(path, OPERATIONS).for_target(target)
    with Session(Setup.of(target, code=code).stretched()) as session:
        outcome = session.run(OPERATIONS["poly1305"], {"message": message, "key": key})
    assert outcome.output == poly1305(key, message)


@slow
def test_pytest_calls_a_static_cxx_function_in_the_image(tmp_path):
    link(tmp_path, "avr-328p", "-xc++ -flto -DKEPT=__attribute__((used,noinline))static")
    manifest(tmp_path, "avr-328p", 'language = "c++"')
    (tmp_path / "test_mine.py").write_text(
        "def test_swap(saltpan_target):\n"
        "    a, b = bytes(32), bytes(range(32))\n"
        "    saltpan_target.assert_agrees('fe25519_cswap', a=a, b=b, swap=bytes([1]))\n"
    )
    options = ["--saltpan-impl", "mine.toml", "--saltpan-target", "avr-328p"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert "1 passed" in done.stdout, done.stdout
