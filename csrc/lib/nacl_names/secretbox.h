/* crypto_secretbox. Only saltpan_nacl.h includes this. */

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
