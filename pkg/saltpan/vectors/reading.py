"""Reads a vector file of any format. Its cases wait in a temporary file, until all are checked."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from saltpan._errors import BadFile
from saltpan.model.operation import Case, Operation
from saltpan.model.registry import Registry
from saltpan.vectors.formats import find_records
from saltpan.vectors.formats.suites import acvp
from saltpan.vectors.names import Renaming
from saltpan.vectors.records import Interpreter
from saltpan.vectors.source import Record, Skipped, Source, tidy
from saltpan.vectors.spool import Spool
from saltpan.vectors.vector import Vector, as_case, size_of


@dataclass
class Reading:
    path: Path
    # Whom the file credits with its cases.
    credit: str = ""
    vectors: Spool[Vector] = field(default_factory=Spool)
    # How many of those each operation has.
    counts: Counter[str] = field(default_factory=Counter)
    # For each of those, the line where it starts, and its place among all the cases, from 1.
    lines: "array[int]" = field(default_factory=lambda: array("I"))
    numbers: "array[int]" = field(default_factory=lambda: array("I"))
    # Cases that saltpan cannot run, by the reason.
    skipped: Counter[str] = field(default_factory=Counter)
    # The same for a published suite's sections on what saltpan does not have.
    foreign: Counter[str] = field(default_factory=Counter)
    # Tests that were changed so that they can run, by what was done.
    adapted: Counter[str] = field(default_factory=Counter)
    # Cases that were not asked for.
    others: Spool[Vector] = field(default_factory=Spool)
    unused_fields: list[str] = field(default_factory=list)

    def place(self, index: int) -> str:
        return f"{self.path}, line {self.lines[index]}"

    def cases(self) -> Iterator[tuple[str, Case]]:
        """Yields each case with the name of its operation."""
        for index, vector in enumerate(self.vectors):
            yield vector.op, as_case(vector, self.credit, self.place(index))

    def remarks(self) -> list[str]:
        """Messages about the cases and fields that were valid, but were not used."""
        lines = [
            f"{self.path}: {count:,} case(s) of {op} were not asked for."
            for op, count in Counter(vector.op for vector in self.others).items()
        ]
        lines += (f"{self.path}: {n:,} test(s) {how}." for how, n in self.adapted.items())
        if self.unused_fields:
            unused = ", ".join(tidy(name)[:30] for name in self.unused_fields[:20])
            lines.append(f"{self.path}: these fields were not used: {unused}.")
        return lines


def read_file(
    path: Path,
    registry: Registry,
    named: Sequence[Operation] = (),
    renaming: Renaming | None = None,
) -> Reading:
    """The cases of the operations named, or of all. Raises BadFile, also if it has none at all."""
    [reading] = _read_all([path], registry, named, renaming or Renaming())
    return reading


def _read_all(
    paths: Sequence[Path], registry: Registry, named: Sequence[Operation], renaming: Renaming
) -> Iterator[Reading]:
    """ACVP's expected results go with the prompts, in the order given."""
    sources = [Source(path) for path in paths]
    prompts = [source for source in sources if acvp.is_prompt(source)]
    results = [source for source in sources if acvp.is_results(source)]
    if results and len(results) != len(prompts):
        cure = "give one prompt for each such file, in the same order"
        raise BadFile(f"{results[0].path}: it has only ACVP's expected results: {cure}")
    paired = dict(zip(prompts, results or map(acvp.results_beside, prompts), strict=True))
    for source in sources:
        source.for_own_operation = len(named) == 1 and bool(named[0].provenance)
        if source not in results:
            yield _read(source, paired.get(source), registry, named, renaming)


def _read(
    source: Source,
    results: Source | None,
    registry: Registry,
    named: Sequence[Operation],
    renaming: Renaming,
) -> Reading:
    path = source.path
    interpreter, reading = Interpreter(source, registry, named, renaming), Reading(path)
    wanted = {operation.name for operation in named}
    records = find_records(source, registry, renaming, named=named, results=results)
    if records is None:
        formats = (
            "JSON, Wycheproof, ACVP, rsp, CSV with a header, sign.input, eSTREAM, or the test files"
            " of OpenSSL, BoringSSL and Mbed TLS"
        )
        raise source.error(1, None, f"in no format that saltpan reads: {formats}")
    for number, record in enumerate(records, 1):
        vector = record if isinstance(record, Skipped) else interpreter.vector(record, number)
        if isinstance(vector, Skipped):
            (reading.foreign if vector.foreign else reading.skipped)[vector.reason] += 1
        elif wanted and vector.op not in wanted:
            reading.others.append(vector, size_of(vector))
        elif isinstance(record, Record):
            reading.vectors.append(vector, size_of(vector))
            reading.counts[vector.op] += 1
            reading.lines.append(record.line)
            reading.numbers.append(number)
    reading.credit, reading.unused_fields = source.credit, interpreter.unused()
    reading.adapted = source.adapted
    if not reading.vectors and not reading.others:
        unusable = reading.skipped + reading.foreign
        counts = (f"\n  {count:,} case(s): {why}" for why, count in unusable.most_common(30))
        what = "no case that saltpan can run" if unusable else "no cases"
        raise BadFile(f"{path}: it has {what}{''.join(counts)}")
    return reading


def read_files(
    paths: Sequence[Path], registry: Registry, named: Sequence[Operation], renaming: Renaming
) -> list[Reading]:
    """Reads each file once. Raises BadFile if a named operation has a case in none of them."""
    readings = list(_read_all(list(dict.fromkeys(paths)), registry, named, renaming))
    found = {op for reading in readings for op in reading.counts}
    if absent := [operation.name for operation in named if operation.name not in found]:
        held = dict.fromkeys(vector.op for reading in readings for vector in reading.others)
        raise BadFile(
            f"{', '.join(map(str, paths))}: no case for {', '.join(absent)}"
            + f", only for {', '.join([*sorted(found), *held])}"
        )
    return readings
