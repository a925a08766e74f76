"""A fault that a check found, with all that a report needs to show it and repeat it."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from saltpan import _shell
from saltpan._repeats import with_repeats
from saltpan._text import printable
from saltpan.model.binding import PROMISES
from saltpan.model.conditions import PLAIN, Conditions
from saltpan.model.operation import Case, in_words
from saltpan.model.signature import Inputs, assignments, show_value

_MOST_FROM_FILES = 250
_MOST_ALSO = 8
# In hex digits: the longest value that is shown whole, and how much is kept of a longer one.
_LONGEST_HEX, _KEPT_HEX = 128, 32
_LONG_HEX = re.compile(rf"\b(?:[0-9a-f]{{2}}){{{_LONGEST_HEX // 2 + 1},}}\b")
# The labels of the rows that hold a command, which must stay whole.
COMMANDS = ("repeat", "original")


def _folded(digits: str) -> str:
    return f"{digits[:_KEPT_HEX]}...{digits[-_KEPT_HEX:]} ({len(digits) // 2:,} bytes)"


def shortened(label: str, text: str) -> str:
    """The text of a row, with only the two ends of any long value in hex."""
    return text if label in COMMANDS else _LONG_HEX.sub(lambda found: _folded(found[0]), text)


def labelled(rows: Iterable[tuple[str, str]]) -> list[str]:
    """The rows as lines of text, with each label beside its first line."""
    return [
        f"  {'' if number else label:<11} {line}"
        for label, text in rows
        for number, line in enumerate(shortened(label, text).split("\n"))
    ]


def _first_difference(expected: str, actual: str) -> list[tuple[str, str]]:
    """A row that says where two results differ, if they are too long to be shown whole."""
    if not _LONG_HEX.fullmatch(expected) or not _LONG_HEX.fullmatch(actual):
        return []
    pairs = zip(bytes.fromhex(expected), bytes.fromhex(actual), strict=False)
    if not (wrong := [index for index, (right, given) in enumerate(pairs) if right != given]):
        return []
    part = slice(2 * wrong[0], 2 * wrong[0] + 16)
    text = f"in {len(wrong):,} byte(s), from byte {wrong[0]:,}"
    return [("differs", f"{text}: {actual[part]} in place of {expected[part]}")]


@dataclass(frozen=True)
class Origin:
    """Describes the setup on which something was found."""

    target: str
    profile: str
    engine: str
    on_first_engine: bool
    # For titles: the target with its departures, and the code with the engine.
    label: str
    details: str
    # Whatever is not our library, built as usual: pairs of a key of the JSON report and its value.
    departures: tuple[tuple[str, object], ...]
    # The options of `saltpan run` that choose this setup. A long case may have more RAM and cycles
    # than the others, and still belongs with them.
    options: tuple[str, ...] = field(compare=False)


class SourceLine(str):
    """The text "file:line", without the folder. It also keeps the path as the build recorded it."""

    path: str
    number: int

    @classmethod
    def of(cls, path: str, number: int) -> Self:
        # An image may have been built on Windows.
        path = path.replace("\\", "/")
        line = cls(f"{printable(path.rpartition('/')[2])}:{number}")
        line.path, line.number = path, number
        return line


@dataclass(frozen=True)
class Place:
    """An instruction, as far as the build can name it."""

    # None on the host, where it changes from run to run.
    address: int | None
    function: str | None
    # As "file:line". One that a build gave is a SourceLine.
    line: str | None

    @property
    def exact(self) -> bool:
        """Whether it is an instruction, and not only a function that the adapter calls."""
        return self.address is not None or self.line is not None

    def __str__(self) -> str:
        address = None if self.address is None else f"at {self.address:#x}"
        return ", ".join(
            filter(None, [address, self.function and f"in {self.function}", self.line])
        )


@dataclass(frozen=True)
class Finding:
    origin: Origin
    operation: str
    # Those of the PROMISES that the code makes for this operation.
    promises: tuple[str, ...]
    # One of _errors.KINDS.
    kind: str
    message: str
    # The case that showed it, and the inputs to report: that case's, or simpler ones.
    case: Case
    inputs: Inputs
    expected: str | None = None
    actual: str | None = None
    # Where two runs were compared, the other's inputs.
    other_inputs: Inputs | None = None
    conditions: Conditions = PLAIN
    # The cause, where a check knows it, which tells faults of one kind apart. It may be a promise.
    topic: str = ""
    place: Place | None = None
    # Other cases that went wrong in the same way.
    also: tuple[Case, ...] = ()
    # The functions that `place` was inlined into or called from, innermost first.
    callers: tuple[Place, ...] = ()
    # Further rows for the report, each a label and a text that may have several lines.
    evidence: tuple[tuple[str, str], ...] = ()
    # Why a branch or an address that depends on a secret is no fault. The report only lists it.
    public: str | None = None
    # What went wrong, without the numbers that change from case to case.
    symptom: str = ""

    @property
    def places(self) -> tuple[Place, ...]:
        """Its place, and then the callers."""
        return (self.place, *self.callers) if self.place else self.callers

    @property
    def cause(self) -> Hashable:
        """What tells it from the other findings of one operation on one setup."""
        # An endless loop is stopped at any of its lines.
        line = self.place.line if self.place and self.kind != "hang" else None
        functions = tuple(place.function for place in self.places)
        overlap = self.conditions.overlap if self.topic == "overlap" else None
        return self.kind, self.topic, self.symptom, functions, line, overlap, self.public

    @property
    def _lists_enough(self) -> bool:
        """A vector file may have a million cases that fail alike."""
        return len(self.also) >= _MOST_FROM_FILES and bool(self.also[-1].place)

    def joined(self, other: "Finding") -> "Finding":
        """This finding, also listing the cases of another with the same cause."""
        if self._lists_enough:
            return self
        known = {case.id for case in (self.case, *self.also)}
        listed = [c for c in (other.case, *other.also) if c.comment and c.id not in known]
        return replace(self, also=(*self.also, *listed)) if self.kind == "wrong-result" else self

    @property
    def subject(self) -> tuple[Origin, str]:
        """Where it was found, and in which operation."""
        return self.origin, self.operation

    @property
    def is_promise(self) -> bool:
        """Whether it is a fault only in code that promises otherwise."""
        return self.topic in PROMISES

    @property
    def is_note(self) -> bool:
        """Whether it concerns something that the code does not promise."""
        return self.is_promise and self.topic not in self.promises

    @property
    def is_endless(self) -> bool:
        """Whether the call never returned. A missed watchdog is a hang that did return."""
        return self.kind == "hang" and not self.topic

    def commands(self) -> list[str]:
        """The `saltpan run` lines that repeat it."""
        words = ["saltpan", "run", self.operation, *self.origin.options, *self.conditions.flags()]
        return [
            _shell.join(words + assignments(inputs, with_repeats))
            for inputs in (self.inputs, self.other_inputs)
            if inputs is not None
        ]

    @property
    def title(self) -> str:
        return f"{self.kind}: {self.operation} on {self.origin.label} ({self.origin.details})"

    def rows(self) -> list[tuple[str, str]]:
        """The finding as pairs of a label and a text."""
        case = self.case
        rows = [("cause", self.message)]
        if self.place and self.place.function:
            names = dict.fromkeys(place.function for place in self.places if place.function)
            rows.append(("function", ", from ".join(map(str, names))))
        rows += self.evidence
        rows.append(("case" if self.inputs == case.inputs else "shrunk from", case.caption))
        rows += [(name, show_value(value)) for name, value in self.inputs.items()]
        if self.expected is not None:
            rows += [("expected", in_words(self.expected)), ("actual", in_words(self.actual))]
            rows += _first_difference(self.expected, self.actual or "")
        rows += [("repeat", command) for command in self.commands()]
        if self.inputs != case.inputs:
            rows.append(("original", replace(self, inputs=case.inputs).commands()[0]))
        rows += [("also", other.caption) for other in self.also[:_MOST_ALSO]]
        if len(self.also) > _MOST_ALSO:
            at_least = "at least " if self._lists_enough else ""
            rows.append(("also", f"{at_least}{len(self.also) - _MOST_ALSO:,} more"))
        return rows

    def lines(self) -> list[str]:
        return labelled(self.rows())
