"""How `saltpan init` finds and calls SHA-256, HMAC and HKDF in other libraries."""

from saltpan.catalog.common.recipes import body, call, stream
from saltpan.model.family import InitRecipe

# libsodium's single call takes only a key of 32 bytes.
_LIBSODIUM_HMAC = body(
    "crypto_auth_hmacsha256_state hmac;",
    "FUNCTION(&hmac, key, key_len);",
    "crypto_auth_hmacsha256_update(&hmac, message, message_len);",
    "crypto_auth_hmacsha256_final(&hmac, out);",
)
_LIBSODIUM_HKDF = body(
    "unsigned char prk[32];",
    "crypto_kdf_hkdf_sha256_extract(prk, salt, salt_len, key, key_len);",
    "status = FUNCTION(out, length, (const char *)info, info_len, prk);",
    success=0,
)

_BEARSSL_HASH = stream(
    "br_sha256_context", "br_sha256_init(state)", "FUNCTION", "br_sha256_out(state, out)"
)
_BEARSSL_HMAC = stream(
    "br_hmac_context",
    "br_hmac_key_context keyed;\nbr_hmac_key_init(&keyed, &br_sha256_vtable, key, key_len);\n"
    "br_hmac_init(state, &keyed, 0);\n",
    "FUNCTION",
    "br_hmac_out(state, out)",
)
_BEARSSL_HKDF = body(
    "br_hkdf_context hkdf;",
    "br_hkdf_init(&hkdf, &br_sha256_vtable, salt, salt_len);",
    "br_hkdf_inject(&hkdf, key, key_len);",
    "br_hkdf_flip(&hkdf);",
    "status = FUNCTION(&hkdf, info, info_len, out, length) != length;",
    success=0,
)

_CIFRA_HASH = stream(
    "cf_sha256_context", "cf_sha256_init(state)", "FUNCTION", "cf_sha256_digest_final(state, out)"
)
_CIFRA_HMAC = call("key, key_len, message, message_len, out, &cf_sha256") | stream(
    "cf_hmac_ctx",
    "cf_hmac_init(state, &cf_sha256, key, key_len)",
    "cf_hmac_update",
    "cf_hmac_finish(state, out)",
)

_TINYCRYPT_HASH = stream(
    "struct tc_sha256_state_struct",
    "tc_sha256_init(state)",
    "FUNCTION",
    "tc_sha256_final(out, state)",
)
_TINYCRYPT_HMAC = stream(
    "struct tc_hmac_state_struct",
    'tc_hmac_set_key(state, key_len ? key : (const uint8_t *)"", key_len ? key_len : 1);\n'
    "tc_hmac_init(state);\n",
    "FUNCTION",
    "tc_hmac_final(out, 32, state)",
)

RECIPES = (
    InitRecipe("sha256", ("crypto_hash_sha256",), call("out, message, message_len")),
    InitRecipe("sha256", ("br_sha256_update",), _BEARSSL_HASH),
    InitRecipe("sha256", ("cf_sha256_update",), _CIFRA_HASH),
    InitRecipe("sha256", ("tc_sha256_update",), _TINYCRYPT_HASH, needs_32_bits=True),
    InitRecipe("hmac_sha256", ("crypto_auth_hmacsha256_init",), _LIBSODIUM_HMAC),
    InitRecipe("hmac_sha256", ("br_hmac_update",), _BEARSSL_HMAC),
    InitRecipe("hmac_sha256", ("cf_hmac",), _CIFRA_HMAC),
    InitRecipe(
        "hmac_sha256",
        ("tc_hmac_update",),
        _TINYCRYPT_HMAC,
        needs_32_bits=True,
        comment="tinycrypt refuses an empty key, so it is given the equivalent one, a zero byte.",
    ),
    InitRecipe("hkdf_sha256", ("crypto_kdf_hkdf_sha256_expand",), _LIBSODIUM_HKDF),
    InitRecipe("hkdf_sha256", ("br_hkdf_produce",), _BEARSSL_HKDF),
)
FUNCTION_NAMES = {
    "sha256": r"^(?!.*(mac|kdf|block|compress|transform)).*sha_?256",
    "hmac_sha256": r"^(?!.*(kdf|verify))(?=.*hmac).*sha_?256",
    "hkdf_sha256": r"(?=.*hkdf).*sha_?256",
}
