"""The dsPIC's DSP engine, in its two integer modes, without saturation or write-back."""

from saltpan.arch.table import Decoded
from saltpan.prove.circuit import Value, bounds, is_zero, signed, split
from saltpan.prove.machine import Machine
from saltpan.prove.stops import Unsupported

FORMS = ("prefetch", "product", "square", "shift_accumulator", "accumulator")
# Those of ACCAL, ACCAH, ACCAU, and the same for B.
ADDRESSES = range(0x22, 0x2E)
_INTEGER, _PSV, _UNSIGNED = 0x1, 0x4, 0x1000
_BITS = 40


class Accumulators:
    """A and B, each as the signed number that it stands for."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._values = [signed(machine.unknown(name, _BITS), _BITS) for name in "AB"]

    def read(self, address: int) -> Value:
        which, word = divmod((address - ADDRESSES.start) // 2, 3)
        return _words(self._values[which])[word] % 65536

    def write(self, address: int, value: Value) -> None:
        which, word = divmod((address - ADDRESSES.start) // 2, 3)
        words = _words(self._values[which])
        words[word] = signed(value % 256, 8) if word == 2 else value
        self._values[which] = words[0] + (words[1] << 16) + (words[2] << 32)

    def compute(self, it: Decoded, corcon: Value) -> None:
        """Does all of an instruction but its prefetches."""
        machine, name, which = self._machine, it.row.mnemonic, it.bits("A") or 0
        if name == "movsac":
            return
        own, other = self._values[which], self._values[1 - which]
        mode = 0 if name == "clr" else machine.known(corcon & 0xFFFF - _PSV, "the DSP's mode")
        if name == "clr":
            total: Value = 0
        elif mode & ~_UNSIGNED != _INTEGER:
            raise Unsupported("the DSP engine is modelled only in its integer modes")
        elif name == "sftac":
            count = it.bits("k", signed=True) or 0
            if abs(count) > 16:
                raise Unsupported("the instruction is undefined")
            total = own >> count if count >= 0 else own << -count
        elif it.row.form == "accumulator":
            total = -own if name == "neg" else own + other if name == "add" else own - other
        else:
            operands = it.row.reads[:2] if it.row.form == "product" else it.row.reads[:1] * 2
            factors = []
            for number in map(it.resolved, operands):
                if not isinstance(number, int):
                    raise Unsupported("the instruction is undefined")
                word = machine.registers[number]
                factors.append(word if mode & _UNSIGNED else signed(word, 16))
            product = factors[0] * factors[1] * (-1 if name in ("msc", "mpy.n") else 1)
            total = own + product if name in ("mac", "msc") else product
        low, high = bounds(total)
        if not -(1 << _BITS - 1) <= low <= high < 1 << _BITS - 1:
            total = signed(total % (1 << _BITS), _BITS)
        self._values[which] = total
        machine.flags["O" + "AB"[which]] = lambda: 1 - is_zero((total + 2**31 >> 32) % 512)


def _words(value: Value) -> list[Value]:
    """The top one keeps the sign."""
    upper, low = split(value, 16)
    top, high = split(upper, 16)
    return [low, high, top]
