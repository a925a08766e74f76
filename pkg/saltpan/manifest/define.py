"""The [define] tables of a manifest: the user's own operations."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from saltpan._outputs import protect
from saltpan.catalog.defined import Unfit, defined_operation
from saltpan.manifest.define_signature import alike, read_signature, require_name
from saltpan.manifest.reference import Guarded, run_file, users_code, why_not_callable
from saltpan.manifest.table import Table
from saltpan.model.definition import Provenance
from saltpan.model.family import Family
from saltpan.model.operation import Operation
from saltpan.model.registry import Registry

_FUNCTIONS = ("spec", "valid")
_KEYS = (*_FUNCTIONS, "inputs", "result", "rejects", "slow", "vectors", "map")
_LARGEST_SOURCE = 1 << 24

# Given a definition and one of its keys, returns that function's name for reports, and itself.
Finder = Callable[[Table, str], tuple[str, Any]]


def require_new(tables: Table, name: str, registry: Registry) -> None:
    require_name(tables, name)
    if taken := next((other for other in registry if alike(other, name)), None):
        tables.refuse(name, f"saltpan already has an operation named {taken}: choose another name")


def _provenance(table: Table, reference: str) -> Provenance:
    files = [table.path.absolute().parent / name for name in table.words("vectors")]
    for path in files:
        if not os.path.isfile(path):
            table.refuse("vectors", f"there is no file {path}")
    protect(files)
    renaming = table.table("map")
    if renaming.values and not files:
        table.refuse("map", "renames the fields of `vectors`, which is missing")
    pairs = tuple((name, renaming.require(name, str)) for name in renaming.values)
    return Provenance(reference, tuple(files), pairs)


def read_operation(tables: Table, name: str, find: Finder) -> Operation:
    """Raises BadFile."""
    table = tables.table(name)
    table.allow_only(_KEYS)
    signature = read_signature(table)

    def guarded(key: str) -> tuple[str, Guarded]:
        label, function = find(table, key)
        if objection := why_not_callable(function, signature):
            table.refuse(key, f"{label} {objection}")
        return label, Guarded(function, signature, f"{table.place(key)}: {label}")

    label, reference = guarded("spec")
    valid = guarded("valid")[1].made_valid if "valid" in table.values else None
    traits = (bool(table.get(key, bool)) for key in ("rejects", "slow"))
    try:
        return defined_operation(
            name, signature, reference.result, _provenance(table, label), valid, *traits
        )
    except Unfit as error:
        table.refuse(error.key, str(error))


def _location(table: Table, key: str) -> tuple[Path, str]:
    file, _, function = table.require(key, str).rpartition(":")
    if not file.strip().lower().endswith(".py") or not function.strip().isidentifier():
        table.refuse(key, 'must name a file and a function in it, as in "reference.py:encrypt"')
    return table.path.absolute().parent / file.strip(), function.strip()


def _source(table: Table, key: str, path: Path) -> bytes:
    if not os.path.isfile(path):
        table.refuse(key, f"there is no file {path}")
    protect([path])
    try:
        with path.open("rb") as file:
            source = file.read(_LARGEST_SOURCE + 1)
    except OSError as error:
        table.refuse(key, f"{path}: {error.strerror}")
    if len(source) > _LARGEST_SOURCE:
        table.refuse(key, f"{path} is larger than {_LARGEST_SOURCE:,} bytes")
    return source


def _load(tables: Table, sources: dict[Path, bytes]) -> Family:
    """A worker process gets the sources as they were read, in case they are edited meanwhile."""
    run = functools.cache(run_file)

    def find(table: Table, key: str) -> tuple[str, Any]:
        path, name = _location(table, key)
        with users_code(lambda cause: table.refuse(key, f"{path.name} {cause}")):
            module = run(path, sources[path])
        if name not in vars(module):
            table.refuse(key, f"{path.name} has no function {name}")
        return f"{path.name}:{name}", vars(module)[name]

    return Family("defined", tuple(read_operation(tables, name, find) for name in tables.values))


def with_definitions(registry: Registry, tables: Table) -> Registry:
    """The registry with the operations of a manifest's [define] tables. This runs their Python."""
    sources = {}
    for name in tables.values:
        require_new(tables, name, registry)
        if twin := next((n for n in tables.values if n != name and alike(n, name)), None):
            tables.refuse(name, f"a vector file could not tell it from {twin}: choose another name")
        table = tables.table(name)
        for key in (key for key in _FUNCTIONS if key in table.values):
            path, _ = _location(table, key)
            sources[path] = _source(table, key, path)
    if not tables.values:
        return registry
    return registry.extended(functools.partial(_load, tables, sources))
