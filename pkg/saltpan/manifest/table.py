"""A TOML table whose every complaint names the file, the key and the cause."""

import difflib
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any, NoReturn, Self, TypeVar

from saltpan._errors import BadFile
from saltpan._outputs import protect
from saltpan._text import decode

T = TypeVar("T")

_LARGEST_FILE = 1 << 20
_KINDS = {
    str: "a string",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


def _choices(word: str, choices: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower(), choices, 1)
    return (f"did you mean {close[0]!r}? " if close else "") + f"choose from {', '.join(choices)}"


class Table:
    def __init__(self, path: Path, values: dict[str, Any], prefix: str = "") -> None:
        self.path = path
        self._prefix = prefix
        # Names may be in any letter case.
        self.values: dict[str, Any] = {}
        for key, value in values.items():
            if key.lower() in self.values:
                self.refuse(key, "appears twice, in different letter cases")
            self.values[key.lower()] = value

    @classmethod
    def read(cls, path: Path) -> Self:
        protect([path])
        try:
            with path.open("rb") as file:
                data = file.read(_LARGEST_FILE + 1)
            if len(data) > _LARGEST_FILE:
                raise BadFile(f"{path}: larger than {_LARGEST_FILE:,} bytes")
            return cls(path, tomllib.loads(decode(data, path, "strict")))
        except OSError as error:
            raise BadFile(f"{path}: {error.strerror}") from None
        except ValueError as error:
            raise BadFile(f"{path}: not valid TOML: {error}") from None
        except RecursionError:
            raise BadFile(f"{path}: nested too deeply") from None

    def place(self, key: str) -> str:
        return f"{self.path}: {self._prefix}{key}"

    def refuse(self, key: str, cause: str) -> NoReturn:
        raise BadFile(f"{self.place(key)}: {cause}")

    def allow_only(self, keys: Collection[str], what: str = "key") -> None:
        for key in self.values:
            if key not in keys:
                self.refuse(key, f"no such {what}; {_choices(key, keys)}")

    def get(self, key: str, kind: type[T], *other_kinds: type) -> T | None:
        value: T | None = self.values.get(key)
        if value is not None and type(value) not in (kind, *other_kinds):
            wanted = " or ".join(_KINDS[each] for each in (kind, *other_kinds))
            self.refuse(key, f"must be {wanted}, not {_KINDS.get(type(value), value)}")
        if isinstance(value, str):
            self._check_text(key, value)
        return value

    def require(self, key: str, kind: type[T]) -> T:
        value = self.get(key, kind)
        if value is None:
            self.refuse(key, "is missing")
        return value

    def choice(self, key: str, choices: Collection[str]) -> str | None:
        return None if self.get(key, str) is None else self.words(key, choices)[0]

    def words(self, key: str, choices: Collection[str] | None = None) -> tuple[str, ...]:
        """A list of strings, or one alone."""
        value = self.get(key, list, str)
        words = [value] if isinstance(value, str) else value or []
        for word in words:
            if not isinstance(word, str) or not word.strip():
                self.refuse(key, f"each item must be a string with something in it, not {word!r}")
            self._check_text(key, word)
            if choices is not None and word.strip().lower() not in choices:
                self.refuse(key, f"{word!r} is unknown; {_choices(word, choices)}")
        return tuple(words if choices is None else (word.strip().lower() for word in words))

    def table(self, key: str) -> "Table":
        return self.nested(key, self.get(key, dict) or {})

    def tables(self, key: str) -> list["Table"]:
        items = self.values.get(key, [])
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            self.refuse(key, f"must be a list of tables: write [[{key}]] above each")
        return [self.nested(f"{key}[{index}]", item) for index, item in enumerate(items, 1)]

    def nested(self, key: str, values: dict[str, Any]) -> "Table":
        return Table(self.path, values, f"{self._prefix}{key}.")

    def _check_text(self, key: str, text: str) -> None:
        if "\0" in text:
            self.refuse(key, "holds a zero character")
