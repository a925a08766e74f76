"""What `saltpan.check` and `saltpan.bench` return."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import overload

from saltpan._errors import Error
from saltpan.checks import grading
from saltpan.checks.not_run import NotRun
from saltpan.engines.setup import Setup
from saltpan.model import finding as found
from saltpan.model.operation import show
from saltpan.report import check_text, compilers, documents
from saltpan.report.source_files import Sources
from saltpan.runner.bench_run import Benched
from saltpan.runner.figures import Function
from saltpan.runner.verdict import Verdict


@dataclass(frozen=True)
class Finding:
    """A fault in one operation, on one target and engine. `str` gives it as the commands do."""

    target: str
    op: str
    kind: str
    message: str
    inputs: Mapping[str, bytes | int] = field(repr=False, hash=False)
    # The id of the case that showed it.
    case: str
    _text: str = field(repr=False)
    engine: str | None = None
    # In hex, or "rejected".
    expected: str | None = field(default=None, repr=False)
    actual: str | None = field(default=None, repr=False)
    # Where two runs were compared, the other's inputs.
    other_inputs: Mapping[str, bytes | int] | None = field(default=None, repr=False, hash=False)
    # Where it is, as far as that is known. A wrong result has no line.
    function: str | None = None
    file: Path | None = None
    line: int | None = None
    # Given only if those options were.
    cc: str | None = field(default=None, repr=False)
    opt: str | None = field(default=None, repr=False)
    # The commands that show it again.
    repeat: tuple[str, ...] = field(default=(), repr=False)
    # The manifest's reason for a known finding.
    reason: str | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True, kw_only=True)
class _Sizes:
    target: str
    profile: str
    flash_bytes: int
    stack_bytes: int
    # Given only if those options were.
    impl: str | None = None
    cc: str | None = None
    opt: str | None = None
    flash: int | None = None
    ram: int | None = None
    clock: int | None = None


@dataclass(frozen=True, kw_only=True)
class BenchRow(_Sizes):
    """An item of `rows` in `bench --json`. The cycles and times are None without a cycle model."""

    op: str
    message_bytes: int | None
    cycles: int | None
    static_ram_bytes: int
    interrupts_off_cycles: int | None
    clock_mhz: int | None
    milliseconds: float | None
    functions: tuple[Function, ...] = ()


@dataclass(frozen=True, kw_only=True)
class LibraryRow(_Sizes):
    """An item of `libraries` in `bench --json`: all of NaCl, in one link."""

    part_flash_bytes: int


@dataclass(frozen=True, repr=False, kw_only=True)
class _Report:
    # Whether the command would exit with 0.
    passed: bool
    # The command's last sentence.
    summary: str
    findings: tuple[Finding, ...]
    not_run: tuple[NotRun, ...]
    # The messages of the builds that failed, or did not fit a part that was asked for.
    build_errors: tuple[str, ...] = ()
    # What built the code, by the target with its build options.
    compilers: Mapping[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<saltpan.{type(self).__name__} {self.summary.splitlines()[0]}>"

    def _details(self) -> Iterable[object]:
        not_run = (f"Not run: {entry.subject}: {entry.reason}" for entry in self.not_run)
        return (*self.findings, *self.build_errors, *not_run)

    def __str__(self) -> str:
        return "\n".join([self.summary, *map(str, self._details())])


@dataclass(frozen=True, repr=False, kw_only=True)
class CheckReport(_Report):
    """It is true only if it passed. A run that compared nothing has no findings, and fails."""

    # The number of cases.
    compared: int
    seed: int | None = None
    # Findings that do not fail: those that the manifest lists, and lapses from what it leaves out
    # of its promises.
    known: tuple[Finding, ...] = ()
    notes: tuple[Finding, ...] = ()
    # A sentence for each known finding that no longer occurs. These fail.
    known_gone: tuple[str, ...] = ()
    # On how the vector files were read, and from the compiler.
    warnings: tuple[str, ...] = ()

    def _details(self) -> Iterable[object]:
        return (*self.known_gone, *super()._details())


@dataclass(frozen=True, repr=False, kw_only=True)
class BenchReport(_Report, Sequence[BenchRow]):
    """It is true only if it passed, and only then can it be used as the sequence of its rows.

    A loop over the rows that happen to be left would find nothing wrong. `rows` always has them.
    """

    rows: tuple[BenchRow, ...]
    libraries: tuple[LibraryRow, ...]
    caveats: tuple[str, ...]
    # The differences from the baseline, a sentence each, under the command's headings.
    changes: Mapping[str, Sequence[str]]

    def _details(self) -> Iterable[object]:
        changes = (f"{title}: {line}" for title, lines in self.changes.items() for line in lines)
        return (*changes, *super()._details())

    def _all_rows(self) -> tuple[BenchRow, ...]:
        if not self.passed:
            raise Error(f"{self}\nThe report's `rows` has whatever was measured.")
        return self.rows

    def __len__(self) -> int:
        return len(self._all_rows())

    @overload
    def __getitem__(self, index: int) -> BenchRow: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[BenchRow]: ...
    def __getitem__(self, index: int | slice) -> BenchRow | Sequence[BenchRow]:
        return self._all_rows()[index]


def _sources(setups: Iterable[Setup]) -> Sources:
    return Sources({setup.target: setup.code for setup in setups})


def _finding(finding: found.Finding, sources: Sources, reason: str | None = None) -> Finding:
    origin, place = finding.origin, finding.place
    file = line = None
    if place and isinstance(place.line, found.SourceLine):
        spot = sources.on[origin.target].of(place)
        # The compiler numbers the lines of each piece of a manifest's C, and not of the file.
        if spot or not place.line.path.endswith("]"):
            file, line = spot.file if spot else Path(place.line.path), place.line.number
    build = {key: value for key, value in origin.departures if isinstance(value, str)}
    return Finding(
        origin.target,
        finding.operation,
        finding.kind,
        finding.message,
        dict(finding.inputs),
        finding.case.id,
        "\n".join([finding.title, *finding.lines()]),
        engine=origin.engine,
        expected=finding.expected,
        actual=finding.actual,
        other_inputs=finding.other_inputs and dict(finding.other_inputs),
        function=place.function if place else None,
        file=file,
        line=line,
        cc=build.get("cc"),
        opt=build.get("opt"),
        repeat=tuple(finding.commands()),
        reason=reason,
    )


def of_check(verdict: Verdict, remarks: Iterable[str]) -> CheckReport:
    sources = _sources(verdict.request.setups)
    return CheckReport(
        passed=not verdict.failure,
        summary=check_text.conclusion(verdict),
        findings=tuple(_finding(each, sources) for each in verdict.findings),
        not_run=tuple(verdict.not_run),
        build_errors=(str(verdict.unbuilt),) if verdict.unbuilt else (),
        compilers=compilers.by_label(verdict.request.setups),
        compared=verdict.report.total,
        seed=verdict.request.plan.seed,
        known=tuple(_finding(each, sources, reason) for each, reason in verdict.known),
        notes=tuple(_finding(each, sources) for each in verdict.notes),
        known_gone=tuple(known.description for known in verdict.gone),
        warnings=(*remarks, *map(str, verdict.report.warnings)),
    )


def of_grades(grades: grading.Grades, remarks: Iterable[str]) -> CheckReport:
    findings = (
        Finding(
            grading.DEVICE,
            fault.op,
            "wrong-result",
            fault.message,
            dict(fault.case.inputs),
            fault.case.id,
            "\n".join([fault.title, *found.labelled(fault.rows())]),
            expected=show(fault.case.stated[0]),
            actual=fault.actual,
        )
        for fault in grades.faults
    )
    return CheckReport(
        passed=not grades.failure,
        summary=grades.conclusion,
        findings=tuple(findings),
        not_run=tuple(grades.not_run),
        compared=grades.graded.total(),
        warnings=tuple(remarks),
    )


def of_bench(benched: Benched) -> BenchReport:
    measured, sources = benched.measured, _sources(benched.measured.setups)
    return BenchReport(
        passed=not benched.failure,
        summary=benched.conclusion,
        findings=tuple(_finding(each, sources) for each in measured.findings),
        not_run=tuple(benched.not_run),
        build_errors=tuple(benched.build_errors),
        compilers=compilers.by_label(measured.setups),
        rows=tuple(
            BenchRow(**documents.figures(row), functions=row.functions) for row in measured.rows
        ),
        libraries=tuple(
            LibraryRow(**documents.figures(row)) for row in measured.libraries.values()
        ),
        caveats=tuple(measured.caveats),
        changes=benched.comparison.details() if benched.comparison else {},
    )
