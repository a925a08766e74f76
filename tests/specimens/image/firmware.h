#include <stdint.h>

/* Writes a and then b, each of 32 bytes, or b and then a if `swap` is 1. */
void exchange(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t swap);
void set_up(void);

#define EXCHANGE_BY_MACRO(out, a, b, swap)                                                         \
    for (int i = 0; i < 64; i++) {                                                                 \
        out[i] = ((i / 32) ^ swap ? b : a)[i % 32];                                                \
    }

static inline void exchange_inline(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t swap)
{
    exchange(out, a, b, swap & 1);
}
