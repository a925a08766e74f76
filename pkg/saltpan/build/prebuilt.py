"""Objects and archives from another compiler."""

import platform
from collections.abc import Iterator
from pathlib import Path

from saltpan._errors import BuildError
from saltpan.arch.parts import family_of_machine
from saltpan.arch.toolchain import Abi

PREBUILT = (".o", ".a")

_ARCHIVE, _MEMBER_HEADER = b"!<arch>\n", 60
_BITCODE = b"BC\xc0\xde"
_HOST_MACHINES = {3: "x86", 62: "x86-64", 183: "AArch64"}
_HOSTS = {"x86_64": "64-bit x86-64", "aarch64": "64-bit AArch64"}


def _members(data: bytes) -> Iterator[bytes]:
    at = len(_ARCHIVE)
    while header := data[at : at + _MEMBER_HEADER]:
        size = int(header[48:58]) if header[48:58].strip().isdigit() else len(data)
        at += _MEMBER_HEADER
        if header[:16].strip() not in (b"/", b"//", b"/SYM64/"):  # its indexes
            yield data[at : at + size]
        at += size + size % 2


def architecture(bits: int, big_endian: bool, machine: int) -> str:
    """Describes an object's architecture, as in "big-endian MIPS"."""
    family = family_of_machine(machine)
    abi = family.toolchain.abi if family else None
    name = abi.name if abi else _HOST_MACHINES.get(machine, f"ELF machine {machine}")
    if big_endian:
        name = f"big-endian {name}"
    return f"64-bit {name}" if bits == 64 else name


def is_intermediate(path: Path) -> bool:
    """Whether an object was compiled for link-time optimisation."""
    data = path.read_bytes()
    return data.startswith(_BITCODE) or b".gnu.lto_.symtab" in data


def checked(path: Path, abi: Abi | None) -> bytes:
    """Returns the file's contents. Raises BuildError unless they suit the ABI, or else the host."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BuildError(f"cannot read {path}: {error.strerror}") from None
    if data.startswith(b"!<thin>"):
        raise BuildError(f"{path} is a thin archive: list its objects in its place")
    wanted = _HOSTS.get(platform.machine())
    if abi:
        wanted = architecture(32, abi.big_endian, abi.elf_machine)
    for item in _members(data) if data.startswith(_ARCHIVE) else [data]:
        if item.startswith(_BITCODE) or b"__gnu_lto_slim" in item:
            raise BuildError(f"{path} holds no machine code: compile it without -flto")
        if not item.startswith(b"\x7fELF") or len(item) < 52:
            raise BuildError(f"{path} is not an ELF object or an archive of them")
        big = item[5] == 2
        kind = architecture(
            32 * item[4], big, int.from_bytes(item[18:20], "big" if big else "little")
        )
        if wanted and kind != wanted:
            raise BuildError(
                f"{path} was compiled for {kind}, and this target is {wanted}:"
                " list it under the [target.NAME] that it is for"
            )
    return data
