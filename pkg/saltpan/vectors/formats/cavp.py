"""What NIST's CAVP files add to the rsp form: a title, bit lengths, Monte Carlo, HMAC."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from saltpan.catalog.common.references import quickly
from saltpan.model.operation import Operation
from saltpan.model.registry import Registry
from saltpan.vectors.formats.suites import symmetric
from saltpan.vectors.formats.suites.test import Test, cases_of
from saltpan.vectors.names import operations_called, plain
from saltpan.vectors.records import Fields
from saltpan.vectors.source import Record, Records, Source, lacking

# The line after the tool's version, or one in the form of the hashes' titles.
_TITLE = re.compile(
    r"(?im)^[ \t]*#[ \t]*(?:CAVS .*\n(?:#[ \t]*config info.*\n)?\s*#[ \t]*(?P<after>\S.*)"
    r'|(?P<alone>"SHA[^"\n]*" .*))'
)
_AROUND_THE_ALGORITHM = re.compile(
    r'(?i)"|\s*(\(|\b(ShortMsg|LongMsg|Monte|VariableOut|(test )?information|test data)\b).*'
)
HMAC = "HMAC"


@dataclass(frozen=True)
class Title:
    algorithm: str
    # Whether its messages need not be whole bytes.
    in_bits: bool


def title(source: Source) -> Title | None:
    head = source.head
    if not (found := _TITLE.search(head)):
        return None
    line = (found["after"] or found["alone"])[:200]
    name = _AROUND_THE_ALGORITHM.sub("", line).strip()
    return Title(name or line, "bit oriented" in head.lower())


def hmac_records(
    source: Source, registry: Registry, records: Iterable[tuple[Record, str]]
) -> Records:
    """A section gives the hash by its size in bytes. A case's tag may be cut to `Tlen` bytes."""
    for record, section in records:
        if not (found := re.fullmatch(r"(?i)\s*L\s*=\s*([0-9]{1,3})\s*", section)):
            yield lacking(f"{HMAC} [{section}]" if section else f"{HMAC} of an unnamed hash")
            continue
        size, test = int(found[1]), Test(source, registry, record, "")
        test.name = test.text("count") or str(record.line)
        yield from cases_of(_hmac, test, f"{HMAC}-SHA-{1 if size == 20 else 8 * size}")


def _hmac(test: Test, algorithm: str) -> Records:
    test.operation(algorithm, "tag")
    key, message, tag = map(test.octets, ("key", "msg", "mac"))
    if (stated := test.integer("klen")) not in (None, len(key)):
        test.refuse("klen", f"is {stated}, but Key has {len(key)} bytes")
    return symmetric.mac(test, algorithm, key, message, tag, test.integer("tlen"))


def hash_records(
    source: Source, registry: Registry, title: Title, records: Iterable[Record]
) -> Records:
    operation, seed = operations_called(registry, title.algorithm)[0], None
    for record in records:
        record = replace(record, algorithm=record.algorithm or title.algorithm)
        fields = Fields(source, record, {plain(name): name for name in record.fields})
        if operation.gives != "digest":
            yield record
        elif fields.raw("msg") is None and (seed := fields.data("seed") or seed):
            # The .txt beside a Monte Carlo file also shows the first links of each chain.
            if link := fields.data("m"):
                yield replace(record, fields={"M": link, "MD": fields.data("mdi")})
            if not link or fields.raw("md") is not None:
                yield _checkpoint(operation, record, seed)
                seed = fields.data("md")
        else:
            bits, message = fields.text("len"), fields.data("msg") or b""
            if bits and not re.fullmatch(r"[0-9]{1,9}", bits):
                fields.refuse("len", "must be a number of bits")
            if title.in_bits and bits and int(bits) % 8:
                yield lacking(f"{title.algorithm} of messages that are not whole bytes")
            elif bits and int(bits) != 8 * len(message) and (int(bits), message) != (0, b"\0"):
                fields.refuse("len", f"is {bits} bits, but Msg has {8 * len(message)}")
            else:
                yield record


def _checkpoint(operation: Operation, record: Record, seed: bytes) -> Record:
    """The last hash of a chain."""
    message = symmetric.last_link(lambda link: quickly(operation, {"message": link}) or b"", seed)
    fields = {
        name: value for name, value in record.fields.items() if plain(name) in ("count", "md")
    }
    comment = f"the last of the {symmetric.CHAIN:,} hashes up to a Monte Carlo checkpoint"
    return replace(record, fields=fields | {"Msg": message, "comment": comment})
