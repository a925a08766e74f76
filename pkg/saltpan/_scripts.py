"""`saltpan.check` and `saltpan.bench`: the commands, as functions."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from saltpan import _cache, _results
from saltpan._errors import BadUsage
from saltpan._results import BenchReport, CheckReport
from saltpan.cli.report_files import ReportFiles
from saltpan.engines.setup import Setup, Variant
from saltpan.runner.bench_run import LONGEST_MESSAGE, run_bench
from saltpan.runner.check_run import MOST_CASES, CheckOptions, run_check, run_grading
from saltpan.runner.selection import Selection
from saltpan.runner.watcher import Watcher
from saltpan.vectors.names import Renaming

StrPath = str | os.PathLike[str]


def _wrong_type(name: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def _text(name: str, value: object) -> str:
    if not isinstance(text := os.fspath(value) if isinstance(value, os.PathLike) else value, str):
        raise _wrong_type(name, "a string", value)
    if not text or "\0" in text:
        raise BadUsage(f"{name} must not be {text!r}")
    return text


def _several(name: str, value: StrPath | Iterable[StrPath] | None) -> tuple[str, ...]:
    """One item or many. None of them is refused, since it would be taken for the default."""
    if value is None:
        return ()
    alone = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    items: Iterable[object] = value if isinstance(value, Iterable) and not alone else [value]
    if not (texts := tuple(_text(f"each of {name}", item) for item in items)):
        raise BadUsage(f"{name} is empty: give at least one, or None for the default")
    return texts


def _path(name: str, value: StrPath | None) -> Path | None:
    return None if value is None else Path(_text(name, value))


def _output(name: str, value: StrPath | None) -> Path | None:
    path = _path(name, value)
    if path and os.path.exists(path) and (os.path.isdir(path) or not os.access(path, os.W_OK)):
        raise BadUsage(f"{name}: {path} is not a file that can be written to")
    return path


def _number(name: str, value: int | None, least: int = 0, most: int | None = None) -> int | None:
    if value is not None and type(value) is not int:
        raise _wrong_type(name, "an int", value)
    if value is not None and (value < least or (most is not None and value > most)):
        allowed = f"at least {least}" if most is None else f"from {least} to {most:,}"
        raise BadUsage(f"{name} must be {allowed}, not {value}")
    return value


def _flag(name: str, value: bool) -> bool:
    if not isinstance(value, bool):
        raise _wrong_type(name, "True or False", value)
    return value


def _shard(shard: tuple[int, int] | None) -> tuple[int, int] | None:
    if shard is None:
        return None
    if not isinstance(shard, tuple | list) or [type(each) for each in shard] != [int, int]:
        raise TypeError(f"shard must be a pair of ints, such as (1, 4), not {shard!r}")
    index, count = shard
    _number("the first number of shard", index, 1, count)
    return index, count


def _renaming(names: Mapping[str, str] | None) -> Renaming:
    if not isinstance(names, Mapping | None):
        raise _wrong_type("map", "a dict", names)
    return Renaming([(_text("map", a), _text("map", b)) for a, b in (names or {}).items()])


def _selection(
    operations: str | Iterable[str] | None,
    targets: str | Iterable[str] | None,
    profile: str,
    impl: StrPath | None,
    cc: StrPath | Iterable[StrPath] | None,
    opt: str | Iterable[str] | None,
    flash: int | None,
    ram: int | None,
    clock: int | None,
    max_cycles: int | None,
) -> Selection:
    selection = Selection(
        tuple(name.lower() for name in _several("operations", operations)),
        tuple(name.lower() for name in _several("targets", targets)),
        _text("profile", profile).lower(),
        _path("impl", impl),
        _several("cc", cc),
        tuple(level.removeprefix("-").removeprefix("O") for level in _several("opt", opt)),
        _number("flash", flash, 1),
        _number("ram", ram, 1),
        _number("clock", clock, 1),
        _number("max_cycles", max_cycles, 1),
    )
    # A Selection would take some of these mistakes for something that one target cannot do.
    try:
        for target in selection.targets or ["host"]:
            Setup.of(target, selection.profile, max_cycles=max_cycles)
        for level in selection.levels:
            Variant(opt=level).check()
    except ValueError as error:
        raise BadUsage(str(error)) from None
    return selection


@contextlib.contextmanager
def _running(reports: ReportFiles) -> Iterator[Watcher]:
    with _cache.kept_in_bounds(), reports.reserved():
        yield Watcher()


def check(
    operations: str | Iterable[str] | None = None,
    targets: str | Iterable[str] | None = None,
    *,
    profile: str = "fast",
    impl: StrPath | None = None,
    cc: StrPath | Iterable[StrPath] | None = None,
    opt: str | Iterable[str] | None = None,
    flash: int | None = None,
    ram: int | None = None,
    clock: int | None = None,
    max_cycles: int | None = None,
    vectors: StrPath | Iterable[StrPath] | None = None,
    map: Mapping[str, str] | None = None,
    responses: StrPath | None = None,
    seed: int | None = None,
    cases: int | None = None,
    thorough: bool = False,
    strict: bool = False,
    shard: tuple[int, int] | None = None,
    json: StrPath | None = None,
    junit: StrPath | None = None,
    html: StrPath | None = None,
    sarif: StrPath | None = None,
) -> CheckReport:
    """Does what `saltpan check` does with these options, and prints nothing.

    The report is true only if the check passed. Raises BadUsage, BadFile, BuildError or
    MissingTool if the check cannot be carried out.
    """
    selection = _selection(
        operations, targets, profile, impl, cc, opt, flash, ram, clock, max_cycles
    )
    reports = ReportFiles(
        _output("json", json),
        _output("html", html),
        _output("junit", junit),
        _output("sarif", sarif),
    )
    options = CheckOptions(
        [Path(name) for name in _several("vectors", vectors)],
        _renaming(map),
        _number("seed", seed),
        _number("cases", cases, 0, MOST_CASES),
        _flag("thorough", thorough),
        _flag("strict", strict),
        _shard(shard),
        figures=bool(reports.html),
    )
    with _running(reports) as watcher:
        if answers := _path("responses", responses):
            grades = run_grading(selection, options, answers, watcher)
            reports.write_grades(grades, answers)
            return _results.of_grades(grades, watcher.remarks)
        checked = run_check(selection, options, watcher)
        reports.write_check(checked)
        return _results.of_check(checked.verdict, watcher.remarks)


def bench(
    operations: str | Iterable[str] | None = None,
    targets: str | Iterable[str] | None = None,
    *,
    profile: str = "fast",
    impl: StrPath | None = None,
    cc: StrPath | Iterable[StrPath] | None = None,
    opt: str | Iterable[str] | None = None,
    flash: int | None = None,
    ram: int | None = None,
    clock: int | None = None,
    max_cycles: int | None = None,
    message_bytes: int | None = None,
    profile_functions: bool = False,
    baseline: StrPath | None = None,
    json: StrPath | None = None,
    html: StrPath | None = None,
) -> BenchReport:
    """Does what `saltpan bench` does with these options, and prints nothing.

    If it passed, the report is true, and is the sequence of its rows. A failed build is in its
    `build_errors`. Raises BadUsage, BadFile or MissingTool if nothing can be tried.
    """
    selection = _selection(
        operations, targets, profile, impl, cc, opt, flash, ram, clock, max_cycles
    )
    reports = ReportFiles(_output("json", json), _output("html", html))
    length = _number("message_bytes", message_bytes, 0, LONGEST_MESSAGE)
    by_function = _flag("profile_functions", profile_functions)
    with _running(reports) as watcher:
        benched = run_bench(selection, length, by_function, _path("baseline", baseline), watcher)
        reports.write_bench(benched)
        return _results.of_bench(benched)
