"""Polynomials in a circuit's nodes, and their ranges. This file is trusted."""

from collections.abc import Iterable, Mapping, Sequence

from saltpan.prove.circuit import Kind, Node, Value

# The indexes of the nodes that are multiplied, from the highest down.
Monomial = tuple[int, ...]
Polynomial = dict[Monomial, int]
Range = tuple[int, int]
# The ranges that are narrower than the nodes' own, by index, while one case is considered.
Case = Mapping[int, Range]


def polynomial(value: Value) -> Polynomial:
    if isinstance(value, int):
        return {(): value} if value else {}
    return _terms(value) if value.is_open else {(value.index,): 1}


def _terms(total: Node) -> Polynomial:
    terms = zip(total.operands, total.weights, strict=True)
    return polynomial(total.constant) | {(node.index,): weight for node, weight in terms}


def combined(*terms: tuple[int, Polynomial]) -> Polynomial:
    """The sum of each polynomial times the number before it."""
    total: Polynomial = {}
    for weight, term in terms:
        for monomial, coefficient in term.items():
            total[monomial] = total.get(monomial, 0) + weight * coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def difference(a: Value, b: Value) -> Polynomial:
    return combined((1, polynomial(a)), (-1, polynomial(b)))


def times(a: Monomial, b: Monomial, nodes: Sequence[Node]) -> Monomial:
    """The product, in which the square of a bit is that bit."""
    if not a or not b:
        return a or b
    kept = [i for i in b if i not in a or nodes[i].low < 0 or nodes[i].high > 1]
    return tuple(sorted((*a, *kept), reverse=True))


def product(a: Polynomial, b: Polynomial, nodes: Sequence[Node]) -> Polynomial:
    total: Polynomial = {}
    for first, x in a.items():
        for second, y in b.items():
            monomial = times(first, second, nodes)
            total[monomial] = total.get(monomial, 0) + x * y
    return total


def definition(node: Node, nodes: Sequence[Node]) -> Polynomial:
    """The node minus what it stands for, which is zero for all inputs.

    A quotient has no equation but its remainder's, and an input or an AND has none at all.
    """
    if node.kind is Kind.SUM:
        meaning = _terms(node)
    elif node.kind is Kind.PRODUCT:
        meaning = product(polynomial(node.operands[0]), polynomial(node.operands[1]), nodes)
    elif node.kind is Kind.REMAINDER:
        dividend, quotient = map(polynomial, node.operands)
        meaning = combined((1, dividend), (-1 << node.constant, quotient))
    else:
        return {}
    return combined((1, {(node.index,): 1}), (-1, meaning))


def range_of(factors: Iterable[int], nodes: Sequence[Node], case: Case) -> Range:
    """A range for the product of the nodes with these indexes."""
    low = high = 1
    for index in factors:
        least, most = case.get(index) or (nodes[index].low, nodes[index].high)
        ends = (low * least, low * most, high * least, high * most)
        low, high = min(ends), max(ends)
    return low, high


def greatest(terms: Polynomial, nodes: Sequence[Node], case: Case) -> int:
    """An upper bound, from each monomial's own range."""
    return sum(c * range_of(monomial, nodes, case)[c > 0] for monomial, c in terms.items())


def in_case(terms: Polynomial, case: Case) -> Polynomial:
    """The polynomial with numbers in place of the nodes that have only one value in this case."""
    if not case:
        return terms
    total: Polynomial = {}
    for monomial, coefficient in terms.items():
        fixed = [i for i in monomial if i in case and case[i][0] == case[i][1]]
        for index in fixed:
            coefficient *= case[index][0]
        rest = tuple(i for i in monomial if i not in fixed) if fixed else monomial
        total[rest] = total.get(rest, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def assuming(index: int, assumed: Range, nodes: Sequence[Node], case: Case) -> Case | None:
    """The case in which one more node is in a given range, or None if no input leads to it."""
    ranges = dict(case)
    for node in nodes[index:]:
        if node.index == index:
            low, high = assumed
        elif any(operand.index in ranges for operand in node.operands):
            low, high = _from_operands(node, nodes, ranges)
        else:
            continue
        before = range_of([node.index], nodes, ranges)
        low, high = max(low, before[0]), min(high, before[1])
        if low > high:
            return None
        if (low, high) != before:
            ranges[node.index] = low, high
    return ranges


def _from_operands(node: Node, nodes: Sequence[Node], case: Case) -> Range:
    indexes = [operand.index for operand in node.operands]
    if node.kind is Kind.PRODUCT:
        return range_of(indexes, nodes, case)
    if node.kind is Kind.SUM:
        terms = _terms(node)
        return -greatest(combined((-1, terms)), nodes, case), greatest(terms, nodes, case)
    low, high = range_of(indexes[:1], nodes, case)
    if node.kind is Kind.QUOTIENT:
        return low >> node.constant, high >> node.constant
    if node.kind is Kind.REMAINDER:
        least, most = range_of(indexes[1:], nodes, case)
        return low - (most << node.constant), high - (least << node.constant)
    return node.low, node.high
