"""The file formats: which can be written, and which of them a file is in."""

import contextlib
import itertools
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from saltpan._errors import BadFile
from saltpan.model.operation import Operation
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
from saltpan.vectors.formats.suites import acvp, boringssl, evp, mbedtls
from saltpan.vectors.formats.suites.stanzas import Stanza, stanzas
from saltpan.vectors.formats.wycheproof import reader as wycheproof_reader
from saltpan.vectors.formats.wycheproof import writer as wycheproof_writer
from saltpan.vectors.names import ABOUT, Renaming, plain, words
from saltpan.vectors.source import Records, Source, holds_data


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
# Titles may come before the first test.
_FIRST_STANZAS = 4
_WRITE_ONLY = re.compile(r"(?m)\A(//|/\*)[\s*]*saltpan vectors|^#(ifndef|include) ")


def format_for(path: Path) -> str | None:
    """The name of the format with the longest ending that fits the file's name."""
    name = path.name.lower()
    fits = [(len(e), key) for key, f in FORMATS.items() for e in f.endings if name.endswith(e)]
    return max(fits)[1] if fits else None


def _library_records(
    source: Source, registry: Registry, named: Sequence[Operation]
) -> Records | None:
    """The records of a file from the tests of Mbed TLS, OpenSSL or BoringSSL."""
    if mbedtls.recognises(source):
        return mbedtls.read(source, registry)
    first: list[Stanza] = []
    with contextlib.suppress(BadFile):
        first.extend(itertools.islice(stanzas(source, source.lines(head=True)), _FIRST_STANZAS))
    if evp.recognises(first):
        return evp.read(source, registry)
    if first and (reader := boringssl.reader_for(source, first[0])):
        return boringssl.read(source, registry, reader, named)
    return None


def find_records(
    source: Source,
    registry: Registry,
    renaming: Renaming,
    answers: bool = False,
    named: Sequence[Operation] = (),
    results: Source | None = None,
) -> Records | None:
    """The content alone decides the format. `answers` is for a device's, which go by id.

    `named` is what the user gave as OP, and `results` has an ACVP prompt's expected results.
    """
    start = _JSON.search(source.head)
    title = source.head[: start.start()].split("\n") if start else []
    if start and not any(map(holds_data, title)):
        top = json_tree.parse(source, first_line=len(title))
        if acvp.recognises(top) and not answers:
            return acvp.read(source, registry, top, results)
        if wycheproof_reader.recognises(top):
            return wycheproof_reader.read(source, registry, top)
        if answers and not any(isinstance(value, json_tree.LISTS) for value in top.values()):
            return native.read_pairs(top)
        return native.read(source, top)
    if _WRITE_ONLY.search(source.head):
        raise BadFile(f"{source.path}: saltpan writes C headers and memh, but does not read them")
    if estream.recognises(source):
        return estream.read(source, registry)
    if sign_input.recognises(source):
        return sign_input.read(source, registry)
    # With --map, the user says what the fields mean.
    if not (answers or renaming.pairs) and (found := _library_records(source, registry, named)):
        return found
    header = table.find_header(source, registry, renaming)
    if rsp.recognises(source, header.first_row if header else None):
        return rsp.read(source, registry)
    ids = {*words(ABOUT["id"]), *renaming.names()}
    if header and (not answers or not ids.isdisjoint(map(plain, header.names))):
        return table.read(source, header)
    return None
