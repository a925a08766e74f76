"""Compares figures with those that `bench --json` wrote earlier."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from saltpan._errors import BadFile
from saltpan.arch.parts import PARTS, PROFILES
from saltpan.engines.setup import Setup
from saltpan.model.registry import Registry
from saltpan.runner.benchmark import WHOLE_LIBRARY, Benchmark
from saltpan.runner.figures import Figures, LibrarySize, message_length
from saltpan.vectors.formats.json_tree import Object, parse
from saltpan.vectors.source import Source, tidy

# Less is better in each. A row must have the first three, and a library the last two of those.
_MEASURES = ("cycles", "stack_bytes", "flash_bytes", "static_ram_bytes", "interrupts_off_cycles")
_DEPARTURES = {"impl": str, "cc": str, "opt": str, "flash": int, "ram": int, "clock": int}


@dataclass(frozen=True)
class Subject:
    """What a row is about."""

    target: str
    profile: str
    op: str
    message_bytes: int | None
    departures: frozenset[tuple[str, object]]

    def __str__(self) -> str:
        length = "" if self.message_bytes is None else f" of {self.message_bytes:,} bytes"
        details = [self.profile, *sorted(f"{key} {value}" for key, value in self.departures)]
        return tidy(f"{self.op}{length} on {self.target} ({', '.join(details)})")


@dataclass(frozen=True)
class Change:
    subject: Subject
    measure: str
    before: int
    after: int

    def __str__(self) -> str:
        share = f" ({self.after / self.before - 1:+.2%})" if self.before else ""
        return f"{self.subject}: {self.measure} from {self.before:,} to {self.after:,}{share}"


@dataclass
class Comparison:
    path: Path
    compared: int = 0
    worse: list[Change] = field(default_factory=list)
    better: list[Change] = field(default_factory=list)
    # In the baseline and asked for, but with no figure now.
    lost: list[Subject] = field(default_factory=list)
    # Measured, but not in the baseline.
    new: list[Subject] = field(default_factory=list)
    not_asked_for: int = 0
    # A sentence for each build whose compiler is not the baseline's.
    other_compilers: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts = {
            "figure(s) worse": len(self.worse),
            "row(s) with no figure now": len(self.lost),
            "figure(s) better": len(self.better),
            "new row(s)": len(self.new),
            "build(s) by another compiler": len(self.other_compilers),
            "of its rows not asked for": self.not_asked_for,
        }
        rest = "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
        return f"{self.compared:,} row(s) compared with {self.path}{rest}"

    @property
    def failure(self) -> str | None:
        return f"FAILED: {self.summary}." if self.worse or self.lost or not self.compared else None

    def details(self) -> dict[str, list[str]]:
        groups: dict[str, Iterable[object]] = {
            "Another compiler": self.other_compilers,
            "Better": self.better,
            "Not in the baseline": self.new,
            "No figure now": self.lost,
            "Worse": self.worse,
        }
        return {title: list(map(str, items)) for title, items in groups.items() if items}


def _asked(setup: Setup, op: str, message_bytes: int | None = None) -> Subject:
    departures = frozenset(setup.departures().items())
    return Subject(setup.target, setup.profile, op, message_bytes, departures)


@dataclass(frozen=True)
class Baseline:
    path: Path
    rows: Mapping[Subject, Mapping[str, int]]
    # By the subject of a whole build, which has no operation.
    compilers: Mapping[Subject, str]

    def compare(
        self, now: Benchmark, setups: Iterable[Setup], ops: list[str], message_bytes: int | None
    ) -> Comparison:
        """`setups`, `ops` and `message_bytes` say what was asked for, even if it could not run."""
        asked: dict[Subject, object] = {}
        for setup in setups:
            for op in ops:
                length = message_length(now.registry[op], message_bytes)
                asked[_asked(setup, op, length)] = now.results.get((setup, op))
            if setup.code.ours and set(ops) >= set(now.registry.nacl):
                asked[_asked(setup, WHOLE_LIBRARY)] = now.libraries.get(setup)

        comparison = Comparison(self.path, not_asked_for=len(self.rows.keys() - asked.keys()))
        for setup in now.setups:
            earlier = self.compilers.get(_asked(setup, ""), setup.compiler)
            if earlier != setup.compiler:
                sentence = f"{setup.label}: from {tidy(earlier)} to {setup.compiler}"
                comparison.other_compilers.append(sentence)
        for subject, result in asked.items():
            measured = isinstance(result, Figures | LibrarySize)
            if subject not in self.rows:
                if measured:
                    comparison.new.append(subject)
            elif not measured:
                comparison.lost.append(subject)
            else:
                comparison.compared += 1
                for name, before in self.rows[subject].items():
                    if (after := getattr(result, name)) is None:
                        continue
                    change = Change(subject, name, before, after)
                    if change.after > before:
                        comparison.worse.append(change)
                    elif change.after < before:
                        comparison.better.append(change)
        return comparison


def _count(row: Object, name: str) -> int:
    if not 0 <= (value := row.require(name, int)) < 1 << 64:
        row.refuse(name, "must be from 0 to 2^64 - 1")
    return value


def _name(row: Object, key: str, choices: Iterable[str]) -> str:
    """Refuses an unknown name, which would otherwise take its row out of the comparison."""
    if (value := row.require(key, str).strip().lower()) not in choices:
        row.refuse(key, f"this saltpan has no {tidy(value)[:60]!r}")
    return value


def _subject(registry: Registry, row: Object, library: bool) -> Subject:
    op = WHOLE_LIBRARY if library else _name(row, "op", registry)
    length = (
        _count(row, "message_bytes") if not library and registry[op].signature.main_length else None
    )
    return _built(row, op, length)


def _built(row: Object, op: str = "", length: int | None = None) -> Subject:
    given = ((key, row.find(key, kind)) for key, kind in _DEPARTURES.items())
    departures = frozenset((key, value) for key, value in given if value)
    where = _name(row, "target", PARTS), _name(row, "profile", PROFILES)
    return Subject(*where, op, length, departures)


def read_baseline(path: Path, registry: Registry) -> Baseline:
    """Raises BadFile."""
    top = parse(source := Source(path))
    if top.find("rows", list) is None:
        raise BadFile(f"{path}: it has no rows, so it is not what `saltpan bench --json` writes")
    source.check_version(top.require("format", int), top.line_of("format") or 1)
    if top.find("failed_builds", list):
        raise BadFile(
            f"{path}: a build failed in the run that wrote it, so it lacks rows, and those would"
            " go unchecked: write it again from a run in which everything builds"
        )
    rows: dict[Subject, dict[str, int]] = {}
    libraries = top.objects("libraries") if top.find("libraries", list) else []
    for library, objects in ((False, top.objects("rows")), (True, libraries)):
        for row in objects:
            subject = _subject(registry, row, library)
            if subject in rows:
                raise source.error(row.line, None, f"a second row for {subject}")
            optional = (name for name in _MEASURES[3:] if row.find(name, int) is not None)
            names = _MEASURES[1:3] if library else (*_MEASURES[:3], *optional)
            if not PARTS[subject.target].has_cycle_model:
                names = tuple(name for name in names if not name.endswith("cycles"))
            rows[subject] = {name: _count(row, name) for name in names}
    builds = top.objects("builds") if top.find("builds", list) else []
    compilers = {_built(each): name for each in builds if (name := each.find("compiler", str))}
    return Baseline(path, rows, compilers)
