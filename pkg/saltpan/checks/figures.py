"""Cycles, stack and flash. Only a run whose result was right gives a figure."""

from dataclasses import dataclass

from saltpan.catalog.arbitrary import arbitrary_inputs
from saltpan.catalog.record import Case, Operation
from saltpan.checks.finding import Finding
from saltpan.checks.results import judge
from saltpan.engines.image import load_image
from saltpan.targets.session import Session, Setup


@dataclass(frozen=True)
class Figures:
    """The fields of a row of `bench --json`."""

    target: str
    profile: str
    op: str
    message_bytes: int | None
    cycles: int
    stack_bytes: int
    flash_bytes: int


def measure(setup: Setup, operation: Operation) -> Figures | Finding:
    with Session(setup) as session:
        case = Case("bench", arbitrary_inputs(operation, "bench"))
        outcome, finding = judge(session, operation, case)
    if finding:
        return finding
    assert outcome
    assert outcome.cycles is not None
    assert outcome.stack_bytes is not None
    flash = load_image(setup.build(operation).path).flash_bytes
    where = (setup.target, setup.profile, operation.name)
    return Figures(*where, None, outcome.cycles, outcome.stack_bytes, flash)
