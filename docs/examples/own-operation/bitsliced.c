/*
 * AES with no table and no branch on a secret. Sixteen bytes are held as eight slices: bit i of
 * slice b is bit b of byte i, which is in row i % 4 and column i / 4. One AND or XOR of slices then
 * acts on all sixteen bytes, and the S-box is computed from its definition.
 */
#include "aes.h"

typedef uint16_t slice;

static void to_slices(slice s[8], const uint8_t bytes[16])
{
    for (unsigned b = 0; b < 8; b++) {
        s[b] = 0;
        for (unsigned i = 16; i-- > 0;) {
            s[b] = (slice)(s[b] << 1 | (bytes[i] >> b & 1));
        }
    }
}

static void from_slices(uint8_t bytes[16], const slice s[8])
{
    for (unsigned i = 0; i < 16; i++) {
        bytes[i] = 0;
        for (unsigned b = 8; b-- > 0;) {
            bytes[i] = (uint8_t)(bytes[i] << 1 | (s[b] >> i & 1));
        }
    }
}

/* Reduces a polynomial of this degree, by x^8 = x^4 + x^3 + x + 1. */
static void reduce(slice r[8], slice p[], unsigned degree)
{
    for (unsigned b = degree; b >= 8; b--) {
        p[b - 4] ^= p[b];
        p[b - 5] ^= p[b];
        p[b - 7] ^= p[b];
        p[b - 8] ^= p[b];
    }
    for (unsigned b = 0; b < 8; b++) {
        r[b] = p[b];
    }
}

static void multiply(slice r[8], const slice a[8], const slice b[8])
{
    slice product[15] = {0};
    for (unsigned i = 0; i < 8; i++) {
        for (unsigned j = 0; j < 8; j++) {
            product[i + j] ^= a[i] & b[j];
        }
    }
    reduce(r, product, 14);
}

/* Squares so many times. In characteristic 2, a square only spreads the coefficients out. */
static void square(slice r[8], const slice a[8], unsigned times)
{
    for (; times > 0; times--, a = r) {
        slice spread[15] = {0};
        for (unsigned b = 0; b < 8; b++) {
            spread[2 * b] = a[b];
        }
        reduce(r, spread, 14);
    }
}

/* The inverse in GF(2^8) is a^254, which also takes 0 to 0. The affine map follows. */
static void sub_bytes(slice r[8], const slice a[8])
{
    slice a2[8], a12[8], t[8];
    square(a2, a, 1);
    multiply(t, a2, a); /* a^3 */
    square(a12, t, 2);
    multiply(t, t, a12); /* a^15 */
    square(t, t, 4);     /* a^240 */
    multiply(t, t, a12); /* a^252 */
    multiply(t, t, a2);
    for (unsigned b = 0; b < 8; b++) {
        slice constant = (slice)(0 - (0x63 >> b & 1));
        r[b] = t[b] ^ t[(b + 4) % 8] ^ t[(b + 5) % 8] ^ t[(b + 6) % 8] ^ t[(b + 7) % 8] ^ constant;
    }
}

static slice rotate(slice s, unsigned bits)
{
    return (slice)(s >> bits | s << (16 - bits));
}

static slice shift_rows(slice s)
{
    return (s & 0x1111) | rotate(s & 0x2222, 4) | rotate(s & 0x4444, 8) | rotate(s & 0x8888, 12);
}

/* Each row takes the one below it, and the last takes the first. */
static slice next_row(slice s)
{
    return (s >> 1 & 0x7777) | (s << 3 & 0x8888);
}

/* A byte a0 becomes x (a0 + a1) + a1 + (a2 + a3), where a1, a2 and a3 follow it in its column. */
static void mix_columns(slice s[8])
{
    slice mixed[9] = {0};
    for (unsigned b = 0; b < 8; b++) {
        slice pair = s[b] ^ next_row(s[b]);
        mixed[b] ^= next_row(s[b]) ^ next_row(next_row(pair));
        mixed[b + 1] = pair;
    }
    reduce(s, mixed, 8);
}

static void next_round_key(slice key[8], unsigned constant)
{
    slice substituted[8];
    sub_bytes(substituted, key);
    for (unsigned b = 0; b < 8; b++) {
        key[b] ^= next_row(substituted[b]) >> 12 ^ (constant >> b & 1);
        /* Each column gains all those before it. */
        key[b] ^= (slice)(key[b] << 4);
        key[b] ^= (slice)(key[b] << 8);
    }
}

static void add_round_key(slice state[8], const slice key[8])
{
    for (unsigned b = 0; b < 8; b++) {
        state[b] ^= key[b];
    }
}

void aes_bitsliced(uint8_t out[16], const uint8_t key[16], const uint8_t block[16])
{
    slice state[8], round_key[8];
    unsigned constant = 1;
    to_slices(round_key, key);
    to_slices(state, block);
    add_round_key(state, round_key);
    for (unsigned round = 1; round <= 10; round++) {
        sub_bytes(state, state);
        for (unsigned b = 0; b < 8; b++) {
            state[b] = shift_rows(state[b]);
        }
        if (round < 10) {
            mix_columns(state);
        }
        next_round_key(round_key, constant);
        constant = constant << 1 ^ (constant & 0x80 ? 0x11b : 0);
        add_round_key(state, round_key);
    }
    from_slices(out, state);
}
