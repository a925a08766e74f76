"""The MSP430, and those instructions of the MSP430X that work on 16-bit words."""

from collections.abc import Sequence
from typing import NamedTuple

from saltpan.arch.table import Decoded, Flow
from saltpan.prove.circuit import Value, join, linear, split
from saltpan.prove.cpus.msp430_multiplier import Multiplier
from saltpan.prove.machine import Lazy, Machine, overflows
from saltpan.prove.stops import Unsupported

_PC, _SP, _SR, _CG = range(4)
# By register and addressing mode.
_CONSTANTS = {(_SR, 2): 4, (_SR, 3): 8, (_CG, 0): 0, (_CG, 1): 1, (_CG, 2): 2, (_CG, 3): 0xFFFF}
# The status register's bits. The others are reserved, or stop a clock.
_STATUS = {"C": 0, "Z": 1, "N": 2, "GIE": 3, "V": 8}
# The flag that each jump tests, and the value at which it is taken.
_JUMPS = {"jne": ("Z", 0), "jeq": ("Z", 1), "jnc": ("C", 0), "jc": ("C", 1), "jn": ("N", 1)}


class _Operand(NamedTuple):
    """A register, an address or a constant."""

    register: int | None = None
    address: "Value | None" = None
    constant: int = 0


class Msp430(Machine):
    word_bytes, address_bits, register_count, stack_alignment = 2, 16, 16, 2
    flag_names = tuple(_STATUS)

    @property
    def model(self) -> str:
        return "msp430x" if self.part.startswith("msp430x") else "msp430"

    def enter(self, arguments: Sequence[tuple[Value, int]]) -> None:
        self.pass_in_registers(arguments, range(12, 16))
        self._multiplier = Multiplier(self)
        # The cycles before this instruction, and the bits of its operands.
        self._now, self._bits = 0, 16
        self.registers[_SP] = self.stack.start
        self._push(self.return_address)

    def stack_edge(self) -> Value:
        return self.registers[_SP]

    def preserved(self) -> dict[str, Value]:
        saved = {f"r{number}": self.registers[number] for number in range(4, 11)}
        return saved | {"the interrupt flag": self.flag("GIE")}

    def execute(self, it: Decoded) -> None:
        name, word = it.row.mnemonic, it.word
        if self.model not in it.row.cycles:
            raise Unsupported(f"this part has no {name}")
        cycles = it.value(it.row.cycles[self.model])
        # The words after the first are fetched as the operands need them.
        self._words, self.pc = word >> 16, self.here + 2
        self._bits = 8 if it.bits("b") else 16
        if word & 0xC000:
            self._two_operands(name, word, cycles)
        elif word & 0x2000:
            if it.row.flow is Flow.JUMP or self._is_taken(name):
                self.pc += 2 * (it.bits("i", signed=True) or 0)
        elif name in ("pushm", "popm"):
            for step in range((word >> 4 & 15) + 1):
                if name == "pushm":
                    self._push(self.registers[(word & 15) - step])
                else:
                    self.registers[(word & 15) + step] = self._get(self._source(_SP, 3), 0)
        elif word & 0x1000:
            self._one_operand(name, word, cycles)
        else:
            for _ in range((word >> 10 & 3) + 1):
                self.registers[word & 15] = self._shift(name[:3], self.registers[word & 15])
        self._now += cycles

    # ---- Operands. `cycle` is that of the access, counting from 1 within the instruction. ----

    def _next_word(self) -> int:
        self._words, word = divmod(self._words, 1 << 16)
        self.pc += 2
        return word

    def _indexed(self, number: int) -> _Operand:
        base = 0 if number == _SR else self._register(number)
        return _Operand(address=base + self._next_word())

    def _source(self, number: int, mode: int) -> _Operand:
        if (number, mode) in _CONSTANTS:
            return _Operand(constant=_CONSTANTS[number, mode])
        if mode == 0:
            return _Operand(number)
        if mode == 1:
            return self._indexed(number)
        if (number, mode) == (_PC, 3):
            return _Operand(constant=self._next_word())
        address = self._register(number)
        if mode == 3:
            step = 2 if number == _SP else self._bits // 8
            self.registers[number] = self.stepped(address, step)
        return _Operand(address=address)

    def _register(self, number: int) -> Value:
        if number == _SR:
            return linear((1 << place, self.flag(name)) for name, place in _STATUS.items())
        return self.pc if number == _PC else 0 if number == _CG else self.registers[number]

    def _port(self, address: Value) -> int | None:
        """The address, if it is one of the multiplier's."""
        region, offset = self.memory.locate(address)
        if region is not self.memory.statics or offset not in self._multiplier.addresses:
            return None
        if self._bits == 8 or offset % 2:
            raise Unsupported("only whole words of the multiplier are modelled")
        return offset

    def _get(self, operand: _Operand, cycle: int) -> Value:
        if operand.address is None:
            number = operand.register
            whole = operand.constant if number is None else self._register(number)
            return split(whole, self._bits)[1]
        if port := self._port(operand.address):
            return self._multiplier.read(port, self._now + cycle)
        return self.load(operand.address, self._bits // 8)

    def _put(self, operand: _Operand, value: Value, cycle: int) -> None:
        if operand.address is not None:
            if port := self._port(operand.address):
                self._multiplier.write(port, value, self._now + cycle)
            else:
                self.store(operand.address, self._bits // 8, value)
        elif operand.register == _PC:
            self.jump(value)
        elif operand.register == _SR:
            for name, place in _STATUS.items():
                self.flags[name] = (value >> place) % 2
            if self.known(value & 0xFEF0, "the CPU's mode"):
                raise Unsupported("low-power modes and reserved bits are not modelled")
        elif operand.register is not None:
            self.registers[operand.register] = value

    def _push(self, value: Value) -> None:
        self.registers[_SP] = self.stepped(self.registers[_SP], -2)
        self.store(self.registers[_SP], self._bits // 8, value)

    # ---- Arithmetic ----

    def _set_flags(self, result: Value, carry: "Lazy | None", overflow: Lazy = 0) -> Value:
        """If there is no carry, that flag is the opposite of Z."""
        bits, flags = self._bits, self.flags
        flags["Z"] = lambda: self.is_zero(result, bits)
        flags["N"] = lambda: result >> bits - 1
        flags["C"] = (lambda: 1 - self.is_zero(result, bits)) if carry is None else carry
        flags["V"] = overflow
        return result

    def _add(self, a: Value, b: Value, carry: Value, sign: int = 1) -> Value:
        """a + b + carry, or a + ~b + carry."""
        bits, borrow = self._bits, int(sign < 0)
        out, result = split(linear(((1, a), (sign, b), (1, carry)), borrow * (2**bits - 1)), bits)
        return self._set_flags(result, out, lambda: overflows(a, sign, b, carry - borrow, bits))

    def _shift(self, name: str, value: Value) -> Value:
        if name == "rla":
            return self._add(value, value, 0)
        top = self.flag("C") if name == "rrc" else value >> self._bits - 1 if name == "rra" else 0
        rest, out = split(value, 1)
        return self._set_flags(rest + (top << self._bits - 1), out)

    def _compute(self, name: str, source: Value, old: Value) -> Value:
        top = self._bits - 1
        match name:
            case "add" | "addc":
                return self._add(old, source, self.flag("C") if name == "addc" else 0)
            case "sub" | "cmp" | "subc":
                return self._add(old, source, self.flag("C") if name == "subc" else 1, -1)
            case "and" | "bit":
                return self._set_flags(old & source, None)
            case "xor":
                return self._set_flags(old ^ source, None, lambda: (old >> top) * (source >> top))
            case "bic":
                return old & (2 << top) - 1 - source
            case _:
                assert name == "bis"
                return old | source

    def _two_operands(self, name: str, word: int, cycles: int) -> None:
        mode, stores = word >> 4 & 3, name not in ("cmp", "bit")
        value = self._get(self._source(word >> 8 & 15, mode), 3 if mode == 1 else 2)
        to = self._indexed(word & 15) if word & 0x80 else _Operand(word & 15)
        if name != "mov":
            # The MSP430X drops the last cycle if it has nothing to store.
            old = self._get(to, cycles - 1 if stores or self.model == "msp430" else cycles)
            value = self._compute(name, value, old)
        if stores:
            self._put(to, value, cycles)

    def _one_operand(self, name: str, word: int, cycles: int) -> None:
        mode = word >> 4 & 3
        operand = self._source(word & 15, mode)
        value = self._get(operand, 3 if mode == 1 else 2)
        if name == "push":
            self._push(value)
        elif name == "call":
            self._push(self.pc)
            self.jump(value)
        elif name == "swpb":
            self._put(operand, join(split(value, 8), 8), cycles)
        elif name == "sxt":
            low = value % 256
            self._put(operand, self._set_flags(low + 0xFF00 * (low >> 7), None), cycles)
        else:
            self._put(operand, self._shift(name, value), cycles)

    def _is_taken(self, name: str) -> bool:
        if name in _JUMPS:
            flag, wanted = _JUMPS[name]
            return self.known(self.flag(flag)) == wanted
        return self.known(self.flag("N") ^ self.flag("V")) == (name == "jl")
