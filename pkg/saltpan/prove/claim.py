"""What is left to prove of a kernel once its code has run: a statement about a circuit."""

from collections.abc import Mapping
from dataclasses import dataclass

from saltpan.prove.circuit import Circuit, Node, Value, value_of


@dataclass(frozen=True, eq=False)
class Unknown:
    """An operand that the kernel reads, as the sum of some inputs of the circuit."""

    name: str
    # In bytes.
    size: int
    # Each input, after the place of its lowest bit. Operands that overlap have the same inputs.
    parts: tuple[tuple[int, Node], ...]
    # The contract's. The inputs' ranges admit every value below it, and may admit more.
    bound: int | None = None


@dataclass(frozen=True, eq=False)
class Claim:
    """For all inputs in their ranges, `factor * result` equals `expected`, and `result < bound`.

    With a modulus, the two sides need only be congruent. The circuit's inputs are the parts of the
    operands, and whatever else the result was computed from, such as a register that was never set.
    """

    circuit: Circuit
    operands: tuple[Unknown, ...]
    # The words of the contract's results in a row, each after the place of its lowest bit.
    words: tuple[tuple[int, Value], ...]
    # Their sum.
    result: Value
    # The contract's polynomial, of the operands. Its nodes have no address.
    expected: Value
    modulus: int | None = None
    # Montgomery's R, in a build that has it.
    factor: int = 1
    # None if the result may be any number of its size.
    bound: int | None = None
    # The arguments that `out` is equal to.
    overlap: tuple[str, ...] = ()
    # Whether it is about one field operation within a kernel, whose operands are not the kernel's.
    is_stage: bool = False

    def shape(self) -> object:
        """Claims of one contract that have the same shape say the same."""
        nodes = tuple(
            (n.kind, n.name, n.constant, n.low, n.high, n.weights, *(x.index for x in n.operands))
            for n in self.circuit.nodes
        )
        sides = (self.result, self.expected)
        return nodes, *(each if isinstance(each, int) else (each.index,) for each in sides)

    def inputs_for(self, operands: Mapping[str, int]) -> dict[Node, int]:
        """The values of the circuit's inputs that make up these operands."""
        return {
            node: operands[operand.name] >> place & (1 << node.high.bit_length()) - 1
            for operand in self.operands
            for place, node in operand.parts
        }

    def operands_for(self, inputs: Mapping[Node, int]) -> dict[str, int]:
        return {
            operand.name: sum(inputs.get(node, 0) << place for place, node in operand.parts)
            for operand in self.operands
        }

    def allows(self, operands: Mapping[str, int]) -> bool:
        """Whether they are within the contract's bounds."""
        return all(not each.bound or operands[each.name] < each.bound for each in self.operands)

    def holds_for(self, inputs: Mapping[Node, int]) -> bool:
        return self.holds_in(self.circuit.evaluate(inputs))

    def holds_in(self, values: list[int]) -> bool:
        """`values` are as `Circuit.evaluate` returns them."""
        return self.holds_of(value_of(self.result, values), value_of(self.expected, values))

    def holds_of(self, result: int, expected: int) -> bool:
        error = self.factor * result - expected
        if self.bound is not None and result >= self.bound:
            return False
        return (error % self.modulus if self.modulus else error) == 0
