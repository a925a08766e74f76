"""How `saltpan init` finds and calls the Weierstrass curves in other libraries."""

from collections.abc import Iterator, Mapping

from saltpan.catalog.common.recipes import (
    PUBLIC_KEY,
    body,
    call,
)
from saltpan.model.family import InitRecipe
from saltpan.model.operation import REDUCE_SCALAR

P256_M_RANDOM = """\
int p256_generate_random(uint8_t *out, unsigned size) { saltpan_random(out, size); return 0; }
"""
# tinycrypt's own needs a file system. micro-ecc's is static.
UECC_RANDOM = """\
int default_CSPRNG(uint8_t *out, unsigned size) { saltpan_random(out, size); return 1; }
"""
UECC_DRAWS = {"prepare": "uECC_set_rng(default_CSPRNG);", "random": "blind"}
REDUCES = {"rule": REDUCE_SCALAR}
UNCHECKED = "The library leaves it to the caller to check the scalar's range."
# BearSSL's points have SEC 1's first byte.
BEARSSL_POINT = ("uint8_t q[65];", "q[0] = 4;", "memcpy(q + 1, point, 64);")

_UECC_CURVES = {
    "secp160r1": "secp160r1",
    "p192": "secp192r1",
    "p224": "secp224r1",
    "p256": "secp256r1",
}


def uecc(
    operation: str,
    function: str,
    arguments: str,
    comment: str = "",
    keys: Mapping[str, object] = {},
) -> Iterator[InitRecipe]:
    """Yields the recipes of tinycrypt and of micro-ecc, from which it took its names.

    They differ in what `uECC_valid_public_key` returns for a valid point.
    """
    curve = f"uECC_{_UECC_CURVES[operation.partition('_')[0]]}()"
    for is_tinycrypt in (True, False):
        entry = call(f"{arguments}, {curve}")
        if "point" in arguments:
            entry = body(
                f"if (uECC_valid_public_key(point, {curve}) != {int(not is_tinycrypt)}) return 0;",
                f"status = {entry['call']};",
            )
        yield InitRecipe(
            operation,
            (function,),
            {**entry, "success": 1, **keys},
            unless="uECC_sign_deterministic" if is_tinycrypt else "",
            prelude=UECC_RANDOM,
            comment=comment,
            needs_32_bits=is_tinycrypt,
        )


def _uecc_recipes(curve: str) -> Iterator[InitRecipe]:
    yield from uecc(f"{curve}_public", "uECC_compute_public_key", "scalar, out", keys=UECC_DRAWS)
    yield from uecc(
        f"{curve}_ecdh", "uECC_shared_secret", "point, scalar, out", UNCHECKED, UECC_DRAWS | REDUCES
    )


_BEARSSL_PUBLIC = body(
    "uint8_t q[65];",
    "status = FUNCTION.mulgen(q, scalar, 32, BR_EC_secp256r1);",
    "memcpy(out, q + 1, 64);",
    success=65,
    **REDUCES,
)
_BEARSSL_ECDH = body(
    *BEARSSL_POINT,
    "status = FUNCTION.mul(q, 65, scalar, 32, BR_EC_secp256r1);",
    "memcpy(out, q + 1, 32);",
    success=1,
    **REDUCES,
)

RECIPES = (
    *(recipe for curve in _UECC_CURVES for recipe in _uecc_recipes(curve)),
    InitRecipe(
        "p256_public",
        ("p256_gen_keypair",),
        call("scratch, out", success=0, scratch=32, random="scalar"),
        prelude=P256_M_RANDOM,
    ),
    InitRecipe("p256_ecdh", ("p256_ecdh_shared_secret",), call("out, scalar, point", success=0)),
    InitRecipe("p256_public", ("br_ec_p256_m15",), _BEARSSL_PUBLIC, comment=UNCHECKED),
    InitRecipe("p256_ecdh", ("br_ec_p256_m15",), _BEARSSL_ECDH, comment=UNCHECKED),
)

CURVE_NAMES = {
    "secp160r1": "secp160r1",
    **{f"p{bits}": rf"(p_?{bits}(?!k)|prime{bits}v1)" for bits in (192, 224, 256)},
}
FUNCTION_NAMES = {
    f"{curve}_{kind}": rf"^(?=.*{name}){pattern}"
    for curve, name in CURVE_NAMES.items()
    for kind, pattern in (
        ("public", rf"(?!.*(valid|check|compress)).*{PUBLIC_KEY}"),
        ("ecdh", r".*(dh|shared|exchange|agree)"),
    )
}
