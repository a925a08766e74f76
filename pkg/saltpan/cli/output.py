"""What the commands share: exit statuses, progress, and writing to a file or standard output."""

import contextlib
import enum
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from saltpan.cli.files import ReaderLeft, write_file
from saltpan.cli.streams import output_error
from saltpan.runner.watcher import Watcher
from saltpan.vectors.reading import Reading

_SECONDS_BETWEEN_LOG_LINES = 10


class Status(enum.IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    MISSING_TOOL = 3
    INTERRUPTED = 130


@contextlib.contextmanager
def progress(title: str, total: int, hidden: bool = False) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal; in a log, a line now and then. Both go to standard error."""
    console = Console(stderr=True, quiet=hidden)
    columns = (TextColumn(title), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(title, total=total)
        last_line = time.monotonic()

        def advance(amount: int) -> None:
            nonlocal last_line
            bar.advance(task, amount)
            if (
                bar.disable
                and not hidden
                and time.monotonic() - last_line > _SECONDS_BETWEEN_LOG_LINES
            ):
                last_line = time.monotonic()
                click.echo(f"{title}: {bar.tasks[0].percentage:.0f}%", err=True)

        yield advance


class Printing(Watcher):
    def remark(self, text: str) -> None:
        click.echo(text, err=True)

    def checking(self, subject: str) -> None:
        click.echo(f"Checking {subject}\n")

    def progress(self, title: str, total: int) -> AbstractContextManager[Callable[[int], None]]:
        return progress(title, total)


def print_remarks(readings: Iterable[Reading]) -> None:
    for remark in (remark for reading in readings for remark in reading.remarks()):
        click.echo(remark, err=True)


def write_out(path: Path | None, pieces: Iterable[str]) -> bool:
    """Writes to the file, or with None to standard output. Returns whether all was written."""
    if path:
        with contextlib.suppress(ReaderLeft):
            write_file(path, pieces)
            return True
        return False
    for piece in pieces:
        sys.stdout.buffer.write(piece.encode(errors="backslashreplace"))
        if output_error():
            break
    sys.stdout.buffer.flush()
    return not output_error()
