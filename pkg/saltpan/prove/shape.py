"""What the shape of a claim's circuit says about where lemmas are needed."""

from saltpan.prove.circuit import Circuit, Kind, Node, Value


def terms_of(value: Value) -> list[tuple[int, Node]]:
    """A value's nodes, each after its weight."""
    if isinstance(value, int):
        return []
    return list(zip(value.weights, value.operands, strict=True)) if value.is_open else [(1, value)]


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
