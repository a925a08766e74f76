"""Straight-line Thumb-1 code on any number of values, each assigned once.

Only the carry flag passes between instructions. The allocator keeps their order and adds nothing
that changes it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(eq=False)
class Value:
    # A byte that is cheaper to make again than to keep.
    constant: int | None = None


@dataclass
class Instruction:
    mnemonic: str
    # Operands, with {d} for the result and {0}, {1} for the sources.
    operands: str = ""
    sources: tuple[Value, ...] = ()
    result: Value | None = None
    # The result takes the register of the first source, or of either if they commute.
    in_place: bool = False
    commutes: bool = False


Number = list[Value]


@dataclass
class Program:
    arguments: tuple[Value, ...] = field(default_factory=lambda: (Value(), Value(), Value()))
    instructions: list[Instruction] = field(default_factory=list)
    zero: Value = field(default_factory=lambda: Value(constant=0))

    def note(self, text: str) -> None:
        self.instructions.append(Instruction("", text))

    def compute(self, mnemonic: str, operands: str, *sources: Value) -> Value:
        result = Value()
        self.instructions.append(Instruction(mnemonic, operands, sources, result))
        return result

    def update(self, mnemonic: str, first: Value, second: Value) -> Value:
        """One of the instructions that have only two operands."""
        result, commutes = Value(), mnemonic != "sbcs"
        self.instructions.append(
            Instruction(mnemonic, "{d}, {1}", (first, second), result, True, commutes)
        )
        return result

    def load(self, pointer: Value, index: int) -> Value:
        return self.compute("ldr", f"{{d}}, [{{0}}, #{4 * index}]", pointer)

    def store(self, pointer: Value, index: int, value: Value) -> None:
        operands = f"{{1}}, [{{0}}, #{4 * index}]"
        self.instructions.append(Instruction("str", operands, (pointer, value)))

    def add(self, a: Value, b: Value, carry: bool = False) -> Value:
        return self.update("adcs", a, b) if carry else self.compute("adds", "{d}, {0}, {1}", a, b)

    def subtract(self, a: Value, b: Value, carry: bool = False) -> Value:
        return self.update("sbcs", a, b) if carry else self.compute("subs", "{d}, {0}, {1}", a, b)

    def multiply(self, a: Value, b: Value) -> Value:
        return self.update("muls", a, b)

    def xor(self, a: Value, b: Value) -> Value:
        return self.update("eors", a, b)

    def left(self, a: Value, bits: int) -> Value:
        """Changes the carry flag, as `right` does."""
        return self.compute("lsls", f"{{d}}, {{0}}, #{bits}", a)

    def right(self, a: Value, bits: int) -> Value:
        return self.compute("lsrs", f"{{d}}, {{0}}, #{bits}", a)

    def low_half(self, a: Value) -> Value:
        return self.compute("uxth", "{d}, {0}", a)

    def borrow_mask(self) -> Value:
        """All ones if the last subtraction borrowed. The flag stays as it is."""
        return self.compute("sbcs", "{d}, {d}")

    def chain(
        self, a: Sequence[Value], b: Sequence[Value], carry: bool = False, subtract: bool = False
    ) -> Number:
        """a + b or a - b, in as many words as a has. A short b is extended with zeros."""
        step = self.subtract if subtract else self.add
        padded = [*b, *[self.zero] * (len(a) - len(b))]
        return [step(*both, carry or i > 0) for i, both in enumerate(zip(a, padded, strict=True))]
