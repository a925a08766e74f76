"""`saltpan check`."""

import secrets
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click
from rich.text import Text

from saltpan import catalog, vectors
from saltpan._errors import BadFile
from saltpan.catalog import references
from saltpan.checks.campaign import Report, run_campaign
from saltpan.checks.finding import NotRun
from saltpan.checks.plan import CHECKS, Job, generated_jobs, vector_jobs
from saltpan.cli import options, output
from saltpan.cli.output import Status
from saltpan.targets.parts import PARTS
from saltpan.targets.setup import Setup

# A slow case stands for this many cheap ones on the progress bar.
_SLOW_WEIGHT = 300


@click.command(epilog=options.OPERATIONS_HELP)
@options.operations
@options.targets
@options.profile
@click.option(
    "--vectors",
    "files",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Run this file's cases in place of the usual ones. May be repeated.",
)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Repeat an earlier run's cases.")
@click.option(
    "--cases",
    type=click.IntRange(0, 10**7),
    metavar="N",
    help="Random cases for each operation on each target.",
)
@click.option("--thorough", is_flag=True, help="Run everything on every engine.")
@click.option("--strict", is_flag=True, help="Fail if anything could not be run.")
@options.max_cycles
@options.json_file
def check(
    names: tuple[str, ...],
    targets: tuple[str, ...],
    profile: str,
    files: tuple[Path, ...],
    seed: int | None,
    cases: int | None,
    thorough: bool,
    strict: bool,
    max_cycles: int | None,
    json_file: Path | None,
) -> Status:
    """Cross-check the library against the specification, the RFCs and libsodium.

    Runs known answers, corner cases and random cases, and confirms that different secrets give
    the same trace and cycles. By default, every operation and kernel.
    """
    operations = options.chosen_operations(names)
    known = vectors.read(files) if files else vectors.known_answers()
    known = {op.name: known[op.name] for op in operations if op.name in known}
    if files and (lacking := [name for name in names if name not in known]):
        raise BadFile(f"{', '.join(map(str, files))}: no case for {', '.join(lacking)}")
    wanted = [
        Setup.of(target, profile, engine.name, max_cycles)
        for target in dict.fromkeys(targets or PARTS)
        for engine in PARTS[target].engines
    ]
    setups, not_run = options.runnable(wanted, named=bool(targets))

    seed = secrets.randbelow(10**9) if seed is None else seed
    click.echo(f"Checking the {profile} profile, with --seed {seed}\n")
    jobs = vector_jobs(setups, known)
    for operation in [] if files else operations:
        jobs += generated_jobs(setups, operation, seed, cases, thorough)
    with output.progress("Checking", sum(map(_weight, jobs))) as advance:
        report = run_campaign(jobs, lambda job: advance(_weight(job)))

    not_run += [*report.not_run, *_missing_references(report)]
    _print_report(report, setups)
    output.print_not_run(not_run)
    for finding in report.findings:
        output.print_finding(finding)
    passed, verdict = _verdict(report, known, not_run, strict)
    click.secho(f"\n{verdict}", fg="green" if passed else "red", bold=True)
    if json_file:
        fields = {"passed": passed, "seed": seed, "results": _results_as_json(report)}
        output.write_json(json_file, report.findings, not_run, **fields)
    return Status.PASSED if passed else Status.FAILED


def _weight(job: Job) -> int:
    return job.count * (_SLOW_WEIGHT if job.slow else 1)


def _references(report: Report) -> dict[str, list[str]]:
    """Each with the operations that it is for, among those that ran."""
    operations: dict[str, list[str]] = {}
    for op in dict.fromkeys(op for (_, op), counts in report.compared.items() if counts.total()):
        for name in catalog.find(op).references:
            operations.setdefault(name, []).append(op)
    return operations


def _missing_references(report: Report) -> list[NotRun]:
    return [
        NotRun(f"{reason}\nIt would confirm {', '.join(operations)}.")
        for name, operations in _references(report).items()
        if (reason := references.missing(name))
    ]


def _verdict(
    report: Report, known: vectors.Vectors, not_run: Sequence[NotRun], strict: bool
) -> tuple[bool, str]:
    summary = f"{report.total:,} cases compared"
    left_out: Counter[str] = Counter()
    for entry in not_run:
        left_out["case" if entry.cases else "engine" if entry.target else "reference"] += (
            entry.cases or 1
        )
    summary += "".join(f"; {count:,} {what}(s) not run" for what, count in left_out.items())
    if report.findings:
        return False, f"FAILED: {len(report.findings)} finding(s); {summary}."
    if not report.total:
        return False, "FAILED: nothing was compared."
    if strict and not_run:
        return False, f"FAILED under --strict: {summary}."
    names = (name for name in _references(report) if not references.missing(name))
    answered = {op for (_, op), counts in report.compared.items() if counts["known"]}
    sources = (case.source for op in known if op in answered for case in known[op])
    judges = ", ".join(dict.fromkeys(["the specification", *sources, *names]))
    return True, f"Passed: {summary}.\nAgreed with: {judges}."


def _print_report(report: Report, setups: Sequence[Setup]) -> None:
    rows: list[list[str | Text]] = []
    assembly: dict[str, set[str]] = {}
    for setup in setups:
        ran = {op: counts for (where, op), counts in report.compared.items() if where == setup}
        total = sum(ran.values(), Counter())
        cells = {name: f"{total[name]:,}" if total[name] else "-" for name in CHECKS}
        if total["corner"]:
            cells["corner"] += f" of {sum(len(catalog.find(op).corner_cases()) for op in ran):,}"
        if not setup.kind.traces:
            cells["timing"] = "no trace"
        failed = any(finding.setup == setup for finding in report.findings)
        result = Text("passed", "green") if total.total() else Text("not run")
        if failed:
            result = Text("FAILED", "bold red")
        rows.append([setup.target, setup.engine, result, *cells.values()])
        for op in ran:
            kernels = setup.assembly_kernels(catalog.find(op))
            assembly.setdefault(setup.target, set()).update(kernels)
    output.print_table(["target", "engine", "result", *CHECKS], rows, left=3)

    click.echo()
    by_kernels: dict[str, list[str]] = {}
    for target, linked in assembly.items():
        by_kernels.setdefault(" ".join(sorted(linked)) or "none", []).append(target)
    for listed, names in by_kernels.items():
        click.echo(click.wrap_text(f"Assembly on {', '.join(names)}: {listed}", 80, "", "  "))


def _results_as_json(report: Report) -> list[dict[str, object]]:
    return [
        {
            "target": setup.target,
            "profile": setup.profile,
            "engine": setup.engine,
            "op": op,
            "compared": {name: counts[name] for name in CHECKS},
            "assembly": setup.assembly_kernels(catalog.find(op)),
        }
        for (setup, op), counts in report.compared.items()
    ]
