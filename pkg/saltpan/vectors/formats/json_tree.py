"""JSON whose objects know their lines, so that a complaint can name one.

It is parsed as a stream, and a long list is kept in a temporary file.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import ijson

from saltpan.vectors.names import plain
from saltpan.vectors.source import LONGEST_LINE, TOO_LONG, Source, error_at
from saltpan.vectors.spool import CHUNK_BYTES, Spool, Store

DEEPEST = 32
LISTS = (list, Spool)

T = TypeVar("T")

_PIECE = 1 << 16
# What a value takes in memory beside its text.
_OVERHEAD = 32
# Python refuses to convert a much longer one, and the parser does not survive that.
_MOST_DIGITS = 4000
_LONG_NUMBER = re.compile(rf"[\s:,\[-][0-9]{{{_MOST_DIGITS}}}")
_KINDS = {str: "a string", int: "a whole number", list: "a list", bool: "true or false"}
_CAUSES = {
    "premature EOF": "the file is cut off",
    "trailing garbage": "not JSON: something follows its end",
}


class Object(dict[str, Any]):
    """A JSON object whose keys may be asked for in any letter case."""

    __slots__ = ("key_lines", "line", "path")
    path: str
    line: int
    # The line of each key in turn.
    key_lines: list[int]

    def line_of(self, key: str) -> int | None:
        """The line of that key, in this object or in one within it."""
        if key in self:
            return self.key_lines[list(self).index(key)]
        inner = (each.line_of(key) for each in self.values() if isinstance(each, Object))
        return next(filter(None, inner), None)

    def spelling(self, key: str) -> str:
        return key if key in self else next((k for k in self if plain(k) == plain(key)), key)

    def refuse(self, key: str, cause: str) -> NoReturn:
        key = self.spelling(key)
        line = (key in self and self.line_of(key)) or self.line
        raise error_at(Path(self.path), line, key, cause)

    def find(self, key: str, kind: type[T]) -> T | None:
        """A long list is a Spool."""
        value: T | None = self.get(self.spelling(key))
        if value is not None and (list if type(value) is Spool else type(value)) is not kind:
            self.refuse(key, f"must be {_KINDS.get(kind, 'an object')}")
        return value

    def require(self, key: str, kind: type[T]) -> T:
        if (value := self.find(key, kind)) is None:
            self.refuse(key, "is missing")
        return value

    def objects(self, key: str) -> Iterator["Object"]:
        for number, item in enumerate(self.require(key, list), 1):
            if not isinstance(item, Object):
                self.refuse(key, f"item {number} must be an object")
            yield item


def _number(value: int | Decimal) -> int | float:
    """A data frame or a spreadsheet may write 12 as 12.0. Nothing here needs a very long one."""
    whole = re.fullmatch(r"(-?[0-9]{1,99})(\.0+)?", str(Decimal(value)))
    return int(whole[1]) if whole else float(Decimal(value))


class _Builder:
    """Puts the parser's events together."""

    def __init__(self, source: Source) -> None:
        self._source, self._path, self._store = source, str(source.path), Store()
        self.top = self._object(1)
        self.top.key_lines.append(1)
        # The object or list that is being filled, and the key that waits for a value.
        self._open: Any = self.top
        self.key: str | None = "cases"
        # Roughly the bytes of all values so far, and of those that the open list has counted.
        self._size = self._counted = 0
        self._outer: list[tuple[Any, str | None, int]] = []

    def _object(self, line: int) -> Object:
        made = Object()
        made.path, made.line, made.key_lines = self._path, line, []
        return made

    @property
    def field(self) -> str | None:
        """The key whose value is being read, or was read last."""
        return self.key if self._outer and type(self._open) is Object else None

    def take(self, events: list[tuple[str, Any]], line: int) -> None:
        for event, value in events:
            self._size += _OVERHEAD
            if event == "map_key":
                if value in self._open:
                    raise self._source.error(line, value, "appears twice in one object")
                self.key = value
                self._open.key_lines.append(line)
            elif event == "string":
                self._size += len(value)
                self._add(value)
            elif event in ("start_map", "start_array"):
                self._outer.append((self._open, self.key, self._counted))
                if len(self._outer) > DEEPEST:
                    raise self._source.error(line, None, f"nested more than {DEEPEST} deep")
                self._open = self._object(line) if event == "start_map" else []
                self.key, self._counted = None, self._size
            elif event in ("end_map", "end_array"):
                done = self._open
                self._open, self.key, self._counted = self._outer.pop()
                self._add(done)
            else:
                self._add(_number(value) if event == "number" else value)

    def _add(self, value: object) -> None:
        holder, size = self._open, self._size - self._counted
        if type(holder) is Object:
            holder[self.key or ""] = value
        elif type(holder) is list and size < CHUNK_BYTES:
            holder.append(value)
        else:
            if type(holder) is list:
                self._open = Spool(self._store)
                for item in holder:
                    self._open.append(item, 0)
            self._open.append(value, size)
            self._counted = self._size


def parse(source: Source, first_line: int = 1) -> Object:
    """A list at the top stands for an object that has it as "cases"."""
    builder, events = _Builder(source), ijson.sendable_list()
    parser = ijson.basic_parse_coro(events)
    line, unparsed, last, previous = 1, 0, "", ""
    try:
        # The parser tells no positions, so it is given a line at a time.
        for line, piece in source.pieces(_PIECE):
            if line < first_line:
                continue
            if len(both := previous + piece) > _MOST_DIGITS and _LONG_NUMBER.search(both):
                raise source.error(line, None, f"a number has over {_MOST_DIGITS:,} digits")
            previous = both[-_MOST_DIGITS:] if piece[-1] != "\n" else "\n"
            parser.send(piece.encode(errors="replace"))
            if events:
                builder.take(events, line)
                events.clear()
                unparsed, last = 0, piece
            elif not piece.isspace() and (unparsed := unparsed + len(piece)) > LONGEST_LINE:
                raise source.error(line, builder.field, TOO_LONG)
        piece = ""
        parser.close()
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        builder.take(events, line)
        raise source.error(line, builder.field, _cause(error, last, piece)) from None
    top = builder.top.get("cases")
    return top if isinstance(top, Object) else builder.top


def _cause(error: Exception, before: str, piece: str) -> str:
    if not piece:
        return _CAUSES["premature EOF"]
    if not isinstance(error, ijson.JSONError):
        return "not JSON: a number or an escape is out of range"
    message = error.args[0]
    message = message.decode(errors="replace") if isinstance(message, bytes) else str(message)
    message = message.partition("\n")[0].rpartition("error: ")[2].rstrip(".")
    if message not in _CAUSES and re.search(r",\s*[\]}]", before[-200:] + piece):
        return "not JSON: there is a comma after the last item"
    return _CAUSES.get(message, f"not JSON: {message}")
