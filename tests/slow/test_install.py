"""The wheel, the sdist and a Git URL, each installed into a clean environment.

pip fetches the dependencies, so these need a package index.
"""

import json
import os
import re
import shutil
import sys
import zipfile

from exports import run
from saltpan.arch.parts import PARTS
from saltpan.engines.cores import OUR_PROGRAMS
from support import EVERY_ENGINE, PICS, ROOT, SPECIMENS, need_every_tool, need_program


def copy_of_the_sources(folder):
    anywhere = shutil.ignore_patterns(".*_cache", "*.egg-info", "*.so", "__pycache__")

    def clutter(parent, names):
        at_the_top = {".venv", ".git", "build", "dist"} if ROOT.samefile(parent) else set()
        return anywhere(parent, names) | at_the_top

    return shutil.copytree(ROOT, folder / "source", ignore=clutter)


def built(folder, *kind):
    """With no kind, the wheel is built from the sdist."""
    source = copy_of_the_sources(folder)
    run(sys.executable, "-m", "build", "--no-isolation", *kind, "--outdir", folder, source)
    shutil.rmtree(source)
    return folder


def installed(folder, requirement, **variables):
    """A function that runs a program of the new environment, away from the checkout."""
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    programs = folder / "venv" / "bin"
    pip = (sys.executable, "-m", "pip", "--python", programs / "python")
    # The wheel is built with the usual flags. For the others that would only take longer.
    quick = os.environ | {"CFLAGS": "-O0", "PYTHONPATH": ""}
    run(
        *pip,
        "install",
        "--no-compile",
        "--disable-pip-version-check",
        requirement,
        cwd=folder,
        env=quick,
    )
    shutil.rmtree(folder / "source", ignore_errors=True)
    environment = os.environ | {"SALTPAN_CACHE": str(folder / "cache"), "PYTHONPATH": ""}
    environment |= variables
    return lambda name, *arguments: run(programs / name, *arguments, cwd=folder, env=environment)


def cross_check(call, target):
    output = call("saltpan", "check", "poly1305", "-t", "host", "-t", target, "--cases", "2")
    assert "Passed" in output
    assert "Not run" not in output


def test_the_wheel(tmp_path):
    [wheel] = built(tmp_path).glob("saltpan-*-cp311-abi3-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        programs = [name for name in archive.namelist() if archive.read(name)[:4] == b"\x7fELF"]
        assert "saltpan/_data/csrc/runtime/c++/cstring" in archive.namelist()
    # libsimavr, Unicorn and QEMU are under the GPL, so nothing that links them is in the wheel.
    cores = [f"saltpan/_data/cores/{name}" for name in sorted(OUR_PROGRAMS)]
    assert not {"simavr", "unicorn"} & set(OUR_PROGRAMS)
    assert sorted(programs) == [*cores, "saltpan/_host.abi3.so"]

    call = installed(tmp_path, wheel)
    assert "ok: saltpan doctor" in call("python", ROOT / "scripts" / "smoke.py")
    need_every_tool()
    assert call("saltpan", "doctor").count(" ready") == len(EVERY_ENGINE) + len(PICS)
    cross_check(call, "msp430x32")
    assert not list(tmp_path.glob("cache/builds/msp430-core*"))


def test_the_toolchain_extra_needs_nothing_on_the_path(tmp_path):
    [wheel] = built(tmp_path, "--wheel").glob("saltpan-*.whl")
    call = installed(tmp_path, f"{wheel}[toolchain]", PATH=str(tmp_path / "nothing"))
    targets = [name for name in PARTS if not name.startswith(("avr", "mips"))]
    with_c = [name for name in targets if name not in PICS]
    chips = [name for name in with_c if name != "host"]

    def report(command, names, *arguments):
        options = (word for name in names for word in ("-t", name))
        output = call("saltpan", command, *arguments, *options, "--json", "r.json")
        written = json.loads((tmp_path / "r.json").read_text())
        assert [each["target"] for each in written["builds"]] == names
        for each in written["builds"]:
            assert each["target"] in PICS or each["compiler"] in " ".join(output.split())
            assert ("(ziglang " in each["compiler"]) == (each["target"] not in PICS)
        return written

    assert call("saltpan", "doctor").count(" ready") == len(targets)
    checked = report("check", targets[1:], "fe160_add", "--cases", "1")
    assert {each["engine"] for each in checked["not_run"]} == {"qemu", "mspdebug"}
    assert len(report("bench", targets[1:], "fe160_add")["rows"]) == len(targets[1:])

    shutil.copy(SPECIMENS / "hsalsa20.c", tmp_path)
    call("saltpan", "init", "hsalsa20.c")
    assert report("check", with_c, "--impl", "saltpan.toml", "--cases", "1")["passed"]
    assert len(report("bench", chips, "--impl", "saltpan.toml")["rows"]) == len(chips)

    for name in targets[1:]:
        advice = call("saltpan", "export", "-t", name, "-o", name)
        if name in ("cortex-m0", "msp430", "riscv32"):
            [command] = re.findall("Next: (.*)", advice)
            run("/bin/sh", "-c", command, cwd=tmp_path, env=os.environ | {"PATH": ""})
            (tmp_path / "saltpan_asm.o").unlink()
    # The wheel has our own cores. Only Unicorn's driver was built here, and from its own wheel.
    assert not list(tmp_path.glob("cache/builds/*-core*"))


def test_the_sdist(tmp_path):
    need_every_tool()
    [sdist] = built(tmp_path, "--sdist").glob("saltpan-*.tar.gz")
    cross_check(installed(tmp_path, sdist), "avr")


def test_a_git_url(tmp_path):
    need_every_tool()
    need_program("git")
    source = copy_of_the_sources(tmp_path)
    settings = ("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run("git", *settings, *words, cwd=source)
    cross_check(installed(tmp_path, f"git+{source.as_uri()}"), "cortex-m0")
