"""The code under test."""

from dataclasses import dataclass
from pathlib import Path

from saltpan._sources import ASM, LIB
from saltpan.targets.adapter import LIBRARY_HEADERS


@dataclass(frozen=True)
class Implementation:
    """Sources that define the functions which the catalog's calls name."""

    sources: tuple[Path, ...]
    # Compiled for chips, but not for the host.
    assembly: tuple[Path, ...] = ()
    headers: tuple[str, ...] = LIBRARY_HEADERS
    include_folders: tuple[Path, ...] = ()
    flags: tuple[str, ...] = ()


LIBRARY = Implementation((LIB / "saltpan.c",), (ASM / "saltpan.S",))
