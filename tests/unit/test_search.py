"""The search for the generators' parameters, and its gate."""

import random
from dataclasses import replace

import pytest
import search as script

from gen.core import search


def cycles(choices):
    width, shape = choices.pick("width", range(8)), choices.pick("shape", [(1, 2), (2, 1)])
    choices.pick("fixed", [None])
    if width == 6:
        raise search.Unfit
    return 10 + abs(width - 6) + 2 * (width < 6) + shape[0]


PROBLEM = search.Problem("chip/mul", cycles, ["avr"], ["mul256"])


@pytest.fixture(autouse=True)
def _scratch_winners(tmp_path, monkeypatch):
    (tmp_path / "chip").mkdir()
    monkeypatch.setattr(search, "_GENERATORS", tmp_path)


def test_annealing_finds_the_fastest_that_fits_and_leaves_out_defaults():
    assert search.anneal(PROBLEM, {"shape": [2, 1]}, random.Random(0), 100) == {"width": 7}


def test_a_winner_comes_back_as_its_option():
    search.commit("chip/mul", {"shape": [2, 1]})
    search.commit("chip/sqr", {"shape": [3, 0]})
    assert search.winner("chip/mul").pick("shape", [(1, 2), (2, 1)]) == (2, 1)
    with pytest.raises(search.Unfit, match="not an option for shape"):
        search.winner("chip/sqr").pick("shape", [(1, 2), (2, 1)])


@pytest.mark.parametrize("failing", [None, "prove", "pytest"])
def test_a_winner_is_kept_only_if_it_is_proved(failing, monkeypatch):
    monkeypatch.setattr(script, "succeeds", lambda *arguments: failing not in arguments)
    problem = search.Problem("chip/mul", cycles, ["avr"], ["mul256"], tests=["test_inner.py"])
    search.commit(problem.name, {"width": 3})
    assert script.keep_if_proved([(problem, {"width": 7})]) == (failing is None)
    assert search.winner(problem.name).parameters == {"width": 3 if failing else 7}


def test_a_problem_with_nothing_to_prove_is_never_proved(monkeypatch):
    monkeypatch.setattr(script, "succeeds", lambda *_: True)
    assert not script.proved(search.Problem("chip/mul", cycles, ["avr"], []))


def test_winners_that_are_out_of_date_are_replaced_together(monkeypatch):
    both = [PROBLEM, replace(PROBLEM, name="chip/sqr")]
    for problem in both:
        search.commit(problem.name, {"width": 9})
    monkeypatch.setattr(script, "problems", lambda: both)
    monkeypatch.setattr(script, "proved", lambda _: True)
    monkeypatch.setattr(script, "generate", lambda: max(map(script.committed_cycles, both)) < 99)
    monkeypatch.setattr("sys.argv", ["search.py", "chip/*"])
    assert script.main() == 0
    assert [search.winner(problem.name).parameters for problem in both] == [{"width": 7}] * 2
