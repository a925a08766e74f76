"""A user's files as text: their contents, and their names."""

import locale
import os
from pathlib import Path

from saltpan._errors import BadFile

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
# A terminal's log has colour codes and the like, which chardet would take for binary data.
_CONTROLS_AS_SPACES = bytes.maketrans(b"\a\b\x1a\x1b", b"    ")
NOT_TEXT = "not text. If it is a spreadsheet, save it as CSV"


def nearby(path: Path) -> str:
    """A path as the user would write it, with the forward slashes that every shell takes."""
    return (Path(os.path.relpath(path)) if path.is_relative_to(Path.cwd()) else path).as_posix()


def printable(text: str) -> str:
    """The text with a mark in place of each control character, or byte that was not decoded."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)


def from_tool(data: bytes) -> str:
    """What a compiler wrote or read, with paths spelt as `open` wants them, and LF for CRLF."""
    try:
        text = os.fsdecode(data)
    except UnicodeDecodeError:
        # Only on Windows, where clang writes UTF-8 but GCC the system's code page.
        text = data.decode(locale.getencoding(), "replace")
    return text.replace("\r\n", "\n")


def encoding_of(data: bytes, path: Path) -> str:
    """Raises BadFile."""
    # Imported here, since setup.py imports this package before its dependencies are installed.
    import chardet

    plain = data.translate(_CONTROLS_AS_SPACES)
    found = chardet.detect(plain, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if not (encoding := found["encoding"]):
        raise BadFile(f"{path}, line 1: {NOT_TEXT}")
    return encoding


def not_valid(encoding: str) -> str:
    return f"damaged or cut off: not valid {encoding.upper()}"


def decode(data: bytes, path: Path, errors: str = "surrogateescape") -> str:
    """Raises BadFile. By default, a byte with no meaning in Windows-1252 is kept as an escape."""
    encoding = encoding_of(data, path)
    try:
        return data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise BadFile(f"{path}, line {line}: {not_valid(encoding)}") from None
