"""The Thumb-2 loops over blocks, on the paths that a kernel's single block does not take."""

import itertools

import pytest

from saltpan import spec
from saltpan.catalog import OPERATIONS
from saltpan.catalog.common.arbitrary import arbitrary_inputs, filler
from saltpan.engines.base import Options
from saltpan.engines.session import Session
from saltpan.model.conditions import Conditions
from saltpan.spec import _salsa20
from saltpan.spec._encoding import encode
from stream_ciphers import LENGTH, xor_anywhere
from support import ready, with_source

pytestmark = pytest.mark.parametrize("target", ["cortex-m3", "cortex-m4"])

SALSA20_ANYWHERE = xor_anywhere(
    "salsa20",
    8,
    f"saltpan_salsa20_xor_from(to, from, {LENGTH}, nonce, first, key), 1",
    _salsa20.xor_from,
)


def test_salsa20_with_any_overlap_and_across_the_counters_low_word(target):
    inputs = {"key": filler("k", 32), "nonce": filler("n", 8), "message": filler("m", LENGTH)}
    overlaps = [(7, place) for place in (*range(56, 140, 4), 127, 129, 200)]
    wraps = [((9 << 32) - before, 128) for before in range(7)]
    with Session(ready(target)) as session:
        for block, place in overlaps + wraps:
            inputs |= {"block": encode(block, 8), "place": bytes([place])}
            expected = SALSA20_ANYWHERE.specification(**inputs)
            assert session.run(SALSA20_ANYWHERE, inputs).output == expected, (block, place)


def test_poly1305_on_odd_and_even_numbers_of_blocks_aligned_or_not(target):
    """All ones give the largest columns."""
    with Session(ready(target)) as session:
        for length, offset in itertools.product((*range(0, 100, 16), 77, 1024), (0, 1, 2)):
            for data in (b"\xff" * (32 + length), filler(f"{length}", 32 + length)):
                inputs = {"key": data[:32], "message": data[32:]}
                outcome = session.run(OPERATIONS["poly1305"], inputs, Conditions((offset,)))
                assert outcome.output == spec.poly1305(**inputs), (length, offset)


def test_sha512_at_every_alignment_and_padding(target):
    with Session(ready(target)) as session:
        for length, offset in itertools.product((0, 61, 111, 112, 128, 300), range(4)):
            message = filler(f"{length}", length)
            outcome = session.run(OPERATIONS["sha512"], {"message": message}, Conditions((offset,)))
            assert outcome.output == spec.sha512(message), (length, offset)


@pytest.mark.slow
def test_with_a_watchdog_no_loop_runs_past_a_block(target, tmp_path):
    hook = 'void feed(void) { __asm__ volatile(""); }\n'
    code = with_source(tmp_path, "hook.c", hook, "-DSALTPAN_WATCHDOG=feed")
    with Session(ready(target, code=code), Options(watched="feed")) as session:
        for name, limit in (("poly1305", 2_000), ("salsa20_xor", 3_000), ("sha512", 12_000)):
            operation = OPERATIONS[name]
            inputs = arbitrary_inputs(operation, "watchdog", 1024)
            outcome = session.run(operation, inputs)
            assert outcome.output == operation.specification(**inputs)
            assert 0 < outcome.longest_gap <= limit, name
