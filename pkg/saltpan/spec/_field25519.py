"""The field of integers modulo p = 2^255 - 19 (RFC 7748, section 4.1)."""

p = 2**255 - 19


def reduce(a: int) -> int:
    return a % p


def add(a: int, b: int) -> int:
    return (a + b) % p


def sub(a: int, b: int) -> int:
    return (a - b) % p


def mul(a: int, b: int) -> int:
    return a * b % p


def sqr(a: int) -> int:
    return a * a % p


def invert(a: int) -> int:
    """Returns 1/a, or 0 if a is 0, as a^(p - 2) does."""
    return pow(a, -1, p) if a % p else 0


def cswap(swap: int, a: int, b: int) -> tuple[int, int]:
    return (b, a) if swap else (a, b)


SQRT_MINUS_1 = pow(2, (p - 1) // 4, p)


def square_root(a: int) -> int | None:
    """Returns a square root of a, or None if it has none.

    As p = 5 (mod 8), if a is a square then a^((p + 3)/8) is a root of either a or -a.
    """
    guess = pow(a, (p + 3) // 8, p)
    for root in (guess, mul(guess, SQRT_MINUS_1)):
        if sqr(root) == a % p:
            return root
    return None
