"""Lines of NAME = VALUE under [sections], as in NIST's CAVP response files."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from saltpan.model.registry import Registry
from saltpan.model.signature import show_value
from saltpan.vectors.formats import cavp
from saltpan.vectors.formats.style import Style
from saltpan.vectors.formats.suites import cavp_curves
from saltpan.vectors.names import ABOUT, operations_called, plain, words
from saltpan.vectors.source import (
    FORMAT,
    MARK,
    MOST_FIELDS,
    Record,
    Records,
    Source,
    holds_data,
    lacking,
    tidy,
)
from saltpan.vectors.vector import Vector

_END = "# End of vectors"
_LINES_AFTER_THE_END = 1000
_ASSIGNMENT = re.compile(r"([^\W\d][\w .()/-]{0,60}?)\s*=\s*(.*)")
_SECTION = re.compile(r"\[([^\]]*)\]")
# A section may also be a mere heading. These are taken for the names of algorithms.
_ALGORITHM = re.compile(
    r"(?i)([pkb]-?\d{3}|(sha|shake|md|blake|secp|sect|curve|x|ed)[-_ ]?\d|aes|hmac|x?chacha|rsa)"
)


def write(vectors: Iterable[Vector], style: Style) -> Iterator[str]:
    yield f"# {MARK} {FORMAT}\n# source: {style.source}\n"
    section = None
    for number, vector in enumerate(vectors, 1):
        if vector.op != section:
            section = vector.op
            yield f"\n[{section}]\n"
        fields = {"COUNT": str(number), "id": vector.id, "comment": vector.comment}
        values = vector.inputs | style.expected(vector)
        fields |= {name: show_value(value) for name, value in values.items()}
        fields["result"] = vector.result
        yield "\n" + "".join(f"{name} = {value}\n" for name, value in fields.items())
        for step in vector.trace or ():
            lines = (f"#   {name} = {value}\n" for name, value in step.items() if name != "step")
            yield f"# {step['step']}\n{''.join(lines)}"
    yield f"\n{_END}\n"


def recognises(source: Source, before: int | None) -> bool:
    """`before` is the line of the first data, if that may be a row of a table."""
    for number, line in source.lines(head=True):
        if number >= (before or 0) and _ASSIGNMENT.fullmatch(line.strip()):
            return True
        # Unless it goes on from the line above.
        if number == before and not (line[0].isspace() and re.fullmatch(r"[\w :]+", line)):
            break
    return False


@dataclass
class _Paragraph:
    section: str
    algorithm: str | None
    values: dict[str, list[str]] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)


def _algorithm(registry: Registry, section: str, before: str | None, ours: bool) -> str | None:
    name, _, value = section.partition("=")
    if value:
        return value.strip() if plain(name) in words(ABOUT["op"]) else before
    name = name.partition(",")[0].strip()
    return name if ours or operations_called(registry, name) or _ALGORITHM.match(name) else before


def _paragraphs(
    source: Source, registry: Registry, strict: bool, label: Callable[[str], str]
) -> Iterator[_Paragraph]:
    """Runs of fields. Unless `strict`, they are only to be counted, so oddities pass."""
    current, last, started = _Paragraph("", None), None, False
    ours = source.is_marked()
    for number, whole in source.lines():
        line = whole.strip()
        if line.startswith(("#", "//")):
            continue
        section, assignment = _SECTION.fullmatch(line), _ASSIGNMENT.fullmatch(line)
        name = assignment and assignment[1]
        if section or not line or (name and name == next(iter(current.values), None)):
            if current.values:
                yield current
            current = _Paragraph(current.section, current.algorithm)
        if section:
            current = _Paragraph(
                label(section[1]), _algorithm(registry, section[1], current.algorithm, ours)
            )
        if assignment and name:
            if strict and name in current.values:
                raise source.error(number, name, "appears twice in one case")
            current.values[name] = last = [assignment[2]]
            current.lines[name], started = number, True
        elif section:
            last, started = None, True
        elif line and last and whole[0].isspace():
            last.append(line)
        elif line and strict and (started or holds_data(line)):
            raise source.error(number, None, f"{tidy(line[:30])!r} is not of the form NAME = VALUE")
    if current.values:
        yield current


def _records(
    source: Source, registry: Registry, strict: bool, label: Callable[[str], str] = str
) -> Iterator[tuple[Record, str]]:
    """Each with its section. A blank line ends a case only if a field would otherwise repeat.

    `label` is given every heading in turn, and returns what to call its section.
    """

    def record(case: _Paragraph) -> tuple[Record, str]:
        fields = {name: " ".join(parts) for name, parts in case.values.items()}
        line = min(case.lines.values())
        return Record(fields, line, case.algorithm, case.lines.get), case.section

    case: _Paragraph | None = None
    for more in _paragraphs(source, registry, strict, label):
        names = set(map(plain, case.values)) if case else set()
        if case and more.section == case.section and names.isdisjoint(map(plain, more.values)):
            case.values |= more.values
            case.lines |= more.lines
        else:
            if case:
                yield record(case)
            case = more
        if len(case.values) > MOST_FIELDS:
            cause = f"more than the limit of {MOST_FIELDS} fields in one case"
            raise source.error(max(case.lines.values()), None, cause)
    if case:
        yield record(case)


def read(source: Source, registry: Registry) -> Records:
    if source.is_marked():
        ending = deque(source.lines(), _LINES_AFTER_THE_END)
        if not any(_END.lower() in line.lower() for _, line in ending):
            cause = f"cut off: a file that saltpan wrote ends with {_END!r}"
            raise source.error(ending[-1][0], None, cause)
        if credit := re.search(r"(?m)^# source: (.+)", source.head):
            source.credit = tidy(credit[1])
    title = cavp.title(source)
    if reader := cavp_curves.reader_for(source, title.algorithm if title else ""):
        records = _records(source, registry, strict=True, label=cavp_curves.Sections().label)
        yield from cavp_curves.read(source, registry, reader, records)
    elif title and plain(title.algorithm) == plain(cavp.HMAC):
        yield from cavp.hmac_records(source, registry, _records(source, registry, strict=True))
    elif (
        title and not source.for_own_operation and not operations_called(registry, title.algorithm)
    ):
        for _, section in _records(source, registry, strict=False):
            is_heading = section and "=" not in section
            yield lacking(f"{title.algorithm} [{section}]" if is_heading else title.algorithm)
    elif title and operations_called(registry, title.algorithm):
        yield from cavp.hash_records(
            source, registry, title, (r for r, _ in _records(source, registry, strict=True))
        )
    else:
        yield from (record for record, _ in _records(source, registry, strict=True))
