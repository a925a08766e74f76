"""Tells which branches on a secret, on the host, only act on the verdict."""

import contextlib
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from saltpan._errors import Fault
from saltpan.binary import host_code
from saltpan.binary.program import Program
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.checks.follower import Trial
from saltpan.checks.nonce_branches import effect
from saltpan.checks.sampling import families
from saltpan.checks.secrets import (
    FORGED,
    accepted_neighbours,
    forgeries,
    may_draw_again,
    rejected_neighbours,
    secret_names,
)
from saltpan.checks.verdict_rule import Turns, shows_the_verdict
from saltpan.checks.watch import Watch
from saltpan.engines import valgrind
from saltpan.engines.valgrind import ValgrindFailed, Ways
from saltpan.model.operation import Case, Result
from saltpan.model.public import RETRY
from saltpan.model.signature import SHORT_MESSAGE

_TAG_BYTES = 16
_SECONDS = 30


def _side(ways: Sequence[Ways]) -> int | None:
    """The index in Ways of the one way that the branch went, or None if it went both or neither."""
    went = [side for side in (0, 1) if any(each[side] for each in ways)]
    return went[0] if len(went) == 1 else None


class Verdicts:
    """Runs inputs that are accepted, and inputs that are rejected for each cause."""

    def __init__(
        self,
        watch: Watch,
        branches: Collection[int],
        seed: str,
        lengths: int | Mapping[str, int] = SHORT_MESSAGE,
    ) -> None:
        self._watch, operation = watch, watch.operation
        self._redraws = watch.session.setup.code.draws_its_key(operation)
        inputs = arbitrary_inputs(operation, seed, lengths)
        rejected = rejected_neighbours(operation, inputs)
        if operation.near_miss:
            # Every byte, however slow the code is: a comparison may end early at only one.
            wrong = [operation.near_miss(inputs, index) for index in range(_TAG_BYTES)]
            rejected[FORGED] += (each for each in wrong if each not in forgeries(operation, inputs))
        cases = [
            Case("accepted", each) for each in (inputs, *accepted_neighbours(operation, inputs))
        ]
        cases += (Case(cause, each) for cause, members in rejected.items() for each in members)
        if not operation.near_miss:
            cases += families(operation.corner_cases())
        code = watch.session.setup.code
        cases = [case for case in cases if not may_draw_again(code, operation, case.inputs)]
        trials = list(map(watch.like_these, cases))
        self._accepted: list[tuple[Trial, dict[int, Ways]]] = []
        self._forged: list[tuple[Trial, dict[int, Ways]]] = []
        self._refused: list[dict[int, Ways]] = []
        for trial, counts in zip(trials, watch.ways(trials, branches), strict=True):
            if watch.result(trial) is not None:
                self._accepted.append((trial, counts))
            elif trial.case.id == FORGED:
                self._forged.append((trial, counts))
            else:
                self._refused.append(counts)

    def reaches(self, branch: int) -> bool:
        runs = [*(counts for _, counts in (*self._accepted, *self._forged)), *self._refused]
        return any(any(counts[branch]) for counts in runs)

    def differing_forgeries(self, branch: int) -> tuple[Trial, Trial] | None:
        """Two forgeries that the branch tells apart, as a comparison that ends early does."""
        for trial, counts in self._forged:
            if counts[branch] != self._forged[0][1][branch]:
                return self._forged[0][0], trial
        return None

    def is_verdict(self, branch: int) -> bool:
        """Whether it goes one way for all accepted inputs, and the other for a cause to reject."""
        accepted = [counts[branch] for _, counts in self._accepted]
        if (side := _side(accepted)) is None or self.differing_forgeries(branch):
            return False
        unreached = self._forged and not any(self._forged[0][1][branch])
        if unreached and self._tests_the_tag_again(branch, side):
            return True
        # A loop that leaves at the first byte that is not zero runs longer before it rejects.
        most = max(map(sum, accepted))
        rejected = [*(counts for _, counts in self._forged), *self._refused]
        turned = [counts[branch] for counts in rejected if counts[branch][1 - side]]
        longer = any(ways[side] or sum(ways) > most for ways in turned)
        if longer and not self._redraws:
            return False
        turns = Turns(
            for_some=bool(turned),
            for_a_forgery=any(counts[branch][1 - side] for _, counts in self._forged),
            for_all=len(turned) == len(rejected),
        )
        operation = self._watch.operation
        return shows_the_verdict(operation, turns, lambda: self._inverted(branch), self._redraws)

    def only_rejects(self, branch: int) -> bool:
        """Whether it is a test in key validation that no input fails, and that would reject."""
        ways = [counts[branch] for _, counts in self._accepted]
        if not self._watch.operation.validates or _side(ways) is None or max(map(sum, ways)) > 1:
            return False
        results = self._inverted(branch)
        return bool(results) and all(output is None for output, _ in results)

    def nonce_reason(self, branch: int) -> str | None:
        """Why a signer's branch gives nothing away, if it is of a kind in nonce_branches.py."""
        watch, ways = self._watch, [counts[branch] for _, counts in self._accepted]
        if not watch.operation.nonce or {sum(each) for each in ways} != {1}:
            return None
        # One for each way that it goes.
        trials = list({counts[branch]: trial for trial, counts in self._accepted}.values())
        calls = list(map(watch.call, trials))
        with contextlib.suppress(ValgrindFailed, Fault):
            replies = valgrind.overruled(watch.program, calls, branch, _SECONDS)
            reason, *others = {
                effect(
                    watch.operation, trial.inputs, watch.result(trial), call.mailbox.output(reply)
                )
                for trial, call, (reply, _) in zip(trials, calls, replies, strict=True)
            }
            if reason != RETRY:
                return None if others else reason
            # A retry that some inputs took is so common that it skews the nonces.
            if len(trials) == 1 and (replies[0][1] or self._leads_to_a_test(branch, trials[0])):
                return RETRY
        return None

    def _leads_to_a_test(self, branch: int, trial: Trial) -> bool:
        """Whether its other side has a new branch on a secret, as where a loop is unrolled."""
        call = self._watch.call(trial, secret_names(self._watch.operation))
        with self._patched([branch]) as patched:
            usual, turned = (
                {each.address for each in valgrind.memcheck(program, [call]).complaints}
                for program in (self._watch.program, patched)
            )
        return bool(turned - usual)

    @contextlib.contextmanager
    def _patched(self, branches: Collection[int]) -> Iterator[Program]:
        """The library with those branches turned round. Raises ValgrindFailed if they cannot be."""
        program = self._watch.program
        if not (inverted := host_code.with_branches_inverted(program.path, branches)):
            raise ValgrindFailed("a branch has no known opposite")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, program.path.name).write_bytes(inverted)
            yield replace(program, path=Path(folder, program.path.name))

    def _inverted(self, branch: int) -> list[tuple[Result, Result]]:
        """What accepted inputs give with the branch turned round, and as it is; or nothing."""
        watch = self._watch
        trials = [trial for trial, counts in self._accepted if any(counts[branch])]
        calls = list(map(watch.call, trials))
        with contextlib.suppress(ValgrindFailed, Fault), self._patched([branch]) as program:
            replies = valgrind.unwatched(program, calls, _SECONDS)
            outputs = [c.mailbox.output(r) for c, r in zip(calls, replies, strict=True)]
            return list(zip(outputs, map(watch.result, trials), strict=True))
        return []

    def _tests_the_tag_again(self, branch: int, side: int) -> bool:
        """Whether every forgery turns it too, once those have been let past the earlier tests."""
        accepted, forged = self._accepted[0][1], self._forged[0][1]
        earlier = [at for at in forged if {_side([accepted[at]]), _side([forged[at]])} == {0, 1}]
        calls = [self._watch.call(trial) for trial, _ in self._forged]
        with contextlib.suppress(ValgrindFailed), self._patched(earlier) as program:
            ways = {counts[branch] for counts in valgrind.branch_counts(program, calls, [branch])}
            return len(ways) == 1 and _side(list(ways)) == 1 - side
        return False
