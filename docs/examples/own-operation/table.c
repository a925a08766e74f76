/* The usual small AES. Each use of the S-box reads an address that depends on the key. */
#include "aes.h"

static uint8_t sbox[256];

static uint8_t times_x(uint8_t a)
{
    return (uint8_t)(a << 1 ^ (0x1b & -(a >> 7)));
}

/* The S-box is the inverse in GF(2^8), then an affine map. The powers of x + 1 are the whole
 * group, so the inverse of the ith is the (255 - i)th. */
void aes_table_init(void)
{
    uint8_t powers[256];
    powers[0] = 1;
    for (unsigned i = 0; i < 255; i++) {
        powers[i + 1] = powers[i] ^ times_x(powers[i]);
    }
    sbox[0] = 0x63;
    for (unsigned i = 0; i < 255; i++) {
        unsigned inverse = powers[255 - i];
        unsigned sum = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
        sbox[powers[i]] = (uint8_t)(sum ^ sum >> 8 ^ 0x63);
    }
}

static void next_round_key(uint8_t key[16], uint8_t constant)
{
    for (unsigned row = 0; row < 4; row++) {
        key[row] ^= sbox[key[12 + (row + 1) % 4]];
    }
    key[0] ^= constant;
    for (unsigned i = 4; i < 16; i++) {
        key[i] ^= key[i - 4];
    }
}

static void mix_column(uint8_t a[4])
{
    uint8_t first = a[0], sum = a[0] ^ a[1] ^ a[2] ^ a[3];
    for (unsigned row = 0; row < 4; row++) {
        a[row] ^= sum ^ times_x(a[row] ^ (row < 3 ? a[row + 1] : first));
    }
}

void aes_table(uint8_t out[16], const uint8_t key[16], const uint8_t block[16])
{
    uint8_t state[16], shifted[16], round_key[16], constant = 1;
    for (unsigned i = 0; i < 16; i++) {
        round_key[i] = key[i];
        state[i] = block[i] ^ key[i];
    }
    for (unsigned round = 1; round <= 10; round++) {
        for (unsigned i = 0; i < 16; i++) {
            shifted[i] = sbox[state[5 * i % 16]];
        }
        for (unsigned column = 0; column < 4 && round < 10; column++) {
            mix_column(shifted + 4 * column);
        }
        next_round_key(round_key, constant);
        constant = times_x(constant);
        for (unsigned i = 0; i < 16; i++) {
            state[i] = shifted[i] ^ round_key[i];
        }
    }
    for (unsigned i = 0; i < 16; i++) {
        out[i] = state[i];
    }
}
