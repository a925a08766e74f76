"""An operation that is not built in: how a package describes one, and what its record remembers."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Definition:
    """An operation that a package registers under the entry point group `saltpan.operations`.

    The fields are the keys of a manifest's [define.NAME] table, but `spec` and `valid` are the
    functions themselves. Paths in `vectors` are relative to the entry point's module.
    """

    spec: Callable[..., bytes]
    inputs: Mapping[str, Mapping[str, int | bool | str]]
    result: int | str
    valid: Callable[..., Mapping[str, bytes | int]] | None = None
    rejects: bool = False
    slow: bool = False
    vectors: Sequence[str | os.PathLike[str]] = ()
    map: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Provenance:
    """Where the answers of a defined operation come from."""

    # How reports name its specification, as in "reference.py:encrypt".
    reference: str
    # Files of known answers, and pairs of their names for a field and ours.
    vector_files: tuple[Path, ...] = ()
    renaming: tuple[tuple[str, str], ...] = ()
