"""Runs jobs on every core, and gathers what they found."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass, field

from saltpan.build.warnings import CompilerWarning, adapter_warnings, distinct
from saltpan.checks.coverage import Coverage
from saltpan.checks.not_run import AFTER, NotRun
from saltpan.checks.shrink import can_shrink, shrink
from saltpan.checks.tally import Tally
from saltpan.engines.setup import Setup
from saltpan.model.finding import Finding
from saltpan.model.operation import forget_results
from saltpan.runner.batches import batches, hung, left_out, run_batch
from saltpan.runner.job import Job
from saltpan.runner.workers import cores

Progress = Callable[[Job], None]


@dataclass
class Row:
    """The outcome of all the jobs for one operation on one setup."""

    # Cases, by check.
    compared: Counter[str] = field(default_factory=Counter)
    not_run: Counter[str] = field(default_factory=Counter)
    sources: set[str] = field(default_factory=set)
    broken_rules: set[str] = field(default_factory=set)
    linked: set[str] = field(default_factory=set)
    too_big: str | None = None
    coverage: Coverage | None = None
    remarks: set[tuple[str, str]] = field(default_factory=set)

    @property
    def cut_short(self) -> bool:
        """Whether hangs or crashes left some of its cases or checks unrun."""
        return any(reason in self.not_run for reason in AFTER.values())

    def add(self, job: Job, tally: Tally) -> None:
        self.compared[job.check] += tally.compared
        self.not_run.update(tally.not_run)
        self.sources |= tally.sources
        self.broken_rules |= tally.broken_rules
        self.linked.update(tally.linked)
        self.too_big = self.too_big or tally.too_big
        self.coverage = self.coverage or tally.coverage
        self.remarks |= tally.remarks


@dataclass
class Report:
    rows: dict[tuple[Setup, str], Row] = field(default_factory=dict)
    # One for each setup, operation and cause. Notes and public places are among them.
    findings: list[Finding] = field(default_factory=list)
    warnings: list[CompilerWarning] = field(default_factory=list)

    @property
    def total(self) -> int:
        return sum(row.compared.total() for row in self.rows.values())

    @property
    def not_run(self) -> list[NotRun]:
        entries = []
        for (setup, op), row in self.rows.items():
            where = (setup.target, setup.engine, op)
            entries += [NotRun(reason, *where, n or None) for reason, n in row.not_run.items()]
            entries += [NotRun(row.too_big, *where)] if row.too_big else []
        return entries


def _run_in_turn(jobs: Sequence[Job], progress: Progress) -> list[Tally]:
    tallies, stuck = list[Tally](), set[tuple[Setup, str]]()
    for job in jobs:
        tallies += [left_out(job)] if job.subject in stuck else run_batch([job])
        if hung(tallies[-1]):
            stuck.add(job.subject)
        # A long file's results would be pushed out before another target asked for them.
        forget_results()
        progress(job)
    return tallies


def run_jobs(pool: Executor | None, jobs: Sequence[Job], progress: Progress) -> list[Tally]:
    """With no pool, they run in this process."""
    if not pool:
        return _run_in_turn(jobs, progress)
    tallies = [Tally() for _ in jobs]
    futures = {
        pool.submit(run_batch, [jobs[index] for index in batch]): batch
        for batch in batches(jobs, cores())
    }
    stuck: set[tuple[Setup, str]] = set()
    for future in as_completed(futures):
        batch = futures[future]
        results = [left_out(jobs[i]) for i in batch] if future.cancelled() else future.result()
        for index, tally in zip(batch, results, strict=True):
            tallies[index] = tally
            progress(jobs[index])
        if newly := {jobs[i].subject for i in batch if hung(tallies[i])}:
            stuck |= newly
            for other, indices in futures.items():
                if all(jobs[i].subject in stuck for i in indices):
                    other.cancel()
    return tallies


def run_campaign(
    pool: Executor | None,
    jobs: Sequence[Job],
    progress: Progress = lambda _: None,
    earlier: Sequence[tuple[Job, Tally]] = (),
) -> Report:
    """`earlier` holds jobs that have already run, and belong in the report too."""
    report = Report()
    first: dict[tuple[Setup, str, Hashable], tuple[Finding, Job]] = {}
    for job, tally in (*zip(jobs, run_jobs(pool, jobs, progress), strict=True), *earlier):
        report.rows.setdefault(job.subject, Row()).add(job, tally)
        for finding in tally.findings:
            key = (*job.subject, finding.cause)
            if key in first:
                first[key] = (first[key][0].joined(finding), first[key][1])
            else:
                first[key] = (finding, job)
    for job, tally in earlier:
        # No job was planned after it, so the cases that did not run have no number.
        if hung(tally):
            report.rows[job.subject].not_run[AFTER["hang"]] += 0
    shrinking = {
        key: pool.submit(shrink, job.setup, job.operation, finding, job.shrinking_runs)
        for key, (finding, job) in first.items()
        if pool and can_shrink(finding)
    }
    for key, (finding, _) in first.items():
        report.findings.append(shrinking[key].result() if key in shrinking else finding)
    built = {job.subject: job for job in (*jobs, *(job for job, _ in earlier))}
    report.warnings = distinct(
        adapter_warnings(setup.part, setup.profile, setup.code, built[setup, op].operation)
        for (setup, op), row in report.rows.items()
        if setup.on_first_engine and row.compared.total()
    )
    return report
