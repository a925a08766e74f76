"""A wheel, built from the sdist, works away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from support import EVERY_ENGINE, ROOT, need_every_tool, saltpan_command


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    clutter = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "*.so", "__pycache__")
    shutil.copytree(ROOT, folder / "source", ignore=clutter)
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "source"]
    subprocess.run(build, cwd=folder, check=True)
    shutil.rmtree(folder / "source")
    [wheel] = folder.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_the_installed_package(installed, tmp_path):
    where = {"cwd": tmp_path, "PYTHONPATH": installed, "SALTPAN_CACHE": tmp_path / "cache"}
    script = "from saltpan._sources import ROOT; print(ROOT)"
    environment = os.environ | {"PYTHONPATH": str(installed)}
    root = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert root.strip() == str(installed / "saltpan" / "_data")
    assert (installed / "saltpan" / "py.typed").exists()
    assert (installed / "saltpan" / "_data" / "csrc" / "runtime" / "c++" / "cstring").exists()
    # libsimavr, Unicorn and QEMU are under the GPL, so nothing that links them is in the wheel.
    assert [path.name.partition(".")[0] for path in installed.rglob("*.so")] == ["_host"]

    no_compiler = saltpan_command("check", "x25519", "-t", "host", PATH=tmp_path / "none", **where)
    assert no_compiler.returncode == 0, no_compiler.stderr

    need_every_tool()
    assert saltpan_command("doctor", **where).stdout.count(" ready") == len(EVERY_ENGINE)
    done = saltpan_command("check", "x25519_base", "-t", "msp430x32", "--cases", 1, **where)
    assert done.returncode == 0, done.stdout
