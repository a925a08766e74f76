"""The watchdog's hook is called at least every 100,000 cycles."""

import pytest

from saltpan.catalog import OPERATIONS
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.engines.base import Options
from saltpan.engines.session import Session
from saltpan.model.operation import Operation
from saltpan.model.signature import Input, Output, Signature
from support import ready, stack_depends_on_the_secret, with_source

HOOK = 'void feed(void) { __asm__ volatile(""); }\n'
BUILDS = [
    *((target, "fast") for target in ("avr", "cortex-m0", "msp430", "riscv32")),
    *(("avr", "small"), ("avr", "tiny"), ("avr", "portable"), ("msp430", "portable")),
]


def longest_gap(setup, name, function):
    operation = OPERATIONS[name]
    inputs = arbitrary_inputs(operation, "watchdog", 1000)
    with Session(setup, Options(watched=function)) as session:
        outcome = session.run(operation, inputs)
    assert outcome.output == operation.specification(**inputs)
    return outcome.longest_gap


@pytest.mark.parametrize(("target", "profile"), BUILDS)
@pytest.mark.slow_unless(target=["cortex-m0", "msp430"], profile="fast")
def test_the_longest_gap(target, profile, tmp_path):
    code = with_source(tmp_path, "hook.c", HOOK, "-DSALTPAN_WATCHDOG=feed")
    setup = ready(target, profile, code=code)
    for name in ("box_open", "x25519_base", "ed25519_sign", "ed25519_verify"):
        assert 1000 < longest_gap(setup, name, "feed") <= 100_000, name
    assert not stack_depends_on_the_secret(setup, OPERATIONS["ed25519_sign"])


@pytest.mark.parametrize(
    ("target", "profile", "name"),
    [
        ("avr", "fast", "p256_ecdh"),
        ("avr", "fast", "x41417"),
        ("msp430", "fast", "p256_ecdh"),
        ("msp430", "portable", "p256_ecdh"),
        ("msp430", "portable", "p256_sign"),
        *(("avr", "fast", name) for name in ("p256_sign", "p256_verify")),
        *((target, "fast", "p256_verify") for target in ("cortex-m0", "msp430")),
    ],
)
@pytest.mark.slow_unless(target="avr", name="p256_ecdh")
def test_the_longest_gap_on_the_other_curves(target, profile, name, tmp_path):
    code = with_source(tmp_path, "hook.c", HOOK, "-DSALTPAN_WATCHDOG=feed")
    assert 1000 < longest_gap(ready(target, profile, code=code), name, "feed") <= 100_000


LONG_CALLS = {
    "sign": "saltpan_sign(out, out, 6000, key);",
    "sign_open": "saltpan_sign((uint8_t *)out + 8, out, 6000, key);"
    " saltpan_ed25519_public((uint8_t *)out + 6100, key);"
    " status = saltpan_sign_open(out, (uint8_t *)out + 8, 6064, (uint8_t *)out + 6100);",
    "secretbox": "saltpan_secretbox(out, out, 6000, key, key);",
    "stream": "saltpan_salsa20_stream(out, 6000, key, key);",
    "compare": "status = saltpan_compare(out, out, 6000);",
}


@pytest.mark.parametrize("name", LONG_CALLS)
@pytest.mark.slow_unless(name=["secretbox", "compare"])
def test_copying_a_long_message_feeds_it_too(name, tmp_path):
    code = with_source(tmp_path, "hook.c", HOOK, "-DSALTPAN_WATCHDOG=feed")
    operation = Operation(
        name, Signature(Input("key", 64, True), Output(6200)), LONG_CALLS[name], bytes, list
    )
    with Session(ready("avr", code=code), Options(watched="feed")) as session:
        outcome = session.run(operation, {"key": bytes(64)})
    assert outcome.output
    assert outcome.longest_gap <= (100_000 if "sign" in name else 20_000)


def test_a_function_that_is_seldom_called_shows_a_long_gap():
    assert longest_gap(ready("msp430"), "x25519_base", "saltpan_fe25519_encode") > 1_500_000
