"""scripts/mutate: its mutants are what they claim to be, and its verdict can be no."""

import importlib
import itertools
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from gen.core.contracts import CONTRACTS
from ladder_steps import SIZES, WITH_STEPS, step_operation
from saltpan import Error
from saltpan.arch.consumers import consumers
from saltpan.catalog import OPERATIONS, SIZED_KERNELS
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.model.c_call import in_c
from saltpan.model.implementation import LIBRARY
from saltpan.model.operation import Case, Operation
from saltpan.model.signature import Input, Output, Signature
from saltpan.runner.mutants import Mutant, Survivor, mutate
from saltpan.spec._encoding import decode, encode
from saltpan.vectors import found, render
from support import ROOT, giving, probe_code, probe_operation, ready

ADD = OPERATIONS["fe25519_add"]
IN_PLACE = ["x25519_step", "ge25519_double", "ge25519_add", "invert256"]

# AVR's repeated squaring is not a kernel. The first input byte lowers the stack.
WITH_SQUARINGS = replace(LIBRARY, headers=(*LIBRARY.headers, "curve25519/fe25519.h"))
SQUARINGS = Operation(
    "squarings",
    Signature(Input("a", 32, secret=True), Output(32)),
    "uint8_t room[1 + *(const uint8_t *)a];"
    '__asm__ volatile("" : : "r"(room) : "memory");'
    "saltpan_fe25519_squarings((void *)out, (const void *)a, 3);",
    lambda a: encode(pow(decode(a), 2**3, ADD.modulus)),
    list,
    modulus=ADD.modulus,
)

PLAIN_FORMS = {
    "avr": {
        "adc r17, r30": "add r17, r30",
        "rol r3": "lsl r3",
        "sbc r29, r2": "sub r29, r2",
        "cpc r16, r19": "cp r16, r19",
        "sbci r21, 0xa5": "subi r21, 0xa5",
        "ror r18": "lsr r18",
        "brcs probe": "nop",
    },
    "cortex-m0": {
        "adcs r3, r5": "adds r3, r3, r5",
        "sbcs r6, r1": "subs r6, r6, r1",
        "bcc .": ".inst.n 0xbf00",
    },
    "msp430": {
        "addc @r9+, r4": "add @r9+, r4",
        "subc.b #99, 6(r5)": "sub.b #99, 6(r5)",
        "rrc 4(r7)": "rra 4(r7)",
        "jc probe": "nop",
    },
}


@pytest.mark.parametrize("target", PLAIN_FORMS)
def test_a_mutant_is_what_the_assembler_makes_of_the_plain_form(target, tmp_path):
    def built(name, lines):
        code = probe_code(tmp_path / name, "\n".join(lines))
        program = ready(target, code=code).build(probe_operation())
        region = program.layout.code
        return consumers(program), region.start, program.image.contents(region, 0)

    mutants, start, memory = built("with", PLAIN_FORMS[target])
    assert len(mutants) == len(PLAIN_FORMS[target])
    for item in mutants:
        at = item.address - start
        memory[at : at + 2] = item.patch
    assert built("without", PLAIN_FORMS[target].values()) == ((), start, memory)


def test_a_riscv_mutant_gives_0(tmp_path):
    code = probe_code(tmp_path, "lw t4, 0(a1)\nli t5, -1\nsltu t6, t4, t5\nsb t6, 0(a0)\nret")
    operation = giving(probe_operation(), Output(1), alignment=4)
    operation = replace(operation, specification=lambda data: bytes([data[:4] != b"\xff" * 4]))
    fates = []
    for byte in (b"\xff", b"\0"):
        cases = [Case("filled", {"data": byte * 16})]
        [(mutant, fate)] = mutate(ready("riscv32", code=code), [(operation, cases)]).items()
        fates.append((mutant.instruction, fate and fate.seen))
    assert fates == [("sltu", (0,)), ("sltu", None)]


@pytest.mark.parametrize(
    ("target", "profile", "files", "mnemonics"),
    [
        ("avr", "fast", "avr/*_fast.S avr/curves.S", "adc|sbci?|cpc|ro[lr]|brc[cs]|brsh"),
        ("avr", "small", "avr/*_small.S", "adc|sbci?|cpc|ro[lr]|brc[cs]|brsh"),
        ("cortex-m0", "fast", "armv6m/[!t]*.S", "adcs|sbcs|bc[cs]"),
        ("msp430x32", "fast", "msp430/*_mpy32.S", r"addc(?:\.b)?|subc|r[lr]c"),
    ],
)
@pytest.mark.slow_unless(target=["cortex-m0", "msp430x32"])
def test_every_consumer_in_the_source_is_a_mutant(target, profile, files, mnemonics):
    """With no cases, too, none is caught."""
    text = "".join(path.read_text() for each in files.split() for path in (ROOT / "asm").glob(each))
    names = [name for name in CONTRACTS if profile == "fast" or name not in SIZED_KERNELS]
    setup = ready(target, profile)
    kernels = [OPERATIONS[name] for name in names]
    fates = mutate(setup, [(k, []) for k in kernels if setup.in_assembly(k)])
    if (target, profile) == ("avr", "fast"):
        fates |= mutate(ready(target, code=WITH_SQUARINGS), [(SQUARINGS, [])])
    if target.startswith("msp430"):
        setup = ready(target, profile, code=WITH_STEPS)
        fates |= mutate(setup, [(step_operation(setup, bits), []) for bits in SIZES])
    assert len(fates) == len(re.findall(rf"(?m)^ +({mnemonics}) ", text)) > 0
    assert all(fates.values())


@pytest.mark.parametrize("target", ["avr", "cortex-m0", "msp430"])
def test_weak_cases_leave_survivors_and_the_corner_cases_none(target):
    weak = mutate(ready(target), [(ADD, [Case("zero", {"a": bytes(32), "b": bytes(32)})])])
    assert {survivor and survivor.seen for survivor in weak.values()} == {(0,)}
    strong = mutate(ready(target), [(ADD, ADD.corner_cases())])
    assert strong == dict.fromkeys(weak)


def test_a_carry_that_is_seen_but_changes_no_result_survives(tmp_path):
    operation = giving(probe_operation(), Output(0), specification=lambda data: b"")
    code = probe_code(tmp_path, "movw r30, r22\nld r18, Z\nlsr r18\nadc r18, r18\nret")
    cases = [Case("bit", {"data": bytes([bit]) * 16}) for bit in (0, 1)]
    [(mutant, survivor)] = mutate(ready("avr", code=code), [(operation, cases)]).items()
    assert (mutant, survivor.seen) == (Mutant("probe", 6, "adc"), (0, 1))


def test_a_kernel_that_is_wrong_already_catches_nothing():
    wrong = replace(ADD, specification=lambda a, b: b"\x05" * 32)
    with pytest.raises(Error, match="fails corner-1 before any change"):
        mutate(ready("avr"), [(wrong, ADD.corner_cases())])


def test_the_found_cases_catch_what_the_catalogs_miss():
    setup, operation = ready("cortex-m0"), OPERATIONS["fe25519_reduce"]
    assert any(mutate(setup, [(operation, operation.corner_cases())]).values())
    assert set(mutate(setup, [(operation, found.corner_cases(operation))]).values()) == {None}


def test_the_found_files_are_few_and_hold_the_specifications_results():
    paths = sorted(found.FOLDER.iterdir())
    assert paths
    for path in paths:
        cases = found.found_cases(OPERATIONS[path.stem])
        assert 0 < len(cases) <= (24 if path.stem in (*SIZED_KERNELS, *IN_PLACE) else 12)
        assert path.read_text() == render(OPERATIONS, OPERATIONS[path.stem], cases, cases[0].source)


CORES = ["salsa20_core", "chacha20_core"]
FRAMED = ["fe25519_mul", "fe25519_sqr", "sha512_compress", "sha256_compress", *CORES, *IN_PLACE]
ALL_ADDRESSES = ("saltpan_salsa20_core", "saltpan_avr_unpack")
FRAMED_FIELDS = [f"fe{size}_{kind}" for size in (192, 224, 256, 41417) for kind in ("mul", "sqr")]


@pytest.mark.parametrize(
    ("name", "profile"),
    [
        *itertools.product(FRAMED, ["fast", "small"]),
        *itertools.product([*FRAMED_FIELDS, "mul192", "mul224"], ["fast"]),
    ],
)
@pytest.mark.slow_unless(name=["fe25519_mul", "salsa20_core"])
def test_avrs_address_carries_are_right_and_caught_once_the_stack_moves(name, profile):
    """The first input byte lowers the stack, and with it a core's output, or the points."""
    operation = OPERATIONS[name]
    _, call = in_c(operation.call)
    if name in CORES:
        call = f"saltpan_{name}((uint32_t *)room, block);\nharness_copy(out, room, 64);"
    if name in IN_PLACE:
        call = call.replace("out, addend", "out, (void *)(room + 192)")
        size = 256 if name == "invert256" else 192
        call = f"{{ void *out = room;\n{call} }}\nharness_copy(out, room, {size});"
    if name == "ge25519_add":
        call = "harness_copy(room + 192, addend, 128);\n" + call
    least = 320 if name in IN_PLACE else 64
    room = f"uint8_t room[{least} + *(const uint8_t *){operation.inputs[0].name}];\n"
    room += '__asm__ volatile("" : : "r"(room) : "memory");\n'
    cases = [Case("random", arbitrary_inputs(operation, str(index))) for index in range(24)]
    fates = mutate(
        ready("avr", profile),
        [(replace(operation, call=room + call), cases)],
        lambda mutant: mutant.instruction == "sbci" or mutant.function in ALL_ADDRESSES,
    )
    assert fates
    assert not any(fates.values())


@pytest.mark.slow
def test_the_address_carries_of_avrs_squarings_are_right_and_caught():
    cases = [Case("random", arbitrary_inputs(SQUARINGS, str(index))) for index in range(24)]
    fates = mutate(
        ready("avr", code=WITH_SQUARINGS),
        [(SQUARINGS, cases)],
        lambda mutant: mutant.function == "saltpan_fe25519_squarings",
    )
    assert fates
    assert not any(fates.values())


def script(*arguments):
    command = [sys.executable, ROOT / "scripts" / "mutate.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.slow
def test_the_script_takes_targets_and_kernels():
    ready("cortex-m0")
    done = script("fe25519_add", "cortex-m0", "fe25519_sub")
    assert (done.returncode, done.stdout) == (
        0,
        "cortex-m0 fast: caught 32 of 32 mutants, 100.00%\n",
    )
    assert script("cortex-m0", "fe25519_cswap").returncode == 1
    unknown = script("x25519")
    assert (unknown.returncode, "'x25519' is none of avr" in unknown.stderr) == (2, True)


def test_the_script_fails_below_98_percent_and_lists_the_survivors():
    """Alone, the short loop of `small` is mostly pointer arithmetic."""
    ready("avr")
    done = script("avr", "salsa20_core")
    assert done.returncode == 1
    assert re.search(r"avr small: .*, which is below 98%\n", done.stdout)
    assert re.search(r"salsa20_core at 0x\w+, saltpan_salsa20_core\+0x\w+: adc, flag", done.stdout)


@pytest.mark.parametrize(("total", "enough"), [(50, True), (49, False)])
def test_the_limit_is_exact(total, enough):
    fates = {Mutant("f", offset, "adc"): None for offset in range(total)}
    fates[Mutant("f", 0, "adc")] = Survivor("f", 0, (0,))
    assert importlib.import_module("mutate").report("title", fates) == enough
