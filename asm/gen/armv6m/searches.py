"""The searches for the Cortex-M0's inner routines. Each anneals the routine's plan."""

import contextlib
import random
from functools import partial

from gen.armv6m.frames import HIGH
from gen.armv6m.planning import annealer, plan
from gen.armv6m.routines import ROUTINES, Routine
from gen.core.search import Choices, Parameters, Problem, Unfit

# A trial is this many moves of the annealer for each operation of the routine.
_MOVES = 50
# The product's spills set the stack of X25519, which this keeps from growing.
_STACK_WORDS = 26


def _anneal(
    routine: Routine, problem: Problem, start: Parameters, rng: random.Random, trials: int
) -> Parameters:
    graph = routine.graph()
    entries = list(annealer.in_traced_order(graph))
    with contextlib.suppress(Unfit):
        entries = plan.stored_in(start, graph)
    settings = annealer.Settings(
        seed=rng.getrandbits(64),
        trials=trials * _MOVES * len(graph.operations),
        high_registers=len(HIGH) - routine.is_leaf,
        stack_words=0 if routine.is_leaf else _STACK_WORDS,
        hot=problem.temperature,
        cold=0.1,
        first_fine=0.4,
        last_fine=5,
    )
    return plan.to_store(annealer.anneal(graph, entries, settings), graph)


def _cycles(routine: Routine, choices: Choices) -> int:
    return routine.code(choices).cycles


PROBLEMS = [
    Problem(
        f"armv6m/{name}",
        partial(_cycles, routine),
        targets=["cortex-m0"],
        kernels=[] if routine.is_leaf else [f"fe25519_{name}"],
        tests=[f"tests/prove/test_armv6m_routines.py::test_proved[{name}]"],
        temperature=0.33,
        search=partial(_anneal, routine),
    )
    for name, routine in ROUTINES.items()
]
