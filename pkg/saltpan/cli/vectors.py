"""`saltpan vectors`."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal

import click

from saltpan._sources import VECTORS
from saltpan.catalog import OPERATIONS
from saltpan.cli import options, output, vector_sources
from saltpan.cli.files import reserve
from saltpan.cli.output import Status
from saltpan.cli.vector_sources import Supply
from saltpan.manifest import registry_for
from saltpan.model.registry import Registry
from saltpan.vectors.confirm import traced
from saltpan.vectors.formats import FORMATS, format_for
from saltpan.vectors.formats.style import Style
from saltpan.vectors.generate import USUAL_COUNT, Recipe
from saltpan.vectors.names import Renaming
from saltpan.vectors.vector import Vector

_CASES_BETWEEN_UPDATES = 64


def _print_schema(context: click.Context, option: click.Parameter, wanted: bool) -> None:
    if wanted:
        output.write_out(None, [(VECTORS / "schema.json").read_text("utf-8")])
        context.exit()


def _word_bits(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 5) or int(text) % 8 or not int(text):
        raise ValueError(f"{text!r} is not a multiple of 8 below 10,000")
    return int(text)


def _format(name: str | None, path: Path | None, trace: bool, words: bool) -> str:
    name = name or (format_for(path) if path else "json")
    if not name:
        raise click.UsageError(f"the name {path} suggests no format: give --format")
    if trace and not FORMATS[name].traces:
        able = " or ".join(key for key, each in FORMATS.items() if each.traces)
        raise click.UsageError(f"{name} has no room for --trace: use {able}")
    if words and name != "memh":
        raise click.UsageError("--word-bits and --byte-order are for --format memh")
    return name


def _require_fit(name: str, supply: Supply, registry: Registry) -> None:
    ops, only = [operation.name for operation in supply.operations], FORMATS[name].only
    if not supply.total:
        raise click.UsageError(" ".join(["no case is left to write.", *supply.remarks[1:]]))
    if len(ops) > 1 and not FORMATS[name].mixed:
        raise click.UsageError(f"a {name} file has one operation: give one of {', '.join(ops)}")
    if only and ops[0] not in (covered := only(registry)):
        raise click.UsageError(f"{name} has no schema for {ops[0]}, only for {', '.join(covered)}")


def _counted(vectors: Iterable[Vector], advance: Callable[[int], None]) -> Iterator[Vector]:
    for number, vector in enumerate(vectors, 1):
        yield vector
        if number % _CASES_BETWEEN_UPDATES == 0:
            advance(_CASES_BETWEEN_UPDATES)


@click.command(cls=options.SingleValued, epilog=options.OPERATIONS_HELP)
@click.argument("name", metavar="OP", required=False, type=options.OPERATION_NAME)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="By default, what the name after -o suggests, or json.",
)
@options.output_file("-o", "--output", "path", help="By default, standard output.")
@click.option(
    "--count",
    type=click.IntRange(0, 10**12),
    metavar="N",
    help=f"Of random cases; by default {USUAL_COUNT}.",
)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Of those; by default 0.")
@click.option(
    "--max-message",
    type=click.IntRange(0),
    metavar="BYTES",
    help="Leave out the cases with a longer message or box, and make none.",
)
@click.option(
    "--only",
    multiple=True,
    metavar="NAME",
    help="Just these: known, corner, random, a family or a case's id. May be repeated.",
)
@click.option("--trace", is_flag=True, help="Add the specification's intermediate values.")
@click.option(
    "--from",
    "originals",
    multiple=True,
    type=options.input_file,
    metavar="FILE",
    help="Convert this file's cases, in place of making any. Repeat it for ACVP's results.",
)
@options.renaming
@click.option(
    "--impl",
    type=options.input_file,
    metavar="FILE",
    help="Add the operations that this manifest defines.",
)
@click.option("--word-bits", type=_word_bits, metavar="N", help="For memh; by default 32.")
@click.option(
    "--byte-order",
    type=click.Choice(["little", "big"], case_sensitive=False),
    help="For memh: whether a word's first byte is its least significant, as by default.",
)
@click.option(
    "--schema",
    is_flag=True,
    expose_value=False,
    is_eager=True,
    callback=_print_schema,
    help="Print the JSON Schema of the json format, and exit.",
)
def vectors(
    name: str | None,
    format_name: str | None,
    path: Path | None,
    count: int | None,
    seed: int | None,
    max_message: int | None,
    only: tuple[str, ...],
    trace: bool,
    originals: tuple[Path, ...],
    renaming: Renaming,
    impl: Path | None,
    word_bits: int | None,
    byte_order: Literal["little", "big"] | None,
) -> Status:
    """Write test vectors: known answers, corner cases, cases to reject, and random ones.

    It needs no cross-compiler or simulator. The same arguments give the same bytes anywhere.
    """
    path = None if path == Path("-") else path
    reserve({"-o": path})
    format_name = _format(format_name, path, trace, bool(word_bits or byte_order))
    chosen = [word.strip().casefold() for text in only for word in text.split(",")]
    registry = registry_for(OPERATIONS, impl, [name])
    if name and name not in registry:
        raise click.UsageError(f"{name} is not built in, and {impl} does not define it")
    if originals:
        if count is not None or seed is not None:
            raise click.UsageError("--from makes no cases, so --count and --seed have no use")
        named = [registry[name]] if name else []
        supply = vector_sources.converted(originals, registry, named, renaming, max_message, chosen)
    elif not name or renaming.pairs:
        raise click.UsageError("--map is for --from" if name else "give an OP, or --from FILE")
    else:
        recipe = Recipe(registry, name, seed or 0, max_message)
        supply = vector_sources.generated(recipe, USUAL_COUNT if count is None else count, chosen)
    _require_fit(format_name, supply, registry)

    style = Style(
        registry, supply.operations, supply.source, word_bits or 32, byte_order or "little"
    )
    # On a terminal, the vectors themselves show the progress, and a bar would cut into them.
    quiet = not path and sys.stdout.isatty()
    meter = output.progress("Writing", supply.total, hidden=quiet)
    with meter as advance, contextlib.closing(supply.vectors):
        made = (traced(registry, each) if trace else each for each in supply.vectors)
        cases = _counted(made, advance)
        whole = output.write_out(path, FORMATS[format_name].write(cases, style))
    if whole:
        click.echo("\n".join(supply.remarks), err=True)
    if supply.skipped:
        click.echo(f"FAILED: {supply.skipped:,} case(s) could not be converted.", err=True)
    return Status.FAILED if supply.skipped else Status.PASSED
