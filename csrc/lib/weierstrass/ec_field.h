/*
 * Field arithmetic for any of the Weierstrass curves, on nine registers. Internal.
 *
 * A number is either plain or in the kernels' form. That is Montgomery form (the number times R) if
 * the field's kernels use Montgomery's reduction, and otherwise the same as plain.
 */
#ifndef SALTPAN_EC_FIELD_H
#define SALTPAN_EC_FIELD_H

#include "kernels.h"
#include "tables.h"

/* The names are for their roles in the ladder. Any function here may change TMP. */
enum { PX, PY, XQ, XR, YQ, YR, GAP, SLOPE, TMP, SALTPAN_EC_REGISTERS };

#if (defined(SALTPAN_ASM_ARMV7EM) || defined(SALTPAN_ASM_MSP430)) && defined(SALTPAN_ASM_FE256_MUL)
#define SALTPAN_EC_HAS_STEP
/* Exchanges Q and R if swap is 1, and then takes the ladder's step. r is the registers XQ to TMP.
 */
typedef void saltpan_ec_whole_step(saltpan_u256 *r, uint8_t swap);
saltpan_ec_whole_step saltpan_fe160_step, saltpan_fe192_step, saltpan_fe224_step,
    saltpan_fe256_step;
#define SALTPAN_EC_SET_STEP(s, bits) ((s)->step = saltpan_fe##bits##_step)
#else
#define SALTPAN_EC_SET_STEP(s, bits) ((void)0)
#endif

typedef struct {
    /* Copy these to a variable to call them, or at -O0 clang 14 runs out of AVR's registers. */
    saltpan_binary *mul, *add, *sub;
    saltpan_unary *sqr;
    saltpan_swap *cswap;
#ifdef SALTPAN_EC_HAS_STEP
    saltpan_ec_whole_step *step;
#endif
    /* One of the tables in tables.h. */
    saltpan_flash constants;
    /* In bytes. */
    uint8_t size, scalar_size;
    uint8_t montgomery;
    saltpan_u256 r[SALTPAN_EC_REGISTERS];
    saltpan_limb scalar[SALTPAN_LIMBS + 1];
} saltpan_ec;

/* Fills in all that comes before the registers. */
typedef void saltpan_ec_curve(saltpan_ec *s);

/*
 * A formula is a table of steps, of two bytes each, which takes far less flash than their calls.
 *   EC_MUL, EC_SQR, EC_ADD, EC_SUB, EC_COPY   out = a * b, and so on
 *   EC_SET, EC_CONSTANT                       out = a plain number below 16, or one of the curve's
 *   EC_ENTER                                  out = the plain a, in the kernels' form
 *   EC_LEAVE                                  a becomes plain again, and below p
 *   EC_POWER                                  PY = GAP^(a constant >> shift); changes XR and SLOPE
 */
enum {
    EC_IS_MUL,
    EC_IS_ADD,
    EC_IS_SUB,
    EC_IS_SET,
    EC_IS_CONSTANT,
    EC_IS_COPY,
    EC_IS_ENTER,
    EC_IS_LEAVE,
    EC_IS_POWER,
    EC_END = 0xff
};
#define EC_STEP(kind, out, a, b) (uint8_t)(EC_IS_##kind << 4 | (out)), (uint8_t)((a) << 4 | (b))
#define EC_MUL(out, a, b) EC_STEP(MUL, out, a, b)
#define EC_SQR(out, a) EC_STEP(MUL, out, a, a)
#define EC_ADD(out, a, b) EC_STEP(ADD, out, a, b)
#define EC_SUB(out, a, b) EC_STEP(SUB, out, a, b)
#define EC_COPY(out, a) EC_STEP(COPY, out, a, 0)
#define EC_SET(out, value) EC_STEP(SET, out, 0, value)
#define EC_CONSTANT(out, name) EC_STEP(CONSTANT, out, 0, SALTPAN_EC_##name)
#define EC_ENTER(out, a) EC_STEP(ENTER, out, a, 0)
#define EC_LEAVE(a) EC_STEP(LEAVE, a, a, 0)
#define EC_POWER(name, shift) EC_STEP(POWER, 0, shift, SALTPAN_EC_##name)

/* The end, too, has two bytes. */
#define EC_FORMULA(name, ...)                                                                      \
    SALTPAN_TABLE(ec_##name) const uint8_t saltpan_ec_##name[] = {__VA_ARGS__, EC_END, 0}
#define EC_RUN(name) saltpan_ec_run_formula(s, SALTPAN_FLASH(saltpan_ec_##name))
void saltpan_ec_run_formula(saltpan_ec *s, saltpan_flash formula);

/* Runs one step, as in saltpan_ec_do(s, EC_SQR(PX, PX)); but not one of the last three kinds. */
void saltpan_ec_do(saltpan_ec *s, uint8_t first, uint8_t second);

/* r[out] = the plain number in big-endian bytes. */
void saltpan_ec_load(saltpan_ec *s, uint8_t out, const uint8_t *bytes, uint8_t length);

/* Writes r[a] & mask as big-endian bytes. */
void saltpan_ec_store(saltpan_ec *s, uint8_t *bytes, uint8_t a, saltpan_limb mask);

/* These return all ones for yes, and zero for no. The second reduces r[a]. */
saltpan_limb saltpan_ec_is_below_p(saltpan_ec *s, uint8_t a);
saltpan_limb saltpan_ec_is_zero(saltpan_ec *s, uint8_t a);

/* Exchanges r[a] and r[b] if the mask is all ones. */
void saltpan_ec_swap(saltpan_ec *s, uint8_t a, uint8_t b, saltpan_limb mask);

static SALTPAN_INLINE uint8_t saltpan_limbs_bit(const saltpan_limb *number, unsigned index)
{
    return (uint8_t)(number[index / SALTPAN_LIMB_BITS] >> (index % SALTPAN_LIMB_BITS) & 1);
}

#endif
