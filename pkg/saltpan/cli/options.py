"""The arguments that several commands share."""

import copy
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from saltpan._errors import BadUsage
from saltpan.arch.chip import KB
from saltpan.arch.parts import PARTS, PROFILES
from saltpan.arch.toolchain import LEVELS
from saltpan.catalog import OPERATIONS
from saltpan.engines.setup import HIGHEST_CYCLE_LIMIT
from saltpan.manifest import plugins
from saltpan.vectors.names import Renaming

Command = TypeVar("Command", bound=Callable[..., Any])


class _OperationName(click.Choice[str]):
    """A built-in name; or one that the manifest or an installed package may have."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        name = str(value).lower()
        # Click handles the options that were given before the arguments.
        has_manifest = ctx and isinstance(ctx.params.get("impl"), Path)
        if name in OPERATIONS or has_manifest or name in plugins.installed():
            return name
        return super().convert(value, param, ctx)


OPERATION_NAME = _OperationName(list(OPERATIONS), case_sensitive=False)
TARGET_NAME = click.Choice(list(PARTS), case_sensitive=False)
OPERATIONS_HELP = (
    f"OP is one of: {', '.join(OPERATIONS)}; or one that a manifest or a package defines."
)


class SingleValued(click.Command):
    """A command that refuses two values for an option that takes one. Click keeps the last."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        collecting = click.Command(self.name, params=list(map(copy.copy, self.params)))
        single = [
            option
            for option in collecting.params
            if isinstance(option, click.Option) and not (option.multiple or option.is_flag)
        ]
        for option in single:
            option.multiple = True
        given = collecting.make_parser(context).parse_args(list(arguments))[0]
        for option in single:
            values = list(dict.fromkeys(given.get(option.name or "", ())))
            if len(values) > 1 and not context.resilient_parsing:
                raise click.UsageError(
                    f"{option.opts[-1]} takes one value, but was given {' and '.join(values)}:"
                    " keep one, or run the command once for each",
                    context,
                )
        return super().parse_args(context, arguments)

    def invoke(self, context: click.Context) -> Any:
        """Shows saltpan's own usage errors as click shows its own."""
        try:
            return super().invoke(context)
        except BadUsage as error:
            raise click.UsageError(str(error), context) from None


def _size(text: str) -> int:
    found = re.fullmatch(r"(?i)\s*(0x[0-9a-f]+|[1-9][0-9]*)\s*(k(i?b)?)?\s*", text)
    if not found or not int(found[1], 0):
        raise ValueError(f"{text!r} is not a number of bytes, such as 32768 or 32K")
    return int(found[1], 0) * (KB if found[2] else 1)


def _megahertz(text: str) -> int:
    if not (found := re.fullmatch(r"(?i)\s*([1-9][0-9]{0,11})\s*(mhz)?\s*", text)):
        raise ValueError(f"{text!r} is not a whole number of MHz, such as 16")
    return int(found[1])


def _levels(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> tuple[str, ...]:
    words = [word.strip() for text in given for word in text.split(",")]
    levels = tuple(word.removeprefix("-").removeprefix("O") for word in words)
    for word, level in zip(words, levels, strict=True):
        if level not in LEVELS:
            raise click.BadParameter(f"{word!r} is not one of {', '.join(LEVELS)}")
    return levels


def _renaming(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Renaming:
    pairs = []
    for text in (word for each in given for word in each.split(",")):
        theirs, _, ours = (part.strip() for part in text.rpartition("="))
        if not theirs or not ours:
            raise click.BadParameter(f"{text!r} is not of the form FIELD=NAME, as in Priv=scalar")
        pairs.append((theirs, ours))
    return Renaming(pairs)


def output_file(*names: str, help: str) -> Callable[[Command], Command]:
    kind = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)
    return click.option(*names, type=kind, help=help)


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
    type=click.Choice(list(PROFILES), case_sensitive=False),
    default="fast",
    show_default=True,
    help="small takes less flash, and tiny the least; portable is C only.",
)
renaming = click.option(
    "--map",
    "renaming",
    multiple=True,
    callback=_renaming,
    metavar="FIELD=NAME",
    help="Read a file's FIELD as the input NAME, or as expected, result or id. May be repeated.",
)
input_file = click.Path(path_type=Path, readable=False)
json_file = output_file("--json", "json_file", help="Also write the results to this file.")
html_file = output_file("--html", "html_file", help="Also write a report, as one page with charts.")


def build(command: Command) -> Command:
    """Adds the options that choose the code and its build, from which a Selection is made."""
    for option in reversed(
        [
            profile,
            click.option(
                "--impl",
                type=input_file,
                metavar="FILE",
                help="Run the code that this manifest describes, in place of saltpan's library.",
            ),
            click.option(
                "--cc",
                "compilers",
                multiple=True,
                metavar="COMPILER",
                help="Build with this, for the targets that it suits. May be repeated.",
            ),
            click.option(
                "--opt",
                "levels",
                multiple=True,
                callback=_levels,
                metavar="LEVEL",
                help=f"Optimise at one of {', '.join(LEVELS)}. May be repeated.",
            ),
            click.option("--flash", type=_size, metavar="SIZE", help="Of another part, as in 32K."),
            click.option("--ram", type=_size, metavar="SIZE", help="Of another part, as in 4K."),
            click.option(
                "--clock",
                type=_megahertz,
                metavar="MHZ",
                help="The clock rate. Above 8, the MSP430X targets have FRAM wait states.",
            ),
            click.option(
                "--max-cycles",
                type=click.IntRange(1, HIGHEST_CYCLE_LIMIT),
                metavar="N",
                help="A call that takes more is a hang. The default depends on the operation.",
            ),
        ]
    ):
        command = option(command)
    return command
