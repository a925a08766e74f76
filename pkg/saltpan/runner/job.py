"""One piece of a campaign, as a worker process runs it."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from saltpan._errors import TooBig
from saltpan._text import nearby
from saltpan.checks import lengths, pieces, sanitizers, sequences, tracking
from saltpan.checks.carries import check_carries
from saltpan.checks.causes import who_wrote_it
from saltpan.checks.effort import Effort
from saltpan.checks.memory import blame_uninitialised_ram, check_memory
from saltpan.checks.results import check_results
from saltpan.checks.taint import check_taint
from saltpan.checks.tally import Tally
from saltpan.checks.timing import check_timing
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.operation import Case, Operation

# The checks that choose their own cases. Each module has `applies` and `check`.
OWN_CASES = {
    "lengths": lengths,
    "pieces": pieces,
    "sequence": sequences,
    "tracked": tracking,
    "sanitized": sanitizers,
}
CHECKS = ("known", "corner", "random", "timing", "memory", *OWN_CASES)


@dataclass(frozen=True)
class Job:
    setup: Setup
    operation: Operation
    check: str
    # The number of cases, or for the timing check the number of secrets.
    count: int
    # Known answers and corner cases. The other checks make their cases from the seed.
    cases: Sequence[Case] = ()
    seed: str = ""
    # For the timing check, how many corner cases to try too.
    corners: int = 0
    # For the memory check, whether to keep to the fewest runs.
    brief: bool = False
    # Roughly the cycles of one case.
    cost: int = 1
    # The most runs to spend on simplifying a finding.
    shrinking_runs: int = 0
    # For a check that chooses its own cases.
    effort: Effort | None = None

    @property
    def subject(self) -> tuple[Setup, str]:
        """The setup and the operation's name: the row of the report that it belongs to."""
        return self.setup, self.operation.name

    @property
    def weight(self) -> int:
        return (self.count + 2 * self.corners) * self.cost

    def run(self, session: Session) -> Tally:
        operation = self.operation
        try:
            tally = self._check(session, operation)
        except TooBig as error:
            return Tally(too_big=str(error))
        blamed = (blame_uninitialised_ram(session, operation, each) for each in tally.findings)
        tally.findings = [
            cause for each in blamed for cause in who_wrote_it(session, operation, each)
        ]
        program = session.program(operation)
        tally.remarks.update(program.remarks)
        if self.setup.code.ours:
            tally.linked = self.setup.assembly_kernels(operation, program)
        else:
            tally.linked = list(map(nearby, program.linked_sources))
        return tally

    def _check(self, session: Session, operation: Operation) -> Tally:
        if self.effort:
            own: Tally = OWN_CASES[self.check].check(session, operation, self.effort)
            return own
        if self.check == "carries":
            tally, coverage = check_carries(self.setup, operation, self.seed)
            return replace(tally, coverage=coverage)
        if self.check == "memory":
            return check_memory(session, operation, self.brief, self.seed)
        if self.check == "timing" and not self.setup.kind.traces:
            return check_taint(session, operation, self.seed)
        if self.check == "timing":
            return check_timing(session, operation, self.count, self.seed, self.corners)
        cases = self.cases or _random_cases(_Draw(operation, id(operation), self.count, self.seed))
        return check_results(session, operation, cases)


@dataclass(frozen=True)
class _Draw:
    """Some random cases. An Operation cannot be hashed, so it is told apart by its identity."""

    operation: Operation = field(compare=False)
    identity: int
    count: int
    seed: str


@functools.lru_cache(maxsize=128)
def _random_cases(wanted: _Draw) -> list[Case]:
    """Returns the cases, and caches them for other targets."""
    # Hypothesis is slow to import, and many commands never need it.
    from saltpan.catalog.common.strategies import draw, for_operation

    inputs = draw(for_operation(wanted.operation), wanted.count, wanted.seed)
    return [Case("random", item) for item in inputs]
