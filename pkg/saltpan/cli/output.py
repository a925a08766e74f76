"""What the commands share in showing results: tables, progress, findings and JSON files."""

import contextlib
import enum
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from saltpan._errors import Error
from saltpan.catalog.record import Inputs
from saltpan.checks.finding import Finding, NotRun

JSON_FORMAT = 1
_SECONDS_BETWEEN_LOG_LINES = 10


class Status(enum.IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    MISSING_TOOL = 3
    INTERRUPTED = 130


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]], left: int) -> None:
    """The first `left` columns hold words, and the rest figures. No cell is ever cut short."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="left" if index < left else "right")
    for row in rows:
        table.add_row(*row)
    Console(width=1000, markup=False, highlight=False).print(table)


@contextlib.contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal; in a log, a line now and then. Both go to standard error."""
    console = Console(stderr=True)
    columns = (TextColumn(title), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=total)
        last_line = time.monotonic()

        def advance(amount: int) -> None:
            nonlocal last_line
            bar.advance(task, amount)
            if bar.disable and time.monotonic() - last_line > _SECONDS_BETWEEN_LOG_LINES:
                last_line = time.monotonic()
                click.echo(f"{title}: {bar.tasks[0].percentage:.0f}%", err=True)

        yield advance


def print_not_run(entries: Iterable[NotRun]) -> None:
    for entry in entries:
        reason = entry.reason.replace("\n", "\n  ")
        what = f"{entry.target} on {entry.engine}" if entry.target else "a reference"
        if entry.op:
            what += f", {entry.op}" + (f", {entry.cases:,} case(s)" if entry.cases else "")
        click.echo(f"Not run: {what}\n  {reason}")


def in_words(shown: str | None) -> str:
    """A verified signature's result is empty, and must not look like no result at all."""
    return "no result" if shown is None else shown or "accepted, with an empty result"


def print_finding(finding: Finding) -> None:
    setup, case = finding.setup, finding.case
    place = f"{finding.operation} on {setup.target} ({setup.profile}, {setup.engine})"
    click.secho(f"\nFAILED {finding.kind}: {place}", fg="red", bold=True)
    origin = case.id + (f": {case.comment}" if case.comment else "")
    lines = [
        ("cause", finding.message),
        ("case" if finding.inputs == case.inputs else "shrunk from", origin),
        *((name, value.hex()) for name, value in finding.inputs.items()),
        ("expected", in_words(finding.expected)),
        ("actual", in_words(finding.actual)),
        *(("repeat", command) for command in finding.commands()),
    ]
    for label, text in lines:
        click.echo(f"  {label:<12}{text}")


def _in_hex(inputs: Inputs | None) -> dict[str, str] | None:
    return None if inputs is None else {name: value.hex() for name, value in inputs.items()}


def _finding_as_json(finding: Finding) -> dict[str, object]:
    return {
        "target": finding.setup.target,
        "profile": finding.setup.profile,
        "engine": finding.setup.engine,
        "op": finding.operation,
        "kind": finding.kind,
        "message": finding.message,
        "case": finding.case.id,
        "inputs": _in_hex(finding.inputs),
        "other_inputs": _in_hex(finding.other_inputs),
        "expected": finding.expected,
        "actual": finding.actual,
        "repeat": finding.commands(),
    }


def write_json(
    path: Path, findings: Iterable[Finding], not_run: Iterable[NotRun], **fields: object
) -> None:
    """A regular file is written whole or not at all."""
    document = {
        "format": JSON_FORMAT,
        **fields,
        "findings": [_finding_as_json(finding) for finding in findings],
        "not_run": [asdict(entry) for entry in not_run],
    }
    text = json.dumps(document, indent=1) + "\n"
    try:
        if path.exists() and not path.is_file():
            path.write_text(text)
            return
        final = path.resolve()
        partial = final.with_name(f".{final.name}.{os.getpid()}.partial")
        try:
            partial.write_text(text)
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from error
