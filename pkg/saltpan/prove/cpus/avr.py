"""The classic AVR cores, after the AVR Instruction Set Manual."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

from saltpan.arch.table import Access, Decoded, Flow, Space
from saltpan.prove.circuit import Value, join, linear, signed, split
from saltpan.prove.machine import Machine, overflows
from saltpan.prove.stops import Unsupported, Violation

_SPL, _SPH, _RAMPZ = 0x5D, 0x5E, 0x5B
_Z = (30, 31)
_LOGIC = {"and": operator.and_, "eor": operator.xor, "or": operator.or_}
# Whether each factor is signed.
_SIGNS = {"": (False, False), "s": (True, True), "su": (True, False)}


class _Operands(NamedTuple):
    # The register that the field d names, and the one that r does; and the field K.
    d: int
    r: int | None
    k: int
    access: Access | None


@functools.lru_cache(maxsize=1 << 14)
def _operands(it: Decoded) -> _Operands:
    numbers = {}
    for operand in it.row.reads + it.row.writes:
        if letters := getattr(getattr(operand, "number", None), "letters", None):
            number = it.resolved(operand)
            assert isinstance(number, int)
            numbers[letters] = number
    access = next(iter(it.loads + it.stores), None)
    # Only lpm and elpm have a form that names no register, and they then load r0.
    return _Operands(numbers.get("d", 0), numbers.get("r"), it.bits("K") or 0, access)


class Avr(Machine):
    word_bytes, address_bits, register_count = 1, 16, 32
    # In the order of their bits in SREG.
    flag_names = ("C", "Z", "N", "V", "S", "H", "T", "I")
    flash_is_apart = True

    @property
    def model(self) -> str:
        return "pc16" if "no-eicall" in self.options else "pc22"

    def enter(self, arguments: Sequence[tuple[Value, int]]) -> None:
        self.registers[1] = 0
        for index, (value, size) in enumerate(arguments):
            if size > 2 or index > 3:
                raise Unsupported("its arguments are not all in r18 to r25")
            self._set(range(24 - 2 * index, 24 - 2 * index + size), value)
        self._rampz = self.unknown("RAMPZ", 8)
        # The stack pointer is one below the edge. Its halves are kept only between two writes.
        self._edge = self.stack.start
        self._halves: dict[int, Value] = {}
        self._pc_bytes = 2 if self.model == "pc16" else 3
        caller = [self.unknown("the return address", 8) for _ in range(self._pc_bytes)]
        self.return_address = 2 * join(caller, 8)
        for byte in caller:
            self._push(byte)

    def stack_edge(self) -> Value:
        return self._edge

    def preserved(self) -> dict[str, Value]:
        if self._halves:
            raise Violation("it returns with the stack pointer half written")
        saved = {f"r{number}": self.registers[number] for number in (*range(1, 18), 28, 29)}
        return saved | {"the interrupt flag": self.flag("I")}

    def execute(self, it: Decoded) -> None:
        row = it.row
        if row.needs and f"no-{row.needs[0]}" in self.options:
            raise Unsupported(f"this part has no {row.mnemonic}")
        if meaning := _MEANINGS.get(row.mnemonic):
            meaning(self, it, _operands(it))
        elif row.flow is Flow.BRANCH:
            if self.known(self.flag(str(row.reads[0]))) != it.word >> 10 & 1:
                self._jump_by(it)
        elif len(row.writes) == 1 and row.writes[0] in self.flag_names and row.flow is Flow.NEXT:
            self.flags[str(row.writes[0])] = int(row.mnemonic.startswith("se"))
        elif row.mnemonic not in ("nop", "wdr"):
            raise Unsupported(f"the prover has no meaning for {row.mnemonic}")

    # ---- Arithmetic ----

    def _get(self, numbers: Sequence[int]) -> Value:
        return join((self.registers[number] for number in numbers), 8)

    def _set(self, numbers: Sequence[int], value: Value) -> None:
        for number in numbers:
            value, self.registers[number] = split(value, 8)

    def _set_flags(self, result: Value, overflow: Callable[[], Value], bits: int = 8) -> None:
        flags = self.flags
        flags["Z"] = lambda: self.is_zero(result, bits)
        flags["N"] = lambda: result >> bits - 1
        flags["V"] = overflow
        flags["S"] = lambda: result >> bits - 1 ^ overflow()

    def _add(self, a: Value, b: Value, carry: Value, sign: int) -> Value:
        """a + sign (b + carry), which sets all six flags."""
        out, result = split(linear(((1, a), (sign, b), (sign, carry))), 8)
        self.flags["C"] = out if sign > 0 else -out
        self.flags["H"] = lambda: sign * (a % 16 + sign * (b % 16 + carry) >> 4)
        self._set_flags(result, lambda: overflows(a, sign, b, sign * carry, 8))
        return result

    def _sum(self, it: Decoded, to: _Operands) -> None:
        name, a = it.row.mnemonic, self.registers[to.d]
        b = to.k if to.r is None else self.registers[to.r]
        carry = self.flag("C") if it.row.without_carry else 0
        was_zero = self.flags["Z"]
        result = self._add(a, b, carry, 1 if name.startswith("ad") else -1)
        if not name.startswith("ad"):
            self.chain_zero(was_zero if it.row.without_carry else 1, result, 8)
        if not name.startswith("cp"):
            self.registers[to.d] = result

    def _word_sum(self, it: Decoded, to: _Operands) -> None:
        sign, pair = 1 if it.row.mnemonic == "adiw" else -1, (to.d, to.d + 1)
        a = self._get(pair)
        carry, low = split(self.registers[to.d] + sign * to.k, 8)
        out, high = split(self.registers[to.d + 1] + carry, 8)
        self.registers[to.d], self.registers[to.d + 1] = low, high
        self.flags["C"] = sign * out
        self._set_flags(self._get(pair), lambda: overflows(a, sign, to.k, 0, 16), 16)

    def _logic(self, it: Decoded, to: _Operands) -> None:
        other = to.k if to.r is None else self.registers[to.r]
        result = _LOGIC[it.row.mnemonic.removesuffix("i")](self.registers[to.d], other)
        self.registers[to.d] = result
        self._set_flags(result, lambda: 0)

    def _one_operand(self, it: Decoded, to: _Operands) -> None:
        name, a = it.row.mnemonic, self.registers[to.d]
        if name == "neg":
            result = self._add(0, a, 0, -1)
        elif name == "swap":
            result = join(split(a, 4), 4)
        elif name == "com":
            result, self.flags["C"] = 255 - a, 1
            self._set_flags(result, lambda: 0)
        else:
            step = 1 if name == "inc" else -1
            result = (a + step) % 256
            self._set_flags(result, lambda: overflows(a, step, 1, 0, 8))
        self.registers[to.d] = result

    def _shift(self, it: Decoded, to: _Operands) -> None:
        name, a = it.row.mnemonic, self.registers[to.d]
        top = self.flag("C") if name == "ror" else a >> 7 if name == "asr" else 0
        rest, out = split(a, 1)
        result = self.registers[to.d] = rest + 128 * top
        self.flags["C"] = out
        self._set_flags(result, lambda: top ^ out)

    def _multiply(self, it: Decoded, to: _Operands) -> None:
        assert to.r is not None
        fraction, _, suffix = it.row.mnemonic.partition("mul")
        a, b = (
            signed(self.registers[number], 8) if is_signed else self.registers[number]
            for number, is_signed in zip((to.d, to.r), _SIGNS[suffix], strict=True)
        )
        product = a * b
        self._set((0, 1), 2 * product if fraction else product)
        low, high = self.registers[:2]
        self.flags["C"] = lambda: (product >> 15) % 2 if fraction else high >> 7
        self.flags["Z"] = lambda: self.is_zero(low + 256 * high, 16)

    def _copy_bit(self, it: Decoded, to: _Operands) -> None:
        place = it.word & 7
        upper, lower = split(self.registers[to.d], place)
        upper, bit = split(upper, 1)
        if it.row.mnemonic == "bst":
            self.flags["T"] = bit
        else:
            self.registers[to.d] = lower + (2 * upper + self.flag("T") << place)

    # ---- Moves ----

    def _move(self, it: Decoded, to: _Operands) -> None:
        size = 2 if it.row.mnemonic == "movw" else 1
        moved = [to.k] if to.r is None else self.registers[to.r : to.r + size]
        self.registers[to.d : to.d + size] = moved

    def _transfer(self, it: Decoded, to: _Operands) -> None:
        access = to.access
        assert access
        if access.step and to.d in access.base:
            raise Unsupported("the manual leaves a transfer of the stepped pointer undefined")
        pointer = self._get(access.base)
        if access.space is Space.FLASH:
            page = self._rampz if access.index else 0
            address = self.known(pointer + (page << 16), "an address in flash")
            self.registers[to.d] = self.memory.constant(address, 1)
            if access.index:
                self._rampz = (address + access.step >> 16) % 256
        else:
            # The simplest form of the address keeps a long walk from growing ever harder to follow.
            region, offset = self.memory.locate(pointer)
            pointer = region.start + offset
            place = pointer + access.offset
            if it.row.mnemonic.startswith("ld"):
                self.registers[to.d] = self.load(place, 1)
            else:
                self.store(place, 1, self.registers[to.d])
        if access.step:
            self._set(access.base, pointer + access.step)

    def _port(self, it: Decoded, to: _Operands) -> None:
        port, value = to.access and to.access.offset, self.registers[to.d]
        if port not in (None, _SPL, _SPH, _RAMPZ):
            raise Unsupported("it uses a peripheral")
        if it.row.mnemonic == "in":
            if port is None:
                value = join(map(self.flag, self.flag_names), 1)
            elif port == _RAMPZ:
                value = self._rampz
            else:
                value = (self._stack_edge() - 1 >> 8 * (port - _SPL)) % 256
            self.registers[to.d] = value
        elif port is None:
            for name in self.flag_names:
                value, self.flags[name] = split(value, 1)
        elif port == _RAMPZ:
            self._rampz = value
        else:
            self._halves[port] = value
            if len(self._halves) == 2:
                pointer = join((self._halves.pop(_SPL), self._halves.pop(_SPH)), 8)
                region, offset = self.memory.locate(pointer)
                self._edge = region.start + offset + 1

    def _stack_edge(self) -> Value:
        if self._halves:
            raise Unsupported("it uses the stack pointer while only half of that is written")
        return self._edge

    def _push(self, value: Value) -> None:
        self._edge = self._stack_edge() - 1
        self.store(self._edge, 1, value)

    def _pop(self) -> Value:
        self._edge = self._stack_edge() + 1
        return self.load(self._edge - 1, 1)

    def _push_or_pop(self, it: Decoded, to: _Operands) -> None:
        if it.row.mnemonic == "push":
            self._push(self.registers[to.d])
        else:
            self.registers[to.d] = self._pop()

    # ---- Control ----

    def _jump_by(self, it: Decoded) -> None:
        self.pc += 2 * (it.bits("k", signed=True) or 0)

    def _jump(self, it: Decoded, to: _Operands) -> None:
        if it.row.flow is Flow.CALL:
            for byte in (self.pc // 2).to_bytes(self._pc_bytes, "little"):
                self._push(byte)
        if it.row.mnemonic.startswith("r"):
            self._jump_by(it)
        elif it.row.mnemonic.startswith("i"):
            self.pc = 2 * self.known(self._get(_Z), "a jump")
        else:
            self.pc = 2 * (it.bits("Kk") or 0)

    def _return(self, it: Decoded, to: _Operands) -> None:
        self.jump(2 * join(reversed([self._pop() for _ in range(self._pc_bytes)]), 8))

    def _skip(self, it: Decoded, to: _Operands) -> None:
        value = self.registers[to.d]
        if to.r is not None:
            skips = self.is_zero((value - self.registers[to.r]) % 256, 8)
        else:
            bit = (value >> (it.word & 7)) % 2
            skips = bit if it.row.mnemonic == "sbrs" else 1 - bit
        if self.known(skips):
            self.pc += self.fetch(self.pc).row.encoding.length


_MEANINGS: dict[str, Callable[[Avr, Decoded, _Operands], None]] = {
    mnemonic: meaning
    for mnemonics, meaning in {
        "add adc sub sbc cp cpc cpi subi sbci": Avr._sum,
        "adiw sbiw": Avr._word_sum,
        "and eor or ori andi": Avr._logic,
        "com neg swap inc dec": Avr._one_operand,
        "asr lsr ror": Avr._shift,
        "mul muls mulsu fmul fmuls fmulsu": Avr._multiply,
        "bld bst": Avr._copy_bit,
        "mov movw ldi": Avr._move,
        "ld ldd lds st std sts lpm elpm": Avr._transfer,
        "in out": Avr._port,
        "push pop": Avr._push_or_pop,
        "rjmp jmp ijmp rcall call icall": Avr._jump,
        "ret": Avr._return,
        "cpse sbrc sbrs": Avr._skip,
    }.items()
    for mnemonic in mnemonics.split()
}
