"""Refutes each mutant that the corner cases miss, or proves it harmless.

With --save, it adds the refuting inputs to vectors/carries/. Fails if a survivor is left undecided.
See docs/internals/carries.md.
"""

import argparse
import json
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass

import mutate  # which puts this checkout's package on the path
from find_carries import REFUTING, write_cases
from mutation_record import EMPTY, RECORD, changed_functions, link_kernels
from prove_mutants import Build, Obstacle, Patched

from saltpan import Error, MissingTool, catalog
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.operation import Case, Operation
from saltpan.prove.stops import Stop
from saltpan.runner import mutants
from saltpan.runner.mutants import Mutant
from saltpan.runner.placements import misplaced
from saltpan.runner.proofs import SECONDS, has_equation
from saltpan.vectors.found import corner_cases, found_cases

REFUTED, HARMLESS, UNDECIDED = "refuted", "harmless", "undecided"
_STARTS = 4_000


@dataclass(frozen=True)
class Verdict:
    ending: str
    kernel: str
    detail: str
    # One that catches the mutant wherever the stack and the buffers are.
    case: Case | None = None


def survivors_in(build: Build, names: list[str]) -> dict[Mutant, list[Operation]]:
    """Each survivor, with the kernels that link it. The record spares the functions with none."""
    setup, kernels = Setup.of(*build), mutate.mutated_in(build, names)
    last = json.loads(RECORD.read_text()).get(" ".join(build), EMPTY)
    linked = link_kernels(build, [kernel.name for kernel in kernels])
    digests = {name: digest for name, digest in last["digests"].items() if name in linked}
    functions = changed_functions(linked, digests)
    functions |= {name for name, count in last["mutants"].items() if last["caught"][name] < count}
    kernels = [kernel for kernel in kernels if linked[kernel.name].functions & functions]
    cases = ((kernel, corner_cases(kernel)) for kernel in kernels)
    fates = mutants.mutate(setup, cases, lambda mutant: mutant.function in functions)
    found = defaultdict(list)
    for kernel in kernels:
        for mutant in filter(fates.get, mutants.mutants_in(setup.build(kernel))):
            found[mutant].append(kernel)
    return found


def _by_its_caller(setup: Setup, kernel: Operation, mutant: Mutant) -> Verdict | None:
    """A loop over blocks or steps has code that a kernel, which does only one, does not need."""
    callers = (each for each in catalog.OPERATIONS.values() if not each.kernel)
    for caller in callers:
        if kernel.name.startswith(f"{caller.name}_") and not setup.lacks(caller):
            fates = mutants.mutate(setup, [(caller, caller.corner_cases())], mutant.__eq__)
            if fates == {mutant: None}:
                return Verdict(REFUTED, kernel.name, f"by the corner cases of {caller.name}")
    return None


def verdict_in(setup: Setup, kernel: Operation, mutant: Mutant, seconds: float) -> Verdict:
    consumer = mutants.mutants_in(setup.build(kernel))[mutant]
    patches, start = {consumer.address: consumer.patch}, time.monotonic()
    left: Obstacle | None = Stop("its contract is not a polynomial")
    with Session(setup) as session:
        if has_equation(kernel):
            patched = Patched(session, kernel)
            left = patched.obstacle(patches, start + seconds / 2)
        if isinstance(left, tuple):
            claim, undecided = left
            if finding := patched.refutation(patches, claim, undecided, start + seconds, _STARTS):
                case = Case(REFUTING, finding.inputs, f"a dropped carry on {setup.target}")
                return Verdict(REFUTED, kernel.name, "by an input", None if claim.overlap else case)
    if isinstance(left, Stop) and (finding := misplaced(setup, kernel, start + seconds, patches)):
        return Verdict(REFUTED, kernel.name, f"by a placement: {finding.message}")
    if verdict := _by_its_caller(setup, kernel, mutant):
        return verdict
    if left is None:
        return Verdict(HARMLESS, kernel.name, "the kernel is proved without this carry")
    return Verdict(UNDECIDED, kernel.name, (left if isinstance(left, Stop) else left[1]).reason)


def verdicts(build: Build, names: list[str], seconds: float) -> dict[Mutant, Verdict]:
    """One kernel may refute a mutant, but it is harmless only if all that link it are proved."""
    setup, results = Setup.of(*build), {}
    for mutant, kernels in survivors_in(build, names).items():
        tried = []
        for kernel in kernels:
            tried.append(verdict_in(setup, kernel, mutant, seconds))
            if tried[-1].ending == REFUTED:
                break
        results[mutant] = min(tried, key=lambda v: (REFUTED, UNDECIDED, HARMLESS).index(v.ending))
    return results


def save(found: dict[Mutant, Verdict]) -> None:
    for verdict in found.values():
        kernel = catalog.OPERATIONS.find(verdict.kernel)
        cases = found_cases(kernel)
        if verdict.case and all(verdict.case.inputs != case.inputs for case in cases):
            write_cases(kernel, [*cases, verdict.case])


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", action="store_true", help="add the inputs to vectors/carries/")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="for each survivor")
    options, builds, names = mutate.parse(parser, arguments)
    undecided = 0
    try:
        # One build at a time, since a saved input may catch the next build's survivors too.
        for build in builds:
            found = verdicts(build, names, options.seconds)
            counts = Counter(verdict.ending for verdict in found.values())
            parts = ", ".join(f"{counts[each]} {each}" for each in (REFUTED, HARMLESS, UNDECIDED))
            print(f"{' '.join(build)}: {len(found)} survivors: {parts}")
            for mutant, verdict in found.items():
                place = f"{verdict.kernel}, {mutant.function}+{mutant.offset:#x}"
                print(f"  {place}: {mutant.instruction}, {verdict.ending}: {verdict.detail}")
            sys.stdout.flush()
            undecided += counts[UNDECIDED]
            if options.save:
                save(found)
    except Error as error:
        print(error, file=sys.stderr)
        return 3 if isinstance(error, MissingTool) else 1
    return 1 if undecided else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
