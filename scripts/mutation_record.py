"""Scores the mutants as scripts/mutate does, but runs only those of kernels that have changed.

tests/mutation_record.json holds, from the last full run, a digest of each kernel's linked machine
code, and how many of each function's mutants were caught. The other kernels' scores come from it.
"""

import argparse
import hashlib
import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import mutate

from saltpan import Error, MissingTool, catalog
from saltpan.engines.setup import Setup
from saltpan.runner.workers import workers

RECORD = Path(__file__).resolve().parents[1] / "tests" / "mutation_record.json"


class BuildRecord(TypedDict):
    # The digest of each kernel's machine code.
    digests: dict[str, str]
    # These two are counts per function, not per kernel, since several kernels may link one
    # function.
    mutants: dict[str, int]
    caught: dict[str, int]


EMPTY = BuildRecord(digests={}, mutants={}, caught={})


@dataclass(frozen=True)
class LinkedKernel:
    digest: str
    functions: frozenset[str]
    # The digest of the tables that it links.
    constants: str = ""


def digest(*parts: bytes | bytearray) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def link_kernels(build: tuple[str, str], names: Iterable[str]) -> dict[str, LinkedKernel]:
    setup, linked = Setup.of(*build), {}
    for operation in map(catalog.OPERATIONS.find, names):
        program = None if setup.lacks(operation) else setup.build(operation)
        if program and setup.in_assembly(operation, program):
            image, code = program.image, program.layout.code
            linked[operation.name] = LinkedKernel(
                digest(image.contents(code, 0)[: len(code)]),
                frozenset(name for address, name in image.functions if address in code),
                digest(*(each.data for each in image.sections if each.name == ".rodata")),
            )
    return linked


def changed_functions(linked: dict[str, LinkedKernel], digests: dict[str, str]) -> set[str]:
    """Returns every function that a new or changed kernel links.

    If a kernel has been removed it returns them all, since that kernel may have caught the mutants
    of a shared function.
    """
    one_is_gone = not digests.keys() <= linked.keys()
    return {
        function
        for name, kernel in linked.items()
        if one_is_gone or kernel.digest != digests.get(name)
        for function in kernel.functions
    }


def score(build: tuple[str, str], names: list[str], last: BuildRecord) -> tuple[BuildRecord, int]:
    """Returns the build's current record, and the number of mutants that were run to make it."""
    linked = link_kernels(build, names)
    changed = changed_functions(linked, last["digests"])
    unchanged = {name for kernel in linked.values() for name in kernel.functions} - changed
    mutants = {name: count for name, count in last["mutants"].items() if name in unchanged}
    caught = {name: last["caught"][name] for name in mutants}

    # Any kernel that links a function may catch its mutants.
    users = [name for name, kernel in linked.items() if kernel.functions & changed]
    ran = 0
    for mutant, survivor in mutate.fates_in(build, users).items():
        if mutant.function not in unchanged:
            mutants[mutant.function] = mutants.get(mutant.function, 0) + 1
            caught[mutant.function] = caught.get(mutant.function, 0) + (survivor is None)
            ran += 1
    digests = {name: kernel.digest for name, kernel in linked.items()}
    return BuildRecord(digests=digests, mutants=mutants, caught=caught), ran


def report(title: str, record: BuildRecord, ran: int) -> bool:
    """Prints the score, and returns whether enough mutants were caught."""
    total, caught = sum(record["mutants"].values()), sum(record["caught"].values())
    print(f"{title}: {caught:,} of {total:,} mutants caught; {ran:,} run, {total - ran:,} recorded")
    enough = total > 0 and 100 * caught >= mutate.LEAST_PERCENT * total
    if not enough:
        print(f"  That is below {mutate.LEAST_PERCENT}%. scripts/mutate lists the survivors.")
    return enough


def totals(records: dict[str, BuildRecord]) -> dict[str, tuple[int, int]]:
    """For each build, the numbers of mutants and of those caught."""
    return {
        title: (sum(record["mutants"].values()), sum(record["caught"].values()))
        for title, record in records.items()
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--all", action="store_true", help="mutate every kernel, and write the record if it passes"
    )
    full_run = parser.parse_args().all
    last = json.loads(RECORD.read_text()) if RECORD.exists() else {}
    reused = {} if full_run else last
    builds = {" ".join(build): build for build in mutate.BUILDS}
    now, passed = {}, True
    try:
        with workers(catalog.OPERATIONS) as pool:
            futures = {
                title: pool.submit(score, build, mutate.KERNELS, reused.get(title, EMPTY))
                for title, build in builds.items()
            }
            for title, future in futures.items():
                now[title], ran = future.result()
                passed &= report(title, now[title], ran)
    except Error as error:
        print(error, file=sys.stderr)
        return 3 if isinstance(error, MissingTool) else 1

    if passed and now != last:
        if full_run:
            RECORD.write_text(json.dumps(now, indent=1, sort_keys=True) + "\n")
            print(f"Wrote tests/{RECORD.name}. Run scripts/figures.py --tables, and commit both.")
        else:
            print(f"tests/{RECORD.name} is out of date. scripts/test --slow writes it.")
    if totals(now) != totals(last):
        print("FAILED: the scores in docs/internals/carries.md are out of date.")
        return 1
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
