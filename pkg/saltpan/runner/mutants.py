"""Measures the corner cases: drops one carry at a time from a built kernel, and runs them."""

import bisect
import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from saltpan._errors import Error, Fault
from saltpan.arch.consumers import Consumer, consumers
from saltpan.binary.program import Program
from saltpan.checks.carries_search import native_engine
from saltpan.checks.results import judge
from saltpan.engines.native import DROPPED, Goal
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.conditions import Conditions
from saltpan.model.finding import Finding
from saltpan.model.operation import Case, Operation, Result, result_of
from saltpan.model.signature import Inputs


@dataclass(frozen=True)
class Mutant:
    # The same in every kernel that links the instruction.
    function: str
    offset: int
    instruction: str


@dataclass(frozen=True)
class Survivor:
    kernel: str
    address: int
    # The values of the flag that the cases gave the instruction.
    seen: tuple[int, ...]


class _Trial:
    """One kernel, and the cases that are to catch its mutants."""

    def __init__(self, session: Session, operation: Operation, cases: Sequence[Case]) -> None:
        self._session, self._operation = session, operation
        self._engine = native_engine(session, operation)
        self._engine.record_carries()
        self._cases: list[tuple[Inputs, Result]] = []
        # The first case to show each value.
        self.first: dict[Goal, int] = {}
        for index, case in enumerate(cases):
            _, finding = judge(session, operation, case)
            if finding:
                raise Error(
                    f"{operation.name} fails {case.id} before any change: {finding.message}"
                )
            self._cases.append((case.inputs, result_of(operation.specification, case.inputs)))
            reported = self._engine.carries()
            seen = [goal for goal, far in reported.items() if not far and goal[1] < DROPPED]
            self._engine.settle([*seen, *(goal for goal in reported if goal[1] >= DROPPED)])
            self.first |= dict.fromkeys(seen, index)
        # Recording would halve the speed of the mutants' runs.
        self._engine.record_carries(False)

    def _fails(self, index: int) -> bool:
        inputs, expected = self._cases[index]
        try:
            output = self._session.run(self._operation, inputs).output
        except Fault:
            return True
        return not self._operation.same(output, expected)

    def catches(self, consumer: Consumer) -> bool:
        """Whether any case fails with this carry dropped. Coverage says which to try first."""
        goals = ((consumer.address, value) for value in (0, 1))
        likely = [self.first[goal] for goal in goals if goal in self.first]
        order = dict.fromkeys([*sorted(likely, reverse=True), *range(len(self._cases))])
        with self._engine.patched(consumer.address, consumer.patch):
            caught = next((index for index in order if self._fails(index)), None)
        # Otherwise a patch that stuck would have every later mutant caught.
        if caught is not None and self._fails(caught):
            raise Error(f"{self._operation.name} still fails with {consumer.address:#x} restored")
        return caught is not None


def judge_patched(
    session: Session,
    operation: Operation,
    case: Case,
    conditions: Conditions,
    patches: Mapping[int, bytes],
) -> Finding | None:
    """Runs a case with some instructions replaced. Raises Error if they are not to blame."""
    with contextlib.ExitStack() as patched:
        for address, patch in patches.items():
            patched.enter_context(native_engine(session, operation).patched(address, patch))
        finding = judge(session, operation, case, conditions)[1]
    if finding and patches and (already := judge(session, operation, case, conditions)[1]):
        raise Error(f"{operation.name} fails {case.id} before any change: {already.message}")
    return finding


def mutants_in(program: Program) -> dict[Mutant, Consumer]:
    """Each mutant of a linked program, with the instruction that it patches."""
    functions, found = program.image.functions, {}
    for consumer in consumers(program):
        at = bisect.bisect(functions, consumer.address, key=lambda function: function[0])
        start, name = functions[at - 1]
        found[Mutant(name, consumer.address - start, consumer.name)] = consumer
    return found


def mutate(
    setup: Setup,
    kernels: Iterable[tuple[Operation, Sequence[Case]]],
    wanted: Callable[[Mutant], bool] = lambda _: True,
) -> dict[Mutant, Survivor | None]:
    """Returns every mutant, with None if the cases of any kernel that links it caught it."""
    fates: dict[Mutant, Survivor | None] = {}
    for operation, cases in kernels:
        with Session(setup) as session:
            trial = None
            for mutant, consumer in mutants_in(session.program(operation)).items():
                address = consumer.address
                if not wanted(mutant) or (mutant in fates and fates[mutant] is None):
                    continue
                trial = trial or _Trial(session, operation, cases)
                seen = tuple(value for value in (0, 1) if (address, value) in trial.first)
                survivor = fates.get(mutant) or Survivor(operation.name, address, seen)
                fates[mutant] = None if trial.catches(consumer) else survivor
    return fates
