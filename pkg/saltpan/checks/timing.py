"""Do different secrets take the same instructions, addresses and cycles?"""

import itertools
from collections.abc import Iterator

from saltpan.catalog.arbitrary import arbitrary_inputs, shuffled
from saltpan.catalog.record import SHORT_MESSAGE, Case, Inputs, Operation
from saltpan.checks.finding import Finding, Tally
from saltpan.checks.results import judge
from saltpan.targets.session import Outcome, Session


def _secrets(operation: Operation, seed: str) -> Iterator[Inputs]:
    """The two extremes, then random values and those of corner cases by turns."""
    for byte in (b"\x00", b"\xff"):
        yield {i.name: i.in_range(byte * i.length(SHORT_MESSAGE)) for i in operation.inputs}
    corners = shuffled(operation.corner_cases(), seed)
    for index in itertools.count():
        yield arbitrary_inputs(operation, f"{seed} {index}")
        yield corners[index % len(corners)].inputs


def _trials(operation: Operation, count: int, seed: str) -> Iterator[Inputs]:
    """Every secret at the same lengths, and where it matters both genuine and forged."""
    public = arbitrary_inputs(operation, f"{seed} public")
    for secrets in itertools.islice(_secrets(operation, seed), count):
        inputs = public | {
            item.name: (secrets[item.name] + public[item.name])[: len(public[item.name])]
            for item in operation.inputs
            if item.secret
        }
        yield operation.genuine(inputs)
        if operation.detects_forgery:
            yield inputs


def _describe(outcome: Outcome) -> str:
    cycles = "" if outcome.cycles is None else f"{outcome.cycles} cycles, "
    return f"{cycles}trace {outcome.trace}"


def check_timing(session: Session, operation: Operation, count: int, seed: str) -> Tally:
    """Runs `count` secrets. Lengths are public, and so is accepting or rejecting."""
    first_by_verdict: dict[bool, tuple[Inputs, Outcome]] = {}
    tally = Tally()
    for index, inputs in enumerate(_trials(operation, count, seed), 1):
        case = Case(f"timing-{index}", inputs)
        outcome, finding = judge(session, operation, case)
        tally.compared += 1
        if finding:
            tally.findings.append(finding)
        if outcome is None:
            break
        assert outcome.trace is not None
        first_inputs, first = first_by_verdict.setdefault(outcome.output is None, (inputs, outcome))
        if (outcome.trace, outcome.cycles) != (first.trace, first.cycles):
            message = "the run depends on a secret"
            traces = (_describe(first), _describe(outcome))
            where = (session.setup, operation.name)
            tally.findings.append(
                Finding(*where, "timing", message, case, inputs, *traces, first_inputs)
            )
            break
    return tally
