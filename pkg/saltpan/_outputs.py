"""The files that the running command will write, so that none of them is also read.

Whatever reads a user's file, or learns that a compiler did, calls `protect` with it. Outputs are
written last, so the command stops with the file intact.
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from saltpan._errors import Error

# A device and an inode: the same through any link or spelling.
Identity = tuple[int, int]

# In seconds.
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 2) if os.name == "nt" else ()

# The outputs of each run. A script may have several under way, in threads.
_runs: dict[object, Mapping[Identity, str]] = {}


def identity(file: str | Path | int) -> Identity | None:
    """Returns the device and inode of a regular file, or None for anything else."""
    if not os.path.isfile(file):
        return None
    status = os.stat(file)
    return status.st_dev, status.st_ino


def when_closed(change: Callable[[], object]) -> None:
    """Renames or deletes a file, which Windows refuses while a virus scanner or a job reads it."""
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            change()
            return
        time.sleep(pause)
    change()


def reserved() -> dict[Identity, str]:
    return {key: label for outputs in list(_runs.values()) for key, label in outputs.items()}


def reserve(outputs: Mapping[Identity, str]) -> None:
    """Sets the outputs of a whole process. The values are how the user named each."""
    _runs.clear()
    _runs[None] = outputs


@contextlib.contextmanager
def reserving(outputs: Mapping[Identity, str]) -> Iterator[None]:
    """Adds outputs for as long as the context lasts."""
    run = object()
    _runs[run] = outputs
    try:
        yield
    finally:
        del _runs[run]


def protect(paths: Iterable[str | Path]) -> None:
    """Raises Error if one of these inputs is an output too."""
    if not (outputs := reserved()):
        return
    for path in paths:
        if (key := identity(path)) and key in outputs:
            raise Error(
                f"{outputs[key]} would write over {path}, which this command reads."
                " Nothing was written: give the output a file of its own."
            )
