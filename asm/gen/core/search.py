"""Searches for a generator's fastest parameters, and keeps the winners in committed files.

A generator asks a `Choices` for each parameter that may affect speed but never a result. When the
files are generated, the answers are the committed winners. scripts/search.py tries others.
"""

import json
import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

# By name. Each value is as JSON would give it back.
Parameters = Mapping[str, Any]

_GENERATORS = Path(__file__).resolve().parent.parent


class Unfit(Exception):
    """Raised for parameters that give no code, or code that is past a limit on flash or stack."""


class Choices:
    """Answers a generator's questions from `parameters`, and records what it was asked."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        # The options of each question, as they would be stored.
        self.asked: dict[str, list[Any]] = {}

    def pick(self, name: str, options: Sequence[T]) -> T:
        """Returns the chosen option, by default the first. What JSON lacks is stored by repr."""
        stored = self.asked[name] = json.loads(json.dumps(list(options), default=repr))
        chosen = self.parameters.get(name, stored[0])
        if chosen not in stored:
            raise Unfit(f"{chosen} is not an option for {name}: run scripts/search.py --afresh")
        index: int = stored.index(chosen)
        return options[index]


def _path(family: str) -> Path:
    return _GENERATORS / family / "winners.json"


def _winners(family: str) -> dict[str, Parameters]:
    return json.loads(_path(family).read_text()) if _path(family).exists() else {}


def winner(name: str) -> Choices:
    """Returns the committed choices for the problem with this name."""
    family, _, routine = name.partition("/")
    return Choices(_winners(family).get(routine, {}))


def commit(name: str, parameters: Parameters) -> None:
    """Stores the winner of a problem. Without parameters, it has the defaults."""
    family, _, routine = name.partition("/")
    winners = {key: won for key, won in (_winners(family) | {routine: parameters}).items() if won}
    _path(family).write_text(json.dumps(winners, indent=1, sort_keys=True) + "\n")


def anneal(problem: "Problem", start: Parameters, rng: random.Random, trials: int) -> Parameters:
    """Returns the best parameters that simulated annealing finds, less those at their default."""

    def tried(parameters: Parameters) -> tuple[float, Parameters, dict[str, list[Any]]]:
        choices = Choices(parameters)
        cycles = problem.cycles(choices)
        asked = {name: options for name, options in choices.asked.items() if len(options) > 1}
        kept = {n: v for n, v in parameters.items() if n in asked and v != asked[n][0]}
        return cycles, kept, asked

    best = current = tried(start)
    for trial in range(trials):
        cycles, parameters, asked = current
        if not asked:
            break
        changed = dict(parameters)
        for name in rng.choices(list(asked), k=rng.choice((1, 1, 2))):
            now = parameters.get(name, asked[name][0])
            changed[name] = rng.choice([option for option in asked[name] if option != now])
        try:
            candidate = tried(changed)
        except Unfit:
            continue
        temperature = problem.temperature * (1 - trial / trials)
        if candidate[0] <= cycles - temperature * math.log(1 - rng.random()):
            current = candidate
            best = min(best, current, key=lambda each: each[0])
    return best[1]


@dataclass(frozen=True)
class Problem:
    """Code to make faster. Each family lists its own as PROBLEMS, in gen/FAMILY/searches.py."""

    # FAMILY/ROUTINE, where FAMILY is a folder of asm/gen.
    name: str
    # Generates the code, and counts its cycles without running it.
    cycles: Callable[[Choices], float]
    # A winner is kept only if `saltpan prove` proves these kernels on these targets.
    targets: Sequence[str]
    kernels: Sequence[str]
    # The loss, in cycles, that the search often accepts at its start.
    temperature: float = 1
    # Takes the parameters to start from and a number of trials, and returns the best it found.
    search: Callable[["Problem", Parameters, random.Random, int], Parameters] = anneal
    # For code that is in no such kernel: pytest's names for the tests that prove it.
    tests: Sequence[str] = ()
