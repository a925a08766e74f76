"""The Cortex-M0's inner routines: their plans, and proofs of those that are in no proved kernel."""

import random
from dataclasses import replace

import pytest

from gen.armv6m import frames
from gen.armv6m.planning import plan
from gen.armv6m.routines import ROUTINES
from gen.armv6m.searches import PROBLEMS
from gen.core import search
from gen.core.listing import Listing
from saltpan.catalog.common.field_kernels import DIFFERENCE, PRODUCT, SQUARE, SUM, Expression
from saltpan.catalog.curve25519.kernels import FIELD
from saltpan.model.contract import flag
from saltpan.prove.decide import Proved, decide
from saltpan.prove.execution import claims
from support import probe_code, probe_operation, ready

# Every product is below this, and the routines that take one rely on it.
PRODUCT_BOUND = 2**255 + 2**225


def bounded(contract, name):
    arguments = [
        replace(each, operands=(replace(each.operands[0], bound=PRODUCT_BOUND),))
        if each.name == name
        else each
        for each in contract.arguments
    ]
    return replace(contract, arguments=tuple(arguments))


def flagged(expression):
    contract = FIELD.contract("flagged", expression)
    return replace(contract, arguments=(*contract.arguments, flag("c", secret=True)))


CONTRACTS = {
    "mul": bounded(FIELD.contract("mul", PRODUCT), "out"),
    "sqr": bounded(FIELD.contract("sqr", SQUARE), "out"),
    "add": FIELD.contract("add", SUM),
    "sub": FIELD.contract("sub", DIFFERENCE),
    "add_product": bounded(FIELD.contract("add", SUM), "b"),
    "sub_product": bounded(FIELD.contract("sub", DIFFERENCE), "b"),
    "add_scaled": FIELD.contract("scaled", Expression("", ("a", "b"), lambda a, b: a + 121666 * b)),
    "negate_if": flagged(Expression("", ("a",), lambda a, c: a - 2 * c * a)),
    "choose": flagged(Expression("", ("a", "b"), lambda a, b, c: a + c * (b - a))),
}


def is_proved(name, contract, folder):
    call = Listing()
    call.op("bl", "routine")
    whole = frames.saving_all(call)
    whole.raw("routine:")
    whole.lines += ROUTINES[name].code(search.winner(f"armv6m/{name}")).listing().lines
    setup = ready("cortex-m0", code=probe_code(folder, "\n".join(whole.lines)))
    found = claims(setup.part.family, setup.build(probe_operation()), contract, "probe")
    return all(isinstance(decide(claim), Proved) for claim in found)


@pytest.mark.parametrize("name", ROUTINES)
@pytest.mark.slow_unless(name=[name for name, routine in ROUTINES.items() if routine.is_leaf])
def test_proved(name, tmp_path):
    assert is_proved(name, CONTRACTS[name], tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["add", "sub"])
def test_one_fold_is_not_enough_for_any_operand(name, tmp_path):
    assert not is_proved(f"{name}_product", CONTRACTS[name], tmp_path)


def test_a_plan_that_overwrites_a_live_value_is_refused():
    graph = ROUTINES["add"].graph()
    entries = plan.stored_in(search.winner("armv6m/add").parameters, graph)
    spoiled = [replace(e, registers=(8,)) if e.kind is plan.Kind.TO_HIGH else e for e in entries]
    with pytest.raises(AssertionError, match="no longer holds"):
        plan.follow(graph, spoiled)


def test_the_plan_of_another_routine_is_refused():
    with pytest.raises(search.Unfit, match=r"scripts/search\.py"):
        ROUTINES["sub"].code(search.winner("armv6m/add"))


@pytest.mark.slow
def test_the_annealer_repeats_itself_and_comes_close_to_the_winner():
    (problem,) = (each for each in PROBLEMS if each.name == "armv6m/add")
    first, second = (problem.search(problem, {}, random.Random(1), 50) for _ in range(2))
    assert first == second
    assert problem.cycles(search.Choices(first)) <= problem.cycles(search.winner(problem.name)) + 4
