/* Addition modulo 2^256 - 38. */
#include "specimens.h"

#if defined(SECOND_CARRY_LOST)
#define FOLDS 1
#else
#define FOLDS 2
#endif

void field_add(uint8_t *out, const uint8_t *a, const uint8_t *b)
{
    unsigned carry = 0;
    for (int i = 0; i < 32; i++, carry >>= 8) {
        out[i] = (uint8_t)(carry += (unsigned)a[i] + b[i]);
    }
    for (int fold = 0; fold < FOLDS; fold++) {
        carry *= 38;
        for (int i = 0; i < 32; i++, carry >>= 8) {
            out[i] = (uint8_t)(carry += out[i]);
        }
    }
}
