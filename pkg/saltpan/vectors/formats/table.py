"""CSV, as saltpan writes it and as spreadsheets and people save it."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from saltpan.model.registry import Registry
from saltpan.vectors.formats.style import Style
from saltpan.vectors.names import ABOUT, Renaming, known_names, plain, words
from saltpan.vectors.source import (
    DATA,
    HEAD,
    LONGEST_LINE,
    MOST_FIELDS,
    Record,
    Records,
    Source,
    holds_data,
)
from saltpan.vectors.vector import Vector, expected_columns

_DELIMITERS = ",;\t"
# Text that a spreadsheet would take for a formula, a number, a truth value or a date.
_NOT_TEXT = re.compile(
    r"(?i)[\W\d_]|(true|false|inf|infinity|nan)$"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-\s./,\d]+$"
)


def _text(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would take it for something else."""
    return "'" + text if _NOT_TEXT.match(text) else text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _value(value: bytes | int) -> str:
    if isinstance(value, int):
        return str(value)
    return f"0x{value.hex()}" if value else ""


def write(vectors: Iterable[Vector], style: Style) -> Iterator[str]:
    inputs = (item.name for each in style.operations for item in each.inputs)
    outputs = (name for each in style.operations for name in expected_columns(each.signature))
    columns = list(dict.fromkeys([*inputs, *outputs]))
    yield ",".join(["id", "op", *columns, "result", "comment"]) + "\n"
    for vector in vectors:
        name, values = _text(vector.id), vector.inputs | style.expected(vector)
        cells = [
            name if re.fullmatch(r"[\w.'-]+", name) else _quoted(name),
            vector.op,
            *(_value(values.get(column, b"")) for column in columns),
            vector.result,
            # Always in quotes, so that a file that is cut off there shows it.
            _quoted(_text(vector.comment)),
        ]
        yield ",".join(cells) + "\n"


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    # The first line that has data, if the top of the file has any.
    first_row: int | None


def _cell(text: str) -> str:
    return text.strip().removeprefix("'")


def find_header(source: Source, registry: Registry, renaming: Renaming) -> Header | None:
    """Finds the header: the last of the lines above the data that have the most known names."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    known, best, first_row = known_names(registry) | renaming.names(), None, None
    for number, line in source.lines(head=True):
        if holds_data(line):
            if line.lstrip().startswith("#"):
                continue
            first_row = number
            break
        for delimiter in (each for each in _DELIMITERS if each in line and "=" not in line):
            [cells] = csv.reader([line[:HEAD]], delimiter=delimiter, skipinitialspace=True)
            names = [_cell(cell) for cell in cells]
            # A name of one letter says less.
            score = (sum(min(2, len(n)) for n in names if plain(n) in known), number, len(names))
            if sum(map(bool, names)) > 1 and (best is None or score > best[0]):
                best = score, number, delimiter, names
    # A line of titles is a header only if it has a name that we know, or data under it.
    return Header(*best[1:], first_row) if best and (best[0][0] or first_row) else None


def _check(source: Source, header: Header) -> None:
    named = [name for name in header.names if name]
    if len(named) > MOST_FIELDS:
        raise source.error(header.line, None, f"more than the limit of {MOST_FIELDS} columns")
    for index, name in enumerate(named):
        if name in named[:index]:
            raise source.error(header.line, name, "two columns have this name")


def _rows(source: Source, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Yields the line where each row starts, and its cells."""
    below = itertools.islice(source.lines(), header.line, None)
    lines = (line.rstrip(" ") + "\n" for _, line in below)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    start = header.line + 1
    try:
        for cells in reader:
            yield start, cells
            start = header.line + reader.line_num + 1
    except csv.Error as error:
        cut = "unexpected end" in str(error)
        cause = "a quote is never closed: is the file cut off?" if cut else f"not CSV: {error}"
        raise source.error(start, None, cause) from None


def read(source: Source, header: Header) -> Records:
    source.is_marked()
    _check(source, header)
    names, comments = header.names, words(ABOUT["comment"])
    # A row may stop short of an empty comment, but anything else missing may be a cut.
    needed = max(i for i, name in enumerate(names) if name and plain(name) not in comments) + 1
    for line, row in _rows(source, header):
        cells = [_cell(cell) for cell in row]
        is_remark = row and row[0].startswith("#") and not any(map(DATA.search, cells[1:]))
        if not any(cells) or is_remark or cells == names:
            continue
        if len(cells) < needed:
            cause = f"missing: the row has {len(cells)} of {needed} cells. Is the file cut off?"
            raise source.error(line, next(filter(None, names[len(cells) :])), cause)
        fields = {}
        for column, (name, cell) in enumerate(itertools.zip_longest(names, cells, fillvalue=""), 1):
            if name:
                fields[name] = cell
            elif cell and column > 1:
                raise source.error(line, f"column {column}", "has a value, but no name above it")
            # The unnamed first column is the index that a data frame is saved with.
        yield Record(fields, line)
