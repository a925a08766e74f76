"""Where `saltpan vectors` gets its cases: from the generator, or from a file."""

import itertools
import re
from collections import Counter, deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

import click

from saltpan._errors import BadFile
from saltpan.catalog.common import random_cases, references
from saltpan.model.operation import Case, Operation
from saltpan.model.registry import Registry
from saltpan.runner.workers import workers
from saltpan.vectors.confirm import SPECIFICATION, Panel
from saltpan.vectors.generate import SPECIFIED_EVERY, Recipe
from saltpan.vectors.names import Renaming
from saltpan.vectors.reading import read_files
from saltpan.vectors.vector import Vector, doubt

# Below this, starting the workers takes longer than they save.
_FEWEST_TO_SHARE = 10_000
_BATCH = 1000
# Each takes some 50 MB, and with more the writer would soon hold them up.
_MOST_WORKERS = 2
_FAMILIES_NAMED = 12


@dataclass(frozen=True)
class Supply:
    operations: tuple[Operation, ...]
    source: str
    total: int
    vectors: Generator[Vector, None, None]
    # For the user, once all is written.
    remarks: list[str]
    # Cases of a file that are left out, though the user did not ask for that.
    skipped: int = 0


def _chosen(only: Sequence[str], case: Case, kind: str = "") -> bool:
    return not only or not {kind, case.family.casefold(), case.id.casefold()}.isdisjoint(only)


def _require_matches(only: Sequence[str], cases: Iterable[Case], kinds: Iterable[str]) -> None:
    names = (name.casefold() for case in cases for name in (case.family, case.id))
    found = {name for name in itertools.chain(names, kinds) if name in only}
    if unknown := [name for name in only if name not in found]:
        raise click.UsageError(f"--only {unknown[0]}: no case, family or kind has that name")


def _count_family(families: Counter[str], case: Case) -> None:
    """Families after the first few are counted together, under no name."""
    name = case.family or case.id
    families[name if name in families or len(families) < _FAMILIES_NAMED else ""] += 1


def _too_long(families: Counter[str], longest: int | None) -> list[str]:
    counts = ", ".join(f"{count} {name}" if name else "..." for name, count in families.items())
    total = families.total()
    line = f"Left out {total:,} case(s) with a message of over {longest} bytes: {counts}."
    return [line] if total else []


def _batch(recipe: Recipe, numbers: Sequence[int]) -> list[Vector]:
    with Panel() as panel:
        return list(recipe.random(panel, numbers))


def _shared_out(recipe: Recipe, numbers: Sequence[int]) -> Generator[Vector, None, None]:
    """The vectors in order. Only a few batches are held in memory at a time."""
    with workers(recipe.registry, _MOST_WORKERS) as pool:
        waiting: deque[Future[list[Vector]]] = deque()
        size = _BATCH * (1 if recipe.operation.slow else 4)
        for start in range(0, len(numbers), size):
            waiting.append(pool.submit(_batch, recipe, numbers[start : start + size]))
            if len(waiting) > _MOST_WORKERS:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()


def generated(recipe: Recipe, count: int, only: Sequence[str]) -> Supply:
    operation, listed = recipe.operation, recipe.listed()
    singles = {n: int(m[1]) for n in only if (m := re.fullmatch(r"random-([1-9][0-9]{0,17})", n))}
    everything = itertools.chain(*listed.values())
    _require_matches(only, everything, [*listed, random_cases.FAMILY, *singles])
    numbers: Sequence[int] = range(1, count + 1)
    if only and random_cases.FAMILY not in only:
        numbers = sorted(singles.values())
    wanted = {k: [c for c in cases if _chosen(only, c, k)] for k, cases in listed.items()}
    kept = {kind: list(filter(recipe.fits, cases)) for kind, cases in wanted.items()}
    long = Counter[str]()
    for case in itertools.filterfalse(recipe.fits, itertools.chain(*wanted.values())):
        _count_family(long, case)

    def vectors() -> Generator[Vector, None, None]:
        with Panel() as panel:
            yield from recipe.confirmed(panel, itertools.chain(*kept.values()))
            if len(numbers) < _FEWEST_TO_SHARE:
                yield from recipe.random(panel, numbers)
                return
        yield from _shared_out(recipe, numbers)

    counts = {kind: len(cases) for kind, cases in kept.items()} | {"random": len(numbers)}
    made = ", ".join(f"{number:,} {kind}" for kind, number in counts.items())
    witnesses = list(Panel().witnesses(operation))
    confirmed = f"{' and '.join(witnesses)} agree on every case."
    if operation.provenance:
        reference = operation.provenance.reference
        confirmed = f"only that {reference} gives each result twice"
        confirmed += ", and the known answers." if kept["known"] else "."
    elif SPECIFICATION not in witnesses:
        confirmed += (
            f" The specification confirms the known and corner cases, and one random case in"
            f" {SPECIFIED_EVERY}."
        )
    remarks = [
        f"{sum(counts.values()):,} cases of {operation.name}: {made}, from --seed {recipe.seed}.",
        f"Confirmed: {confirmed}",
        *(
            f"Not run: {why}"
            for why in map(references.missing, operation.references.values())
            if why
        ),
        *_too_long(long, recipe.max_message),
    ]
    source = f"saltpan vectors {operation.name} --count {count} --seed {recipe.seed}"
    if recipe.max_message is not None:
        source += f" --max-message {recipe.max_message}"
    source += "".join(f" --only {name}" for name in only)
    if operation.provenance:
        source += f", with {operation.provenance.reference}"
    return Supply((operation,), source, sum(counts.values()), vectors(), remarks)


def converted(
    paths: Sequence[Path],
    registry: Registry,
    named: Sequence[Operation],
    renaming: Renaming,
    longest: int | None,
    only: Sequence[str],
) -> Supply:
    """The file's vectors, all checked first, so that nothing is written from a faulty file."""
    reading, *more = read_files(paths, registry, named, renaming)
    if more:
        raise click.UsageError("--from takes one file, or an ACVP prompt and its expected results")
    renaming.require_used()
    if only:
        _require_matches(only, (case for _, case in reading.cases()), ())
    # For each case, whether it is kept.
    kept, counts, long = bytearray(len(reading.vectors)), Counter[str](), Counter[str]()
    for index, (op, case) in enumerate(reading.cases()):
        operation = registry[op]
        if not _chosen(only, case):
            continue
        if objection := doubt(operation, case):
            raise BadFile(objection)
        if operation.signature.fits(case.inputs, longest):
            kept[index] = True
            counts[op] += 1
        else:
            _count_family(long, case)
    left_out = reading.foreign + reading.skipped
    remarks = [
        f"Converted {', '.join(f'{count:,} case(s) of {op}' for op, count in counts.items())}.",
        *(f"Left out {count:,} case(s): {reason}." for reason, count in left_out.items()),
        *_too_long(long, longest),
        *reading.remarks(),
    ]
    operations = tuple(registry[op] for op in counts)
    vectors = (each for each in itertools.compress(reading.vectors, kept))
    skipped = reading.skipped.total()
    return Supply(operations, reading.credit, counts.total(), vectors, remarks, skipped)
