"""The files under some folders: which of them define a name, and which they include."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from saltpan._errors import BadFile
from saltpan._outputs import protect
from saltpan._text import decode
from saltpan.build.objects import STANDARD_HEADERS
from saltpan.manifest import CXX_HEADER_SUFFIXES, SOURCE_SUFFIXES
from saltpan.manifest.draft.source import Source, read_assembly, read_binary, read_c

HEADERS, ASSEMBLY, BINARIES = (".h", *CXX_HEADER_SUFFIXES), (".S", ".s"), (".o", ".a")
MOST_FILES = 10_000
MOST_BYTES = 16 << 20

_SUFFIXES = (*SOURCE_SUFFIXES, *HEADERS)
_ASIDE = r"(unit)?test(s|ing)?|bench(marks?)?|examples?|samples?|demos?|fuzz(ers?|ing)?"
# The name of a folder, or of a file without its suffix, that is no part of a library.
_NOT_LIBRARY = re.compile(rf"(?i)\..*|test.*|(.*[-_.])?({_ASIDE})([-_.].*)?")
# What a compiler or its headers may define.
_PREDEFINED = re.compile(r"_.*|.*_(MAX|MIN|BIT|ENDIAN|ORDER)|unix|linux|i386|mips|AVR|MSP430")


@dataclass
class Unit:
    """A file, with all that it includes."""

    files: dict[Path, Source] = field(default_factory=dict)
    # Where the compiler must search, and the quoted names that are nowhere.
    folders: set[Path] = field(default_factory=set)
    missing: set[str] = field(default_factory=set)
    macros: dict[str, str] = field(default_factory=dict)

    def symbol(self, name: str) -> str:
        """Returns the name that macros replace this one with in the end."""
        names = [name]
        while (value := self.macros.get(names[-1], "")).isidentifier() and value not in names:
            names.append(value)
        return names[-1]

    @cached_property
    def exported(self) -> set[str]:
        return {self.symbol(name) for source in self.files.values() for name in source.exported}


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _NOT_LIBRARY.fullmatch(name))
        paths = [Path(parent, name) for name in sorted(names)]
        stems = {path.stem for path in paths if path.suffix not in (*BINARIES, *HEADERS)}
        for path in paths:
            left_by_a_build = path.suffix in BINARIES and (
                path.parent != folder or path.stem in stems
            )
            if path.suffix in _SUFFIXES and not left_by_a_build and os.path.isfile(path):
                yield path


def _read(path: Path) -> bytes:
    protect([path])
    try:
        if path.suffix in BINARIES:
            return path.read_bytes()
        if path.stat().st_size > MOST_BYTES:
            raise BadFile(f"{path}: init reads sources of at most {MOST_BYTES >> 20} MB")
        data = path.read_bytes()
    except OSError as error:
        raise BadFile(f"{path}: {error.strerror}") from None
    # Only UTF-16 and UTF-32 need decoding: other encodings differ in comments and strings alone.
    data = decode(data, path).encode(errors="replace") if b"\0" in data else data
    return re.sub(rb"\r\n?", b"\n", data.removeprefix(codecs.BOM_UTF8)) + b"\n"


def distance(path: Path, other: Path) -> int:
    """Returns the number of steps from one file's folder to the other's."""
    return len(set(path.parents) ^ set(other.parents))


class Tree:
    def __init__(self, paths: Sequence[Path]) -> None:
        """Raises BadFile."""
        self.named: list[Path] = []
        files: dict[Path, None] = {}
        for given in paths:
            if not os.path.exists(given):
                raise BadFile(f"{given}: no such file")
            path, found = Path(os.path.abspath(given)), False
            if path.is_file() and path.suffix in _SUFFIXES:
                self.named.append(path)
            for file in [path] if path in self.named else _walk(path):
                files[file], found = None, True
                if len(files) > MOST_FILES:
                    cause = f"more than {MOST_FILES:,} source files"
                    raise BadFile(f"{given}: {cause}: name the folders that hold the cryptography")
            if not found:
                suffixes = " ".join(_SUFFIXES)
                raise BadFile(f"{given}: expected a file in {suffixes}, or a folder with some")
        self._by_name: dict[str, list[Path]] = {}
        for path in files:
            self._by_name.setdefault(path.name, []).append(path)
        self._sources: dict[Path, Source] = {}
        self._units: dict[Path, Unit] = {}
        self._places: dict[tuple[str, bool, Path], tuple[Path, Path] | None] = {}
        self._may_include: dict[Path, list[Path]] = {}
        self._folders = list(dict.fromkeys(path.parent for path in self.named))
        library = [p for p in files if p in self.named or not _NOT_LIBRARY.fullmatch(p.stem)]
        real = {path.resolve() for path in library if not path.is_symlink()}
        library = [path for path in library if not (path.is_symlink() and path.resolve() in real)]
        self._macros = self._defined_macros(library)
        self.headers = [path for path in library if path.suffix in HEADERS]
        sources = [path for path in library if path.suffix not in HEADERS]
        self.programs = {path for path in sources if "main" in self.exported(path)}
        self.sources = self._compiled_alone(sources)
        self._definers: dict[str, list[Path]] = {}
        for path in (*self.sources, *self.headers):
            for name in self._offered(path):
                self._definers.setdefault(name, []).append(path)

    def _defined_macros(self, files: list[Path]) -> set[str]:
        """Returns the macros that any of the files may define. No #if is settled before this."""
        macros, seen = set[str](), set(files)
        waiting = [path for path in files if path.suffix not in BINARIES]
        for path in waiting:
            text = _read(path).decode(errors="replace")
            macros.update(re.findall(r"#[ \t]*define[ \t]+(\w+)", text))
            for name in re.findall(r'#[ \t]*include[ \t]*["<]([^">\n\0]+)', text):
                if (place := self._find(name, False, path)) and place[1] != path:
                    self._may_include.setdefault(path, []).append(place[1])
                    if place[1] not in seen:
                        seen.add(place[1])
                        waiting.append(place[1])
        return macros

    def _is_defined(self, macro: str) -> bool | None:
        return None if macro in self._macros or _PREDEFINED.fullmatch(macro) else False

    def _compiled_alone(self, sources: list[Path]) -> list[Path]:
        """Leaves out programs, and files that another includes, unless they were named."""
        library = [path for path in sources if path not in self.programs and self.exported(path)]
        parts = {part for path in library for part in list(self.unit(path).files)[1:]}
        # One that is included only under some condition is a variant for another build.
        parts.update(part for path in library for part in self._may_include.get(path, ()))
        aside = (parts | self.programs) - set(self.named)
        return [path for path in sources if path not in aside]

    def source(self, path: Path) -> Source:
        if path not in self._sources:
            data = _read(path)
            if path.suffix in BINARIES:
                self._sources[path] = read_binary(data)
            elif path.suffix in ASSEMBLY:
                self._sources[path] = read_assembly(data)
            else:
                self._sources[path] = read_c(data, self._is_defined)
        return self._sources[path]

    def _find(self, name: str, angled: bool, includer: Path) -> tuple[Path, Path] | None:
        """Returns the folder in which an included name is found, and the file."""
        key = name, angled, includer.parent
        if key not in self._places:
            parts = Path(name).parts
            alike = [
                p for p in self._by_name.get(Path(name).name, ()) if p.parts[-len(parts) :] == parts
            ]
            alike.sort(key=lambda path: distance(path, includer))
            folders = [includer.parent, *(p.parents[len(parts) - 1] for p in alike), *self._folders]
            if angled and name in STANDARD_HEADERS:
                folders = []
            found = next((each for each in folders if os.path.isfile(each / name)), None)
            self._places[key] = (found, Path(os.path.normpath(found / name))) if found else None
        return self._places[key]

    def unit(self, path: Path) -> Unit:
        if path not in self._units:
            unit, waiting = Unit(), [path]
            for file in waiting:
                unit.files[file] = source = self.source(file)
                unit.macros |= source.macros
                for name, angled in source.includes:
                    if not (place := self._find(name, angled, file)):
                        if not angled and name not in STANDARD_HEADERS:
                            unit.missing.add(name)
                        continue
                    if angled or place[0] != file.parent:
                        unit.folders.add(place[0])
                    if place[1] not in waiting:
                        waiting.append(place[1])
            self._units[path] = unit
        return self._units[path]

    def exported(self, path: Path) -> set[str]:
        """Returns the symbols that compiling a file defines."""
        return self.unit(path).exported

    def _offered(self, path: Path) -> set[str]:
        """Returns what a source exports, or a header defines in line, under each of its names."""
        unit, symbols = self.unit(path), self.exported(path)
        if path.suffix in HEADERS:
            included = unit.files.values() if path in self.named else [self.source(path)]
            inline = ((each.static | each.exported) & each.functions.keys() for each in included)
            symbols = set().union(*inline)
        return symbols | {name for name in unit.macros if unit.symbol(name) in symbols}

    def definers(self, name: str) -> list[Path]:
        """Returns the sources that define a name, or failing those, the headers."""
        found = self._definers.get(name, [])
        return [path for path in found if path.suffix not in HEADERS] or found

    @property
    def defined(self) -> Iterable[str]:
        return self._definers.keys()
