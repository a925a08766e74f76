"""A search for inputs that give each carry both its values. Every run is judged."""

import bisect
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from saltpan._errors import MessageTooLong
from saltpan.catalog.record import Case, Inputs, Operation
from saltpan.checks.carries_moves import step, stepped, varied
from saltpan.checks.finding import Tally
from saltpan.checks.results import judge
from saltpan.engines.native import UNKNOWN_DISTANCE, Goal, NativeEngine
from saltpan.targets.session import Session

# A value that this many runs have shown is common, and steers the search no longer.
_COMMON = 6
# How many of the nearest instructions may lend their inputs to one that has not been reached.
_NEIGHBOURS = 4
_SECANT_STEPS = 4


def native_engine(session: Session, operation: Operation) -> NativeEngine:
    engine = session.engine(operation)
    if not isinstance(engine, NativeEngine):
        raise ValueError(f"the {session.setup.engine} engine cannot see carries")
    return engine


@dataclass(frozen=True)
class _Lead:
    inputs: Inputs
    # To each value that was not yet common; 0 where it was seen.
    distances: dict[Goal, int]


class Search:
    def __init__(self, session: Session, operation: Operation, seed: str) -> None:
        self._session, self._operation = session, operation
        self._random = Random(seed)
        self._engine = native_engine(session, operation)
        self._engine.record_carries()
        self.tally = Tally()
        self.cycles = 0
        # The first runs to show each value.
        self._seen: dict[Goal, list[_Lead]] = {}
        # For each other value of an instruction that has run, the run that came closest.
        self._closest: dict[Goal, _Lead] = {}
        # Each value seen, with the number of runs that it took, in the order of addresses.
        self._first: list[tuple[Goal, int]] = []
        self._latest: _Lead | None = None

    @property
    def seen(self) -> dict[Goal, Inputs]:
        """With the first inputs that showed each."""
        return {goal: leads[0].inputs for goal, leads in self._seen.items()}

    @property
    def open(self) -> bool:
        """Whether an instruction that has run still lacks a value."""
        return bool(self._closest)

    def attempt(self, case: Case) -> None:
        try:
            outcome, finding = judge(self._session, self._operation, case)
        except MessageTooLong as error:
            self.tally.not_run.append(str(error))
            return
        self.tally.compared += 1
        if finding:
            self.tally.findings.append(finding)
        if outcome:
            self.cycles += outcome.cycles or 0
            self._latest = _Lead(case.inputs, self._engine.carries())
            self._learn(self._latest)

    def _learn(self, lead: _Lead) -> None:
        common = []
        for goal, distance in lead.distances.items():
            if distance == 0:
                leads = self._seen.setdefault(goal, [])
                if not leads:
                    self._closest.pop(goal, None)
                    bisect.insort(self._first, (goal, self.tally.compared))
                leads.append(lead)
                if len(leads) >= _COMMON:
                    common.append(goal)
            # A tie goes to the newcomer, so that the search can cross level ground.
            elif (
                goal not in self._seen and distance <= self._closest.get(goal, lead).distances[goal]
            ):
                self._closest[goal] = lead
        self._engine.settle(common)

    def _rare_lead(self, among: list[tuple[Goal, int]]) -> _Lead:
        """The longer a value took to turn up, the likelier its inputs are to be picked."""
        [(goal, _)] = self._random.choices(among, [runs for _, runs in among])
        return self._random.choice(self._seen[goal])

    def _lead_for(self, goal: Goal) -> _Lead:
        """A carry that ripples must first have reached the instructions before."""
        closest = self._closest[goal]
        if closest.distances[goal] < UNKNOWN_DISTANCE and self._random.random() < 0.4:
            return closest
        if self._latest and self._random.random() < 0.2:
            return self._latest  # the closest may be on the wrong hill
        at = bisect.bisect_left(self._first, (goal, 0))
        if self._random.random() < 0.7:
            return self._rare_lead(self._first[max(0, at - 2 * _NEIGHBOURS) : at + 1])
        return self._rare_lead(self._random.sample(self._first, min(len(self._first), 64)))

    def _climb(self, goal: Goal, lead: _Lead) -> Iterator[Inputs]:
        """The secant method: sees what a small step does to the distance, and scales it."""
        name, amount = step(lead.inputs, self._random)
        for _ in range(_SECANT_STEPS):
            before = lead.distances[goal]
            yield stepped(self._operation, lead.inputs, name, amount)
            lead = self._latest or lead
            after = lead.distances.get(goal, 0)
            if after in (0, before, UNKNOWN_DISTANCE):
                return
            exact = Fraction(amount * after, before - after)
            amount = math.ceil(exact) if exact > 0 else math.floor(exact)

    def _proposals(self) -> Iterator[Inputs]:
        random = self._random
        while self._first:
            # With every value seen it goes on round the rare ones: a lost carry has no instruction.
            if not self.open or random.random() < 0.1:
                latest = sorted(self._first, key=lambda item: -item[1])[:_NEIGHBOURS]
                lead = self._rare_lead(latest)
                for _ in range(8):
                    yield varied(self._operation, lead.inputs, random)
                continue
            goal = random.choice(list(self._closest))
            lead = self._lead_for(goal)
            known = 0 < lead.distances.get(goal, 0) < UNKNOWN_DISTANCE
            if known and any(lead.inputs.values()) and random.random() < 0.3:
                yield from self._climb(goal, lead)
            else:
                yield varied(self._operation, lead.inputs, random)

    def cases(self) -> Iterator[Case]:
        """Without end, once a carry has been seen. Attempt each before asking for the next."""
        for number, inputs in enumerate(self._proposals(), 1):
            yield Case(f"search-{number}", inputs, "found by the search for rare carries")
