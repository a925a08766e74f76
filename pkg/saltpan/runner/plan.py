"""Decides what a check runs, and cuts that into jobs for the worker processes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.checks.effort import Effort
from saltpan.checks.memory import variations
from saltpan.checks.sampling import families, sample
from saltpan.engines.setup import Setup
from saltpan.model.operation import Case, Operation
from saltpan.runner.costs import CURVE_CYCLES, LEAST_CYCLES, estimated_cycles
from saltpan.runner.job import OWN_CASES, Job
from saltpan.vectors.found import corner_cases

ALL = math.inf


@dataclass(frozen=True)
class Quota:
    """How many cases of each kind to run, for one operation on one engine."""

    known: float
    corner: float
    random: int
    secrets: int
    # Corner cases in the timing check, each of which can take two runs.
    timed_corners: int
    brief_memory: bool
    # Roughly the cycles of one case.
    cost: int


_CHEAP = Quota(ALL, ALL, 100, 20, 20, False, LEAST_CYCLES)
_SIMULATED = Quota(ALL, ALL, 2, 3, 1, True, CURVE_CYCLES)
# A second engine is there to catch a fault in the first.
_SECOND_CHEAP = Quota(ALL, 40, 0, 4, 2, True, 200_000)
_SECOND_SIMULATED = Quota(2, 2, 0, 2, 0, True, CURVE_CYCLES)
_HURRIED = Quota(ALL, ALL, 1, 2, 0, True, CURVE_CYCLES)
_SECOND_HURRIED = Quota(1, 1, 0, 0, 0, True, CURVE_CYCLES)
_CHECKS_OF_A_TWIN = ("known", "corner", "tracked")

# In cycles: what a user's operation may take on one target, and what one job or shrinking may.
_BUDGET = 400_000_000
_JOB_CYCLES = 80_000_000
_SHRINKING_CYCLES = 500_000_000
_THOROUGH_FACTOR = 4
_MANY_JOBS = 200
# To weigh a job whose check chooses its own cases.
_OWN_CASES = 4


def _usual_quota(setup: Setup, operation: Operation, first: bool) -> Quota:
    slow = setup.part.chip is not None and operation.slow
    cost = estimated_cycles(setup, operation)
    if first:
        return replace(_SIMULATED if slow else _CHEAP, cost=cost)
    if slow:
        return replace(_SECOND_SIMULATED, cost=cost)
    return replace(_SECOND_CHEAP, cost=max(cost, _SECOND_CHEAP.cost))


def _fitted_quota(operation: Operation, cycles: int, first: bool) -> Quota:
    """Returns a quota that fits the budget, for a user's code that takes so many cycles a case."""
    runs, most = (_BUDGET // cycles, _CHEAP) if first else (_BUDGET // 16 // cycles, _SECOND_CHEAP)
    # However slow the code is, each family of corner cases runs: each catches its own faults.
    fewest_corners = len(families(operation.corner_cases())) if first else 0
    return Quota(
        known=max(1, runs // 8),
        corner=min(most.corner, max(fewest_corners, runs // 2)),
        random=min(most.random, runs // 8),
        secrets=min(most.secrets, max(3 if first else 2, runs // 16)) if first or runs else 0,
        timed_corners=min(most.timed_corners, runs // 16),
        brief_memory=most.brief_memory or runs < 200,
        cost=max(most.cost, cycles),
    )


def trial_job(setup: Setup, operation: Operation) -> Job:
    """One case, to learn how long a user's code takes."""
    case = Case("trial", arbitrary_inputs(operation, "trial"))
    return Job(
        setup, operation, "random", 1, [case], cost=_usual_quota(setup, operation, True).cost
    )


@dataclass(frozen=True)
class Plan:
    seed: int
    # Replaces the quota of random cases.
    cases: int | None = None
    thorough: bool = False
    # Whether the host's timing can be checked.
    taint: bool = True
    # See Effort.
    hurried: bool = False
    # Whether, in such a check, another target has the same code and gets all the checks.
    twin: bool = False

    def quota(self, setup: Setup, operation: Operation, cycles: int = 0) -> Quota:
        """`cycles` is what a trial of a user's code took, if that is known."""
        first = self.thorough or setup.on_first_engine
        usual = quota = _usual_quota(setup, operation, first)
        if cycles:
            quota = _fitted_quota(operation, cycles, first)
        if self.hurried and operation.slow and setup.part.chip:
            # The tracker covers every secret. Two traces confirm it, and show what is left behind.
            fewer = _HURRIED if first else _SECOND_HURRIED
            quota = replace(fewer, cost=quota.cost)
        if self.thorough:
            more = {
                name: _THOROUGH_FACTOR * max(getattr(quota, name), getattr(_SIMULATED, name))
                for name in ("random", "secrets", "timed_corners")
            }
            quota = replace(quota, known=ALL, corner=ALL, brief_memory=False, **more)
        return (
            quota if self.cases is None or not usual.random else replace(quota, random=self.cases)
        )

    def jobs(
        self,
        setup: Setup,
        operation: Operation,
        known: Sequence[Case],
        cycles: int = 0,
        corners: Sequence[Case] | None = None,
    ) -> list[Job]:
        """`corners` are the corner cases to run, in place of the quota's."""
        jobs = self._all_jobs(setup, operation, known, cycles, corners)
        return [job for job in jobs if not self.twin or job.check in _CHECKS_OF_A_TWIN]

    def _all_jobs(
        self,
        setup: Setup,
        operation: Operation,
        known: Sequence[Case],
        cycles: int,
        corners: Sequence[Case] | None,
    ) -> list[Job]:
        quota = self.quota(setup, operation, cycles)
        label = f"{self.seed} {setup.target} {setup.engine} {operation.name}"
        job = _job_maker(setup, operation, quota)
        known = known[: int(min(len(known), quota.known))]
        jobs = list(listed_jobs(setup, operation, quota, "known", known))
        if corners is None:
            corners = sample(corner_cases(operation), quota.corner, label)
        jobs += listed_jobs(setup, operation, quota, "corner", corners)
        for start in range(0, quota.random, _job_size(quota)):
            size = min(_job_size(quota), quota.random - start)
            # Where a case costs less to run than to draw, the targets share them.
            source = f"{self.seed} {operation.name}" if quota.random >= _CHEAP.random else label
            jobs.append(job("random", size, seed=f"{source} {start}"))
        effort = Effort(label, quota.cost, self.thorough, self.hurried)
        for name, module in OWN_CASES.items():
            if module.applies(setup, operation, self.thorough):
                jobs.append(job(name, _OWN_CASES, effort=effort))
        if setup.why_results_only():
            return jobs
        if operation.signature.has_secret and quota.secrets and self._can_time(setup):
            jobs.append(job("timing", quota.secrets, seed=label, corners=quota.timed_corners))
        # Wherever memory is concerned, a second engine sees less than the first.
        cheap = quota.cost < CURVE_CYCLES and (cycles or not operation.slow)
        if setup.on_first_engine or self.thorough or cheap:
            count = len(variations(setup, operation, quota.brief_memory))
            jobs.append(job("memory", count, seed=label, brief=quota.brief_memory))
        if self.thorough and setup.kind.counts:
            jobs.append(job("carries", _job_size(quota), seed=label))
        return jobs

    def _can_time(self, setup: Setup) -> bool:
        if setup.kind.traces_adapter:
            return setup.code.ours
        return setup.kind.traces or self.taint


def _job_size(quota: Quota) -> int:
    return max(1, min(500, _JOB_CYCLES // quota.cost))


def _job_maker(setup: Setup, operation: Operation, quota: Quota) -> partial[Job]:
    runs = min(400, _SHRINKING_CYCLES // quota.cost)
    return partial(Job, setup, operation, cost=quota.cost, shrinking_runs=runs)


def listed_jobs(
    setup: Setup, operation: Operation, quota: Quota, check: str, cases: Sequence[Case]
) -> Iterator[Job]:
    # Each job takes memory until the run ends, so a long file has large ones, however slow.
    size = max(_job_size(quota), len(cases) // _MANY_JOBS)
    for start in range(0, len(cases), size):
        part = cases[start : start + size]
        yield _job_maker(setup, operation, quota)(check, len(part), part)
