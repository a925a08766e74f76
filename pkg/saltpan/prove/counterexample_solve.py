"""Asks the solver for inputs that break a claim, once enough are fixed to leave it linear."""

from collections import Counter
from collections.abc import Mapping

from saltpan.prove import solver
from saltpan.prove.circuit import Circuit, Kind, Node, Value, linear, narrowed, split
from saltpan.prove.claim import Claim

_MOST_NODES = 1_500
_EFFORT = 1_000_000


def _with_fixed(circuit: Circuit, fixed: Mapping[Node, int]) -> tuple[Circuit, dict[Value, Value]]:
    """Builds the circuit again with some inputs known. Also returns what each node has become."""
    new = Circuit()
    images: dict[Value, Value] = {}
    for node in circuit.nodes:
        x = [images[operand] for operand in node.operands]
        if node.kind is Kind.INPUT:
            value = fixed[node] if node in fixed else new.input(node.name, node.high, node.low)
        elif node.kind is Kind.SUM:
            value = linear(zip(node.weights, x, strict=True), node.constant)
        elif node.kind in (Kind.QUOTIENT, Kind.REMAINDER):
            value = split(x[0], node.constant)[node.kind is Kind.REMAINDER]
        else:
            value = x[0] * x[1] if node.kind is Kind.PRODUCT else x[0] & x[1]
        images[node] = narrowed(value, node.low, node.high)
    return new, images


def _expanded(value: Node) -> tuple[dict[Node, int], int]:
    """The value in terms of inputs, products, and the carries that do not cancel."""
    terms, constant = Counter({value: 1}), 0
    for node in reversed(value.circuit.nodes):
        if node.kind is Kind.SUM and (weight := terms.pop(node, 0)):
            constant += weight * node.constant
            terms.update({x: weight * w for x, w in zip(node.operands, node.weights, strict=True)})
        elif node.kind is Kind.REMAINDER and (weight := terms.pop(node, 0)):
            terms.update({node.operands[0]: weight, node.operands[1]: -weight << node.constant})
    return {node: weight for node, weight in terms.items() if weight}, constant


def solved(claim: Claim, fixed: Mapping[Node, int], deadline: float) -> dict[Node, int] | None:
    """Inputs that agree with `fixed` and seem to break the claim, if the solver finds any."""
    circuit, images = _with_fixed(claim.circuit, fixed)
    result, expected = (images.get(each, each) for each in (claim.result, claim.expected))
    error = claim.factor * result - expected
    circuit.keep([error, result])
    products = (node for node in circuit.nodes if node.kind is Kind.PRODUCT)
    is_linear = all(any(x.high - x.low == 1 for x in node.operands) for node in products)
    if len(circuit.nodes) > _MOST_NODES or not is_linear:
        return None
    found, limits = None, ((), _MOST_NODES + 1, _EFFORT, deadline)
    if isinstance(error, Node):
        terms, constant = _expanded(error)
        if claim.modulus:
            found = solver.congruent(terms, constant, claim.modulus, *limits).values
        else:
            found = solver.within(terms, -constant, -constant, *limits).values
    if found is None and claim.bound and isinstance(result, Node):
        found = solver.within({result: 1}, 0, claim.bound - 1, *limits).values
    if found is None:
        return None
    free = {x: image for x in claim.circuit.inputs if isinstance(image := images[x], Node)}
    return {x: found.get(image, x.low) for x, image in free.items()} | dict(fixed)
