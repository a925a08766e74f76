"""The entry point, and the one place where errors become messages and exit statuses."""

import gc
import signal
import sys
from typing import Any

import click

from saltpan import _cache
from saltpan._errors import Error, MissingTool
from saltpan._version import __version__
from saltpan.cli import acvp, bench, check, doctor, export, init, key, prove, run, streams, vectors
from saltpan.cli.output import Status
from saltpan.vectors.confirm import Disagreement

_STATUSES = {MissingTool: Status.MISSING_TOOL, Disagreement: Status.FAILED}


class _Commands(click.Group):
    def main(self, *arguments: Any, **settings: Any) -> Any:
        # What the imports made lives to the end, so the collector need never look at it.
        gc.freeze()
        with streams.guarded():
            try:
                return super().main(*arguments, **settings)
            except SystemExit as ending:
                sys.stdout.flush()
                error = streams.output_error()
                # A reader that stops early, as `head` does, has all that it wanted.
                if not error or streams.reader_left(error):
                    raise
                click.echo(f"Error: cannot write to standard output: {error.strerror}", err=True)
                sys.exit(ending.code or Status.BAD_INPUT)

    def invoke(self, context: click.Context) -> Any:
        # Being told to stop unwinds as Ctrl-C does, so that no simulator is left running.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with _cache.kept_in_bounds():
                sys.exit(super().invoke(context))
        except Error as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(_STATUSES.get(type(error), Status.BAD_INPUT))
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(Status.INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="saltpan")
def main() -> None:
    """Checks and measures constant-time cryptography on simulated microcontrollers.

    \b
    Exit status: 0 all passed; 1 a check or a proof failed, or a file's cases were skipped;
    2 bad usage or input, a failed build, or output that cannot be written;
    3 a target that was asked for by name lacks a tool.
    """


main.add_command(init.init)
main.add_command(check.check)
main.add_command(bench.bench)
main.add_command(prove.prove)
main.add_command(run.run)
main.add_command(vectors.vectors)
main.add_command(acvp.acvp)
main.add_command(export.export)
main.add_command(key.key)
main.add_command(doctor.doctor)
