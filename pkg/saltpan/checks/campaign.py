"""Runs jobs on every core, and gathers what they found."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field

from saltpan.checks.finding import Finding, NotRun, Tally
from saltpan.checks.plan import Job, shrunk
from saltpan.checks.shrink import can_shrink
from saltpan.checks.workers import ctrl_c_held_back, workers
from saltpan.targets.setup import Setup


@dataclass
class Report:
    # The cases compared, by setup and operation, then by check.
    compared: dict[tuple[Setup, str], Counter[str]] = field(default_factory=dict)
    # One for each setup, operation and kind.
    findings: list[Finding] = field(default_factory=list)
    not_run: list[NotRun] = field(default_factory=list)

    @property
    def total(self) -> int:
        return sum(counts.total() for counts in self.compared.values())


def _run_all(
    pool: ProcessPoolExecutor, jobs: Sequence[Job], progress: Callable[[Job], None]
) -> list[Tally]:
    tallies = [Tally() for _ in jobs]
    # The slow ones go first, so that no core is left waiting for one at the end.
    order = sorted(range(len(jobs)), key=lambda index: not jobs[index].slow)
    with ctrl_c_held_back():
        futures = {pool.submit(jobs[index].run): index for index in order}
    for future in as_completed(futures):
        job = jobs[futures[future]]
        if not future.cancelled():
            tally = tallies[futures[future]] = future.result()
            if any(finding.kind == "hang" for finding in tally.findings):
                # Each further job on this code could take the whole cycle limit to say the same.
                for other, index in futures.items():
                    if (jobs[index].setup, jobs[index].operation) == (job.setup, job.operation):
                        other.cancel()
        progress(job)
    return tallies


def run_campaign(jobs: Sequence[Job], progress: Callable[[Job], None] = lambda _: None) -> Report:
    report = Report()
    first: dict[tuple[Setup, str, str], Finding] = {}
    left_out: Counter[tuple[str, str, str, str]] = Counter()
    with workers(len(jobs)) as pool:
        for job, tally in zip(jobs, _run_all(pool, jobs, progress), strict=True):
            counts = report.compared.setdefault((job.setup, job.operation), Counter())
            counts[job.check] += tally.compared
            where = (job.setup.target, job.setup.engine, job.operation)
            left_out.update((reason, *where) for reason in tally.not_run)
            for finding in tally.findings:
                first.setdefault((job.setup, job.operation, finding.kind), finding)
        shrinking = {
            key: pool.submit(shrunk, finding)
            for key, finding in first.items()
            if can_shrink(finding)
        }
        first |= {key: future.result() for key, future in shrinking.items()}
    report.findings = list(first.values())
    report.not_run = [NotRun(*key, cases) for key, cases in left_out.items()]
    return report
