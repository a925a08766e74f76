"""Decides linear facts about a slice of a circuit, with the SMT solver Z3. This file is trusted.

Each node of the slice becomes a real variable in its range, and each whose operands are in the
slice gets linear constraints that its value always meets. So every run of the circuit is a
solution, and if no solution breaks a fact, no input does. Where a solution has a fraction, a clause
says that the node is at most its floor or at least its ceiling, which is true of any integer.
Which nodes are in the slice, and which get such clauses, decides only whether a proof is found.
"""

import functools
import heapq
import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from saltpan._tools import package_folder
from saltpan.prove.circuit import Kind, Node

Terms: TypeAlias = Mapping[Node, int]
# A sum of nodes times weights, with its least and its greatest value.
Fact: TypeAlias = tuple[Terms, int, int]

SIZE = 1_000
# In Z3's own count of steps, which does not depend on the machine or its load.
EFFORT = 5_000_000
_ROUNDS = 200
_SPLITS_PER_ROUND = 2


class _Z3:
    name = "Z3"
    install = 'pip install "saltpan[prove]"'

    def version(self) -> str | None:
        if not package_folder("z3"):
            return None
        import z3

        return f"Z3 {z3.get_version_string()}"


Z3 = _Z3()


@dataclass(frozen=True)
class Answer:
    """True only if the fact is proved."""

    proved: bool
    # Whole values for the slice that break the fact, if any were found. The circuit may never
    # take them.
    values: Mapping[Node, int] | None = None

    def __bool__(self) -> bool:
        return self.proved


def within(
    terms: Terms,
    low: int,
    high: int,
    facts: Sequence[Fact] = (),
    size: int = SIZE,
    effort: int = EFFORT,
    deadline: float = math.inf,
) -> Answer:
    """Whether the sum is from `low` to `high` for every input for which the `facts` hold.

    The slice has about `size` nodes. `deadline` is as time.monotonic.
    """
    total = _sum(terms)
    broken = f"(or (<= {total} {_number(low - 1)}) (>= {total} {_number(high + 1)}))"
    return _rule_out(broken, terms, facts, size, effort, deadline)


def congruent(
    terms: Terms,
    constant: int,
    modulus: int,
    facts: Sequence[Fact] = (),
    size: int = SIZE,
    effort: int = EFFORT,
    deadline: float = math.inf,
) -> Answer:
    """Whether the modulus divides the sum plus the constant, wherever the `facts` hold."""
    half = modulus // 2
    terms = {node: least for node, w in terms.items() if (least := (w + half) % modulus - half)}
    rest = f"(- (+ {_sum(terms)} {_number(constant)}) (* {modulus} k))"
    return _rule_out(f"(<= 1 {rest} {modulus - 1})", terms, facts, size, effort, deadline)


def _number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def _sum(terms: Terms) -> str:
    return f"(+ 0 0 {' '.join(f'(* {_number(w)} n{node.index})' for node, w in terms.items())})"


def constraints(node: Node) -> Iterator[str]:
    """Yields, in SMT-LIB, what is always true of a node and its operands."""
    z, (x, y, *_) = f"n{node.index}", [*(f"n{each.index}" for each in node.operands), "", ""]
    if node.kind is Kind.SUM:
        terms = dict(zip(node.operands, node.weights, strict=True))
        yield f"(= {z} (+ {_sum(terms)} {_number(node.constant)}))"
    elif node.kind is Kind.QUOTIENT:
        yield f"(<= 0 (- {x} (* {1 << node.constant} {z})) {(1 << node.constant) - 1})"
    elif node.kind is Kind.REMAINDER:
        yield f"(= {z} (- {x} (* {1 << node.constant} {y})))"
    elif node.kind is Kind.AND:
        ones = (1 << max(each.high for each in node.operands).bit_length()) - 1
        yield f"(and (<= {z} {x}) (<= {z} {y}) (<= (+ {x} {y}) (+ {z} {ones})))"
    elif node.kind is Kind.PRODUCT:
        # McCormick's bounds: the sign of (x - a)(y - b) at each corner (a, b) of their ranges.
        # They give the product exactly if either factor is at an end of its range, as a bit is.
        first, second = node.operands
        for a, a_sign in ((first.low, 1), (first.high, -1)):
            for b, b_sign in ((second.low, 1), (second.high, -1)):
                value = f"(+ {z} (* {_number(-a)} {y}) (* {_number(-b)} {x}) {_number(a * b)})"
                yield f"({'>=' if a_sign == b_sign else '<='} {value} 0)"


def _slice(roots: Iterable[Node], size: int) -> set[Node]:
    """The roots, and the latest of the nodes that they depend on."""
    nodes = set(roots)
    waiting = sorted((-node.index, node) for node in nodes)
    while waiting and len(nodes) < size:
        for operand in heapq.heappop(waiting)[1].operands:
            if operand not in nodes:
                nodes.add(operand)
                heapq.heappush(waiting, (-operand.index, operand))
    return nodes


def _split_order(nodes: list[Node], terms: Terms) -> list[Node]:
    """Those in the question, then the carries that most others use. A sum needs no clause."""
    uses = Counter(x for n in nodes if n.kind is not Kind.REMAINDER for x in n.operands)
    uses.update([n.operands[1] for n in nodes if n.kind is Kind.REMAINDER and uses[n] > 1])
    order = [n for n in reversed(nodes) if n.kind not in (Kind.SUM, Kind.REMAINDER) or n in terms]
    return sorted(order, key=lambda n: (n not in terms, n.kind is not Kind.QUOTIENT, -uses[n]))


def _rule_out(
    broken: str, terms: Terms, facts: Sequence[Fact], size: int, effort: int, deadline: float
) -> Answer:
    """Whether no run of the circuit makes `broken` true, for any integer k."""
    import z3

    inside = _slice(terms, size) | {node for fact in facts for node in fact[0]}
    nodes = sorted(inside, key=lambda node: node.index)
    assert len({node.index for node in nodes}) == len(nodes), "two nodes would share a name"
    true = [f"(<= {_number(n.low)} n{n.index} {_number(n.high)})" for n in nodes]
    true += [text for n in nodes if inside.issuperset(n.operands) for text in constraints(n)]
    true += [f"(<= {_number(low)} {_sum(each)} {_number(high)})" for each, low, high in facts]

    # In a context of its own, an answer does not depend on the earlier questions.
    context = z3.Context()
    solver = z3.SimpleSolver(ctx=context)
    names = ("k", *(f"n{node.index}" for node in nodes))
    declared = "".join(f"(declare-const {name} Real)" for name in names)
    solver.from_string(declared + "".join(f"(assert {text})" for text in (*true, broken)))
    order = _split_order(nodes, terms)
    variable = functools.cache(lambda name: z3.Real(name, context))
    for _ in range(_ROUNDS):
        if time.monotonic() > deadline:
            break
        spent = getattr(solver.statistics(), "rlimit_count", 0)
        # A limit of 0 would be none.
        solver.set("rlimit", max(effort - spent, 1))
        solver.set("timeout", int(max(1, min(1000 * (deadline - time.monotonic()), 2**31))))
        if (result := solver.check()) != z3.sat:
            return Answer(result == z3.unsat)
        model, values, splits = solver.model(), [], 0
        for each in map(variable, ("k", *(f"n{node.index}" for node in order))):
            value = Fraction(model.eval(each, model_completion=True).as_string())
            values.append(math.floor(value))
            if value.denominator > 1:
                solver.add(z3.Or(each <= values[-1], each >= values[-1] + 1))
                if (splits := splits + 1) == _SPLITS_PER_ROUND:
                    break
        if not splits:
            return Answer(False, dict(zip(order, values[1:], strict=True)))
    return Answer(False)
