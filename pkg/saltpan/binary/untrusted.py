"""Opens a user's ELF file, which may be huge, damaged, or no ELF file at all."""

import io
import stat
from pathlib import Path

from elftools.elf.elffile import ELFFile

from saltpan._errors import BadFile
from saltpan._outputs import protect
from saltpan.binary.structure import MOST_BYTES, Refused, check

_MAGIC = b"\x7fELF"
_LINKED = "give the ELF file that the linker wrote"
_OTHER_FORMATS = {
    b":": f"it is Intel HEX, which has no symbols: {_LINKED}",
    b"S0": f"it holds S-records, which have no symbols: {_LINKED}",
    b"UF2\n": f"it is UF2, which has no symbols: {_LINKED}",
    b"!<arch>": "it is an archive: list it under `sources`",
    b"BC\xc0\xde": f"it is LLVM bitcode: {_LINKED}",
    b"version https://git-lfs": "it is a Git LFS pointer: run git lfs pull",
}


def read(path: Path) -> ELFFile:
    """Returns a linked ELF file, held in memory. Raises BadFile if it is anything else.

    Its headers, sections, segments and symbols can then be read without an error. Its debugging
    information is only known to be of a bounded size.
    """
    protect([path])
    try:
        data = _contents(path)
        check(data)
    except OSError as error:
        raise BadFile(f"cannot read {path}: {error.strerror}") from None
    except Refused as error:
        raise BadFile(f"{path}: {error}") from None
    try:
        elf = ELFFile(io.BytesIO(data))
        list(elf.iter_sections())
        list(elf.iter_segments())
    except Exception as error:  # pyelftools parses some sections at once, and raises anything
        raise BadFile(f"{path}: the ELF file is damaged: {error}") from None
    return elf


def require_regular(path: Path) -> None:
    """Raises BadFile as `read` would, if that can be told without opening the file."""
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        read(path)


def _contents(path: Path) -> bytes:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Refused("it is not a regular file")
    if status.st_size > MOST_BYTES:
        raise Refused(
            f"it has {status.st_size:,} bytes, and the limit for an ELF file is"
            f" {MOST_BYTES >> 20} MB: link with -g1 in place of -g, which keeps the source lines"
        )
    data = path.read_bytes()
    if not data:
        raise Refused("the file is empty")
    if not data.startswith(_MAGIC):
        known = (text for start, text in _OTHER_FORMATS.items() if data.startswith(start))
        raise Refused(next(known, f"it is not an ELF file: {_LINKED}"))
    return data
