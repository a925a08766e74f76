"""How `saltpan init` finds and calls ECDSA in other libraries."""

from saltpan.catalog.common.recipes import SIGNS, VERIFIES, body, call
from saltpan.catalog.weierstrass.recipes import (
    BEARSSL_POINT,
    CURVE_NAMES,
    P256_M_RANDOM,
    REDUCES,
    UECC_DRAWS,
    UNCHECKED,
    uecc,
)
from saltpan.model.family import InitRecipe

_BEARSSL_SIGN = body(
    "br_ec_private_key key = {BR_EC_secp256r1, scalar, 32};",
    "status = FUNCTION(&br_ec_p256_m15, &br_sha256_vtable, digest, &key, out);",
    success=64,
)
_BEARSSL_VERIFY = body(
    *BEARSSL_POINT,
    "br_ec_public_key key = {BR_EC_secp256r1, q, 65};",
    "status = FUNCTION(&br_ec_p256_m15, digest, 32, &key, signature, 64);",
    success=1,
)

RECIPES = (
    *uecc("p256_sign", "uECC_sign", "scalar, digest, 32, out", UNCHECKED, UECC_DRAWS | REDUCES),
    *uecc("p256_verify", "uECC_verify", "point, digest, 32, signature"),
    InitRecipe(
        "p256_sign",
        ("p256_ecdsa_sign",),
        call("out, scalar, digest, 32", success=0, random="blind"),
        prelude=P256_M_RANDOM,
    ),
    InitRecipe(
        "p256_verify", ("p256_ecdsa_verify",), call("signature, point, digest, 32", success=0)
    ),
    InitRecipe("p256_sign", ("br_ecdsa_i15_sign_raw",), _BEARSSL_SIGN),
    InitRecipe("p256_verify", ("br_ecdsa_i15_vrfy_raw",), _BEARSSL_VERIFY),
)

_NAME = rf"({CURVE_NAMES['p256']}|ecdsa)"
FUNCTION_NAMES = {
    "p256_sign": rf"{_NAME}.*{SIGNS}",
    "p256_verify": rf"{_NAME}.*{VERIFIES}",
    "p256_signature_from_der": rf"{_NAME}.*from_(der|asn1)",
}
