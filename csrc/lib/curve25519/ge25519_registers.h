/*
 * The field elements on which ge25519.c and ge25519_verify.c work. Internal.
 *
 * The first four are the point x = E/G, y = H/F, as the group law's kernels take it. The rest is
 * scratch, and from T on has room for an entry of a table.
 */
#ifndef SALTPAN_GE25519_REGISTERS_H
#define SALTPAN_GE25519_REGISTERS_H

#include <stddef.h>

#include "../common/bytes.h"
#include "fe25519.h"

enum { H, E, G, F, X, Y, T, Z, SALTPAN_REGISTERS = T + 3 };

/* Each formula is a few steps of two bytes, which take far less flash than their calls. */
typedef uint8_t saltpan_step[2];
typedef struct {
    saltpan_step minus_e[2], to_montgomery[4], denominator[1], divide[4];
    saltpan_step x_times_y[1], y_less_1[1];
    saltpan_step radicand[6], try_root[5], other_root[1], take_root[1];
    saltpan_step sum_and_difference[4], product_and_factor[5];
} saltpan_step_lists;

/* Runs the step at this offset in the formulas, and feeds the watchdog. */
void saltpan_ge25519_run_step(saltpan_u256 *r, uint8_t offset);

/* Runs a formula. It is inlined, so that it adds no stack frame above the kernels'. */
static SALTPAN_INLINE void saltpan_ge25519_run_steps(saltpan_u256 *r, uint8_t offset, uint8_t size)
{
    uint8_t end = (uint8_t)(offset + size);
    do {
        saltpan_ge25519_run_step(r, offset);
        offset += sizeof(saltpan_step);
    } while (offset != end);
}
#define RUN_STEPS(name)                                                                            \
    saltpan_ge25519_run_steps(r, offsetof(saltpan_step_lists, name),                               \
                              sizeof((saltpan_step_lists *)0)->name)

/* out = y, and the sign of x, from xy[0] and xy[1]. It overwrites x. */
void saltpan_ge25519_pack(uint8_t *out, saltpan_u256 *xy);

/* out = the point as Ed25519 encodes it. The point is kept. It too is inlined to save stack. */
static SALTPAN_INLINE void saltpan_ge25519_encode(uint8_t *out, saltpan_u256 *r)
{
    RUN_STEPS(denominator);
    saltpan_fe25519_invert(r + X);
    RUN_STEPS(divide);
    saltpan_ge25519_pack(out, r + X);
}

#endif
