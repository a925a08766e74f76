"""The calls that the sanitizers and valgrind watch on the host, and their findings."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.checks.follower import Trial
from saltpan.checks.results import new_finding
from saltpan.engines.setup import Setup
from saltpan.model.conditions import Conditions
from saltpan.model.finding import Finding, Place
from saltpan.model.operation import Case, Operation
from saltpan.model.signature import SHORT_MESSAGE

# Around the ends of blocks of 16, 64 and 128 bytes, and of SHA-2's padding.
EDGES = (0, 1, 15, 16, 17, 31, 32, 33, 55, 56, 63, 64, 65, 111, 112, 127, 128, 129, 255, 256, 257)
LONG = 4099
_OTHER_LENGTHS = (37, 0, 64, 5, 16, 1, 15, 600, 17)
_PIECES = ((1,) * 140, (0, 15, 0, 1, 17), (63, 1, 65), (7, 128), (127, 2), (16, 64, 128), (3, 300))


def alignments(operation: Operation) -> range:
    return range(0, 8, operation.alignment)


def shaped(operation: Operation, seed: str, shapes: Sequence[tuple[int, int]]) -> list[Trial]:
    """A trial for each pair of a message's length and the offset of every buffer.

    For an operation with no free length, only the offsets count.
    """
    signature, trials = operation.signature, []
    main = signature.main_length
    if not main:
        shapes = list(dict.fromkeys((0, offset) for _, offset in shapes))
    for index, (length, offset) in enumerate(shapes):
        others = itertools.islice(itertools.cycle(_OTHER_LENGTHS), index, None, 2)
        lengths = dict(zip(signature.free_lengths, others, strict=False))
        if main:
            lengths = operation.usable_lengths(lengths | {main: length + signature.overhead(main)})
            length = lengths[main] - signature.overhead(main)
        inputs = arbitrary_inputs(operation, f"{seed} {index}", lengths)
        case = Case(f"{length} bytes" if main else "arbitrary", inputs)
        trials.append(Trial(case, Conditions(offsets=(offset,))))
    return trials


def in_turn(operation: Operation, lengths: Sequence[int]) -> list[tuple[int, int]]:
    """Shapes that go through the lengths, each at the next alignment."""
    return list(zip(lengths, itertools.cycle(alignments(operation))))


def at_each_alignment(operation: Operation, *lengths: int) -> list[tuple[int, int]]:
    return list(itertools.product(lengths, alignments(operation)))


def staggered(operation: Operation, seed: str) -> list[Trial]:
    """Trials whose buffers are not all aligned alike, as a test of two addresses may want."""
    step, case = operation.alignment, Case("arbitrary", arbitrary_inputs(operation, seed))
    return [Trial(case, Conditions(offsets=offsets)) for offsets in ((0, step), (step, 0))]


def cut_up(setup: Setup, operation: Operation, seed: str) -> Iterator[Trial]:
    """Trials of the code's stream, if it has one."""
    if not setup.code.binding(operation).stream:
        return
    for index, pieces in enumerate(_PIECES[:2] if operation.slow else _PIECES):
        length = max(SHORT_MESSAGE, sum(pieces) + index)
        case = Case(f"{length} bytes", arbitrary_inputs(operation, f"{seed} {index}", length))
        offsets = (index * operation.alignment % 8,)
        # In a buffer of its own, a piece ends where the buffer does.
        yield Trial(case, Conditions(offsets, pieces=pieces, one_buffer=index % 2 == 1))


def finding_at(
    setup: Setup,
    operation: Operation,
    trial: Trial,
    kind: str,
    message: str,
    places: Sequence[Place],
    **details: Any,
) -> Finding:
    """A finding at the first of a call stack's places."""
    theirs = [each for each in places if not is_harness(each)] or list(places[:1])
    place = theirs[0] if theirs else None
    callers = tuple(each for each in theirs[1:] if not _is_stub(each))
    details = {"topic": "watched", "place": place, "callers": callers} | details
    message += f", {place}" if place and str(place) else ""
    return new_finding(
        setup, operation, trial.case, kind, message, conditions=trial.conditions, **details
    )


def _is_stub(place: Place) -> bool:
    return (place.function or "").startswith("saltpan_call_")


def is_harness(place: Place) -> bool:
    """Whether it is in the part of the adapter that saltpan wrote."""
    file = (place.line or "").rpartition(":")[0]
    return file.startswith("saltpan_harness") or file.endswith("[adapter]")


def form(setup: Setup, operation: Operation, trial: Trial) -> Operation:
    """The record to build a trial's library from. A stream has its own."""
    streams = trial.conditions.in_pieces and not setup.code.binding(operation).streamed
    return operation.in_pieces() if streams else operation
