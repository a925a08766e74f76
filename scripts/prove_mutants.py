"""Tests the prover: gives it the mutants of scripts/mutate, and fails if it proves a wrong one.

The prover answers first, with no help from a test case. Then the simulator says which mutants
change a result. See docs/internals/carries.md.
"""

import argparse
import math
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import mutate  # which puts this checkout's package on the path

from saltpan import Error, MissingTool, catalog
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.conditions import Conditions
from saltpan.model.finding import Finding
from saltpan.model.operation import Case, Operation
from saltpan.prove.claim import Claim
from saltpan.prove.counterexample import STARTS, counterexamples
from saltpan.prove.decide import Undecided, decide
from saltpan.prove.execution import library_claims
from saltpan.prove.stops import Stop
from saltpan.runner import mutants
from saltpan.runner.placements import misplaced
from saltpan.runner.proofs import SECONDS, has_equation
from saltpan.runner.workers import workers
from saltpan.vectors.found import corner_cases

# How a mutant's run may end, in the order of the report.
WRONG = "wrong and not proved"
UNKNOWN = "neither caught nor proved"
LATE = "out of time"
HARMLESS = "proved harmless"
FALSE_PROOF = "WRONG BUT PROVED"

Build = tuple[str, str]
Patches = Mapping[int, bytes]
Obstacle = Stop | tuple[Claim, Undecided]


@dataclass(frozen=True)
class Choice:
    """Which of a kernel's mutants to take: one share of so many, and of those at most `most`."""

    share: int = 1
    shares: int = 1
    most: int | None = None
    seed: int = 0

    def among(self, count: int, label: str) -> list[int]:
        order = random.Random(f"{self.seed} {label}").sample(range(count), count)
        return order[self.share - 1 :: self.shares][: self.most]


def obstacle(setup: Setup, kernel: Operation, patches: Patches, deadline: float) -> Obstacle | None:
    """What keeps the patched kernel from being proved, or None if it is proved."""
    try:
        claims = library_claims(setup, kernel, deadline, patches)
    except Stop as stop:
        return stop
    verdicts = ((claim, decide(claim, deadline)) for claim in claims)
    return next(((c, verdict) for c, verdict in verdicts if isinstance(verdict, Undecided)), None)


def refutation(
    setup: Setup,
    kernel: Operation,
    patches: Patches,
    claim: Claim,
    left: Undecided | None = None,
    deadline: float = math.inf,
    starts: int = STARTS,
) -> Finding | None:
    """Searches for operands that break a mutant's claim, and has the simulator confirm them."""
    conditions = Conditions(overlap=next(iter(claim.overlap), None))
    seeds = (case.inputs for case in corner_cases(kernel))
    with Session(setup) as session:
        for found in counterexamples(claim, left.suspects if left else (), deadline, seeds, starts):
            case = Case("counterexample", {**found})
            if finding := mutants.judge_patched(session, kernel, case, conditions, patches):
                return finding
    return None


def _is_wrong(setup: Setup, kernel: Operation, patches: Patches) -> bool:
    """Tries harder than the corner cases do, for a mutant that was proved."""
    claims = library_claims(setup, kernel, patches=patches)
    found = (refutation(setup, kernel, patches, claim) for claim in claims)
    return any(found) or bool(misplaced(setup, kernel, patches=patches))


def endings(build: Build, name: str, choice: Choice, seconds: float) -> dict[str, str] | None:
    """How each chosen mutant's run ends, or None if the kernel is not proved as it is."""
    setup, kernel = Setup.of(*build), catalog.OPERATIONS.find(name)
    every = [(m, {x.address: x.patch}) for m, x in mutants.mutants_in(setup.build(kernel)).items()]
    chosen = dict(every[at] for at in choice.among(len(every), f"{build} {name}"))
    if chosen and obstacle(setup, kernel, {}, time.monotonic() + seconds):
        return None
    proved, late = set(), set()
    for mutant, patches in chosen.items():
        deadline = time.monotonic() + seconds
        if not obstacle(setup, kernel, patches, deadline):
            proved.add(mutant)
        elif time.monotonic() > deadline:
            late.add(mutant)

    results = {}
    fates = mutants.mutate(setup, [(kernel, corner_cases(kernel))], chosen.__contains__)
    for mutant, survives in fates.items():
        if mutant in proved:
            is_wrong = not survives or _is_wrong(setup, kernel, chosen[mutant])
            ending = FALSE_PROOF if is_wrong else HARMLESS
        else:
            ending = LATE if mutant in late else UNKNOWN if survives else WRONG
        results[f"{name}, {mutant.function}+{mutant.offset:#x}: {mutant.instruction}"] = ending
    return results


def report(title: str, kernels: Mapping[str, dict[str, str] | None]) -> Counter[str]:
    """Prints a build's counts, and returns them."""
    results = {mutant: end for each in kernels.values() for mutant, end in (each or {}).items()}
    counts = Counter(results.values())
    order = (WRONG, UNKNOWN, LATE, HARMLESS, FALSE_PROOF)
    parts = "".join(f"; {counts[ending]:,} {ending}" for ending in order if counts[ending])
    print(f"{title}: ran {len(results):,} mutants{parts}", flush=True)
    for mutant, ending in results.items():
        if ending in (HARMLESS, FALSE_PROOF):
            print(f"  {ending}: {mutant}")
    if skipped := [name for name, each in kernels.items() if each is None]:
        print(f"  not run, since they are not proved even unchanged: {', '.join(skipped)}")
    return counts


def _share(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([1-9]\d*)/([1-9]\d*)", text)
    if not found or int(found[1]) > int(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a share, such as 3/10 for the third")
    return int(found[1]), int(found[2])


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=_share, default=(1, 1), metavar="K/N", help="the Kth of N")
    parser.add_argument("--each", type=int, metavar="N", help="at most N mutants of each kernel")
    parser.add_argument("--seed", type=int, default=0, help="decides the shares and the samples")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="for each proof")
    parser.add_argument("--jobs", type=int, help="by default, one for each core")
    options, builds, names = mutate.parse(parser, arguments)
    choice = Choice(options.share[0], options.share[1], options.each, options.seed)
    names = [name for name in names if has_equation(catalog.OPERATIONS.find(name))]
    counts = Counter[str]()
    try:
        with workers(catalog.OPERATIONS, options.jobs) as pool:
            futures = {
                build: {
                    kernel.name: pool.submit(endings, build, kernel.name, choice, options.seconds)
                    for kernel in mutate.mutated_in(build, names)
                }
                for build in builds
            }
            for build, kernels in futures.items():
                counts += report(" ".join(build), {k: each.result() for k, each in kernels.items()})
    except Error as error:
        print(error, file=sys.stderr)
        return 3 if isinstance(error, MissingTool) else 1
    print(f"In all, {counts.total():,} mutants ran, and {counts[FALSE_PROOF]} were wrongly proved.")
    return 0 if counts[WRONG] and not counts[FALSE_PROOF] else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
