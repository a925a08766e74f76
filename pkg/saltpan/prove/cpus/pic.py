"""The PIC24 and the dsPIC, after Microchip's manual DS70157.

Addresses of code are those of the ELF file, which are twice the chip's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from saltpan.arch.table import Access, Decoded, Flow, Operand
from saltpan.prove.circuit import Value, join, linear, signed, split
from saltpan.prove.cpus import pic_alu as alu
from saltpan.prove.cpus import pic_dsp as dsp
from saltpan.prove.machine import Machine
from saltpan.prove.stops import Unsupported, Violation

_FRAME, _STACK = 14, 15
_DCOUNT, _SR, _CORCON, _SPECIALS = 0x38, 0x42, 0x44, 0x800
_STATUS = {"C": 0, "Z": 1, "OV": 2, "N": 3, "IPL0": 5, "IPL1": 6, "IPL2": 7, "DC": 8}
# The bits of CORCON that software sets, and those that would end a loop or mask interrupts.
_MODES, _CONTROLS = {"pic24": 0x0004, "dspic": 0x10F7}, 0x0808
_LOOP_COUNT = 0x3FFF


class _Place(NamedTuple):
    """A register, or an address."""

    register: int | None = None
    address: Value = 0


@dataclass
class _Loop:
    first: int
    last: int
    # How many more times it runs.
    count: int


class Pic(Machine):
    word_bytes, address_bits, register_count, stack_alignment = 2, 16, 16, 2
    flag_names = (*_STATUS, "OA", "OB")
    stack_grows_up, flash_is_apart = True, True

    @property
    def model(self) -> str:
        return self.part

    def enter(self, arguments: Sequence[tuple[Value, int]]) -> None:
        self.pass_in_registers(arguments, range(8))
        self._accumulators = dsp.Accumulators(self)
        modes = [bit for bit in range(16) if _MODES[self.part] >> bit & 1]
        self._corcon = linear((1 << bit, self.unknown(f"CORCON<{bit}>", 1)) for bit in modes)
        # Each is of one level, and the caller is taken to be in neither.
        self._repeat: _Loop | None = None
        self._do: _Loop | None = None
        low, high = 2 * self.unknown("the return address", 15), self.unknown("its page", 7)
        self.return_address = 2 * join((low, high), 16)
        self.registers[_STACK] = self.stack.start
        self._push(low, high)

    def stack_edge(self) -> Value:
        return self.registers[_STACK]

    def preserved(self) -> dict[str, Value]:
        saved = {f"w{number}": self.registers[number] for number in range(8, 15)}
        priority = join((self.flag(f"IPL{bit}") for bit in range(3)), 1)
        return saved | {"CORCON": self._corcon, "the interrupt priority": priority}

    def execute(self, it: Decoded) -> None:
        row, repeat, do = it.row, self._repeat, self._do
        if self.model not in row.cycles:
            raise Unsupported(f"this part has no {row.mnemonic}")
        steers = row.flow is not Flow.NEXT or row.mnemonic in ("repeat", "do")
        if ((repeat or do) and steers) or (repeat and row.mnemonic in ("mov.d", "lnk", "ulnk")):
            raise Unsupported(f"{row.mnemonic} within a hardware loop is not modelled")
        self._refuse_ambiguity(it)
        if steers:
            self._steer(it)
        elif row.form in dsp.FORMS:
            self._accumulators.compute(it, self._corcon)
            self._prefetch(it)
        else:
            self._operate(it, row.mnemonic.removesuffix(".b"))
        for loop in (repeat, do):
            if loop and self.here == loop.last and loop.count:
                loop.count, self.pc = loop.count - 1, loop.first
            elif loop and self.here == loop.last:
                self._repeat = self._do = None

    def _operate(self, it: Decoded, name: str) -> None:
        reads, writes, form = it.row.reads, it.row.writes, it.row.form
        size = 1 if it.row.mnemonic.endswith(".b") else 2

        def source(index: int, literal: int | None = None, size: int = size) -> Value:
            if literal is not None and it.resolved(reads[index]) is None:
                return literal
            return self._get(self._place(it, reads[index]), size)

        def result(value: Value) -> None:
            place = self._place(it, writes[0])
            if "Z" in writes and self._special(place) == _SR:
                raise Unsupported("SR as the destination of what changes flags is not modelled")
            self._put(place, size, value)

        match form:
            case "three_operands":
                result(alu.binary(self, name, source(0), source(1, it.word & 31), 8 * size))
            case "ten_bit_literal":
                result(alu.binary(self, name, source(0), it.bits("k") or 0, 8 * size))
            case "compare":
                alu.binary(self, name, source(0), source(1, it.word & 31), 16)
            case "two_operands":
                result(alu.unary(self, name, source(0), 8 * size))
            case "compare_zero":
                alu.unary(self, name, source(0), 16)
            case "extend":
                result(alu.unary(self, name, source(0, size=1), 8))
            case "shift":
                result(alu.shift(self, name, source(0), source(1, it.word & 15)))
            case "fill":
                result(0 if name == "clr" else 256**size - 1)
            case "move_literal":
                result(it.bits("k") or 0)
            case "swap":
                result(join(split(source(0), 8), 8))
            case "exchange":
                one, other = (self._place(it, each) for each in reads)
                for place, value in ((one, source(1)), (other, source(0))):
                    self._put(place, 2, value)
            case "multiply" | "multiply_by_signed":
                values = source(0), source(1, it.word & 31 if form == "multiply" else None)
                a, b = (
                    signed(value, 16) if letter == "s" else value
                    for value, letter in zip(values, name[-2:], strict=True)
                )
                high, low = split(a * b, 16)
                place = self._place(it, writes[0])
                if place.register == _FRAME:
                    raise Unsupported("the instruction is undefined")
                self._put(place, 2, low)
                self._put(_second(place), 2, high % 65536)
            case "load_pair" | "store_pair":
                start, to = self._place(it, reads[0]), self._place(it, writes[0])
                self._put(to, 2, self._get(start, 2))
                self._put(_second(to), 2, self._get(_second(start), 2))
            case "change_bit" | "test_bit":
                self._bit(name, self._place(it, reads[0]), it.bits("b") or 0)
            case "link":
                self._push(self.registers[_FRAME])
                self.registers[_FRAME] = self.registers[_STACK]
                self.registers[_STACK] = self.stepped(self.stack_edge(), 2 * (it.bits("k") or 0))
            case _ if name == "ulnk":
                self.registers[_STACK] = self.registers[_FRAME]
                self.registers[_FRAME] = self._pop()
            case _ if name != "nop":
                assert name in ("mov", "push", "pop")
                result(source(0))

    def _bit(self, name: str, place: _Place, index: int) -> None:
        value = self._get(place, 2)
        bit = (value >> index) % 2
        if name == "btst.c":
            self.flags["C"] = bit
        elif name.endswith(".z"):
            self.flags["Z"] = 1 - bit
        if not name.startswith("btst."):
            self._put(place, 2, value & 0xFFFF - 2**index if name == "bclr" else value | 2**index)

    def _prefetch(self, it: Decoded) -> None:
        """Y memory is the upper half of RAM."""
        if it.row.form in ("accumulator", "shift_accumulator"):
            return
        targets = [it.resolved(each) for each in it.row.writes[-2:]]
        if targets[0] is not None and targets[0] == targets[1]:
            raise Unsupported("the instruction is undefined")
        ram = self.program.layout.ram
        for in_y, (operand, to) in enumerate(zip(it.row.reads[-2:], targets, strict=True)):
            if isinstance(to, int):
                address = self._place(it, operand).address
                region, offset = self.memory.locate(address)
                if region is not self.memory.statics:
                    raise Unsupported(f"it needs {region.name} to be in {'XY'[in_y]} memory")
                if (offset - ram.start % 65536) // (len(ram) // 2) != in_y:
                    raise Violation(f"it prefetches from outside {'XY'[in_y]} memory")
                self.registers[to] = self.load(address, 2)

    # ---- Operands ----

    def _refuse_ambiguity(self, it: Decoded) -> None:
        """The manuals do not say which value counts if a stepped pointer is another operand too."""
        if it.row.form in ("change_bit", "test_bit", *dsp.FORMS) or it.row.flow is not Flow.NEXT:
            return
        data = it.registers(*it.row.reads)
        for access in it.loads + it.stores:
            if access.step and it.row.form != "link":
                others = {n for to in it.stores if access in it.loads for n in (*to.base, to.index)}
                if access.base[0] in data | others:
                    raise Unsupported("a pointer that it steps is another operand too")

    def _place(self, it: Decoded, operand: Operand) -> _Place:
        """Steps the operand's pointer."""
        found = it.resolved(operand)
        if isinstance(found, int):
            if it.row.mnemonic == "mov.d" and found % 2:
                raise Unsupported("the instruction is undefined")
            return _Place(found)
        if not isinstance(found, Access):
            raise Unsupported("the instruction is undefined")
        used = (*found.base, *([] if found.index is None else [found.index]))
        address = linear(((1, self.registers[number]) for number in used), found.offset)
        if found.step:
            self.registers[used[0]] = self.stepped(self.registers[used[0]], found.step)
        return _Place(address=address)

    def _special(self, place: _Place) -> int | None:
        """The address, if it is that of a special register."""
        if place.register is not None:
            return None
        region, offset = self.memory.locate(place.address)
        return offset if region is self.memory.statics and offset < _SPECIALS else None

    def _get(self, place: _Place, size: int) -> Value:
        if place.register is not None:
            return self.registers[place.register] % (1 << 8 * size)
        if (special := self._special(place)) is None:
            return self.load(place.address, size)
        if special % size:
            raise Violation("it uses a word at an odd address")
        return (self._read_special(special & ~1) >> 8 * (special & 1)) % (1 << 8 * size)

    def _put(self, place: _Place, size: int, value: Value) -> None:
        if place.register is not None:
            kept = self.registers[place.register] >> 8 << 8 if size == 1 else 0
            self.registers[place.register] = kept + value
        elif (special := self._special(place)) is None:
            self.store(place.address, size, value)
        elif special % size:
            raise Violation("it uses a word at an odd address")
        else:
            if size == 1:
                high, low = split(self._read_special(special & ~1), 8)
                value = join((low, value) if special & 1 else (value, high), 8)
            self._write_special(special & ~1, value)

    def _read_special(self, address: int) -> Value:
        is_dsp, in_do = self.part == "dspic", int(self._do is not None)
        if is_dsp and address in dsp.ADDRESSES:
            return self._accumulators.read(address)
        if address == _SR and not self._repeat:
            a, b = (self.flag("OA"), self.flag("OB")) if is_dsp else (0, 0)
            flags = linear((1 << place, self.flag(name)) for name, place in _STATUS.items())
            return flags + (in_do << 9) + ((a | b) << 11) + (b << 14) + (a << 15)
        if address == _CORCON:
            return self._corcon + (in_do << 8)
        # The hardware decrements it at an unknown point in a loop's last two instructions.
        if address == _DCOUNT and self._do and self.here < self._do.last - 4:
            return self._do.count
        raise Unsupported(f"reading the special register at {address:#x} is not modelled")

    def _write_special(self, address: int, value: Value) -> None:
        if self.part == "dspic" and address in dsp.ADDRESSES:
            self._accumulators.write(address, value)
        elif address == _SR:
            for name, place in _STATUS.items():
                self.flags[name] = (value >> place) % 2
        elif address == _CORCON and not self.known(value & _CONTROLS, "the CPU's mode"):
            self._corcon = value & _MODES[self.part]
        else:
            raise Unsupported(f"that write to the special register at {address:#x} is not modelled")

    def _push(self, *values: Value) -> None:
        for value in values:
            self.store(self.stack_edge(), 2, value)
            self.registers[_STACK] = self.stepped(self.stack_edge(), 2)

    def _pop(self) -> Value:
        self.registers[_STACK] = self.stepped(self.stack_edge(), -2)
        return self.load(self.stack_edge(), 2)

    # ---- Control ----

    def _steer(self, it: Decoded) -> None:
        row = it.row
        target = self.pc + 4 * (it.bits("n", signed=True) or 0)
        if row.flow is Flow.NEXT:
            given = self.registers[it.word & 15] if row.reads else it.bits("k") or 0
            count = self.known(given & _LOOP_COUNT, "the length of a loop")
            if row.mnemonic == "repeat":
                self._repeat = _Loop(self.pc, self.pc, count)
            elif target > self.pc:
                self._do = _Loop(self.pc, target, count)
            else:
                raise Unsupported("a do loop needs two instructions or more")
        elif row.flow is Flow.RETURN:
            high = self._pop() % 128
            self.jump(2 * join((self._pop(), high), 16))
        elif row.flow is not Flow.BRANCH or self.known(alu.condition(self, it.word >> 16 & 15)):
            if row.flow is Flow.CALL:
                self._push(*reversed(divmod(self.pc // 2, 65536)))
            self.pc = 4 * (it.bits("Nn") or 0) if row.form == "absolute" else target


def _second(place: _Place) -> _Place:
    """The upper word of a pair."""
    if place.register is None:
        return _Place(address=place.address + 2)
    return _Place(place.register + 1)
