"""Calls a kernel as its contract allows, and states the contract of the circuits that result."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence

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
from saltpan.prove.stages import Found, Stages
from saltpan.prove.stops import Unsupported

# `claims` for one function. It takes the deadline and the patches.
Claims = Callable[[float, Mapping[int, bytes] | None], list[Claim]]


def library_claims(
    setup: Setup,
    kernel: Operation,
    deadline: float = math.inf,
    patches: Mapping[int, bytes] | None = None,
) -> list[Claim]:
    """Builds one of the library's kernels, and returns its `claims`."""
    return library_kernel(setup, kernel)(deadline, patches)


def library_kernel(setup: Setup, kernel: Operation) -> Claims:
    """Builds it once, for a caller that wants the claims of many patches."""
    assert kernel.contract
    family, program, name = setup.part.family, setup.build(kernel), f"saltpan_{kernel.name}"
    montgomery = in_montgomery_form(setup, kernel)
    return functools.partial(claims, family, program, kernel.contract, name, montgomery)


def in_montgomery_form(setup: Setup, kernel: Operation) -> bool:
    """Whether the kernel divides by R. Its harness then puts the result in the upper half."""
    assert kernel.contract
    if not kernel.contract.montgomery:
        return False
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
    if not contract.is_algebraic:
        raise Unsupported("its contract is not a polynomial")
    if family.tracker not in MACHINES or not family.instructions:
        raise Unsupported("the prover does not know this CPU's instructions")
    kind = MACHINES[family.tracker]
    if (entry := program.image.symbols.get(function)) is None:
        raise Unsupported(f"the program has no function {function}")

    def new() -> Machine:
        assert family.instructions
        machine = kind(family.instructions, program, patches)
        if family.static_buffers:
            machine.grant_variables()
        return machine

    if contract.formula:
        return _in_stages(new, contract, entry, deadline)
    found: dict[object, Claim] = {}
    offsets = (
        range(kind.word_bytes if each.is_pointer and not each.aligned else 1)
        for each in contract.arguments
    )
    for misalignments in itertools.product(*offsets):
        for overlap in _overlaps(contract):
            call = _Call(new(), contract, misalignments, overlap)
            call.machine.call(entry, call.arguments, deadline)
            claim = call.claim(montgomery)
            found.setdefault(claim.shape(), claim)
            # If no byte of an operand is read once that of `out` is in use, an overlap only makes
            # some inputs equal, and the claim covers that.
            if not overlap and not any(each.read_after_twin for each in call.regions.values()):
                break
    return list(found.values())


def _in_stages(
    new: Callable[[], Machine], contract: Contract, entry: int, deadline: float
) -> list[Claim]:
    """Runs the function once for each setting of its flags."""
    assert contract.formula
    assert contract.modulus
    assert not contract.may_overlap
    assert all(each.aligned for each in contract.arguments if each.is_pointer)
    names = [each.name for each in contract.arguments if not each.is_pointer]
    found: Found = {}
    for setting in itertools.product((0, 1), repeat=len(names)):
        flags = dict(zip(names, setting, strict=True))
        call = _Call(new(), contract, (0,) * len(contract.arguments), (), flags)
        count = contract.modulus.size // call.machine.word_bytes
        operands = {each.name: _elements(each.parts, count) for each in call.unknowns}
        formula = functools.partial(contract.formula, **flags)
        stages = Stages(call.machine, contract.modulus.value, operands, formula, found)
        call.machine.call(entry, call.arguments, deadline)
        stages.conclude(_elements(call.results(), count))
    return [each[0] for each in found.values() if each]


def _elements(parts: Sequence[tuple[int, Value]], count: int) -> list[tuple[Value, ...]]:
    words = tuple(word for _, word in parts)
    return [words[start : start + count] for start in range(0, len(words), count)]


def _overlaps(contract: Contract) -> Iterator[tuple[str, ...]]:
    for count in range(len(contract.may_overlap) + 1):
        yield from itertools.combinations(contract.may_overlap, count)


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
        flags: Mapping[str, int] | None = None,
    ) -> None:
        """`flags` has the values of the arguments that are not to be unknowns."""
        self._flags = flags or {}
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
        if argument.name in self._flags:
            assert argument.operands[0].bound == 2
            return self._flags[argument.name], argument.size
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

    def results(self) -> tuple[tuple[int, Value], ...]:
        """Their words in a row, each after the place of its lowest bit."""
        machine, words, place = self.machine, [], 0
        for argument in self.contract.arguments:
            for operand, offsets in _laid_out(argument):
                if not operand.access.is_result:
                    continue
                for offset in offsets[:: machine.word_bytes]:
                    size = min(machine.word_bytes, offsets.stop - offset)
                    word = machine.memory.read(self.regions[argument.name], offset, size)
                    words.append((place, word))
                    place += 8 * size
        return tuple(words)

    def claim(self, montgomery: bool) -> Claim:
        machine, contract, words = self.machine, self.contract, self.results()
        assert contract.polynomial
        bound, *others = (each.bound for each in contract.operands if each.access.is_result)
        assert not others or not any((bound, *others)), "only a lone result may have a bound"
        result = _sum(words)
        expected = contract.polynomial(**{each.name: _sum(each.parts) for each in self.unknowns})
        inputs = (node for each in self.unknowns for _, node in each.parts)
        machine.circuit.keep([result, expected, *(word for _, word in words), *inputs])
        return Claim(
            machine.circuit,
            tuple(self.unknowns),
            words,
            result,
            expected,
            contract.modulus.value if contract.modulus else None,
            256**contract.result_size if montgomery else 1,
            bound,
            self.overlap,
        )


def _sum(parts: tuple[tuple[int, Value], ...]) -> Value:
    return linear((1 << place, value) for place, value in parts)
