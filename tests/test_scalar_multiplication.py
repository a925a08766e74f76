"""The combs and the sliding windows, on scalars and points that no hash would give them."""

import itertools

import pytest

from saltpan import Rejected
from saltpan.catalog.arbitrary import filler, shuffled
from saltpan.catalog.ed25519_corners import small_points
from saltpan.catalog.limbs import mixed_extremes
from saltpan.catalog.record import Case, Input, Operation
from saltpan.spec import _edwards25519 as curve
from saltpan.spec._edwards25519 import B, L
from saltpan.spec._encoding import decode, encode
from saltpan.spec._field25519 import p
from saltpan.targets.implementation import LIBRARY, Implementation
from saltpan.targets.session import Session
from support import assert_right, ready


def combine(s, k, point):
    A = curve.decode_point(point)
    result = curve.add(curve.multiply(decode(s), B), curve.multiply(-decode(k) % (8 * L), A))
    if curve.has_small_order(A) or curve.has_small_order(result):
        raise Rejected
    return curve.encode_point(result)


BASE = Operation(
    "base",
    (Input("s", 32, secret=True),),
    32,
    "saltpan_ge25519_base(out, s, SALTPAN_AS_EDWARDS);",
    lambda s: curve.encode_point(curve.multiply(decode(s), B)),
    list,
)
COMBINE = Operation(
    "combine",
    tuple(Input(name, 32, secret=False) for name in ("s", "k", "point")),
    32,
    "status = saltpan_ge25519_combine_vartime(out, s, k, point);if (status) saltpan_wipe(out, 32);",
    combine,
    list,
)


def session(profile):
    code = Implementation(LIBRARY.sources, headers=("saltpan.h", "ge25519.h"))
    return Session(ready("host", profile, code=code))


def scalars(bits):
    values = [*range(70), L - 2, L - 1, L, L + 1, 2**bits - 1]
    values += [2**n - short for n in range(7, bits, 5) for short in (0, 1)]
    values += [decode(bytes([byte]) * 32) for byte in (0x55, 0xAA, 0x77, 0x88, 0xF0, 0x0F)]
    values += [mixed_extremes(str(index), 32, 1) for index in range(30)]
    return [encode(value % 2**bits) for value in values]


@pytest.mark.host
@pytest.mark.parametrize("profile", ["fast", "small"])
def test_combs(profile):
    with session(profile) as host:
        assert_right(host, BASE, [Case("scalar", {"s": s}) for s in scalars(255)])


@pytest.mark.host
@pytest.mark.parametrize("profile", ["fast", "small"])
def test_windows(profile):
    mixed = curve.add(curve.multiply(decode(filler("a", 31)), B), small_points()[1])
    points = itertools.cycle(map(curve.encode_point, (mixed, B)))
    rows = zip(scalars(253), shuffled(scalars(253), "k"), points, strict=False)
    cases = [Case("pair", {"s": s, "k": k, "point": point}) for s, k, point in rows]
    cases.append(Case("cancels", {"s": encode(9), "k": encode(9), "point": curve.encode_point(B)}))
    with session(profile) as host:
        assert_right(host, COMBINE, cases)


@pytest.mark.host
def test_decoding_refuses_second_encodings_of_points_of_large_order():
    """No signature can show this, since nobody knows these points' logarithms."""
    values = [y + extra + sign for y in range(19) for extra in (0, p) for sign in (0, 2**255)]
    cases = [Case("y", {"s": encode(5), "k": encode(7), "point": encode(y)}) for y in values]
    with session("fast") as host:
        assert_right(host, COMBINE, cases)
        assert host.run(COMBINE, cases[4 * 3].inputs).output is not None
