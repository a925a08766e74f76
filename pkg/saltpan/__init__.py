"""Constant-time cryptography for microcontrollers: a specification, a library, a cross-check.

The public API is what `__all__` lists here, in `saltpan.spec` and in `saltpan.strategies`, and
the pytest plugin. Every other module is internal.
"""

import importlib
from typing import TYPE_CHECKING

from saltpan import spec
from saltpan._errors import (
    BadFile,
    BadUsage,
    BuildError,
    Error,
    Fault,
    MessageTooLong,
    MissingTool,
    NotAvailable,
    Rejected,
)
from saltpan._version import __version__ as __version__

if TYPE_CHECKING:
    from saltpan import strategies
    from saltpan._api import Measurement, Target, generate_vectors, open_target
    from saltpan._results import BenchReport, BenchRow, CheckReport, Finding, LibraryRow
    from saltpan._scripts import bench, check
    from saltpan.checks.not_run import NotRun
    from saltpan.model.definition import Definition
    from saltpan.vectors.vector import Vector

__all__ = [
    "BadFile",
    "BadUsage",
    "BenchReport",
    "BenchRow",
    "BuildError",
    "CheckReport",
    "Definition",
    "Error",
    "Fault",
    "Finding",
    "LibraryRow",
    "Measurement",
    "MessageTooLong",
    "MissingTool",
    "NotAvailable",
    "NotRun",
    "Rejected",
    "Target",
    "Vector",
    "bench",
    "check",
    "generate_vectors",
    "open_target",
    "spec",
    "strategies",
]
# The module of each name that is loaded on first use, if that is not _api.
_HOMES = {
    "Definition": "model.definition",
    "NotRun": "checks.not_run",
    "Vector": "vectors.vector",
    **dict.fromkeys(("bench", "check"), "_scripts"),
    **dict.fromkeys(
        ("BenchReport", "BenchRow", "CheckReport", "Finding", "LibraryRow"), "_results"
    ),
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the specification needs only the standard library.
    if name == "strategies":
        return importlib.import_module("saltpan.strategies")
    if name in __all__:
        home = _HOMES.get(name, "_api")
        return getattr(importlib.import_module(f"saltpan.{home}"), name)
    raise AttributeError(f"module 'saltpan' has no attribute {name!r}")
