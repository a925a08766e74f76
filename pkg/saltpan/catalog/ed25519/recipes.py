"""How `saltpan init` finds and calls Ed25519 in other libraries."""

from saltpan.catalog.common.recipes import PUBLIC_KEY, SIGNS, VERIFIES, body, call, nacl_names
from saltpan.model.family import InitRecipe

_NACL_RECIPES = (
    InitRecipe(
        "ed25519_public",
        nacl_names("sign", "ed25519", "_seed_keypair"),
        call("out, scratch, seed", scratch=64),
    ),
    InitRecipe(
        "ed25519_public",
        nacl_names("sign", "ed25519", "_keypair"),
        call("out, scratch", scratch=64, random="seed"),
    ),
    InitRecipe(
        "ed25519_sign",
        nacl_names("sign", "ed25519", "_detached"),
        call("out, NULL, message, message_len, secret_key"),
    ),
    InitRecipe(
        "ed25519_sign",
        nacl_names("sign", "ed25519"),
        body(
            "unsigned long long length;",
            "FUNCTION(scratch, &length, message, message_len, secret_key);",
            "memcpy(out, scratch, 64);",
            scratch="64 + message_len",
        ),
        unless="crypto_check",  # Monocypher 3, which signs with BLAKE2b
    ),
    InitRecipe(
        "ed25519_verify",
        nacl_names("sign", "ed25519", "_verify_detached"),
        call("signature, message, message_len, public_key", success=0),
    ),
    InitRecipe(
        "ed25519_verify",
        nacl_names("sign", "ed25519", "_open"),
        body(
            "unsigned long long length;",
            "uint8_t *both = scratch, *opened = scratch + 64 + message_len;",
            "memcpy(both, signature, 64);",
            "memcpy(both + 64, message, message_len);",
            "status = FUNCTION(opened, &length, both, 64 + message_len, public_key);",
            success=0,
            scratch="128 + 2 * message_len",
        ),
    ),
)

# Version 3 has crypto_ed25519_public_key, and version 4 does not.
_MONOCYPHER_RECIPES = (
    InitRecipe("ed25519_public", ("crypto_ed25519_public_key",), call("out, seed")),
    InitRecipe(
        "ed25519_public",
        ("crypto_ed25519_key_pair",),
        call("scratch, out, seed", scratch=64, clobbers=["seed"]),
    ),
    InitRecipe(
        "ed25519_sign",
        ("crypto_ed25519_sign",),
        call("out, secret_key, message, message_len"),
        unless="crypto_ed25519_public_key",
    ),
    InitRecipe(
        "ed25519_sign",
        ("crypto_ed25519_sign",),
        call("out, secret_key, secret_key + 32, message, message_len"),
    ),
    InitRecipe(
        "ed25519_verify",
        ("crypto_ed25519_check",),
        call("signature, public_key, message, message_len", success=0),
    ),
)


_COMPACT25519_RECIPES = (
    InitRecipe(
        "ed25519_public",
        ("compact_ed25519_keygen",),
        call("scratch, out, seed", scratch=64, clobbers=["seed"]),
    ),
    InitRecipe(
        "ed25519_sign", ("compact_ed25519_sign",), call("out, secret_key, message, message_len")
    ),
    InitRecipe(
        "ed25519_verify",
        ("compact_ed25519_verify",),
        call("signature, public_key, message, message_len", success=True),
    ),
)

RECIPES = (*_NACL_RECIPES, *_MONOCYPHER_RECIPES, *_COMPACT25519_RECIPES)

_NAME = r"(ed_?25519(?!ph|ctx)|eddsa)"
FUNCTION_NAMES = {
    "ed25519_public": rf"^(?!.*(x25519|curve|scalar)).*{_NAME}.*{PUBLIC_KEY}",
    "ed25519_sign": rf"{_NAME}.*{SIGNS}",
    "ed25519_verify": rf"{_NAME}.*({VERIFIES}|sign_open$)",
}
