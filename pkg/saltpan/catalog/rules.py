"""Where standards and libraries allow two answers. In each set, the first rule is our own."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from saltpan import spec
from saltpan._errors import Rejected
from saltpan.catalog.record import Rule, result_of
from saltpan.spec._edwards25519 import B, L, Point, add, affine, decode_point, multiply
from saltpan.spec._encoding import decode, encode
from saltpan.spec._field25519 import p


def _zero_rules(ours: Callable[..., bytes], lenient: Callable[..., bytes]) -> tuple[Rule, ...]:
    return (
        Rule("reject-zero", "rejects an all-zero shared secret, as libsodium does", (ours,)),
        Rule(
            "allow-zero", "goes on with an all-zero shared secret, as RFC 7748 allows", (lenient,)
        ),
    )


def _shared_secret(scalar: bytes, point: bytes) -> bytes:
    return result_of(spec.x25519, {"scalar": scalar, "point": point}) or bytes(32)


def box_rules(box: Callable[..., bytes], secretbox: Callable[..., bytes]) -> tuple[Rule, ...]:
    def lenient(public_key: bytes, secret_key: bytes, **rest: bytes) -> bytes:
        return secretbox(spec.hsalsa20(_shared_secret(secret_key, public_key), bytes(16)), **rest)

    return _zero_rules(box, lenient)


class _Signature(NamedTuple):
    """What can be said of one whose S is in range, and whose points are on the curve."""

    canonical: bool
    # Whether [S]B = R + [k]A holds times 8; as it is; and as it is with k not reduced.
    cofactored: bool
    plain: bool
    unreduced: bool


def _leniently(data: bytes) -> tuple[Point, bool]:
    """A point in any encoding, and whether that is the canonical one."""
    sign, y = divmod(decode(data), 2**255)
    canonical = encode(y % p | (sign and y % p not in (1, p - 1)) << 255)
    return decode_point(canonical), canonical == data


@functools.lru_cache(maxsize=8)
def _examine(public_key: bytes, message: bytes, signature: bytes) -> _Signature:
    (A, first), (R, second) = _leniently(public_key), _leniently(signature[:32])
    if (S := decode(signature[32:])) >= L:
        raise Rejected("S is not below L")
    k = decode(spec.sha512(signature[:32] + public_key + message))
    left, right = multiply(S, B), add(R, multiply(k % L, A))
    cofactored = affine(multiply(8, left)) == affine(multiply(8, right))
    unreduced = cofactored and affine(left) == affine(add(R, multiply(k % (8 * L), A)))
    return _Signature(first and second, cofactored, affine(left) == affine(right), unreduced)


def _verifier(*conditions: str) -> Callable[..., bytes]:
    def verify(public_key: bytes, message: bytes, signature: bytes) -> bytes:
        facts = _examine(public_key, message, signature)
        if not all(getattr(facts, name) for name in conditions):
            raise Rejected("the signature is wrong")
        return b""

    return verify


X25519_RULES = _zero_rules(spec.x25519, _shared_secret)

ED25519_RULES = (
    Rule(
        "libsodium",
        "no small-order points, canonical encodings, no cofactor",
        (spec.ed25519_verify,),
    ),
    # Section 5.1.7 leaves the cofactor, and reducing k, to the implementer.
    Rule(
        "rfc8032",
        "canonical encodings; a key of small order is accepted",
        tuple(
            _verifier("canonical", equation) for equation in ("cofactored", "plain", "unreduced")
        ),
    ),
    Rule(
        "zip215",
        "any encoding, with the cofactor; a key of small order is accepted",
        (_verifier("cofactored"),),
    ),
)
