/* Ed25519, with the names of RFC 8032, sections 5.1.5 to 5.1.7. */
#include "saltpan.h"

#include "bytes.h"
#include "ge25519.h"
#include "sc25519.h"

/* Starts a hash with one or two pieces of 32 bytes. `second` may be NULL. */
SALTPAN_SECTION(ed25519_start)
static SALTPAN_NOINLINE void saltpan_ed25519_start(saltpan_sha512_context *hash,
                                                   const uint8_t *first, const uint8_t *second)
{
    saltpan_sha512_init(hash);
    saltpan_sha512_update(hash, first, 32);
    saltpan_sha512_update(hash, second, second ? 32 : 0);
}

/* The 64-byte hash of those pieces and the message. Apart, so that its context is soon gone. */
SALTPAN_SECTION(ed25519_hash)
static SALTPAN_NOINLINE void saltpan_ed25519_hash(uint8_t *out, const uint8_t *message,
                                                  size_t length, const uint8_t *first,
                                                  const uint8_t *second)
{
    saltpan_sha512_context hash;
    saltpan_ed25519_start(&hash, first, second);
    saltpan_sha512_update(&hash, message, length);
    saltpan_sha512_final(out, &hash);
}

/* The secret scalar s, then the prefix. */
SALTPAN_SECTION(ed25519_expand)
static SALTPAN_NOINLINE void saltpan_ed25519_expand(uint8_t *out, const uint8_t *seed)
{
    saltpan_sha512(out, seed, 32);
    saltpan_clamp(out);
}

SALTPAN_SECTION(ed25519_public)
SALTPAN_NOINLINE void saltpan_ed25519_public(uint8_t out[32], const uint8_t seed[32])
{
    uint8_t s[64];
    saltpan_ed25519_expand(s, seed);
    saltpan_ge25519_base(out, s, SALTPAN_AS_EDWARDS);
    saltpan_wipe(s, 64);
}

/* The seed, then its public key. */
SALTPAN_SECTION(ed25519_secret_key)
static SALTPAN_NOINLINE void saltpan_ed25519_secret_key(uint8_t *out, const uint8_t *seed)
{
    saltpan_move(out, seed, 32);
    saltpan_ed25519_public(out + 32, out);
}

SALTPAN_SECTION(ed25519_keypair)
void saltpan_ed25519_keypair(uint8_t public_key[32], uint8_t secret_key[64], const uint8_t seed[32])
{
    saltpan_ed25519_secret_key(secret_key, seed);
    saltpan_move(public_key, secret_key + 32, 32);
}

SALTPAN_SECTION(ed25519_sign)
SALTPAN_NOINLINE void saltpan_ed25519_sign(uint8_t out[64], const uint8_t *message, size_t length,
                                           const uint8_t secret_key[64])
{
    /* Each hash is written over what is no longer needed, and the 32 bytes after it. */
    uint8_t values[160];
    uint8_t *s = values, *prefix = values + 32, *r = prefix, *R = values + 64, *k = values + 96;
    saltpan_ed25519_expand(s, secret_key);
    saltpan_ed25519_hash(r, message, length, prefix, NULL);
    saltpan_sc25519_reduce(r, r);
    saltpan_ge25519_base(R, r, SALTPAN_AS_EDWARDS);
    saltpan_ed25519_hash(k, message, length, R, secret_key + 32);
    saltpan_sc25519_reduce(k, k);
    saltpan_sc25519_muladd(R + 32, k, s, r);
    saltpan_move(out, R, 64);
    saltpan_wipe(values, sizeof values);
}

SALTPAN_SECTION(ed25519_sign_seed)
void saltpan_ed25519_sign_seed(uint8_t out[64], const uint8_t *message, size_t length,
                               const uint8_t seed[32])
{
    uint8_t secret_key[64];
    saltpan_ed25519_secret_key(secret_key, seed);
    saltpan_ed25519_sign(out, message, length, secret_key);
    saltpan_wipe(secret_key, 64);
}

/* The four rules. Uses up the hash. */
SALTPAN_SECTION(ed25519_check_vartime)
static SALTPAN_NOINLINE int saltpan_ed25519_check_vartime(uint8_t *hash, const uint8_t *signature,
                                                          const uint8_t *public_key)
{
    if (!saltpan_sc25519_is_reduced(signature + 32)) {
        return -1;
    }
    saltpan_sc25519_reduce(hash, hash);
    return saltpan_ge25519_verify_vartime(signature, hash, public_key);
}

SALTPAN_SECTION(ed25519_verify)
SALTPAN_NOINLINE int saltpan_ed25519_verify(const uint8_t signature[64], const uint8_t *message,
                                            size_t length, const uint8_t public_key[32])
{
    uint8_t hash[64];
    saltpan_ed25519_hash(hash, message, length, signature, public_key);
    return saltpan_ed25519_check_vartime(hash, signature, public_key);
}

SALTPAN_SECTION(ed25519_verify_init)
void saltpan_ed25519_verify_init(saltpan_ed25519_verify_context *context,
                                 const uint8_t signature[64], const uint8_t public_key[32])
{
    saltpan_move(context->signature, signature, 64);
    saltpan_move(context->public_key, public_key, 32);
    saltpan_ed25519_start(&context->hash, signature, public_key);
}

SALTPAN_SECTION(ed25519_verify_update)
void saltpan_ed25519_verify_update(saltpan_ed25519_verify_context *context, const uint8_t *message,
                                   size_t length)
{
    saltpan_sha512_update(&context->hash, message, length);
}

/* A wiped context holds a key of small order, so a second call rejects. */
SALTPAN_SECTION(ed25519_verify_final)
int saltpan_ed25519_verify_final(saltpan_ed25519_verify_context *context)
{
    uint8_t hash[64];
    saltpan_sha512_final(hash, &context->hash);
    int status = saltpan_ed25519_check_vartime(hash, context->signature, context->public_key);
    saltpan_wipe(context, sizeof *context);
    return status;
}

SALTPAN_SECTION(sign)
void saltpan_sign(uint8_t *out, const uint8_t *message, size_t length, const uint8_t secret_key[64])
{
    /* The key is used up before anything is written, in case it is in the output's buffer. */
    uint8_t signature[64];
    saltpan_ed25519_sign(signature, message, length, secret_key);
    saltpan_move(out + 64, message, length);
    saltpan_move(out, signature, 64);
    saltpan_wipe(signature, 64);
}

SALTPAN_SECTION(sign_open)
int saltpan_sign_open(uint8_t *out, const uint8_t *signed_message, size_t length,
                      const uint8_t public_key[32])
{
    if (length < 64) {
        return -1;
    }
    length -= 64;
    if (saltpan_ed25519_verify(signed_message, signed_message + 64, length, public_key)) {
        saltpan_wipe(out, length);
        return -1;
    }
    saltpan_move(out, signed_message + 64, length);
    return 0;
}
