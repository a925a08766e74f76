"""The combs and the sliding windows, on scalars and points that no hash would give them."""

import functools
import itertools
import math
from dataclasses import replace

import pytest

from saltpan import Rejected
from saltpan.catalog.common.arbitrary import filler, shuffled
from saltpan.catalog.common.limbs import mixed_extremes
from saltpan.catalog.ed25519.corners import small_points
from saltpan.catalog.ed25519.kernels import table_entry
from saltpan.engines.session import Session
from saltpan.model.implementation import LIBRARY
from saltpan.model.operation import Case, Operation
from saltpan.model.signature import Input, Output, Signature
from saltpan.spec import _edwards25519 as curve
from saltpan.spec._edwards25519 import B, L
from saltpan.spec._encoding import decode, encode
from saltpan.spec._field25519 import p
from support import assert_right, ready


def verify(signature, k, point):
    A, R = curve.decode_point(point), curve.decode_point(signature[:32])
    if curve.has_small_order(A) or curve.has_small_order(R):
        raise Rejected
    if curve.encode_point(difference(signature[32:], k, point)) != signature[:32]:
        raise Rejected
    return b""


@functools.cache
def difference(s, k, point):
    A = curve.decode_point(point)
    return curve.add(curve.multiply(decode(s), B), curve.multiply(-decode(k) % (8 * L), A))


def equation(s, k, A, error=None):
    R = difference(s, k, curve.encode_point(A))
    signature = curve.encode_point(curve.add(R, error) if error else R) + s
    return Case("equation", {"signature": signature, "k": k, "point": curve.encode_point(A)})


PUBLIC_K = Input("k", 32, secret=False)
BASE = Operation(
    "base",
    Signature(Input("s", 32, secret=True), Output(32)),
    "saltpan_ge25519_base(out, s, SALTPAN_AS_EDWARDS);",
    lambda s: curve.encode_point(curve.multiply(decode(s), B)),
    list,
)
VERIFY = Operation(
    "verify",
    Signature(
        Input("signature", 64, secret=False), PUBLIC_K, Input("point", 32, secret=False), Output(0)
    ),
    "uint8_t room[64]; harness_copy(room, k, 32);"
    "status = saltpan_ge25519_verify_vartime(signature, room, point);",
    verify,
    list,
)
HALVE = Operation(
    "halve",
    Signature(PUBLIC_K, Output(65)),
    "harness_copy(out, k, 32); ((uint8_t *)out)[64] = saltpan_sc25519_halve_vartime(out);",
    bytes,
    list,
)


def session(profile, target="host"):
    code = replace(
        LIBRARY,
        headers=(
            "saltpan.h",
            "common/kernels.h",
            "curve25519/ge25519.h",
            "curve25519/sc25519.h",
            "curve25519/tables.h",
        ),
    )
    return Session(ready(target, profile, code=code))


def scalars(bits):
    values = [*range(70), L - 2, L - 1, L, L + 1, 2**bits - 1]
    values += [2**n - short for n in range(7, bits, 5) for short in (0, 1)]
    values += [decode(bytes([byte]) * 32) for byte in (0x55, 0xAA, 0x77, 0x88, 0xF0, 0x0F)]
    values += [mixed_extremes(str(index), 32, 1) for index in range(30)]
    return [encode(value % 2**bits) for value in values]


@pytest.mark.host
@pytest.mark.parametrize("profile", ["fast", "small"])
@pytest.mark.slow_unless(profile="fast")
def test_combs(profile):
    with session(profile) as host:
        assert_right(host, BASE, [Case("scalar", {"s": s}) for s in scalars(255)])


SELECT = Operation(
    "select",
    Signature(Input("pair", 2, secret=False), Output(96)),
    "const uint8_t *n = pair;"
    "saltpan_table_select(out, n[0], n[1], SALTPAN_FLASH(saltpan_base_multiples));",
    lambda pair: b"".join(map(encode, table_entry(curve.multiply(2 * pair[1] + 1, B)))),
    list,
    alignment=4,
)


@pytest.mark.parametrize("target", ["avr", "cortex-m0", "cortex-m4", "msp430", "riscv32"])
def test_selection_from_tables_of_odd_and_even_length(target):
    pairs = [(entries, index) for entries in (1, 2, 3, 4, 5, 16) for index in range(entries)]
    with session("fast", target) as chip:
        assert_right(chip, SELECT, [Case("entry", {"pair": bytes(pair)}) for pair in pairs])


def awkward_fractions():
    """Near a simple fraction of 8L, Euclid meets a huge quotient, and the halves are uneven."""
    denominators = [*range(9, 20), *(2**n + odd for n in (20, 64, 126, 127, 128) for odd in (0, 1))]
    values = [8 * L // d + more for d in denominators for more in (0, 1, 2**100)]
    # Every quotient is 1 but the first, so this takes the most rounds.
    values.append(8 * L * 2**300 // (17 * 2**299 + math.isqrt(5 * 2**598)))
    # The first remainder is a power of 2, at or beside the end of a digit, and the next is short.
    values += [L - 2 ** (bits + more - 3) for bits in (128, 144, 160, 240) for more in (-1, 0, 1)]
    return list(map(encode, values))


def reduced_scalars():
    return [encode(decode(scalar) % L) for scalar in scalars(253)]


MIXED = curve.add(curve.multiply(decode(filler("a", 31)), B), small_points()[1])


@pytest.mark.parametrize(
    "target",
    [
        pytest.param("host", marks=pytest.mark.host),
        "avr",
        "mips",
        "riscv32",
        "cortex-m3",
        "cortex-m4",
        pytest.param("msp430", marks=pytest.mark.slow),
    ],
)
def test_halving(target):
    usual = [encode(decode(filler(f"k {index}", 32)) % L) for index in range(30)]
    with session("fast", target) as chip:
        for k in reduced_scalars() + awkward_fractions() + usual:
            output = chip.run(HALVE, {"k": k}).output
            c, m, negative = decode(output[:32]), decode(output[32:64]), output[64]
            assert (m * decode(k) - (-c if negative else c)) % (8 * L) == 0
            assert m % 2 == 1
            assert m < 2**128
            assert c <= (2**140 if k in usual else decode(k))


@pytest.mark.host
@pytest.mark.parametrize("profile", ["fast", "small"])
@pytest.mark.slow_unless(profile="fast")
def test_windows(profile):
    ks = shuffled(reduced_scalars(), "k") + awkward_fractions()
    rows = zip(itertools.cycle(reduced_scalars()), ks, itertools.cycle((MIXED, B)))
    cases = [equation(*row) for row in rows] + [equation(encode(9), encode(9), B)]
    with session(profile) as host:
        assert_right(host, VERIFY, cases)
        assert host.run(VERIFY, cases[5].inputs).output == b""


@pytest.mark.host
@pytest.mark.parametrize("profile", ["fast", "small"])
def test_an_error_of_small_order_in_r_is_never_multiplied_away(profile):
    errors = [point for point in small_points() if curve.affine(point) != (0, 1)]
    ks = [encode(decode(filler(f"k {index}", 32)) % L) for index in range(6)]
    cases = [equation(encode(5), k, MIXED, error) for k in ks for error in errors]
    with session(profile) as host:
        assert [host.run(VERIFY, case.inputs).output for case in cases] == [None] * 42


@pytest.mark.host
def test_decoding_refuses_second_encodings_of_points_of_large_order():
    """No signature can show this, since nobody knows these points' logarithms."""
    A, s = curve.decode_point(encode(3)), encode(5)
    as_key = equation(s, encode(7), A).inputs
    as_r = equation(s, encode(1), difference(s, encode(1), curve.encode_point(A))).inputs
    assert as_r["signature"] == encode(3) + s
    for profile in ("fast", "small"):
        with session(profile) as host:
            for inputs, second in (
                (as_key, {"point": encode(3 + p)}),
                (as_r, {"signature": encode(3 + p) + s}),
            ):
                assert host.run(VERIFY, inputs).output == b""
                assert host.run(VERIFY, inputs | second).output is None
