/* Once is_set is inlined, the mask is known to be all or nothing, and a branch is cheaper. */
#include "swap.h"

KEPT void swap_if(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t swap)
{
    unsigned flag = is_set(swap);
#ifdef BARRIER
    __asm__("" : "+r"(flag));
#endif
    unsigned mask = -flag;
    for (int i = 0; i < 32; i++) {
        unsigned x = a[i], y = b[i];
        out[i] = (uint8_t)(x ^ ((x ^ y) & mask));
        out[32 + i] = (uint8_t)(y ^ ((x ^ y) & mask));
    }
}
