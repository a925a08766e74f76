"""How `saltpan init` finds and calls X25519 in other libraries."""

from saltpan.catalog.common.recipes import PUBLIC_KEY, body, call, nacl_names
from saltpan.model.family import InitRecipe

# BearSSL takes the scalar big-endian.
_REVERSED = ("uint8_t k[32];", "for (int i = 0; i < 32; i++) k[i] = scalar[31 - i];")
_BEARSSL = body(
    *_REVERSED, "memmove(out, point, 32);", "FUNCTION.mul(out, 32, k, 32, BR_EC_curve25519);"
)
_BEARSSL_BASE = body(*_REVERSED, "FUNCTION.mulgen(out, k, 32, BR_EC_curve25519);")

RECIPES = (
    InitRecipe(
        "x25519", nacl_names("scalarmult", "curve25519"), call("out, scalar, point", success=0)
    ),
    InitRecipe("x25519_base", nacl_names("scalarmult", "curve25519", "_base"), call("out, scalar")),
    # Monocypher's, cifra's and compact25519's.
    InitRecipe(
        "x25519",
        ("crypto_x25519", "cf_curve25519_mul", "compact_x25519_shared"),
        call("out, scalar, point"),
    ),
    InitRecipe(
        "x25519_base", ("crypto_x25519_public_key", "cf_curve25519_mul_base"), call("out, scalar")
    ),
    InitRecipe(
        "x25519_base",
        ("compact_x25519_keygen",),
        call("scratch, out, scalar", scratch=32, clobbers=["scalar"]),
    ),
    InitRecipe("x25519", ("br_ec_c25519_m15",), _BEARSSL),
    InitRecipe("x25519_base", ("br_ec_c25519_m15",), _BEARSSL_BASE),
)

_NAME = r"(x|curve|(?<![a-z])c)_?25519"
FUNCTION_NAMES = {
    # Field arithmetic has the same prototype, and often the same prefix.
    "x25519": rf"{_NAME}(_donna|.*(dh|shared|secret|exchange|scalar_?mult|smult).*)?$",
    "x25519_base": rf"{_NAME}.*{PUBLIC_KEY}",
}
