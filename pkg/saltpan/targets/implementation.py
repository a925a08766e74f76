"""The code under test."""

from dataclasses import dataclass
from pathlib import Path

from saltpan._sources import ASM, LIB, source_files
from saltpan.targets.adapter import LIBRARY_HEADERS


@dataclass(frozen=True)
class Implementation:
    """Sources that define the functions which the catalog's calls name."""

    sources: tuple[Path, ...]
    # Compiled for chips, but not for the host.
    assembly: tuple[Path, ...] = ()
    headers: tuple[str, ...] = LIBRARY_HEADERS
    include_folders: tuple[Path, ...] = (LIB,)
    flags: tuple[str, ...] = ()

    def files(self) -> list[Path]:
        """Everything that a build can read: what is in or below its folders."""
        folders = [path.parent for path in (*self.sources, *self.assembly)]
        return source_files(*dict.fromkeys([*folders, *self.include_folders]))


LIBRARY = Implementation((LIB / "saltpan.c",), (ASM / "saltpan.S",))
