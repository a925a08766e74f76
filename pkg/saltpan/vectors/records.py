"""Turns the records of any format into vectors, or says what is wrong with one."""

from collections.abc import Mapping, Sequence
from typing import NoReturn

from saltpan._hex import parse_hex, parse_integer
from saltpan.catalog.common.arbitrary import filler
from saltpan.model.operation import Operation
from saltpan.model.registry import Registry
from saltpan.model.signature import Input, Inputs, Integer, IntegerOutput, Signature, as_bytes
from saltpan.vectors import names
from saltpan.vectors.names import Layout, Renaming
from saltpan.vectors.source import (
    DATA,
    LONGEST_LINE,
    TOO_LONG,
    Record,
    Skipped,
    Source,
    lacking,
    tidy,
)
from saltpan.vectors.spool import Spool
from saltpan.vectors.vector import Vector, Verdict, expected_columns


class Fields:
    """A record's values by their roles, with complaints that name the file, line and field."""

    def __init__(self, source: Source, record: Record, roles: dict[str, str]) -> None:
        self._source, self._record, self._roles = source, record, roles

    def refuse(self, role: str, cause: str) -> NoReturn:
        name = self._roles.get(role, role)
        raise self._source.error(self._record.line_for(name), name, cause)

    def raw(self, role: str) -> object:
        """The field's value, or None if it is missing."""
        return self._record.fields[self._roles[role]] if role in self._roles else None

    def text(self, role: str) -> str:
        value = self.raw(role)
        if isinstance(value, dict | list | Spool):
            self.refuse(role, "must be a string")
        return "" if value is None else tidy(str(value))

    def data(self, role: str) -> bytes | None:
        value = self.raw(role)
        if value is None or isinstance(value, bytes):
            return value
        if not isinstance(value, str):
            self.refuse(role, "must be a string of hex digits")
        if len(value) > LONGEST_LINE:
            self.refuse(role, TOO_LONG)
        try:
            return parse_hex(value)
        except ValueError as error:
            self.refuse(role, str(error))

    def integer(self, role: str) -> int | None:
        """None if it is missing or blank."""
        if not (text := self.text(role)):
            return None
        try:
            return parse_integer(text)
        except ValueError as error:
            self.refuse(role, str(error))

    def outputs(self, signature: Signature, lengths: Mapping[str, int]) -> bytes | None:
        """The result, joined from a field for each output. None if the record has no such field.

        `lengths` has the length of each output that must be checked.
        """
        columns, result = expected_columns(signature), b""
        if all(self.raw(column) is None for column in columns):
            return None
        for column, output in columns.items():
            if isinstance(output, IntegerOutput):
                if (number := self.integer(column)) is not None and number >= 2**32:
                    self.refuse(column, "must fit in 32 bits")
                value = b"" if number is None else as_bytes(number)
            else:
                value = self.data(column) or b""
            if (length := lengths.get(output.name, len(value))) != len(value):
                self.refuse(column, f"must be {length} bytes long, not {len(value)}")
            result += value
        return result

    def verdict(self) -> Verdict | None:
        """None if the record gives none."""
        said = self.text("result")
        if said and not names.verdict_of(said):
            self.refuse("result", f"must be valid, rejected or either, not {said[:20]!r}")
        return names.verdict_of(said)

    def outcome(self, role: str) -> tuple[Verdict | None, bytes | None]:
        """The verdict in words and the output in hex, as far as the record has them.

        Rigs with one field for both put a word in place of the output, or the reverse.
        """
        said, value = self.text("result"), self.raw(role)
        verdict = names.verdict_of(said)
        if said and not verdict:
            if role in self._roles or not (said[:2].lower() == "0x" or DATA.search(said)):
                self.refuse("result", f"must be valid, rejected or either, not {said[:20]!r}")
            return None, self.data("result")
        # One letter could be damaged hex.
        word = isinstance(value, str) and 1 < len(value.strip()) < 40 and names.verdict_of(value)
        if word and verdict not in (None, word):
            self.refuse(role, f"says {word}, but the result is {verdict}")
        return (word, None) if word else (verdict, self.data(role))


class Interpreter:
    """Turns one file's records into vectors. `named` is what the user gave as OP."""

    def __init__(
        self, source: Source, registry: Registry, named: Sequence[Operation], renaming: Renaming
    ) -> None:
        self._registry = registry
        self._source, self._named, self._renaming = source, named, renaming
        self._op_fields: dict[tuple[str, ...], dict[str, str]] = {}
        self._layouts: dict[tuple[str, tuple[str, ...]], Layout] = {}

    def unused(self) -> list[str]:
        """The fields that went unread."""
        layouts = self._layouts.values()
        used = {name for each in layouts for name in each.used}
        return list(dict.fromkeys(n for each in layouts for n in each.unused if n not in used))

    def vector(self, record: Record, number: int) -> Vector | Skipped:
        """`number` is its place in the file, which serves if it has no id."""
        given = tuple(record.fields)
        try:
            operation = self._operation(record, given)
            if isinstance(operation, Skipped):
                return operation
            if (key := (operation.name, given)) not in self._layouts:
                self._layouts[key] = names.layout(self._registry, given, operation, self._renaming)
        except ValueError as error:
            raise self._source.error(record.line, None, str(error)) from None
        return _Case(self._source, record, operation, self._layouts[key]).vector(number)

    def _operation(self, record: Record, given: tuple[str, ...]) -> Operation | Skipped:
        if given not in self._op_fields:
            wanted = {"op": names.words(names.ABOUT["op"])}
            self._op_fields[given] = names.find_fields(given, wanted, self._renaming)
        fields = Fields(self._source, record, self._op_fields[given])
        name = fields.text("op") or record.algorithm
        choices = names.operations_called(self._registry, name) if name else self._named
        if name and not choices:
            return lacking(name)
        if len(choices) > 1:
            choices = [each for each in choices if each in self._named] or choices
        if len(choices) != 1:
            among = f", from {', '.join(each.name for each in choices)}" if choices else ""
            fields.refuse("op", f"the file does not say which operation: give one as OP{among}")
        return choices[0]


class _Case(Fields):
    def __init__(self, source: Source, record: Record, operation: Operation, layout: Layout):
        parts = {f"part of {role}": name for role, (name, _) in layout.parts.items()}
        super().__init__(source, record, layout.fields | parts)
        self._operation, self._layout = operation, layout

    def vector(self, number: int) -> Vector:
        inputs = {item.name: self._input(item) for item in self._operation.inputs}
        verdict, expected = self._expected(inputs)
        name, comment = self.text("id") or str(number), self.text("comment")
        return Vector(name, self._operation.name, inputs, expected, verdict, comment)

    def _missing(self, role: str) -> NoReturn:
        unused = ", ".join(tidy(name)[:30] for name in self._layout.unused[:8])
        hint = f". If it is among {unused}, say which with --map NAME={role}" if unused else ""
        self.refuse(role, f"missing from this case of {self._operation.name}{hint}")

    def _whole(self, role: str, value: bytes, size: int | None) -> bytes:
        """The value, joined with any part of it that has a field of its own, such as a tag.

        A point in SEC 1's uncompressed encoding loses its first byte.
        """
        kind = self._operation.gives if role == "expected" else role
        is_point = self._operation.validates and kind in ("point", "public_key")
        if is_point and (len(value) - 1, value[:1]) == (size, b"\4"):
            return value[1:]
        if role not in self._layout.parts or len(value) == size:
            return value
        part = self.data(f"part of {role}") or b""
        return part + value if self._layout.parts[role][1] == "before" else value + part

    def _sized(self, role: str, value: bytes, size: int | None) -> bytes:
        value = self._whole(role, value, size)
        if size is not None and len(value) != size:
            unit = "byte" if size == 1 else "bytes"
            self.refuse(role, f"must be {size} {unit} long, not {len(value)}")
        return value

    def _input(self, item: Input | Integer) -> bytes | int:
        value = self.integer(item.name) if isinstance(item, Integer) else self._bytes(item)
        if value is None:
            self._missing(item.name)
        try:
            return item.checked(value)
        except ValueError as error:
            self.refuse(item.name, str(error))

    def _bytes(self, item: Input) -> bytes | None:
        value = self.data(item.name)
        if item.random_if_omitted and not value:
            return filler(f"{item.name} {self._record.line}", item.size or 0)
        if value is None:
            return None
        value = self._sized(item.name, value, item.size)
        # A field named `length` gives the message's, unless it is an input itself.
        is_message = item.name == self._operation.signature.main_length
        is_input = any(each.name == "length" for each in self._operation.inputs)
        if is_message and not is_input and (length := self.text("length")):
            # NIST's way to write the empty message.
            value = b"" if (length, value) == ("0", b"\0") else value
            if length not in (str(len(value)), str(8 * len(value))):
                self.refuse("length", f"is {length[:20]}, but {item.name} has {len(value)} bytes")
        return value

    def _stated(self, inputs: Inputs) -> tuple[Verdict | None, bytes | None]:
        """The verdict and the result, as far as the record has them."""
        signature = self._operation.signature
        if len(signature.outputs) > 1:
            verdict, joined = self.outcome("expected")
            if joined:
                return verdict, joined
        elif isinstance(signature.outputs[0], IntegerOutput):
            verdict = self.verdict()
        else:
            return self.outcome("expected")
        lengths = {} if verdict == "rejected" else signature.output_lengths(inputs)
        return verdict, self.outputs(signature, lengths)

    def _expected(self, inputs: Inputs) -> tuple[Verdict, bytes | None]:
        operation, (verdict, value) = self._operation, self._stated(inputs)
        size = operation.signature.result_length(inputs)
        varies = any(output.follows for output in operation.signature.outputs)
        if verdict == "rejected":
            if value and any(value):
                self.refuse("expected", "a rejected case has no expected value")
            return verdict, None
        if value is None and (size or (varies and not verdict)):
            self._missing("expected")
        value = self._whole("expected", value or b"", size)
        if not verdict and not value and (size or "result" in self._roles):
            cause = "is empty, which never means rejected: give the result as valid or rejected"
            self.refuse("expected", cause)
        if len(value) != size:
            self.refuse("expected", f"must be {size} bytes long, not {len(value)}")
        all_zero = operation.zero_or_rejected and not any(value)
        return verdict or ("either" if all_zero else "valid"), value
