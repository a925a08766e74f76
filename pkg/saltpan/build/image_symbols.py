"""Finds in a user's linked image the names that an adapter uses, or says why they are not there."""

import difflib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from saltpan._cache import cached
from saltpan._errors import BuildError
from saltpan.binary import inlining, names
from saltpan.binary.shipped import Shipped, Symbol

# A suffix that only tells apart static names from different files.
_RENAMED = re.compile(r"\.(lto_priv|llvm|__uniq)\.\d+")
# The mark of a static function, in a C++ name.
_STATIC = re.compile(r"^_ZL")
_MOST_NAMED = 3


def _stem(name: str) -> str:
    """What a name has in common with its static namesakes and its clones."""
    return _STATIC.sub("_Z", name.partition(".")[0])


def _is_clone(symbol: Symbol) -> bool:
    return "." in _RENAMED.sub("", symbol.name)


def _keep(name: str) -> str:
    return (
        "Keep it as a function of its own: define it with __attribute__((used, noinline)), and"
        f" link with -Wl,--undefined={name}"
    )


def _some(items: Iterable[str]) -> str:
    listed = sorted(set(items))
    more = f" and {len(listed) - _MOST_NAMED} more" if len(listed) > _MOST_NAMED else ""
    return ", ".join(listed[:_MOST_NAMED]) + more


def _inlined(image: Shipped) -> dict[str, list[int]]:
    """An address within each inlined copy of each function. It is slow to find, and so cached."""

    def make(folder: Path) -> None:
        copies = inlining.copies(image.image.path)
        (folder / "inlined.json").write_text(json.dumps(copies), encoding="utf-8")

    found: dict[str, list[int]] = json.loads(
        cached("inlined.json", [image.sha256, Path(inlining.__file__)], make).read_bytes()
    )
    return found


class Symbols:
    """The names in an image. `file` is what messages call it."""

    def __init__(self, image: Shipped, file: str) -> None:
        self._image, self._file = image, file
        # By their stems.
        self._alike: dict[str, list[Symbol]] = defaultdict(list)
        for symbol in image.symbols:
            self._alike[_stem(symbol.name)].append(symbol)

    def _candidates(self, name: str) -> list[Symbol]:
        alike = self._alike.get(_stem(name), [])
        exact = [each for each in alike if each.name == name]
        if exported := [each for each in exact if not each.local]:
            return exported
        if "." in name:
            return exact
        same = [each for each in alike if not _is_clone(each)]
        if not alike and name.startswith("_Z") and (plain := names.demangled(name)) != name:
            return self._candidates(plain)  # a C function, whose header has no extern "C"
        return list({each.value: each for each in same}.values())

    def has_function(self, name: str) -> bool:
        return any(each.is_code for each in self._candidates(name))

    def find(self, name: str) -> Symbol:
        """Raises BuildError unless the image has just one thing of that name, and no mere clone."""
        found = self._candidates(name)
        if len(found) == 1:
            return found[0]
        if not found:
            raise BuildError(self._why_absent(name))
        places = (
            f"{each.name} at {self._image.image.line_at(each.address) or hex(each.address)}"
            for each in found
        )
        raise BuildError(
            f"{self._file} has {len(found)} static symbols named {names.demangled(name)}"
            f" ({_some(places)}), and saltpan cannot tell which is meant: rename one, or make that"
            " one global"
        )

    def _clones(self, name: str) -> list[str]:
        alike = self._alike.get(_stem(name), [])
        return [e.name for e in alike if e.is_code and _is_clone(e)]

    def _inlined_in(self, name: str) -> set[str]:
        plain, image = names.demangled(name), self._image.image
        hosts = {image.function_at(at) for at in _inlined(self._image).get(plain, [])[:20]}
        return {host for host in hosts if host and host != plain}

    def _why_absent(self, name: str) -> str:
        plain = names.demangled(name)
        if clones := self._clones(name):
            return (
                f"{self._file} has {plain} only as {_some(clones)}, a clone that the compiler"
                f" fitted to its callers, and that may take other arguments. {_keep(name)}"
            )
        if hosts := self._inlined_in(name):
            return (
                f"{self._file} has no function {plain}: it was inlined into {_some(hosts)}."
                f" {_keep(name)}"
            )
        mangled = f"{len(plain.rpartition(':')[2])}{plain.rpartition(':')[2]}"
        if others := [each for each in self._alike if each[:2] == "_Z" and mangled in each]:
            cure = 'set language = "c++"' if plain == name else "declare it as the firmware does"
            return f"{self._file} has no {name}, but has the C++ function {_some(others)}: {cure}"
        close = difflib.get_close_matches(name, self._alike, n=1, cutoff=0.85)
        return (
            f"{self._file} has no {plain}{f' (it has {close[0]})' if close else ''}. If the name is"
            f" right, it was inlined into its callers, or dropped as unused. {_keep(name)}"
        )

    def remarks(self, name: str) -> Iterator[tuple[str, str]]:
        """What a report must say of a function that is called, as subjects and statements."""
        symbol, plain = self.find(name), names.demangled(name)
        copies = [f"inlined in {host}" for host in self._inlined_in(symbol.name)]
        copies += (
            each.name if _is_clone(each) else f"a static one at {each.address:#x}"
            for each in self._alike[_stem(symbol.name)]
            if each.is_code and each.value != symbol.value and ".cold" not in each.name
        )
        if copies:
            yield f"Other copies of {plain}", f"not checked ({_some(copies)})"
        if not self._image.image.line_at(symbol.address):
            yield (
                f"Source lines of {plain}",
                "none, so inlined copies go unnoticed too; -gdwarf-4 adds them and changes no code",
            )
        if symbol.local or _RENAMED.search(symbol.name):
            yield (
                f"Local function {plain}",
                "the compiler may have fitted it to its callers, and it then fails on other"
                " arguments; __attribute__((used)) prevents that",
            )
