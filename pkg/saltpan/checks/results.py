"""Is the result right? The specification says what is, and the references must agree with it."""

from collections.abc import Iterable
from functools import partial

from saltpan._errors import Fault, MessageTooLong
from saltpan.catalog import references
from saltpan.catalog.record import Case, Operation, Result, result_of
from saltpan.checks.finding import Finding, Tally, show
from saltpan.targets.conditions import PLAIN, Conditions
from saltpan.targets.session import Outcome, Session


def _dissent(operation: Operation, case: Case, expected: Result) -> str | None:
    """Who contradicts the specification, if anyone does."""
    for name, reference in operation.references.items():
        if references.missing(name):
            continue
        theirs = result_of(reference, case.inputs)
        if not operation.same(theirs, expected):
            return f"{name} disagrees with the specification: it gives {show(theirs)}"
    if case.stated and not any(operation.same(stated, expected) for stated in case.stated):
        return f"the vector file looks wrong: it has {show(case.stated[0])}"
    return None


def judge(
    session: Session, operation: Operation, case: Case, conditions: Conditions = PLAIN
) -> tuple[Outcome | None, Finding | None]:
    """Runs one case. There is an outcome unless the code crashed or broke a rule.

    Raises MessageTooLong if the case cannot be run.
    """
    expected = result_of(operation.specification, case.inputs)
    finding = partial(
        Finding,
        session.setup,
        operation.name,
        case=case,
        inputs=case.inputs,
        expected=show(expected),
    )
    try:
        outcome = session.run(operation, case.inputs, conditions)
    except Fault as fault:
        return None, finding(fault.kind, fault.message)
    if operation.same(outcome.output, expected):
        complaint = _dissent(operation, case, expected)
    else:
        complaint = "the result differs from the specification's"
        complaint += " modulo p" if operation.modulus else ""
    if complaint:
        return outcome, finding("wrong-result", complaint, actual=show(outcome.output))
    return outcome, None


def check_results(session: Session, operation: Operation, cases: Iterable[Case]) -> Tally:
    """Stops at the first finding."""
    tally = Tally()
    for case in cases:
        try:
            _, finding = judge(session, operation, case)
        except MessageTooLong as error:
            tally.not_run.append(str(error))
            continue
        tally.compared += 1
        if finding:
            tally.findings.append(finding)
            break
    return tally
