"""When a branch on a secret shows only the verdict. The chips and the host share this rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from saltpan.checks.secrets import gives_no_result
from saltpan.model.operation import Operation, Result


@dataclass(frozen=True)
class Turns:
    """For which rejected inputs a branch leaves the way that it goes for all accepted ones."""

    for_some: bool
    for_a_forgery: bool
    for_all: bool


def shows_the_verdict(
    operation: Operation,
    turns: Turns,
    forced: Callable[[], Sequence[tuple[Result, Result]]],
    redraws: bool,
) -> bool:
    """Whether it is so. `forced` runs accepted inputs with the branch turned round.

    It returns each one's result beside its usual one, or nothing if that cannot be done.
    """
    if not turns.for_some:
        return False
    if turns.for_a_forgery or (operation.validates and turns.for_all):
        return True
    # A few rejected keys have much in common, such as zero words. So for them, the branch must
    # also be seen to decide the verdict.
    results = forced()
    return bool(results) and all(gives_no_result(*pair, redraws) for pair in results)
