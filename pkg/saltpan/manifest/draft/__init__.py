"""Writes a first manifest for some source files."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from saltpan._outputs import protect
from saltpan.arch.parts import PARTS
from saltpan.build.adapter import RANDOM_SOURCES
from saltpan.build.dependencies import predicted_inputs
from saltpan.manifest import FORMAT
from saltpan.manifest.draft import text
from saltpan.manifest.draft.guess import Guesser, plain_prototype, words_of
from saltpan.manifest.draft.needs import Needs
from saltpan.manifest.draft.source import Function, names_in, read_c
from saltpan.manifest.draft.text import Entry
from saltpan.manifest.draft.tree import BINARIES, HEADERS, Tree
from saltpan.model.family import InitRecipe
from saltpan.model.implementation import Implementation
from saltpan.model.registry import Registry

_C_KEYS = ("prepare", "call", "body", "state", "init", "update", "final")
_GIVEN_TO_ADAPTERS = {"memcpy", "memmove", "memset"}


@dataclass(frozen=True)
class Draft:
    text: str
    # The function found for each operation, and the operations for which that is a guess.
    functions: dict[str, str]
    guessed: list[str]
    # The functions that nothing declares, and the included files that were not found.
    undeclared: list[str]
    missing: list[str]


def _c_of(keys: Mapping[str, object]) -> str:
    return ";\n".join(str(keys[key]) for key in _C_KEYS if key in keys)


def _recognised(tree: Tree, registry: Registry) -> Iterator[tuple[InitRecipe, Entry]]:
    """Yields, for each operation, the first recipe all of whose functions the tree defines."""

    def fitting(operation: str) -> Iterator[tuple[InitRecipe, Entry]]:
        for recipe in registry.family_of(operation).recipes:
            if recipe.operation != operation or tree.definers(recipe.unless):
                continue
            for function in filter(tree.definers, recipe.functions):
                keys = {
                    key: value.replace("FUNCTION", function) if isinstance(value, str) else value
                    for key, value in recipe.entry.items()
                }
                if all(map(tree.definers, names_in(_c_of(keys))[1] - _GIVEN_TO_ADAPTERS)):
                    yield recipe, Entry(function, keys, recipe.comment)

    return filter(None, (next(fitting(operation), None) for operation in registry.public))


def _prototype(tree: Tree, needs: Needs, name: str) -> Function | None:
    """Returns a function's prototype in plain types, with its parameters' names if any has them."""
    found = []
    for path in filter(None, (needs.header(name), needs.definer(name))):
        unit = tree.unit(path)
        types = {alias: t for source in unit.files.values() for alias, t in source.types.items()}
        functions = (source.functions.get(name) for source in unit.files.values())
        found += [plain_prototype(f, types, unit.macros) for f in functions if f]
    return max(found, key=lambda f: all(p.name for p in f.parameters), default=None)


def _guessed(
    tree: Tree, needs: Needs, registry: Registry, known: Mapping[str, Entry]
) -> Iterator[tuple[str, Entry]]:
    """Leaves alone the rest of a library that was recognised: its files, and its prefix."""
    prefixes = {words_of(entry.function)[0] for entry in known.values()}
    taken = {file for path in (*needs.sources, *needs.headers) for file in tree.unit(path).files}
    names = [
        name
        for name in sorted(tree.defined)
        if words_of(name)[0] not in prefixes and taken.isdisjoint(tree.definers(name))
    ]
    for operation in registry.public:
        if operation in known:
            continue
        guesser = Guesser(registry[operation], registry.family_of(operation))
        prototypes = (_prototype(tree, needs, name) for name in names if guesser.suits(name))
        if guess := guesser.best(list(filter(None, prototypes))):
            function = guess.functions[0].name
            # Only a header can give the adapter a context's type.
            if "state" not in guess.entry or needs.header(guess.functions[-1].name):
                doubts = f" Check {', and '.join(guess.doubts)}." if guess.doubts else ""
                remark = f"GUESS, from the prototype of {function}.{doubts}"
                yield operation, Entry(function, guess.entry, remark)


def _add_needs(needs: Needs, registry: Registry, entries: Mapping[str, Entry]) -> None:
    for operation, entry in entries.items():
        names, called = names_in(_c_of(entry.keys))
        buffers = ["out", "scratch", *(item.name for item in registry[operation].inputs)]
        own = {"state", "status", *buffers, *(f"{name}_len" for name in buffers)}
        # What is called comes first, so that a type or a constant is from the same library.
        for name in sorted(names, key=lambda name: name not in called):
            if name not in own | _GIVEN_TO_ADAPTERS:
                needs.add_name(name)


def _declaration(function: Function) -> str:
    types = ("void *" if p.pointer else p.type for p in function.parameters)
    return f"{function.result} {function.name}({', '.join(types)});\n"


def _targets(recipes: Iterable[InitRecipe]) -> list[str]:
    if not any(recipe.needs_32_bits for recipe in recipes):
        return ['# targets = ["avr", "cortex-m0", "msp430"]   # by default, all']
    wide = [name for name, part in PARTS.items() if part.family.int_bits >= 32]
    return ["# This library is not written for a 16-bit int.", *text.pairs({"targets": wide})]


def draft(paths: Sequence[Path], folder: Path, name: str | None, registry: Registry) -> Draft:
    """Returns a manifest for these files and folders, with its paths relative to `folder`."""

    def relative(files: Iterable[Path]) -> list[str]:
        return [Path(os.path.relpath(path, folder)).as_posix() for path in files]

    tree = Tree(paths)
    recognised = list(_recognised(tree, registry))
    entries = {recipe.operation: entry for recipe, entry in recognised}
    prelude = "".join(dict.fromkeys(recipe.prelude for recipe, _ in recognised))
    own = read_c(prelude.encode(), lambda _: None)
    supplied = own.exported | own.static
    if any("random" in entry.keys for entry in entries.values()):
        supplied |= RANDOM_SOURCES.keys()

    needs = Needs(tree, supplied)
    _add_needs(needs, registry, entries)
    guesses = dict(_guessed(tree, needs, registry, entries))
    _add_needs(needs, registry, guesses)
    entries |= guesses
    # A file that was named is kept. With no call to go by, so is all else that can link together.
    only_binaries = all(path.suffix in BINARIES for path in tree.sources)
    for path in tree.sources:
        spare = (only_binaries or not entries) and not needs.clashes(path)
        if (path in tree.named or spare) and not (entries and path in tree.programs):
            needs.add_source(path)
    sources, headers = [path for path in tree.sources if path in needs.sources], needs.headers
    if not entries:
        beside = filter(Path.is_file, (path.with_suffix(".h") for path in sources))
        headers = [*dict.fromkeys([*(p for p in tree.named if p.suffix in HEADERS), *beside])]
    units = [tree.unit(path) for path in (*sources, *headers)]
    folders = {each for unit in units for each in unit.folders}
    protect(predicted_inputs(Implementation((*sources, *headers), (), (), tuple(folders))))

    called = {name for entry in entries.values() for name in names_in(_c_of(entry.keys))[1]}
    bare = [name for name in sorted(called - _GIVEN_TO_ADAPTERS) if not needs.header(name)]
    prototypes = {name: _prototype(tree, needs, name) for name in bare}
    prelude += "".join(map(_declaration, filter(None, prototypes.values())))

    first = Path(os.path.abspath(paths[0]))
    top: dict[str, object] = {"format": FORMAT, "name": name or first.stem or "code"}
    top |= {"sources": relative(sources), "headers": relative(headers)}
    if others := folders - {path.parent for path in sources}:
        top["include_dirs"] = sorted(relative(others))
    lines = text.pairs(top | ({"prelude": prelude} if prelude else {}))
    for path, rivals in needs.rivals.items():
        if left_out := relative(each for each in rivals if each not in sources):
            lines += text.comment(f"GUESS: {relative([path])[0]}, not {' or '.join(left_out)}.")
    lines += [*_targets(recipe for recipe, _ in recognised), "", *text.ops(entries)]
    return Draft(
        "\n".join(lines) + "\n",
        {operation: entry.function for operation, entry in entries.items()},
        list(guesses),
        [name for name, prototype in prototypes.items() if not prototype],
        sorted({name for unit in units for name in unit.missing}),
    )
