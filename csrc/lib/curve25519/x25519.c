/* X25519: the Montgomery ladder of RFC 7748, section 5, with its names. */
#include "x25519.h"

#include "../common/clean_up.h"
#include "../common/constant_time.h"
#include "fe25519.h"
#include "ge25519.h"
#include "../common/integer.h"
#include "../common/multiplier.h"
#include "../common/watchdog.h"

#if defined(SALTPAN_TINY)
#include "tiny_ladder.h"
#else
/* The state of saltpan_x25519_step. */
enum {
    SALTPAN_X2,
    SALTPAN_Z2,
    SALTPAN_X3,
    SALTPAN_Z3,
    SALTPAN_TEMPORARY,
    SALTPAN_X1,
    SALTPAN_LADDER_ELEMENTS
};

/* On RISC-V the step's frame is the deepest, so no other may lie between it and the ladder's. */
#if defined(SALTPAN_ASM_RISCV)
#define SALTPAN_LADDER_START static SALTPAN_INLINE
#else
#define SALTPAN_LADDER_START SALTPAN_SECTION(ladder_start) static SALTPAN_NOINLINE
#endif

/* Clamping sets bit 254, so the ladder starts from twice the point, and the point. */
SALTPAN_LADDER_START void saltpan_ladder_start(saltpan_u256 *s, const uint8_t point[32])
{
    saltpan_wipe(s, SALTPAN_LADDER_ELEMENTS * sizeof *s);
    saltpan_fe25519_decode(s + SALTPAN_X1, point);
    saltpan_fe25519_decode(s + SALTPAN_X2, point);
    s[SALTPAN_Z2].limb[0] = 1;
    saltpan_x25519_step(s, 0, 0);
    saltpan_fe25519_decode(s + SALTPAN_X3, point);
    saltpan_wipe(s + SALTPAN_Z3, sizeof *s);
    s[SALTPAN_Z3].limb[0] = 1;
}

/* Scales both points' coordinates by the blind, or by 1 in place of 0. */
SALTPAN_SECTION(ladder_blind)
static SALTPAN_NOINLINE void saltpan_ladder_blind(saltpan_u256 *s, const uint8_t blind[32])
{
    uint8_t *reduced = (uint8_t *)(s + SALTPAN_TEMPORARY);
    saltpan_u256_load(s + SALTPAN_Z3, blind);
    saltpan_fe25519_encode(reduced, s + SALTPAN_Z3);
    reduced[0] |= (uint8_t)(saltpan_reject_zero(reduced, 32) & 1);
    saltpan_u256_load(s + SALTPAN_Z3, reduced);
    for (saltpan_u256 *coordinate = s; coordinate < s + SALTPAN_Z3; coordinate++) {
        saltpan_fe25519_mul(coordinate, coordinate, s + SALTPAN_Z3);
    }
}

#if defined(SALTPAN_ASM_RISCV) || defined(SALTPAN_AVR_LONG_RUNS)
/*
 * As `count` calls of saltpan_x25519_step, which take their `swap` from the low `count` bits of
 * `swaps`, highest first. RISC-V changes to its own limbs and back only once, and AVR prepares x1
 * once.
 */
void saltpan_x25519_steps(saltpan_u256 *s, unsigned swaps, uint8_t add, unsigned count);

/* Takes the scalar 16 bits at a time, which on RISC-V is as long as the watchdog can wait. */
static SALTPAN_INLINE void saltpan_ladder_climb(saltpan_u256 *s, const uint8_t *scalar)
{
    /* (x2 : z2) is the larger of the two multiples exactly when the previous bit is 1. */
    uint32_t bits = 0x4000 | (uint32_t)(scalar[31] & 0x3f) << 8 | scalar[30];
    unsigned count = 14;
    for (const uint8_t *next = scalar + 30; next > scalar; next -= 2) {
        SALTPAN_FEED_WATCHDOG();
        saltpan_x25519_steps(s, (unsigned)(bits ^ bits >> 1), 1, count);
        bits = bits << 16 | (uint32_t)next[-1] << 8 | next[-2];
        count = 16;
    }
    bits >>= 3;
    SALTPAN_FEED_WATCHDOG();
    saltpan_x25519_steps(s, (unsigned)(bits ^ bits >> 1), 1, 13);
    saltpan_x25519_steps(s, (unsigned)bits << 2, 0, 3);
    SALTPAN_FEED_WATCHDOG();
}
#endif

/*
 * out = the clamped scalar times the point. Clamping clears bits 2 to 0, so those steps only
 * double. It is inlined, so that a firmware with no use for `blinded` has no code for that.
 */
static SALTPAN_INLINE int saltpan_ladder_run(uint8_t *out, const uint8_t *scalar,
                                             const uint8_t *point, const uint8_t *blind,
                                             int blinded)
{
    saltpan_u256 s[SALTPAN_LADDER_ELEMENTS];
    int modes = saltpan_multiplier_acquire();
    if (modes < 0) {
        saltpan_wipe(out, 32);
        return -1;
    }
    saltpan_ladder_start(s, point);
    if (blinded) {
        saltpan_ladder_blind(s, blind);
    }
#if defined(SALTPAN_ASM_RISCV) || defined(SALTPAN_AVR_LONG_RUNS)
    saltpan_ladder_climb(s, scalar);
#else
    /* (x2 : z2) is the larger of the two multiples exactly when the previous bit is 1. */
    uint8_t previous = 1;
    for (uint8_t t = 254; t-- > 0;) {
        uint8_t add = t >= 3, bit = 0;
        if (add) {
            bit = (uint8_t)saltpan_opaque((scalar[t >> 3] >> (t & 7)) & 1);
        }
        SALTPAN_FEED_WATCHDOG();
        saltpan_x25519_step(s, bit ^ previous, add);
        previous = bit;
    }
#endif

    saltpan_fe25519_invert(s + SALTPAN_Z2);
    saltpan_fe25519_mul(s + SALTPAN_X2, s + SALTPAN_X2, s + SALTPAN_Z2);
    saltpan_multiplier_release(modes);
    saltpan_fe25519_encode(out, s + SALTPAN_X2);
    return saltpan_reject_zero(out, 32);
}
#endif

/* A chip may have its own. */
#if !defined(SALTPAN_TINY_LADDER)
SALTPAN_SECTION(ladder)
SALTPAN_NOINLINE int saltpan_ladder(uint8_t *out, const uint8_t *scalar, const uint8_t *point)
{
    return saltpan_ladder_run(out, scalar, point, NULL, 0);
}
#endif

SALTPAN_SECTION(blinded_ladder)
static SALTPAN_NOINLINE int saltpan_blinded_ladder(uint8_t *out, const uint8_t *scalar,
                                                   const uint8_t *point, const uint8_t *blind)
{
    return saltpan_ladder_run(out, scalar, point, blind, 1);
}

SALTPAN_SECTION(x25519)
SALTPAN_NOINLINE int saltpan_x25519(uint8_t out[32], const uint8_t scalar[32],
                                    const uint8_t point[32])
{
    return SALTPAN_RUN(ladder, out, scalar, point);
}

SALTPAN_SECTION(x25519_blinded)
SALTPAN_NOINLINE int saltpan_x25519_blinded(uint8_t out[32], const uint8_t scalar[32],
                                            const uint8_t point[32], const uint8_t blind[32])
{
    return SALTPAN_RUN(blinded_ladder, out, scalar, point, blind);
}

/* The base point u = 9 is Ed25519's B (RFC 7748, section 4.1), so its combs serve here too. */
SALTPAN_SECTION(x25519_base)
SALTPAN_NOINLINE void saltpan_x25519_base(uint8_t out[32], const uint8_t scalar[32])
{
    SALTPAN_RUN_OR_HALT(ge25519_base, out, scalar, SALTPAN_AS_MONTGOMERY);
}
