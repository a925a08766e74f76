"""One case with its answer, whatever the format."""

from dataclasses import dataclass
from typing import Literal

from saltpan.catalog.common.references import quickly
from saltpan.model.operation import Case, Operation, Result, in_words, result_of, show
from saltpan.model.signature import Inputs, IntegerOutput, Output, Signature

Verdict = Literal["valid", "rejected", "either"]
_LONGEST_SHOWN = 128


@dataclass(frozen=True, slots=True)
class Vector:
    """A test vector.

    If `result` is "valid", the operation must give `expected`, which may be empty. If "rejected",
    it must refuse the inputs, and `expected` is None. If "either", it may do one or the other.
    An input is bytes or an int. Several outputs are joined in `expected`, in order.
    `trace`, if it was asked for, holds the specification's intermediate values.
    """

    id: str
    op: str
    inputs: Inputs
    expected: bytes | None
    result: Verdict
    comment: str = ""
    trace: list[dict[str, str]] | None = None


def expected_columns(signature: Signature) -> dict[str, Output]:
    """The outputs by their fields' names in a file: `expected`, or for several `expected_NAME`."""
    if len(signature.outputs) == 1:
        return {"expected": signature.outputs[0]}
    return {f"expected_{output.name}": output for output in signature.outputs}


def expected_values(signature: Signature, vector: Vector) -> dict[str, bytes | int]:
    """The values of those fields. A rejected case has none."""
    if vector.expected is None:
        return {}
    if len(signature.outputs) == 1 and not isinstance(signature.outputs[0], IntegerOutput):
        return {"expected": vector.expected}
    values = signature.output_values(vector.expected, vector.inputs)
    return {column: values[output.name] for column, output in expected_columns(signature).items()}


def size_of(case: Vector | Case) -> int:
    """Roughly the bytes that it takes in memory. An output is seldom longer than the inputs."""
    values = (len(value) for value in case.inputs.values() if isinstance(value, bytes))
    return 512 + len(case.comment) + 2 * sum(values)


def allowed(vector: Vector) -> tuple[Result, ...]:
    return (vector.expected, None) if vector.result == "either" else (vector.expected,)


def as_case(vector: Vector, source: str, place: str = "") -> Case:
    return Case(vector.id, vector.inputs, vector.comment, allowed(vector), source, place)


def specified(operation: Operation, case: Case, ours: Result) -> Vector:
    """The case as a vector that allows our result, and any that one of the rules allows."""
    return allowing(operation, case, {ours}.union(*operation.answers(case.inputs).values()))


def allowing(operation: Operation, case: Case, results: set[Result]) -> Vector:
    [expected] = (results - {None}) or {None}
    verdict: Verdict = "rejected" if expected is None else "either" if None in results else "valid"
    return Vector(case.id, operation.name, case.inputs, expected, verdict, case.comment)


def doubt(operation: Operation, case: Case) -> str | None:
    """Why a file's case looks wrong, if it does: neither the specification nor a rule allows it."""
    if not case.stated or case.stated == (b"", None):
        return None
    stated = case.stated[0]
    if operation.same(stated, quickly(operation, case.inputs)):
        return None
    ours = result_of(operation.specification, case.inputs)
    if operation.same(stated, ours) or operation.rules_allowing(case.inputs, stated):
        return None
    if stated and ours and len(ours) > _LONGEST_SHOWN:
        first = next(index for index, byte in enumerate(ours) if byte != stated[index])
        what = f"expected differs from the specification's result, from byte {first} on"
    else:
        shown = [in_words(show(result)) for result in (stated, ours)]
        what = f"expected is {shown[0]}, but the specification gives {shown[1]}"
    return f"the vector file looks wrong: {case.place or case.source}: {what}"
