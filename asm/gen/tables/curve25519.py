"""The constants of Curve25519's field and group, and the multiples of its base point."""

from collections.abc import Iterator
from dataclasses import dataclass

from gen.core.constants import byte_table, table, u256, u256_table
from gen.formulas import tiny25519
from saltpan.catalog.curve25519.inversion import STEPS
from saltpan.catalog.ed25519.kernels import table_entry
from saltpan.spec._edwards25519 import B, L, Point, affine, d, multiply
from saltpan.spec._field25519 import SQRT_MINUS_1, p

R = 2**256


@dataclass(frozen=True)
class TableSizes:
    """The dimensions of the tables, as in tables.h. A mismatch is a compile error."""

    combs: int
    teeth: int
    spacing: int
    base_window: int
    base_tables: int


FAST, SMALL = TableSizes(3, 5, 17, 6, 2), TableSizes(1, 4, 64, 4, 1)
TINY = TableSizes(1, 3, 85, 0, 0)


def _base_times(numerator: int, denominator: int = 1) -> Point:
    return multiply(numerator * pow(denominator, -1, L) % L, B)


def _comb_points(sizes: TableSizes) -> Iterator[Point]:
    """Yields the entries of the signed-digit combs, comb by comb.

    Each tooth is a scalar bit, recoded as +1/2 or -1/2. An entry's index has the lowest tooth in
    its top bit, and leaves out the highest tooth, which is always positive.
    """
    for comb in range(sizes.combs):
        for index in range(2 ** (sizes.teeth - 1)):
            signs = (1 if bit == "1" else -1 for bit in f"{2 * index + 1:0{sizes.teeth}b}")
            teeth = enumerate(signs, comb * sizes.teeth)
            yield _base_times(sum(sign << tooth * sizes.spacing for tooth, sign in teeth), 2)


def _comb_start(sizes: TableSizes) -> list[int]:
    """Returns the accumulator's starting point, which corrects for the recoding.

    Each recoded bit is 1/2 less than the true bit. The doublings between the comb's rows turn this
    point into the sum of those halves.
    """
    bits = sizes.combs * sizes.teeth * sizes.spacing
    assert 255 <= bits <= 256
    x, y = affine(_base_times(2**bits - 1, 2**sizes.spacing))
    return [y, x, 1, 1]


def _points(name: str, points: list[Point]) -> str:
    lines = ("{" + ",\n     ".join(map(u256, table_entry(point))) + "}," for point in points)
    return table(name, f"saltpan_u256 saltpan_{name}[{len(points)}][3]", lines)


def _base_multiples(sizes: TableSizes) -> str:
    odd = range(1, 2 ** (sizes.base_window - 1), 2)
    multiples = [_base_times(n << 128 * half) for half in range(sizes.base_tables) for n in odd]
    return _points("base_multiples", multiples)


def _curve_tables(sizes: TableSizes) -> list[str]:
    return [
        _points("combs", list(_comb_points(sizes))),
        u256_table("comb_start", _comb_start(sizes)),
        _base_multiples(sizes),
    ]


def _tiny_tables() -> list[str]:
    # As in _comb_start, but here the first row has a doubling too.
    x, y = affine(_base_times(2**255 - 1, 2 ** (TINY.spacing + 1)))
    entries = [coordinate for point in _comb_points(TINY) for coordinate in affine(point)]
    return [
        byte_table("tiny_steps", b"".join(steps for _, steps in tiny25519.encoded())),
        byte_table("tiny_order", (R - L + R * L).to_bytes(64, "little")),
        u256_table("tiny_curve", [SQRT_MINUS_1, d, *affine(B)]),
        u256_table("tiny_comb", [d, x, y, *entries]),
        # Only the check of table_select links this.
        _base_multiples(SMALL),
    ]


def tables() -> list[str]:
    return [
        u256_table("fe25519_constants", [d, SQRT_MINUS_1, (p + 1) // 2]),
        u256_table("sc25519_constants", [R % L, R * R % L, pow(-L, -1, R), L, R - L]),
        "#if defined(SALTPAN_ASM_ARMV6M) || defined(SALTPAN_ASM_ARMV7M)\n",
        u256_table("gcd_unscale", [pow(2, -STEPS, p)]),
        "#endif\n",
        "#if defined(SALTPAN_TINY)\n",
        *_tiny_tables(),
        "#elif defined(SALTPAN_SMALL)\n",
        *_curve_tables(SMALL),
        "#else\n",
        *_curve_tables(FAST),
        "#endif\n",
    ]
