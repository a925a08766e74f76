#include "constant_time.h"

SALTPAN_SECTION(reject_zero)
int saltpan_reject_zero(const uint8_t *bytes, size_t length)
{
    saltpan_limb any = 0;
    while (length--) {
        any |= *bytes++;
    }
    /* any < 256, so any - 1 has bit 8 set only when it wraps round from zero. */
    return -(int)saltpan_opaque(((saltpan_opaque(any) - 1u) >> 8) & 1u);
}

SALTPAN_SECTION(wipe)
void saltpan_wipe(void *memory, size_t length)
{
    volatile uint8_t *byte = (volatile uint8_t *)memory;
    while (length--) {
        *byte++ = 0;
    }
}

SALTPAN_SECTION(wipe_stack)
SALTPAN_NOINLINE void saltpan_wipe_stack(void)
{
    volatile unsigned area[SALTPAN_WIPE_BYTES / sizeof(unsigned)];
    for (size_t i = 0; i < sizeof area / sizeof area[0]; i++) {
        area[i] = 0;
    }
}
