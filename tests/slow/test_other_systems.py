"""Windows and macOS, as far as Linux can show."""

import os
import re
import sys

import pytest
from smoke_toolchain import Tour

from exports import run
from saltpan._sources import SIM, TRACK
from saltpan._tools import ZIG_CC, package_folder
from saltpan.engines.cores import OUR_PROGRAMS, PROGRAMS
from support import ROOT, need_every_tool, need_program

OURS = sorted({ROOT / "csrc" / name for names in OUR_PROGRAMS.values() for name in names})


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_the_package_uses_only_what_that_python_has(platform, tmp_path):
    options = ("--platform", platform, "--cache-dir", tmp_path)
    assert "Success" in run(sys.executable, "-m", "mypy", *options, "pkg", "setup.py", cwd=ROOT)


def test_the_commands_work_without_posix(tmp_path):
    need_every_tool()
    paths = [str(ROOT / "tests/specimens/without_posix"), os.environ.get("PYTHONPATH", "")]
    tour = Tour(tmp_path, os.environ | {"PYTHONPATH": os.pathsep.join(paths)})
    tour.library()
    tour.own_code()
    tour.only_on_linux()


def test_what_a_wheel_compiles_is_iso_c_as_msvc_needs(tmp_path):
    """MSVC also lacks variable-length arrays, and gives a program a stack of 1 MB."""
    need_program("clang")
    strict = (
        "-std=c11",
        "-pedantic-errors",
        "-Werror=vla",
        "-Wframe-larger-than=250000",
        "-Werror",
    )
    run("clang", *strict, "-c", *OURS, cwd=tmp_path)
    # The system's headers use extensions, so empty ones take their place.
    for path in (*SIM.rglob("*.[ch]"), *TRACK.glob("*.[ch]")):
        for name in re.findall(r"#include <(\w+\.h)>", path.read_text()):
            (tmp_path / name).touch()
    text = run("clang", "-E", "-P", "-U__GNUC__", "-nostdinc", f"-I{tmp_path}", *OURS)
    assert not re.findall(r"__(?:builtin|attribute|int128|typeof).*", text)


@pytest.mark.parametrize("target", ["x86_64-windows-gnu", "aarch64-macos"])
def test_the_simulators_and_the_library_compile(target, tmp_path):
    need_program(ZIG_CC.command[0])
    sources = {*OURS, *(ROOT / "csrc" / name for name in PROGRAMS["unicorn"])}
    flags = ["-target", target, "-Wall", "-Wextra", "-Werror", "-c", "-o", tmp_path / "out.o"]
    flags += ["-isystem", package_folder("unicorn") / "include", f"-I{ROOT}/csrc/lib"]
    for source in (*sorted(sources), ROOT / "csrc/lib/saltpan.c"):
        run(*ZIG_CC.command, *flags, source)
