"""Cuts a run of several field operations, such as a ladder step, into a claim for each.

When a field element is complete, in memory or in registers, its words are replaced by new inputs.
That leaves the claim that the old words are congruent to a small polynomial in earlier elements,
whatever words those have. If the claim also has a bound, the new inputs keep within it. If all such
claims hold, the results are those polynomials composed. `conclude` compares that with the contract.

Where to cut, each polynomial and each bound are guesses from sample values. A wrong guess gives a
claim that is false. The trusted part is `_extract`, `_cut` and `conclude`.
"""

import functools
import itertools
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from saltpan.prove.circuit import Circuit, Kind, Node, Value, join, linear, value_of
from saltpan.prove.claim import Claim, Unknown
from saltpan.prove.machine import Machine
from saltpan.prove.memory import Region
from saltpan.prove.polynomial import Polynomial, combined, product
from saltpan.prove.samples import Samples
from saltpan.prove.stops import Unsupported

Words = tuple[Value, ...]
# The coefficient of each product of a stage's operands, which are numbered from 0.
Relation = dict[tuple[int, ...], int]
# By the shape of its circuit: a stage's claim and relation, or None if it has none.
Found = dict[object, tuple[Claim, Relation] | None]

_WINDOW = 1 << 16


class Stages:
    def __init__(
        self,
        machine: Machine,
        modulus: int,
        operands: Mapping[str, Sequence[Words]],
        formula: Callable[..., Sequence[Any]],
        found: Found,
    ) -> None:
        """Watches the machine from now on. `operands` has the words of each one's elements."""
        self._machine, self._modulus, self._found = machine, modulus, found
        self._bits, self._rng = 8 * machine.word_bytes, random.Random(0)
        # What each element is congruent to, in a circuit whose inputs are the operands' elements.
        self._meanings: dict[Words, Value] = {}
        self._sample: dict[Node, int] = {}
        self._algebra, sample = Circuit(), {}
        for name, elements in operands.items():
            for words in elements:
                self._size = len(words) * machine.word_bytes
                meaning = self._meanings[words] = self._algebra.input(name, 256**self._size - 1)
                digits = {x: self._rng.randint(0, x.high) for x in words if isinstance(x, Node)}
                self._sample |= digits
                sample[meaning] = value_of(join(digits.values(), self._bits), [])
        self._expected = formula(
            **{name: [self._meanings[x] for x in each] for name, each in operands.items()}
        )
        # The code's elements are expected among the formula's terms, or their negatives.
        self._wanted = {
            number.to_bytes(self._size, "little")
            for value in self._algebra.evaluate(sample)
            for sign in (1, -1)
            for number in range(sign * value % modulus, 256**self._size, modulus)
        }
        self._values: list[int] = []
        self._shadows: dict[Region, bytearray] = {}
        machine.memory.watch = self._after_store
        # Smaller registers could not be told apart by their values.
        if self._bits >= 32:
            machine.watch = self._after_jump

    def _value(self, word: Value) -> int:
        return value_of(word, self._machine.circuit.evaluate(self._sample, self._values))

    def _after_store(self, region: Region, offset: int, size: int, value: Value) -> None:
        if region not in self._shadows:
            self._shadows[region] = bytearray(2 * _WINDOW)
        shadow, step = self._shadows[region], self._machine.word_bytes
        if abs(offset) + self._size >= _WINDOW:
            return
        at = offset + _WINDOW
        shadow[at : at + size] = self._value(value).to_bytes(size, "little")
        for back in range(offset % step, self._size, step):
            window = slice(at - back, at - back + self._size)
            if bytes(shadow[window]) in self._wanted:
                offsets = range(offset - back, offset - back + self._size)
                if all(each in region.cells for each in offsets):
                    read = self._machine.memory.read
                    words = tuple(read(region, each, step) for each in offsets[::step])
                    if self._cut(words) is None:
                        continue
                # It may be written again with the same value, and is not complete until then.
                shadow[window] = bytes(self._size)

    def _after_jump(self) -> None:
        """An inner routine may take an element in registers, and leave its result there."""
        step = self._machine.word_bytes
        words = (word for word in self._machine.registers if isinstance(word, Node))
        # Of two with the same value, the earlier is a word that a carry had not yet reached.
        latest_last = sorted(words, key=lambda word: word.index)
        held = {self._value(word).to_bytes(step, "little"): word for word in latest_last}
        for element in sorted(self._wanted):
            parts = [element[at : at + step] for at in range(0, self._size, step)]
            if all(part in held for part in parts):
                self._cut(tuple(held[part] for part in parts))
                return

    def _cut(self, words: Words) -> "Value | None":
        """Makes an element of these words, and returns its meaning; or None if it has none."""
        if words in self._meanings:
            return self._meanings[words]
        stage, used = self._extract(words)
        if (shape := stage.shape()) not in self._found:
            relation = _fit(stage, self._rng)
            self._found[shape] = (_stated(stage, relation), relation) if relation else None
        if not (found := self._found[shape]):
            return None
        meaning = _applied(found[1], [self._meanings[each] for each in used])
        greatest, ones = (found[0].bound or 256**self._size) - 1, 2**self._bits - 1
        highs = [min(ones, greatest >> self._bits * place) for place in range(len(words))]
        samples = list(map(min, map(self._value, words), highs))
        fresh = [self._machine.circuit.input("a word", high) for high in highs]
        self._sample |= dict(zip(fresh, samples, strict=True))
        self._machine.replace(dict(zip(words, fresh, strict=True)))
        self._meanings[tuple(fresh)] = meaning
        return meaning

    def _extract(self, words: Words) -> tuple[Claim, list[Words]]:
        """The words in a circuit of their own, and the elements that they are computed from."""
        needed, pending = set(), [word for word in words if isinstance(word, Node)]
        while pending:
            if (node := pending.pop()) not in needed:
                needed.add(node)
                pending += node.operands
        used = [each for each in self._meanings if not needed.isdisjoint(each)]
        names = {
            word: f"x{number}[{place}]"
            for number, each in enumerate(used)
            for place, word in enumerate(each)
            if isinstance(word, Node)
        }
        circuit, copies = Circuit(), dict[Node, Node]()
        for node in sorted(needed | names.keys(), key=lambda node: node.index):
            circuit.address = node.address
            if node.kind is Kind.INPUT:
                copy = circuit.input(names.get(node, node.name), node.high, node.low)
            else:
                operands = tuple(copies[each] for each in node.operands)
                rest = node.weights, node.constant, node.low, node.high
                copy = circuit.node(node.kind, operands, *rest)
            copy.is_open, copies[node] = node.is_open, copy
        circuit.address = None

        def placed(each: Words) -> Any:
            copied = (word if isinstance(word, int) else copies[word] for word in each)
            return tuple((self._bits * place, word) for place, word in enumerate(copied))

        unknowns = (Unknown(f"x{n}", self._size, placed(each)) for n, each in enumerate(used))
        result = linear((1 << place, word) for place, word in placed(words))
        stage = Claim(circuit, (*unknowns,), placed(words), result, 0, self._modulus, is_stage=True)
        return stage, used

    def conclude(self, results: Sequence[Words]) -> None:
        """Raises Unsupported unless the stages make up the formula. Later results are scratch."""
        nodes = self._algebra.nodes

        @functools.cache
        def expanded(value: Value) -> Polynomial:
            if isinstance(value, int):
                return {(): value}
            if value.kind is Kind.INPUT:
                return {(value.index,): 1}
            parts = [expanded(operand) for operand in value.operands]
            if value.kind is Kind.PRODUCT:
                return product(parts[0], parts[1], nodes)
            assert value.kind is Kind.SUM
            return combined((value.constant, {(): 1}), *zip(value.weights, parts, strict=True))

        assert len(results) >= len(self._expected)
        for words, expected in zip(results, self._expected, strict=False):
            if (meaning := self._cut(words)) is None:
                raise Unsupported("its field operations could not be told apart")
            if any(each % self._modulus for each in expanded(meaning - expected).values()):
                raise Unsupported("its field operations do not make up the contract's formula")


def _applied(relation: Relation, operands: Sequence[Value]) -> Value:
    terms = []
    for monomial, coefficient in relation.items():
        term: Value = 1
        for number in monomial:
            term *= operands[number]
        terms.append((coefficient, term))
    return linear(terms)


def _stated(stage: Claim, relation: Relation) -> Claim:
    operands = [linear((1 << place, x) for place, x in each.parts) for each in stage.operands]
    is_product = any(len(term) == 2 for term in relation)
    bound = _spare_bit(stage) if is_product else None
    return replace(stage, expected=_applied(relation, operands), bound=bound)


def _spare_bit(stage: Claim) -> int | None:
    """A bound a little above half the words' range, if the samples keep to it.

    A lazy sum needs that of a product. But a narrower operand gives each later stage a new shape
    to prove, which takes too long with words of fewer than 32 bits.
    """
    bits, top = stage.words[1][0], stage.words[-1][0]
    if bits < 32:
        return None
    bound = (1 << bits - 1) + (1 << bits // 2) << top
    return bound if max(Samples.for_claim(stage).of(stage.result)) < bound else None


def _fit(stage: Claim, rng: random.Random) -> Relation | None:
    """Guesses a polynomial of degree 2, from small operands, and tries it on random ones."""
    assert stage.modulus
    modulus, numbers = stage.modulus, range(len(stage.operands))

    def result(operands: Sequence[int]) -> int:
        inputs = stage.inputs_for({f"x{n}": operand for n, operand in enumerate(operands)})
        return value_of(stage.result, stage.circuit.evaluate(inputs))

    @functools.cache
    def at(*raised: int) -> int:
        return result([raised.count(number) for number in numbers])

    relation: Relation = {(): at()}
    for i, j in itertools.combinations_with_replacement(numbers, 2):
        relation[i, j] = (at(i, j) - at(i) - at(j) + at()) * pow(1 + (i == j), -1, modulus)
    for i in numbers:
        relation[i,] = at(i) - at() - relation[i, i]
    half = modulus // 2
    relation = {term: (c + half) % modulus - half for term, c in relation.items() if c % modulus}
    trial = [sum(rng.randint(0, x.high) << at for at, x in each.parts) for each in stage.operands]
    return None if (result(trial) - value_of(_applied(relation, trial), [])) % modulus else relation
