"""Reads the file that describes a user's implementation; see docs/reference/manifest.md."""

import glob
import itertools
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from saltpan import _shell
from saltpan._errors import KINDS, BadFile
from saltpan._outputs import protect
from saltpan.arch.parts import PARTS
from saltpan.build.dependencies import predicted_inputs
from saltpan.build.image_chip import adapter_flags
from saltpan.manifest.bindings import read_bindings
from saltpan.manifest.define import with_definitions
from saltpan.manifest.plugins import with_plugins
from saltpan.manifest.table import Table
from saltpan.model.binding import PROMISES
from saltpan.model.implementation import CXX_SUFFIXES, Implementation, Watchdog
from saltpan.model.public import Public
from saltpan.model.registry import Registry

FORMAT = 1
SOURCE_SUFFIXES = (".c", *CXX_SUFFIXES, ".S", ".s", ".o", ".a")
CXX_HEADER_SUFFIXES = (".hpp", ".hh", ".hxx")

_BUILD_KEYS = ("sources", "headers", "include_dirs", "defines", "flags", "prelude")
_OTHER_KEYS = ("format", "name", "language", "targets", "target", "promises", "watchdog")


@dataclass(frozen=True)
class Known:
    """A finding that is reported without failing, for as long as it occurs."""

    target: str
    op: str
    kind: str
    reason: str
    # If there are any, it covers only findings in these functions, or in what they call.
    functions: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        """The message to show once the finding no longer occurs."""
        where = ", in ".join(filter(None, [self.target, " or ".join(self.functions)]))
        what = f"the known {self.kind} finding of {self.op} on {where} ({self.reason})"
        return f"{what} no longer occurs: take it out of the manifest"


@dataclass(frozen=True)
class Manifest:
    path: Path
    name: str
    operations: tuple[str, ...]
    # For each target that it supports.
    code: Mapping[str, Implementation]
    # Whether it lists its targets.
    names_targets: bool
    known: tuple[Known, ...]
    # The registry that it was read with, and the operations that it defines.
    registry: Registry

    def for_target(self, target: str) -> Implementation:
        if target not in self.code:
            raise ValueError(f"{self.path} is only for {', '.join(self.code)}, not for {target}")
        return self.code[target]


def _top(path: Path) -> Table:
    top = Table.read(path)
    if (version := top.get("format", int)) not in (None, FORMAT):
        top.refuse("format", f"{version} is unknown to this saltpan, which reads {FORMAT}")
    if "elf" in top.values:
        top.refuse("elf", "an image is for one chip: put this under its [target.NAME]")
    top.allow_only((*_OTHER_KEYS, *_BUILD_KEYS, "define", "ops", "known", "public"))
    return top


def _extended(registry: Registry, top: Table) -> Registry:
    return with_plugins(with_definitions(registry, top.table("define")), top.table("ops").values)


def registry_for(
    registry: Registry, path: str | os.PathLike[str] | None, names: Iterable[object]
) -> Registry:
    """Adds the operations of a manifest, which need name no code, and any installed one named."""
    if path is not None:
        registry = _extended(registry, _top(Path(path)))
    return with_plugins(registry, names)


def read_manifest(path: Path, registry: Registry) -> Manifest:
    """Runs the Python of any [define] table. Raises BadFile."""
    top = _top(path)
    registry = _extended(registry, top)
    bindings = read_bindings(registry, top.table("ops"), top.words("promises", PROMISES))
    if not bindings:
        top.refuse("ops", 'names no operation: add one, as in x25519 = "dh(out, scalar, point)"')
    name, path = top.get("name", str) or path.stem, Path(os.path.abspath(path))
    empty = Implementation((), (), (), (), (), path, name, bindings=bindings)
    public = tuple(map(_public, top.tables("public")))
    common = _with_additions(replace(empty, watchdog=_watchdog(top), public=public), top)

    additions, named = top.table("target"), top.words("targets", PARTS)
    additions.allow_only(PARTS, "target")
    if "targets" in top.values and not named:
        top.refuse("targets", "is empty: name some, or leave it out for all")
    language, code = top.choice("language", ("c", "c++")), {}
    for target in PARTS:
        additions.table(target).allow_only((*_BUILD_KEYS, "elf"))
        whole = _with_additions(common, additions.table(target))
        if target in (named or PARTS) and "elf" in additions.table(target).values:
            code[target] = _in_image(_finished(whole, language), additions.table(target), target)
        elif target in (named or PARTS) and (
            whole.sources or (whole.headers and not additions.values)
        ):
            code[target] = _finished(whole, language)
        elif target in named:
            top.refuse("sources", f"there are none for {target}")
    protect(path for each in dict.fromkeys(code.values()) for path in predicted_inputs(each))
    if not code:
        top.refuse("sources", "is missing")
    operations = tuple(binding.operation for binding in bindings)
    known = (entry for table in top.tables("known") for entry in _known(table, operations, code))
    return Manifest(top.path, name, operations, code, bool(named), tuple(known), registry)


def _with_additions(code: Implementation, table: Table) -> Implementation:
    assert code.manifest
    folder = code.manifest.parent
    folders = [folder / name for name in table.words("include_dirs")]
    for each in folders:
        if not os.path.isdir(each):
            table.refuse("include_dirs", f"there is no folder {each}")
    for define in table.words("defines"):
        if not re.match(r"[A-Za-z_]\w*($|[=(])", define):
            table.refuse("defines", f"{define!r} is not of the form NAME or NAME=VALUE")
    for header in table.words("headers"):
        if re.search(r'["<>\n]', header):
            table.refuse("headers", f"{header!r} must be a bare file name")
    try:
        flags = [word for flag in table.words("flags") for word in _shell.split(flag)]
    except ValueError as error:
        table.refuse("flags", str(error))
    return replace(
        code,
        sources=tuple(dict.fromkeys([*code.sources, *_sources(table, folder)])),
        headers=(*code.headers, *table.words("headers")),
        include_folders=(*code.include_folders, *folders),
        flags=(
            *code.flags,
            *(f"-D{define}" for define in table.words("defines")),
            *(_anchored(flag, folder) for flag in flags),
        ),
        prelude="\n".join(filter(None, [code.prelude, table.get("prelude", str)])),
    )


def _anchored(flag: str, folder: Path) -> str:
    """Makes the flag's path absolute, since the compiler runs in another folder."""
    found = re.fullmatch(r"(-I|-L|@)(.+)", flag)
    return f"{found[1]}{folder / found[2]}" if found else flag


def _sources(table: Table, folder: Path) -> list[Path]:
    paths = []
    for name in table.words("sources"):
        found = (
            [name] if os.path.exists(folder / name) else sorted(glob.glob(name, root_dir=folder))
        )
        if not found:
            table.refuse("sources", f"there is no file {folder / name}")
        for path in (folder / each for each in found):
            if path.suffix not in SOURCE_SUFFIXES or not os.path.isfile(path):
                table.refuse("sources", f"{path} is not a file in {' '.join(SOURCE_SUFFIXES)}")
            paths.append(Path(os.path.abspath(path)))
    protect(paths)
    return paths


def _finished(code: Implementation, language: str | None) -> Implementation:
    assert code.manifest
    folders = [*code.include_folders, code.manifest.parent, *(s.parent for s in code.sources)]
    suffixes = {Path(name).suffix for name in (*map(str, code.sources), *code.headers)}
    looks_like_cxx = not suffixes.isdisjoint(CXX_SUFFIXES + CXX_HEADER_SUFFIXES)
    cxx = language == "c++" if language else looks_like_cxx
    return replace(code, include_folders=tuple(dict.fromkeys(folders)), cxx=cxx)


def _in_image(code: Implementation, table: Table, target: str) -> Implementation:
    """The target's linked image takes the place of the sources that the other targets share."""
    assert code.manifest
    if "sources" in table.values:
        table.refuse("sources", "cannot be added to a linked image: give either these or `elf`")
    path = Path(os.path.abspath(code.manifest.parent / table.require("elf", str)))
    if not os.path.exists(path):
        table.refuse("elf", f"there is no file {path}: build the firmware first")
    try:
        implied = adapter_flags(path, PARTS[target], code.flags)
    except BadFile as error:
        table.refuse("elf", str(error))
    return replace(code, sources=(), elf=path, elf_flags=implied, flags=(*implied, *code.flags))


def _watchdog(top: Table) -> Watchdog | None:
    if "watchdog" not in top.values:
        return None
    table = top.table("watchdog")
    table.allow_only(("function", "cycles"))
    if (cycles := table.require("cycles", int)) < 1:
        table.refuse("cycles", "must be at least 1")
    return Watchdog(table.require("function", str), cycles)


def _public(table: Table) -> Public:
    table.allow_only(("function", "line", "reason"))
    function, line = table.get("function", str), table.get("line", str)
    if not function and not line:
        table.refuse("function", "is missing: name a function or a line")
    if line:
        found = re.fullmatch(r"(?:.*[/\\])?([^/\\]+):\s*0*([0-9]+)", line.strip())
        if not found:
            table.refuse("line", f'must be of the form "file.c:123", not {line!r}')
        line = f"{found[1]}:{found[2]}"
    name = function.strip() if function else None
    return Public(name, line or None, table.require("reason", str))


def _known(table: Table, operations: tuple[str, ...], targets: Mapping[str, object]) -> list[Known]:
    table.allow_only(("target", "op", "kind", "function", "reason"))
    choices = {"target": targets, "op": operations, "kind": KINDS}
    lists = [
        table.words(key, among) or table.refuse(key, "is missing") for key, among in choices.items()
    ]
    reason = table.require("reason", str)
    functions = [name.strip() for name in table.words("function")]
    if "function" in table.values and not functions:
        table.refuse("function", "is empty: name some, or leave it out for all")
    return [
        Known(target, op, kind, reason, tuple(functions))
        for target, op, kind in itertools.product(*lists)
    ]
