"""What a circuit's shape says about where lemmas are needed, and how to prove them."""

import heapq
from collections import Counter
from collections.abc import Sequence

from saltpan.prove.circuit import Circuit, Kind, Node, Value
from saltpan.prove.polynomial import Polynomial

# How many bits that control the code are tried as cases.
_CONTROLS = 3


def terms_of(value: Value) -> list[tuple[int, Node]]:
    """A value's nodes, each after its weight."""
    if isinstance(value, int):
        return []
    return list(zip(value.weights, value.operands, strict=True)) if value.is_open else [(1, value)]


def is_choice(value: Value) -> bool:
    """Whether one bit decides the value."""
    terms = terms_of(value)
    return len(terms) == 1 and terms[0][1].high - terms[0][1].low == 1


def dropped_carries(circuit: Circuit) -> set[Node]:
    """The quotients that the code neither reads nor finds by comparing their remainders."""
    used = {x for n in circuit.nodes if n.kind is not Kind.REMAINDER for x in n.operands}
    with_remainder = {n.operands[1] for n in circuit.nodes if n.kind is Kind.REMAINDER}
    quotients = {node for node in circuit.nodes if node.kind is Kind.QUOTIENT}
    for comparison in quotients - with_remainder:
        terms = terms_of(comparison.operands[0])
        words = [x for w, x in terms if w > 0 and x.kind is Kind.REMAINDER]
        if words and any(w < 0 for w, _ in terms):
            used.add(words[-1].operands[1])
    return quotients - used


def passing_carries(circuit: Circuit, dropped: set[Node]) -> set[Node]:
    """The dropped carries whose remainders only go on into other sums that drop theirs."""
    # The nodes that something needs the true value of.
    needed: set[Node] = set()
    used = {x for node in circuit.nodes for x in node.operands}
    for node in reversed(circuit.nodes):
        if node.kind is Kind.REMAINDER or node in dropped:
            continue
        if not node.is_open or node in needed or node not in used:
            needed.update(node.operands)
    return dropped - {node.operands[1] for node in needed if node.kind is Kind.REMAINDER}


def halved_words(circuit: Circuit) -> dict[Node, int]:
    """The words whose halves are multiplied, each with the place where it is cut."""
    factors = {x for node in circuit.nodes if node.kind is Kind.PRODUCT for x in node.operands}
    return {
        node.operands[0]: node.constant
        for node in factors
        if node.kind is Kind.REMAINDER and node.operands[1] in factors
    }


def _multiplies_words(node: Node) -> bool:
    return node.kind is Kind.PRODUCT and all(x.high - x.low > 1 for x in node.operands)


def in_order(circuit: Circuit) -> list[Node]:
    """The nodes, with those that prepare the factors first, and the others in the code's order.

    Karatsuba's differences then come level by level, however the code interleaves them. So a
    backward expansion has undone all of one level before it meets that level's operands.
    """
    leading: set[Node] = set()
    for node in reversed(circuit.nodes):
        if node in leading or _multiplies_words(node):
            leading.update(node.operands)
    # How many steps a node is from the inputs, if no product of words is among them. Sums and
    # carries are no step, so that a chain stays together.
    depths: dict[Node, int] = {}
    for node in circuit.nodes:
        if node in leading and not _multiplies_words(node):
            operands = node.operands[node.kind is Kind.REMAINDER :]
            if all(x in depths for x in operands):
                steps = (
                    depths[x] + (not x.is_open and x.kind is not Kind.QUOTIENT) for x in operands
                )
                depths[node] = max(steps, default=0)
    return [*sorted(depths, key=depths.__getitem__), *(n for n in circuit.nodes if n not in depths)]


def worth_splitting(goal: Polynomial, nodes: Sequence[Node], reach: int) -> list[int]:
    """The nodes whose least value may be a case of its own in the proof of a goal."""
    own = [nodes[i] for i in sorted({i for monomial in goal for i in monomial}, reverse=True)]
    factors = [nodes[i] for monomial in goal if len(monomial) > 1 for i in monomial]
    bits = [x for x in dict.fromkeys((*factors, *_much_used(own, reach))) if is_choice(x)]
    controls = sorted({x.index for bit in bits[:_CONTROLS] for x in signs_behind(bit)})
    # A goal with two nodes says that a carry follows an earlier one.
    twins = [x.index for x in own[1:] if len(own) == 2 and is_choice(x)]
    # A square is at least 1, unless its root is 0.
    terms = [x for q in own if q.kind is Kind.QUOTIENT for _, x in terms_of(q.operands[0])]
    squares = [x for x in terms if x.kind is Kind.PRODUCT and x.operands[0] is x.operands[1]]
    return list(dict.fromkeys([*(x.operands[0].index for x in squares), *controls, *twins]))


def _much_used(roots: list[Node], reach: int) -> list[Node]:
    """The nodes shortly before the roots that count more than once, unlike a chain's carries."""
    uses = Counter[Node]()
    waiting, seen = sorted((-x.index, x) for x in roots), set(roots)
    while waiting and len(seen) < reach:
        node = heapq.heappop(waiting)[1]
        is_remainder = node.kind is Kind.REMAINDER
        for operand in node.operands[is_remainder:]:
            for weight, term in terms_of(operand):
                uses[term] += 0 if is_remainder else abs(weight)
                if term not in seen:
                    seen.add(term)
                    heapq.heappush(waiting, (-term.index, term))
    return sorted((x for x in uses if uses[x] > 1), key=lambda x: -x.index)


def signs_behind(bit: Node) -> list[Node]:
    """The bits that this one is the exclusive or of. To fix it alone would hide how they cancel."""
    if bit.kind is Kind.SUM and any(x.kind is Kind.PRODUCT for x in bit.operands):
        return [y for x in bit.operands if x.kind is not Kind.PRODUCT for y in signs_behind(x)]
    return [bit]
