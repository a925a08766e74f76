"""Records straight-line Thumb-1 code in SSA form: on unlimited values, each assigned once.

The only other state between instructions is the carry flag. The allocator keeps their order, and
inserts nothing that changes that flag.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gen.core.listing import blocks


@dataclass(eq=False)
class Value:
    # Set for an 8-bit constant, which is cheaper to load again than to spill.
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
    # The values that an ldm loads.
    loaded: tuple[Value, ...] = ()


Number = list[Value]

WORD_MAX = 2**32 - 1


@dataclass
class Trace:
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
        """Records an instruction that has only two operands, and so overwrites its first."""
        result, commutes = Value(), mnemonic not in ("sbcs", "bics")
        self.instructions.append(
            Instruction(mnemonic, "{d}, {1}", (first, second), result, True, commutes)
        )
        return result

    def load(self, pointer: Value, index: int) -> Value:
        return self.compute("ldr", f"{{d}}, [{{0}}, #{4 * index}]", pointer)

    def load_half(self, pointer: Value, index: int) -> Value:
        return self.compute("ldrh", f"{{d}}, [{{0}}, #{2 * index}]", pointer)

    def load_next(self, pointer: Value, count: int, skip: int = 0) -> tuple[Value, Number]:
        """Loads `count` words by ldm, and returns the advanced pointer and the words.

        It first skips `skip` words, which changes the carry flag unless `skip` is 0.
        """
        after, words = Value(), [Value() for _ in range(count)]
        offset = f"#{4 * skip}" if skip else ""
        self.instructions.append(Instruction("ldm", offset, (pointer,), after, loaded=tuple(words)))
        return after, words

    def with_stores(self, result: Number, group: int, disjoint: bool = False) -> "Trace":
        """Returns a copy that stores the result at the first argument, `group` words at a time.

        Each group is stored as soon as it is complete, by stm, which keeps the flags. The stores
        also wait for the last load, unless `disjoint` says that the result overlaps no operand.
        """
        steps, pointer = self.instructions.copy(), self.arguments[0]
        made = {step.result: index for index, step in enumerate(steps)}
        place = (
            0 if disjoint else max(i for i, step in enumerate(steps) if step.mnemonic[:2] == "ld")
        )
        for earlier, block in enumerate(blocks(len(result), group)):
            words, after = result[block.start : block.stop], Value()
            place = max(place, *(made[word] for word in words))
            steps.insert(place + 1 + earlier, Instruction("stm", "", (pointer, *words), after))
            pointer = after
        return Trace(self.arguments, steps, self.zero)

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

    def signed_right(self, a: Value, bits: int) -> Value:
        return self.compute("asrs", f"{{d}}, {{0}}, #{bits}", a)

    def step(self, a: Value, by: int) -> Value:
        """Adds a number from -7 to 7."""
        return self.compute("subs" if by < 0 else "adds", f"{{d}}, {{0}}, #{abs(by)}", a)

    def negate(self, a: Value) -> Value:
        """Sets the carry flag only if a is zero."""
        return self.compute("rsbs", "{d}, {0}, #0", a)

    def complement(self, a: Value) -> Value:
        return self.compute("mvns", "{d}, {0}", a)

    def low_half(self, a: Value) -> Value:
        return self.compute("uxth", "{d}, {0}", a)

    def borrow_mask(self) -> Value:
        """Returns all ones if the last subtraction borrowed, else 0. Keeps the carry flag."""
        return self.compute("sbcs", "{d}, {d}")

    def carry_bit(self) -> Value:
        zero = Value(constant=0)
        return self.add(zero, zero, True)

    def chain(
        self, a: Sequence[Value], b: Sequence[Value], carry: bool = False, subtract: bool = False
    ) -> Number:
        """Returns a + b or a - b, in as many words as a has. A short b is zero-extended."""
        step = self.subtract if subtract else self.add
        padded = [*b, *[self.zero] * (len(a) - len(b))]
        return [step(*both, carry or i > 0) for i, both in enumerate(zip(a, padded, strict=True))]

    def plus(self, total: Number, addend: Number) -> Number:
        return self.chain(total, addend) if addend else total
