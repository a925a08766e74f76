/* The field operations that are C on every target. Internal. */
#ifndef SALTPAN_FE25519_H
#define SALTPAN_FE25519_H

#include "kernels.h"

/* out = the little-endian number in `bytes`, without its top bit. */
void saltpan_fe25519_decode(saltpan_u256 *out, const uint8_t bytes[32]);

/* bytes = the residue of `a` that is below p, little-endian. They may be the same buffer. */
void saltpan_fe25519_encode(uint8_t bytes[32], const saltpan_u256 *a);

/* r[0] = its inverse, or 0 for 0. r[1..4] is scratch, and is left holding secrets. */
void saltpan_fe25519_invert(saltpan_u256 *r);

/* r[0] = a^((p-5)/8), for square roots. r[1] is scratch too, and no two of the four overlap. */
void saltpan_fe25519_power_p58(saltpan_u256 *r, const saltpan_u256 *a, saltpan_u256 *scratch);

/* AVR can run many steps or squarings in one call, which takes longer than a watchdog can wait. */
#if defined(SALTPAN_ASM_AVR) && !defined(SALTPAN_SMALL) && !defined(SALTPAN_WATCHDOG)
#define SALTPAN_AVR_LONG_RUNS
/* out = a^(2^count), for count > 0. `out` may be `a`. */
void saltpan_fe25519_squarings(saltpan_u256 *out, const saltpan_u256 *a, uint8_t count);
#endif

#endif
