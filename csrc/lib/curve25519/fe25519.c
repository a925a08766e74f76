/* Portable arithmetic modulo p = 2^255 - 19. B stands for the limb radix. */
#include "fe25519.h"

#include "../common/constant_time.h"
#include "../common/integer.h"
#include "../common/watchdog.h"

#define SALTPAN_TOP (SALTPAN_LIMBS - 1)

/* out = a + addend (mod 2^256). addend < B^2 - B. */
SALTPAN_SECTION(fe25519_add_small)
static SALTPAN_NOINLINE void saltpan_fe25519_add_small(saltpan_u256 *out, const saltpan_u256 *a,
                                                       saltpan_double_limb addend)
{
    for (int i = 0; i < SALTPAN_LIMBS; i++) {
        addend = saltpan_plus(addend, a->limb[i]);
        out->limb[i] = (saltpan_limb)addend;
        addend >>= SALTPAN_LIMB_BITS;
    }
}

#if !defined(SALTPAN_ASM_FE25519_REDUCE) || !defined(SALTPAN_ASM_FE25519_ADD) ||                   \
    !defined(SALTPAN_ASM_FE25519_SUB) || !defined(SALTPAN_ASM_FE25519_MUL121666)
/*
 * a = a + 2^256 excess (mod p), for excess < 2^18. Bit 255 joins the excess, which comes back in
 * as a multiple of 19. So then a < 2^255 + 2^24, and there is no second carry to lose.
 */
SALTPAN_SECTION(fe25519_fold)
static void saltpan_fe25519_fold(saltpan_u256 *a, saltpan_double_limb excess)
{
    excess = 2 * excess + saltpan_opaque(a->limb[SALTPAN_TOP] >> (SALTPAN_LIMB_BITS - 1));
    a->limb[SALTPAN_TOP] &= SALTPAN_LIMB_MAX >> 1;
    saltpan_fe25519_add_small(a, a, saltpan_scaled(excess, 19));
}
#endif

#ifndef SALTPAN_ASM_FE25519_REDUCE
SALTPAN_SECTION(fe25519_reduce)
void saltpan_fe25519_reduce(saltpan_u256 *out, const saltpan_u512 *a)
{
    saltpan_double_limb sum = 0;
    for (int i = 0; i < SALTPAN_LIMBS; i++) {
        /* 2^256 = 38 (mod p). The carry is at most 38, so the sum is below 39 B. */
        sum += saltpan_limb_product(a->limb[SALTPAN_LIMBS + i], 38) + a->limb[i];
        out->limb[i] = (saltpan_limb)sum;
        sum >>= SALTPAN_LIMB_BITS;
    }
    saltpan_fe25519_fold(out, sum);
}
#endif

#ifndef SALTPAN_ASM_FE25519_MUL
SALTPAN_SECTION(fe25519_mul)
void saltpan_fe25519_mul(saltpan_u256 *out, const saltpan_u256 *a, const saltpan_u256 *b)
{
    saltpan_u512 product;
    saltpan_mul256(&product, a, b);
    saltpan_fe25519_reduce(out, &product);
}
#endif

#ifndef SALTPAN_ASM_FE25519_SQR
SALTPAN_SECTION(fe25519_sqr)
void saltpan_fe25519_sqr(saltpan_u256 *out, const saltpan_u256 *a)
{
    saltpan_u512 product;
    saltpan_sqr256(&product, a);
    saltpan_fe25519_reduce(out, &product);
}
#endif

#ifndef SALTPAN_ASM_FE25519_ADD
SALTPAN_SECTION(fe25519_add)
void saltpan_fe25519_add(saltpan_u256 *out, const saltpan_u256 *a, const saltpan_u256 *b)
{
    saltpan_double_limb sum = 0;
    for (int i = 0; i < SALTPAN_LIMBS; i++) {
        sum += (saltpan_double_limb)a->limb[i] + b->limb[i];
        out->limb[i] = (saltpan_limb)sum;
        sum >>= SALTPAN_LIMB_BITS;
    }
    saltpan_fe25519_fold(out, sum);
}
#endif

#ifndef SALTPAN_ASM_FE25519_SUB
SALTPAN_SECTION(fe25519_sub)
void saltpan_fe25519_sub(saltpan_u256 *out, const saltpan_u256 *a, const saltpan_u256 *b)
{
    /* a - b + 4p = a + (2^256 - 1 - b) + (2^256 - 75): no term is negative, the carry at most 2. */
    saltpan_double_limb sum = 0;
    saltpan_limb offset = SALTPAN_LIMB_MAX - 74;
    for (int i = 0; i < SALTPAN_LIMBS; i++) {
        sum += (saltpan_double_limb)a->limb[i] + (saltpan_limb)~b->limb[i] + offset;
        out->limb[i] = (saltpan_limb)sum;
        sum >>= SALTPAN_LIMB_BITS;
        offset = SALTPAN_LIMB_MAX;
    }
    saltpan_fe25519_fold(out, sum);
}
#endif

#ifndef SALTPAN_ASM_FE25519_MUL121666
SALTPAN_SECTION(fe25519_mul121666)
void saltpan_fe25519_mul121666(saltpan_u256 *out, const saltpan_u256 *a)
{
    /* 121666 = low + high B. With 16-bit limbs high is 1; with 32-bit limbs it is 0. */
    const saltpan_limb low = (saltpan_limb)(121666 & SALTPAN_LIMB_MAX);
    saltpan_limb high_part = 0;
    saltpan_double_limb sum = 0;
    for (int i = 0; i < SALTPAN_LIMBS; i++) {
        saltpan_limb limb = a->limb[i];
        /* At most (B-1)^2 + 2(B-1) = B^2 - 1. */
        sum += saltpan_limb_product(limb, low) + high_part;
        out->limb[i] = (saltpan_limb)sum;
        sum >>= SALTPAN_LIMB_BITS;
        high_part = SALTPAN_LIMB_BITS == 16 ? limb : 0;
    }
    saltpan_fe25519_fold(out, sum + high_part);
}
#endif

#ifndef SALTPAN_ASM_FE25519_CSWAP
SALTPAN_SECTION(fe25519_cswap)
void saltpan_fe25519_cswap(saltpan_u256 *a, saltpan_u256 *b, uint8_t swap)
{
    saltpan_limb mask = saltpan_mask(swap);
    for (int i = 0; i < SALTPAN_LIMBS; i++) {
        saltpan_limb difference = (a->limb[i] ^ b->limb[i]) & mask;
        a->limb[i] ^= difference;
        b->limb[i] ^= difference;
    }
}
#endif

SALTPAN_SECTION(fe25519_decode)
void saltpan_fe25519_decode(saltpan_u256 *out, const uint8_t bytes[32])
{
    saltpan_u256_load(out, bytes);
    out->limb[SALTPAN_TOP] &= SALTPAN_LIMB_MAX >> 1;
}

/* Not inlined, or its number would add to the stack of every multiplication in the caller. */
SALTPAN_SECTION(fe25519_encode)
SALTPAN_NOINLINE void saltpan_fe25519_encode(uint8_t bytes[32], const saltpan_u256 *a)
{
    /* Taking p away is adding 19, and dropping 2^255. That is done once if `a` has bit 255. */
    saltpan_u256 value;
    saltpan_limb high = saltpan_mask(a->limb[SALTPAN_TOP] >> (SALTPAN_LIMB_BITS - 1));
    uint8_t addend = (uint8_t)(19 & high);

    /* What is left is below 2p. It is at least p exactly when adding 19 carries into bit 255. */
    saltpan_fe25519_add_small(&value, a, (uint8_t)(addend + 19));
    saltpan_limb carry =
        (value.limb[SALTPAN_TOP] ^ a->limb[SALTPAN_TOP]) >> (SALTPAN_LIMB_BITS - 1);
    saltpan_fe25519_add_small(&value, a, (uint8_t)(addend + (19 & saltpan_mask(carry))));
    value.limb[SALTPAN_TOP] &= SALTPAN_LIMB_MAX >> 1;
    saltpan_u256_store(bytes, &value);
}

/* out = a^(2^squarings) * b, for squarings > 0. `out` may be `a`, but not `b`. */
SALTPAN_SECTION(fe25519_power_step)
static void saltpan_fe25519_power_step(saltpan_u256 *out, const saltpan_u256 *a, uint8_t squarings,
                                       const saltpan_u256 *b)
{
#if defined(SALTPAN_AVR_LONG_RUNS)
    saltpan_fe25519_squarings(out, a, squarings);
#else
    do {
        SALTPAN_FEED_WATCHDOG();
        saltpan_fe25519_sqr(out, a);
        a = out;
    } while (--squarings);
#endif
    saltpan_fe25519_mul(out, out, b);
}

SALTPAN_SECTION(fe25519_power_p58)
void saltpan_fe25519_power_p58(saltpan_u256 *r, const saltpan_u256 *a, saltpan_u256 *scratch)
{
    /* r = a^(2^n - 1), for n = 5, 25 and 125, each by way of 2 and 4 times the one before. */
    saltpan_u256_copy(r, a);
    for (uint8_t n = 1;;) {
        SALTPAN_FORGET(r);
        saltpan_fe25519_power_step(r + 1, r, n, r);
        if (n == 125) {
            break;
        }
        uint8_t twice = (uint8_t)(2 * n);
        SALTPAN_FORGET(twice); /* or 5 n may need a helper */
        saltpan_fe25519_power_step(scratch, r + 1, twice, r + 1);
        saltpan_fe25519_power_step(scratch, scratch, n, r);
        saltpan_u256_copy(r, scratch);
        n = (uint8_t)(n + 2 * twice);
    }
    saltpan_fe25519_power_step(r, r + 1, 2, a); /* 2^252 - 3 */
}

SALTPAN_SECTION(fe25519_invert)
SALTPAN_NOINLINE void saltpan_fe25519_invert(saltpan_u256 *r)
{
    saltpan_fe25519_encode((uint8_t *)(r + 1), r);
    saltpan_u256_load(r, (const uint8_t *)(r + 1));
    for (int i = 0; i < SALTPAN_LIMBS; i++) {
        r[1].limb[i] = saltpan_opaque(SALTPAN_LIMB_MAX);
    }
    r[1].limb[0] = SALTPAN_LIMB_MAX - 18;
    r[1].limb[SALTPAN_TOP] = SALTPAN_LIMB_MAX >> 1;
    SALTPAN_FEED_WATCHDOG();
    saltpan_fe25519_gcd(r);
    SALTPAN_FEED_WATCHDOG();
}
