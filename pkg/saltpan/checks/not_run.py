"""What was not checked, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from saltpan.arch.family import Part
from saltpan.vectors.reading import Reading

# Why a case is left out, by the kind of finding that is to blame.
AFTER = {"hang": "an earlier case hung", "crash": "many cases in a row did not return"}


@dataclass(frozen=True)
class NotRun:
    """Something that did not run: an engine, a check, some cases, or a reference."""

    reason: str
    target: str | None = None
    engine: str | None = None
    op: str | None = None
    cases: int | None = None

    @property
    def subject(self) -> str:
        where = self.target and f"{self.target} on {self.engine}"
        parts = [where, self.op, f"{self.cases:,} case(s)" if self.cases else None]
        return ", ".join(filter(None, parts)) or "a reference"


@dataclass(frozen=True)
class Unavailable(NotRun):
    """Something that a target cannot do, whichever tools are installed."""

    # Whether the user chose both the target and the operation. Only then does --strict fail.
    asked: bool = False

    @classmethod
    def because(cls, reason: str, part: Part, op: str | None = None, asked: bool = False) -> Self:
        return cls(f"not available: {reason}", part.name, part.engines[0], op, None, asked)


@dataclass(frozen=True)
class Foreign(NotRun):
    """A published suite's cases for something that saltpan does not have. Only --strict fails."""


def skipped_in(readings: Iterable[Reading]) -> list[NotRun]:
    return [
        kind(f"{reading.path}: {reason}", cases=count)
        for reading in readings
        for kind, counts in ((Foreign, reading.foreign), (NotRun, reading.skipped))
        for reason, count in counts.items()
    ]
