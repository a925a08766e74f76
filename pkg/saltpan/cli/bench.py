"""`saltpan bench`."""

import itertools
from dataclasses import asdict
from pathlib import Path

import click

from saltpan._errors import MissingTool
from saltpan.catalog import published
from saltpan.checks.figures import Figures, measure
from saltpan.checks.finding import Finding
from saltpan.cli import options, output
from saltpan.cli.output import Status
from saltpan.targets.parts import PARTS
from saltpan.targets.session import Setup

_HEADINGS = ("operation", "target", "profile", "cycles", "paper", "change", "stack", "flash")


@click.command(epilog=options.OPERATIONS_HELP)
@options.operations
@options.targets
@options.profile
@options.max_cycles
@options.json_file
def bench(
    names: tuple[str, ...],
    targets: tuple[str, ...],
    profile: str,
    max_cycles: int | None,
    json_file: Path | None,
) -> Status:
    """Measure simulated cycles, stack and flash, beside the published figures.

    By default, every operation and kernel. A wrong result gives a finding in place of figures.
    """
    wanted = [Setup.of(name, profile, None, max_cycles) for name in dict.fromkeys(targets or PARTS)]
    setups, not_run = options.runnable([s for s in wanted if s.kind.counts], named=bool(targets))
    if not setups and not not_run:
        raise click.UsageError("the host has no cycle count: choose a simulated target")
    if targets:
        uncounted = (setup for setup in wanted if not setup.kind.counts)
        not_run += [options.NotRun(s.target, s.engine, "it counts no cycles") for s in uncounted]
    if not setups:
        output.print_not_run(not_run)
        raise MissingTool("nothing was measured, since no simulated target has its tools")

    pairs = list(itertools.product(options.chosen_operations(names), setups))
    results = []
    with output.progress("Measuring", len(pairs)) as advance:
        for operation, setup in pairs:
            results.append(measure(setup, operation))
            advance(1)
    rows = [result for result in results if isinstance(result, Figures)]
    findings = [result for result in results if isinstance(result, Finding)]

    output.print_table(_HEADINGS, map(_cells, rows), left=3)
    click.echo("\nSimulated, with zero wait states. Cycles include the call; sizes are in bytes.")
    click.echo(f"Paper: {published.SOURCE}, whose 256-bit products leave out the call.")
    output.print_not_run(not_run)
    for finding in findings:
        output.print_finding(finding)
    if json_file:
        output.write_json(json_file, findings, not_run, rows=[asdict(row) for row in rows])
    return Status.FAILED if findings else Status.PASSED


def _cells(row: Figures) -> list[str]:
    paper = published.published_cycles(row.target, row.profile, row.op)
    beside = [f"{paper:,}", f"{row.cycles / paper - 1:+.1%}"] if paper else ["-", "-"]
    sizes = [f"{row.stack_bytes:,}", f"{row.flash_bytes:,}"]
    return [row.op, row.target, row.profile, f"{row.cycles:,}", *beside, *sizes]
