"""Tests the prover: gives it the mutants of scripts/mutate, and fails if it proves a wrong one.

The prover answers first, with no help from a test case. Then the simulator says which mutants
change a result. See docs/internals/carries.md.
"""

import argparse
import gc
import math
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import mutate  # which puts this checkout's package on the path

from saltpan import Error, MissingTool, catalog
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.finding import Finding
from saltpan.model.operation import Case, Operation
from saltpan.prove.claim import Claim
from saltpan.prove.counterexample import STARTS, counterexamples, sampled_counterexamples
from saltpan.prove.decide import Undecided, decide
from saltpan.prove.execution import library_kernel
from saltpan.prove.stops import Stop
from saltpan.runner import mutants
from saltpan.runner.mutants import Mutant
from saltpan.runner.placements import misplaced
from saltpan.runner.proofs import SECONDS, conditions_of, has_equation
from saltpan.runner.workers import workers
from saltpan.vectors.found import corner_cases

# How a mutant's run may end, in the order of the report.
SAMPLED = "broken by a sample"
WRONG = "wrong and not proved"
UNKNOWN = "neither caught nor proved"
LATE = "out of time"
HARMLESS = "proved harmless"
FALSE_PROOF = "WRONG BUT PROVED"
_ENDINGS = (SAMPLED, WRONG, UNKNOWN, LATE, HARMLESS, FALSE_PROOF)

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

    def among(self, every: Sequence[Mutant], label: str) -> list[Mutant]:
        order = random.Random(f"{self.seed} {label}").sample(every, len(every))
        return order[self.share - 1 :: self.shares][: self.most]


class Patched:
    """One of the library's kernels, which meets the prover and the simulator with any patches."""

    def __init__(self, session: Session, kernel: Operation) -> None:
        self.session, self.kernel = session, kernel
        self.claims = library_kernel(session.setup, kernel)
        # The shapes of the claims that are proved. A patch changes few of a ladder step's.
        self._proved: set[object] = set()

    def unproved(self, claims: list[Claim], deadline: float) -> tuple[Claim, Undecided] | None:
        for claim in claims:
            if (shape := claim.shape()) not in self._proved:
                if isinstance(verdict := decide(claim, deadline), Undecided):
                    return claim, verdict
                self._proved.add(shape)
        return None

    def obstacle(self, patches: Patches, deadline: float) -> Obstacle | None:
        """What keeps the patched kernel from being proved, or None if it is proved."""
        try:
            return self.unproved(self.claims(deadline, patches), deadline)
        except Stop as stop:
            return stop

    def _confirmed(
        self, patches: Patches, claim: Claim, found: Iterable[dict[str, bytes]]
    ) -> Finding | None:
        cases = (Case("counterexample", {**operands}) for operands in found)
        run = (self.session, self.kernel)
        findings = (mutants.judge_patched(*run, x, conditions_of(claim), patches) for x in cases)
        return next(filter(None, findings), None)

    def fails_a_sample(self, patches: Patches, claim: Claim) -> bool:
        """A stage's operands are not the kernel's, so the simulator cannot confirm those."""
        found = sampled_counterexamples(claim)
        return any(found) if claim.is_stage else bool(self._confirmed(patches, claim, found))

    def refutation(
        self,
        patches: Patches,
        claim: Claim,
        left: Undecided | None = None,
        deadline: float = math.inf,
        starts: int = STARTS,
    ) -> Finding | None:
        """Searches for operands that break a mutant's claim, and has the simulator confirm them."""
        if claim.is_stage:
            return None
        seeds = (case.inputs for case in corner_cases(self.kernel))
        found = counterexamples(claim, left.suspects if left else (), deadline, seeds, starts)
        return self._confirmed(patches, claim, found)

    def is_wrong(self, patches: Patches) -> bool:
        """Tries harder than the corner cases do, for a mutant that was proved."""
        found = (self.refutation(patches, claim) for claim in self.claims(math.inf, patches))
        return any(found) or bool(misplaced(self.session.setup, self.kernel, patches=patches))

    def answer(self, patches: Patches, seconds: float, samples: bool) -> str:
        """What the prover alone says: SAMPLED, HARMLESS, LATE or UNKNOWN."""
        deadline = time.monotonic() + seconds
        try:
            claims = self.claims(deadline, patches)
        except Stop:
            return LATE if time.monotonic() > deadline else UNKNOWN
        changed = [
            claim for claim in claims if len(claims) == 1 or claim.shape() not in self._proved
        ]
        if samples and any(self.fails_a_sample(patches, claim) for claim in changed):
            return SAMPLED
        if not self.unproved(changed, deadline):
            return HARMLESS
        return LATE if time.monotonic() > deadline else UNKNOWN


def shared_out(build: Build, names: list[str]) -> dict[str, list[Mutant]]:
    """Gives each mutant to one kernel: the smallest that links it."""
    setup, taken = Setup.of(*build), set[Mutant]()
    kernels = mutate.mutated_in(build, names)
    linked = {kernel.name: mutants.mutants_in(setup.build(kernel)) for kernel in kernels}
    shares = {}
    for name in sorted(linked, key=lambda each: len(linked[each])):
        shares[name] = [mutant for mutant in linked[name] if mutant not in taken]
        taken.update(linked[name])
    return {name: share for name, share in shares.items() if share}


def endings(
    build: Build, name: str, chosen: list[Mutant], seconds: float, samples: bool = True
) -> dict[Mutant, str] | None:
    """How each mutant's run ends, or None if the kernel is not proved as it is."""
    setup, kernel = Setup.of(*build), catalog.OPERATIONS.find(name)
    every = mutants.mutants_in(setup.build(kernel))
    patches = {mutant: {every[mutant].address: every[mutant].patch} for mutant in chosen}
    with Session(setup) as session:
        patched = Patched(session, kernel)
        if patched.obstacle({}, time.monotonic() + SECONDS):
            return None
        results = {mutant: patched.answer(patches[mutant], seconds, samples) for mutant in chosen}
        searched = {mutant for mutant in chosen if results[mutant] != SAMPLED}
        fates = mutants.mutate(setup, [(kernel, corner_cases(kernel))], searched.__contains__)
        for mutant, survives in fates.items():
            if results[mutant] == HARMLESS and (not survives or patched.is_wrong(patches[mutant])):
                results[mutant] = FALSE_PROOF
            elif results[mutant] == UNKNOWN and not survives:
                results[mutant] = WRONG
    return results


def _summary(counts: Counter[str]) -> str:
    parts = "".join(f"; {counts[ending]:,} {ending}" for ending in _ENDINGS if counts[ending])
    return f"ran {counts.total():,} mutants{parts}"


def report(title: str, results: dict[Mutant, str] | None) -> Counter[str]:
    """Prints a kernel's counts, and returns them."""
    if results is None:
        print(f"{title}: not run, since it is not proved even unchanged", flush=True)
        return Counter()
    counts = Counter(results.values())
    print(f"{title}: {_summary(counts)}")
    for mutant, ending in results.items():
        if ending in (HARMLESS, FALSE_PROOF):
            print(f"  {ending}: {mutant.function}+{mutant.offset:#x}: {mutant.instruction}")
    sys.stdout.flush()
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
    parser.add_argument("--seed", type=int, default=0, help="decides the shares and their order")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="for each proof")
    parser.add_argument("--no-samples", action="store_true", help="search for a proof of each")
    parser.add_argument("--jobs", type=int, help="by default, one for each core")
    options, builds, names = mutate.parse(parser, arguments)
    choice = Choice(options.share[0], options.share[1], options.each, options.seed)
    names = [name for name in names if has_equation(catalog.OPERATIONS.find(name))]
    how, counts = (options.seconds, not options.no_samples), Counter[str]()
    # Circuits have many nodes, and the usual rate of collection takes a quarter of the time.
    gc.set_threshold(200_000)
    try:
        with workers(catalog.OPERATIONS, options.jobs) as pool:
            futures, shares = {}, [pool.submit(shared_out, build, names) for build in builds]
            for build, share in zip(builds, shares, strict=True):
                for name, every in share.result().items():
                    title = f"{' '.join(build)}, {name}"
                    futures[title] = pool.submit(
                        endings, build, name, choice.among(every, title), *how
                    )
            for title, future in futures.items():
                counts += report(title, future.result())
    except Error as error:
        print(error, file=sys.stderr)
        return 3 if isinstance(error, MissingTool) else 1
    print(f"In all, {_summary(counts)}.")
    return 0 if counts[SAMPLED] + counts[WRONG] and not counts[FALSE_PROOF] else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
