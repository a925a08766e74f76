/* Toy operations, for the definitions in tests/cli/test_define.py. Each macro adds one fault. */
#include <stddef.h>
#include <stdint.h>

void mix(uint8_t *out, const uint8_t *key, const uint8_t *message, size_t length, uint32_t start)
{
    for (size_t i = 0; i < length; i++) {
        out[i] = (uint8_t)(message[i] ^ (key[i % 4] + start + i));
#ifdef BRANCH_ON_MESSAGE
        if (message[i] == 0x5a) {
            __asm__ volatile("nop");
        }
#endif
    }
    out[length] = (uint8_t)(start >> 16);
}

/* Accepts a big-endian scalar that is below 0xe0001234. */
int add(uint8_t *out, const uint8_t *scalar, const uint8_t *other)
{
#ifdef OFF_BY_ONE
    static const uint8_t bound[4] = {0xe0, 0x00, 0x12, 0x35};
#else
    static const uint8_t bound[4] = {0xe0, 0x00, 0x12, 0x34};
#endif
    unsigned borrow = 0;
    for (int i = 3; i >= 0; i--) {
        borrow = ((unsigned)scalar[i] - bound[i] - borrow) >> 8 & 1;
    }
    if (!borrow) {
        return -1;
    }
    for (int i = 0; i < 4; i++) {
        out[i] = (uint8_t)(scalar[i] + other[i]);
    }
    return 0;
}

/* A box is the message under an 8-byte key, then a tag. */
int unbox(uint8_t *out, const uint8_t *key, const uint8_t *boxed, size_t length)
{
    if (length < 8) {
        return -1;
    }
    length -= 8;
    uint8_t sum = 0, difference = 0;
    for (size_t i = 0; i < length; i++) {
        sum = (uint8_t)(sum + boxed[i]);
    }
    for (size_t i = 0; i < 8; i++) {
        difference |= boxed[length + i] ^ key[i] ^ sum;
#ifdef EARLY_EXIT
        if (difference) {
            return -1;
        }
#endif
    }
#ifndef PLAINTEXT_LEFT
    if (difference) {
        return -1;
    }
#endif
    /* Counting up, GCC would start from the zero in `difference`, which is marked as secret. */
    for (size_t i = length; i-- > 0;) {
        out[i] = (uint8_t)(boxed[i] + key[i % 8]);
    }
    return difference ? -1 : 0;
}

void expand(uint8_t *out, const uint8_t *seed, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        out[i] = (uint8_t)(seed[i % 2] + i);
    }
}
