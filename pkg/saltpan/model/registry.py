"""The set of operations that a run knows. It is passed to whatever needs to look one up."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from saltpan.model.family import Family
from saltpan.model.file_layouts import FileLayout
from saltpan.model.operation import Operation

L = TypeVar("L", bound=FileLayout)

# Makes a family. An operation holds functions that cannot be pickled, so a registry is sent to
# another process as its loaders. For that, each must be a module's function, or a partial of one.
Loader = Callable[[], Family]


class Registry(Mapping[str, Operation]):
    """Operations by name: the public ones in the order of their families, then the kernels.

    It never changes, and is equal only to itself.
    """

    def __init__(self, *loaders: Loader, loaded: tuple[Family, ...] = ()) -> None:
        """`loaded` is what the first loaders gave. Raises ValueError if two names are the same."""
        self._loaders = loaders
        self.families = (*loaded, *(load() for load in loaders[len(loaded) :]))
        self._family_of: dict[str, Family] = {}
        operations = []
        for family in self.families:
            for operation in family.operations:
                if operation.name in self._family_of:
                    raise ValueError(f"there is already an operation named {operation.name!r}")
                self._family_of[operation.name] = family
                operations.append(operation)
        operations.sort(key=lambda operation: operation.kernel)
        self._operations = {operation.name: operation for operation in operations}

    def extended(self, loader: Loader) -> "Registry":
        """Returns a registry that has one more family."""
        return Registry(*self._loaders, loader, loaded=self.families)

    def __getitem__(self, name: str) -> Operation:
        return self._operations[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._operations)

    def __len__(self) -> int:
        return len(self._operations)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __reduce__(self) -> tuple[type["Registry"], tuple[Loader, ...]]:
        return Registry, self._loaders

    def find(self, name: str) -> Operation:
        """Looks up a name that a user gave. Raises TypeError or ValueError."""
        if not isinstance(name, str):
            raise TypeError(f"an operation's name is a string, not {type(name).__name__}")
        if name not in self:
            raise ValueError(f"no operation is named {name!r}; choose from {', '.join(self)}")
        return self[name]

    def family_of(self, name: str) -> Family:
        return self._family_of[name]

    @property
    def public(self) -> list[str]:
        return [name for name, operation in self.items() if not operation.kernel]

    @property
    def kernels(self) -> list[str]:
        return [name for name, operation in self.items() if operation.kernel]

    @property
    def nacl(self) -> list[str]:
        """The operations that NaCl has too."""
        return [name for name in self if name in self.family_of(name).nacl]

    @functools.cached_property
    def field_names(self) -> dict[str, list[str]]:
        """For each name of an input or a result, what vector files may call it."""
        merged: dict[str, list[str]] = {}
        for family in self.families:
            for name, others in family.field_names.items():
                merged.setdefault(name, []).extend(others.split())
        return merged

    def file_layouts(self, kind: type[L]) -> list[L]:
        layouts = (layout for family in self.families for layout in family.file_layouts)
        return [layout for layout in layouts if isinstance(layout, kind)]
