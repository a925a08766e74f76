"""Compares the tracker with a simulator, on random instructions and states.

A family's module in random_code/ has `SLOTS`, `STATE_BYTES` and `assembly(rng)`. That returns a
function `probe(out, data)` and a description of each slot. Slot N loads every register and flag,
and some memory, from the Nth state in `data`; runs its instructions, which start at the global
label slot_N; and stores all of that in the Nth state of `out`.
"""

import bisect
import random
from collections import Counter

from saltpan.arch.table import parse
from saltpan.engines.session import Session
from saltpan.engines.tracker import Marking, Tracker, rights
from saltpan.model.conditions import PLAIN
from support import probe_code, probe_operation, ready

_EDGES = (0x00, 0x00, 0xFF, 0xFF, 0x01, 0x7F, 0x80, 0xFE)


def random_word(rng, row):
    """An encoding of the row. Often its operands' fields are equal, or all ones or zeros."""
    encoding = parse(row.pattern)
    word, shared = encoding.match, rng.getrandbits(32) if rng.randrange(4) == 0 else None
    for letter in sorted({each for each in row.pattern if each.isalpha()}):
        bits = rng.choice([0, -1, *(rng.getrandbits(32) for _ in range(6))])
        for place, position in enumerate(encoding.positions(letter)):
            word |= ((bits if shared is None else shared) >> place & 1) << position
    return word


def random_state(rng, size):
    style = rng.randrange(3)
    if style == 0:
        return rng.randbytes(size)
    # Runs of one byte make whole words of zeros or ones, and equal registers.
    runs = (
        bytes([rng.choice([*_EDGES, rng.getrandbits(8)])]) * 4 ** (style - 1) for _ in range(size)
    )
    return b"".join(runs)[:size]


def _marks(rng, size):
    """Mostly sparse, since that leaves the most unmarked bits to be wrong."""
    share = rng.choice([0.1, 0.3, 0.7])
    return bytes(
        rng.choice([0xFF, 1 << rng.randrange(8), 1 << rng.randrange(8), rng.getrandbits(8)])
        if rng.random() < share
        else 0
        for _ in range(size)
    )


def _changed(rng, data, marks):
    """The data with other values in its marked bits: all clear, all set, inverted and random."""
    size, number, mask = len(data), int.from_bytes(data), int.from_bytes(marks)
    for bits in (0, -1, ~number, *(rng.getrandbits(8 * size) for _ in range(3))):
        yield (number & ~mask | bits & mask).to_bytes(size)


def compare(family, target, folder, seed, rounds=12, engine=None):
    """Asserts that the tracker computes what the engine does, and that its marks are enough.

    Returns counts: of the bits that it left unmarked, those that it marked, those of them that
    were seen to change, and the slots in which marks reached a branch or an address.
    """
    rng, size = random.Random(seed), family.STATE_BYTES
    assembly, descriptions = family.assembly(rng)
    setup = ready(target, engine=engine, code=probe_code(folder, assembly))
    operation, counts = probe_operation(family.SLOTS * size), Counter()
    with Session(setup) as session:
        program = session.program(operation)
        starts = [program.image.symbols[f"slot_{n}"] & ~1 for n in range(family.SLOTS)]
        with Tracker(setup.part.family.tracker, program) as tracker:
            for _ in range(rounds):
                data = b"".join(random_state(rng, size) for _ in starts)
                marks = b"".join(_marks(rng, size) for _ in starts)
                mailbox = session.mailbox(operation, {"data": data}, PLAIN)
                around = bytes(mailbox.buffers["data"].start) + marks
                marking = Marking(around.ljust(len(mailbox.request), b"\0"))
                tracked = tracker.run(mailbox.request, rights(mailbox), marking, 10**7)
                assert not tracked.stopped, tracked.stopped
                noted = {bisect.bisect(starts, s.addresses[0]) - 1 for s in tracked.sites.values()}
                outputs = [
                    session.run(operation, {"data": each}).output
                    for each in (data, *_changed(rng, data, marks))
                ]
                computed = mailbox.output(tracked.reply)
                marked = tracked.marked(mailbox.buffers["out"])
                for slot, description in enumerate(descriptions):
                    part = slice(slot * size, slot * size + size)
                    where = f"{description}, from {data[part].hex()} marked {marks[part].hex()}"
                    assert computed[part].hex() == outputs[0][part].hex(), where
                    if slot in noted:
                        counts["noted"] += 1
                        continue
                    mask, changes = int.from_bytes(marked[part]), 0
                    for output in outputs[1:]:
                        changes |= int.from_bytes(output[part]) ^ int.from_bytes(computed[part])
                    assert not changes & ~mask, f"{where}: {changes & ~mask:0{2 * size}x} changed"
                    counts["unmarked"] += 8 * size - mask.bit_count()
                    counts["marked"] += mask.bit_count()
                    counts["changed"] += changes.bit_count()
    return counts


def assert_meaningful(counts):
    """A tracker that marked everything, or a rig that changed nothing, would pass `compare`."""
    assert counts["unmarked"] > 2 * counts["marked"] > 0
    assert counts["changed"] > 0.85 * counts["marked"]
    assert counts["noted"]
