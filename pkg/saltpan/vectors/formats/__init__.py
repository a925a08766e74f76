"""The file formats: which can be written, and which of them a file is in."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from saltpan._errors import BadFile
from saltpan.model.registry import Registry
from saltpan.vectors.formats import (
    c_header,
    estream,
    json_tree,
    memh,
    native,
    rsp,
    sign_input,
    table,
)
from saltpan.vectors.formats.style import Writer
from saltpan.vectors.formats.wycheproof import reader as wycheproof_reader
from saltpan.vectors.formats.wycheproof import writer as wycheproof_writer
from saltpan.vectors.names import ABOUT, Renaming, plain, words
from saltpan.vectors.source import Records, Source, holds_data
from saltpan.vectors.spool import Spool


@dataclass(frozen=True)
class Format:
    write: Writer
    # How the name of a file in it ends.
    endings: tuple[str, ...]
    # Whether a file can hold several operations, and intermediate values.
    mixed: bool = True
    traces: bool = False
    # Returns the operations that it covers, if not all.
    only: Callable[[Registry], Collection[str]] | None = None


FORMATS = {
    "json": Format(native.write, (".json",), traces=True),
    "wycheproof": Format(
        wycheproof_writer.write, ("wycheproof.json",), mixed=False, only=wycheproof_writer.schemas
    ),
    "rsp": Format(rsp.write, (".rsp",), traces=True),
    "csv": Format(table.write, (".csv",)),
    "c": Format(c_header.write, (".h", ".c"), mixed=False),
    "memh": Format(memh.write, (".memh", ".mem", ".vmem", ".hex"), mixed=False),
}

# A section of an rsp file starts with a bracket too.
_JSON = re.compile(r'(?m)^[ \t]*+(\{|\[\s*+([\[\]{"]|\Z))')
_WRITE_ONLY = re.compile(r"(?m)\A(//|/\*)[\s*]*saltpan vectors|^#(ifndef|include) ")


def format_for(path: Path) -> str | None:
    """The name of the format with the longest ending that fits the file's name."""
    name = path.name.lower()
    fits = [(len(e), key) for key, f in FORMATS.items() for e in f.endings if name.endswith(e)]
    return max(fits)[1] if fits else None


def find_records(
    source: Source, registry: Registry, renaming: Renaming, answers: bool = False
) -> Records | None:
    """The content alone decides the format. `answers` is for a device's, which go by id."""
    start = _JSON.search(source.head)
    title = source.head[: start.start()].split("\n") if start else []
    if start and not any(map(holds_data, title)):
        top = json_tree.parse(source, first_line=len(title))
        if wycheproof_reader.recognises(top):
            return wycheproof_reader.read(source, registry, top)
        if answers and not any(isinstance(value, list | Spool) for value in top.values()):
            return native.read_pairs(top)
        return native.read(source, top)
    if _WRITE_ONLY.search(source.head):
        raise BadFile(f"{source.path}: saltpan writes C headers and memh, but does not read them")
    if estream.recognises(source):
        return estream.read(source, registry)
    if sign_input.recognises(source):
        return sign_input.read(source, registry)
    header = table.find_header(source, registry, renaming)
    if rsp.recognises(source, header.first_row if header else None):
        return rsp.read(source, registry)
    ids = {*words(ABOUT["id"]), *renaming.names()}
    if header and (not answers or not ids.isdisjoint(map(plain, header.names))):
        return table.read(source, header)
    return None
