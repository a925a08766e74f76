"""The one block of memory that an engine and a firmware exchange.

    3 bytes   "ok" and a newline, written by the call stub when the call has returned
    1 byte    its status: 0 for success, 1 for -1, 2 for anything else
    4 bytes   for each buffer, the output first: offset and length, 16 bits each, little-endian
    ...       the buffers, with guard bytes before and after each

csrc/firmware/harness.h is the other side.
"""

import struct
from dataclasses import dataclass

from saltpan._errors import Fault
from saltpan.catalog.record import Inputs, Operation, Result

_GUARD = 8
_FILL = bytes(range(0x81, 0xFF, 7))


@dataclass(frozen=True)
class Placement:
    """Where the buffers lie, within what the operation's record allows."""

    # Bytes past an 8-byte boundary, from 0 to 7.
    offset: int = 0
    # The input whose buffer is also the output's.
    overlap: str | None = None


def _stride(size: int) -> int:
    return (size + 7) // 8 * 8 + 2 * _GUARD


def header_size(operation: Operation) -> int:
    return 4 + 4 * (1 + len(operation.inputs))


def mailbox_size(operation: Operation) -> int:
    sizes = [header_size(operation), operation.output_size]
    return sum(_stride(size) for size in sizes + [item.size for item in operation.inputs])


class Mailbox:
    def __init__(self, operation: Operation, inputs: Inputs, placement: Placement) -> None:
        assert placement.offset % operation.alignment == 0
        assert placement.overlap in (None, *operation.may_overlap)
        self._buffers: dict[str, range] = {}
        start = _stride(header_size(operation)) + placement.offset
        sizes = {"out": operation.output_size} | {name: len(data) for name, data in inputs.items()}
        for name, size in sizes.items():
            self._buffers[name] = range(start, start + size)
            start += _stride(size)
        if placement.overlap:
            start = self._buffers[placement.overlap].start
            self._buffers["out"] = range(start, start + operation.output_size)

        # The output starts as junk too, so that doing nothing never looks like a result.
        size = mailbox_size(operation)
        memory = bytearray((_FILL * (size // len(_FILL) + 1))[:size])
        for index, (name, place) in enumerate(self._buffers.items()):
            struct.pack_into("<HH", memory, 4 + 4 * index, place.start, len(place))
            if name in inputs:
                memory[place.start : place.stop] = inputs[name]
        self.request = bytes(memory)

    def result(self, reply: bytes) -> Result:
        """What the call gave. Raises Fault if it broke the rules of the C API."""
        if len(reply) != len(self.request) or reply[:3] != b"ok\n":
            raise Fault("crash", "the firmware stopped before the call returned")
        out = self._buffers["out"]
        for index in range(4, len(reply)):
            if reply[index] != self.request[index] and index not in out:
                raise Fault("memory", self._describe_damage(index))
        output = reply[out.start : out.stop]
        if reply[3] == 0:
            return output
        if reply[3] != 1:
            raise Fault("wrong-result", "the status is neither 0 nor -1")
        if any(output):
            raise Fault("wrong-result", f"rejected, but the output is not zeroed: {output.hex()}")
        return None

    def _describe_damage(self, index: int) -> str:
        def distance(name: str) -> int:
            place = self._buffers[name]
            return max(place.start - index, index - place[-1])

        name = min(self._buffers, key=distance)
        where = "an input" if index in self._buffers[name] else "outside the buffer"
        return f"wrote to {name}[{index - self._buffers[name].start}], which is {where}"
