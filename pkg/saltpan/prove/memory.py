"""Memory in which the operands and the stack may lie anywhere.

Each has a region, whose start is an input of the circuit. An address must come to one region's
start plus a constant, for every value of that input. The regions are taken not to overlap.
"""

import heapq
import itertools
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field

from saltpan.binary.program import Program
from saltpan.prove.circuit import Circuit, Kind, Node, Value, linear, split
from saltpan.prove.stops import Unsupported, Violation


@dataclass(eq=False)
class Region:
    name: str
    start: Value
    # What the start is known to be, modulo a power of 2.
    alignment: int = 1
    misalignment: int = 0
    # Offsets from the start.
    readable: Container[int] = ()
    writable: Container[int] = ()
    # For each byte: the little-endian word that it is part of, that word's size, and its place.
    cells: dict[int, tuple[Value, int, int]] = field(default_factory=dict)
    # The region that the contract allows to be this one, and whether that would change a load.
    twin: "Region | None" = None
    read_after_twin: bool = False

    def put(self, offset: int, size: int, value: Value) -> None:
        for place in range(size):
            self.cells[offset + place] = value, size, place


class Memory:
    def __init__(self, circuit: Circuit, program: Program, address_bits: int) -> None:
        self.circuit, self.bits = circuit, address_bits
        self._flash = program.layout.flash
        self._sections = [each for each in program.image.sections if each.data]
        # Fixed addresses in RAM. A kernel has no right to any, unless its caller grants some.
        self.statics = Region("a fixed address", 0, 1 << address_bits)
        self._regions: dict[Node, Region] = {}
        self._located: dict[Node, tuple[Region, int]] = {}
        # If set, it is called after each store, with the same arguments.
        self.watch: Callable[[Region, int, int, Value], None] | None = None

    def region(self, name: str, size: int, alignment: int, misalignment: int = 0) -> Region:
        """A new region, which may be anywhere that leaves the address of its end in range."""
        last = ((1 << self.bits) - 1 - size - misalignment) // alignment
        place = self.circuit.input(f"the address of {name}", last)
        region = Region(name, alignment * place + misalignment, alignment, misalignment)
        self._regions[place] = region
        return region

    def residue(self, value: Value, bits: int) -> int | None:
        """The value modulo 2^bits, if sums and remainders show that to be a constant."""
        found = self._affine(value, bits)
        return found[1] if found and not found[0] else None

    def locate(self, address: Value) -> tuple[Region, int]:
        """The region and the offset of an address, which is taken modulo the address space."""
        if isinstance(address, int):
            return self.statics, address % (1 << self.bits)
        if address not in self._located:
            terms, constant = self._affine(address, self.bits) or ({address: 0}, 0)
            if not terms:
                return self.statics, constant
            place, weight = terms.popitem()
            region = self._regions.get(place)
            if terms or not region or weight != region.alignment:
                raise Unsupported("an address is not a pointer plus a constant, for every input")
            half = 1 << self.bits - 1
            offset = (constant - region.misalignment + half) % (2 * half) - half
            self._located[address] = region, offset
        return self._located[address]

    def _affine(self, value: Value, bits: int) -> tuple[dict[Node, int], int] | None:
        """Weights of inputs, and a constant, whose sum is the value modulo 2^bits; or None."""
        weights: dict[Node, int] = {}
        pending: list[tuple[int, Node]] = []
        inputs, constant = {}, 0

        def add(weight: int, term: Value) -> int:
            """Notes a node for later. Returns what to add to the constant."""
            if isinstance(term, int):
                return weight * term
            if term not in weights:
                heapq.heappush(pending, (-term.index, term))
            weights[term] = weights.get(term, 0) + weight
            return 0

        constant += add(1, value)
        # The latest node comes first, so its weight is final.
        while pending:
            node = heapq.heappop(pending)[1]
            if not (weight := weights[node] % (1 << bits)):
                continue
            if node.kind is Kind.INPUT:
                inputs[node] = weight
            elif node.kind is Kind.SUM:
                constant += weight * node.constant
                for inner, operand in zip(node.weights, node.operands, strict=True):
                    add(weight * inner, operand)
            elif node.kind is not Kind.REMAINDER:
                return None
            elif node in self._located and bits <= self.bits:
                region, offset = self._located[node]
                constant += weight * offset + add(weight, region.start)
            else:
                add(weight, node.operands[0])
                add(-weight << node.constant, node.operands[1])
        return inputs, constant % (1 << bits)

    def constant(self, address: int, size: int) -> int:
        """Reads the program's flash."""
        for section in self._sections:
            start = address - section.addresses.start
            if address in self._flash and 0 <= start <= len(section.data) - size:
                return int.from_bytes(section.data[start : start + size], "little")
        raise Unsupported(f"it reads {address:#x}, which is not among the constants in flash")

    def read(self, region: Region, offset: int, size: int) -> Value:
        """Gives back what was stored, or new inputs for bytes that were not. It checks nothing."""
        offsets = range(offset, offset + size)
        for is_set, run in itertools.groupby(offsets, region.cells.__contains__):
            if not is_set:
                start, *others = run
                name, count = f"what {region.name} held at {start}", 1 + len(others)
                region.put(start, count, self.circuit.input(name, 256**count - 1))
        pieces, done = [], 0
        while done < size:
            word, length, place = region.cells[offset + done]
            count, at = 1, offset + done
            while done + count < size and region.cells[at + count] == (word, length, place + count):
                count += 1
            if count == size == length:
                return word
            pieces.append((256**done, split(word >> 8 * place, 8 * count)[1]))
            done += count
        return linear(pieces)

    def load(self, region: Region, offset: int, size: int) -> Value:
        for each in range(offset, offset + size):
            if each not in region.readable:
                raise Violation(f"it reads {_place(region, each)}, outside its operands and frame")
            if region.twin and each in region.twin.cells:
                region.read_after_twin = True
        return self.read(region, offset, size)

    def store(self, region: Region, offset: int, size: int, value: Value) -> None:
        for each in range(offset, offset + size):
            if each not in region.writable:
                raise Violation(f"it writes {_place(region, each)}, outside its result and frame")
        region.put(offset, size, value)
        if self.watch:
            self.watch(region, offset, size, value)

    def replace(self, words: Mapping[Value, Value]) -> None:
        for region in (self.statics, *self._regions.values()):
            for offset, (word, size, place) in region.cells.items():
                if isinstance(word, Node) and word in words:
                    region.cells[offset] = words[word], size, place


def _place(region: Region, offset: int) -> str:
    return f"{offset:#x}" if isinstance(region.start, int) else f"byte {offset} of {region.name}"
