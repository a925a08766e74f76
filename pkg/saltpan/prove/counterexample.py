"""Looks for operands that break a claim. Nothing here is trusted: a simulator must confirm them.

It tries the given cases, then random and extreme operands. Then it aims at each carry that the
prover could not account for: by the carry's phase, and with the solver once no product is left.
"""

import functools
import itertools
import math
import statistics
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from random import Random
from typing import Any

from saltpan.catalog.weierstrass.points import square_root
from saltpan.prove.circuit import Circuit, Kind, Node, value_of
from saltpan.prove.claim import Claim, Unknown
from saltpan.prove.counterexample_aim import Numbers, approach, chain_to, land
from saltpan.prove.counterexample_solve import solved
from saltpan.prove.samples import UNIFORM, Samples

# How many times the search starts afresh towards a carry.
STARTS = 400
_SAMPLES = 24
_FIRST_DRAWS, _DRAWS_PER_START = 100, 3
_STARTS_PER_LATTICE, _STARTS_PER_SOLVE = 8, 100


def counterexamples(
    claim: Claim,
    suspects: Collection[Node] = (),
    deadline: float = math.inf,
    seeds: Iterable[Mapping[str, object]] = (),
    starts: int = STARTS,
) -> Iterator[dict[str, bytes]]:
    """Yields operands for which the circuit breaks the claim. The search is seeded.

    `suspects` are the nodes that a proof left over, and `deadline` is as time.monotonic.
    """
    search = _Search(claim, deadline)
    given = (
        {name: int.from_bytes(data, "little") for name, data in seed.items() if type(data) is bytes}
        for seed in seeds
    )
    for operands in itertools.chain(given, search.proposals(suspects, starts)):
        if time.monotonic() > deadline:
            return
        operands = claim.operands_for(claim.inputs_for(operands))
        if claim.allows(operands) and not claim.holds_in(search.run(operands)):
            yield _encoded(claim, operands)


def sampled_counterexamples(claim: Claim) -> Iterator[dict[str, bytes]]:
    """Yields those of the samples from which a proof guesses its lemmas that break the claim."""
    inputs, samples = claim.circuit.inputs, Samples.for_claim(claim)

    def sample(at: int) -> dict[Node, int]:
        return {node: samples.of_node(node.index)[at] for node in inputs}

    def broken() -> Iterator[int]:
        # Most faults show at once, and one sample costs a tenth as much as all of them.
        yield from (at for at in (UNIFORM, 0) if not claim.holds_for(sample(at)))
        sides = zip(samples.of(claim.result), samples.of(claim.expected), strict=True)
        yield from (at for at, pair in enumerate(sides) if not claim.holds_of(*pair))

    for at in broken():
        if claim.allows(operands := claim.operands_for(sample(at))):
            yield _encoded(claim, operands)


def _encoded(claim: Claim, operands: Numbers) -> dict[str, bytes]:
    return {x.name: operands[x.name].to_bytes(x.size, "little") for x in claim.operands}


def _compiled(circuit: Circuit) -> Callable[[Mapping[Node, int]], list[int]]:
    """As `circuit.evaluate`, but ten times as fast, and without checking the ranges."""
    lines = ["def run(given):"]
    for node in circuit.nodes:
        x = [f"n{operand.index}" for operand in node.operands]
        match node.kind:
            case Kind.SUM:
                terms = (
                    n if w == 1 else f"{w:#x}*{n}" for w, n in zip(node.weights, x, strict=True)
                )
                value = "+".join([*terms, hex(node.constant)])
            case Kind.QUOTIENT:
                value = f"{x[0]}>>{node.constant}"
            case Kind.REMAINDER:
                value = f"{x[0]}&{(1 << node.constant) - 1:#x}"
            case Kind.PRODUCT | Kind.AND:
                value = ("*" if node.kind is Kind.PRODUCT else "&").join(x)
            case Kind.INPUT:
                value = f"given[nodes[{node.index}]]"
        lines.append(f" n{node.index}={value}")
    lines.append(f" return [{','.join(f'n{node.index}' for node in circuit.nodes)}]")
    scope: dict[str, Any] = {"nodes": circuit.nodes}
    exec("\n".join(lines), scope)
    return scope["run"]  # type: ignore[no-any-return]


class _Search:
    def __init__(self, claim: Claim, deadline: float) -> None:
        self.claim, self.deadline, self.random = claim, deadline, Random(0)
        self.bits = {each.name: 8 * each.size for each in claim.operands}
        self._evaluate = _compiled(claim.circuit)
        # What a register or unused memory held. The simulator will have other values.
        self._others = {x: self.random.randint(x.low, x.high) for x in claim.circuit.inputs}
        self._latest: tuple[Numbers, list[int]] = {}, []

    def run(self, operands: Numbers) -> list[int]:
        if operands != self._latest[0]:
            self._latest = operands, self._evaluate(self._others | self.claim.inputs_for(operands))
        return self._latest[1]

    def _sparse(self, bits: int) -> int:
        """One, two or three powers of 2 with either sign, most often near the top of a word."""
        random = self.random
        top = random.choice((bits, bits, random.randrange(0, bits, 8) + 8))
        place, value = top - random.choice((0, 1, 2, random.randrange(min(top, 32)))), 0
        for count in range(random.randint(1, 3)):
            value += (random.choice((-1, 1)) if count else 1) << max(place, 0)
            place -= random.randint(1, random.choice((64, bits)))
        return (value - random.randrange(2)) % (1 << bits)

    def _extreme(self, bits: int) -> int:
        """Limbs that are mostly all zeros or all ones."""
        width = self.random.choice((8, 16, 32, 64, 128))
        top = 1 << width
        limbs = (0, 0, top - 1, top - 1, top - 1, 1, top - 2, top // 2, top // 2 - 1)
        choices = (*limbs, self.random.randrange(top))
        return sum(self.random.choice(choices) << at for at in range(0, bits, width)) % (1 << bits)

    def _round(self, bits: int) -> int:
        """A number whose lower half or so is 0."""
        place = self.random.choice((bits // 2 - 1, self.random.randrange(bits)))
        return (
            self.random.choice((self._sparse, self.random.getrandbits))(bits) >> place | 1
        ) << place

    def _high(self, bits: int) -> int:
        """A random number whose top bits are all ones."""
        return (1 << bits) - 1 - self.random.getrandbits(self.random.randrange(bits // 2, bits))

    def _drawn(self, *kinds: Callable[[int], int]) -> Numbers:
        return {name: self.random.choice(kinds)(bits) for name, bits in self.bits.items()}

    def _near_a_fold(self, p: int) -> Numbers:
        """Operands whose result is a residue at which a reduction's last steps carry far."""
        random, (name, bits) = self.random, self.random.choice(list(self.bits.items()))
        fold = (1 << bits) % p
        place = random.randrange(0, random.choice((bits, fold.bit_length())), 8)
        short = random.choice((random.getrandbits(place), random.randint(0, 255) << place))
        goal = random.choice((-1, 1)) * short + random.randint(-1, 2) * fold - random.randrange(2)
        operands = self._drawn(random.getrandbits, random.getrandbits, self._extreme)
        expected = self.claim.expected
        at_0, at_1, at_2 = (value_of(expected, self.run(operands | {name: x})) for x in range(3))
        if not (at_1 - at_0) % p:
            return operands
        x = (goal * self.claim.factor - at_0) * pow(at_1 - at_0, -1, p) % p
        if at_2 - at_1 != at_1 - at_0:
            x = random.choice((-1, 1)) * ((x and square_root(x, p)) or 0) % p
        return operands | {name: random.randrange(x, 1 << bits, p) if p < 1 << bits else x}

    def _unaimed(self, count: int) -> Iterator[Numbers]:
        for _ in range(count):
            yield self._drawn(self._extreme, self._sparse)
            if self.claim.modulus:
                yield self._near_a_fold(self.claim.modulus)

    def proposals(self, suspects: Collection[Node], starts: int) -> Iterator[Numbers]:
        nodes, uniform = self.claim.circuit.nodes, self.random.getrandbits
        carries = [node for node in nodes if node.kind is Kind.QUOTIENT]
        seen: dict[Node, list[int]] = {node: [] for node in carries}
        for _ in range(_SAMPLES):
            yield (operands := self._drawn(uniform))
            values = self.run(operands)
            for node in carries:
                seen[node].append(values[node.index])
        rare = {n for n, row in seen.items() if row.count(statistics.mode(row)) >= _SAMPLES - 2}
        yield from self._unaimed(_FIRST_DRAWS)
        yield from self._solved(None)

        # A proof may have worked on a copy of the circuit, whose nodes have the same addresses.
        addresses = {node.address for node in suspects}
        read = {x for node in nodes if node.kind is not Kind.REMAINDER for x in node.operands}
        chain = functools.cache(lambda goal: chain_to(goal, rare))
        lost = [node for node in carries if node not in read]
        named = [node for node in carries if node.address in addresses]
        groups = [[n for n in named if n in rare], named, [n for n in lost if n in rare]]
        groups = [group for group in (groups[0], *groups) if group]
        for start in range(starts):
            yield from self._unaimed(_DRAWS_PER_START)
            if not groups:
                continue
            goal = chain(self.random.choice(self.random.choice(groups)))
            operands = self._drawn(uniform, self._extreme, self._sparse, self._sparse, self._round)
            yield from approach(goal, operands, self.bits, self.run, self.random)
            if len(self.bits) > 1 and start % _STARTS_PER_LATTICE == 0:
                operands = self._drawn(uniform, self._high)
                yield from land(goal, rare, operands, self.bits, self.run, self.random)
            if len(self.bits) > 1 and (start + 1) % _STARTS_PER_SOLVE == 0:
                yield from self._solved(self.random.choice(self.claim.operands))

    def _solved(self, factor: Unknown | None) -> Iterator[Numbers]:
        """Yields what the solver finds, with this factor fixed at a value that has few bits."""
        fixed = {}
        if factor:
            inputs = self.claim.inputs_for(self._drawn(self._sparse, lambda _: 1))
            fixed = {node: inputs[node] for _, node in factor.parts}
        if found := solved(self.claim, fixed, self.deadline):
            yield self.claim.operands_for(found)
