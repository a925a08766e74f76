"""Grades a real device's answers against a vector file, case by case."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from saltpan._errors import BadFile
from saltpan.checks.nonces import REPEATED, NonceLog, Signed
from saltpan.checks.not_run import NotRun, skipped_in
from saltpan.model.operation import Case, Operation, Result, in_words, show
from saltpan.model.registry import Registry
from saltpan.model.signature import show_value
from saltpan.vectors.names import operations_called
from saltpan.vectors.reading import Reading
from saltpan.vectors.responses import Response
from saltpan.vectors.vector import doubt

# In reports, it stands where a target would.
DEVICE = "device"


@dataclass(frozen=True)
class Failure:
    op: str
    case: Case
    message: str
    # None if there was no answer.
    actual: str | None

    @property
    def title(self) -> str:
        return f"wrong-result: {self.op} on the {DEVICE}"

    def rows(self) -> list[tuple[str, str]]:
        case = self.case
        return [
            ("cause", self.message),
            ("case", case.caption),
            *((name, show_value(value)) for name, value in case.inputs.items()),
            ("expected", " or ".join(in_words(show(result)) for result in case.stated)),
            ("actual", "no answer" if self.actual is None else in_words(self.actual)),
        ]


@dataclass
class Grades:
    strict: bool
    not_run: list[NotRun]
    # Cases by operation, answered or not.
    graded: Counter[str] = field(default_factory=Counter)
    # Cases of the vector files that saltpan cannot grade.
    skipped: int = 0
    faults: list[Failure] = field(default_factory=list)

    @property
    def summary(self) -> str:
        missing = sum(fault.actual is None for fault in self.faults)
        counts = {
            "wrong": len(self.faults) - missing,
            "with no answer": missing,
            "not graded": sum(entry.cases or 0 for entry in self.not_run),
        }
        rest = "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
        return f"{self.graded.total():,} cases graded{rest}"

    @property
    def failure(self) -> str | None:
        if self.faults or self.skipped:
            return f"FAILED: {self.summary}."
        return f"FAILED under --strict: {self.summary}." if self.strict and self.not_run else None

    @property
    def conclusion(self) -> str:
        return self.failure or f"Passed: {self.summary}."


def _match(
    registry: Registry,
    cases: Sequence[tuple[str, Case]],
    aliases: dict[str, int],
    responses: Sequence[Response],
    path: Path,
) -> tuple[dict[int, Response], list[Response]]:
    """The answers by the index of their case, and those that belong to none."""
    by_id: dict[str, list[int]] = {}
    for index, (_, case) in enumerate(cases):
        by_id.setdefault(case.id.casefold(), []).append(index)
    answers, unmatched = dict[int, Response](), []
    for response in responses:
        name, where = response.id.casefold(), f"{path}, line {response.line}: id"
        indices = by_id.get(name) or ([aliases[name]] if name in aliases else [])
        if response.op:
            ops = [operation.name for operation in operations_called(registry, response.op)]
            indices = [index for index in indices if cases[index][0] in ops]
        if len(indices) > 1:
            places = " and ".join(cases[index][1].place for index in indices[:2])
            raise BadFile(f"{where}: {response.id!r} could be either of two cases, at {places}")
        if not indices:
            unmatched.append(response)
        elif (first := answers.setdefault(indices[0], response)).answer != response.answer:
            raise BadFile(f"{where}: {response.id!r} has another answer on line {first.line}")
    return answers, unmatched


def _indices_by_number(readings: Sequence[Reading]) -> dict[str, int]:
    """The index of each case by its number in the file, which is its id in memh or a C header."""
    if len(readings) > 1 or any(vector.id.isdigit() for vector in readings[0].vectors):
        return {}
    return {str(number): index for index, number in enumerate(readings[0].numbers)}


def _is_right(operation: Operation, case: Case, response: Response) -> bool:
    forms, length = [response.answer], operation.signature.result_length(case.inputs)
    if operation.zero_or_rejected and not response.accepted and response.answer == bytes(length):
        forms.append(None)
    whole = response.answer is None or len(response.answer) == length
    if whole and operation.signs_validly(case.inputs, response.answer):
        return True
    return whole and any(operation.same(form, stated) for form in forms for stated in case.stated)


def _repeated_nonce(
    logs: dict[str, NonceLog], operation: Operation, case: Case, answer: Result
) -> str | None:
    """A message if the answer is a signature with the nonce of an earlier one."""
    nonce = operation.nonce.recover(case.inputs, answer) if operation.nonce and answer else None
    if not answer or nonce is None:
        return None
    log = logs.setdefault(operation.name, NonceLog(operation))
    other = log.repeats(Signed(case, answer, nonce))
    return f"{REPEATED}: the other is {other.case.id}" if other else None


def grade(
    registry: Registry,
    readings: Sequence[Reading],
    responses: Sequence[Response],
    path: Path,
    strict: bool,
) -> Grades:
    """`path` is where the responses are from. Raises BadFile if one is ambiguous."""
    cases = [item for reading in readings for item in reading.cases()]
    answers, unmatched = _match(registry, cases, _indices_by_number(readings), responses, path)
    grades = Grades(strict, skipped_in(readings))
    grades.skipped = sum(reading.skipped.total() for reading in readings)
    others = {vector.id.casefold() for reading in readings for vector in reading.others}
    if unmatched := [response for response in unmatched if response.id.casefold() not in others]:
        first = f"the first is {unmatched[0].id!r}, on line {unmatched[0].line}"
        grades.not_run.append(NotRun(f"{path}: answers to no case; {first}", cases=len(unmatched)))
    logs: dict[str, NonceLog] = {}
    for index, (op, case) in enumerate(cases):
        operation, response = registry[op], answers.get(index)
        grades.graded[op] += 1
        if response is None:
            grades.faults.append(Failure(op, case, f"{path} has no answer", None))
            continue
        message = doubt(operation, case)
        if not message and not _is_right(operation, case, response):
            message = f"the answer at {path}, line {response.line} is wrong"
        if message := message or _repeated_nonce(logs, operation, case, response.answer):
            grades.faults.append(Failure(op, case, message, show(response.answer)))
    return grades
