"""`saltpan acvp`."""

import json
from pathlib import Path
from typing import Any

import click

from saltpan.cli import options, output
from saltpan.cli.files import reserve
from saltpan.cli.output import Status
from saltpan.engines.session import Session
from saltpan.runner.acvp_response import respond
from saltpan.runner.selection import Selection

_NAMED = 20


@click.command(cls=options.SingleValued)
@click.argument("prompt", type=options.input_file)
@options.output_file("-o", "--output", "path", help="By default, standard output.")
@click.option(
    "-t", "--target", type=options.TARGET_NAME, help="By default host, or a manifest's first."
)
@options.build
def acvp(prompt: Path, path: Path | None, target: str | None, **chosen: Any) -> Status:
    """Answer an ACVP prompt with the library, or your own code, and write the response file.

    Every answer is what the code gave on the target. Exits with 1 if one is wrong or missing.
    """
    path = None if path == Path("-") else path
    reserve({"-o": path})
    selection = Selection((), (target,) if target else (), **chosen)
    if len(selection.compilers) > 1 or len(selection.levels) > 1:
        raise click.UsageError("acvp takes only one --cc and one --opt")
    setup = selection.setups()[0][0]
    with Session(setup) as session:
        response = respond(prompt, selection.registry, session, selection.operations())
    output.write_out(path, [json.dumps(response.document, indent=2, default=list), "\n"])
    lines = [f"Answered {response.answered:,} test(s) with {selection.subject} on {setup.target}."]
    lines += (f"Not answered: {n:,} test(s): {why}" for why, n in response.unanswered.items())
    if response.wrong:
        more = ", ..." if len(response.wrong) > _NAMED else ""
        names = ", ".join(response.wrong[:_NAMED]) + more
        lines.append(
            f"FAILED: the code gave a wrong result in {len(response.wrong):,} test(s): {names}"
        )
    if response.unanswered:
        lines.append(f"FAILED: the response lacks {response.unanswered.total():,} test(s).")
    click.echo("\n".join(lines), err=True)
    return Status.FAILED if response.wrong or response.unanswered else Status.PASSED
