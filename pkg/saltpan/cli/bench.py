"""`saltpan bench`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from saltpan._errors import MissingTool, TooBig
from saltpan.catalog import published
from saltpan.checks.figures import Figures, LibrarySize, library_size, measure_all
from saltpan.checks.finding import Finding, NotRun
from saltpan.cli import documents, options, output
from saltpan.cli.output import Status
from saltpan.cli.selection import Selection

_HEADINGS = (
    *["operation", "target", "profile", "message", "cycles", "paper", "change", "stack", "flash"],
    "static RAM",
    "interrupts off",
)
_SIZE_HEADINGS = ("target", "profile", "flash", "paper", "stack", "paper", "part's flash", "fits")


@click.command(epilog=options.OPERATIONS_HELP)
@options.operations
@options.targets
@options.build
@click.option(
    "--message-bytes",
    type=click.IntRange(0, 1 << 20),
    metavar="N",
    help="The length of each message. By default 1,024, or 64 for signatures.",
)
@options.json_file
def bench(message_bytes: int | None, json_file: Path | None, **chosen: Any) -> Status:
    """Measure simulated cycles, stack, flash and RAM, beside the published figures.

    By default, every operation and kernel, and then the size of the whole library. A wrong result
    gives a finding in place of figures.
    """
    selection = Selection(**chosen)
    operations, (wanted, unsuited) = selection.operations(), selection.setups()
    setups, not_run = selection.runnable([setup for setup in wanted if setup.kind.counts])
    if not setups and not not_run:
        names = ", ".join(dict.fromkeys(setup.target for setup in wanted))
        raise click.UsageError(f"there is no cycle count on {names}: choose a target that has one")
    not_run += unsuited
    if selection.targets:
        uncounted = (setup for setup in wanted if not setup.kind.counts)
        not_run += [NotRun("it counts no cycles", s.target, s.engine) for s in uncounted]
    if not setups:
        output.print_not_run(not_run)
        raise MissingTool("nothing was measured, since no simulated target has its tools")

    requests = [(setup, op.name, message_bytes) for op in operations for setup in setups]
    with output.progress("Measuring", len(requests)) as advance:
        results = measure_all(requests, advance)
    rows = [result for result in results if isinstance(result, Figures)]
    findings = [result for result in results if isinstance(result, Finding)]
    not_run += [result for result in results if isinstance(result, NotRun)]
    too_big = [
        NotRun(str(result), setup.target, setup.engine, name)
        for (setup, name, _), result in zip(requests, results, strict=True)
        if isinstance(result, TooBig)
    ]
    not_run += too_big
    sizes = [size for setup in setups if (size := library_size(setup, rows))]

    output.print_table(_HEADINGS, map(_cells, rows), left=3)
    if sizes:
        click.echo("\nThe whole library, with every function of saltpan.h:")
        output.print_table(_SIZE_HEADINGS, map(_size_cells, sizes), left=2)
    click.echo("\nSimulated, with zero wait states. Cycles include the call; sizes are in bytes.")
    click.echo("Interrupts off: the longest stretch, in cycles.")
    click.echo(click.wrap_text(f"Paper: {published.SOURCES}", 80))
    output.print_not_run(not_run)
    for finding in findings:
        output.print_finding(finding)
    if json_file:
        tables = {"rows": list(map(_as_json, rows)), "libraries": list(map(_as_json, sizes))}
        documents.write(json_file, findings, not_run, **tables)
    if error := selection.unbuilt([entry.reason for entry in too_big], anything_ran=bool(rows)):
        raise error
    return Status.PASSED if rows and not findings else Status.FAILED


def _as_json(row: Figures | LibrarySize) -> dict[str, object]:
    fields = asdict(row)
    del fields["departures"]
    return fields | row.departures


def _build(row: Figures | LibrarySize) -> list[str]:
    """The target and the profile, or the name of a user's code."""
    flags = (f" --{key} {value}" for key, value in row.departures.items() if key != "impl")
    return [row.target + "".join(flags), str(row.departures.get("impl", row.profile))]


def _number(value: int | None) -> str:
    return "-" if value is None else f"{value:,}"


def _cells(row: Figures) -> list[str]:
    paper = published.published_cycles(row.target, row.profile, row.op, row.message_bytes)
    before = map(_number, (row.message_bytes, row.cycles, paper))
    change = f"{row.cycles / paper - 1:+.1%}" if paper else "-"
    sizes = map(
        _number, (row.stack_bytes, row.flash_bytes, row.static_ram_bytes, row.interrupts_off_cycles)
    )
    return [row.op, *_build(row), *before, change, *sizes]


def _size_cells(size: LibrarySize) -> list[str]:
    flash, stack = published.published_library(size.target, size.profile) or (None, None)
    numbers = (size.flash_bytes, flash, size.stack_bytes, stack, size.part_flash_bytes)
    fits = "yes" if size.flash_bytes <= size.part_flash_bytes else "no"
    return [*_build(size), *map(_number, numbers), fits]
