"""The values of a growing circuit on some inputs, from which lemmas are guessed."""

import operator
import random
from collections.abc import Mapping, Sequence

from saltpan.prove.circuit import Circuit, Kind, Node, Value
from saltpan.prove.claim import Claim
from saltpan.prove.polynomial import Polynomial, polynomial

# The first samples are uniform. The others have runs of extreme words, which reach rare carries.
UNIFORM, COUNT = 48, 128


def _extreme_number(bits: int, chance: random.Random) -> int:
    width = chance.choice([w for w in (8, 16, 32, 32, 64, 128, 256) if w < bits] + [bits])
    ones, share = (1 << width) - 1, chance.choice((0.3, 0.6, 0.9))
    others = (0, 0, 0, 1, ones - 1, ones >> 1, ones // 2 + 1)
    number = 0
    for place in range(0, bits, width):
        other = chance.choice((*others, chance.getrandbits(width), chance.getrandbits(width)))
        number |= (ones if chance.random() < share else other) << place
    return number


class Samples:
    def __init__(self, circuit: Circuit, operands: Sequence[Mapping[Node, int]]) -> None:
        """Each operand gives the place of each of its inputs' lowest bit."""
        self._nodes = circuit.nodes
        chance = random.Random(0)
        self._values = {
            node.index: [chance.randint(node.low, node.high) for _ in range(COUNT)]
            for node in circuit.inputs
        }
        for places in operands:
            bits = max(
                (place + node.high.bit_length() for node, place in places.items()), default=1
            )
            numbers = [-1, 0, *(_extreme_number(bits, chance) for _ in range(COUNT - UNIFORM - 2))]
            for node, place in places.items():
                ones = (1 << node.high.bit_length()) - 1
                parts = [min(max(n >> place & ones, node.low), node.high) for n in numbers]
                self._values[node.index][UNIFORM:] = parts

    @classmethod
    def for_claim(cls, claim: Claim) -> "Samples":
        return cls(claim.circuit, [{x: at for at, x in each.parts} for each in claim.operands])

    def of(self, value: Value) -> list[int]:
        return self.of_polynomial(polynomial(value))

    def of_polynomial(self, terms: Polynomial) -> list[int]:
        total = [terms.get((), 0)] * COUNT
        for monomial, coefficient in terms.items():
            if monomial:
                values = self.of_node(monomial[0])
                for index in monomial[1:]:
                    values = list(map(operator.mul, values, self.of_node(index)))
                if coefficient != 1:
                    values = [coefficient * value for value in values]
                total = list(map(operator.add, total, values))
        return total

    def of_node(self, index: int) -> list[int]:
        waiting = [index]
        while index not in self._values:
            node = self._nodes[waiting[-1]]
            missing = [x.index for x in node.operands if x.index not in self._values]
            if missing:
                waiting += missing
            elif waiting.pop() not in self._values:
                self._values[node.index] = self._evaluate(node)
        return self._values[index]

    def _evaluate(self, node: Node) -> list[int]:
        if node.kind is Kind.SUM:
            terms = zip(node.operands, node.weights, strict=True)
            return self.of_polynomial({(): node.constant} | {(x.index,): w for x, w in terms})
        operands, bits = [self._values[x.index] for x in node.operands], node.constant
        if node.kind is Kind.QUOTIENT:
            return [value >> bits for value in operands[0]]
        if node.kind is Kind.REMAINDER:
            ones = (1 << bits) - 1
            return [value & ones for value in operands[0]]
        return list(map(operator.mul if node.kind is Kind.PRODUCT else operator.and_, *operands))
