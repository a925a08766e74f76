/*
 * The names of NaCl and libsodium, for code that was written against those. Include this, or put
 * the folder `nacl` on the include path, where "sodium.h", "crypto_box.h" and others lead here.
 *
 * The differences:
 * - A function that rejects zeroes its output, even where that is also its input.
 * - A length that size_t cannot hold gives -1.
 * - What needs randomness calls `randombytes`, which you supply from a true random source.
 */
#ifndef SALTPAN_NACL_H
#define SALTPAN_NACL_H

#include "saltpan.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef unsigned long long saltpan_nacl_length;

/* Leaves the calling function if the length is below `least`, or too long with `more` added. */
#define SALTPAN_NACL_REQUIRE(length, least, more)                                                  \
    do {                                                                                           \
        if ((length) - (least) > (size_t)-1 - (least) - (more)) {                                  \
            return -1;                                                                             \
        }                                                                                          \
    } while (0)

/* ---- Helpers ---- */

void randombytes(unsigned char *out, unsigned long long length);

static inline void randombytes_buf(void *out, size_t length)
{
    randombytes((unsigned char *)out, length);
}

static inline void saltpan_nacl_keygen(uint8_t *k)
{
    randombytes(k, 32);
}

static inline int sodium_init(void)
{
    return 0;
}

static inline int sodium_memcmp(const void *a, const void *b, size_t length)
{
    return saltpan_compare((const uint8_t *)a, (const uint8_t *)b, length);
}

#define sodium_memzero saltpan_wipe
#define crypto_verify_16(a, b) saltpan_compare(a, b, 16)
#define crypto_verify_32(a, b) saltpan_compare(a, b, 32)
#define crypto_verify_64(a, b) saltpan_compare(a, b, 64)

/* Compares a tag that was computed here, and wipes it. */
static inline int saltpan_nacl_check(uint8_t *right, const uint8_t *given, size_t length)
{
    int status = saltpan_compare(right, given, length);
    saltpan_wipe(right, length);
    return status;
}

/* ---- crypto_hash ---- */

#define crypto_hash_BYTES 64U
#define crypto_hash_sha512_BYTES 64U
#define crypto_hash_sha512 crypto_hash

typedef saltpan_sha512_context crypto_hash_sha512_state;

static inline int crypto_hash(uint8_t *out, const uint8_t *m, saltpan_nacl_length length)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    saltpan_sha512(out, m, (size_t)length);
    return 0;
}

static inline int crypto_hash_sha512_init(crypto_hash_sha512_state *state)
{
    saltpan_sha512_init(state);
    return 0;
}

static inline int crypto_hash_sha512_update(crypto_hash_sha512_state *state, const uint8_t *m,
                                            saltpan_nacl_length length)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    saltpan_sha512_update(state, m, (size_t)length);
    return 0;
}

static inline int crypto_hash_sha512_final(crypto_hash_sha512_state *state, uint8_t *out)
{
    saltpan_sha512_final(out, state);
    return 0;
}

/* ---- crypto_auth: HMAC-SHA-512, cut to 32 bytes ---- */

#define crypto_auth_BYTES 32U
#define crypto_auth_KEYBYTES 32U
#define crypto_auth_keygen saltpan_nacl_keygen
#define crypto_auth_hmacsha512256 crypto_auth
#define crypto_auth_hmacsha512256_verify crypto_auth_verify

static inline void saltpan_nacl_keyed_hash(uint8_t *out, const uint8_t *m, size_t length,
                                           const uint8_t *k, uint8_t pad)
{
    saltpan_sha512_context hash;
    uint8_t block[128];
    for (uint8_t i = 0; i < 128; i++) {
        block[i] = (uint8_t)((i < 32 ? k[i] : 0) ^ pad);
    }
    saltpan_sha512_init(&hash);
    saltpan_sha512_update(&hash, block, 128);
    saltpan_wipe(block, 32);
    saltpan_sha512_update(&hash, m, length);
    saltpan_sha512_final(out, &hash);
}

static inline int crypto_auth(uint8_t *out, const uint8_t *m, saltpan_nacl_length length,
                              const uint8_t *k)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    uint8_t hash[64];
    saltpan_nacl_keyed_hash(hash, m, (size_t)length, k, 0x36);
    saltpan_nacl_keyed_hash(hash, hash, 64, k, 0x5c);
    for (uint8_t i = 0; i < 32; i++) {
        out[i] = hash[i];
    }
    saltpan_wipe(hash, 64);
    return 0;
}

static inline int crypto_auth_verify(const uint8_t *tag, const uint8_t *m,
                                     saltpan_nacl_length length, const uint8_t *k)
{
    uint8_t right[32];
    return crypto_auth(right, m, length, k) ? -1 : saltpan_nacl_check(right, tag, 32);
}

/* ---- crypto_onetimeauth ---- */

#define crypto_onetimeauth_BYTES 16U
#define crypto_onetimeauth_KEYBYTES 32U
#define crypto_onetimeauth_keygen saltpan_nacl_keygen
#define crypto_onetimeauth_poly1305 crypto_onetimeauth
#define crypto_onetimeauth_poly1305_verify crypto_onetimeauth_verify

typedef saltpan_poly1305_context crypto_onetimeauth_state;

static inline int crypto_onetimeauth(uint8_t *out, const uint8_t *m, saltpan_nacl_length length,
                                     const uint8_t *k)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    saltpan_poly1305(out, m, (size_t)length, k);
    return 0;
}

static inline int crypto_onetimeauth_verify(const uint8_t *tag, const uint8_t *m,
                                            saltpan_nacl_length length, const uint8_t *k)
{
    uint8_t right[16];
    return crypto_onetimeauth(right, m, length, k) ? -1 : saltpan_nacl_check(right, tag, 16);
}

static inline int crypto_onetimeauth_init(crypto_onetimeauth_state *state, const uint8_t *k)
{
    saltpan_poly1305_init(state, k);
    return 0;
}

static inline int crypto_onetimeauth_update(crypto_onetimeauth_state *state, const uint8_t *m,
                                            saltpan_nacl_length length)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    saltpan_poly1305_update(state, m, (size_t)length);
    return 0;
}

static inline int crypto_onetimeauth_final(crypto_onetimeauth_state *state, uint8_t *out)
{
    saltpan_poly1305_final(out, state);
    return 0;
}

/* ---- crypto_stream ---- */

#define crypto_stream_KEYBYTES 32U
#define crypto_stream_NONCEBYTES 24U
#define crypto_stream_keygen saltpan_nacl_keygen
#define crypto_stream_xsalsa20_KEYBYTES 32U
#define crypto_stream_xsalsa20_NONCEBYTES 24U
#define crypto_stream_xsalsa20 crypto_stream
#define crypto_stream_xsalsa20_xor crypto_stream_xor
#define crypto_stream_salsa20_KEYBYTES 32U
#define crypto_stream_salsa20_NONCEBYTES 8U
#define crypto_core_hsalsa20_INPUTBYTES 16U
#define crypto_core_hsalsa20_KEYBYTES 32U
#define crypto_core_hsalsa20_OUTPUTBYTES 32U

static inline int crypto_stream(uint8_t *c, saltpan_nacl_length length, const uint8_t *n,
                                const uint8_t *k)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    saltpan_xsalsa20_stream(c, (size_t)length, n, k);
    return 0;
}

static inline int crypto_stream_xsalsa20_xor_ic(uint8_t *c, const uint8_t *m,
                                                saltpan_nacl_length length, const uint8_t *n,
                                                uint64_t block, const uint8_t *k)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    saltpan_xsalsa20_xor_from(c, m, (size_t)length, n, block, k);
    return 0;
}

static inline int crypto_stream_xor(uint8_t *c, const uint8_t *m, saltpan_nacl_length length,
                                    const uint8_t *n, const uint8_t *k)
{
    return crypto_stream_xsalsa20_xor_ic(c, m, length, n, 0, k);
}

static inline int crypto_stream_salsa20(uint8_t *c, saltpan_nacl_length length, const uint8_t *n,
                                        const uint8_t *k)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    saltpan_salsa20_stream(c, (size_t)length, n, k);
    return 0;
}

static inline int crypto_stream_salsa20_xor_ic(uint8_t *c, const uint8_t *m,
                                               saltpan_nacl_length length, const uint8_t *n,
                                               uint64_t block, const uint8_t *k)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    saltpan_salsa20_xor_from(c, m, (size_t)length, n, block, k);
    return 0;
}

static inline int crypto_stream_salsa20_xor(uint8_t *c, const uint8_t *m,
                                            saltpan_nacl_length length, const uint8_t *n,
                                            const uint8_t *k)
{
    return crypto_stream_salsa20_xor_ic(c, m, length, n, 0, k);
}

/* Any `constant` but NULL or Salsa20's own gives -1. */
static inline int crypto_core_hsalsa20(uint8_t *out, const uint8_t *in, const uint8_t *k,
                                       const uint8_t *constant)
{
    if (constant && sodium_memcmp(constant, "expand 32-byte k", 16)) {
        return -1;
    }
    saltpan_hsalsa20(out, in, k);
    return 0;
}

/* ---- crypto_secretbox ---- */

#define crypto_secretbox_KEYBYTES 32U
#define crypto_secretbox_NONCEBYTES 24U
#define crypto_secretbox_MACBYTES 16U
#define crypto_secretbox_ZEROBYTES 32U
#define crypto_secretbox_BOXZEROBYTES 16U
#define crypto_secretbox_keygen saltpan_nacl_keygen
#define crypto_secretbox_xsalsa20poly1305 crypto_secretbox
#define crypto_secretbox_xsalsa20poly1305_open crypto_secretbox_open

static inline int crypto_secretbox_detached(uint8_t *c, uint8_t *tag, const uint8_t *m,
                                            saltpan_nacl_length length, const uint8_t *n,
                                            const uint8_t *k)
{
    SALTPAN_NACL_REQUIRE(length, 0, 16);
    saltpan_secretbox_detached(c, tag, m, (size_t)length, n, k);
    return 0;
}

/* With an `m` of NULL, it only checks the tag. */
static inline int crypto_secretbox_open_detached(uint8_t *m, const uint8_t *c, const uint8_t *tag,
                                                 saltpan_nacl_length length, const uint8_t *n,
                                                 const uint8_t *k)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    if (m) {
        return saltpan_secretbox_open_detached(m, c, tag, (size_t)length, n, k);
    }
    uint8_t one_time_key[32];
    saltpan_xsalsa20_stream(one_time_key, 32, n, k);
    int status = crypto_onetimeauth_verify(tag, c, length, one_time_key);
    saltpan_wipe(one_time_key, 32);
    return status;
}

static inline int crypto_secretbox_easy(uint8_t *c, const uint8_t *m, saltpan_nacl_length length,
                                        const uint8_t *n, const uint8_t *k)
{
    return crypto_secretbox_detached(c + 16, c, m, length, n, k);
}

static inline int crypto_secretbox_open_easy(uint8_t *m, const uint8_t *c,
                                             saltpan_nacl_length length, const uint8_t *n,
                                             const uint8_t *k)
{
    SALTPAN_NACL_REQUIRE(length, 16, 0);
    return crypto_secretbox_open_detached(m, c + 16, c, length - 16, n, k);
}

/* NaCl's form: the message starts with 32 zeros and the box with 16, and `length` counts them. */
static inline int crypto_secretbox(uint8_t *c, const uint8_t *m, saltpan_nacl_length length,
                                   const uint8_t *n, const uint8_t *k)
{
    SALTPAN_NACL_REQUIRE(length, 32, 0);
    saltpan_secretbox(c + 16, m + 32, (size_t)length - 32, n, k);
    saltpan_wipe(c, 16);
    return 0;
}

static inline int crypto_secretbox_open(uint8_t *m, const uint8_t *c, saltpan_nacl_length length,
                                        const uint8_t *n, const uint8_t *k)
{
    SALTPAN_NACL_REQUIRE(length, 32, 0);
    int status = saltpan_secretbox_open(m + 32, c + 16, (size_t)length - 16, n, k);
    saltpan_wipe(m, 32);
    return status;
}

/* ---- crypto_scalarmult ---- */

#define crypto_scalarmult_BYTES 32U
#define crypto_scalarmult_SCALARBYTES 32U
#define crypto_scalarmult saltpan_x25519
#define crypto_scalarmult_curve25519_BYTES 32U
#define crypto_scalarmult_curve25519_SCALARBYTES 32U
#define crypto_scalarmult_curve25519 crypto_scalarmult
#define crypto_scalarmult_curve25519_base crypto_scalarmult_base

static inline int crypto_scalarmult_base(uint8_t *out, const uint8_t *scalar)
{
    saltpan_x25519_base(out, scalar);
    return 0;
}

/* ---- crypto_box ---- */

#define crypto_box_PUBLICKEYBYTES 32U
#define crypto_box_SECRETKEYBYTES 32U
#define crypto_box_SEEDBYTES 32U
#define crypto_box_BEFORENMBYTES 32U
#define crypto_box_NONCEBYTES 24U
#define crypto_box_MACBYTES 16U
#define crypto_box_ZEROBYTES 32U
#define crypto_box_BOXZEROBYTES 16U
#define crypto_box_curve25519xsalsa20poly1305 crypto_box
#define crypto_box_curve25519xsalsa20poly1305_open crypto_box_open
#define crypto_box_curve25519xsalsa20poly1305_keypair crypto_box_keypair
#define crypto_box_beforenm saltpan_box_shared_key
#define crypto_box_afternm crypto_secretbox
#define crypto_box_open_afternm crypto_secretbox_open
#define crypto_box_easy_afternm crypto_secretbox_easy
#define crypto_box_open_easy_afternm crypto_secretbox_open_easy
#define crypto_box_detached_afternm crypto_secretbox_detached
#define crypto_box_open_detached_afternm crypto_secretbox_open_detached

static inline int crypto_box_keypair(uint8_t *pk, uint8_t *sk)
{
    randombytes(sk, 32);
    return crypto_scalarmult_base(pk, sk);
}

static inline int crypto_box_seed_keypair(uint8_t *pk, uint8_t *sk, const uint8_t *seed)
{
    uint8_t hash[64];
    saltpan_sha512(hash, seed, 32);
    saltpan_box_keypair(pk, sk, hash);
    saltpan_wipe(hash, 64);
    return 0;
}

/* The body of a function that makes `call` with the shared key `k`, and then wipes that. */
#define SALTPAN_NACL_WITH_SHARED_KEY(out, call)                                                    \
    SALTPAN_NACL_REQUIRE(length, 0, 0);                                                            \
    uint8_t k[32];                                                                                 \
    if (saltpan_box_shared_key(k, pk, sk)) {                                                       \
        saltpan_wipe(out, out ? (size_t)length : 0);                                               \
        return -1;                                                                                 \
    }                                                                                              \
    int status = call;                                                                             \
    saltpan_wipe(k, 32);                                                                           \
    return status

static inline int crypto_box(uint8_t *c, const uint8_t *m, saltpan_nacl_length length,
                             const uint8_t *n, const uint8_t *pk, const uint8_t *sk)
{
    SALTPAN_NACL_WITH_SHARED_KEY(c, crypto_secretbox(c, m, length, n, k));
}

static inline int crypto_box_open(uint8_t *m, const uint8_t *c, saltpan_nacl_length length,
                                  const uint8_t *n, const uint8_t *pk, const uint8_t *sk)
{
    SALTPAN_NACL_WITH_SHARED_KEY(m, crypto_secretbox_open(m, c, length, n, k));
}

static inline int crypto_box_detached(uint8_t *c, uint8_t *tag, const uint8_t *m,
                                      saltpan_nacl_length length, const uint8_t *n,
                                      const uint8_t *pk, const uint8_t *sk)
{
    SALTPAN_NACL_WITH_SHARED_KEY(c, crypto_secretbox_detached(c, tag, m, length, n, k));
}

static inline int crypto_box_open_detached(uint8_t *m, const uint8_t *c, const uint8_t *tag,
                                           saltpan_nacl_length length, const uint8_t *n,
                                           const uint8_t *pk, const uint8_t *sk)
{
    SALTPAN_NACL_WITH_SHARED_KEY(m, crypto_secretbox_open_detached(m, c, tag, length, n, k));
}

static inline int crypto_box_easy(uint8_t *c, const uint8_t *m, saltpan_nacl_length length,
                                  const uint8_t *n, const uint8_t *pk, const uint8_t *sk)
{
    SALTPAN_NACL_REQUIRE(length, 0, 16);
    return saltpan_box(c, m, (size_t)length, n, pk, sk);
}

static inline int crypto_box_open_easy(uint8_t *m, const uint8_t *c, saltpan_nacl_length length,
                                       const uint8_t *n, const uint8_t *pk, const uint8_t *sk)
{
    SALTPAN_NACL_REQUIRE(length, 16, 0);
    return crypto_box_open_detached(m, c + 16, c, length - 16, n, pk, sk);
}

/* ---- crypto_sign ---- */

#define crypto_sign_BYTES 64U
#define crypto_sign_PUBLICKEYBYTES 32U
#define crypto_sign_SECRETKEYBYTES 64U
#define crypto_sign_SEEDBYTES 32U
#define crypto_sign_ed25519_BYTES 64U
#define crypto_sign_ed25519_PUBLICKEYBYTES 32U
#define crypto_sign_ed25519_SECRETKEYBYTES 64U
#define crypto_sign_ed25519_SEEDBYTES 32U
#define crypto_sign_ed25519 crypto_sign
#define crypto_sign_ed25519_open crypto_sign_open
#define crypto_sign_ed25519_detached crypto_sign_detached
#define crypto_sign_ed25519_verify_detached crypto_sign_verify_detached
#define crypto_sign_ed25519_keypair crypto_sign_keypair
#define crypto_sign_ed25519_seed_keypair crypto_sign_seed_keypair

static inline int crypto_sign_seed_keypair(uint8_t *pk, uint8_t *sk, const uint8_t *seed)
{
    saltpan_ed25519_keypair(pk, sk, seed);
    return 0;
}

static inline int crypto_sign_keypair(uint8_t *pk, uint8_t *sk)
{
    randombytes(sk, 32);
    return crypto_sign_seed_keypair(pk, sk, sk);
}

static inline int crypto_sign_ed25519_sk_to_seed(uint8_t *seed, const uint8_t *sk)
{
    for (uint8_t i = 0; i < 32; i++) {
        seed[i] = sk[i];
    }
    return 0;
}

static inline int crypto_sign_ed25519_sk_to_pk(uint8_t *pk, const uint8_t *sk)
{
    return crypto_sign_ed25519_sk_to_seed(pk, sk + 32);
}

/* Reports a length, unless the pointer is NULL, and passes on the status. */
static inline int saltpan_nacl_report(int status, saltpan_nacl_length *written,
                                      saltpan_nacl_length length)
{
    if (written) {
        *written = status ? 0 : length;
    }
    return status;
}

/* saltpan.h's warning about the secret key's second half holds for both ways of signing. */
static inline int crypto_sign_detached(uint8_t *signature, saltpan_nacl_length *written,
                                       const uint8_t *m, saltpan_nacl_length length,
                                       const uint8_t *sk)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    saltpan_ed25519_sign(signature, m, (size_t)length, sk);
    return saltpan_nacl_report(0, written, 64);
}

static inline int crypto_sign(uint8_t *sm, saltpan_nacl_length *written, const uint8_t *m,
                              saltpan_nacl_length length, const uint8_t *sk)
{
    SALTPAN_NACL_REQUIRE(length, 0, 64);
    saltpan_sign(sm, m, (size_t)length, sk);
    return saltpan_nacl_report(0, written, length + 64);
}

static inline int crypto_sign_verify_detached(const uint8_t *signature, const uint8_t *m,
                                              saltpan_nacl_length length, const uint8_t *pk)
{
    SALTPAN_NACL_REQUIRE(length, 0, 0);
    return saltpan_ed25519_verify(signature, m, (size_t)length, pk);
}

/* With an `m` of NULL, it only verifies. */
static inline int crypto_sign_open(uint8_t *m, saltpan_nacl_length *written, const uint8_t *sm,
                                   saltpan_nacl_length length, const uint8_t *pk)
{
    saltpan_nacl_report(-1, written, 0);
    SALTPAN_NACL_REQUIRE(length, 64, 0);
    int status = m ? saltpan_sign_open(m, sm, (size_t)length, pk)
                   : crypto_sign_verify_detached(sm, sm + 64, length - 64, pk);
    return saltpan_nacl_report(status, written, length - 64);
}

#undef SALTPAN_NACL_REQUIRE
#undef SALTPAN_NACL_WITH_SHARED_KEY

#ifdef __cplusplus
}
#endif

#endif
