"""The small C programs behind the engines and the tracker: shipped, or built on first use."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from saltpan._cache import cached
from saltpan._sources import CORES, ROOT, SIM, TRACK, source_files
from saltpan._tools import HOST_CC, ZIG_CC, Requirement, run_compiler, warning_flags
from saltpan.engines.cores import OPTIMISE, PROGRAMS


def _file_name(name: str) -> str:
    return f"{name}.exe" if os.name == "nt" else name


def shipped(name: str) -> Path | None:
    """The program that came with the package, if there is one."""
    path = CORES / _file_name(name)
    return path if os.access(path, os.X_OK) else None


def driver(
    name: str, requires: Sequence[Requirement] = (HOST_CC,), flags: Sequence[str] = ()
) -> Path:
    """One of the PROGRAMS in cores.py."""
    if path := shipped(name):
        return path
    # Zig cannot link with -flto for macOS, and for Windows would build its C library again.
    plain = HOST_CC == ZIG_CC and sys.platform != "linux"
    optimise = [flag for flag in OPTIMISE if not (plain and flag == "-flto")]
    command = [*HOST_CC.command, *optimise, *warning_flags(), "-o", _file_name(name)]
    command += [*(str(ROOT / "csrc" / source) for source in PROGRAMS[name]), *flags]
    versions = [str(item.version()) for item in requires]
    folders = (SIM, TRACK) if name.endswith("-tracker") else (SIM,)
    content: list[str | Path] = [*command, *versions, *source_files(*folders)]
    return cached(_file_name(name), content, lambda folder: run_compiler(command, folder))
