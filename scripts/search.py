"""Searches for faster kernels, and stores each winner in asm/gen/FAMILY/winners.json.

A winner is kept only if it takes fewer cycles than the committed one, and `saltpan prove` proves
the kernels that it changes. The same seed, trials and starting point give the same winner.
"""

import argparse
import importlib
import math
import random
import subprocess
import sys
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "asm"), str(ROOT / "pkg")]

from gen.core import search  # noqa: E402

Winner = tuple[search.Problem, search.Parameters]


def problems() -> list[search.Problem]:
    families = sorted(path.parent.name for path in ROOT.glob("asm/gen/*/searches.py"))
    modules = (importlib.import_module(f"gen.{family}.searches") for family in families)
    return [problem for module in modules for problem in module.PROBLEMS]


def succeeds(*arguments: str) -> bool:
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, check=False).returncode == 0


def generate() -> bool:
    return succeeds("scripts/generate.py")


def proved(problem: search.Problem) -> bool:
    targets = problem.targets if problem.kernels else ()
    commands = [("saltpan", "prove", *problem.kernels, "-t", target) for target in targets]
    if problem.tests:
        commands.append(("pytest", "-q", *problem.tests))
    return bool(commands) and all(succeeds("-m", *command) for command in commands)


def keep_if_proved(winners: Sequence[Winner]) -> bool:
    """Commits the winners and generates the files. Undoes both unless the proofs succeed."""
    before = {problem.name: search.winner(problem.name).parameters for problem, _ in winners}
    kept = False
    try:
        for problem, parameters in winners:
            search.commit(problem.name, parameters)
        kept = generate() and all(proved(problem) for problem, _ in winners)
    finally:
        if not kept:
            for name, parameters in before.items():
                search.commit(name, parameters)
            generate()
    print(f"{', '.join(before)}: {'proved and kept' if kept else 'not proved, so not kept'}")
    return kept


def committed_cycles(problem: search.Problem) -> float:
    """Returns infinity if the committed winner no longer fits its generator."""
    try:
        return problem.cycles(search.winner(problem.name))
    except search.Unfit:
        return math.inf


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", help="such as 'armv6m/*'; without it, lists them all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--afresh", action="store_true", help="start from the defaults")
    parser.add_argument("--dry-run", action="store_true", help="search, but keep nothing")
    options = parser.parse_args()
    chosen = [each for each in problems() if fnmatch(each.name, options.pattern or "*")]
    if not chosen:
        parser.error(f"nothing matches {options.pattern}: leave it out to list the names")
    # Nothing can be generated while a winner is out of date, so those are replaced together, first.
    replacements: list[Winner] = []
    improvements: list[Winner] = []
    for problem in chosen:
        before = committed_cycles(problem)
        stale = before == math.inf
        print(f"{problem.name}: {'out of date' if stale else f'{before:g} cycles'}", flush=True)
        if not options.pattern:
            continue
        start = {} if options.afresh or stale else search.winner(problem.name).parameters
        try:
            found = problem.search(problem, start, random.Random(options.seed), options.trials)
        except search.Unfit as error:
            parser.error(f"{problem.name}: {error}")
        after = problem.cycles(search.Choices(found))
        print(f"  found {after:g}", flush=True)
        if after < before and not options.dry_run:
            (replacements if stale else improvements).append((problem, found))
    batches = [replacements, *([winner] for winner in improvements)]
    outcomes = [keep_if_proved(batch) for batch in batches if batch]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
