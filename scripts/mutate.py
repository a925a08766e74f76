"""Drops one carry at a time from the built assembly kernels, and runs the corner cases.

Fails unless they catch 98% of those mutants in every build. See docs/internals/carries.md.
"""

import argparse
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "asm"), str(ROOT / "pkg")]

from gen.core.contracts import CONTRACTS  # noqa: E402
from saltpan import Error, MissingTool, catalog  # noqa: E402
from saltpan.catalog import SIZED_KERNELS  # noqa: E402
from saltpan.engines.setup import Setup  # noqa: E402
from saltpan.model.operation import Operation  # noqa: E402
from saltpan.runner.mutants import Mutant, Survivor, mutate  # noqa: E402
from saltpan.runner.workers import workers  # noqa: E402
from saltpan.vectors.found import corner_cases  # noqa: E402

# One for each set of files in asm/. Only on AVR does the profile change the assembly.
BUILDS = (
    ("avr", "fast"),
    ("avr", "small"),
    ("cortex-m0", "fast"),
    ("cortex-m3", "fast"),
    ("cortex-m4", "fast"),
    ("msp430", "fast"),
    ("msp430x16", "fast"),
    ("msp430x32", "fast"),
    ("pic24", "fast"),
    ("dspic", "fast"),
    ("riscv32", "fast"),
)
TARGETS = list(dict.fromkeys(target for target, _ in BUILDS))
KERNELS = list(CONTRACTS)
LEAST_PERCENT = 98

Fates = dict[Mutant, Survivor | None]


def mutated_in(build: tuple[str, str], kernels: list[str]) -> list[Operation]:
    """Those of the kernels whose mutants count for this build."""
    # Both profiles share these kernels, so they are mutated only in `fast`.
    shared = SIZED_KERNELS if build[1] == "small" else ()
    operations = (catalog.OPERATIONS.find(name) for name in kernels if name not in shared)
    # Where a chip takes a kernel from the C, its carries are the compiler's and not ours.
    return list(filter(Setup.of(*build).in_assembly, operations))


def fates_in(build: tuple[str, str], kernels: list[str]) -> Fates:
    """Mutates the kernels. Maps each mutant to None if it was caught, or else to its survivor."""
    operations = mutated_in(build, kernels)
    return mutate(Setup.of(*build), ((each, corner_cases(each)) for each in operations))


def report(title: str, fates: Fates) -> bool:
    """Prints the score and the survivors, and returns whether enough mutants were caught."""
    survivors = [(mutant, fate) for mutant, fate in fates.items() if fate]
    total, caught = len(fates), len(fates) - len(survivors)
    enough = 100 * caught >= LEAST_PERCENT * total
    score = f"{10_000 * caught // total / 100:.2f}%" if total else "nothing to mutate"
    verdict = "" if enough else f", which is below {LEAST_PERCENT}%"
    print(f"{title}: caught {caught:,} of {total:,} mutants, {score}{verdict}")
    for mutant, survivor in survivors:
        flag = {0: "never ran", 1: f"flag always {sum(survivor.seen)}", 2: "saw both values"}
        print(
            f"  {survivor.kernel} at {survivor.address:#x}, {mutant.function}+{mutant.offset:#x}:"
            f" {mutant.instruction}, {flag[len(survivor.seen)]}"
        )
    return enough


def parse(
    parser: argparse.ArgumentParser, arguments: list[str]
) -> tuple[argparse.Namespace, list[tuple[str, str]], list[str]]:
    """Also takes the names of targets and kernels. Returns the options, builds and kernels."""
    parser.add_argument("names", nargs="*", metavar="TARGET|KERNEL", help="by default, all")
    options = parser.parse_args(arguments)
    for name in options.names:
        if name not in TARGETS + KERNELS:
            parser.error(f"{name!r} is none of {', '.join(TARGETS + KERNELS)}")
    builds = [build for build in BUILDS if build[0] in options.names] or list(BUILDS)
    return options, builds, [name for name in KERNELS if name in options.names] or KERNELS


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="scripts/mutate", description=__doc__)
    _, builds, kernels = parse(parser, arguments)
    passed, total = True, 0
    try:
        with workers(catalog.OPERATIONS) as pool:
            futures = [pool.submit(fates_in, build, kernels) for build in builds]
            for build, future in zip(builds, futures, strict=True):
                passed &= report(" ".join(build), future.result())
                total += len(future.result())
    except Error as error:
        print(error, file=sys.stderr)
        return 3 if isinstance(error, MissingTool) else 1
    return 0 if passed and total else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
