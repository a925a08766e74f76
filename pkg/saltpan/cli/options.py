"""The arguments that several commands share, and the choice of targets that they make."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from saltpan._errors import MissingTool
from saltpan.catalog import OPERATIONS
from saltpan.catalog.record import Operation
from saltpan.checks.finding import NotRun
from saltpan.targets.parts import PARTS, PROFILES
from saltpan.targets.setup import HIGHEST_CYCLE_LIMIT, Setup

OPERATION_NAME = click.Choice(list(OPERATIONS), case_sensitive=False)
TARGET_NAME = click.Choice(list(PARTS), case_sensitive=False)


def _writable(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Refuses at once, not after a long run."""
    if (
        path
        and not path.exists()
        and not (path.parent.is_dir() and os.access(path.parent, os.W_OK))
    ):
        raise click.BadParameter(f"{path.parent} is not a folder that can be written to")
    return path


operations = click.argument("names", metavar="[OP]...", nargs=-1, type=OPERATION_NAME)
targets = click.option(
    "-t",
    "--target",
    "targets",
    multiple=True,
    type=TARGET_NAME,
    help="May be repeated. By default, every target whose tools are installed.",
)
profile = click.option(
    "--profile",
    type=click.Choice(list(PROFILES)),
    default="fast",
    show_default=True,
    help="small takes less flash; portable is C only.",
)
max_cycles = click.option(
    "--max-cycles",
    type=click.IntRange(1, HIGHEST_CYCLE_LIMIT),
    metavar="N",
    help="A call that takes more is a hang. By default 500 million, or 5 million for a kernel.",
)
json_file = click.option(
    "--json",
    "json_file",
    type=click.Path(dir_okay=False, writable=True, readable=False, path_type=Path),
    callback=_writable,
    help="Also write the results to this file.",
)

OPERATIONS_HELP = f"OP is one of: {', '.join(OPERATIONS)}."


def chosen_operations(names: Sequence[str]) -> list[Operation]:
    return [OPERATIONS[name] for name in dict.fromkeys(names or OPERATIONS)]


def runnable(setups: Sequence[Setup], named: bool) -> tuple[list[Setup], list[NotRun]]:
    """Those whose tools are there, and the rest. For a `named` target, a lack is an error."""
    ready, not_run = [], []
    for setup in setups:
        reason = setup.missing()
        if reason and named:
            raise MissingTool(f"{setup.target} cannot run.\n{reason}")
        if reason:
            not_run.append(NotRun(reason, setup.target, setup.engine))
        else:
            ready.append(setup)
    return ready, not_run
