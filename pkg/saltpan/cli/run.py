"""`saltpan run`."""

from collections.abc import Sequence

import click

from saltpan import catalog
from saltpan._hex import parse_hex
from saltpan.catalog.record import Case, Inputs
from saltpan.checks.finding import show
from saltpan.checks.results import judge
from saltpan.cli import options
from saltpan.cli.output import Status, in_words
from saltpan.engines.base import Options
from saltpan.targets.session import Session
from saltpan.targets.setup import Setup


def _parse(assignments: Sequence[str]) -> Inputs:
    inputs: Inputs = {}
    for assignment in assignments:
        name, equals, digits = assignment.partition("=")
        if not equals:
            raise ValueError(f"{assignment!r} is not of the form NAME=HEX")
        if name in inputs:
            raise ValueError(f"{name} is given twice")
        inputs[name] = parse_hex(name, digits)
    return inputs


@click.command(epilog=options.OPERATIONS_HELP)
@click.argument("name", metavar="OP", type=options.OPERATION_NAME)
@click.argument("assignments", metavar="NAME=HEX...", nargs=-1)
@click.option("-t", "--target", type=options.TARGET_NAME, default="host", show_default=True)
@options.profile
@click.option("--engine", metavar="NAME", help="One of the target's engines; by default its first.")
@options.max_cycles
def run(
    name: str,
    assignments: tuple[str, ...],
    target: str,
    profile: str,
    engine: str | None,
    max_cycles: int | None,
) -> Status:
    """Run one operation, and print its result in hex, or "rejected".

    Cycles, stack and trace go to standard error. Exits with 1 if the result is wrong.
    """
    operation = catalog.find(name)
    try:
        inputs = operation.checked(_parse(assignments))
        setup = Setup.of(target, profile, engine, max_cycles)
    except (TypeError, ValueError) as error:
        raise click.UsageError(str(error)) from None
    with Session(setup, Options(trace=True)) as session:
        outcome, finding = judge(session, operation, Case("run", inputs))
    if outcome:
        click.echo(show(outcome.output))
        if outcome.output == b"":
            click.echo(in_words(""), err=True)
        if outcome.cycles is not None:
            figures = f"{outcome.cycles} cycles and {outcome.stack_bytes} bytes of stack"
            click.echo(f"{figures}, simulated", err=True)
        if outcome.trace is not None:
            click.echo(f"trace {outcome.trace}", err=True)
    if finding:
        click.echo(f"FAILED {finding.kind}: {finding.message}", err=True)
        click.echo(f"expected {in_words(finding.expected)}", err=True)
    return Status.FAILED if finding else Status.PASSED
