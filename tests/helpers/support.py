"""Helpers that several test modules use."""

import ctypes.util
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from saltpan import vectors
from saltpan._sources import ASM, LIB
from saltpan.arch.parts import PARTS
from saltpan.catalog import OPERATIONS
from saltpan.catalog.common import references
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.checks.results import check_results
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup, Variant
from saltpan.model.binding import Binding
from saltpan.model.call import Call
from saltpan.model.conditions import Conditions
from saltpan.model.implementation import LIBRARY, Implementation
from saltpan.model.operation import Operation
from saltpan.model.signature import SHORT_MESSAGE, Input, Output, Signature

ROOT = Path(__file__).resolve().parents[2]
SPECIMENS = ROOT / "tests" / "specimens"
WITH_C = {name: part for name, part in PARTS.items() if not part.family.builder}
PICS = [name for name in PARTS if name not in WITH_C]
# The targets that run C and count cycles, except the Cortex-M0+, whose code is the Cortex-M0's.
CHIPS = [name for name, part in WITH_C.items() if part.has_cycle_model and "plus" not in name]
# The targets that only QEMU runs. They have no assembly and no cycle counts.
EMULATED = ["mips"]
SMALL = [(target, "small") for target in ("avr", "avr-328p", "cortex-m0", "msp430x16")]
# Each target and profile whose build uses assembly.
TUNED = [*((target, "fast") for target in CHIPS), *SMALL]
# The first X25519 vector of RFC 7748.
RFC = vectors.known_answers(OPERATIONS)["x25519"][0]


def marked(target, *values):
    """Returns a test parameter, marked to run under the sanitizers if its target is the host.

    The Armv8-M parts run the kernels and the engines of others, so they are left to the slow tier.
    """
    marks = {"host": "host", "cortex-m23": "slow", "cortex-m33": "slow"}
    mark = [getattr(pytest.mark, marks[target])] if target in marks else []
    return pytest.param(target, *values, marks=mark)


# Each target and engine that can run C.
EVERY_ENGINE = [marked(name, engine) for name, part in WITH_C.items() for engine in part.engines]


def _skip_if_missing(reason):
    """If `reason` says that something is missing, skips the test, or in CI fails it."""
    if reason:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def ready(target, profile="fast", engine=None, max_cycles=None, code=LIBRARY, **variant):
    """Returns the Setup. If one of its tools is missing, the test is skipped, or fails in CI."""
    setup = Setup.of(target, profile, engine, max_cycles, code, Variant(**variant))
    _skip_if_missing(setup.missing() or setup.why_results_only())
    return setup


def specimen(target, engine, file, fault):
    """Returns a Setup for a file of tests/specimens, built with the macro `fault` defined."""
    code = Implementation((SPECIMENS / file,), flags=(f"-D{fault}",))
    return ready(target, engine=engine, max_cycles=100_000, code=code)


def need_references(operation):
    for reference in operation.references.values():
        _skip_if_missing(references.missing(reference))


def need_program(name):
    _skip_if_missing(None if shutil.which(name) else f"{name} is missing")


def need_system_libsodium():
    _skip_if_missing(None if ctypes.util.find_library("sodium") else "libsodium-dev is missing")


def need_every_tool():
    for name, part in PARTS.items():
        for engine in part.engines:
            ready(name, engine=engine)
    need_references(OPERATIONS["hsalsa20"])


def assert_right(session, operation, cases):
    """Asserts that there are cases, and that each was compared and gave the right result."""
    tally = check_results(session, operation, cases)
    assert not tally.findings
    assert tally.compared == len(cases) > 0


def stack_depends_on_the_secret(setup, operation, length=SHORT_MESSAGE):
    """Returns whether two sets of inputs leave different bytes on the stack or in the registers.

    On an engine that counts cycles, an interrupt handler also pushes every register.
    """
    left, conditions = set(), Conditions(saves_context=setup.kind.counts)
    # Lengths are public, so both sets have the same.
    lengths = operation.signature.lengths(arbitrary_inputs(operation, "a", length))
    with Session(setup) as session:
        for label in "ab":
            run = session.run(operation, arbitrary_inputs(operation, label, lengths), conditions)
            assert run.stack_leftovers, "the engine returned no stack to compare"
            left.add((run.stack_leftovers, run.registers))
    return len(left) > 1


def with_source(folder, name, text, *flags):
    """Returns the library with one more source file, which is written to `folder`."""
    (folder / name).write_text(text)
    return replace(LIBRARY, sources=(*LIBRARY.sources, folder / name), flags=flags)


def faulty(folder, file, right, wrong, *flags):
    """Returns a copy of the library in which `wrong` replaces `right` in one file."""
    shutil.copytree(LIB, folder / "lib")
    text = (LIB / file).read_text()
    assert text.count(right) == 1
    (folder / "lib" / file).write_text(text.replace(right, wrong))
    return Implementation(
        (folder / "lib" / "saltpan.c",), (ASM / "saltpan.S",), flags=("-w", *flags)
    )


def saltpan_command(*arguments, cwd=None, **environment):
    """Runs saltpan in a new process and returns the result. A traceback fails the test."""
    done = subprocess.run(
        [sys.executable, "-m", "saltpan", *map(str, arguments)],
        capture_output=True,
        text=True,
        errors="surrogateescape",
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        timeout=600,
    )
    assert "Traceback" not in done.stdout + done.stderr, done.stderr
    return done


def without_tools(folder):
    """Variables for a process that finds no compiler or simulator, even if ziglang is installed."""
    (folder / "nothing").mkdir()
    (folder / "nothing" / "ziglang.py").touch()
    modules = filter(None, [str(folder / "nothing"), os.environ.get("PYTHONPATH")])
    return {"PATH": str(folder / "nothing"), "PYTHONPATH": os.pathsep.join(modules)}


def committed(target, profile, op):
    """Returns a row of docs/figures.json. test_limits.py checks that `bench` measures the same."""
    rows = json.loads((ROOT / "docs" / "figures.json").read_text())["rows"]
    return {(row["target"], row["profile"], row["op"]): row for row in rows}[target, profile, op]


def assignments(inputs):
    """Returns the inputs as the NAME=HEX arguments of `saltpan run`."""
    return [f"{name}={value.hex()}" for name, value in inputs.items()]


def probe_operation(size=16):
    """`probe(out, data)`, which has no specification: the test says what it should give."""
    return Operation(
        "probe",
        Signature(Input("data", size, True), Output(size)),
        "probe(out, data);",
        bytes,
        list,
    )


def giving(operation, output, **changes):
    """The operation with another output, and with other changes to its fields."""
    return replace(operation, signature=Signature(*operation.inputs, output), **changes)


def probe_code(folder, assembly):
    """Returns an implementation whose function `probe` consists of these instructions."""
    folder.mkdir(exist_ok=True)
    (folder / "probe.h").write_text("void probe(void *out, const void *data);\n")
    (folder / "probe.S").write_text(
        "#ifdef __arm__\n.syntax unified\n.thumb\n#endif\n"
        f".text\n.p2align 2\n.global probe\n.type probe, %function\nprobe:\n{assembly}\n"
    )
    return Implementation((), (folder / "probe.S",), ("probe.h",), (folder,))


def probe_for(target, folder, assembly):
    """Like `probe_code`, and for a PIC too. Instructions are separated by semicolons."""
    text = assembly.replace("; ", "\n")
    code = probe_code(folder, text)
    if target not in ("pic24", "dspic"):
        return code
    code.assembly[0].write_text(f".text\n.global _probe\n_probe:\n{text}\n")
    binding = Binding("probe", "probe(out, data);", statements=(Call("probe", ("out", "data")),))
    return replace(code, manifest=folder / "mine.toml", bindings=(binding,))


def user_code(folder, files, body="probe(out, data);", **fields):
    """Writes the files, and returns them as a user's code whose operation `probe` is `body`."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    suffixes = (".c", ".cpp", ".S", ".s")
    usual = {
        "sources": tuple(folder / name for name in files if name.endswith(suffixes)),
        "headers": (),
        "include_folders": (folder,),
        "prelude": "void probe(uint8_t *, const uint8_t *);",
        "bindings": (Binding("probe", body),),
    }
    return Implementation(manifest=folder / "mine.toml", **usual | fields)


def run_probe(setup, data=bytes(16)):
    with Session(setup) as session:
        return session.run(probe_operation(len(data)), {"data": data})
