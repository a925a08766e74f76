"""How `saltpan init` finds and calls Poly1305 in other libraries."""

from saltpan.catalog.common.recipes import call, nacl_names, stream
from saltpan.model.family import InitRecipe

_CALL = call("out, message, message_len, key")
_MONOCYPHER = stream(
    "crypto_poly1305_ctx",
    "crypto_poly1305_init(state, key)",
    "crypto_poly1305_update",
    "crypto_poly1305_final(state, out)",
)
_CIFRA = stream(
    "cf_poly1305",
    "cf_poly1305_init(state, key, key + 16)",
    "FUNCTION",
    "cf_poly1305_finish(state, out)",
)

RECIPES = (
    InitRecipe("poly1305", ("crypto_poly1305",), _CALL | _MONOCYPHER),
    InitRecipe("poly1305", (*nacl_names("onetimeauth", "poly1305"), "crypto_poly1305"), _CALL),
    InitRecipe("poly1305", ("cf_poly1305_update",), _CIFRA),
)
FUNCTION_NAMES = {"poly1305": r"^(?!.*(chacha|salsa|aes|verify)).*poly_?1305"}
