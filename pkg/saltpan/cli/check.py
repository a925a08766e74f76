"""`saltpan check`."""

import re
from pathlib import Path
from typing import Any

import click

from saltpan.cli import options, output
from saltpan.cli.files import reserve, write_file
from saltpan.cli.grade import grade
from saltpan.cli.output import Status
from saltpan.report import check_text, documents, junit, pages
from saltpan.runner.check_run import MOST_CASES, CheckOptions, run_check
from saltpan.runner.selection import Selection
from saltpan.vectors.names import Renaming


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ValueError(f"{text!r} is not of the form I/N, with I from 1 to N")
    return int(found[1]), int(found[2])


@click.command(cls=options.SingleValued, epilog=options.OPERATIONS_HELP)
@options.operations
@options.targets
@options.build
@click.option(
    "--vectors",
    "files",
    multiple=True,
    type=options.input_file,
    metavar="FILE",
    help="Run this file's cases in place of the usual ones. May be repeated.",
)
@options.renaming
@click.option(
    "--responses",
    type=options.input_file,
    metavar="FILE",
    help="Run nothing, but grade a device's answers to the cases of --vectors.",
)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Repeat an earlier run's cases.")
@click.option(
    "--cases",
    type=click.IntRange(0, MOST_CASES),
    metavar="N",
    help="Random cases for each operation on each target.",
)
@click.option(
    "--thorough", is_flag=True, help="Run everything on every engine, and search for carries."
)
@click.option("--strict", is_flag=True, help="Fail if anything could not be run.")
@click.option("--shard", type=_shard, metavar="I/N", help="Run only the Ith of N parts.")
@options.json_file
@options.output_file("--junit", "junit_file", help="Also write the results as JUnit XML.")
@options.html_file
def check(
    files: tuple[Path, ...],
    renaming: Renaming,
    responses: Path | None,
    seed: int | None,
    cases: int | None,
    thorough: bool,
    strict: bool,
    shard: tuple[int, int] | None,
    json_file: Path | None,
    junit_file: Path | None,
    html_file: Path | None,
    **chosen: Any,
) -> Status:
    """Cross-check the library, or your own code, against the specification, the RFCs and libsodium.

    Runs known answers, corner cases and random cases, and checks timing, memory, the calling
    convention and interrupts. By default, every operation and kernel.
    """
    selection = Selection(**chosen)
    asked = CheckOptions(files, renaming, seed, cases, thorough, strict, shard, bool(html_file))
    reserve({"--json": json_file, "--junit": junit_file, "--html": html_file})
    if responses:
        return grade(selection, asked, responses, json_file, junit_file, html_file)
    checked = run_check(selection, asked, output.Printing())
    verdict = checked.verdict
    check_text.print_verdict(verdict)
    if json_file:
        write_file(json_file, documents.of_check(verdict))
    if junit_file:
        write_file(junit_file, junit.of_check(verdict))
    if html_file:
        write_file(html_file, pages.of_check(checked.subject, verdict, checked.measured))
    if verdict.unbuilt:
        raise verdict.unbuilt
    return Status.FAILED if verdict.failure else Status.PASSED
