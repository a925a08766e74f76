"""How one implementation offers one operation."""

from collections.abc import Mapping
from dataclasses import dataclass

from saltpan.model.call import Call
from saltpan.model.stream import Stream

# overlap: the output may be on top of an input.
# wipe: no secret is left on the stack.
# registers: none is left in a register either, or where an interrupt handler pushed one.
PROMISES = ("overlap", "wipe", "registers")


@dataclass(frozen=True)
class Scratch:
    """The size of the working space that the caller provides."""

    fixed: int
    # For some free lengths, by name: how many bytes to add for each byte of that length.
    per_byte: tuple[tuple[str, int], ...] = ()

    def size(self, lengths: Mapping[str, int]) -> int:
        return self.fixed + sum(factor * lengths[name] for name, factor in self.per_byte)


@dataclass(frozen=True)
class Binding:
    """How the operation is called, and what the code promises."""

    operation: str
    # C statements. They set `status`, or return it. Empty if there is only a stream.
    body: str
    # The status of a call that did not reject; True is any but 0. None if there is no status.
    success: int | bool | None = None
    scratch: Scratch | None = None
    # The inputs that the code may overwrite.
    clobbers: tuple[str, ...] = ()
    # The input to serve as its random bytes.
    random: str | None = None
    # One of the operation's rules, if no other will do.
    rule: str | None = None
    promises: tuple[str, ...] = ()
    # The body's statements, for a target with no C compiler. One that is not a call stays text.
    statements: tuple[Call | str, ...] = ()
    stream: Stream | None = None
    # Whether the adapter uses the stream, and not the body.
    streamed: bool = False
    # Whether the code reduces a scalar that is out of range, in place of refusing it.
    reduces_scalar: bool = False
