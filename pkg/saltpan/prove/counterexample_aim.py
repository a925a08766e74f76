"""Moves the operands until a rare carry is set. Nothing here is trusted.

A carry at the end of a chain is the floor of a long sum divided by a power of 2, and is rare if it
changes only when that fraction is very near a whole number. The words of the sum are traced back
to products and inputs, which gives the fraction modulo 1 with no rounding: its *phase*. With one
factor fixed, the phase is linear in any run of bits of the other, and the continued fraction of
its slope gives the change that brings it nearest to 0. That is a division if the slope is small,
and a lattice of two dimensions if it is not. For a square, repeating it is Newton's method.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from random import Random

from saltpan.prove.circuit import Kind, Node

Numbers = dict[str, int]

# A phase is a fixed-point number, with more bits than any product has.
_ONE = 1 << 1536
_STEPS = 14


def _signed(phase: int) -> int:
    return (phase + _ONE // 2) % _ONE - _ONE // 2


def _summed(node: Node) -> Iterator[Node]:
    if node.kind is Kind.SUM:
        for operand in node.operands:
            yield from _summed(operand)
    else:
        yield node


def chain_to(carry: Node, rare: Collection[Node]) -> list[Node]:
    """The carry, then the longest run of rare carries that each go into the one before."""
    longest: dict[Node, list[Node]] = {}
    for node in carry.circuit.nodes[: carry.index + 1]:
        if node is carry or node in rare:
            before = (longest.get(each, []) for each in _summed(node.operands[0]))
            longest[node] = [node, *max(before, key=len)]
    return longest[carry]


@dataclass(frozen=True)
class Phase:
    weights: dict[int, int]
    constant: int
    # About how near to 0 it must be.
    window: int

    @classmethod
    def of(cls, chain: list[Node], values: list[int], slack: int) -> "Phase":
        """The phase of a chain, for as long as signs and other carries keep these values.

        What happens in the chain's lowest `slack` bits is taken as noise.
        """
        carry, bits = chain[0], sum(node.constant for node in chain)
        window = max(_ONE >> max(bits - slack, bits // 2), 1 << 16)
        pending, kept, constant = {carry: _ONE}, {}, 0
        for node in reversed(carry.circuit.nodes[: carry.index + 1]):
            weight = pending.pop(node, 0)
            weight = weight if node is carry else _signed(weight)
            if not weight:
                continue
            parts: list[tuple[Node, int]] = []
            if node.kind is Kind.SUM:
                constant += weight * node.constant
                parts = [(x, weight * w) for x, w in zip(node.operands, node.weights, strict=True)]
            elif node.kind is Kind.REMAINDER:
                parts = [(node.operands[0], weight), (node.operands[1], -weight << node.constant)]
            elif node.kind is Kind.QUOTIENT and (node in chain or abs(weight) <= window << 8):
                parts = [(node.operands[0], weight >> node.constant)]
            elif node.kind is Kind.PRODUCT:
                bit, other = sorted(node.operands, key=lambda each: each.high - each.low)
                if bit.high - bit.low == 1:
                    parts = [(other, weight * values[bit.index])]
            if not parts:
                kept[node.index] = weight
            for operand, share in parts:
                pending[operand] = pending.get(operand, 0) + share
        return cls(kept, constant, window)

    def at(self, values: list[int]) -> int:
        return _signed(self.constant + sum(w * values[at] for at, w in self.weights.items()))


def multiples(distance: int, slope: int) -> Iterator[tuple[int, int]]:
    """Yields ever larger n, each with an ever smaller distance + n slope, modulo 1."""
    n, (before, before_moves), (step, moves) = 0, (0, _ONE), (1, slope)
    while moves:
        times = (2 * distance + moves) // (2 * moves)
        n, distance = n - times * step, distance - times * moves
        yield n, distance
        times = (2 * before_moves + moves) // (2 * moves)
        following = before - times * step, before_moves - times * moves
        (before, before_moves), (step, moves) = (step, moves), following


def _run_of_bits(bits: int, random: Random) -> tuple[int, int]:
    """The start and the end of a run: most often a whole operand, or one of Karatsuba's halves."""
    start, end = 0, bits
    while end - start > 32 and random.random() < 0.6:
        middle = start + (end - start) // 2 // (word := random.choice((8, 32))) * word
        start, end = random.choice(((start, max(middle, start + 8)), (middle, end)))
    return random.choice((start, start, random.randrange(start, end - 2))), end


def approach(
    chain: list[Node],
    operands: Numbers,
    bits: Numbers,
    run: Callable[[Numbers], list[int]],
    random: Random,
) -> Iterator[Numbers]:
    """Yields operands that bring the chain's phase ever nearer to 0. `run` evaluates them."""
    values = run(operands)
    phase = Phase.of(chain, values, random.choice((0, 0, 0, 16, 32, 32, 64, 96)))
    here = phase.at(values)
    for _ in range(_STEPS):
        name = random.choice(list(bits))
        start, end = _run_of_bits(bits[name], random)
        now = (operands[name] % (1 << end)) >> start
        unit = 1 if now + 2 >> end - start == 0 else -1
        one, two = (
            phase.at(run(operands | {name: operands[name] + (n * unit << start)})) for n in (1, 2)
        )
        bend = abs(_signed(two - 2 * one + here))
        # Rounding at the foot of the chain blurs the window, so aim all over it.
        distance = here - random.randint(-phase.window, phase.window)
        best, least = 0, abs(distance)
        for n, left in multiples(distance, _signed(one - here)):
            if (now + n * unit) >> end - start:
                break
            if (expected := abs(left) + bend * n * n // 2) < least:
                best, least = n, expected
            if abs(left) < phase.window // 4:
                break
        if best:
            moved = operands | {name: operands[name] + (best * unit << start)}
            yield moved
            there = phase.at(run(moved))
            if abs(there) < max(abs(here), 4 * phase.window):
                operands, here = moved, there
