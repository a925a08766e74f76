"""Decides what a check runs, and cuts that into jobs for the worker processes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from saltpan import catalog
from saltpan.catalog.arbitrary import shuffled
from saltpan.catalog.record import Case, Operation
from saltpan.checks.finding import Finding, Tally
from saltpan.checks.results import check_results
from saltpan.checks.shrink import shrink
from saltpan.checks.timing import check_timing
from saltpan.engines.base import Options
from saltpan.targets.session import Session
from saltpan.targets.setup import Setup
from saltpan.vectors import Vectors

CHECKS = ("known", "corner", "random", "timing")


@dataclass(frozen=True)
class _Quota:
    """For one operation on one engine."""

    corner: float
    random: int
    timing: int
    cases_per_job: int
    shrinking_runs: int


_CHEAP = _Quota(corner=math.inf, random=100, timing=40, cases_per_job=500, shrinking_runs=400)
_SIMULATED = _Quota(corner=12, random=8, timing=5, cases_per_job=8, shrinking_runs=48)
# A second engine is there to catch a fault in the first.
_SECOND_CHEAP = _Quota(corner=40, random=0, timing=8, cases_per_job=100, shrinking_runs=100)
_SECOND_SIMULATED = _Quota(corner=2, random=0, timing=3, cases_per_job=8, shrinking_runs=48)
_THOROUGH_FACTOR = 4


def _slow(setup: Setup, operation: Operation) -> bool:
    return setup.part.chip is not None and operation.slow


def _quota(setup: Setup, operation: Operation, as_first: bool = False) -> _Quota:
    if as_first or setup.on_first_engine:
        return _SIMULATED if _slow(setup, operation) else _CHEAP
    return _SECOND_SIMULATED if _slow(setup, operation) else _SECOND_CHEAP


@dataclass(frozen=True)
class Job:
    setup: Setup
    operation: str
    check: str
    count: int
    # Known answers and corner cases. The other checks make their cases from the seed.
    cases: Sequence[Case] = ()
    seed: str = ""

    def run(self) -> Tally:
        operation = catalog.find(self.operation)
        with Session(self.setup, Options(trace=self.check == "timing")) as session:
            if self.check == "timing":
                return check_timing(session, operation, self.count, self.seed)
            cases = self._random_cases(operation) if self.check == "random" else self.cases
            return check_results(session, operation, cases)

    def _random_cases(self, operation: Operation) -> list[Case]:
        from saltpan.catalog.strategies import draw

        return [Case("random", item) for item in draw(operation.strategy(), self.count, self.seed)]

    @property
    def slow(self) -> bool:
        return _slow(self.setup, catalog.find(self.operation))


def shrunk(finding: Finding) -> Finding:
    operation = catalog.find(finding.operation)
    with Session(finding.setup) as session:
        return shrink(session, operation, finding, _quota(finding.setup, operation).shrinking_runs)


def _sample(cases: Sequence[Case], count: float, seed: str) -> Sequence[Case]:
    """One from each family before a second from any."""
    if count >= len(cases):
        return cases
    seen: dict[str, int] = {}

    def turn(case: Case) -> int:
        seen[case.family] = seen.get(case.family, 0) + 1
        return seen[case.family]

    return sorted(shuffled(cases, seed), key=turn)[: int(count)]


def _listed(setup: Setup, operation: Operation, check: str, cases: Sequence[Case]) -> Iterator[Job]:
    size = _quota(setup, operation).cases_per_job
    for start in range(0, len(cases), size):
        part = cases[start : start + size]
        yield Job(setup, operation.name, check, len(part), part)


def vector_jobs(setups: Sequence[Setup], vectors: Vectors) -> list[Job]:
    """Every case on every engine."""
    return [
        job
        for name, cases in vectors.items()
        for setup in setups
        for job in _listed(setup, catalog.find(name), "known", cases)
    ]


def generated_jobs(
    setups: Sequence[Setup], operation: Operation, seed: int, cases: int | None, thorough: bool
) -> list[Job]:
    """Corner cases, random cases and timing. `cases` replaces the quota of random ones."""
    corners = operation.corner_cases()
    jobs: list[Job] = []
    for setup in setups:
        quota = _quota(setup, operation, as_first=thorough)
        factor = _THOROUGH_FACTOR if thorough else 1
        label = f"{seed} {setup.target} {setup.engine} {operation.name}"
        sample = _sample(corners, math.inf if thorough else quota.corner, label)
        jobs += _listed(setup, operation, "corner", sample)
        count = quota.random * factor if cases is None or not quota.random else cases
        for start in range(0, count, quota.cases_per_job):
            size = min(quota.cases_per_job, count - start)
            jobs.append(Job(setup, operation.name, "random", size, seed=f"{label} {start}"))
        if setup.kind.traces and any(item.secret for item in operation.inputs):
            jobs.append(Job(setup, operation.name, "timing", quota.timing * factor, seed=label))
    return jobs
