"""The standards' known answers for one operation."""

from saltpan._sources import VECTORS
from saltpan.model.family import Family
from saltpan.model.operation import Case, Operation
from saltpan.model.registry import Registry
from saltpan.vectors import given_answers, read


def standard_cases(operation: Operation) -> list[Case]:
    if operation.provenance:
        return given_answers(operation)
    named = f'"op": "{operation.name}"'.encode()
    paths = [p for p in sorted(VECTORS.glob("standards/*.json")) if named in p.read_bytes()]
    registry = Registry(lambda: Family(operation.name, (operation,)))
    return read(paths, registry).get(operation.name, [])
