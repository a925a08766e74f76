"""`saltpan bench`."""

from dataclasses import asdict
from pathlib import Path

import click

from saltpan._errors import MissingTool
from saltpan.catalog import published
from saltpan.checks.figures import Figures, LibrarySize, library_size, measure_all
from saltpan.checks.finding import Finding, NotRun
from saltpan.cli import options, output
from saltpan.cli.output import Status
from saltpan.targets.parts import PARTS
from saltpan.targets.setup import Setup

_HEADINGS = "operation target profile message cycles paper change stack flash"
_SIZE_HEADINGS = ("target", "profile", "flash", "paper", "stack", "paper", "part's flash", "fits")


@click.command(epilog=options.OPERATIONS_HELP)
@options.operations
@options.targets
@options.profile
@click.option(
    "--message-bytes",
    type=click.IntRange(0, 1 << 20),
    metavar="N",
    help="The length of each message. By default 1,024, or 64 for signatures.",
)
@options.max_cycles
@options.json_file
def bench(
    names: tuple[str, ...],
    targets: tuple[str, ...],
    profile: str,
    message_bytes: int | None,
    max_cycles: int | None,
    json_file: Path | None,
) -> Status:
    """Measure simulated cycles, stack and flash, beside the published figures.

    By default, every operation and kernel, and then the size of the whole library. A wrong result
    gives a finding in place of figures.
    """
    wanted = [Setup.of(name, profile, None, max_cycles) for name in dict.fromkeys(targets or PARTS)]
    setups, not_run = options.runnable([s for s in wanted if s.kind.counts], named=bool(targets))
    if not setups and not not_run:
        raise click.UsageError("the host has no cycle count: choose a simulated target")
    if targets:
        uncounted = (setup for setup in wanted if not setup.kind.counts)
        not_run += [NotRun("it counts no cycles", s.target, s.engine) for s in uncounted]
    if not setups:
        output.print_not_run(not_run)
        raise MissingTool("nothing was measured, since no simulated target has its tools")

    requests = [
        (setup, operation.name, message_bytes)
        for operation in options.chosen_operations(names)
        for setup in setups
    ]
    with output.progress("Measuring", len(requests)) as advance:
        results = measure_all(requests, advance)
    rows = [result for result in results if isinstance(result, Figures)]
    findings = [result for result in results if isinstance(result, Finding)]
    not_run += [result for result in results if isinstance(result, NotRun)]
    sizes = [size for setup in setups if (size := library_size(setup, rows))]

    output.print_table(_HEADINGS.split(), map(_cells, rows), left=3)
    if sizes:
        click.echo("\nThe whole library, with every function of saltpan.h:")
        output.print_table(_SIZE_HEADINGS, map(_size_cells, sizes), left=2)
    click.echo("\nSimulated, with zero wait states. Cycles include the call; sizes are in bytes.")
    click.echo(click.wrap_text(f"Paper: {published.SOURCES}", 80))
    output.print_not_run(not_run)
    for finding in findings:
        output.print_finding(finding)
    if json_file:
        tables = {"rows": list(map(asdict, rows)), "libraries": list(map(asdict, sizes))}
        output.write_json(json_file, findings, not_run, **tables)
    return Status.PASSED if rows and not findings else Status.FAILED


def _number(value: int | None) -> str:
    return "-" if value is None else f"{value:,}"


def _cells(row: Figures) -> list[str]:
    paper = published.published_cycles(row.target, row.profile, row.op, row.message_bytes)
    before = map(_number, (row.message_bytes, row.cycles, paper))
    change = f"{row.cycles / paper - 1:+.1%}" if paper else "-"
    sizes = map(_number, (row.stack_bytes, row.flash_bytes))
    return [row.op, row.target, row.profile, *before, change, *sizes]


def _size_cells(size: LibrarySize) -> list[str]:
    flash, stack = published.published_library(size.target, size.profile) or (None, None)
    numbers = (size.flash_bytes, flash, size.stack_bytes, stack, size.part_flash_bytes)
    fits = "yes" if size.flash_bytes <= size.part_flash_bytes else "no"
    return [size.target, size.profile, *map(_number, numbers), fits]
