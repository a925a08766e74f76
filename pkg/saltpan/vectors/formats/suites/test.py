"""One test of a published suite: its values, and the cases that are made of it."""

import hashlib
import re
from collections.abc import Callable, Iterable

from saltpan.catalog.common.arbitrary import filler
from saltpan.catalog.common.references import quickly
from saltpan.model.operation import Operation, Result
from saltpan.model.registry import Registry
from saltpan.model.signature import Inputs
from saltpan.vectors.names import operations_called, plain
from saltpan.vectors.records import Fields
from saltpan.vectors.source import Record, Records, Skipped, Source, foreign

_NUMBER = re.compile(r"(?i)-?(0x)?[0-9a-f]+")
_HASHES = {
    plain(name): name
    for name in (
        *("sha1", "sha224", "sha256", "sha384", "sha512", "sha512_224", "sha512_256"),
        *("sha3_224", "sha3_256", "sha3_384", "sha3_512"),
    )
}


class CannotRun(Exception):
    """No case can be made of a test."""

    def __init__(self, skipped: Skipped) -> None:
        self.skipped = skipped


def absent(algorithm: str) -> CannotRun:
    return CannotRun(foreign(algorithm))


def digest_of(algorithm: str, message: bytes) -> bytes:
    """For the hashing that comes before an operation, or after it."""
    if not (name := _HASHES.get(re.sub(r"^sha2(?=\d{3})", "sha", plain(algorithm)))):
        raise absent(algorithm)
    return hashlib.new(name, message).digest()


def size_of(operation: Operation, name: str) -> int:
    return next(item.size or 0 for item in operation.signature.byte_inputs if item.name == name)


def with_blind(operation: Operation, inputs: Inputs, seed: str = "") -> Inputs:
    """The inputs, and those that no file gives since they are random."""
    return operation.checked(inputs, lambda size: filler(f"blind {seed}", size))


class Test(Fields):
    """Its values go by their plain names."""

    def __init__(
        self, source: Source, registry: Registry, record: Record, name: str, comment: str = ""
    ) -> None:
        super().__init__(source, record, {plain(each): each for each in record.fields})
        self.registry, self.name, self.comment = registry, name, comment

    def has(self, name: str) -> bool:
        return self.raw(name) is not None

    def word(self, name: str) -> str:
        return self.text(name) or self.refuse(name, "is missing")

    def octets(self, name: str) -> bytes:
        if (value := self.data(name)) is None:
            self.refuse(name, "is missing")
        return value

    def count(self, name: str) -> int:
        if (value := self.integer(name)) is None:
            self.refuse(name, "is missing")
        return value

    def number(self, name: str) -> int:
        """A number in hex, which may have any count of digits."""
        if _NUMBER.fullmatch(text := self.word(name)):
            return int(text, 16)
        return int.from_bytes(self.octets(name))

    def pair(self, first: str, second: str) -> tuple[int, int]:
        return self.number(first), self.number(second)

    def operation(self, algorithm: str, gives: str, title: str = "") -> Operation:
        """The algorithm's operation that has this result. `title` names it if there is none."""
        for operation in operations_called(self.registry, algorithm):
            if operation.gives == gives:
                return operation
        raise absent(title or algorithm)

    def right(self, operation: Operation, **inputs: bytes | int) -> Result:
        """The right result, for what a file leaves out. The specification checks it later."""
        try:
            return quickly(operation, with_blind(operation, inputs))
        except ValueError as error:
            raise self._source.error(self._record.line, None, str(error)) from None

    def adapted(self, how: str) -> None:
        self._source.adapt(how, (self._record.line, self.name))

    def case(
        self, operation: Operation, expected: Result, suffix: str = "", /, **inputs: bytes | int
    ) -> Record:
        """With None as `expected`, the inputs must be rejected."""
        verdict = "rejected" if expected is None else "valid"
        if operation.zero_or_rejected and expected and not any(expected):
            verdict = "either"
        about = {"id": self.name + suffix, "comment": self.comment, "result": verdict}
        return Record({**about, **inputs, "expected": expected}, self._record.line, operation.name)


def cases_of(make: Callable[..., Iterable[Record | Skipped]], *arguments: object) -> Records:
    """All the cases of one test, or else the reason that it has none."""
    try:
        return iter(list(make(*arguments)))
    except CannotRun as error:
        return iter([error.skipped])
