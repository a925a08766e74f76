/* Every secret-dependent choice in the C goes through these helpers. Internal. */
#ifndef SALTPAN_CONSTANT_TIME_H
#define SALTPAN_CONSTANT_TIME_H

#include <stddef.h>

#include "kernels.h"

/* Returns `value`, about which the compiler then knows nothing: it cannot branch on its range. */
static SALTPAN_INLINE saltpan_limb saltpan_opaque(saltpan_limb value)
{
#if defined(__GNUC__)
    __asm__("" : "+r"(value));
    return value;
#else
    volatile saltpan_limb hidden = value;
    return hidden;
#endif
}

/* All ones if `bit` is 1, and zero if it is 0. */
static SALTPAN_INLINE saltpan_limb saltpan_mask(saltpan_limb bit)
{
    return saltpan_opaque((saltpan_limb)(0u - saltpan_opaque(bit)));
}

/* -1 if all the bytes are zero, and 0 otherwise. */
int saltpan_reject_zero(const uint8_t *bytes, size_t length);

/* Zeroes memory, even if it is never read again. */
void saltpan_wipe(void *memory, size_t length);

/* Zeroes the SALTPAN_WIPE_BYTES below the caller's frame, where its callees have been. */
void saltpan_wipe_stack(void);

#endif
