"""Making, reading and writing test vectors; docs/reference/vectors.md is the manual. Internal."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from saltpan._errors import BadFile
from saltpan._sources import VECTORS
from saltpan.catalog.common.family import FAMILY as COMMON
from saltpan.model.family import Family
from saltpan.model.operation import Case, Operation, result_of
from saltpan.model.registry import Registry
from saltpan.vectors.formats import native
from saltpan.vectors.formats.style import Style
from saltpan.vectors.names import Renaming
from saltpan.vectors.reading import Reading, read_file, read_files
from saltpan.vectors.spool import Spool, Store
from saltpan.vectors.vector import size_of, specified

# Cases by the name of their operation.
Vectors = dict[str, Sequence[Case]]


def known_answers(registry: Registry) -> dict[str, list[Case]]:
    """The standards' values, which every installation carries, and those of a user's operations."""
    paths = sorted(VECTORS.glob("standards/*.json"))
    if not paths:
        raise BadFile(f"no known answers in {VECTORS}: reinstall saltpan")
    own = {name: given_answers(each) for name, each in registry.items() if each.provenance}
    return read(paths, registry) | own


def given_answers(operation: Operation) -> list[Case]:
    """The cases in the files that its definition names. Raises BadFile if one has none of them."""
    assert operation.provenance
    registry = Registry(lambda: COMMON, lambda: Family(operation.name, (operation,)))
    renaming, cases = Renaming(operation.provenance.renaming), list[Case]()
    try:
        for path in operation.provenance.vector_files:
            readings = read_files([path], registry, [operation], renaming)
            cases += by_operation(readings)[operation.name]
        renaming.require_used()
    except BadFile as error:
        message = f"the known answers of {operation.name}: {error}"
        if "--map" in message:
            message += '\nIn a definition, --map FIELD=NAME is written map = { FIELD = "NAME" }.'
        raise BadFile(message) from None
    # The files' own ids may repeat, and those of `saltpan vectors` must not.
    return [replace(case, id=f"known-{number}") for number, case in enumerate(cases, 1)]


def read(paths: Iterable[Path], registry: Registry) -> dict[str, list[Case]]:
    found = by_operation(read_file(path, registry) for path in paths)
    return {op: list(cases) for op, cases in found.items()}


def by_operation(readings: Iterable[Reading]) -> Vectors:
    store = Store()
    vectors: defaultdict[str, Spool[Case]] = defaultdict(lambda: Spool(store))
    for reading in readings:
        for op, case in reading.cases():
            vectors[op].append(case, size_of(case))
    return dict(vectors)


def render(registry: Registry, operation: Operation, cases: Iterable[Case], source: str) -> str:
    """A file for vectors/, with the specification's results."""
    vectors = (
        specified(operation, case, result_of(operation.specification, case.inputs))
        for case in cases
    )
    return "".join(native.write(vectors, Style(registry, (operation,), source)))
