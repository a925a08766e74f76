"""Prints what `saltpan check --responses` found."""

import click

from saltpan.checks import grading
from saltpan.model.finding import labelled
from saltpan.report import terminal

_SHOWN_IN_FULL = 10
_NAMED = 100


def print_grades(grades: grading.Grades) -> None:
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
        click.secho(grades.conclusion, fg="green", bold=True)
