"""Every report names the compiler, and says which second engines were missing."""

import json
import os
import shutil
import sys
from xml.etree import ElementTree

import pytest

from exports import run
from support import ready, saltpan_command, without_tools

ARGUMENTS = ("fe25519_cswap", "-t", "cortex-m0")


@pytest.fixture
def compiler():
    version = ready("cortex-m0").compiler
    assert "arm-none-eabi-gcc" in version
    return version


def words(text):
    return " ".join(text.split())


def test_a_check_names_it_and_goes_on_without_qemu(compiler, tmp_path):
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in ("arm-none-eabi-gcc", "cc", "as", "ld"):
        (programs / name).symlink_to(shutil.which(name))
    files = {kind: tmp_path / f"r.{kind}" for kind in ("json", "junit", "html", "sarif")}
    options = (word for kind, path in files.items() for word in (f"--{kind}", path))
    done = saltpan_command("check", *ARGUMENTS, "--cases", 0, *options, PATH=programs)
    assert done.returncode == 0, done.stderr
    assert f"Compiler on cortex-m0: {compiler}" in words(done.stdout)
    assert "Helpers" not in done.stdout
    assert "Not run: cortex-m0 on qemu" in done.stdout
    assert ElementTree.parse(files["junit"]).find(".//property").attrib == {
        "name": "compiler.cortex-m0",
        "value": compiler,
    }
    for path in files.values():
        assert compiler in path.read_text(), path


@pytest.mark.slow
def test_a_comparison_says_that_the_compiler_has_changed(compiler, tmp_path):
    path = tmp_path / "before.json"
    done = saltpan_command("bench", *ARGUMENTS, "--json", path)
    assert f"Compiler on cortex-m0: {compiler}" in words(done.stdout)
    before = json.loads(path.read_text())
    before["builds"][0]["compiler"] = "gcc 4"
    path.write_text(json.dumps(before))
    done = saltpan_command("bench", *ARGUMENTS, "--baseline", path)
    assert done.returncode == 0
    assert f"Another compiler: cortex-m0: from gcc 4 to {compiler}" in words(done.stdout)
    assert "1 build(s) by another compiler" in done.stdout


def test_pytest_names_it(compiler, pytester):
    pytester.makepyfile("def test_it(saltpan_target): assert saltpan_target.operations")
    result = pytester.runpytest_inprocess("--saltpan-target=cortex-m0", "--junitxml=r.xml")
    assert f"saltpan's compiler on cortex-m0: {compiler}" in result.outlines
    assert compiler in (pytester.path / "r.xml").read_text()


def test_asking_for_zig_without_it_names_the_extra(tmp_path):
    done = saltpan_command("check", *ARGUMENTS, "--cc", "zig", **without_tools(tmp_path))
    assert done.returncode == 3
    assert 'zig clang is missing; install it with: pip install "saltpan[toolchain]"' in done.stderr


@pytest.mark.slow
def test_a_system_compiler_is_the_first_choice_unless_it_lacks_the_family(compiler, tmp_path):
    ready("msp430", cc="zig")
    (tmp_path / "clang").write_text('#!/bin/sh\n[ "$1" = --version ] && echo Apple clang\n')
    (tmp_path / "clang").chmod(0o755)
    script = "import saltpan, sys; print(saltpan.open_target(sys.argv[1]).compiler)"
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    assert compiler in run(sys.executable, "-c", script, "cortex-m0", env=environment)
    assert "(ziglang " in run(sys.executable, "-c", script, "msp430", env=environment)
