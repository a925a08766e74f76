/*
 * The field elements on which ge25519.c and ge25519_verify.c work. Internal.
 *
 * The first four are the point x = E/G, y = H/F, as the group law's kernels take it. The rest is
 * scratch, and from T on has room for an entry of a table.
 */
#ifndef SALTPAN_GE25519_REGISTERS_H
#define SALTPAN_GE25519_REGISTERS_H

#include "fe25519.h"

enum { H, E, G, F, X, Y, T, Z, SALTPAN_REGISTERS = T + 3 };

/* r[out] = r[a] op r[b]. One function does them all, for shorter calls, and feeds the watchdog. */
void saltpan_ge25519_operate(saltpan_u256 *r, uint16_t code);
#define MUL(out, a, b) saltpan_ge25519_operate(r, (out) << 8 | (a) << 4 | (b))
#define ADD(out, a, b) MUL(0x10 | (out), a, b)
#define SUB(out, a, b) MUL(0x20 | (out), a, b)

/* The point as Ed25519 encodes it. The point is kept. */
void saltpan_ge25519_encode(uint8_t *out, saltpan_u256 *r);

/* The position is public, and the bits below position 0 are zero. */
uint8_t saltpan_scalar_bit(const uint8_t *scalar, int position);

#endif
