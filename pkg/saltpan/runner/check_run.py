"""All that `saltpan check` and `saltpan.check` do, from their options to a verdict."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from saltpan import vectors
from saltpan._errors import BadFile, BadUsage, BuildError
from saltpan._outputs import protect
from saltpan.checks import grading
from saltpan.checks.not_run import NotRun, skipped_in
from saltpan.checks.taint import why_no_taint
from saltpan.model.registry import Registry
from saltpan.runner.benchmark import Benchmark, benchmark
from saltpan.runner.campaign import Report
from saltpan.runner.plan import Plan
from saltpan.runner.request import Request
from saltpan.runner.selection import Selection
from saltpan.runner.verdict import Verdict, weigh
from saltpan.runner.watcher import Watcher
from saltpan.vectors.names import Renaming
from saltpan.vectors.reading import Reading, read_files
from saltpan.vectors.responses import read_responses

MOST_CASES = 10**7


@dataclass(frozen=True)
class CheckOptions:
    """The options of a check, beside those in its Selection."""

    files: Sequence[Path] = ()
    renaming: Renaming = field(default_factory=Renaming)
    seed: int | None = None
    cases: int | None = None
    thorough: bool = False
    strict: bool = False
    shard: tuple[int, int] | None = None
    # Whether to measure too, for the HTML page.
    figures: bool = False


@dataclass(frozen=True)
class Checked:
    # The code, and the options that repeat the run.
    subject: str
    verdict: Verdict
    measured: Benchmark


def _remark_on(readings: Iterable[Reading], watcher: Watcher) -> None:
    for reading in readings:
        for remark in reading.remarks():
            watcher.remark(remark)


def _vectors(
    selection: Selection, options: CheckOptions, watcher: Watcher
) -> tuple[vectors.Vectors, list[NotRun]]:
    """The cases to run, and entries for those of the files' cases that cannot be run."""
    offered, files, renaming = selection.operations(), options.files, options.renaming
    if not files:
        renaming.require_used()
        return {**vectors.known_answers(selection.registry)}, []
    readings = read_files(files, selection.registry, offered if selection.names else (), renaming)
    renaming.require_used()
    _remark_on(readings, watcher)
    read = vectors.by_operation(readings)
    chosen = {op.name: read.pop(op.name) for op in offered if op.name in read}
    if not chosen:
        raise BadFile(f"{selection.impl} has none of the files' operations: {', '.join(read)}")
    lacking = [NotRun(f"{selection.impl} lacks it", op=op, cases=len(read[op])) for op in read]
    return chosen, skipped_in(readings) + lacking


def _figures(registry: Registry, outcome: Report, watcher: Watcher) -> Benchmark:
    """The figures for the HTML page: those of `bench`, for each operation that ran correctly."""
    faults = (each for each in outcome.findings if each.kind != "timing" and not each.is_note)
    broken = {finding.subject for finding in faults}
    ran = (key for key, row in outcome.rows.items() if key[0].kind.counts and row.compared.total())
    measured = benchmark(
        registry,
        [(setup, op) for setup, op in ran if (setup.origin, op) not in broken],
        watcher.progress,
    )
    if measured.failed_builds:
        raise BuildError("\n".join(measured.failed_builds.values()))
    return measured


def run_check(selection: Selection, options: CheckOptions, watcher: Watcher) -> Checked:
    files, shard = options.files, options.shard
    protect(files)
    registry, operations = selection.registry, selection.operations()
    known, not_run = _vectors(selection, options, watcher)
    firsts, unsuited = selection.setups()
    wanted = [replace(setup, engine=name) for setup in firsts for name in setup.part.engines]
    setups, lacking = selection.runnable(wanted)
    sought = [operation for operation in operations if not files or operation.name in known]
    not_run += unsuited + lacking + selection.unavailable(setups, sought, chosen=bool(files))
    for setup in setups:
        if reason := setup.why_results_only():
            not_run.append(NotRun(reason, setup.target, f"{setup.engine}'s plugin"))
    no_taint = None
    if not files and any(operation.signature.has_secret for operation in operations):
        for setup in (setup for setup in setups if not setup.kind.traces):
            if no_taint := why_no_taint():
                not_run.append(
                    NotRun(f"{no_taint}\nIt would check timing.", setup.target, "valgrind")
                )

    seed = secrets.randbelow(10**9) if options.seed is None else options.seed
    part = f" --shard {shard[0]}/{shard[1]}" if shard else ""
    subject = f"{selection.subject}, with --seed {seed}{part}"
    watcher.checking(subject)
    plan = Plan(seed, options.cases, options.thorough, taint=not no_taint)
    excused = selection.manifest.known if selection.manifest else ()
    request = Request(
        registry, setups, operations, plan, known, bool(files), shard or (1, 1), excused
    )
    outcome = request.run(watcher.progress)
    measured = _figures(registry, outcome, watcher) if options.figures else Benchmark(registry, {})
    outcome.findings += measured.findings
    verdict = weigh(request, outcome, not_run, options.strict)
    too_big = [row.too_big for row in verdict.report.rows.values() if row.too_big]
    verdict.unbuilt = selection.unbuilt(too_big, anything_ran=bool(verdict.report.total))
    return Checked(subject, verdict, measured)


def _refuse_what_runs_code(selection: Selection, options: CheckOptions) -> None:
    given = {
        "target": selection.targets,
        "profile": selection.profile != "fast",
        "cc": selection.compilers,
        "opt": selection.levels,
        "flash": selection.flash,
        "ram": selection.ram,
        "clock": selection.clock,
        "max-cycles": selection.max_cycles,
        "seed": options.seed is not None,
        "cases": options.cases is not None,
        "thorough": options.thorough,
        "shard": options.shard,
    }
    if useless := [name for name, value in given.items() if value]:
        raise BadUsage(f"--responses runs nothing, so --{useless[0]} has no use")


def run_grading(
    selection: Selection, options: CheckOptions, path: Path, watcher: Watcher
) -> grading.Grades:
    """Grades the answers in `path` to the cases of the vector files."""
    _refuse_what_runs_code(selection, options)
    files, renaming, registry = options.files, options.renaming, selection.registry
    protect([*files, path])
    if not files:
        raise BadUsage("--responses needs --vectors: the file that the device was given")
    if any(file.exists() and path.exists() and path.samefile(file) for file in files):
        raise BadUsage(f"{path} cannot be both the vectors and the device's answers")
    named = selection.operations() if selection.names else []
    readings = read_files(files, registry, named, renaming)
    outputs = {registry[op].gives for each in readings for op in each.counts}
    responses = read_responses(
        path, registry, outputs.pop() if len(outputs) == 1 else "output", renaming
    )
    renaming.require_used()
    _remark_on(readings, watcher)
    return grading.grade(registry, readings, responses, path, options.strict)
