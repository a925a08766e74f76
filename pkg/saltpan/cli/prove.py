"""`saltpan prove`."""

from pathlib import Path
from typing import Any

import click

from saltpan._errors import BuildError
from saltpan.catalog import OPERATIONS
from saltpan.cli import options, output
from saltpan.cli.files import write_file
from saltpan.cli.output import Status
from saltpan.cli.report_files import ReportFiles
from saltpan.model.finding import labelled
from saltpan.report import documents, terminal
from saltpan.runner.proofs import SECONDS, Attempt, Ending, has_equation
from saltpan.runner.prove_run import Proving, run_prove
from saltpan.runner.selection import Selection

_KERNELS = ", ".join(name for name, each in OPERATIONS.items() if has_equation(each))


@click.command(cls=options.SingleValued, epilog=f"KERNEL is one of: {_KERNELS}.")
@click.argument("names", metavar="[KERNEL]...", nargs=-1, type=options.OPERATION_NAME)
@options.targets
@options.build
@click.option(
    "--seconds",
    type=click.IntRange(1, 1_000_000),
    default=SECONDS,
    show_default=True,
    metavar="N",
    help="The time limit for each kernel on each target.",
)
@options.json_file
def prove(seconds: int, json_file: Path | None, **chosen: Any) -> Status:
    """Prove that kernels' machine code is right for every input.

    Each kernel ends as proved, as refuted by an input that the simulator confirms, or as not
    decided. The exit status is 0 only if all are proved.
    """
    with ReportFiles(json_file).reserved():
        proving = run_prove(Selection(**chosen), seconds, output.Printing())
        _print(proving)
        if json_file:
            write_file(json_file, documents.of_prove(proving))
    if proving.build_errors:
        raise BuildError("\n".join(proving.build_errors))
    return Status.PASSED if proving.passed else Status.FAILED


def _row(each: Attempt) -> list[str]:
    overlaps = f"; out may be {' or '.join(each.overlaps)}" if each.overlaps else ""
    statement = f"{each.statement}{overlaps}" if each.statement else ""
    return [each.kernel, each.setup.label, each.ending.value, statement, f"{each.seconds:.1f}"]


def _print(proving: Proving) -> None:
    if proving.attempts:
        headings = ["kernel", "target", "result", "for every input", "seconds"]
        terminal.print_table(headings, map(_row, proving.attempts), left=4)
    terminal.print_not_run(proving.not_run)
    for each in proving.attempts:
        if each.ending is Ending.PROVED:
            continue
        title = f"\n{each.ending.value.upper()} {each.kernel} on {each.setup.label}"
        click.secho(title, fg="red" if each.finding else "yellow", bold=True)
        rows = each.finding.rows() if each.finding else [("reason", str(each.reason))]
        if each.place:
            rows.append(("place", str(each.place)))
        click.echo("\n".join(labelled(rows)))
    click.secho(f"\n{proving.conclusion}", fg="green" if proving.passed else "red", bold=True)
