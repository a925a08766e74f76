"""Moves the operands until a rare carry is set. Nothing here is trusted.

A carry at the end of a chain is the floor of a long sum divided by a power of 2, and is rare if it
changes only when that fraction is very near a whole number. The words of the sum are traced back
to products and inputs, which gives the fraction modulo 1 with no rounding: its *phase*. With one
factor fixed, the phase is linear in any run of bits of the other, and the continued fraction of
its slope gives the change that brings it nearest to 0. That is a division if the slope is small,
and a lattice of two dimensions if it is not. For a square, repeating it is Newton's method.

A chain may pass through words of several sums, as in an interleaved Montgomery reduction. It is
then cut into pieces, whose phases a larger lattice brings near 0 together.
"""

import itertools
import operator
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from random import Random

from saltpan.prove.circuit import Kind, Node
from saltpan.prove.counterexample_lattice import Lattice

Numbers = dict[str, int]

# A phase is a fixed-point number, with more bits than any product has.
_ONE = 1 << 1536
_STEPS = 14
_MOST_PIECES, _MOST_LIMBS = 6, 16
_TARGETS = 64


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
            elif node.kind is Kind.QUOTIENT and (node in chain or abs(weight) <= window << 2):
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
    phase = Phase.of(chain, values, random.choice((0, 0, 8, 8, 16, 32, 64, 96)))
    here = phase.at(values)
    # If an operand's low words stay 0, so do the product's, and all that is computed from them.
    keeps_zeros = random.random() < 0.3
    for _ in range(_STEPS):
        name = random.choice(list(bits))
        start, end = _run_of_bits(bits[name], random)
        if keeps_zeros:
            start = min(max(start, (operands[name] & -operands[name]).bit_length()), end - 2)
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


def _pieces(chain: list[Node], values: list[int], rare: Collection[Node]) -> list[Phase]:
    """Cuts the chain wherever a common carry that is not its own has weight in its phase."""
    nodes, whole = chain[0].circuit.nodes, Phase.of(chain, values, 0)
    jumps = {
        abs(weight)
        for index, weight in whole.weights.items()
        if nodes[index].kind is Kind.QUOTIENT and nodes[index] not in rare
    }
    depths = itertools.accumulate(node.constant for node in chain[:-1])
    cuts = [at for at, depth in enumerate(depths, 1) if _ONE >> depth in jumps]
    ends = [0, *cuts[: _MOST_PIECES - 1], len(chain)]
    return [Phase.of(chain[a:b], values, 0) for a, b in itertools.pairwise(ends)]


def land(
    chain: list[Node],
    rare: Collection[Node],
    operands: Numbers,
    bits: Numbers,
    run: Callable[[Numbers], list[int]],
    random: Random,
) -> Iterator[Numbers]:
    """Yields operands, all but one as given, for which every piece of the chain is near 0."""
    name = random.choice(list(bits))
    # Far from both ends of each byte's range, so that any limb can move either way.
    number = sum(random.randrange(64, 192) << place for place in range(0, bits[name], 8))
    values = run(operands | {name: number})
    pieces = _pieces(chain, values, rare)
    here = [piece.at(values) for piece in pieces]
    # Bytes make one limb for as long as each moves the phases 256 times as far as the one before.
    slopes: dict[int, list[int]] = {}
    for place in range(0, bits[name], 8):
        moved, unit = run(operands | {name: number ^ 1 << place}), 1 - 2 * (number >> place & 1)
        slope = [unit * (x.at(moved) - old) for x, old in zip(pieces, here, strict=True)]
        start = max(slopes, default=0)
        pairs = zip(slope, slopes.get(start, slope), strict=True)
        if not place or any(_signed(new - (old << place - start)) for new, old in pairs):
            slopes[place] = slope
    limbs = [(a, b - a) for a, b in itertools.pairwise([*slopes, bits[name]])]
    if len(limbs) > _MOST_LIMBS:
        return
    # On each axis, the range of a limb or the window of a phase is this long.
    length = 1 << 8 + max(width for _, width in limbs)
    scales = [length >> width for _, width in limbs]

    def on_axes(changes: Iterable[int], phases: Iterable[int]) -> list[int]:
        scaled = (phase * length // x.window for phase, x in zip(phases, pieces, strict=True))
        return [*map(operator.mul, changes, scales), *scaled]

    basis = [on_axes([0] * len(limbs), (_ONE * (x is y) for y in pieces)) for x in pieces]
    basis += (on_axes((at == other for other in slopes), slopes[at]) for at in slopes)
    lattice = Lattice(basis)
    # The least change is the likeliest to keep Karatsuba's signs.
    for _ in range(_TARGETS):
        blurs = (random.randint(-2 * x.window, x.window) for x in pieces)
        point = lattice.near(on_axes([0] * len(limbs), map(operator.sub, blurs, here)))
        changes = (x // scale << at for x, scale, at in zip(point, scales, slopes, strict=False))
        yield operands | {name: (number + sum(changes)) % (1 << bits[name])}
