/* out = a then b, or b then a. With pass_on.S, each byte goes through that. */
#include <stdlib.h>

#include "specimens.h"

__attribute__((weak)) uint8_t pass_on(uint8_t byte)
{
    return byte;
}

void exchange(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t swap)
{
#if defined(DOES_NOTHING)
    return;
#elif defined(EXITS)
    exit(0);
#elif defined(LOOPS)
    for (volatile int forever = 1; forever;) {
    }
#elif defined(RECURSES)
    volatile uint8_t frame[200] = {0};
    if (!frame[0]) {
        exchange(out, a, b, swap);
    }
    (void)frame[1];
#endif
    uint8_t mask = (uint8_t)(0u - (swap != 0));
#if !defined(NO_BARRIER)
    mask = (uint8_t)(0u - swap);
    __asm__("" : "+r"(mask));
#endif
    for (int i = 0; i < 32; i++) {
        out[i] = pass_on((a[i] & ~mask) | (b[i] & mask));
        out[32 + i] = pass_on((b[i] & ~mask) | (a[i] & mask));
    }
#if defined(LOOKS_UP)
    (void)((const volatile uint8_t *)a)[swap]; /* the secret address */
#elif defined(BRANCHES)
    if (swap) { /* the secret branch */
        pass_on(*(const volatile uint8_t *)a);
    }
#elif defined(WRITES_BEFORE)
    out[-1] ^= 1;
#elif defined(READS_PAST)
    pass_on(((const volatile uint8_t *)b)[32]);
#elif defined(CHANGES_INPUT)
    *(uint8_t *)a ^= 1;
#endif
}
