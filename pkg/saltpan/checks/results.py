"""Is the result right? The specification says what is, and the references must agree with it."""

import re
from collections import Counter, deque
from collections.abc import Hashable, Sequence
from typing import Any

from saltpan._errors import Fault, MessageTooLong
from saltpan.catalog.common import references
from saltpan.checks.not_run import AFTER
from saltpan.checks.places import place_at, whereabouts
from saltpan.checks.tally import Tally
from saltpan.engines.session import Session
from saltpan.engines.setup import STRETCHED, Setup
from saltpan.model.conditions import PLAIN, Conditions
from saltpan.model.finding import Finding
from saltpan.model.implementation import Implementation
from saltpan.model.operation import Case, Operation, Result, in_words, result_of, show
from saltpan.model.outcome import Outcome
from saltpan.model.signature import Inputs, as_bytes
from saltpan.vectors.vector import doubt

# When a job gives up. Each hang costs the cycle limit, and each crash a new simulator.
_MOST_HANGS = 3
_MOST_UNRETURNED = 16
# The place at the end of a fault's message, and the numbers in it.
_PARTICULARS = re.compile(r" \(at .*\)$|\b(0x)?[0-9a-f]*[0-9][0-9a-f]*\b|(?<=: )[a-f]+$")


def new_finding(
    setup: Setup, operation: Operation, case: Case, kind: str, message: str, **details: Any
) -> Finding:
    """A finding that a case showed. `details` are the other fields of a Finding."""
    promises = setup.code.binding(operation).promises
    in_pieces = details.get("conditions", PLAIN).in_pieces
    place, callers = whereabouts(setup.code, operation, in_pieces, details.get("place"))
    details = {"callers": callers, **details, "place": place}
    return Finding(
        setup.origin, operation.name, promises, kind, message, case, case.inputs, **details
    )


def rules_kept(
    code: Implementation, operation: Operation, inputs: Inputs, output: Result
) -> list[str]:
    """The names of the operation's rules that allow this answer from a user's code."""
    inputs = _as_read(code, operation, inputs)
    return operation.rules_allowing(inputs, _as_written(code, operation, inputs, output))


def _as_read(code: Implementation, operation: Operation, inputs: Inputs) -> Inputs:
    """The inputs with their scalar reduced, if the manifest says that the code does that."""
    if operation.reduced and code.binding(operation).reduces_scalar:
        return operation.reduced(inputs)
    return inputs


def _expected(code: Implementation, operation: Operation, inputs: Inputs) -> Result:
    return result_of(operation.specification, _as_read(code, operation, inputs))


def _is_infinity(
    code: Implementation, operation: Operation, inputs: Inputs, output: Result
) -> bool:
    """Whether code that reduces its scalar gave zeros for a multiple of the group's order."""
    if not (code.binding(operation).reduces_scalar and output) or any(output) or operation.nonce:
        return False
    scalar = as_bytes(_as_read(code, operation, inputs)["scalar"])
    # The other inputs must be valid.
    with_one = inputs | {"scalar": (1).to_bytes(len(scalar))}
    return not any(scalar) and result_of(operation.specification, with_one) is not None


def _as_written(
    code: Implementation, operation: Operation, inputs: Inputs, output: Result
) -> Result:
    """Code that has no status cannot reject: what counts as that is an all-zero output."""
    no_status = output is None and code.binding(operation).success is None
    return bytes(operation.signature.result_length(inputs)) if no_status else output


def _why_wrong(
    code: Implementation, operation: Operation, case: Case, output: Result, expected: Result
) -> str | None:
    """Why the specification or the manifest does not allow an answer, or None if they do."""
    difference = "the result differs from the specification's"
    # A user's code may give any answer that the vector file allows.
    excused = not code.ours and len(case.stated) > 1 and output in case.stated
    if code.ours or not operation.rules:
        right = excused or operation.same(output, expected)
        if right or _is_infinity(code, operation, case.inputs, output):
            return None
        return f"{difference} modulo p" if operation.modulus else difference
    kept, pinned = rules_kept(code, operation, case.inputs, output), code.binding(operation).rule
    if not kept and operation.nonce:
        return "the signature does not verify"
    if not kept:
        return None if excused and not pinned else difference
    if pinned and pinned not in kept:
        return (
            f"the manifest pins the rule {pinned}, but this answer is that of {' or '.join(kept)}"
        )
    return None


def _reference_disagreement(operation: Operation, inputs: Inputs, expected: Result) -> str | None:
    """A message if a reference gives another result than the specification, or None."""
    for name, reference in references.available(operation).items():
        theirs = result_of(reference, inputs)
        if not operation.same(theirs, expected):
            return f"{name} disagrees with the specification: it gives {show(theirs)}"
    return None


def _file_wants_another(
    code: Implementation, operation: Operation, case: Case, output: Result
) -> str | None:
    """A message if the answer is right by some rule, but the vector file wants another."""
    forms = (output, _as_written(code, operation, case.inputs, output))
    if not case.stated or any(operation.same(a, b) for a in forms for b in case.stated):
        return None
    # A file's signature is one among many: whether the code must give that one is for its rule.
    if operation.nonce and None not in case.stated:
        return None
    kept = " or ".join(rules_kept(code, operation, case.inputs, output)) or "the specification"
    wanted = in_words(show(case.stated[0]))
    return f"{kept} allows this answer, but {case.source} does not: it wants {wanted}"


def _of_fault(
    session: Session, operation: Operation, case: Case, conditions: Conditions, fault: Fault
) -> Finding:
    place = None
    if fault.address is not None:
        place = place_at(session.program_for(operation, conditions).image, fault.address)
    return new_finding(
        *(session.setup, operation, case, fault.kind, fault.message),
        expected=show(_expected(session.setup.code, operation, case.inputs)),
        conditions=conditions,
        place=place,
        symptom=_PARTICULARS.sub("", fault.message.partition("\n")[0]),
    )


def _of_result(
    setup: Setup, operation: Operation, case: Case, conditions: Conditions, output: Result
) -> Finding | None:
    code, expected = setup.code, _expected(setup.code, operation, case.inputs)
    complaint, topic, symptom = _why_wrong(code, operation, case, output, expected), "", ""
    if complaint and None in (output, expected):
        verdict = "it accepts invalid inputs" if expected is None else "it refuses valid inputs"
        if operation.validates:
            complaint = topic = verdict
        # Where a rejection only stands for a zero result, one fault gives every kind of answer.
        symptom = verdict if operation.validates or operation.detects_forgery else ""
    read = _as_read(code, operation, case.inputs)
    if not complaint and (complaint := _reference_disagreement(operation, read, expected)):
        symptom = "a reference disagrees"
    if file_fault := doubt(operation, case):
        topic = "file and code" if complaint else "file"
        complaint = f"{complaint}, and {file_fault}" if complaint else file_fault
    if not (complaint := complaint or _file_wants_another(code, operation, case, output)):
        return None
    return new_finding(
        *(setup, operation, case, "wrong-result", complaint),
        expected=show(expected),
        actual=show(output),
        conditions=conditions,
        topic=topic,
        symptom=symptom,
    )


def judge_all(
    session: Session, operation: Operation, case: Case, conditions: Conditions = PLAIN
) -> tuple[Outcome | None, list[Finding]]:
    """Runs one case. Returns its outcome if the call returned, and every finding.

    Raises MessageTooLong if the part has no room for the case even with its RAM stretched.
    """
    try:
        return judge_as_built(session, operation, case, conditions)
    except MessageTooLong:
        if session.setup.is_stretched:
            raise
    return judge_as_built(session.stretched(), operation, case, conditions)


def judge_as_built(
    session: Session, operation: Operation, case: Case, conditions: Conditions = PLAIN
) -> tuple[Outcome | None, list[Finding]]:
    """Like `judge_all`, but it never stretches RAM."""
    # The code runs first, so that the specification spends no time on a message that is too long.
    try:
        outcome = session.attempt(operation, case.inputs, conditions)
    except Fault as fault:
        return None, [_of_fault(session, operation, case, conditions, fault)]
    findings = [_of_fault(session, operation, case, conditions, each) for each in outcome.faults]
    if wrong := _of_result(session.setup, operation, case, conditions, outcome.output):
        findings.append(wrong)
    return outcome, findings


def judge(
    session: Session, operation: Operation, case: Case, conditions: Conditions = PLAIN
) -> tuple[Outcome | None, Finding | None]:
    """Like `judge_as_built`, for a caller that needs only the first finding."""
    outcome, findings = judge_as_built(session, operation, case, conditions)
    return outcome, next(iter(findings), None)


def count_all(
    tally: Tally, session: Session, operation: Operation, case: Case, conditions: Conditions = PLAIN
) -> tuple[Outcome | None, list[Finding]]:
    """Judges a case and counts it in the tally. Adding its findings is left to the caller.

    After too many hangs or crashes, the case is only counted as not run.
    """
    if tally.hangs >= (_MOST_HANGS if session.setup.on_first_engine else 1):
        tally.not_run.append(AFTER["hang"])
        return None, []
    if tally.unreturned >= _MOST_UNRETURNED:
        tally.not_run.append(AFTER["crash"])
        return None, []
    try:
        outcome, findings = judge_all(session, operation, case, conditions)
    except MessageTooLong as error:
        tally.not_run.append(str(error))
        return None, []
    tally.compared += 1
    if case.stated:
        tally.sources.add(case.source)
    if session.has_stretched:
        tally.remarks.add(STRETCHED)
    tally.hangs += any(finding.is_endless for finding in findings)
    tally.unreturned = 0 if outcome else tally.unreturned + 1
    if outcome:
        tally.cycles = max(tally.cycles, outcome.cycles or 0)
        if not session.setup.code.ours:
            kept = rules_kept(session.setup.code, operation, case.inputs, outcome.output)
            # A wrong result in place may be only a note, and says nothing of the rule.
            if kept or (findings and not conditions.overlap):
                tally.broken_rules |= set(operation.rule_names) - set(kept)
    return outcome, findings


def _traits(operation: Operation, case: Case) -> list[Hashable]:
    return [case.family, *operation.signature.lengths(case.inputs).items()]


def check_results(session: Session, operation: Operation, cases: Sequence[Case]) -> Tally:
    """Judges the cases. Those that resemble one that did not return are put last."""
    tally, waiting, fatal = Tally(), deque(cases), Counter[Hashable]()
    while waiting:
        case = waiting.popleft()
        outcome, findings = count_all(tally, session, operation, case)
        for finding in findings:
            tally.add(finding)
        if findings and not outcome:
            fatal.update(_traits(operation, case))
            waiting = deque(
                sorted(waiting, key=lambda each: sum(fatal[t] for t in _traits(operation, each)))
            )
    return tally
