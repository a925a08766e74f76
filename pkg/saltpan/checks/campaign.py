"""Runs jobs on every core, and gathers what they found."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field

from saltpan._cache import cache_folder
from saltpan._errors import Error
from saltpan.checks.finding import Finding, Tally
from saltpan.checks.plan import Job, shrunk
from saltpan.checks.shrink import can_shrink
from saltpan.engines.child import kill_all
from saltpan.targets.session import Setup


@dataclass
class Report:
    # The cases compared, by setup and operation, then by check.
    compared: dict[tuple[Setup, str], Counter[str]] = field(default_factory=dict)
    # One for each setup, operation and kind.
    findings: list[Finding] = field(default_factory=list)

    @property
    def total(self) -> int:
        return sum(counts.total() for counts in self.compared.values())


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _leave(*_: object) -> None:
    kill_all()
    os._exit(1)


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _leave()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, _leave)
    signal.signal(signal.SIGTERM, _leave)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    # Otherwise Hypothesis leaves a folder wherever the user happens to be.
    os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = str(cache_folder() / "hypothesis")


@contextlib.contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Workers started meanwhile never see Ctrl-C, so it cannot catch one in its start-up."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextlib.contextmanager
def _workers(count: int) -> Iterator[ProcessPoolExecutor]:
    others = set(multiprocessing.active_children())
    # Spawned, not forked: the parent has threads.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(count, context, _start_worker)
    try:
        yield pool
    except BaseException as error:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        if isinstance(error, BrokenExecutor):
            raise Error("a worker process was killed, so the check is incomplete") from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _run_all(
    pool: ProcessPoolExecutor, jobs: Sequence[Job], progress: Callable[[Job], None]
) -> list[Tally]:
    tallies = [Tally() for _ in jobs]
    # The slow ones go first, so that no core is left waiting for one at the end.
    order = sorted(range(len(jobs)), key=lambda index: not jobs[index].slow)
    with _ctrl_c_held_back():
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
    with _workers(max(1, min(cores(), len(jobs)))) as pool:
        for job, tally in zip(jobs, _run_all(pool, jobs, progress), strict=True):
            counts = report.compared.setdefault((job.setup, job.operation), Counter())
            counts[job.check] += tally.compared
            for finding in tally.findings:
                first.setdefault((job.setup, job.operation, finding.kind), finding)
        shrinking = {
            key: pool.submit(shrunk, finding)
            for key, finding in first.items()
            if can_shrink(finding)
        }
        first |= {key: future.result() for key, future in shrinking.items()}
    report.findings = list(first.values())
    return report
