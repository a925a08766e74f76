/* crypto_auth, which is HMAC-SHA-512 cut to 32 bytes. Only saltpan_nacl.h includes this. */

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
