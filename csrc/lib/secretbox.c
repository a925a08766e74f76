/* Secretbox. The first 32 bytes of the XSalsa20 stream are the Poly1305 key. */
#include "saltpan.h"

#include "constant_time.h"
#include "salsa20.h"

typedef struct {
    uint8_t mac[32]; /* the Poly1305 key, and later the tag */
    saltpan_cipher cipher;
} saltpan_secretbox_state;

static SALTPAN_INLINE void saltpan_secretbox_start(saltpan_secretbox_state *state,
                                                   const uint8_t *nonce, const uint8_t *key)
{
    saltpan_cipher_start_extended(&state->cipher, nonce, key);
    saltpan_cipher_xor(&state->cipher, state->mac, NULL, 32);
}

SALTPAN_SECTION(secretbox_detached)
SALTPAN_NOINLINE void saltpan_secretbox_detached(uint8_t *out, uint8_t tag[16],
                                                 const uint8_t *message, size_t length,
                                                 const uint8_t nonce[24], const uint8_t key[32])
{
    saltpan_secretbox_state state;
    saltpan_secretbox_start(&state, nonce, key);
    saltpan_cipher_xor(&state.cipher, out, message, length);
    saltpan_poly1305(tag, out, length, state.mac);
    saltpan_clean_up(&state, sizeof state);
}

SALTPAN_SECTION(secretbox_open_detached)
SALTPAN_NOINLINE int saltpan_secretbox_open_detached(uint8_t *out, const uint8_t *ciphertext,
                                                     const uint8_t tag[16], size_t length,
                                                     const uint8_t nonce[24], const uint8_t key[32])
{
    saltpan_secretbox_state state;
    saltpan_secretbox_start(&state, nonce, key);
    saltpan_poly1305(state.mac, ciphertext, length, state.mac);
    int status = saltpan_compare(state.mac, tag, 16);
    if (status) {
        saltpan_wipe(out, length);
    } else {
        saltpan_cipher_xor(&state.cipher, out, ciphertext, length);
    }
    saltpan_clean_up(&state, sizeof state);
    return status;
}

SALTPAN_SECTION(secretbox)
SALTPAN_NOINLINE void saltpan_secretbox(uint8_t *out, const uint8_t *message, size_t length,
                                        const uint8_t nonce[24], const uint8_t key[32])
{
    saltpan_secretbox_detached(out + 16, out, message, length, nonce, key);
}

SALTPAN_SECTION(secretbox_open)
SALTPAN_NOINLINE int saltpan_secretbox_open(uint8_t *out, const uint8_t *boxed, size_t length,
                                            const uint8_t nonce[24], const uint8_t key[32])
{
    if (length < 16) {
        return -1;
    }
    return saltpan_secretbox_open_detached(out, boxed + 16, boxed, length - 16, nonce, key);
}
