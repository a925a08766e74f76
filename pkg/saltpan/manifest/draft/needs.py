"""Chooses the sources and headers that some calls need, as a linker would from an archive."""

from collections.abc import Collection, Iterable
from pathlib import Path

from saltpan.manifest.draft.source import Source
from saltpan.manifest.draft.tree import ASSEMBLY, BINARIES, HEADERS, Tree, Unit, distance


def _declares(source: Source, name: str) -> bool:
    places = (source.declared, source.bodies, source.types)
    return any(name in place for place in places)


def _through_headers(unit: Unit, names: Iterable[str]) -> set[str]:
    """Returns the names, and those in the macros and inline functions that they lead to."""
    reached = set(waiting := list(names))
    for name in waiting:
        for source in (each for each in unit.files.values() if name in each.bodies):
            waiting += (new := source.uses(name) - reached)
            reached |= new
    return reached


class Needs:
    def __init__(self, tree: Tree, supplied: Collection[str] = ()) -> None:
        """`supplied` are the functions that the adapter defines, so that no source need."""
        self._tree, self._supplied = tree, supplied
        self.sources: list[Path] = []
        self.headers: list[Path] = []
        # For a source that was chosen, the others that could have taken its place.
        self.rivals: dict[Path, list[Path]] = {}
        self._unfollowed: list[Path] = []
        self._exported: set[str] = set()

    def definer(self, name: str, user: Path | None = None) -> Path | None:
        """Returns the best of the files that define a name, for a use in the file `user`."""

        def rank(path: Path) -> tuple[int, ...]:
            return (
                path not in self.sources,
                path in self._tree.programs,
                path not in self._tree.named,
                self.clashes(path),
                path.suffix in BINARIES,
                path.suffix in ASSEMBLY,
                distance(path, user) if user else len(path.parts),
                len(path.name),
            )

        return min(self._tree.definers(name), key=rank, default=None)

    def clashes(self, path: Path) -> bool:
        """Whether a file defines a symbol that a chosen source does."""
        return path.suffix not in BINARIES and bool(self._exported & self._tree.exported(path))

    def header(self, name: str) -> Path | None:
        """Returns the header that declares a name: by preference, one that its source includes."""
        tree, definer = self._tree, self.definer(name)

        def declares(path: Path) -> bool:
            unit = tree.unit(path)
            sources = unit.files.values() if path in tree.named else [tree.source(path)]
            return any(_declares(each, name) for each in sources)

        near = [definer] if definer else self.sources
        included = [file for path in near for file in tree.unit(path).files]
        beside = [path.with_suffix(".h") for path in near if path.with_suffix(".h").is_file()]
        named = sorted(tree.named, key=lambda path: len(tree.unit(path).files))
        candidates = dict.fromkeys([*named, *included, *beside, *tree.headers])
        return next((p for p in candidates if p.suffix in HEADERS and declares(p)), None)

    def add_name(self, name: str) -> None:
        """Adds what the adapter needs in order to use a function, a variable, a type or a macro."""
        if name in self._supplied:
            return
        self._link(name, None)
        if header := self.header(name):
            if header not in self.headers:
                self.headers.append(header)
            self._link_all(header, [name])
        self._follow()

    def add_source(self, path: Path) -> None:
        self._choose(path)
        self._follow()

    def _choose(self, path: Path) -> None:
        if path not in self.sources:
            self.sources.append(path)
            self._unfollowed.append(path)
            self._exported |= self._tree.exported(path)

    def _follow(self) -> None:
        while self._unfollowed:
            path = self._unfollowed.pop()
            code = self._tree.unit(path).files.items()
            self._link_all(path, (n for p, s in code if p.suffix not in HEADERS for n in s.bodies))

    def _link_all(self, user: Path, names: Iterable[str]) -> None:
        if len(self.sources) == len(self._tree.sources):
            return
        unit = self._tree.unit(user)
        declared = {unit.symbol(n) for source in unit.files.values() for n in source.declared}
        static = {name for source in unit.files.values() for name in source.static}
        if user.suffix in ASSEMBLY:
            used = {word for source in unit.files.values() for word in source.uses("")}
            used.intersection_update(self._tree.defined)
        else:
            # Leaving out what the tree does not declare leaves out locals and the C library.
            used = _through_headers(unit, names) & (declared - static)
        for name in sorted(used):
            self._link(name, user)

    def _link(self, name: str, user: Path | None) -> None:
        if name in self._exported or name in self._supplied:
            return
        path = self.definer(name, user) or self._defined_by_macro(name, user)
        if path and path.suffix not in HEADERS and path not in self.sources:
            if others := [each for each in self._tree.definers(name) if each != path]:
                self.rivals[path] = others
            self._choose(path)

    def _defined_by_macro(self, name: str, user: Path | None) -> Path | None:
        """Returns a source that has the name outside any function, or else its header's source."""
        if not user or user.suffix in ASSEMBLY:
            return None
        tree = self._tree
        stems = {p.stem for p, source in tree.unit(user).files.items() if name in source.declared}
        others = [p for p in tree.sources if p not in self.sources and not self.clashes(p)]
        mentions = (path for path in others if name in tree.source(path).uses(""))
        return next(mentions, None) or next((path for path in others if path.stem in stems), None)
