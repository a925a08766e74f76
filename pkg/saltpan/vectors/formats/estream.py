"""eSTREAM's files, which give some ranges of a key stream and the XOR of all its blocks."""

import functools
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from saltpan.catalog.common.references import quickly
from saltpan.model.file_layouts import UntitledEstream
from saltpan.model.operation import Operation
from saltpan.model.registry import Registry
from saltpan.spec._encoding import decode, encode, pieces
from saltpan.vectors.names import operations_called, plain
from saltpan.vectors.records import Fields
from saltpan.vectors.source import (
    DATA,
    MOST_FIELDS,
    Record,
    Records,
    Skipped,
    Source,
    holds_data,
    lacking,
    tidy,
)

LONGEST_STREAM = 1 << 20
_BLOCK = 64
_START = re.compile(r"(?im)^[ \t]*set +(\d{1,9}), *vector *# *(\d{1,9}) *:")
_HEADING = re.compile(r"(?i)(primitive name|key size) *: *(.*?)( bits)?")
_RANGE = re.compile(r"(?i)stream *\[(\d{1,12})\.\.(\d{1,12})\]")


@dataclass
class _Entry:
    id: str
    line: int
    headings: dict[str, str]
    values: dict[str, list[str]] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)


def recognises(source: Source) -> bool:
    return bool(_START.search(source.head))


def _entries(source: Source) -> Iterator[_Entry]:
    """Yields the cases, passing over the headings and ruled lines between them."""
    entry, headings, last = None, dict[str, str](), None
    for number, whole in source.lines():
        line = whole.strip()
        name, equals, value = (part.strip() for part in line.partition("="))
        if start := _START.fullmatch(line):
            yield from [entry] if entry else []
            entry, last = _Entry(f"set-{start[1]}-vector-{start[2]}", number, headings), None
        elif heading := _HEADING.fullmatch(line[:200]):
            headings = headings | {plain(heading[1]): heading[2]}
        elif entry and name and equals:
            if name in entry.values or len(entry.values) >= MOST_FIELDS:
                raise source.error(number, name, "appears twice in one case, or is one too many")
            entry.values[name], entry.lines[name] = (last := [value]), number
        elif last and line and (whole[0].isspace() or DATA.match(line)):
            last.append(line)
        elif line and not line.startswith("#"):
            last = None
            if holds_data(line) or (entry and line.lower().startswith("set")):
                raise source.error(number, None, f"{tidy(line[:30])!r} belongs to no field")
    yield from [entry] if entry else []


def read(source: Source, registry: Registry) -> Records:
    untitled = registry.file_layouts(UntitledEstream)
    usual_cipher = untitled[0].cipher if untitled else "such cipher"
    key_bits = None
    for entry in _entries(source):
        values = {name: " ".join(parts) for name, parts in entry.values.items()}
        record = Record(values, entry.line, None, entry.lines.get)
        fields = Fields(
            source, record, {plain(name): name for name in values} | {n: n for n in values}
        )
        cipher = entry.headings.get("primitivename", usual_cipher)
        if key_bits is None or entry.id == "set-1-vector-0":
            key_bits = str(8 * len(fields.data("key") or b""))
        ciphers = [
            each for each in operations_called(registry, cipher) if each.gives == "ciphertext"
        ]
        if not ciphers:
            yield lacking(cipher)
        elif entry.headings.get("keysize", key_bits) == "128":
            yield lacking(f"{cipher} with a 128-bit key")
        else:
            yield _record(ciphers[0], entry, fields)


def _required(fields: Fields, name: str, size: int) -> bytes:
    if (value := fields.data(name)) is None:
        fields.refuse(name, "missing from this case. Is the file cut off?")
    if len(value) != size:
        fields.refuse(name, f"must be {size} bytes long, not {len(value)}")
    return value


def _record(operation: Operation, entry: _Entry, fields: Fields) -> Record | Skipped:
    """The gaps between the ranges are filled in, so that every byte of an output is compared."""
    sizes = {item.name: item.size or 0 for item in operation.inputs}
    inputs = {"key": _required(fields, "key", 32), "nonce": _required(fields, "iv", sizes["nonce"])}
    ranges = {}
    for name in entry.values:
        if found := _RANGE.fullmatch(name):
            start, end = int(found[1]), int(found[2]) + 1
            if end > LONGEST_STREAM:
                fields.refuse(name, f"beyond the limit of {LONGEST_STREAM:,} bytes")
            if start in ranges:
                fields.refuse(name, "appears twice in one case")
            ranges[start] = _required(fields, name, end - start)
        elif plain(name) not in ("key", "iv", "xordigest"):
            fields.refuse(name, "is no field of an eSTREAM case")
    digest = _required(fields, "xordigest", _BLOCK)
    length = max((start + len(part) for start, part in ranges.items()), default=0)
    if not length or length % _BLOCK:
        fields.refuse("stream", "no range ends the stream at the end of a block")
    inputs["message"] = bytes(length)
    right = quickly(operation, inputs) or b""
    stream = bytearray(right)
    for start, part in ranges.items():
        stream[start : start + len(part)] = part
    # If the ranges are right but the digest is not, put the difference into the last block, so
    # that the case is reported as wrong.
    if stream == right:
        off = functools.reduce(operator.xor, map(decode, pieces(right, _BLOCK)), decode(digest))
        stream[-_BLOCK:] = encode(decode(right[-_BLOCK:]) ^ off, _BLOCK)
    return Record({"id": entry.id, **inputs, "expected": bytes(stream)}, entry.line, operation.name)
