"""Builds the mailbox for one call, and reads the reply. model/mailbox.py has the layout."""

import functools
import itertools
import re
import struct
from collections.abc import Iterator, Mapping

from saltpan._errors import Fault
from saltpan.model.conditions import PLAIN, Conditions, runs
from saltpan.model.implementation import Implementation
from saltpan.model.mailbox import USED_STATE, buffer_names, header_size
from saltpan.model.operation import Operation, Result
from saltpan.model.signature import Inputs, IntegerOutput, Signature, as_bytes

_GUARD = 8
_JUNK = bytes(range(0x81, 0xFF, 7))
# Where the stub notes the end of its frame.
_MARK = range(8, 12)
_SALT = 13
_DREW = range(14, 15)
_LONG = 4096


@functools.cache
def _junk(fill: int) -> bytes:
    return bytes(byte ^ PLAIN.fill ^ fill for byte in _JUNK)


def _stride(size: int) -> int:
    return (size + 7) // 8 * 8 + 2 * _GUARD


@functools.lru_cache(maxsize=256)
def _lay_out(
    wanted: tuple[tuple[str, int, int], ...], overlap: tuple[str, str] | None, fill: int
) -> tuple[Mapping[str, range], bytes]:
    """Where each buffer lies, and a request that lacks only its inputs.

    `wanted` has each buffer's name, size and offset. `overlap` is an output and the input under it.
    """
    sizes = {name: size for name, size, _ in wanted}
    output, under = overlap or ("", "")
    starts, end = {}, _stride(header_size(len(sizes)))
    # A context may point into itself, so it comes first: there it stays put from call to call.
    for name, size, offset in sorted(
        wanted, key=lambda each: "pieces" in sizes and each[0] != "state"
    ):
        if name != output:
            starts[name] = end + offset
            end += offset // 8 * 8
            end += _stride(max(size, sizes[output]) if name == under else size)
    if overlap:
        starts[output] = starts[under]
    buffers = {name: range(starts[name], starts[name] + sizes[name]) for name in sizes}

    # Outputs start as junk too, so that doing nothing never looks like a result.
    junk = _junk(fill)
    memory = bytearray((junk * (end // len(junk) + 1))[:end])
    struct.pack_into("<4I", memory, 0, 0, end, 0, fill)
    for index, place in enumerate(buffers.values()):
        struct.pack_into("<II", memory, header_size(index), place.start, len(place))
        if fill != PLAIN.fill:
            memory[place.start : place.stop] = bytes([fill]) * len(place)
    return buffers, bytes(memory)


def _offsets(signature: Signature, conditions: Conditions) -> dict[str, int]:
    """For each buffer of bytes, its distance from an 8-byte boundary. Integers stay aligned."""
    names = [item.name for item in signature.outputs if not isinstance(item, IntegerOutput)]
    names += [item.name for item in signature.byte_inputs]
    return dict(zip(names, itertools.cycle(conditions.offsets)))


class Mailbox:
    def __init__(
        self,
        code: Implementation,
        operation: Operation,
        inputs: Inputs,
        conditions: Conditions,
        state: bytes | int = 0,
        flags: int = 0,
        salt: int = 0,
    ) -> None:
        """For a stream, `state` is a used context, or the size of a new one.

        model/mailbox.py describes `flags` and `salt`.
        """
        binding, signature = code.binding(operation), operation.signature
        assert all(offset % operation.alignment == 0 for offset in conditions.offsets)
        assert conditions.overlap in (None, *operation.may_overlap)
        self._strict = code.ours
        self._outputs = [output.name for output in signature.outputs]
        self.writable = (*self._outputs, "scratch", *binding.clobbers)
        self._opens_in_place = operation.opens and conditions.overlap == operation.in_place
        values = {name: as_bytes(value) for name, value in inputs.items()}
        sizes = signature.output_lengths(inputs)
        if binding.streamed:
            self.writable += ("state", "piece")
            cut = conditions.cut(len(values[signature.main_length or ""]))
            if isinstance(state, bytes):
                values["state"], flags = state, flags | USED_STATE
            else:
                sizes["state"] = state
            numbers = [flags, *itertools.chain(*runs(cut))]
            values["pieces"] = struct.pack(f"<{len(numbers)}I", *numbers)
            sizes["piece"] = max(cut, default=0) if conditions.one_buffer else 0
        sizes |= {name: len(value) for name, value in values.items()}
        if binding.scratch:
            sizes["scratch"] = binding.scratch.size(signature.lengths(inputs))
        self._unused = ("pieces", *(() if conditions.one_buffer else ("piece",)))
        offsets = _offsets(signature, conditions)
        wanted = tuple((n, sizes[n], offsets.get(n, 0)) for n in buffer_names(signature, binding))
        overlap = operation.overlapping(conditions.overlap) if conditions.overlap else None
        # A long message's layout would take much memory to keep, and little time to make again.
        lay_out = _lay_out if sum(sizes.values()) < _LONG else _lay_out.__wrapped__
        self.buffers, blank = lay_out(wanted, overlap, conditions.fill)
        memory = bytearray(blank)
        memory[_SALT] = salt
        for name, value in values.items():
            memory[self.buffers[name].start : self.buffers[name].stop] = value
        self.request = bytes(memory)

    def result(self, reply: bytes) -> Result:
        """What the call gave. Raises Fault if it wrote where it must not, or broke our C API."""
        output = self.output(reply)
        for fault in self.faults(reply):
            raise fault
        return output

    def output(self, reply: bytes) -> Result:
        """What the call gave, whatever else it did. Raises Fault if it did not return."""
        if len(reply) != len(self.request) or reply[:3] != b"ok\n":
            raise Fault("crash", "the firmware stopped before the call returned")
        return None if reply[3] else self._written(reply)

    def contents(self, memory: bytes, name: str) -> bytes:
        """One buffer of the request, or of a reply."""
        return memory[self.buffers[name].start : self.buffers[name].stop]

    def _written(self, reply: bytes) -> bytes:
        return b"".join(self.contents(reply, name) for name in self._outputs)

    def faults(self, reply: bytes) -> Iterator[Fault]:
        """Yields the rules that a call broke, though it returned."""
        intact = bytearray(self.request)
        writable = filter(None, map(self.buffers.get, self.writable))
        for place in (range(4), _MARK, _DREW, *writable):
            intact[place.start : place.stop] = reply[place.start : place.stop]
        if reply != intact:
            # One fault for each stretch, and for each side of a buffer only the first.
            damaged = {index for index, byte in enumerate(reply) if byte != intact[index]}
            starts = sorted(i for i in damaged if damaged.isdisjoint(range(i - _GUARD, i)))
            sides: dict[str, str] = {}
            for byte in map(self.describe, starts):
                sides.setdefault(re.sub(r"\d+]", "", byte), byte)
            yield from (Fault("memory", f"wrote to {byte}") for byte in sides.values())
        if reply[3] > 1:
            yield Fault("wrong-result", "the status is neither 0 nor -1")
        elif reply[3] and self._strict and any(output := self._written(reply)):
            box_is_intact = self._opens_in_place and output == self._written(self.request)
            if not box_is_intact:
                message = f"rejected, but the output is not zeroed: {output.hex()}"
                yield Fault("wrong-result", message)

    def drew_random_bytes(self, reply: bytes) -> bool:
        return bool(reply[_DREW.start])

    def stack_leftovers(self, free_ram: bytes) -> bytes:
        """The stack that the code under test left behind, right up to its caller's frame."""
        (mark,) = struct.unpack_from("<I", free_ram, _MARK.start)
        return free_ram[len(self.request) : mark]

    def describe(self, index: int) -> str:
        """Names a byte of the mailbox by the nearest buffer, and says if it is inside."""

        def distance(name: str) -> int:
            place = self.buffers[name]
            return max(place.start - index, index + 1 - place.stop)

        name = min((name for name in self.buffers if name not in self._unused), key=distance)
        where = "an input" if index in self.buffers[name] else "outside the buffer"
        return f"{name}[{index - self.buffers[name].start}], which is {where}"
