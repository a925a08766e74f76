/*
 * Multiplies a point P on y^2 = x^3 - 3x + b, by the co-Z Montgomery ladder of Hamburg, "Faster
 * Montgomery and double-add ladders for short Weierstrass curves" (2020). docs/internals/kernels.md
 * has more.
 *
 * After the scalar's top bits j, Q = jP and R = -(j + 1)P. So P, Q and R lie on one line, of slope
 * m. They share a Z, which is not kept:
 *   XQ = (x_Q - x_P) Z^2    YQ = 2 y_Q Z^3    GAP = (XR - XQ)^2
 *   XR = (x_R - x_P) Z^2    YR = 2 y_R Z^3    SLOPE = 2 m Z
 */
#include "ec.h"
#include "ec_formulas.h"

#include "../common/constant_time.h"
#include "../common/indirect_call.h"
#include "../common/multiplier.h"
#include "../common/integer.h"
#include "../common/watchdog.h"

/* clang-format off */
EC_FORMULA(prepare,
    EC_ENTER(PX, PX), EC_ENTER(PY, PY), EC_SET(YQ, 0), EC_SUB(YQ, YQ, PY), EC_CONSTANT(XR, N));
/* clang-format on */

/*
 * Takes P into the kernels' form, and the scalar k into s->scalar. Returns all ones if 0 < k < n.
 *
 * As kP = (n - k)(-P), it selects a k below n/2, and perhaps negates P. Then it adds 3n, or n if
 * that is above 2^bits. The sum has a fixed top bit, and lies just above an odd multiple of n: none
 * of its leading parts is 0 or -1 modulo n, so neither Q nor R is ever the point at infinity.
 */
static SALTPAN_INLINE saltpan_limb saltpan_ec_load_scalar(saltpan_ec *s, const uint8_t *scalar)
{
    const saltpan_limb ones = SALTPAN_LIMB_MAX;
    saltpan_limb *k = s->r[XQ].limb, *n = s->r[XR].limb, *t = s->r[TMP].limb;
    saltpan_ec_load(s, XQ, scalar, s->scalar_size);
    EC_RUN(prepare);
    saltpan_limb valid = saltpan_limbs_add(t, k, n, ones, ones, SALTPAN_LIMBS);
    valid &= (saltpan_limb)~saltpan_reject_zero(scalar, s->scalar_size);

    saltpan_limbs_add(t, n, k, ones, ones, SALTPAN_LIMBS);
    saltpan_limb above_half = saltpan_limbs_add(t, t, k, ones, ones, SALTPAN_LIMBS);
    saltpan_limbs_add(s->scalar, k, t, above_half, 0, SALTPAN_LIMBS);
    s->scalar[SALTPAN_LIMBS] = 0;
    for (uint8_t i = s->scalar_size > s->size ? 1 : 3; i; i--) {
        saltpan_limb carry = saltpan_limbs_add(s->scalar, s->scalar, n, ones, 0, SALTPAN_LIMBS);
        s->scalar[SALTPAN_LIMBS] += carry & 1;
    }
    saltpan_ec_swap(s, PY, YQ, above_half);
    return valid;
}

EC_FORMULA(tangent, EC_TANGENT);

/* A blind of 0 or p acts as 1. */
static SALTPAN_INLINE void saltpan_ec_start(saltpan_ec *s, const uint8_t *blind)
{
    saltpan_ec_load(s, XR, blind, s->size);
    saltpan_limb is_zero = saltpan_ec_is_zero(s, XR);
    s->r[XR].limb[0] |= is_zero & 1;
    EC_RUN(tangent);
}

/* A bit of 1 takes a plain step, and a bit of 0 one with Q and R exchanged. */
#ifdef SALTPAN_EC_HAS_STEP
static SALTPAN_INLINE void saltpan_ec_ladder(saltpan_ec *s)
{
    saltpan_ec_whole_step *step = s->step;
    uint8_t previous = 1;
    for (unsigned t = 8u * s->size + (s->scalar_size == s->size); t--;) {
        uint8_t bit = (uint8_t)saltpan_opaque(saltpan_limbs_bit(s->scalar, t));
        SALTPAN_FEED_WATCHDOG();
        SALTPAN_CALL2(step, s->r + XQ, bit ^ previous);
        previous = bit;
    }
    saltpan_ec_swap(s, XQ, XR, saltpan_mask(previous ^ 1));
    saltpan_ec_swap(s, YQ, YR, saltpan_mask(previous ^ 1));
}
#else
static SALTPAN_INLINE void saltpan_ec_ladder(saltpan_ec *s)
{
    saltpan_swap *cswap = s->cswap;
    uint8_t previous = 1;
    for (unsigned t = 8u * s->size + (s->scalar_size == s->size);; saltpan_ec_step(s)) {
        uint8_t bit = t ? (uint8_t)saltpan_opaque(saltpan_limbs_bit(s->scalar, t - 1)) : 1;
        SALTPAN_CALL3(cswap, s->r[XQ].limb, s->r[XR].limb, bit ^ previous);
        SALTPAN_CALL3(cswap, s->r[YQ].limb, s->r[YR].limb, bit ^ previous);
        previous = bit;
        if (!t--) {
            return;
        }
        SALTPAN_FEED_WATCHDOG();
    }
}
#endif

EC_FORMULA(two_ways_to_z, EC_TWO_WAYS_TO_Z);

#if defined(SALTPAN_ASM_MSP430) && defined(SALTPAN_ASM_INVERT256)
/* The inversion overwrites all but PX. So Q first becomes (PX, YQ), with the Jacobian Z in PY. */
/* clang-format off */
EC_FORMULA(to_jacobian,
    EC_ADD(PY, GAP, GAP), EC_SQR(GAP, PY), EC_MUL(PX, PX, GAP),
    EC_ADD(GAP, YR, YR), EC_SQR(GAP, GAP),
    EC_MUL(XQ, XQ, GAP), EC_ADD(PX, PX, XQ),
    EC_MUL(YQ, YQ, GAP), EC_MUL(YQ, YQ, YR),
    EC_LEAVE(PY), EC_CONSTANT(PY + 1, P), EC_SET(PY + 2, 0));

EC_FORMULA(affine,
    EC_ENTER(PY, PY), EC_SQR(GAP, PY), EC_MUL(PX, PX, GAP), EC_LEAVE(PX),
    EC_MUL(PY, PY, GAP), EC_MUL(PY, PY, YQ), EC_LEAVE(PY));
/* clang-format on */

/* (PX, PY) becomes the plain Q, where YR / GAP is 1/Z. */
static SALTPAN_INLINE void saltpan_ec_to_affine(saltpan_ec *s)
{
    /* The ladder is done with the scalar. */
    saltpan_u256 *kept = (saltpan_u256 *)s->scalar;
    saltpan_limb *factor = s->r[PY + 2].limb;
    EC_RUN(to_jacobian);
    saltpan_u256_copy(kept, s->r + YQ);
    /* Each of the primes is its own inverse modulo 2^32, so -1/p is -p. */
    saltpan_limbs_add(factor, factor, s->r[PY + 1].limb, SALTPAN_LIMB_MAX, SALTPAN_LIMB_MAX,
                      32 / SALTPAN_LIMB_BITS);
    saltpan_invert256(s->r + PY);
    saltpan_u256_copy(s->r + YQ, kept);
    EC_RUN(affine);
}
#else
/* PY = 1 / 2 GAP. After the GCD, the plain inverse of x R needs two factors of R to be R / x. */
#ifdef SALTPAN_EC_HAS_GCD
#define EC_RECIPROCAL EC_ENTER(PY, PY), EC_ENTER(PY, PY)
#else
#define EC_RECIPROCAL EC_ADD(GAP, GAP, GAP), EC_POWER(P_LESS_2, 0)
#endif

/* clang-format off */
EC_FORMULA(affine,
    EC_RECIPROCAL, EC_MUL(YR, YR, PY), /* 1/2Z */
    EC_ADD(GAP, YR, YR), EC_SQR(GAP, GAP),
    EC_MUL(XQ, XQ, GAP), EC_ADD(PX, PX, XQ), EC_LEAVE(PX),
    EC_MUL(PY, YQ, GAP), EC_MUL(PY, PY, YR), EC_LEAVE(PY));
/* clang-format on */

static SALTPAN_INLINE void saltpan_ec_to_affine(saltpan_ec *s)
{
#ifdef SALTPAN_EC_HAS_GCD
    /* Called from here, as a step of a formula would need more stack. */
    saltpan_ec_do(s, EC_ADD(GAP, GAP, GAP));
    (void)saltpan_ec_is_zero(s, GAP); /* which reduces it */
    saltpan_ec_do(s, EC_CONSTANT(TMP, P));
    saltpan_ec_gcd(s);
#endif
    EC_RUN(affine);
}
#endif

/* (PX, PY) becomes the plain Q. */
static SALTPAN_INLINE void saltpan_ec_recover(saltpan_ec *s)
{
    saltpan_limb x_is_zero = saltpan_ec_is_zero(s, PX);
    EC_RUN(two_ways_to_z);
    saltpan_ec_swap(s, YR, XR, x_is_zero);
    saltpan_ec_swap(s, GAP, SLOPE, x_is_zero);
    saltpan_ec_to_affine(s);
}

/* Returns all ones if it wrote a result, and zero if it wrote zeros instead. */
static SALTPAN_INLINE saltpan_limb saltpan_ec_run(saltpan_ec *s, uint8_t *out,
                                                  const uint8_t *scalar, const uint8_t *blind,
                                                  uint8_t with_y)
{
    int modes = saltpan_multiplier_acquire();
    /* The point is public, and the scalar is never used with an invalid one. */
    saltpan_limb good = modes < 0 ? 0 : saltpan_ec_is_valid(s);
    if (good) {
        good = saltpan_ec_load_scalar(s, scalar);
        saltpan_ec_start(s, blind);
        saltpan_ec_ladder(s);
        saltpan_ec_recover(s);
        good &= saltpan_ec_is_valid(s);
    }
    saltpan_multiplier_release(modes);
    saltpan_ec_store(s, out, PX, good);
    if (with_y) {
        saltpan_ec_store(s, out + s->size, PY, good);
    }
    return good;
}

EC_FORMULA(base_point, EC_CONSTANT(PX, X), EC_CONSTANT(PY, Y));

SALTPAN_SECTION(ec_multiply)
SALTPAN_NOINLINE int saltpan_ec_multiply(uint8_t *out, const uint8_t *scalar, const uint8_t *point,
                                         const uint8_t *blind, saltpan_ec_curve *curve,
                                         uint8_t of_base)
{
    saltpan_ec state, *s = &state;
    SALTPAN_CALL1(curve, s);
    if (of_base) {
        EC_RUN(base_point);
    } else {
        saltpan_ec_load_point(s, point);
    }
    saltpan_limb good = saltpan_ec_run(s, out, scalar, blind, of_base);
    return (int)(good & 1) - 1;
}
