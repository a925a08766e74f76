"""`saltpan bench`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from saltpan.catalog.common import published
from saltpan.checks.not_run import NotRun
from saltpan.cli import options, output
from saltpan.cli.files import reserve, write_file
from saltpan.cli.output import Status
from saltpan.report import documents, figure_tables, pages, terminal
from saltpan.runner.baseline import Comparison
from saltpan.runner.bench_run import LONGEST_MESSAGE, run_bench
from saltpan.runner.benchmark import Benchmark
from saltpan.runner.causes import by_cause
from saltpan.runner.selection import Selection


@click.command(cls=options.SingleValued, epilog=options.OPERATIONS_HELP)
@options.operations
@options.targets
@options.build
@click.option(
    "--message-bytes",
    type=click.IntRange(0, LONGEST_MESSAGE),
    metavar="N",
    help="The length of each message. By default 1,024, or 64 for signatures.",
)
@click.option("--profile-functions", is_flag=True, help="Show the cycles of each function.")
@click.option(
    "--baseline",
    "baseline_file",
    type=options.input_file,
    metavar="FILE",
    help="Fail if a figure is worse than in this file, which an earlier --json wrote.",
)
@options.json_file
@options.html_file
def bench(
    message_bytes: int | None,
    profile_functions: bool,
    baseline_file: Path | None,
    json_file: Path | None,
    html_file: Path | None,
    **chosen: Any,
) -> Status:
    """Measure simulated cycles, stack, flash and RAM, beside the published figures.

    By default, every operation and kernel, and then the size of all of NaCl. A wrong result
    gives a finding in place of figures.
    """
    selection = Selection(**chosen)
    reserve({"--json": json_file, "--html": html_file})
    benched = run_bench(
        selection, message_bytes, profile_functions, baseline_file, output.Printing()
    )
    measured, not_run, comparison = benched.measured, benched.not_run, benched.comparison
    failure = benched.failure
    _print(measured, not_run, comparison)
    if failure or comparison:
        text = failure or f"Passed: {comparison and comparison.summary}."
        click.secho(f"\n{text}", fg="red" if failure else "green", bold=True)
    if json_file:
        write_file(json_file, documents.of_bench(measured, not_run))
    if html_file:
        page = pages.of_bench(selection.subject, measured, not_run, comparison, failure)
        write_file(html_file, page)
    if benched.unbuilt:
        raise benched.unbuilt
    return Status.FAILED if failure else Status.PASSED


def _print(measured: Benchmark, not_run: Sequence[NotRun], comparison: Comparison | None) -> None:
    terminal.print_table(*figure_tables.operations(measured))
    if measured.libraries:
        click.echo("\nAll of NaCl, in one link:")
        terminal.print_table(*figure_tables.libraries(measured))
    for title, table in figure_tables.functions(measured):
        click.echo(f"\n{title}:")
        terminal.print_table(*table)
    click.echo()
    for text in (figure_tables.method(measured), *measured.caveats, f"Paper: {published.SOURCES}"):
        click.echo(click.wrap_text(text, 100))
    terminal.print_not_run(not_run)
    for cause in by_cause(measured.findings):
        terminal.print_finding(cause)
    for title, lines in (comparison.details() if comparison else {}).items():
        click.echo("\n  ".join([f"\n{title}:", *lines]))
