/* The field operations that are C on every target. Internal. */
#ifndef SALTPAN_FE25519_H
#define SALTPAN_FE25519_H

#include "kernels.h"

/* out = the little-endian number in `bytes`, without its top bit. */
void saltpan_fe25519_decode(saltpan_u256 *out, const uint8_t bytes[32]);

/* bytes = the residue of `a` that is below p, little-endian. They may be the same buffer. */
void saltpan_fe25519_encode(uint8_t bytes[32], const saltpan_u256 *a);

/* a = a^(p-2): the inverse, or 0 for 0. The other three are scratch, and keep secrets. */
void saltpan_fe25519_invert(saltpan_u256 *a, saltpan_u256 *eleven, saltpan_u256 *s,
                            saltpan_u256 *t);

/* out = a^((p-5)/8), for square roots. All five are apart, and the last three are scratch. */
void saltpan_fe25519_power_p58(saltpan_u256 *out, const saltpan_u256 *a, saltpan_u256 *eleven,
                               saltpan_u256 *s, saltpan_u256 *t);

#endif
