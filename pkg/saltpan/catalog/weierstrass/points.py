"""Points on the Weierstrass curves with a chosen coordinate, for making cases."""

import itertools
from collections.abc import Iterable, Iterator

from saltpan._errors import Rejected
from saltpan.model.signature import Inputs
from saltpan.spec._weierstrass import Curve


def _lucas(index: int, first: int, p: int) -> int:
    """Returns u^index + u^-index, where u + 1/u = first."""
    pair = [2, first]
    for bit in map(int, f"{index:b}"):
        pair[1 - bit], pair[bit] = (pair[0] * pair[1] - first) % p, (pair[bit] ** 2 - 2) % p
    return pair[0]


def square_root(square: int, p: int) -> int | None:
    """Returns a root of a nonzero number, if any. For p = 1 (mod 4) this is Müller's method."""
    if p % 4 == 3:
        root = pow(square, (p + 1) // 4, p)
    else:
        t = next(t for t in itertools.count(1) if pow(square * t * t - 4, p // 2, p) == p - 1)
        root = _lucas(p // 4, square * t * t - 2, p) * pow(t, -1, p) % p
    return root if root * root % p == square else None


def with_x(curve: Curve, choices: Iterable[int], odd: int = 0) -> Iterator[tuple[int, int]]:
    for x in choices:
        if y := square_root(curve.y_squared(x), curve.p):
            yield x, (y if y % 2 == odd else curve.p - y)


def with_y(curve: Curve, choices: Iterable[int]) -> Iterator[tuple[int, int]]:
    """If x = u + 1/u, then x^3 - 3x = u^3 + u^-3. Half the time, that cube can be undone."""
    p = curve.p
    third = pow(3, -1, p + 1 if p % 3 == 1 else p - 1)
    for y in choices:
        x = _lucas(third, (y * y - curve.b) % p, p)
        if curve.y_squared(x) == y * y % p:
            yield x, y


def decompressed(curve: Curve, encoded: bytes) -> bytes | None:
    """Returns x then y from a compressed encoding (SEC 1, section 2.3.4), or None if invalid."""
    x = int.from_bytes(encoded[1:])
    if len(encoded) != 1 + curve.size or encoded[0] not in (2, 3) or x >= curve.p:
        return None
    point = next(with_x(curve, [x], encoded[0] - 2), None)
    return curve.encode(*point) if point else None


def with_scalar_reduced(curve: Curve, inputs: Inputs) -> Inputs:
    k = int.from_bytes(inputs["scalar"]) % curve.n
    return inputs | {"scalar": k.to_bytes(curve.scalar_size)}


def made_valid(curve: Curve, inputs: Inputs) -> Inputs:
    """Returns valid inputs, changing only invalid ones. A point moves to the next x with a y."""
    inputs, k = dict(inputs), int.from_bytes(inputs["scalar"])
    if not 1 <= k < curve.n:
        inputs["scalar"] = (k % (curve.n - 1) + 1).to_bytes(curve.scalar_size)
    if point := inputs.get("point"):
        try:
            curve.decode_point(point)
        except Rejected:
            onwards = (x % curve.p for x in itertools.count(int.from_bytes(point[: curve.size])))
            inputs["point"] = curve.encode(*next(with_x(curve, onwards, point[-1] % 2)))
    return inputs
