/* Box: a secretbox under HSalsa20 of the X25519 secret. */
#include "saltpan.h"

#include "bytes.h"

SALTPAN_SECTION(box_keypair)
void saltpan_box_keypair(uint8_t public_key[32], uint8_t secret_key[32], const uint8_t random[32])
{
    saltpan_move(secret_key, random, 32);
    saltpan_x25519_base(public_key, secret_key);
}

SALTPAN_SECTION(box_shared_key)
SALTPAN_NOINLINE int saltpan_box_shared_key(uint8_t out[32], const uint8_t public_key[32],
                                            const uint8_t secret_key[32])
{
    /* Only the public key decides whether this rejects. */
    if (saltpan_x25519(out, secret_key, public_key)) {
        return -1;
    }
    uint8_t zero[16];
    saltpan_wipe(zero, 16);
    saltpan_hsalsa20(out, zero, out);
    return 0;
}

SALTPAN_SECTION(box)
int saltpan_box(uint8_t *out, const uint8_t *message, size_t length, const uint8_t nonce[24],
                const uint8_t public_key[32], const uint8_t secret_key[32])
{
    uint8_t key[32];
    if (saltpan_box_shared_key(key, public_key, secret_key)) {
        saltpan_wipe(out, length + 16);
        return -1;
    }
    saltpan_secretbox(out, message, length, nonce, key);
    saltpan_wipe(key, 32);
    return 0;
}

SALTPAN_SECTION(box_open)
int saltpan_box_open(uint8_t *out, const uint8_t *boxed, size_t length, const uint8_t nonce[24],
                     const uint8_t public_key[32], const uint8_t secret_key[32])
{
    uint8_t key[32];
    if (length < 16) {
        return -1;
    }
    if (saltpan_box_shared_key(key, public_key, secret_key)) {
        saltpan_wipe(out, length - 16);
        return -1;
    }
    int status = saltpan_secretbox_open(out, boxed, length, nonce, key);
    saltpan_wipe(key, 32);
    return status;
}
