"""`saltpan prove`: its three endings, and users' kernels through a manifest."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from products import ASSEMBLY, in_assembly
from saltpan._sources import ASM, LIB
from saltpan.catalog import OPERATIONS
from saltpan.cli.main import main
from saltpan.manifest import read_manifest
from saltpan.prove.decide import Proved
from saltpan.prove.solver import Z3
from saltpan.runner import proofs
from support import SPECIMENS, ready, saltpan_command

PROTOTYPE = "void product(void *, const void *, const void *);"
# The widest limb whose product the compiler makes without a branch, and a type of twice its size.
LIMBS = {"avr": 8, "cortex-m0": 16, "cortex-m4": 32, "msp430": 16, "riscv32": 32}


def manifest(folder, source, ops, name="mine.S", prelude=PROTOTYPE, more=""):
    (folder / name).write_text(source)
    text = f'sources = ["{name}"]\nprelude = """{prelude}"""\n{more}\n[ops]\n{ops}\n'
    (folder / "mine.toml").write_text(text)
    return ["--impl", str(folder / "mine.toml")]


def prove(folder, target, *arguments):
    """Returns the exit status, the output and the JSON report."""
    ready(target)
    report = folder / "report.json"
    done = CliRunner().invoke(
        main, ["prove", "--seconds", "25", "-t", target, *arguments, "--json", str(report)]
    )
    assert done.exception is None or isinstance(done.exception, SystemExit), done.exception
    return done.exit_code, done.output, json.loads(report.read_text()) if report.exists() else None


def assert_ends(folder, target, arguments, result, words=""):
    status, output, report = prove(folder, target, *arguments)
    assert [each["result"] for each in report["proofs"]] == [result], output
    assert (status, report["passed"]) == ((0, True) if result == "proved" else (1, False))
    assert words in output
    assert len(report["findings"]) == (result == "refuted")
    return report


def test_a_kernel_of_the_library(tmp_path):
    statement = "out = a + b (mod 2^255 - 19)"
    report = assert_ends(tmp_path, "cortex-m0", ["fe25519_add"], "proved", "Passed: 1 proved.")
    [proof] = report["proofs"]
    assert (report["format"], proof["statement"], proof["overlaps"]) == (1, statement, ["a", "b"])


@pytest.mark.slow_unless(target="cortex-m4", method="columns", result="refuted")
@pytest.mark.parametrize("method", ["rows", "columns"])
@pytest.mark.parametrize("target", ASSEMBLY)
@pytest.mark.parametrize("result", ["proved", "refuted"])
def test_a_users_assembly(tmp_path, target, method, result):
    source = in_assembly(target, method, 32, drops_a_carry=result == "refuted")
    assert_ends(
        tmp_path, target, manifest(tmp_path, source, 'mul256 = "product(out, a, b)"'), result
    )


@pytest.mark.slow
@pytest.mark.parametrize("target", ASSEMBLY)
def test_a_lost_carry_is_refuted_without_the_corner_cases(tmp_path, target, monkeypatch):
    monkeypatch.setattr(proofs, "corner_cases", lambda _: [])
    source = in_assembly(target, "columns", 16, drops_a_carry=True)
    _, path = manifest(tmp_path, source, 'mul128 = "product(out, a, b)"')
    setup = ready(target, code=read_manifest(Path(path), OPERATIONS).for_target(target))
    assert proofs.attempt(setup, OPERATIONS["mul128"]).ending is proofs.Ending.REFUTED


def test_no_proof_outweighs_a_corner_case_that_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(proofs, "sampled_counterexamples", lambda _: iter(()))
    monkeypatch.setattr(proofs, "decide", lambda *_: Proved(0))
    source = in_assembly("cortex-m4", "columns", 32, drops_a_carry=True)
    _, path = manifest(tmp_path, source, 'mul256 = "product(out, a, b)"')
    setup = ready("cortex-m4", code=read_manifest(Path(path), OPERATIONS).for_target("cortex-m4"))
    assert proofs.attempt(setup, OPERATIONS["mul256"]).ending is proofs.Ending.REFUTED


def in_c(folder, target, method, drops_a_carry=False):
    bits, drop = LIMBS[target], int(drops_a_carry)
    defines = ["BYTES=16", f"LIMB=uint{bits}_t", f"WIDE=uint{2 * bits}_t", f"DROP={drop}"]
    source, ops = (SPECIMENS / "products.c").read_text(), 'mul128 = "product(out, a, b)"'
    more = f"defines = {[*defines, f'{method}=product']}"
    return manifest(folder, source, ops, "mine.c", more=more)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["rows", "columns"])
@pytest.mark.parametrize("target", LIMBS)
@pytest.mark.parametrize("result", ["proved", "refuted"])
def test_a_users_c(tmp_path, target, method, result):
    assert_ends(tmp_path, target, in_c(tmp_path, target, method, result == "refuted"), result)


@pytest.mark.slow
@pytest.mark.parametrize(
    "build", ["cortex-m4", "cortex-m4 --opt 0", "cortex-m4 --cc clang --opt 2", "riscv32"]
)
@pytest.mark.parametrize("result", ["proved", "refuted"])
def test_carries_that_c_finds_by_comparison(tmp_path, build, result):
    target, *options = build.split()
    arguments = in_c(tmp_path, target, "comba", result == "refuted")
    assert_ends(tmp_path, target, [*arguments, *options], result)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "result", "words"),
    [
        ("mine(out + 32, a, b); memset(out, 0, 32);", "proved", "out = a * b / 2^256"),
        ("mine(out, a, b); memset(out + 32, 0, 32);", "refuted", ""),
        ("mine(out, a, b);", "not decided", "memset(out+32,0,32)"),
    ],
)
def test_the_half_of_the_output_tells_montgomery_form(tmp_path, body, result, words):
    """The library's product stands in for a user's."""
    source = f'#define saltpan_fe256_mul mine\n#include "{ASM / "saltpan.S"}"\n'
    prelude = "#include <string.h>\n" + PROTOTYPE.replace("product", "mine")
    ops, more = f'fe256_mul = {{ body = "{body}" }}', f"include_dirs = {[str(LIB), str(ASM)]}"
    arguments = manifest(tmp_path, source, ops, prelude=prelude, more=more)
    assert_ends(tmp_path, "cortex-m4", arguments, result, words)


@pytest.mark.slow
def test_the_command_of_a_refutation_repeats_it(tmp_path):
    source = in_assembly("riscv32", "rows", 16, drops_a_carry=True)
    arguments = manifest(tmp_path, source, 'mul128 = "product(out, a, b)"')
    [finding] = assert_ends(tmp_path, "riscv32", arguments, "refuted", "saltpan run")["findings"]
    done = saltpan_command(*shlex.split(finding["repeat"][0])[1:])
    assert (done.returncode, done.stdout.strip()) == (1, finding["actual"])


# It is wrong only if a's first word is this one, which no random or corner case has.
RARE = "ldr r3, [r1]; ldr r12, =0x1234567; cmp r3, r12; it eq; moveq r2, r1"
RIGHT = in_assembly("cortex-m4", "rows", 8)
WRONG = RIGHT.replace("product:", f"product: {RARE}")
BRANCHING = RIGHT.replace("product:", "product: ldr r3, [r1]; cbz r3, 1f; nop; 1:")
CALL = '"product(out, a, b)"'
OTHER = RIGHT.replace("product", "other")
BOTH = PROTOTYPE + PROTOTYPE.replace("product", "other")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "call", "prelude", "words"),
    [
        (BRANCHING, CALL, PROTOTYPE, "a branch depends on an operand"),
        (WRONG + OTHER, '{ body = "product(out, a, b); other(out, a, b);" }', BOTH, "must be"),
        (WRONG + OTHER, '"product(out, a, b), other(out, a, b)"', BOTH, "must be"),
        (RIGHT, '{ body = "if (a[0] != 77) product(out, a, b);" }', PROTOTYPE, "must be"),
        (RIGHT, '{ prepare = "a[0] |= a[1] == 77;", call = ' + CALL + " }", PROTOTYPE, "must be"),
        (RIGHT, '"product(out, a, a)"', PROTOTYPE, "must be"),
        (RIGHT + OTHER, CALL, BOTH + "\n#define product other\n", "product is a macro"),
        (
            OTHER,
            CALL,
            BOTH + "void product(void *o, const void *a, const void *b) { other(o, a, b); }",
            "in the prelude",
        ),
    ],
    ids=lambda value: value[:24] if len(value) < 80 else "",
)
def test_what_is_not_decided(tmp_path, source, call, prelude, words):
    arguments = manifest(tmp_path, source, f"mul64 = {call}", prelude=prelude)
    report = assert_ends(tmp_path, "cortex-m4", arguments, "not decided", words)
    assert report["proofs"][0]["statement"] is None


@pytest.mark.slow
def test_a_fault_that_no_case_shows_is_not_proved(tmp_path):
    status, _, report = prove(tmp_path, "cortex-m4", *manifest(tmp_path, WRONG, f"mul64 = {CALL}"))
    assert status == 1
    assert report["proofs"][0]["result"] in ("refuted", "not decided")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "call", "result"),
    [
        (
            "mov r3, r0; mov r0, r2; mov r2, r3",
            "product((void *)b, (a), (uint32_t *) out)",
            "proved",
        ),
        ("mov r8, r0", "product(out, a, b)", "refuted"),
        ("str r0, [r0, #16]", "product(out, a, b)", "refuted"),
    ],
)
def test_the_calling_convention(tmp_path, first, call, result):
    source = RIGHT.replace("product:", f"product: {first}")
    prelude = "void product(void *, void *, void *);"
    arguments = manifest(tmp_path, source, f'mul64 = "{call}"', prelude=prelude)
    assert_ends(tmp_path, "cortex-m4", arguments, result)


@pytest.mark.parametrize(
    ("target", "kernel", "words"),
    [("host", "mul256", "does not know this CPU"), ("avr", "sha256_compress", "polynomial")],
)
def test_what_the_prover_cannot_state_is_not_decided(tmp_path, target, kernel, words):
    assert_ends(tmp_path, target, [kernel], "not decided", words)


def test_a_users_kernel_that_works_in_place_is_not_decided(tmp_path):
    arguments = manifest(tmp_path, "", 'fe25519_cswap = "product(a, b, swap)"')
    assert_ends(tmp_path, "avr", arguments, "not decided", "writes `out`")


def test_a_run_that_proves_nothing_fails(tmp_path):
    arguments = manifest(tmp_path, "", 'sha512 = "hash(out, message, message_len)"')
    status, output, report = prove(tmp_path, "avr", *arguments)
    assert (status, report["passed"]) == (1, False)
    assert "nothing was proved" in output


def test_a_whole_operation_is_refused(tmp_path):
    status, output, _ = prove(tmp_path, "avr", "x25519")
    assert status == 2
    assert "only a kernel can be proved" in output


def test_without_the_solver(tmp_path, monkeypatch):
    monkeypatch.setattr(Z3, "version", lambda: None)
    status, output, _ = prove(tmp_path, "avr", "mul256")
    assert status == 3
    assert "saltpan[prove]" in output
