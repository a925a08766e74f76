"""The runs of `Name = value` or `NAME: value` lines in OpenSSL's and BoringSSL's test files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from saltpan._hex import parse_hex
from saltpan.model.registry import Registry
from saltpan.vectors.formats.suites.test import Test
from saltpan.vectors.names import plain
from saltpan.vectors.source import LONGEST_LINE, MOST_FIELDS, Record, Source, holds_data, tidy

_FIELD = re.compile(r"([A-Za-z][\w.-]{0,60})\s*(?:([=:])\s*(.*))?")
# The name under which a stanza has its key in PEM.
PEM = "PEM"


@dataclass
class Stanza:
    # Each field's name, value and line. A name may repeat.
    entries: list[tuple[str, str, int]] = field(default_factory=list)
    # Whether it has the form `NAME: value`.
    colons: bool = False

    @property
    def names(self) -> list[str]:
        return [plain(name) for name, _, _ in self.entries]


def stanzas(source: Source, lines: Iterable[tuple[int, str]]) -> Iterator[Stanza]:
    """A blank line ends each. Words above the first are a title."""
    current, started, pem = Stanza(), False, ""
    for number, whole in lines:
        line = whole.strip()
        if pem or line.startswith("-----BEGIN"):
            pem += line and f"{line}\n"
            if line.startswith("-----END") or len(pem) > LONGEST_LINE:
                current.entries.append((PEM, pem, number))
                pem = ""
        elif not line:
            yield from [current] if current.entries else []
            current = Stanza()
        elif (found := _FIELD.fullmatch(line)) and (found[2] or started):
            current.entries.append((found[1], found[3] or "", number))
            current.colons, started = found[2] == ":", True
        elif not line.startswith("#") and (started or holds_data(line)):
            raise source.error(number, None, f"{tidy(line[:30])!r} is not of the form NAME = VALUE")
        if len(current.entries) > MOST_FIELDS:
            cause = f"more than the limit of {MOST_FIELDS} fields in one case"
            raise source.error(number, None, cause)
    if pem:
        raise source.error(number, None, "a key has no END line. Is the file cut off?")
    yield from [current] if current.entries else []


class StanzaTest(Test):
    """A value in quotes is text, never hex. The case's id is its line."""

    def __init__(
        self, source: Source, registry: Registry, stanza: Stanza, comment: str = ""
    ) -> None:
        values = {name: value for name, value, _ in stanza.entries}
        lines = {name: line for name, _, line in stanza.entries}
        first = stanza.entries[0][2]
        record = Record(values, first, None, lines.get)
        super().__init__(source, registry, record, f"line-{first}", comment)
        self.stanza = stanza

    def require_distinct(self, *may_repeat: str) -> None:
        """Two cases with no blank line between them must not pass for one."""
        names = self.stanza.names
        for index, (name, _, line) in enumerate(self.stanza.entries):
            if names[index] in names[:index] and not names[index].startswith(may_repeat):
                raise self._source.error(line, name, "appears twice in one case")

    def unquoted(self, text: str) -> bytes:
        return text.encode(errors="surrogateescape")

    def value(self, name: str, text: str) -> bytes:
        if text.startswith('"'):
            if len(text) < 2 or not text.endswith('"'):
                self.refuse(name, "a quote is never closed: is the file cut off?")
            return self.unquoted(text[1:-1])
        try:
            return b"" if text == "NULL" else parse_hex(text)
        except ValueError as error:
            self.refuse(name, str(error))

    def data(self, role: str) -> bytes | None:
        text = self.raw(role)
        return None if text is None else self.value(role, str(text))
