"""Calls a kernel as its contract allows, and states the contract of the circuits that result."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping

from saltpan.arch.family import Family
from saltpan.binary.program import Program
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.contract import Access, Argument, Contract, Operand
from saltpan.model.operation import Operation
from saltpan.prove.circuit import Value, linear
from saltpan.prove.claim import Claim, Unknown
from saltpan.prove.cpus import MACHINES
from saltpan.prove.machine import Machine
from saltpan.prove.memory import Region
from saltpan.prove.stops import Unsupported


def library_claims(
    setup: Setup,
    kernel: Operation,
    deadline: float = math.inf,
    patches: Mapping[int, bytes] | None = None,
) -> list[Claim]:
    """Builds one of the library's kernels, and returns its `claims`."""
    assert kernel.contract
    montgomery = kernel.contract.montgomery and _in_montgomery_form(setup, kernel)
    family, program, name = setup.part.family, setup.build(kernel), f"saltpan_{kernel.name}"
    return claims(family, program, kernel.contract, name, montgomery, deadline, patches)


def _in_montgomery_form(setup: Setup, kernel: Operation) -> bool:
    """The harness of such a build moves the result to the upper half of its output."""
    assert kernel.contract
    ones = {each.name: (1).to_bytes(each.size or 0, "little") for each in kernel.contract.inputs}
    with Session(setup) as session:
        output = session.run(kernel, ones).output or b""
    return any(output[kernel.contract.result_size :])


def claims(
    family: Family,
    program: Program,
    contract: Contract,
    function: str,
    montgomery: bool = False,
    deadline: float = math.inf,
    patches: Mapping[int, bytes] | None = None,
) -> list[Claim]:
    """The function meets the contract if all of these hold. Raises Unsupported, or Violation.

    There is one claim, unless an overlap or an alignment that the contract allows changes the
    circuit. `montgomery` says whether the function divides by R, and the rest is as for `Machine`.
    """
    if contract.polynomial is None:
        raise Unsupported("its contract is not a polynomial")
    if family.tracker not in MACHINES or not family.instructions:
        raise Unsupported("the prover does not know this CPU's instructions")
    kind = MACHINES[family.tracker]
    if (entry := program.image.symbols.get(function)) is None:
        raise Unsupported(f"the program has no function {function}")
    new = functools.partial(kind, family.instructions, program, patches)
    found: dict[object, Claim] = {}
    offsets = (
        range(kind.word_bytes if each.is_pointer and not each.aligned else 1)
        for each in contract.arguments
    )
    for misalignments in itertools.product(*offsets):
        for overlap in _overlaps(contract):
            call = _Call(new(), contract, misalignments, overlap)
            if family.static_buffers:
                call.machine.grant_variables()
            call.machine.call(entry, call.arguments, deadline)
            claim = call.claim(montgomery)
            found.setdefault(_shape(claim), claim)
            # If no byte of an operand is read once that of `out` is in use, an overlap only makes
            # some inputs equal, and the claim covers that.
            if not overlap and not any(each.read_after_twin for each in call.regions.values()):
                break
    return list(found.values())


def _overlaps(contract: Contract) -> Iterator[tuple[str, ...]]:
    for count in range(len(contract.may_overlap) + 1):
        yield from itertools.combinations(contract.may_overlap, count)


def _shape(claim: Claim) -> object:
    """Claims that have the same shape say the same."""
    nodes = tuple(
        (n.kind, n.name, n.constant, n.low, n.high, n.weights, *(x.index for x in n.operands))
        for n in claim.circuit.nodes
    )
    return nodes, repr((claim.result, claim.expected))


def _laid_out(argument: Argument) -> Iterator[tuple[Operand, range]]:
    """Each operand, with the offsets of its bytes."""
    start = 0
    for operand in argument.operands:
        if operand.size is None:
            raise Unsupported(f"the size of {operand.name} is not fixed")
        yield operand, range(start, start + operand.size)
        start += operand.size


class _Call:
    """The arguments of one call, and the memory that they point to."""

    def __init__(
        self,
        machine: Machine,
        contract: Contract,
        misalignments: tuple[int, ...],
        overlap: tuple[str, ...],
    ) -> None:
        self.machine, self.contract, self.overlap = machine, contract, overlap
        self.regions: dict[str, Region] = {}
        self.unknowns: list[Unknown] = []
        pointers = [each for each in contract.arguments if each.is_pointer]
        for argument, misalignment in zip(contract.arguments, misalignments, strict=True):
            if argument.is_pointer:
                self.regions[argument.name] = self._region(argument, misalignment)
        if contract.may_overlap:
            (out,) = (self.regions[each.name] for each in pointers if not each.read_only)
            for name in contract.may_overlap:
                self.regions[name].twin = out
            self.regions |= dict.fromkeys(overlap, out)
        self.arguments = [self._pass(argument) for argument in contract.arguments]

    def _region(self, argument: Argument, misalignment: int) -> Region:
        machine = self.machine
        region = machine.memory.region(
            argument.name, argument.size, machine.word_bytes, misalignment
        )
        region.readable = range(argument.size)
        region.writable = {
            offset
            for operand, offsets in _laid_out(argument)
            if operand.access is not Access.READ
            for offset in offsets
        }
        return region

    def _pass(self, argument: Argument) -> tuple[Value, int]:
        """Makes the argument's inputs. Returns its value, and its size."""
        if not argument.is_pointer:
            self.unknowns.append(self._unknown(argument.operands[0]))
            return _sum(self.unknowns[-1].parts), argument.size
        region, step = self.regions[argument.name], self.machine.word_bytes
        for operand, offsets in _laid_out(argument):
            if not operand.access.is_input:
                continue
            earlier = [each for each in self.unknowns if each.name in self.overlap]
            if operand.name in self.overlap and earlier:
                parts = earlier[0].parts
                self.unknowns.append(Unknown(operand.name, len(offsets), parts, operand.bound))
                continue
            self.unknowns.append(self._unknown(operand))
            for at in range(0, len(offsets), step):
                parts = self.unknowns[-1].parts
                word = _sum(tuple((p - 8 * at, x) for p, x in parts if at <= p // 8 < at + step))
                region.put(offsets[at], min(step, len(offsets) - at), word)
        return region.start, self.machine.address_bits // 8

    def _unknown(self, operand: Operand) -> Unknown:
        """An input for each word, or for each run of bits that the mask leaves in it."""
        assert operand.size
        width, bits = 8 * self.machine.word_bytes, 8 * operand.size
        most, mask = (operand.bound or 1 << bits) - 1, -1 if operand.mask is None else operand.mask
        parts = []
        for (word, is_set), run in itertools.groupby(
            range(bits), lambda bit: (bit // width, mask >> bit & 1)
        ):
            place, *others = run
            if is_set and (high := min(most >> place, (2 << len(others)) - 1)):
                name = f"{operand.name}[{word}]" + (f".{place % width}" if place % width else "")
                parts.append((place, self.machine.circuit.input(name, high)))
        return Unknown(operand.name, operand.size, tuple(parts), operand.bound)

    def claim(self, montgomery: bool) -> Claim:
        machine, contract = self.machine, self.contract
        words, place, bound = [], 0, None
        for argument in contract.arguments:
            for operand, offsets in _laid_out(argument):
                if not operand.access.is_result:
                    continue
                if operand.bound:
                    assert operand.size == contract.result_size, "only a lone result has a bound"
                    bound = operand.bound
                for offset in offsets[:: machine.word_bytes]:
                    size = min(machine.word_bytes, offsets.stop - offset)
                    word = machine.memory.read(self.regions[argument.name], offset, size)
                    words.append((place, word))
                    place += 8 * size
        assert contract.polynomial
        result = _sum(tuple(words))
        expected = contract.polynomial(**{each.name: _sum(each.parts) for each in self.unknowns})
        inputs = (node for each in self.unknowns for _, node in each.parts)
        machine.circuit.keep([result, expected, *(word for _, word in words), *inputs])
        return Claim(
            machine.circuit,
            tuple(self.unknowns),
            tuple(words),
            result,
            expected,
            contract.modulus.value if contract.modulus else None,
            1 << place if montgomery else 1,
            bound,
            self.overlap,
        )


def _sum(parts: tuple[tuple[int, Value], ...]) -> Value:
    return linear((1 << place, value) for place, value in parts)
