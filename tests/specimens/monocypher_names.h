/* The names and argument orders of Monocypher 4, on our library. */
#include "saltpan.h"

static inline void crypto_x25519(uint8_t *out, const uint8_t *secret, const uint8_t *peer)
{
    (void)!saltpan_x25519(out, secret, peer);
}

static inline void crypto_x25519_public_key(uint8_t *out, const uint8_t *secret)
{
    saltpan_x25519_base(out, secret);
}

static inline void crypto_sha512(uint8_t *out, const uint8_t *text, size_t n)
{
    saltpan_sha512(out, text, n);
}

static inline void crypto_poly1305(uint8_t *out, const uint8_t *text, size_t n, const uint8_t *key)
{
    saltpan_poly1305(out, text, n, key);
}

static inline void crypto_ed25519_key_pair(uint8_t *secret, uint8_t *key, uint8_t *seed)
{
    saltpan_ed25519_keypair(key, secret, seed);
    saltpan_wipe(seed, 32);
}

static inline void crypto_ed25519_sign(uint8_t *out, const uint8_t *secret, const uint8_t *text,
                                       size_t n)
{
    saltpan_ed25519_sign(out, text, n, secret);
}

static inline int crypto_ed25519_check(const uint8_t *signature, const uint8_t *key,
                                       const uint8_t *text, size_t n)
{
    return saltpan_ed25519_verify(signature, text, n, key);
}
