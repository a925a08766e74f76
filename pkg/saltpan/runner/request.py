"""A whole `saltpan check`: what was asked for, turned into jobs and run."""

import importlib
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property

from saltpan.checks.tally import Tally
from saltpan.engines.setup import Setup
from saltpan.manifest import Known
from saltpan.model.operation import Operation
from saltpan.model.registry import Registry
from saltpan.runner.batches import hung
from saltpan.runner.campaign import Report, run_campaign, run_jobs
from saltpan.runner.corner_shares import (
    Shares,
    UserShares,
    is_whole_run,
    library_shares,
    quota_remark,
    twins,
)
from saltpan.runner.job import Job
from saltpan.runner.plan import Plan, listed_jobs, trial_job
from saltpan.runner.workers import workers
from saltpan.vectors import Vectors

# Takes a title and a total, and gives the function that advances it.
Meter = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]

# Longer vector files run in this process, so that their memory does not grow with the cores.
_MOST_CASES_FOR_WORKERS = 20_000

_TWIN = (
    "The same code as another target's",
    "only known answers, corner cases and tracking ran; a check that names it runs the rest",
)


@dataclass(frozen=True)
class Request:
    registry: Registry
    setups: Sequence[Setup]
    operations: Sequence[Operation]
    plan: Plan
    vectors: Vectors
    # Whether to run all of `vectors`, and nothing else.
    only_vectors: bool = False
    # The shard's number, from 1, and the number of shards.
    shard: tuple[int, int] = (1, 1)
    known: Sequence[Known] = ()

    def run(self, meter: Meter) -> Report:
        # Done once here, this work is inherited by every forked worker.
        if not self.only_vectors:
            for operation in self.operations:
                operation.corner_cases()
            if self.plan.cases != 0:
                importlib.import_module("saltpan.catalog.common.strategies")
        elif sum(map(len, self.vectors.values())) > _MOST_CASES_FOR_WORKERS:
            return self._run(None, meter)
        with workers(self.registry) as pool:
            return self._run(pool, meter)

    def available(self, setup: Setup) -> list[Operation]:
        return [operation for operation in self.operations if not setup.lacks(operation)]

    @cached_property
    def _is_bare(self) -> bool:
        """Whether it has every operation and target, and the usual quotas."""
        everything = len(self.operations) == len(self.registry) and is_whole_run(self.setups)
        return everything and not self.plan.thorough

    @cached_property
    def _twins(self) -> set[Setup]:
        return twins(self.setups) if self._is_bare else set()

    def _run(self, pool: Executor | None, meter: Meter) -> Report:
        trials = self._trials(pool, meter)
        jobs: list[Job] = []
        failed_trials: list[tuple[Job, Tally]] = []
        shares = self._corner_shares(trials)
        planned: list[Job] = []
        for setup in self.setups:
            for operation in self.available(setup):
                trial = trials.get((_on_first_engine(setup), operation.name), Tally())
                if not hung(trial):
                    own = self._jobs(setup, operation, trial, shares.get(operation.name, {}))
                    planned += own
                    jobs += self._share(setup, operation, own)
                # A fault that the trial found is reported even if no other case shows it.
                if trial.findings and setup.on_first_engine:
                    failed_trials.append((trial_job(setup, operation), trial))
        with meter("Checking", sum(job.weight for job in jobs)) as advance:
            earlier = [*failed_trials, *quota_remark(planned, jobs)]
            earlier += ((j, Tally(remarks={_TWIN})) for j in jobs if j.setup in self._twins)
            return run_campaign(pool, jobs, lambda job: advance(job.weight), earlier)

    def _corner_shares(self, trials: dict[tuple[Setup, str], Tally]) -> dict[str, Shares]:
        """Returns the corner cases of each operation, for the setups that do not take the quota."""
        if self.only_vectors or self.plan.thorough:
            return {}
        shares, users = {}, UserShares(self.setups)
        for operation in self.operations:
            name, setups = operation.name, [s for s in self.setups if not s.lacks(operation)]
            cycles = {s: trials[s, name].cycles for s in setups if (s, name) in trials}
            ours = [setup for setup in setups if setup.code.ours]
            shares[name] = library_shares(ours, operation, self._is_bare, self.plan.seed)
            shares[name] |= users.of(operation, cycles)
        return shares

    def _trials(self, pool: Executor | None, meter: Meter) -> dict[tuple[Setup, str], Tally]:
        """Runs one case of each of a user's operations, to time it and to fail a build early."""
        setups = [
            s for s in self.setups if s.on_first_engine and not (s.code.ours or self.only_vectors)
        ]
        jobs = [
            trial_job(setup, operation) for setup in setups for operation in self.available(setup)
        ]
        if not jobs:
            return {}
        with meter("Building", len(jobs)) as advance:
            tallies = run_jobs(pool, jobs, lambda _: advance(1))
        return {job.subject: tally for job, tally in zip(jobs, tallies, strict=True)}

    def _jobs(self, setup: Setup, operation: Operation, trial: Tally, shares: Shares) -> list[Job]:
        cases = self.vectors.get(operation.name, [])
        if self.only_vectors:
            return list(
                listed_jobs(setup, operation, self.plan.quota(setup, operation), "known", cases)
            )
        hurried = self._is_bare and setup.code.ours
        plan = replace(self.plan, hurried=hurried, twin=hurried and setup in self._twins)
        return plan.jobs(setup, operation, cases, trial.cycles, shares.get(setup))

    def _share(self, setup: Setup, operation: Operation, jobs: list[Job]) -> list[Job]:
        """Returns this shard's jobs, which depend on neither the seed nor the tools installed."""
        index, count = self.shard
        # To tell that a known finding has gone, one shard must run every job that could show it.
        if any((known.target, known.op) == (setup.target, operation.name) for known in self.known):
            return jobs if _number(setup.target, operation.name) % count == index - 1 else []
        start = _number(setup.label, setup.engine, operation.name)
        return [job for turn, job in enumerate(jobs, start) if turn % count == index - 1]


def _number(*names: str) -> int:
    return zlib.crc32(" ".join(names).encode())


def _on_first_engine(setup: Setup) -> Setup:
    return replace(setup, engine=setup.part.engines[0])
