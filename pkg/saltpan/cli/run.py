"""`saltpan run`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from saltpan._errors import BadFile
from saltpan._hex import parse_hex, parse_integer
from saltpan.arch.parts import caveats
from saltpan.checks.results import judge_as_built
from saltpan.cli import options
from saltpan.cli.output import Status
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model import signature
from saltpan.model.conditions import PLAIN, Changes, Conditions
from saltpan.model.operation import Case, Operation, Result, in_words, show
from saltpan.model.signature import Inputs
from saltpan.runner.selection import Selection

_LONGEST = 1 << 28
_MOST_PIECES = 1 << 20


def _length(text: str) -> int:
    if (length := parse_integer(text)) > _LONGEST:
        raise ValueError(f"an input may have at most {_LONGEST:,} bytes")
    return length


def _file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(_LONGEST + 1)
    except OSError as error:
        raise BadFile(f"{path}: {error.strerror}") from None
    if len(data) > _LONGEST:
        raise BadFile(f"{path}: larger than {_LONGEST:,} bytes")
    return data


def _bytes(text: str) -> bytes:
    """Reads hex, @FILE, or HEX*LENGTH, which repeats the bytes until there are so many."""
    if text.startswith("@"):
        return _file(Path(text[1:]))
    digits, star, count = text.partition("*")
    pattern = parse_hex(digits)
    if not star:
        return pattern
    if not pattern:
        raise ValueError("give the bytes to repeat before the *, as in 00*8192")
    length = _length(count)
    return (pattern * (length // len(pattern) + 1))[:length]


def _parse(assignments: Sequence[str], operation: Operation) -> Inputs:
    inputs: Inputs = {}
    integers = [item.name for item in operation.signature.integers]
    for assignment in assignments:
        name, equals, digits = assignment.partition("=")
        name = name.strip().lower()
        if not equals:
            raise ValueError(f"{assignment!r} is not of the form NAME=HEX")
        if name in inputs:
            raise ValueError(f"{name} is given twice")
        try:
            inputs[name] = parse_integer(digits) if name in integers else _bytes(digits)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return inputs


def _shown(operation: Operation, inputs: Inputs, result: Result) -> str:
    """The result in hex. Several outputs each have a line of the form NAME=VALUE."""
    if result is None or len(operation.signature.outputs) == 1:
        return show(result)
    return "\n".join(signature.assignments(operation.signature.output_values(result, inputs)))


def _offsets(text: str) -> tuple[int, ...]:
    words = text.split(",")
    if not all(re.fullmatch(r"[0-9]{1,3}", word) and int(word) < 256 for word in words):
        raise ValueError(f"{text!r} is not a list of numbers from 0 to 255, such as 1,2")
    return tuple(map(int, words))


def _pieces(text: str) -> tuple[int, ...]:
    if text.lower() == "whole":
        return ()
    pieces: list[int] = []
    for word in text.lower().split(","):
        if not (run := re.fullmatch(r"\s*([0-9]{1,9})(?:x([1-9][0-9]{0,8}))?\s*", word)):
            raise ValueError(f"{text!r} is not a list of lengths, such as 15,0,1x20, or `whole`")
        if len(pieces) + (count := int(run[2] or 1)) > _MOST_PIECES:
            raise ValueError(f"there may be at most {_MOST_PIECES:,} pieces")
        pieces += [int(run[1])] * count
    return tuple(pieces)


def _changes(text: str, operation: Operation, inputs: Inputs) -> Changes:
    """Reads a value of --after."""
    words = [] if text.lower() == "same" else re.split(r",(?=\s*\w+\s*=)", text)
    try:
        changes = _parse(words, operation)
        operation.checked(inputs | changes)
    except (TypeError, ValueError) as error:
        raise ValueError(f"--after: {error}") from None
    return tuple(changes.items())


def _byte(text: str) -> int:
    if len(data := parse_hex(text)) != 1:
        raise ValueError(f"{text!r} is not one byte in hex")
    return data[0]


def _require_possible(conditions: Conditions, setup: Setup, operation: Operation) -> None:
    if any(offset % operation.alignment for offset in conditions.offsets):
        raise ValueError(
            f"{operation.name} needs offsets that are multiples of {operation.alignment}"
        )
    if conditions.overlap not in (None, *operation.may_overlap):
        allowed = ", ".join(operation.may_overlap) or "no input"
        raise ValueError(f"the output of {operation.name} may be on top of {allowed}")
    if conditions.interrupts and not setup.kind.counts:
        raise ValueError(f"{setup.engine} cannot simulate interrupts")
    if conditions.far_flash and not setup.part.has_far_flash:
        raise ValueError("--far-flash is for an AVR with well over 64 KB of flash")
    if conditions.in_pieces and not setup.code.binding(operation).stream:
        cure = "" if setup.code.ours else ": describe its `state`, `init`, `update` and `final`"
        raise ValueError(f"{setup.code.name} takes no pieces for {operation.name}{cure}")
    if conditions.one_buffer and not conditions.in_pieces:
        raise ValueError("--one-buffer needs --pieces")
    if conditions.unfinished and not (conditions.in_pieces and conditions.earlier):
        raise ValueError("--unfinished needs --pieces and --after")


@click.command(cls=options.SingleValued, epilog=options.OPERATIONS_HELP)
@click.argument("name", metavar="OP", type=options.OPERATION_NAME)
@click.argument("assignments", metavar="NAME=HEX...", nargs=-1)
@click.option(
    "-t", "--target", type=options.TARGET_NAME, help="By default host, or a manifest's first."
)
@click.option("--engine", metavar="NAME", help="One of the target's engines; by default its first.")
@options.build
@click.option(
    "--offsets", type=_offsets, metavar="N,...", help="Of the output, then of each input."
)
@click.option("--overlap", metavar="NAME", help="Put the output on top of this input.")
@click.option("--ram-fill", type=_byte, metavar="HEX", help="What unused RAM holds; by default a5.")
@click.option("--interrupts", is_flag=True, help="Simulate one wherever it could come.")
@click.option("--far-flash", is_flag=True, help="Link 70 KB of other flash data first.")
@click.option("--stretch-ram", is_flag=True, help="Give the part all the RAM that it can address.")
@click.option(
    "--pieces", type=_pieces, metavar="N,...", help="Cut the message so; 1x20 is 20 pieces of 1."
)
@click.option("--one-buffer", is_flag=True, help="Copy each piece to the same buffer.")
@click.option(
    "--after",
    multiple=True,
    metavar="NAME=HEX,...",
    help="First make a call with these inputs changed, or `same`. May be repeated.",
)
@click.option("--unfinished", is_flag=True, help="Leave `final` out of those earlier calls.")
def run(
    name: str,
    assignments: tuple[str, ...],
    target: str | None,
    engine: str | None,
    offsets: tuple[int, ...] | None,
    overlap: str | None,
    ram_fill: int | None,
    interrupts: bool,
    far_flash: bool,
    stretch_ram: bool,
    pieces: tuple[int, ...] | None,
    one_buffer: bool,
    after: tuple[str, ...],
    unfinished: bool,
    **chosen: Any,
) -> Status:
    """Run one operation, and print its result in hex, or "rejected".

    An input that is an integer is given in decimal. Bytes may also be given as @FILE, or as
    HEX*LENGTH, which repeats them to that length.
    Cycles, stack and trace go to standard error. Exits with 1 if the result is wrong.
    """
    selection = Selection((name,), (target,) if target else (), **chosen)
    if len(selection.compilers) > 1 or len(selection.levels) > 1:
        raise click.UsageError("run takes only one --cc and one --opt")
    if selection.clock and not (target or selection.impl):
        raise click.UsageError("the host has no clock to set: name a target with -t")
    [operation], (first, *_) = selection.operations(), selection.setups()[0]
    fill = PLAIN.fill if ram_fill is None else ram_fill
    try:
        inputs = operation.checked(_parse(assignments, operation), os.urandom)
        conditions = Conditions(
            offsets or PLAIN.offsets,
            overlap,
            fill,
            interrupts,
            far_flash,
            pieces=pieces or (),
            streamed=pieces is not None,
            one_buffer=one_buffer,
            earlier=tuple(_changes(text, operation, inputs) for text in after),
            unfinished=unfinished,
        )
        setup = Setup.of(
            first.target, first.profile, engine, first.max_cycles, first.code, first.variant
        )
        _require_possible(conditions, setup, operation)
    except (TypeError, ValueError) as error:
        raise click.UsageError(str(error)) from None
    with Session(setup.stretched() if stretch_ram else setup) as session:
        outcome, findings = judge_as_built(session, operation, Case("run", inputs), conditions)
    if outcome:
        click.echo(_shown(operation, inputs, outcome.output))
        if outcome.output == b"":
            click.echo(in_words(""), err=True)
        if outcome.cycles is not None:
            cycles = f"{outcome.cycles} cycles and " if setup.part.has_cycle_model else ""
            click.echo(f"{cycles}{outcome.stack_bytes} bytes of stack, simulated", err=True)
            for caveat in caveats([setup.target]):
                click.echo(caveat, err=True)
        if outcome.trace is not None:
            click.echo(f"trace {outcome.trace}", err=True)
    if reason := setup.why_results_only():
        click.echo(reason, err=True)
    for finding in findings:
        click.echo(f"FAILED {finding.kind}: {finding.message}", err=True)
    if findings:
        click.echo(f"expected {in_words(findings[0].expected)}", err=True)
    return Status.FAILED if findings else Status.PASSED
