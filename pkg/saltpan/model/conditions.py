"""The circumstances of a call, none of which may change its result."""

import itertools
from dataclasses import dataclass

from saltpan.model.signature import assignments

# RAM holds this at power-up, so that no result can rely on zeros.
UNUSED_RAM = 0xA5

# Some inputs of a call, each with its name.
Changes = tuple[tuple[str, bytes | int], ...]


def runs(pieces: tuple[int, ...]) -> list[tuple[int, int]]:
    """Each length, with how many pieces in a row have it."""
    return [(length, len(list(same))) for length, same in itertools.groupby(pieces)]


@dataclass(frozen=True)
class Conditions:
    # Each buffer's distance from an 8-byte boundary, from 0 to 255: the outputs first, then
    # the inputs. The list repeats if it is too short. Integers have none.
    offsets: tuple[int, ...] = (0,)
    # An entry of the operation's `may_overlap`: an input whose buffer is also an output's.
    overlap: str | None = None
    # What unused RAM and the output hold beforehand.
    fill: int = UNUSED_RAM
    interrupts: bool = False
    # Whether other data comes first in flash, so that the code's own lies above 64 KB.
    far_flash: bool = False
    # Interrupts, with a handler that also pushes every register.
    saves_context: bool = False
    # The lengths of the message's first pieces, for the code's stream. Any rest is one more piece.
    pieces: tuple[int, ...] = ()
    # Whether to use the stream even with no `pieces`. An empty message then has no piece at all.
    streamed: bool = False
    # Whether each piece is copied to one buffer, which is cleared when the code has had it.
    one_buffer: bool = False
    # The calls that the running firmware makes first, each as the inputs that differ from this
    # one's. They have the same conditions, and a stream's context passes from each to the next.
    earlier: tuple[Changes, ...] = ()
    # Whether those calls leave out the stream's `final`.
    unfinished: bool = False

    @property
    def in_pieces(self) -> bool:
        return bool(self.pieces) or self.streamed

    def cut(self, length: int) -> tuple[int, ...]:
        """The lengths of all the pieces of a message. Those beyond its end are cut short."""
        if not self.in_pieces:
            return (length,)
        ends = [0, *(min(end, length) for end in itertools.accumulate(self.pieces))]
        if ends[-1] < length:
            ends.append(length)
        return tuple(end - start for start, end in itertools.pairwise(ends))

    def flags(self) -> list[str]:
        """The options of `saltpan run` that ask for these conditions."""
        flags = []
        if any(self.offsets):
            flags += ["--offsets", ",".join(map(str, self.offsets))]
        if self.overlap:
            flags += ["--overlap", self.overlap]
        if self.fill != UNUSED_RAM:
            flags += ["--ram-fill", f"{self.fill:02x}"]
        if self.interrupts or self.saves_context:
            flags.append("--interrupts")
        if self.far_flash:
            flags.append("--far-flash")
        if self.in_pieces:
            words = (f"{size}x{n}" if n > 1 else str(size) for size, n in runs(self.pieces))
            flags += ["--pieces", ",".join(words) or "whole"]
        if self.one_buffer:
            flags.append("--one-buffer")
        for changes in self.earlier:
            flags += ["--after", ",".join(assignments(dict(changes))) or "same"]
        if self.unfinished:
            flags.append("--unfinished")
        return flags


PLAIN = Conditions()
