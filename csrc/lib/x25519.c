/* X25519: the Montgomery ladder of RFC 7748, section 5, with its names. */
#include "saltpan.h"

#include "constant_time.h"
#include "fe25519.h"
#include "ge25519.h"
#include "integer.h"
#include "watchdog.h"

typedef struct {
    saltpan_u256 x1, x2, z2, x3, z3, t0, t1;
} saltpan_ladder;

/* (x2 : z2) is doubled. With `add`, (x3 : z3) first becomes the sum of the two points. */
SALTPAN_SECTION(ladder_step)
static SALTPAN_INLINE void saltpan_ladder_step(saltpan_ladder *s, int add)
{
    saltpan_u256 *t0 = &s->t0, *t1 = &s->t1;
    saltpan_fe25519_add(t0, &s->x2, &s->z2);     /* A */
    saltpan_fe25519_sub(&s->z2, &s->x2, &s->z2); /* B */
    if (add) {
        saltpan_fe25519_add(t1, &s->x3, &s->z3);     /* C */
        saltpan_fe25519_sub(&s->z3, &s->x3, &s->z3); /* D */
        saltpan_fe25519_mul(t1, t1, &s->z2);         /* CB */
        saltpan_fe25519_mul(&s->z3, &s->z3, t0);     /* DA */
        saltpan_fe25519_add(&s->x3, &s->z3, t1);
        saltpan_fe25519_sub(&s->z3, &s->z3, t1);
        saltpan_fe25519_sqr(&s->x3, &s->x3);
        saltpan_fe25519_sqr(&s->z3, &s->z3);
        saltpan_fe25519_mul(&s->z3, &s->z3, &s->x1);
    }
    saltpan_fe25519_sqr(t0, t0);         /* AA */
    saltpan_fe25519_sqr(&s->z2, &s->z2); /* BB */
    saltpan_fe25519_mul(&s->x2, t0, &s->z2);
    saltpan_fe25519_sub(t0, t0, &s->z2); /* E */
    saltpan_fe25519_mul121666(t1, t0);
    saltpan_fe25519_add(t1, t1, &s->z2); /* BB + 121666 E = AA + 121665 E */
    saltpan_fe25519_mul(&s->z2, t0, t1);
}

/*
 * out = the clamped scalar times the point in x2; the rest of `s` is zero. Clamping fixes bit 254
 * to 1 and bits 2 to 0 to 0, so those four steps only double. This is never inlined, so that every
 * secret outside `s` lies where saltpan_wipe_stack reaches.
 */
SALTPAN_SECTION(ladder_run)
static SALTPAN_NOINLINE void saltpan_ladder_run(uint8_t out[32], const uint8_t scalar[32],
                                                saltpan_ladder *s)
{
    saltpan_u256_copy(&s->x1, &s->x2, 1);
    saltpan_u256_copy(&s->x3, &s->x2, 1);
    s->z2.limb[0] = s->z3.limb[0] = 1;

    uint8_t previous = 1;
    for (uint8_t t = 255; t-- > 0;) {
        if (t <= 253 && t >= 2) {
            uint8_t bit = t == 2 ? 0 : (uint8_t)saltpan_opaque((scalar[t >> 3] >> (t & 7)) & 1);
            saltpan_fe25519_cswap(&s->x2, &s->x3, bit ^ previous);
            saltpan_fe25519_cswap(&s->z2, &s->z3, bit ^ previous);
            previous = bit;
        }
        SALTPAN_FEED_WATCHDOG();
        saltpan_ladder_step(s, t <= 253 && t >= 3);
    }

    saltpan_fe25519_invert(&s->z2, &s->x1, &s->t0, &s->t1);
    saltpan_fe25519_mul(&s->x2, &s->x2, &s->z2);
    saltpan_fe25519_encode(out, &s->x2);
}

SALTPAN_SECTION(x25519)
SALTPAN_NOINLINE int saltpan_x25519(uint8_t out[32], const uint8_t scalar[32],
                                    const uint8_t point[32])
{
    saltpan_ladder s;
    saltpan_wipe(&s, sizeof s);
    saltpan_fe25519_decode(&s.x2, point);
    saltpan_ladder_run(out, scalar, &s);
    saltpan_clean_up(&s, sizeof s);
    return saltpan_reject_zero(out, 32);
}

/* The base point u = 9 is Ed25519's B (RFC 7748, section 4.1), so its combs serve here too. */
SALTPAN_SECTION(x25519_base)
SALTPAN_NOINLINE void saltpan_x25519_base(uint8_t out[32], const uint8_t scalar[32])
{
    saltpan_move(out, scalar, 32);
    saltpan_clamp(out);
    saltpan_ge25519_base(out, out, SALTPAN_AS_MONTGOMERY);
}
