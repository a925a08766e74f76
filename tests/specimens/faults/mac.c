/* Poly1305, a byte at a time. Numbers have 17 bytes, and 2^136 = 320 (mod p). */
#include "specimens.h"

#if defined(__AVR__)
#include <avr/pgmspace.h>
#if defined(NEAR_TABLE)
#define CLAMP(i) pgm_read_byte(&clamp[i])
#else
#define CLAMP(i) pgm_read_byte_far(pgm_get_far_address(clamp) + (i))
#endif
#else
#define PROGMEM
#define CLAMP(i) clamp[i]
#endif

static const uint8_t clamp[16] PROGMEM = {255, 255, 255, 15, 252, 255, 255, 15,
                                          252, 255, 255, 15, 252, 255, 255, 15};

typedef struct {
    uint8_t r[17], h[17], other[17];
    uint32_t wide[17];
} state;

static uint32_t load32(const uint8_t *p)
{
#if defined(WORD_LOADS)
    return *(const uint32_t *)p;
#elif defined(INT_SHIFTS)
    return (uint32_t)(p[0] | p[1] << 8) | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
#else
    return p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
#endif
}

static void add(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t length, unsigned carry)
{
    for (size_t i = 0; i < 17; i++, carry >>= 8) {
        out[i] = (uint8_t)(carry += (unsigned)a[i] + (i < length ? b[i] : 0u));
    }
}

static void multiply(state *s)
{
    for (int i = 0; i < 17; i++) {
        uint32_t low = 0, high = 0;
        for (int j = 0; j < 17; j++) {
            *(j <= i ? &low : &high) += (unsigned)s->h[j] * s->r[j <= i ? i - j : 17 + i - j];
        }
        s->wide[i] = low + (high << 8) + (high << 6);
    }
    uint32_t carry = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < 16; i++, carry >>= 8) {
            s->wide[i] = s->h[i] = (uint8_t)(carry += s->wide[i]);
        }
        carry += s->wide[16];
        s->wide[16] = s->h[16] = (uint8_t)(pass ? carry : carry & 3);
        carry = (carry >> 2) + (carry & ~(uint32_t)3);
    }
}

static void wipe(volatile uint8_t *bytes, size_t length)
{
    while (length--) {
        *bytes++ = 0;
    }
}

static __attribute__((noinline)) void compute(state *s, uint8_t *out, const uint8_t *message,
                                              size_t length, const uint8_t *key)
{
#if defined(OUTPUT_FIRST)
    wipe(out, 16);
#endif
#if !defined(UNINITIALISED)
    wipe((uint8_t *)s, sizeof *s);
#endif
    for (int i = 0; i < 16; i++) {
        s->r[i] = (uint8_t)(load32(key + (i & 12)) >> 8 * (i & 3)) & CLAMP(i);
    }
    for (size_t part; length; message += part, length -= part) {
        part = length < 16 ? length : 16;
        add(s->h, s->h, message, part, 0);
        wipe(s->other, 17);
        s->other[part] = 1;
        add(s->h, s->h, s->other, 17, 0);
        multiply(s);
#if !defined(STARVES)
        feed();
#endif
    }
#if !defined(NO_LAST_REDUCTION)
    add(s->other, s->h, key, 0, 5);
#if defined(BRANCHING_REDUCTION)
    if (s->other[16] >> 2)
#endif
        add(s->h, s->h, key, 0, 5u & (0u - (s->other[16] >> 2)));
#endif
    add(s->h, s->h, key + 16, 16, 0);
    for (int i = 0; i < 16; i++) {
        out[i] = s->h[i];
    }
}

static __attribute__((noinline)) void wipe_below(void)
{
    volatile uint8_t stack[192];
    for (size_t i = 0; i < sizeof stack; i++) {
        stack[i] = 0;
    }
}

void mac(uint8_t *out, const uint8_t *message, size_t length, const uint8_t *key)
{
    state s;
    compute(&s, out, message, length, key);
    wipe_below();
#if !defined(NOT_WIPED)
    wipe((uint8_t *)&s, sizeof s);
#endif
}
