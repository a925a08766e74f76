"""`saltpan check --responses`."""

from pathlib import Path

import click
from click.core import ParameterSource

from saltpan.checks import grading
from saltpan.cli import output
from saltpan.cli.files import write_file
from saltpan.cli.output import Status
from saltpan.model.finding import labelled
from saltpan.report import documents, junit, pages, terminal
from saltpan.runner.check_run import CheckOptions, run_grading
from saltpan.runner.selection import Selection

_APPLY = ("names", "files", "renaming", "responses", "strict")
_SHOWN_IN_FULL = 10
_NAMED = 100


def _refuse_other_options() -> None:
    context = click.get_current_context()
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") == ParameterSource.COMMANDLINE
        if given and option.name not in (*_APPLY, "json_file", "junit_file", "html_file"):
            raise click.UsageError(f"--responses runs nothing, so {option.opts[-1]} has no use")


def _print(grades: grading.Grades) -> None:
    terminal.print_not_run(grades.not_run)
    wrong = [fault for fault in grades.faults if fault.actual is not None]
    for fault in wrong[:_SHOWN_IN_FULL]:
        click.secho(f"\nFAILED {fault.title}", fg="red", bold=True)
        click.echo("\n".join(labelled(fault.rows())))
    missing = [fault for fault in grades.faults if fault.actual is None]
    for title, faults in (("Wrong too", wrong[_SHOWN_IN_FULL:]), ("Missing answers", missing)):
        if faults:
            names = ", ".join(fault.case.id for fault in faults[:_NAMED])
            more = f", and {len(faults) - _NAMED:,} more" if len(faults) > _NAMED else ""
            click.echo(f"\n{title}: {names}{more}")
    if grades.failure:
        click.secho(f"\n{grades.failure}", fg="red", bold=True)
    else:
        click.secho(f"Passed: {grades.summary}.", fg="green", bold=True)


def grade(
    selection: Selection,
    asked: CheckOptions,
    path: Path,
    json_file: Path | None,
    junit_file: Path | None,
    html_file: Path | None,
) -> Status:
    _refuse_other_options()
    grades = run_grading(selection, asked, path, output.Printing())
    _print(grades)
    if json_file:
        write_file(json_file, documents.of_grades(grades))
    if junit_file:
        write_file(junit_file, junit.of_grades(grades))
    if html_file:
        write_file(html_file, pages.of_grades(f"the answers in {path}", grades))
    return Status.FAILED if grades.failure else Status.PASSED
