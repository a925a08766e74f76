"""The one block of memory that an engine and a firmware exchange.

    3 bytes   "ok" and a newline, written by the call stub when the call has returned
    1 byte    its status: 0 for success, 1 for -1, 2 for anything else
    4 bytes   the size of the mailbox, little-endian like all its numbers
    8 bytes   for each buffer, the output first: offset and length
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
    return 8 + 8 * (1 + len(operation.inputs))


class Mailbox:
    def __init__(self, operation: Operation, inputs: Inputs, placement: Placement) -> None:
        assert placement.offset % operation.alignment == 0
        assert placement.overlap in (None, *operation.may_overlap)
        sizes = {"out": operation.output_length(inputs)} | {k: len(v) for k, v in inputs.items()}
        starts, end = {}, _stride(header_size(operation))
        for name, size in sizes.items():
            if name != "out" or not placement.overlap:
                starts[name] = end + placement.offset
                end += _stride(max(size, sizes["out"]) if name == placement.overlap else size)
        starts["out"] = starts[placement.overlap or "out"]
        self._buffers = {name: range(starts[name], starts[name] + sizes[name]) for name in sizes}

        # The output starts as junk too, so that doing nothing never looks like a result.
        memory = bytearray((_FILL * (end // len(_FILL) + 1))[:end])
        struct.pack_into("<I", memory, 4, end)
        for index, (name, place) in enumerate(self._buffers.items()):
            struct.pack_into("<II", memory, 8 + 8 * index, place.start, len(place))
            if name in inputs:
                memory[place.start : place.stop] = inputs[name]
        self.request = bytes(memory)

    def result(self, reply: bytes) -> Result:
        """What the call gave. Raises Fault if it broke the rules of the C API."""
        if len(reply) != len(self.request) or reply[:3] != b"ok\n":
            raise Fault("crash", "the firmware stopped before the call returned")
        out = self._buffers["out"]
        output = reply[out.start : out.stop]
        intact = reply[:4] + self.request[4 : out.start] + output + self.request[out.stop :]
        if reply != intact:
            index = next(index for index, byte in enumerate(reply) if byte != intact[index])
            raise Fault("memory", self._describe_damage(index))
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
            return max(place.start - index, index + 1 - place.stop)

        name = min(self._buffers, key=distance)
        where = "an input" if index in self._buffers[name] else "outside the buffer"
        return f"wrote to {name}[{index - self._buffers[name].start}], which is {where}"
