"""Contracts and records for the ladder's step and the Edwards group law, on any numbers at all."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from saltpan.catalog.common.arbitrary import filler, shuffled
from saltpan.catalog.common.in_place import in_place, on_elements
from saltpan.catalog.curve25519.corners import LANDMARKS, R, two_operands
from saltpan.catalog.curve25519.kernels import FIELD, U256
from saltpan.model.contract import Access, Argument, Operand, flag, pointer
from saltpan.model.operation import Aim, Case, numbered
from saltpan.spec._encoding import decode, encode, pieces
from saltpan.spec._field25519 import invert, p, square_root

Pair = tuple[int, int]
# Numbers, or the prover's unknowns.
Elements = Sequence[Any]

# Results of a product at which the sums after it may carry far.
_PRODUCTS = (0, 1, 18, 19, 2**128 - 1, 2**128, 2**248 - 1, 2**254, p - 19, p - 1)


def _numbers(data: bytes) -> list[int]:
    return [decode(piece) for piece in pieces(data, 32)]


def _joined(*values: int) -> bytes:
    return b"".join(map(encode, values))


def _step(state: Elements, x1: Elements, swap: int, add: int) -> Elements:
    x2, z2, x3, z3 = state
    A, B, C, D = x2 + z2, x2 - z2, x3 + z3, x3 - z3
    AA, BB = (C * C, D * D) if swap else (A * A, B * B)
    twice = AA * BB, (AA - BB) * (AA + 121665 * (AA - BB))
    plus, minus = D * A + C * B, D * A - C * B
    return (*twice, plus * plus, x1[0] * (minus * minus)) if add else twice


def _double(point: Elements) -> Elements:
    H, E, G, F = point
    X, Y, Z = E * F, G * H, F * G
    A, B, C = X * X, Y * Y, 2 * (Z * Z)
    return A + B, A + B - (X + Y) * (X + Y), A - B, C + (A - B)


def _add(point: Elements, addend: Elements, negate: int, projective: int) -> Elements:
    H, E, G, F = point
    E = -E if negate else E
    total, difference, product, factor = addend
    X, Y, Z, T = E * F, G * H, F * G, E * H
    A, B, C, D = (Y - X) * difference, (Y + X) * total, T * product, Z * factor if projective else Z
    return B + A, B - A, D + C, D - C


@functools.cache
def _extreme_pairs(label: str) -> list[Pair]:
    """Every two landmarks, and a sample of the other operands of a sum."""
    pairs = [(decode(case.inputs["a"]), decode(case.inputs["b"])) for case in two_operands()]
    plain = len(LANDMARKS) ** 2
    return shuffled([*pairs[:plain], *shuffled(pairs[plain:], label)[:60]], label)


def _product_pairs() -> list[Pair]:
    """A small product may be held as p more. Folding the last pair's sum then carries to 2^224."""
    return [*itertools.product(_PRODUCTS, _PRODUCTS), (2**223, 2**223)]


def _nearest_root(value: int) -> int:
    return next(root for step in range(99) if (root := square_root(value - step)) is not None)


def _root_pairs() -> Iterator[Pair]:
    """Their squares are the nearest to those products."""
    roots = list(map(_nearest_root, _PRODUCTS))
    return itertools.product(roots, roots)


def _unmixed(total: int, difference: int) -> Pair:
    return (total + difference) * invert(2) % p, (total - difference) * invert(2) % p


def _flags(index: int, secret: str, public: str) -> dict[str, bytes]:
    """The public one is mostly set, since it only adds work."""
    return {secret: bytes([index & 1]), public: bytes([index % 7 > 0])}


def _step_corners() -> list[Case]:
    def aim(index: int, family: str, comment: str, state: tuple[int, ...]) -> Aim:
        x1 = (9, R - 1, decode(filler(f"x1 {index}", 32)))[index % 3]
        inputs = {"state": _joined(*state), "x1": encode(x1)}
        return family, comment, inputs | _flags(index, "swap", "add")

    pairs = zip(_extreme_pairs("first"), _extreme_pairs("second"), strict=True)
    rows: list[tuple[str, str, tuple[int, ...]]] = [
        ("operands", "extreme coordinates", (*first, *second)) for first, second in pairs
    ]
    rows += [
        ("products", "DA and CB are extreme", (1, 0, *_unmixed(cb, da)))
        for da, cb in _product_pairs()
    ]
    rows += [("squares", "AA and BB are extreme", _unmixed(*roots) * 2) for roots in _root_pairs()]
    for BB in (0, p):
        root = _nearest_root((2**272 - BB) // 121666 + 2**226)
        rows.append(("scaled", "121666 E + BB is just over 2^272", _unmixed(root, 0) * 2))
    plain = (tuple(_numbers(filler(f"state {index}", 128))) for index in range(40))
    rows += [("plain", "coordinates with no pattern", state) for state in plain]
    # Every other 32-bit limb's multiple is just below 2^48, and the limb under it carries the most.
    pair = 2**48 // 121666 + (2**32 - 1 << 32)
    limbs = sum(pair << shift for shift in range(0, 256, 64))
    for E in (limbs, (limbs << 32) + 2**31):
        state = _unmixed(_nearest_root(E % 2**255), 0) * 2
        rows.append(("scaled", "limbs of 121666 E carry into bit 48", state))
    return numbered(aim(index, *row) for index, row in enumerate(rows))


def _points() -> Iterator[tuple[str, str, bytes]]:
    pairs = zip(_extreme_pairs("first"), _extreme_pairs("second"), strict=True)
    for first, second in itertools.islice(pairs, 100):
        yield "operands", "extreme coordinates", _joined(*first, *second)
    for x, y in _product_pairs():
        yield "products", "X and Y are extreme", _joined(y, x, 1, 1)


def _double_corners() -> list[Case]:
    aims = [(family, comment, {"point": point}) for family, comment, point in _points()]
    for x, y in _root_pairs():
        point = _joined(y * invert(x or 1) % p, x, x or 1, 1)
        aims.append(("squares", "A, B and C are extreme", {"point": point}))
    return numbered(aims)


def _add_corners() -> list[Case]:
    mixed = itertools.cycle(_extreme_pairs("addend"))
    rows = [(*row, _joined(*next(mixed), *next(mixed))) for row in _points()]
    for first, second in _product_pairs():
        # Y + X, Y - X and T are 1, 1 and 0, and then 2, 0 and 1.
        addend = _joined(first, second, second, first)
        rows.append(("sums", "A and B are extreme", _joined(1, 0, 1, 1), addend))
        rows.append(("sums", "C and D are extreme", _joined(1, 1, 1, 1), addend))
    return numbered(
        (family, comment, {"point": point, "addend": addend} | _flags(i, "negate", "projective"))
        for i, (family, comment, point, addend) in enumerate(rows)
    )


_LADDER = (
    Operand("state", 128, Access.UPDATED),
    Operand("scratch", 32, Access.SCRATCH),
    Operand("x1", 32),
)

_STEP = on_elements(
    "x25519_step",
    FIELD.folder,
    (Argument("s", U256, _LADDER), flag("swap", secret=True), flag("add", secret=False)),
    "state = one step of RFC 7748's ladder on it",
    _step,
    modulus=FIELD.modulus,
    notes="The state is x2, z2, x3 and z3. (x2 : z2) becomes twice the first point, or with `swap`"
    " twice the second. With `add`, (x3 : z3) becomes their sum; without, it is scratch.",
)

_POINT = Argument(
    "r", U256, (Operand("point", 128, Access.UPDATED), Operand("scratch", 64, Access.SCRATCH))
)
_COORDINATES = (
    "The point, on edwards25519, is H, E, G and F, where x = E/G and y = H/F. The formulas in"
    " ge25519_formulas.c fix the residue of each of the four."
)

_DOUBLE = on_elements(
    "ge25519_double",
    FIELD.folder,
    (_POINT,),
    "point = 2 point",
    _double,
    modulus=FIELD.modulus,
    notes=_COORDINATES,
)

_ADD = on_elements(
    "ge25519_add",
    FIELD.folder,
    (
        _POINT,
        pointer("addend", U256, 128),
        flag("negate", secret=True),
        flag("projective", secret=False),
    ),
    "point = addend + (negate ? -point : point)",
    _add,
    modulus=FIELD.modulus,
    notes=f"{_COORDINATES} The addend is (y + x)/2, (y - x)/2 and d x y. If it is `projective`, the"
    " three have a common factor, which is its fourth number; if not, that number has no effect.",
)

RECORDS = (
    in_place(
        _STEP,
        _step_corners,
        clear_scratch="harness_clear(out, *(const uint8_t *)add ? 128 : 64, 160);",
        bench_inputs={"add": b"\1"},
    ),
    in_place(_DOUBLE, _double_corners),
    in_place(_ADD, _add_corners, bench_inputs={"projective": b"\0"}),
)
