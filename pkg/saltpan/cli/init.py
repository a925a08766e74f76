"""`saltpan init`."""

from pathlib import Path

import click

from saltpan import _shell
from saltpan._errors import Error
from saltpan.catalog import OPERATIONS
from saltpan.cli import options
from saltpan.cli.files import reserve, write_file
from saltpan.cli.output import Status
from saltpan.manifest.draft import draft

_DEFAULT = Path("saltpan.toml")


@click.command(cls=options.SingleValued)
@click.argument("sources", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.output_file("-o", "--output", help=f"Where to write it; by default {_DEFAULT}.")
@click.option("--name", metavar="NAME", help="What reports call the code.")
@click.option("--force", is_flag=True, help="Replace the file if it is there, unless it is read.")
def init(sources: tuple[Path, ...], output: Path | None, name: str | None, force: bool) -> Status:
    """Write a manifest for your own code, for --impl.

    SOURCES are C, C++ or assembly files, objects, archives, headers, or folders to search for
    them. It knows NaCl, TweetNaCl, libsodium, Monocypher, micro-ecc, p256-m, tinycrypt, BearSSL,
    cifra and compact25519. For other code, it guesses the calls from the prototypes.
    """
    output = output or _DEFAULT
    reserve({"-o": output})
    manifest = draft(sources, output.absolute().parent, name, OPERATIONS)
    if output.is_file() and not force:
        raise Error(f"{output} is there already: name another with -o, or replace it with --force")
    write_file(output, manifest.text)

    click.echo(f"Wrote {output}.")
    width = max([14, *map(len, manifest.functions)]) + 2
    for operation, function in manifest.functions.items():
        mark = "  (a guess)" if operation in manifest.guessed else ""
        click.echo(f"  {operation:<{width}}{function}{mark}")
    if manifest.guessed:
        click.echo("Read each line marked GUESS: a wrong guess shows as a fault in the code.")
    if not manifest.functions:
        click.echo("No function had a name that saltpan knows: write the calls under [ops].")
    if manifest.undeclared:
        names = ", ".join(manifest.undeclared)
        click.echo(f"No header declares {names}: add one to `headers`, or prototypes to `prelude`.")
    if manifest.missing:
        names = ", ".join(manifest.missing)
        click.echo(f"Included but not found: {names}. If the build needs one, add `include_dirs`.")
    click.echo(f"Next: saltpan check --impl {_shell.quote(output.as_posix())}")
    return Status.PASSED
