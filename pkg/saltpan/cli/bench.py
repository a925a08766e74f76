"""`saltpan bench`."""

from pathlib import Path
from typing import Any

import click

from saltpan._errors import BuildError
from saltpan.catalog.common import published
from saltpan.cli import options, output
from saltpan.cli.output import Status
from saltpan.cli.report_files import ReportFiles
from saltpan.report import compilers, figure_tables, terminal
from saltpan.runner.bench_run import LONGEST_MESSAGE, Benched, run_bench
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
    reports = ReportFiles(json_file, html_file)
    with reports.reserved():
        benched = run_bench(
            selection, message_bytes, profile_functions, baseline_file, output.Printing()
        )
        _print(benched)
        reports.write_bench(benched)
    if errors := benched.build_errors:
        raise BuildError("\n".join(errors))
    return Status.FAILED if benched.failure else Status.PASSED


def _print_figures(measured: Benchmark) -> None:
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


def _print(benched: Benched) -> None:
    measured, comparison, failure = benched.measured, benched.comparison, benched.failure
    if measured.rows:
        _print_figures(measured)
    terminal.print_wrapped(compilers.sentences(measured.setups))
    terminal.print_not_run(benched.not_run)
    for cause in by_cause(measured.findings):
        terminal.print_finding(cause)
    for title, lines in (comparison.details() if comparison else {}).items():
        click.echo("\n  ".join([f"\n{title}:", *lines]))
    if failure or comparison:
        text = failure or f"Passed: {comparison and comparison.summary}."
        click.secho(f"\n{text}", fg="red" if failure else "green", bold=True)
