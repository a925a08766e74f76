#include "bytes.h"

SALTPAN_SECTION(move)
SALTPAN_NOINLINE void saltpan_move(void *out, const void *in, size_t length)
{
    uint8_t *to = (uint8_t *)out;
    /* Volatile, or compilers make this a call of memmove. */
    const volatile uint8_t *from = (const volatile uint8_t *)in;
    if ((uintptr_t)to < (uintptr_t)from) {
        while (length--) {
            *to++ = *from++;
        }
    } else {
        while (length--) {
            to[length] = from[length];
        }
    }
}

SALTPAN_SECTION(count)
SALTPAN_NOINLINE void saltpan_count(uint8_t *counter, uint8_t size, unsigned amount)
{
    while (amount && size--) {
        amount += *counter;
        *counter++ = (uint8_t)amount;
        amount >>= 8;
    }
}
