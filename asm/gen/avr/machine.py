"""AVR registers, pointers, loops and stack frames."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence

from gen.core.emitter import Emitter
from gen.core.listing import INDENT, blocks
from gen.core.moves import parallel_moves

X, Y, Z = 26, 28, 30
CALLEE_SAVED = (*range(2, 18), 28, 29)
PRODUCT = (0, 1)
_SPL, _SPH, _SREG = "0x3d", "0x3e", "0x3f"


def bytes_in(number: int) -> int:
    return (number.bit_length() + 7) // 8


class Avr(Emitter[int]):
    """Writes AVR code. A register is its number."""

    shifts = (("lsr", "lsl"), ("ror", "rol"))

    def __init__(self, free: Iterable[int], zero: int) -> None:
        super().__init__(free, zero)
        # The bytes of stack that are in use now, and the most so far.
        self.depth = 0
        self.deepest = 0
        # For each byte of a result at Y that was not stored, the register that holds it.
        self.unstored: dict[int, int] = {}

    def do(self, mnemonic: str, *registers: int) -> None:
        self.op(mnemonic, *(f"r{register}" for register in registers))

    def immediate(self, mnemonic: str, register: int, value: int) -> None:
        self.op(mnemonic, f"r{register}", value)

    def unary(self, mnemonic: str, register: int) -> None:
        self.do(mnemonic, register)

    @contextlib.contextmanager
    def loop(self, counter: int, count: int | None = None) -> Iterator[None]:
        """Repeats the body `count` times, or as often as the counter says. Keeps the carry flag."""
        if count == 1:
            yield
            return
        if count:
            self.immediate("ldi", counter, count)
        start, label = len(self.lines), self.label()
        yield
        self.do("dec", counter)
        # A conditional branch reaches back 63 words, and only a call takes two.
        body = [line.split()[0] for line in self.lines[start:] if line.startswith(INDENT)]
        if len(body) + body.count("call") - body.count("/*") < 64:
            self.op("brne", label)
        else:
            self.op("breq", ".+2")
            self.op("rjmp", label)

    def blocks(
        self, whole: range, size: int, looped: bool, *stepping: "Pointer"
    ) -> Iterator[range]:
        """Yields the blocks of a range; or if `looped` only the first, as a loop's body."""
        if not looped:
            yield from blocks(whole.stop, size, whole.start)
            return
        assert len(whole) % size == 0
        counter = self.take(lowest=16)
        with self.loop(counter, len(whole) // size):
            yield whole[:size]
        self.release(counter)
        for pointer in stepping:
            pointer.position = whole.stop

    def copy_bytes(self, to: str, source: str, count: int, counter: int, unrolled: int) -> None:
        """Copies `count` bytes between operands that step their pointers, such as "X+" and "-Y"."""
        with self.loop(counter, count // unrolled):
            for _ in range(unrolled):
                self.op("ld", "r0", source)
                self.op("st", to, "r0")

    def move_back(self, places: Sequence[int], registers: Sequence[int]) -> list[int]:
        """Moves values to the registers where the loop's next iteration expects them."""
        moves = [both for both in zip(places, registers, strict=True) if both[0] != both[1]]
        for index, (place, register) in enumerate(moves):
            assert all(place != later for _, later in moves[index:])
            self.do("mov", place, register)
        self.free = (self.free | set(registers)) - set(places)
        return list(places)

    def move_words(self, places: Iterable[list[int]], words: Iterable[list[int]]) -> None:
        """Moves words to places that may hold others of them, through r1:r0. Ignores the pool."""
        destinations, sources = ([r for word in each for r in word] for each in (places, words))
        for step in parallel_moves(destinations, sources, PRODUCT):
            for to, source in step.items():
                if (to ^ source) & 1 or step.get(to ^ 1) != source ^ 1:
                    self.do("mov", to, source)
                elif to % 2 == 0:
                    self.do("movw", to, source)

    # ---- The pool ----

    def take(self, lowest: int = 0) -> int:
        """Prefers a register whose neighbour is in use, to keep free pairs whole for movw."""
        choices = (register for register in self.free if register >= lowest)
        register = min(choices, key=lambda register: (register ^ 1 in self.free, register))
        return self.claim(register)[0]

    def take_two(self) -> list[int]:
        """Returns an even register and the next, as movw needs; failing that, any two."""
        for low in sorted(self.free):
            if low % 2 == 0 and low + 1 in self.free:
                return self.claim(low, low + 1)
        return [self.take(), self.take()]

    def take_many(self, count: int) -> list[int]:
        pairs = [register for _ in range(count // 2) for register in self.take_two()]
        return pairs + [self.take() for _ in range(count % 2)]

    def constant(self, value: int) -> int:
        register = self.take(lowest=16)
        self.immediate("ldi", register, value)
        return register

    def cleared(self) -> int:
        """Returns a new register that holds 0. Keeps the carry flag."""
        register = self.take()
        self.do("clr", register)
        return register

    def t_flag_at(self, bit: int) -> int:
        """Returns a new register that holds the T flag at this bit. Keeps the carry flag."""
        register = self.cleared()
        self.immediate("bld", register, bit)
        return register

    def carry_mask(self) -> int:
        """Returns a new register: 0xff after a carry or borrow, else 0. Keeps the carry flag."""
        mask = self.take()
        self.do("sbc", mask, mask)
        return mask

    # ---- Arithmetic on lists of registers, lowest byte first ----

    def copy_two(self, source: Sequence[int]) -> list[int]:
        copy = self.take_two()
        if all(low % 2 == 0 and high == low + 1 for low, high in (copy, source)):
            self.do("movw", copy[0], source[0])
        else:
            self.do("mov", copy[0], source[0])
            self.do("mov", copy[1], source[1])
        return copy

    def copy_many(self, source: Sequence[int]) -> list[int]:
        pairs = range(0, len(source) - 1, 2)
        copy = [register for i in pairs for register in self.copy_two(source[i : i + 2])]
        for register in source[len(copy) :]:
            copy.append(self.take())
            self.do("mov", copy[-1], register)
        return copy

    def copy(self, out: Sequence[int], word: Sequence[int]) -> None:
        """Copies `word` to `out` by movw. Both must consist of aligned pairs."""
        for index in range(0, len(word), 2):
            self.do("movw", out[index], word[index])

    def shift_right(self, word: Sequence[int], bits: int) -> None:
        for _ in range(bits):
            self.do("lsr", word[-1])
            for register in reversed(word[:-1]):
                self.do("ror", register)

    def rotate(self, word: Sequence[int], bits: int) -> None:
        """Rotates right by at most 8 bits, which changes r0; or left if `bits` is negative."""
        if bits > 0:
            self.do("mov", 0, word[0])
        self.shift_right([*word, 0], bits)
        for _ in range(-bits):
            self.chain([*word, word[0]], word)

    def is_zero(self, register: int) -> bool:
        """Whether it is known to hold 0."""
        return register == self.zero

    def step(self, total: int, operand: int, carry: bool, subtract: bool = False) -> None:
        plain, with_carry = ("sub", "sbc") if subtract else ("add", "adc")
        self.do(with_carry if carry else plain, total, operand)

    # ---- The stack ----

    def grow(self, count: int) -> None:
        self.depth += count
        self.deepest = max(self.deepest, self.depth)

    def push(self, *registers: int) -> None:
        for register in registers:
            self.do("push", register)
            self.grow(1)

    def pop(self, *registers: int) -> None:
        """Undoes a push of the same registers."""
        for register in reversed(registers):
            self.do("pop", register)
            self.grow(-1)

    def read_stack_pointer(self, pair: int) -> None:
        self.op("in", f"r{pair}", _SPL)
        self.op("in", f"r{pair + 1}", _SPH)

    def move_stack(self, pair: int, count: int) -> None:
        """Allocates `count` bytes, or frees them if negative. `pair` gets the new stack pointer."""
        self.read_stack_pointer(pair)
        self.advance(pair, -count)
        # No interrupt may come between the two halves. On AVRxt, writing SPL holds them off.
        self.raw("#if defined(SALTPAN_AVR_SPL_FIRST)")
        self.op("out", _SPL, f"r{pair}")
        self.op("out", _SPH, f"r{pair + 1}")
        self.raw("#else")
        # Restoring SREG enables interrupts only after the next instruction.
        self.op("in", "r0", _SREG)
        self.op("cli")
        self.op("out", _SPH, f"r{pair + 1}")
        self.op("out", _SREG, "r0")
        self.op("out", _SPL, f"r{pair}")
        self.raw("#endif")
        self.grow(count)

    def advance(self, pair: int, count: int) -> None:
        """Adds to a pointer, and changes the flags."""
        if abs(count) < 64 and pair >= 24:
            self.immediate("adiw" if count > 0 else "sbiw", pair, abs(count))
        elif count % 256 == 0:
            self.immediate("subi", pair + 1, -count >> 8 & 0xFF)
        else:
            self.immediate("subi", pair, -count & 0xFF)
            self.immediate("sbci", pair + 1, -count >> 8 & 0xFF)


class Pointer:
    """The bytes at X, Y or Z. X has no displacement mode, so it always post-increments."""

    def __init__(self, asm: Avr, pair: int) -> None:
        self._asm = asm
        self.pair = pair
        self.steps = pair == X
        self.position = 0

    def seek(self, offset: int) -> None:
        """Moves X to that offset, which may change the flags. Does nothing for Y and Z."""
        if self.pair == X and offset != self.position:
            self._asm.advance(X, offset - self.position)
            self.position = offset

    def _address(self, offset: int) -> str:
        name = {X: "X", Y: "Y", Z: "Z"}[self.pair]
        if not self.steps:
            assert 0 <= offset < 64
            return f"{name}+{offset}"
        assert offset == self.position
        self.position += 1
        return f"{name}+"

    def load_into(self, register: int, offset: int) -> int:
        self._asm.op("ld" if self.steps else "ldd", f"r{register}", self._address(offset))
        return register

    def load_far(self, register: int, offset: int) -> int:
        """Loads from any offset. Beyond the reach of a displacement, that changes the flags."""
        if offset < 64:
            return self.load_into(register, offset)
        self._asm.advance(self.pair, offset - 63)
        self.load_into(register, 63)
        self._asm.advance(self.pair, 63 - offset)
        return register

    def read(self, offset: int, registers: Sequence[int]) -> list[int]:
        return [self.load_into(register, index) for index, register in enumerate(registers, offset)]

    def load(self, offsets: range) -> list[int]:
        """Loads the bytes into new registers, and returns those."""
        return self.read(offsets.start, self._asm.take_many(len(offsets)))

    def stream(self, offsets: range) -> Iterable[int]:
        """Loads each byte into r0 just as it is needed."""
        return (self.load_into(0, offset) for offset in offsets)

    def write(self, offset: int, registers: Sequence[int]) -> None:
        for index, register in enumerate(registers, offset):
            self._asm.op("st" if self.steps else "std", self._address(index), f"r{register}")

    def store(self, offset: int, registers: Sequence[int]) -> None:
        """Writes the registers, and frees them."""
        self.write(offset, registers)
        self._asm.release(*registers)

    def release_pointer(self) -> None:
        self._asm.release(self.pair, self.pair + 1)
