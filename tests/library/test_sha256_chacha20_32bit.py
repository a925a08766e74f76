"""SHA-256 and ChaCha20 on the 32-bit chips, on the paths that one aligned block does not take."""

import itertools

import pytest

from saltpan import spec
from saltpan.catalog import OPERATIONS
from saltpan.catalog.common.arbitrary import arbitrary_inputs, filler
from saltpan.engines.base import Options
from saltpan.engines.session import Session
from saltpan.model.conditions import Conditions
from saltpan.model.operation import Operation
from saltpan.model.signature import Input, Output, Signature
from saltpan.spec._chacha20 import chacha20_encrypt
from saltpan.spec._encoding import decode, encode
from stream_ciphers import LENGTH, xor_anywhere
from support import ready, with_source

# The Cortex-M3 runs the Cortex-M4's code.
M3 = pytest.param("cortex-m3", marks=pytest.mark.slow)
pytestmark = pytest.mark.parametrize("target", ["cortex-m0", M3, "cortex-m4", "riscv32"])

CHACHA20_ANYWHERE = xor_anywhere(
    "chacha20",
    12,
    f"saltpan_chacha20_xor_from(to, from, {LENGTH}, nonce, (uint32_t)first, key) == 0",
    lambda key, nonce, first, message: chacha20_encrypt(key, first, nonce, message),
)
# The context starts as if so many bits had been hashed. The result is its count after the message.
SHA256_COUNT = Operation(
    "sha256_count",
    Signature(Input("bits", 8, secret=False), Input("message", 256, secret=True), Output(8)),
    """
        saltpan_sha256_context context;
        saltpan_sha256_init(&context);
        harness_copy(&context.bits_low, bits, 4);
        harness_copy(&context.bits_high, (const uint8_t *)bits + 4, 4);
        saltpan_sha256_update(&context, message, 256);
        harness_copy(out, &context.bits_low, 4);
        harness_copy((uint8_t *)out + 4, &context.bits_high, 4);
    """,
    lambda bits, message: encode(decode(bits) + 8 * len(message), 8),
    list,
)


def test_chacha20_with_any_overlap_and_up_to_the_last_block(target):
    inputs = {"key": filler("k", 32), "nonce": filler("n", 12), "message": filler("m", LENGTH)}
    overlaps = [(7, place) for place in (*range(56, 140, 4), 127, 129, 200)]
    counters = [(block, 128) for block in (0, 2**16 - 2, 2**31 - 2, 2**32 - 5)]
    with Session(ready(target)) as session:
        for block, place in overlaps + counters:
            inputs |= {"block": encode(block, 8), "place": bytes([place])}
            expected = CHACHA20_ANYWHERE.specification(**inputs)
            assert session.run(CHACHA20_ANYWHERE, inputs).output == expected, (block, place)


def test_sha256_at_every_alignment_and_padding(target):
    with Session(ready(target)) as session:
        for length, offset in itertools.product((0, 55, 56, 64, 128, 300), range(4)):
            message = filler(f"{length}", length)
            outcome = session.run(OPERATIONS["sha256"], {"message": message}, Conditions((offset,)))
            assert outcome.output == spec.sha256(message), (length, offset)


@pytest.mark.slow
def test_sha256_carries_into_the_high_word_of_its_count(target):
    with Session(ready(target)) as session:
        for blocks_before in range(6):
            inputs = {"bits": encode((9 << 32) - 512 * blocks_before, 8), "message": bytes(256)}
            assert session.run(SHA256_COUNT, inputs).output == SHA256_COUNT.specification(**inputs)


@pytest.mark.slow
def test_with_a_watchdog_no_loop_runs_past_a_block(target, tmp_path):
    hook = 'void feed(void) { __asm__ volatile(""); }\n'
    code = with_source(tmp_path, "hook.c", hook, "-DSALTPAN_WATCHDOG=feed")
    with Session(ready(target, code=code), Options(watched="feed")) as session:
        for name in ("chacha20_xor", "sha256"):
            operation = OPERATIONS[name]
            inputs = arbitrary_inputs(operation, "watchdog", 1024)
            outcome = session.run(operation, inputs)
            assert outcome.output == operation.specification(**inputs)
            assert 0 < outcome.longest_gap <= 7_000, name
