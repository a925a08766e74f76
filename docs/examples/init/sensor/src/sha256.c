#include <node/sha256.h>
#include <string.h>

#include "util/roots.h"

static uint32_t right(uint32_t x, int n)
{
    return x >> n | x << (32 - n);
}

static void compress(node_sha256 *hash)
{
    uint32_t w[64] = {0}, v[8];
    for (int i = 0; i < 64; i++) {
        w[i / 4] = w[i / 4] << 8 | hash->block[i];
    }
    for (int i = 16; i < 64; i++) {
        uint32_t x = w[i - 15], y = w[i - 2];
        w[i] = w[i - 16] + w[i - 7] + (right(x, 7) ^ right(x, 18) ^ x >> 3) +
               (right(y, 17) ^ right(y, 19) ^ y >> 10);
    }
    memcpy(v, hash->words, sizeof v);
    for (int i = 0; i < 64; i++) {
        uint32_t a = v[0], e = v[4];
        uint32_t t = v[7] + (right(e, 6) ^ right(e, 11) ^ right(e, 25)) +
                     ((e & v[5]) ^ (~e & v[6])) + cube_roots[i] + w[i];
        uint32_t majority = (a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]);
        memmove(v + 1, v, 7 * sizeof *v);
        v[4] += t;
        v[0] = t + (right(a, 2) ^ right(a, 13) ^ right(a, 22)) + majority;
    }
    for (int i = 0; i < 8; i++) {
        hash->words[i] += v[i];
    }
}

void node_sha256_init(node_sha256 *hash)
{
    memcpy(hash->words, square_roots, sizeof hash->words);
    hash->length = 0;
}

void node_sha256_update(node_sha256 *hash, const void *data, size_t size)
{
    for (const uint8_t *next = data; size; size--) {
        hash->block[hash->length++ % 64] = *next++;
        if (hash->length % 64 == 0) {
            compress(hash);
        }
    }
}

void node_sha256_final(node_sha256 *hash, uint8_t digest[32])
{
    uint64_t bits = 8 * hash->length;
    node_sha256_update(hash, "\x80", 1);
    while (hash->length % 64 != 56) {
        node_sha256_update(hash, "", 1);
    }
    for (int shift = 56; shift >= 0; shift -= 8) {
        uint8_t byte = (uint8_t)(bits >> shift);
        node_sha256_update(hash, &byte, 1);
    }
    for (int i = 0; i < 32; i++) {
        digest[i] = (uint8_t)(hash->words[i / 4] >> (24 - i % 4 * 8));
    }
}
