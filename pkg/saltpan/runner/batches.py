"""Jobs on one operation go to a worker together, and so share their builds, engines and cases."""

import itertools
from collections.abc import Sequence

from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.checks.not_run import AFTER
from saltpan.checks.results import judge_all
from saltpan.checks.tally import Tally
from saltpan.engines.session import Session
from saltpan.model.operation import Case
from saltpan.runner.job import Job

# Light enough to keep every core busy to the end, and the progress bar moving.
_BATCHES_PER_CORE = 16
_MOST_WEIGHT = 10**9
_WHOLE_BLOCK = 64


def batches(jobs: Sequence[Job], cores: int) -> list[list[int]]:
    """Returns lists of indices into `jobs`, slowest first, so that none is left to the end."""
    most = min(_MOST_WEIGHT, sum(job.weight for job in jobs) // (_BATCHES_PER_CORE * cores))
    made: list[list[int]] = []
    filling: dict[str, tuple[list[int], int]] = {}
    for index, job in enumerate(jobs):
        batch, weight = filling.get(job.operation.name, ([], 0))
        if not batch or weight + job.weight > most:
            batch, weight = [], 0
            made.append(batch)
        batch.append(index)
        filling[job.operation.name] = (batch, weight + job.weight)
    return sorted(made, key=lambda batch: -max(jobs[index].cost for index in batch))


def hung(tally: Tally) -> bool:
    """Whether each further job on that code could take the whole cycle limit."""
    return tally.stuck


def left_out(job: Job) -> Tally:
    return Tally(not_run=[AFTER["hang"]] * job.count)


def _is_stuck(session: Session, job: Job, tally: Tally) -> bool:
    """Whether to give up on code after this job.

    A hang in only some cases must not hide other faults, so one more case, of whole blocks, tells.
    A second engine is slow, and sees no more than the first.
    """
    if not any(finding.is_endless for finding in tally.findings):
        return False
    if not job.setup.on_first_engine:
        return True
    if tally.compared > tally.hangs:
        return False
    case = Case("after-a-hang", arbitrary_inputs(job.operation, "after a hang", _WHOLE_BLOCK))
    _, findings = judge_all(session, job.operation, case)
    return any(finding.is_endless for finding in findings)


def run_batch(jobs: Sequence[Job]) -> list[Tally]:
    tallies = []
    for (setup, _), group in itertools.groupby(jobs, lambda job: job.subject):
        with Session(setup) as session:
            stuck = False
            for job in group:
                tally = left_out(job) if stuck else job.run(session)
                stuck = tally.stuck = stuck or _is_stuck(session, job, tally)
                tallies.append(tally)
                # A chip's RAM is loaded afresh for each run, but the host's static data lasts.
                if not setup.part.chip:
                    session.close()
    return tallies
