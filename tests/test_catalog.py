"""The corner cases reach what they say that they aim at."""

import re

import pytest

from saltpan.catalog import OPERATIONS, curve25519
from saltpan.catalog.record import result_of
from saltpan.catalog.strategies import draw
from saltpan.spec._encoding import decode
from saltpan.spec._field25519 import p
from saltpan.spec._x25519 import decode_scalar, decode_u_coordinate, ladder, ladder_steps

X25519 = OPERATIONS["x25519"]
LOW_248 = 2**248 - 1


def repeated(pattern):
    return decode(bytes.fromhex(pattern) * (64 // len(pattern)))


IS = {
    "tiny": lambda v: v < 64,
    "just below p": lambda v: p - 64 < v < p,
    "just above 2^254": lambda v: 0 <= v - 2**254 < 64,
    "all ones in its low half": lambda v: v % 2**128 == 2**128 - 1,
    "zero in its low half": lambda v: v % 2**128 == 0,
    "all ones in every byte but the top one": lambda v: v & LOW_248 == LOW_248,
    "all ones in alternate 16-bit limbs": lambda v: v & LOW_248 == repeated("ffff0000"),
    "all ones in alternate 32-bit limbs": lambda v: v & LOW_248 == repeated("ff" * 4 + "00" * 4),
    "all ones in alternate 64-bit limbs": lambda v: v & LOW_248 == repeated("ff" * 8 + "00" * 8),
}


def family(name):
    cases = [case for case in X25519.corner_cases() if case.id.startswith(name)]
    assert cases
    for case in cases:
        k, u = decode_scalar(case.inputs["scalar"]), decode_u_coordinate(case.inputs["point"])
        yield case, k, u


def test_small_order_has_all_seven_encodings_with_and_without_the_top_bit():
    cases = [case for case, _, _ in family("small-order")]
    assert len({case.inputs["point"] for case in cases}) == 14
    assert all(result_of(X25519.references["libsodium"], case.inputs) is None for case in cases)


def test_every_encoding_from_p_up_is_there():
    points = {decode(case.inputs["point"]) for case in X25519.corner_cases()}
    assert {*range(p, 2**255), 2**256 - 1} <= points


def test_twist():
    for _, _, u in family("twist"):
        assert pow(u**3 + 486662 * u**2 + u, (p - 1) // 2, p) == p - 1


def test_results():
    results = []
    for case, k, u in family("result"):
        results.append(ladder(k, u))
        claim = case.comment.removeprefix("the result is ")
        assert IS[claim](results[-1]) if claim in IS else claim.startswith(f"{results[-1]},")
    assert sum(result < 19 for result in results) >= 2


def test_first_step():
    for case, k, u in family("first-step"):
        name, claim = case.comment.split(" in the first step is ")
        assert IS[claim](next(ladder_steps(k, u))[name]), case


def test_mid_ladder():
    for case, k, u in family("mid-ladder"):
        bit, claim = re.fullmatch(r".* bit (\d+) is (.*)", case.comment).groups()
        step = list(ladder_steps(k, u))[254 - int(bit)]
        x, z = (step["x_3"], step["z_3"]) if step["swap"] else (step["x_2"], step["z_2"])
        assert IS[claim](x * pow(z, -1, p) % p), case


def test_group_orders():
    assert curve25519.prime_order(9) == curve25519.L
    assert pow(2, curve25519.TWIST_L - 1, curve25519.TWIST_L) == 1


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_cases_are_well_formed(operation):
    cases = operation.corner_cases()
    assert len({case.id for case in cases}) == len(cases) > 0
    assert all(case.comment and operation.checked(case.inputs) == case.inputs for case in cases)


def test_a_seed_decides_the_random_cases():
    first = draw(X25519.strategy(), 20, "one")
    assert len({tuple(inputs.values()) for inputs in first}) == 20
    assert first == draw(X25519.strategy(), 20, "one") != draw(X25519.strategy(), 20, "two")
