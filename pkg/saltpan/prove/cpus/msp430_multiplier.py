"""The MSP430's multipliers in integer mode, after TI's family user's guides.

The hardware never stalls, so an access that comes too early gets or causes a wrong value.
"""

from saltpan.prove.circuit import Value, join, signed, split
from saltpan.prove.machine import Machine
from saltpan.prove.stops import Unsupported, Violation

# Offsets. Before OP2 come MPY, MPYS, MAC and MACS; from OP1_32 the same, as low and high words.
_OP2, _RESLO, _SUMEXT, _OP1_32, _OP2L, _OP2H, _RES0, _CONTROL = 8, 10, 14, 16, 32, 34, 36, 44
_RESULTS = {_RESLO: 0, _RESLO + 2: 1} | {_RES0 + 2 * index: index for index in range(4)}
_SIGNED, _ACCUMULATE = 1, 2
# The address of each part's registers, and how far those go that the prover knows.
_PARTS = {"msp430": (0x130, _OP1_32), "msp430x16": (0x4C0, _OP1_32), "msp430x32": (0x4C0, _CONTROL)}

# After a write to OP2: the cycles until RES0 to RES3 and SUMEXT are valid, by the words of OP1.
_DELAYS = {
    _OP2: {1: (3, 3, 4, 4, 3), 2: (3, 5, 6, 7, 7)},
    _OP2L: {1: (3, 5, 6, 7, 7), 2: (3, 8, 10, 11, 11)},
    _OP2H: {1: (0, 3, 4, 4, 4), 2: (0, 3, 5, 6, 6)},
}
_LAST = 4


class Multiplier:
    """Its caller is taken to have left it idle, and in neither fractional nor saturating mode."""

    def __init__(self, machine: Machine) -> None:
        start, size = _PARTS.get(machine.part, (0, 0))
        self.addresses = range(start, start + size)
        self._machine = machine
        self._mode: int | None = None
        self._first: list[Value] = [machine.unknown("OP1", 16)]
        self._low_of_second: Value | None = None
        self._results = [machine.unknown(f"RES{index}", 16) for index in range(4)]
        self._extension = machine.unknown("SUMEXT", 16)
        self._ready = [0] * 5

    def _require_ready(self, item: int, now: int) -> None:
        if self._low_of_second is not None or now < self._ready[item]:
            raise Violation("it uses the multiplier before that is ready")

    def read(self, address: int, now: int) -> Value:
        """`now` is the cycle of the access."""
        offset = address - self.addresses.start
        if offset != _SUMEXT and offset not in _RESULTS:
            raise Unsupported(f"reading the multiplier's register at {address:#x} is not modelled")
        self._require_ready(_RESULTS.get(offset, _LAST), now)
        return self._extension if offset == _SUMEXT else self._results[_RESULTS[offset]]

    def write(self, address: int, value: Value, now: int) -> None:
        offset = address - self.addresses.start
        if offset == _OP2H and self._low_of_second is not None:
            self._multiply([self._low_of_second, value])
            self._low_of_second = None
        else:
            self._require_ready(_RESULTS.get(offset, _LAST), now)
            if offset in _RESULTS:
                self._results[_RESULTS[offset]] = value
            elif offset == _OP2:
                self._multiply([value])
            elif offset == _OP2L:
                self._low_of_second = value
            elif offset < _OP2:
                self._mode, self._first = offset // 2, [value]
            elif _OP1_32 <= offset < _OP2L:
                self._mode = (offset - _OP1_32) // 4
                self._first = [self._first[0], value] if offset & 2 else [value]
            else:
                raise Unsupported(f"writing the multiplier's register {address:#x} is not modelled")
        if offset in _DELAYS:
            delays = _DELAYS[offset][len(self._first)]
            self._ready = [max(old, now + n) for old, n in zip(self._ready, delays, strict=True)]

    def _multiply(self, second: list[Value]) -> None:
        if self._mode is None:
            raise Unsupported("it multiplies in whatever mode its caller left")
        is_signed, words = self._mode & _SIGNED, 2 if len(self._first) == len(second) == 1 else 4
        a, b = (
            join((*each[:-1], signed(each[-1], 16) if is_signed else each[-1]), 16)
            for each in (self._first, second)
        )
        total = a * b
        if self._mode & _ACCUMULATE:
            total += join(self._results[:words], 16)
        for index in range(words):
            total, self._results[index] = split(total, 16)
        self._extension = 0xFFFF * (self._results[words - 1] >> 15) if is_signed else total
        for index in range(words, 4):
            self._results[index] = self._machine.unknown(f"RES{index}", 16)
