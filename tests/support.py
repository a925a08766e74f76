"""Helpers that several test modules use."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from saltpan import vectors
from saltpan.catalog.record import Input, Operation
from saltpan.targets.implementation import LIBRARY, Implementation
from saltpan.targets.parts import PARTS
from saltpan.targets.session import Setup

ROOT = Path(__file__).resolve().parent.parent
SPECIMENS = ROOT / "tests" / "specimens"
CHIPS = [name for name, part in PARTS.items() if part.chip]
RFC = vectors.known_answers()["x25519"][0]


def marked(target, *values):
    """A test parameter that also runs under the sanitizers if it is for the host."""
    return pytest.param(target, *values, marks=[pytest.mark.host] if target == "host" else [])


EVERY_ENGINE = [marked(name, kind.name) for name, part in PARTS.items() for kind in part.engines]


def ready(target, profile="fast", engine=None, max_cycles=None, code=LIBRARY):
    """The setup. Without its tools the test skips, or in CI fails."""
    setup = Setup.of(target, profile, engine, max_cycles, code)
    if missing := setup.missing():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    return setup


def need_every_tool():
    for name, part in PARTS.items():
        for kind in part.engines:
            ready(name, engine=kind.name)


def saltpan_command(*arguments, cwd=None, **environment):
    done = subprocess.run(
        [sys.executable, "-m", "saltpan", *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        timeout=600,
    )
    assert "Traceback" not in done.stdout + done.stderr, done.stderr
    return done


def assignments(inputs):
    return [f"{name}={value.hex()}" for name, value in inputs.items()]


def probe_operation(size=16):
    """`probe(out, data)`, which has no specification: the test says what it should give."""
    return Operation("probe", (Input("data", size, True),), size, "probe(out, data);", bytes, list)


def probe_code(folder, assembly):
    """An implementation whose function `probe` is these instructions."""
    folder.mkdir(exist_ok=True)
    (folder / "probe.h").write_text("void probe(void *out, const void *data);\n")
    (folder / "probe.S").write_text(
        "#ifdef __arm__\n.syntax unified\n.thumb\n#endif\n"
        f".text\n.p2align 2\n.global probe\n.type probe, %function\nprobe:\n{assembly}\n"
    )
    return Implementation((), (folder / "probe.S",), ("probe.h",), (folder,))
