"""`saltpan check`."""

import re
from pathlib import Path
from typing import Any

import click

from saltpan.cli import options, output
from saltpan.cli.output import Status
from saltpan.cli.report_files import ReportFiles
from saltpan.report import check_text
from saltpan.report.grades_text import print_grades
from saltpan.runner.check_run import MOST_CASES, CheckOptions, run_check, run_grading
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
@options.output_file("--sarif", "sarif_file", help="Also write the findings for code review.")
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
    sarif_file: Path | None,
    **chosen: Any,
) -> Status:
    """Cross-check the library, or your own code, against the specification, the RFCs and libsodium.

    Runs known answers, corner cases and random cases, and checks timing, memory, the calling
    convention and interrupts. By default, every operation and kernel.
    """
    selection = Selection(**chosen)
    asked = CheckOptions(files, renaming, seed, cases, thorough, strict, shard, bool(html_file))
    reports = ReportFiles(json_file, html_file, junit_file, sarif_file)
    with reports.reserved():
        if responses:
            grades = run_grading(selection, asked, responses, output.Printing())
            print_grades(grades)
            reports.write_grades(grades, responses)
            return Status.FAILED if grades.failure else Status.PASSED
        checked = run_check(selection, asked, output.Printing())
        verdict = checked.verdict
        check_text.print_verdict(verdict)
        reports.write_check(checked)
    if verdict.unbuilt:
        raise verdict.unbuilt
    return Status.FAILED if verdict.failure else Status.PASSED
