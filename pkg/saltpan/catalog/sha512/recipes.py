"""How `saltpan init` finds and calls SHA-512 in other libraries."""

from saltpan.catalog.common.recipes import body, call, nacl_names, stream
from saltpan.model.family import InitRecipe

_CALL = call("out, message, message_len")
_MONOCYPHER = stream(
    "crypto_sha512_ctx",
    "crypto_sha512_init(state)",
    "crypto_sha512_update",
    "crypto_sha512_final(state, out)",
)
_BEARSSL = stream(
    "br_sha512_context", "br_sha512_init(state)", "FUNCTION", "br_sha512_out(state, out)"
)
_CIFRA = stream(
    "cf_sha512_context", "cf_sha512_init(state)", "FUNCTION", "cf_sha512_digest_final(state, out)"
)
# compact25519 takes whole blocks, and then the rest with the length of all.
_COMPACT25519 = body(
    "struct sha512_state hash;",
    "size_t done = 0;",
    "sha512_init(&hash);",
    "for (; message_len - done >= 128; done += 128) sha512_block(&hash, message + done);",
    "sha512_final(&hash, message + done, message_len);",
    "FUNCTION(&hash, out, 0, 64);",
)

RECIPES = (
    InitRecipe("sha512", ("crypto_sha512",), _CALL | _MONOCYPHER),
    InitRecipe("sha512", (*nacl_names("hash", "sha512"), "crypto_sha512"), _CALL),
    InitRecipe("sha512", ("br_sha512_update",), _BEARSSL),
    InitRecipe("sha512", ("cf_sha512_update",), _CIFRA),
    InitRecipe("sha512", ("sha512_get",), _COMPACT25519),
)
FUNCTION_NAMES = {"sha512": r"^(?!.*(mac|kdf|block|compress|transform)).*sha_?512(?!_?2)"}
