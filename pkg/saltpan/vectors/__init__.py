"""Reading and writing vector files; docs/vectors.md gives the format. Internal."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from saltpan import catalog
from saltpan._errors import BadFile
from saltpan._hex import parse_hex
from saltpan._sources import VECTORS
from saltpan.catalog.record import Case, Operation, Result, result_of
from saltpan.spec._encoding import checked_bytes

FORMAT = 1

T = TypeVar("T")

# Cases by the name of their operation.
Vectors = dict[str, list[Case]]


def known_answers() -> Vectors:
    """The standards' values, which every installation carries."""
    paths = sorted(VECTORS.glob("standards/*.json"))
    if not paths:
        raise BadFile(f"no known answers in {VECTORS}: reinstall saltpan")
    return read(paths)


def read(paths: Iterable[Path]) -> Vectors:
    vectors: Vectors = {}
    for path in paths:
        place = str(path)
        try:
            source, entries = _document(path)
            for number, entry in enumerate(entries, 1):
                place = f"{path}, case {number}"
                operation, case = _case(entry, source)
                vectors.setdefault(operation.name, []).append(case)
        except (OSError, TypeError, ValueError) as error:
            raise BadFile(f"{place}: {getattr(error, 'strerror', None) or error}") from None
        except RecursionError:
            raise BadFile(f"{place}: nested too deeply") from None
    return vectors


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {key!r} appears twice in one object")
        fields[key] = value
    return fields


def _field(parent: object, key: str, kind: type[T]) -> T:
    names = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}
    if not isinstance(parent, dict):
        raise ValueError(f"expected an object with the key {key!r}")
    if key not in parent:
        raise ValueError(f"{key!r} is missing")
    value = parent[key]
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ValueError(f"{key!r} must be {names[kind]}")
    return value


def _optional_text(parent: dict[str, object], key: str) -> str:
    return "" if parent.get(key) is None else _field(parent, key, str)


def _hex_field(parent: object, key: str) -> bytes:
    return parse_hex(key, _field(parent, key, str))


def _document(path: Path) -> tuple[str, list[object]]:
    """The source that it names, or else its own name, and its cases."""
    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"not JSON: {error}") from None
    if (version := _field(document, "format", int)) != FORMAT:
        raise ValueError(f"format {version} is unknown to this saltpan, which reads {FORMAT}")
    if entries := _field(document, "cases", list):
        return _optional_text(document, "source") or path.name, entries
    raise ValueError("it has no cases")


def _case(entry: Any, source: str) -> tuple[Operation, Case]:
    operation = catalog.find(_field(entry, "op", str))
    given = _field(entry, "inputs", dict)
    inputs = operation.checked({name: _hex_field(given, name) for name in given})
    result = _field(entry, "result", str).strip().lower()
    if result not in ("valid", "rejected", "either"):
        raise ValueError(f"'result' must be valid, rejected or either, not {result!r}")
    stated: list[Result] = [] if result == "valid" else [None]
    if result != "rejected":
        expected = _hex_field(entry, "expected")
        stated.insert(0, checked_bytes("expected", expected, operation.output_length(inputs)))
    elif entry.get("expected"):
        raise ValueError("a rejected case has no 'expected' value")
    comment = _optional_text(entry, "comment")
    return operation, Case(_field(entry, "id", str), inputs, comment, tuple(stated), source)


def render(operation: Operation, cases: Iterable[Case], source: str) -> str:
    """A vector file, with the specification's results."""
    entries = []
    for case in cases:
        inputs = {name: value.hex() for name, value in case.inputs.items()}
        entry = {"id": case.id, "op": operation.name, "comment": case.comment, "inputs": inputs}
        expected = result_of(operation.specification, case.inputs)
        allowed = {expected}.union(*operation.answers(case.inputs).values())
        if outputs := [result for result in allowed if result is not None]:
            result = "either" if None in allowed else "valid"
            entry |= {"result": result, "expected": outputs[0].hex()}
        else:
            entry |= {"result": "rejected"}
        entries.append(entry)
    return json.dumps({"format": FORMAT, "source": source, "cases": entries}, indent=1) + "\n"
