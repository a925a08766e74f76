"""Output files: checked before any work is done, and then written whole or not at all."""

import contextlib
import functools
import os
import re
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal, TextIO

import click

from saltpan import _outputs
from saltpan._errors import BadUsage, Error
from saltpan._sources import ASM, LIB
from saltpan.cli.streams import reader_left

# Text may come in pieces.
Contents = str | Iterable[str]

_MOST_LINKS = 40
_OUR_OWN = (Path(_outputs.__file__).resolve().parent, LIB.parent, ASM)


class ReaderLeft(Error):
    """The reader of a pipe stopped early, as `head` does."""


def _descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout stands for."""
    name = str(path)
    for _ in range(_MOST_LINKS):
        folder, last = os.path.split(name)
        name = os.path.join(os.path.realpath(folder), last)
        if found := re.fullmatch(
            rf"(?:/dev|/proc/{os.getpid()}(?:/task/\d+)?)/fd/(\d{{1,9}})", name
        ):
            return int(found[1])
        if not os.path.islink(name):
            break
        name = os.path.join(os.path.dirname(name), os.readlink(name))
    return None


def _is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe or an open file, and so cannot be replaced."""
    with contextlib.suppress(FileNotFoundError):
        return _descriptor(path) is not None or not stat.S_ISREG(path.stat().st_mode)
    return False


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = ReaderLeft if reader_left(error) else Error
        raise kind(f"cannot write {path}: {error.strerror}") from error


def _require_replaceable(label: str, final: Path) -> None:
    if not (os.path.isdir(final.parent) and os.access(final.parent, os.W_OK)):
        raise BadUsage(f"{label}: {final.parent} is not a folder that can be written to")
    if final.exists() and any(map(final.is_relative_to, _OUR_OWN)):
        raise BadUsage(f"{label} would write over one of saltpan's own sources")


def reserve(options: Mapping[str, Path | None]) -> None:
    """Like `reserving`, until the running command ends."""
    click.get_current_context().with_resource(reserving(options))


def reserving(options: Mapping[str, Path | None]) -> contextlib.AbstractContextManager[None]:
    """Takes a run's outputs, by their options. Within the context, reading one is an error.

    Refuses at once one that cannot be written, and two that are the same file.
    """
    outputs = {f"{option} {path}": path for option, path in options.items() if path}
    existing: dict[_outputs.Identity, str] = {}
    # A script's standard output may be closed, or None.
    with contextlib.suppress(OSError, ValueError, AttributeError):
        if key := _outputs.identity(sys.stdout.fileno()):
            existing[key] = "standard output"
    replaced: dict[str, Path] = {}
    for label, path in outputs.items():
        with _explained(path):
            if not _is_stream(path):
                replaced[label] = Path(os.path.realpath(path))
                _require_replaceable(label, replaced[label])
            elif key := _outputs.identity(path):
                existing.setdefault(key, label)

    taken: dict[object, str] = dict(existing.items())
    for label, final in replaced.items():
        if key := _outputs.identity(final):
            existing[key] = label
        if (other := taken.setdefault(key or os.path.normcase(final), label)) != label:
            raise BadUsage(f"one file is named twice, as {other} and as {label}: give each its own")
    return _outputs.reserving(existing)


def _open(file: Path | int, mode: Literal["w", "x"] = "w", permissions: int = 0o666) -> TextIO:
    def opener(name: str, flags: int) -> int:
        return os.open(name, flags, permissions)

    return open(
        file, mode, encoding="utf-8", errors="backslashreplace", newline="\n", opener=opener
    )


def _write_stream(path: Path, pieces: Iterable[str]) -> None:
    # Opened again by its name, a file that the shell has opened would be emptied.
    descriptor = _descriptor(path)
    sys.stdout.flush()
    with _open(path if descriptor is None else os.dup(descriptor)) as file:
        file.writelines(pieces)


def _write_beside(final: Path, partial: Path, pieces: Iterable[str], private: bool) -> None:
    with _open(partial, "x", 0o600 if private else 0o666) as file:
        if final.exists() and not private:
            if sys.platform != "win32":
                status = final.stat()
                # Anyone may keep the group if they are in it. Only root may keep another's name.
                for owner in (-1, status.st_uid):
                    with contextlib.suppress(OSError):
                        os.chown(partial, owner, status.st_gid)
            shutil.copystat(final, partial)
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())


def write_files(files: Mapping[Path, Contents], private: bool = False) -> None:
    """No file takes its place until all are on the disk. Links and permissions are kept.

    A private file has mode 0600 from the moment that it is created, whatever it replaces.
    """
    staged: list[tuple[Path, Path, Path]] = []
    try:
        for path, text in files.items():
            pieces = [text] if isinstance(text, str) else text
            with _explained(path):
                if _is_stream(path):
                    _write_stream(path, pieces)
                    continue
                final = Path(os.path.realpath(path))
                partial = final.with_name(f".saltpan-{secrets.token_hex(8)}.partial")
                staged.append((path, partial, final))
                _write_beside(final, partial, pieces, private)
        for path, partial, final in staged:
            with _explained(path):
                _outputs.when_closed(functools.partial(partial.replace, final))
    finally:
        for _, partial, _ in staged:
            with contextlib.suppress(OSError):
                partial.unlink()


def write_file(path: Path, text: Contents) -> None:
    write_files({path: text})
