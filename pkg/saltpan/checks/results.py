"""Is the result right? The specification says what is, and the references must agree with it."""

from collections.abc import Sequence
from functools import partial

from saltpan._errors import Fault, MessageTooLong
from saltpan.catalog import references
from saltpan.catalog.record import Case, Inputs, Operation, Result, result_of
from saltpan.checks.finding import Finding, Tally, show
from saltpan.targets.conditions import PLAIN, Conditions
from saltpan.targets.implementation import Implementation
from saltpan.targets.session import Outcome, Session


def rules_kept(
    code: Implementation, operation: Operation, inputs: Inputs, output: Result
) -> list[str]:
    """Those that allow this answer from a user's code."""
    if output is None and code.binding(operation).success is None:
        output = bytes(operation.output_size)
    return [name for name, allowed in operation.answers(inputs).items() if output in allowed]


def _objection(
    code: Implementation, operation: Operation, case: Case, output: Result, expected: Result
) -> str | None:
    difference = "the result differs from the specification's"
    if code.ours or not operation.rules:
        right = operation.same(output, expected)
        return None if right else difference + " modulo p" * bool(operation.modulus)
    kept, pinned = rules_kept(code, operation, case.inputs, output), code.binding(operation).rule
    if not kept:
        return difference
    if pinned and pinned not in kept:
        return (
            f"the manifest pins the rule {pinned}, but this answer is that of {' or '.join(kept)}"
        )
    if case.stated and output != expected and output not in case.stated:
        return f"{' or '.join(kept)} allows this answer, but {case.source} does not"
    return None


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
    code, expected = session.setup.code, result_of(operation.specification, case.inputs)
    finding = partial(
        Finding,
        session.setup,
        operation.name,
        case=case,
        inputs=case.inputs,
        expected=show(expected),
        conditions=conditions,
    )
    try:
        outcome = session.run(operation, case.inputs, conditions)
    except Fault as fault:
        return None, finding(fault.kind, fault.message)
    finding = partial(finding, actual=show(outcome.output))
    objection = _objection(code, operation, case, outcome.output, expected)
    if complaint := objection or _dissent(operation, case, expected):
        return outcome, finding("wrong-result", complaint)
    return outcome, None


def count_case(
    tally: Tally, session: Session, operation: Operation, case: Case
) -> tuple[Outcome | None, Finding | None]:
    """Judges a case, and enters all but its finding in the tally."""
    try:
        outcome, finding = judge(session, operation, case)
    except MessageTooLong as error:
        tally.not_run.append(str(error))
        return None, None
    tally.compared += 1
    if outcome:
        tally.cycles = max(tally.cycles, outcome.cycles or 0)
        if not session.setup.code.ours:
            kept = rules_kept(session.setup.code, operation, case.inputs, outcome.output)
            tally.broken_rules |= set(operation.rule_names) - set(kept)
    return outcome, finding


def check_results(session: Session, operation: Operation, cases: Sequence[Case]) -> Tally:
    """Goes on after a wrong result, but stops once a case gives none."""
    tally = Tally()
    for done, case in enumerate(cases, 1):
        outcome, finding = count_case(tally, session, operation, case)
        if finding:
            tally.add(finding)
        if finding and not outcome:
            tally.not_run += [f"an earlier case ended in a finding ({finding.kind})"] * (
                len(cases) - done
            )
            break
    return tally
