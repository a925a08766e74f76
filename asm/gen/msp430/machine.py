"""MSP430 registers, memory operands and the multiplier's addresses."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from gen.core.emitter import Emitter
from gen.core.listing import INDENT

SP = "r1"
CALLEE_SAVED = tuple(f"r{number}" for number in range(10, 3, -1))
CALLER_SAVED = tuple(f"r{number}" for number in range(11, 16))
# Eight consecutive registers, as pushm and popm need. They hold half a field element.
BANK = tuple(f"r{number}" for number in range(4, 12))

_MULTIPLIER = {"MPY": 0x0, "OP2": 0x8, "RESLO": 0xA, "RESHI": 0xC}
_MULTIPLIER32 = {"MPY32L": 0x10, "MPY32H": 0x12, "OP2L": 0x20, "OP2H": 0x22, "RES0": 0x24}
_SIGNED = {"MPYS": 0x2, "MACS": 0x6, "SUMEXT": 0xE}
_ACCUMULATOR = {"MAC": 0x4, "SUMEXT": 0xE}
_ACCUMULATOR32 = {"MAC32L": 0x18, "MAC32H": 0x1A, "RES1": 0x26, "RES2": 0x28, "RES3": 0x2A}


@dataclass(frozen=True)
class Variant:
    target: str
    macro: str
    description: str
    # An MSP430X, with pushm and popm.
    extended: bool
    # The size of the multiplier's operands, in 16-bit words.
    limb: int

    @property
    def condition(self) -> str:
        return f"defined(SALTPAN_ASM_MSP430) && defined({self.macro})"

    def definitions(self, accumulator: bool = False, signed: bool = False) -> str:
        offsets = _MULTIPLIER | (_MULTIPLIER32 if self.limb == 2 else {})
        if signed:
            offsets |= _SIGNED
        if accumulator:
            offsets |= _ACCUMULATOR | (_ACCUMULATOR32 if self.limb == 2 else {})
        return "".join(
            f"#define {name} SALTPAN_MSP430_MULTIPLIER+{at:#04x}\n" for name, at in offsets.items()
        )


@dataclass(frozen=True)
class Words:
    """An array of 16-bit words at a fixed offset from a register. Indexing gives an operand."""

    base: str
    start: int = 0

    def __add__(self, words: int) -> "Words":
        return Words(self.base, self.start + words)

    def __getitem__(self, index: int) -> str:
        return f"{2 * (self.start + index)}({self.base})"

    def byte(self, index: int) -> str:
        return f"{2 * self.start + index}({self.base})"

    def first(self, count: int) -> list[str]:
        return [self[index] for index in range(count)]


def _number(register: str) -> int:
    return int(register[1:])


class Msp430(Emitter[str]):
    """Writes MSP430 code. `do` takes its operands in assembly order: source first."""

    shifts = (("rra", "rla"), ("rrc", "rlc"))

    def __init__(self, variant: Variant, free: Iterable[str]) -> None:
        super().__init__(free, "#0")
        self.variant = variant
        # The stack words of this code's own frame, and the most that any of its callees uses.
        self.frame_words = self.callee_words = 0
        # The words that are pushed on top of that frame at this point.
        self.pushed_words = 0
        # The register that the code leaves with its result's address, if any.
        self.out_after: str | None = None

    def do(self, mnemonic: str, source: str, destination: str) -> None:
        if source.startswith("0("):
            source = f"@{source[2:-1]}"  # a cycle shorter, and what GNU as would make of it
        # Some MSP430s apply a source's auto-increment before they evaluate the destination, and
        # some after. So no instruction may use that register in both.
        if mnemonic == "mov" and source == f"@{destination}+":
            source = f"@{destination}"
        assert not source.endswith("+") or source[1:-1] not in re.findall(r"r\d+", destination)
        moves = mnemonic in ("mov", "mov.b")
        if moves and source.endswith("+") and not destination.startswith("r"):
            # An absolute address is an offset from r2.
            offset, _, base = destination.strip("&)").partition("(r")
            opcode = 0x40F0 if mnemonic == "mov.b" else 0x40B0
            opcode += (int(source[2:-1]) << 8) + int(base or 2)
            self.encoded(f"{mnemonic} {source}, {destination}", f"{opcode:#06x}", offset)
        else:
            self.op(mnemonic, source, destination)

    def encoded(self, meaning: str, *words: str) -> None:
        """Emits, as raw words, an instruction that LLVM's assembler rejects."""
        self.raw(f"{INDENT}.word   {', '.join(words)} /* {meaning} */")

    def push_or_pop(self, registers: Iterable[str], push: bool) -> None:
        """Pushes or pops consecutive registers.

        The highest-numbered lies at the highest address.
        """
        numbers = sorted(map(_number, registers))
        if numbers and self.variant.extended:
            count, lowest, highest = len(numbers), numbers[0], numbers[-1]
            assert highest - lowest == count - 1
            opcode = (0x1500 + highest if push else 0x1700 + lowest) + (count - 1 << 4)
            self.encoded(f"{'pushm' if push else 'popm'}.w #{count}, r{highest}", f"{opcode:#06x}")
        else:
            for number in reversed(numbers) if push else numbers:
                self.op("push" if push else "pop", f"r{number}")

    @contextlib.contextmanager
    def unless(self, jump: str) -> Iterator[None]:
        """The body is skipped if this jump is taken. These blocks cannot be nested."""
        self.op(jump, "8f")
        yield
        self.raw("8:")

    @contextlib.contextmanager
    def loop(self, counter: str, far: bool = False) -> Iterator[None]:
        """Repeats the body as often as the counter says. Pass `far` if it exceeds a jump's 1 KB."""
        label = self.label()
        yield
        self.do("sub", "#1", counter)
        self.op("jeq" if far else "jne", "9f" if far else label)
        if far:
            self.op("br", f"#{label}")
            self.raw("9:")

    def unary(self, mnemonic: str, register: str) -> None:
        self.op(mnemonic, register)

    def take(self) -> str:
        """Claims the highest free register, since the low ones have to be saved."""
        return self.claim(max(self.free, key=_number))[0]

    def load(self, source: str) -> str:
        """Returns a new register with this value. Keeps the flags."""
        register = self.take()
        self.do("mov", source, register)
        return register

    def load_address(self, words: Words) -> str:
        """Returns a new register that points to the words. May change the flags."""
        register = self.load(words.base)
        if words.start:
            self.do("add", f"#{2 * words.start}", register)
        return register

    def copy(self, out: Sequence[str], number: Sequence[str]) -> None:
        for destination, source in zip(out, number, strict=True):
            self.do("mov", source, destination)

    def bitwise(self, mnemonic: str, out: Sequence[str], number: Sequence[str]) -> None:
        for destination, source in zip(out, number, strict=True):
            self.do(mnemonic, source, destination)

    def shift_right(self, number: Sequence[str], bits: int, top_bit_clear: bool = False) -> None:
        """Shifts right logically. rra copies the top bit, so it is used only once that is 0."""
        for _ in range(bits):
            if not top_bit_clear:
                self.op("clrc")
            self.op("rra" if top_bit_clear else "rrc", number[-1])
            for register in reversed(number[:-1]):
                self.op("rrc", register)
            top_bit_clear = True

    def rotate(self, number: Sequence[str], bits: int) -> None:
        """Rotates right, or left if `bits` is negative."""
        for _ in range(bits):
            self.do("bit", "#1", number[0])
            for register in reversed(number):
                self.op("rrc", register)
        for _ in range(-bits):
            self.chain([*number, number[0]], number)

    def store(self, registers: Sequence[str], out: Words) -> None:
        """Stores the registers, and frees them."""
        for index, register in enumerate(registers):
            self.do("mov", register, out[index])
        self.release(*registers)

    def step(self, total: str, operand: str, carry: bool, subtract: bool = False) -> None:
        plain, with_carry = ("sub", "subc") if subtract else ("add", "addc")
        self.do(with_carry if carry else plain, operand, total)
