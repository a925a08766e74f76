"""Operations that other packages register.

An entry point has the name of its operation. So a package is imported only when that name is used,
and the installed packages are searched only for a name that the registry lacks.
"""

import dataclasses
import functools
import importlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from saltpan._errors import BadFile
from saltpan.manifest.define import read_operation, require_new
from saltpan.manifest.reference import users_code
from saltpan.manifest.table import Table
from saltpan.model.definition import Definition
from saltpan.model.family import Family
from saltpan.model.registry import Registry

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "saltpan.operations"


def installed() -> dict[str, list["EntryPoint"]]:
    """The entry points, by the name of their operation. This imports none of them."""
    from importlib.metadata import entry_points

    def refuse(cause: str) -> NoReturn:
        raise BadFile(f"an installed package has damaged entry points: reading them {cause}")

    found: dict[str, list[EntryPoint]] = {}
    with users_code(refuse):
        for entry in entry_points(group=GROUP):
            found.setdefault(entry.name.lower(), []).append(entry)
    return found


def package_of(entry: "EntryPoint") -> str:
    return f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value


def _as_in_toml(value: object) -> object:
    if isinstance(value, Mapping):
        return {str(key): _as_in_toml(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_in_toml, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _load(name: str) -> Family:
    entry, *others = installed()[name]
    if others:
        packages = " and ".join(sorted(map(package_of, (entry, *others))))
        raise BadFile(f"{packages} each register an operation named {name}: uninstall one")

    def refuse(cause: str) -> NoReturn:
        plugin = f"the operation {name} of the package {package_of(entry)}"
        raise BadFile(f"{plugin} cannot be loaded: {entry.value} {cause}") from None

    with users_code(refuse):
        definition = entry.load()
        file = importlib.import_module(entry.module).__file__
    if not isinstance(definition, Definition):
        refuse(f"must be a saltpan.Definition, not a {type(definition).__name__}")
    given = {
        field.name: getattr(definition, field.name) for field in dataclasses.fields(Definition)
    }
    values = {key: _as_in_toml(value) for key, value in given.items() if value is not None}

    def find(table: Table, key: str) -> tuple[str, Any]:
        return f"{entry.value} of {package_of(entry)}", given[key]

    tables = Table(Path(file or entry.module), {name: values})
    return Family(name, (read_operation(tables, name, find),))


def with_plugin(registry: Registry, name: str) -> Registry:
    """The registry with that installed operation. Raises BadFile."""
    require_new(Table(Path(package_of(installed()[name][0])), {}), name, registry)
    return registry.extended(functools.partial(_load, name))


def with_plugins(registry: Registry, names: Iterable[object]) -> Registry:
    """The registry with those of the named operations that it lacks and a package has."""
    lacking = dict.fromkeys(n for n in names if isinstance(n, str) and n not in registry)
    for name in [name for name in lacking if name in installed()]:
        registry = with_plugin(registry, name)
    return registry
