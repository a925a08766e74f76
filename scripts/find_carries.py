"""Rewrites vectors/carries/: inputs for the carries that the catalog's corner cases do not reach.

The search is seeded, so the files change only with the kernels, the corner cases or the search.
"""

import argparse
import itertools
import sys
from collections import defaultdict

from carry_seeds import seeds
from mutate import BUILDS, KERNELS  # which puts this checkout's package on the path

from saltpan import Error, catalog, vectors
from saltpan.checks.carries import Budget, run_until
from saltpan.checks.carries_search import Search, native_engine
from saltpan.engines.native import Goal
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.operation import Case, Operation, numbered
from saltpan.model.signature import Input, Inputs, Integer
from saltpan.runner.workers import workers
from saltpan.vectors.found import FOLDER, found_cases, path_for

BUDGET = Budget(runs=12_000, cycles=60_000_000)
SEEDS = 3_000
SOURCE = "saltpan's search for rare carries, scripts/find_carries.py"
# The family of the cases that scripts/survivors.py adds. This script keeps them.
REFUTING = "mutant"

Build = tuple[str, str]


def search_in(build: Build, kernel: Operation, found: list[Inputs]) -> set[Goal]:
    """Appends inputs that trigger new carries to `found`.

    Returns those the corner cases trigger.
    """
    with Session(Setup.of(*build)) as session:
        search = Search(session, kernel, " ".join([*build, kernel.name]))
        for case in kernel.corner_cases():
            search.attempt(case)
        already_reached = set(search.seen)
        run_until(search, [Case("found", inputs) for inputs in found], BUDGET)
        tried = (Case("seed", inputs) for inputs in seeds(kernel, SEEDS))
        run_until(search, itertools.takewhile(lambda _: search.open, tried), BUDGET)
        run_until(search, itertools.takewhile(lambda _: search.open, search.cases()), BUDGET)
    for finding in search.tally.findings:
        raise Error(f"{finding.message}: {finding.commands()[0]}")
    for goal, inputs in search.seen.items():
        if goal not in already_reached and inputs not in found:
            found.append(inputs)
    return already_reached


def smallest_cover(
    kernel: Operation, found: list[Inputs], already_reached: dict[Build, set[Goal]]
) -> list[Case]:
    """Returns a few of the found inputs that together trigger all of their rare carries.

    It greedily takes the input that triggers the most of those still missing.
    """
    reach: list[set[tuple[Build, Goal]]] = [set() for _ in found]
    for build in already_reached:
        with Session(Setup.of(*build)) as session:
            engine = native_engine(session, kernel)
            engine.record_carries()
            for inputs, goals in zip(found, reach, strict=True):
                session.run(kernel, inputs)
                goals.update(
                    (build, goal) for goal in set(engine.carries_seen()) - already_reached[build]
                )
    aims = []
    while any(reach):
        best = max(reach, key=len)
        where = ", ".join(sorted({target for (target, _), _ in best}))
        aims.append(("carry", f"a rare carry on {where}", found[reach.index(best)]))
        reach = [goals - best for goals in reach]
    return numbered(aims)


def cases_for(names: list[str]) -> dict[str, list[Case]]:
    """Returns each kernel's cases. They take the same inputs, so each can reuse the others'."""
    kernels = [catalog.OPERATIONS.find(name) for name in names]
    found: list[Inputs] = []
    already_reached = {
        k.name: {b: search_in(b, k, found) for b in BUILDS if not Setup.of(*b).lacks(k)}
        for k in kernels
    }
    return {
        kernel.name: smallest_cover(kernel, found, already_reached[kernel.name])
        for kernel in kernels
    }


def write_cases(kernel: Operation, cases: list[Case]) -> None:
    """Numbers the cases within their families, and writes the kernel's file if there are any."""
    FOLDER.mkdir(exist_ok=True)
    path_for(kernel.name).unlink(missing_ok=True)
    if cases := numbered((each.id.partition("-")[0], each.comment, each.inputs) for each in cases):
        path_for(kernel.name).write_text(vectors.render(catalog.OPERATIONS, kernel, cases, SOURCE))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="KERNEL",
        help="also redoes the kernels that take the same inputs",
    )
    names = set(parser.parse_args().names or KERNELS)
    for name in names - set(KERNELS):
        parser.error(f"{name!r} is none of {', '.join(KERNELS)}")
    groups: dict[tuple[Input | Integer, ...], list[str]] = defaultdict(list)
    for name in KERNELS:
        groups[catalog.OPERATIONS.find(name).inputs].append(name)
    try:
        with workers(catalog.OPERATIONS) as pool:
            results = list(pool.map(cases_for, filter(names.intersection, groups.values())))
    except Error as error:
        sys.exit(str(error))
    for name, cases in (item for result in results for item in result.items()):
        kernel = catalog.OPERATIONS.find(name)
        cases += (case for case in found_cases(kernel) if case.id.startswith(REFUTING))
        write_cases(kernel, cases)
        if cases:
            print(f"{name}: {len(cases)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
