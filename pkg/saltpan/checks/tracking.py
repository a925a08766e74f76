"""Follows secrets and uninitialised memory through every instruction, and watches every byte.

One run covers every value of the secrets, so the trials vary only what is public: the lengths, the
buffers' places, the pieces of a stream, the verdict, and the public inputs of corner cases.
"""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from saltpan._errors import Fault, MessageTooLong
from saltpan._tools import describe_missing
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.checks.effort import Effort
from saltpan.checks.follower import Followed, Follower, Trial
from saltpan.checks.leaks import Leaks
from saltpan.checks.long_cases import judged_by_reference
from saltpan.checks.memory import add_with_causes
from saltpan.checks.not_run import AFTER
from saltpan.checks.results import judge_all
from saltpan.checks.sampling import sample
from saltpan.checks.secrets import forgeries, is_accepted, may_draw_again, public_part
from saltpan.checks.strays import stray_accesses, uninitialised_uses
from saltpan.checks.tally import Tally
from saltpan.engines import tracker
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.conditions import Conditions
from saltpan.model.finding import Finding
from saltpan.model.operation import Case, Operation, result_of
from saltpan.model.signature import SHORT_MESSAGE

# In instructions: what the trials after the essential ones may take, for one operation on one part.
_HURRIED_BUDGET, _BUDGET, _THOROUGH_BUDGET = 1_000_000, 60_000_000, 1_000_000_000
# What starting a run costs, in the same unit.
_RUN = 100_000
# The long message has more than 256 blocks of 16 bytes, and if there is time, more than 2^16 bytes.
_LONG, _LONGEST = 4_203, 66_003
# Beside a long message, for any other free length.
_LONG_OTHER = 603
# How many failing trials are taken apart, to name the condition at fault.
_MOST_BLAMES = 6
_LENGTHS = (1024, 600, 64, 16, 1, 256, 63, 112, 4096, 512, 300, 2048, 1000, 400, 777, 1500, 3000)
_OTHER_LENGTHS = (37, 0, 64, 5, 16, 1)
_STAGGERED = [tuple((k + i) % 4 for i in range(4)) for k in range(4)]
_PIECES = ((1, 0, 14, 1, 17, 64, 3), (63, 66), (1,) * 20)


def applies(setup: Setup, operation: Operation, thorough: bool) -> bool:
    return setup.on_first_engine and setup.part.family.tracker is not None


class _Trials:
    def __init__(self, setup: Setup, operation: Operation, effort: Effort) -> None:
        self._operation, self._seed, self._hurried = operation, effort.seed, effort.hurried
        self._code, binding = setup.code, setup.code.binding(operation)
        self._overlaps = operation.may_overlap if "overlap" in binding.promises else ()
        self._streams = bool(binding.stream)
        self._made = 0

    def make(self, length: int, *offsets: int, other: int | None = None, **more: Any) -> Trial:
        operation, signature, step = (
            self._operation,
            self._operation.signature,
            self._operation.alignment,
        )
        other = _OTHER_LENGTHS[self._made % len(_OTHER_LENGTHS)] if other is None else other
        lengths = {
            n: length if n == signature.main_length else other for n in signature.free_lengths
        }
        if "pieces" not in more:
            lengths = operation.usable_lengths(lengths)
        self._made += 1
        # The targets share their inputs, and so the specification's results.
        inputs = arbitrary_inputs(operation, f"tracked {self._made}", lengths)
        offsets = tuple(offset * step % 8 for offset in offsets) or (0,)
        return Trial(Case(f"tracked-{self._made}", inputs), replace(Conditions(offsets), **more))

    def _forged(self, trial: Trial) -> list[Trial]:
        return [trial.on(inputs) for inputs in forgeries(self._operation, trial.inputs)[:1]]

    def essential(self) -> Iterator[Trial]:
        """Those that run however slow the code is, apart from the long message."""
        operation = self._operation
        if operation.slow and self._hurried:
            yield self.make(SHORT_MESSAGE, 1)
            return
        yield (first := self.make(SHORT_MESSAGE))
        if operation.signature.main_length and not operation.slow:
            yield from (self.make(0, 3), self.make(15, 2), self.make(128), self.make(35, 1))
        if not (operation.slow and operation.signature.main_length):
            yield self.make(SHORT_MESSAGE + 1, 1)
        if not operation.slow:
            yield from self._forged(first)
        if self._streams:
            yield self.make(SHORT_MESSAGE, 1, pieces=_PIECES[0])

    def long(self, length: int) -> Trial:
        return self.make(length, 1, other=_LONG_OTHER)

    def further(self) -> Iterator[Trial]:
        """The rest, mixed so that any number of them covers every kind."""
        operation, main = self._operation, self._operation.signature.main_length
        placed = [(2,), (3,), *_STAGGERED, (4,)] if operation.alignment == 1 else [(0, 1), (1, 0)]
        kinds: list[Iterator[Trial]] = [
            (self.make(SHORT_MESSAGE + n, *offsets) for n, offsets in enumerate(placed)),
            (self.make(SHORT_MESSAGE, overlap=overlap) for overlap in self._overlaps),
            self._corners(),
        ]
        if main:
            kinds.append(self.make(n) for n in _LENGTHS)
            kinds.append(self.make(n, *_STAGGERED[n // 4 % 4]) for n in range(1, 260))
            kinds.append(self.make(n) for n in range(260))
            kinds.append(t for n in (1100, 17) for t in self._forged(self.make(n, 1)))
        if self._streams:
            kinds.append(self.make(SHORT_MESSAGE, pieces=pieces) for pieces in _PIECES)
        for round_of_trials in itertools.zip_longest(*kinds):
            yield from filter(None, round_of_trials)

    def _corners(self) -> Iterator[Trial]:
        """A corner case for each set of public inputs, and verdict."""
        operation, seen = self._operation, set()
        cases = operation.corner_cases()
        for case in sample(cases, len(cases) - 0.5, self._seed) if len(cases) > 1 else cases:
            if may_draw_again(self._code, operation, case.inputs):
                continue
            accepted = not operation.can_reject or is_accepted(operation, case.inputs)
            if (key := (public_part(operation, case.inputs), accepted)) not in seen:
                seen.add(key)
                yield Trial(case)


class _Check:
    def __init__(self, follower: Follower, budget: int) -> None:
        self._follower, self._operation, self._budget = follower, follower.operation, budget
        self._leaks, self.tally = Leaks(follower), Tally()
        self._quick = judged_by_reference(self._operation) or self._operation
        self._runs = self._blames = 0
        # Once the code hangs, each further run could take the whole limit.
        self._stuck = False

    def _is_right(self, run: Followed) -> bool:
        operation, inputs = self._operation, run.trial.inputs
        judge = operation if operation.signature.fits(inputs, _LONG_OTHER) else self._quick
        if run.returned and not self._follower.setup.code.ours and operation.nonce:
            return operation.signs_validly(inputs, run.output)
        return run.returned and operation.same(run.output, result_of(judge.specification, inputs))

    def _counts(self, run: Followed, has_faults: bool) -> bool:
        """Whether the tracker ran the call as the part's engine does.

        Raises MessageTooLong if the stack ran into a long message.
        """
        if self._is_right(run) and not any(s.strayed for s in run.tracked.sites.values()):
            return True
        operation, trial = self._operation, run.trial
        outcome, findings = judge_all(run.session, operation, trial.case, trial.conditions)
        longest = max(operation.signature.lengths(trial.inputs).values(), default=0)
        if longest > _LONG_OTHER and any("stack overflow" in each.message for each in findings):
            raise MessageTooLong("the stack has no room beside the message", longest // 2)
        self._stuck = any(finding.is_endless for finding in findings)
        if self._stuck:
            self.tally.add(findings[0])
        elif findings and self._blames < _MOST_BLAMES:
            self._blames += 1
            add_with_causes(self.tally, run.session, operation, findings)
        if outcome and not run.returned:
            self.tally.not_run.append(f"the tracker stopped: {run.tracked.stopped}")
        elif outcome and not (has_faults or findings) and outcome.output not in (run.output, None):
            self.tally.not_run.append("the tracker's result differs from the engine's")
        else:
            return True
        return False

    def _run(self, trial: Trial, both: bool = True) -> int:
        """Returns the instructions of a run. Without `both`, it follows only any secrets."""
        follower, has_secret = self._follower, self._operation.signature.has_secret
        runs = [follower.secrets(trial)] if has_secret else []
        findings: list[Finding] = []
        if both or not has_secret:
            runs.append(follower.uninitialised(trial))
            findings += uninitialised_uses(follower, runs[-1])
            if not self._is_right(runs[0]):
                # The wrong result is reported, and the output may simply not have been written.
                findings = [each for each in findings if each.topic != "fill"]
        self._runs += len(runs)
        self.tally.compared += self._counts(runs[0], bool(findings))
        if has_secret:
            self._leaks.examine(runs[0])
        for finding in (*findings, *stray_accesses(follower, runs[0])):
            self.tally.add(finding)
        return runs[0].tracked.instructions

    def _run_long(self, trials: _Trials, length: int, both: bool) -> None:
        while length > _LONG_OTHER:
            try:
                self._run(trials.long(length), both)
                return
            except MessageTooLong as error:
                length = min(error.limit, length - 1) - 1 | 1
        raise MessageTooLong("the part has no room for a long message", length)

    @property
    def _spent(self) -> int:
        return self._follower.spent + _RUN * self._runs

    def run_all(self, trials: _Trials) -> None:
        cost = 0
        for trial in itertools.takewhile(lambda _: not self._stuck, trials.essential()):
            cost = max(cost, self._run(trial, both=2 * cost < self._budget))
        if self._operation.signature.main_length and not self._stuck:
            more = self._budget // 4 * SHORT_MESSAGE // max(1, cost) // 128 * 128
            self._run_long(trials, min(_LONGEST, _LONG + more), both=2 * cost < self._budget)
        end = self._spent + self._budget - 2 * cost
        for trial in trials.further():
            if self._stuck or self._spent > end:
                break
            with contextlib.suppress(MessageTooLong):
                self._run(trial)
        if self._stuck:
            self.tally.not_run.append(AFTER["hang"])

    def add_leaks(self) -> None:
        for finding in self._leaks.findings():
            self.tally.add(finding)


def check(session: Session, operation: Operation, effort: Effort) -> Tally:
    setup = session.setup
    assert setup.part.family.tracker
    if missing := describe_missing(tracker.requirements(setup.part.family.tracker)):
        return Tally(not_run=[f"{missing}\nIt would build the tracker."])
    budget = _HURRIED_BUDGET if effort.hurried else _BUDGET
    with Follower(session, operation) as follower:
        checking = _Check(follower, _THOROUGH_BUDGET if effort.thorough else budget)
        try:
            checking.run_all(_Trials(setup, operation, effort))
        except MessageTooLong as error:
            checking.tally.not_run.append(f"tracking: {error}")
        except Fault as fault:
            checking.tally.not_run.append(AFTER["hang" if fault.kind == "hang" else "crash"])
        checking.add_leaks()
    return checking.tally
