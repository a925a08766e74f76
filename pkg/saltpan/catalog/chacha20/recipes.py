"""How `saltpan init` finds and calls ChaCha20 and its AEADs in other libraries."""

from saltpan.catalog.common.recipes import OPENS, body, call, stream
from saltpan.model.family import InitRecipe

_SHORT_BOX = "if (boxed_len < 16) return -1;"
_IN_PLACE = "memmove(out, message, message_len);"


def _libsodium_recipes(name: str) -> tuple[InitRecipe, InitRecipe]:
    encrypt = call("out, NULL, message, message_len, aad, aad_len, NULL, nonce, key", success=0)
    decrypt = call("out, NULL, NULL, boxed, boxed_len, aad, aad_len, nonce, key", success=0)
    return (
        InitRecipe(name, (f"crypto_aead_{name}_ietf_encrypt",), encrypt),
        InitRecipe(f"{name}_open", (f"crypto_aead_{name}_ietf_decrypt",), decrypt),
    )


# Without `ietf`, libsodium's functions take an 8-byte nonce.
_LIBSODIUM = (
    InitRecipe(
        "chacha20_xor",
        ("crypto_stream_chacha20_ietf_xor",),
        call("out, message, message_len, nonce, key"),
    ),
    *_libsodium_recipes("chacha20poly1305"),
    *_libsodium_recipes("xchacha20poly1305"),
)
_MONOCYPHER_START = ("crypto_aead_ctx aead;", "crypto_aead_init_ietf(&aead, key, nonce);")
_MONOCYPHER = (
    InitRecipe(
        "chacha20_xor", ("crypto_chacha20_ietf",), call("out, message, message_len, key, nonce, 0")
    ),
    InitRecipe(
        "chacha20poly1305",
        ("crypto_aead_write",),
        body(
            *_MONOCYPHER_START,
            "FUNCTION(&aead, out, out + message_len, aad, aad_len, message, message_len);",
        ),
    ),
    InitRecipe(
        "chacha20poly1305_open",
        ("crypto_aead_read",),
        body(
            _SHORT_BOX,
            *_MONOCYPHER_START,
            "status = FUNCTION(&aead, out, boxed + out_len, aad, aad_len, boxed, out_len);",
            success=0,
        ),
    ),
    InitRecipe(
        "xchacha20poly1305",
        ("crypto_aead_lock",),
        call("out, out + message_len, key, nonce, aad, aad_len, message, message_len"),
    ),
    InitRecipe(
        "xchacha20poly1305_open",
        ("crypto_aead_unlock",),
        body(
            _SHORT_BOX,
            "status = FUNCTION(out, boxed + out_len, key, nonce, aad, aad_len, boxed, out_len);",
            success=0,
        ),
    ),
)
# It leaves the comparison of tags to its caller, so it has nothing to check as `_open`.
_BEARSSL = (
    InitRecipe(
        "chacha20_xor",
        ("br_chacha20_ct_run",),
        body(_IN_PLACE, "FUNCTION(key, nonce, 0, out, message_len);"),
    ),
    InitRecipe(
        "chacha20poly1305",
        ("br_poly1305_ctmul32_run",),
        body(
            _IN_PLACE,
            "FUNCTION(key, nonce, out, message_len, aad, aad_len, out + message_len,",
            "    br_chacha20_ct_run, 1);",
        ),
    ),
)
_CIFRA = (
    InitRecipe(
        "chacha20_xor",
        ("cf_chacha20_cipher",),
        stream(
            "cf_chacha20_ctx",
            "uint8_t block[16];\nmemset(block, 0, 4);\nmemcpy(block + 4, nonce, 12);\n"
            "cf_chacha20_init_custom(state, key, 32, block, 4);\n",
            "FUNCTION(state, message, out, message_len)",
        ),
    ),
    InitRecipe(
        "chacha20poly1305",
        ("cf_chacha20poly1305_encrypt",),
        call("key, nonce, aad, aad_len, message, message_len, out, out + message_len"),
    ),
    InitRecipe(
        "chacha20poly1305_open",
        ("cf_chacha20poly1305_decrypt",),
        body(
            _SHORT_BOX,
            "status = FUNCTION(key, nonce, aad, aad_len, boxed, out_len, boxed + out_len, out);",
            success=0,
        ),
    ),
)
RECIPES = (*_LIBSODIUM, *_MONOCYPHER, *_BEARSSL, *_CIFRA)

_AEAD = r"chacha(20)?_?poly"
FUNCTION_NAMES = {
    "chacha20_xor": r"^(?!.*(poly|aead)).*(?<![xh])chacha(?!8|12)",
    "chacha20poly1305": rf"^(?!.*{OPENS}).*(?<!x){_AEAD}",
    "chacha20poly1305_open": rf"(?<!x){_AEAD}.*{OPENS}",
    "xchacha20poly1305": rf"^(?!.*{OPENS}).*x{_AEAD}",
    "xchacha20poly1305_open": rf"x{_AEAD}.*{OPENS}",
}
