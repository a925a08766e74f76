/*
 * The group law of edwards25519, in the extended coordinates of RFC 8032, section 5.1.4. The
 * formulas are right for all points, so no case needs a branch. Only ge25519.c includes this.
 *
 * They work on eight field elements. A point is x = X/Z and y = Y/Z, with x y = T/Z where T is
 * needed. Doubling and adding both end in E, F, G and H, from which saltpan_ge25519_finish gets
 * the point. The same four hold the second point of an addition.
 */
#ifndef SALTPAN_GE25519_FORMULAS_H
#define SALTPAN_GE25519_FORMULAS_H

#include "fe25519.h"
#include "watchdog.h"

enum { X, Y, Z, T, E, F, G, H, SALTPAN_REGISTERS };

/* r[out] = r[a] op r[b]. In the small profile one function does them all, for shorter calls. */
#if defined(SALTPAN_SMALL)
SALTPAN_SECTION(ge25519_step)
static SALTPAN_NOINLINE void saltpan_ge25519_step(saltpan_u256 *r, uint16_t code)
{
    uint8_t high = (uint8_t)(code >> 8), low = (uint8_t)code;
    saltpan_u256 *out = r + (high & 7), *a = r + (low >> 4), *b = r + (low & 7);
    if (high & 0x10) {
        saltpan_fe25519_add(out, a, b);
    } else if (high & 0x20) {
        saltpan_fe25519_sub(out, a, b);
    } else if (a == b) {
        saltpan_fe25519_sqr(out, a);
    } else {
        saltpan_fe25519_mul(out, a, b);
    }
}
#define MUL(out, a, b) saltpan_ge25519_step(r, (out) << 8 | (a) << 4 | (b))
#define ADD(out, a, b) MUL(0x10 | (out), a, b)
#define SUB(out, a, b) MUL(0x20 | (out), a, b)
#define SQR(out, a) MUL(out, a, a)
#else
#define MUL(out, a, b) saltpan_fe25519_mul(r + (out), r + (a), r + (b))
#define ADD(out, a, b) saltpan_fe25519_add(r + (out), r + (a), r + (b))
#define SUB(out, a, b) saltpan_fe25519_sub(r + (out), r + (a), r + (b))
#define SQR(out, a) saltpan_fe25519_sqr(r + (out), r + (a))
#endif

/* E and H are kept, for saltpan_ge25519_extend. */
SALTPAN_SECTION(ge25519_finish)
static SALTPAN_NOINLINE void saltpan_ge25519_finish(saltpan_u256 *r)
{
    SALTPAN_FEED_WATCHDOG();
    MUL(X, E, F);
    MUL(Y, G, H);
    MUL(Z, F, G);
}

/* Gives T to the result of the last doubling or addition. Only an addition needs it. */
static SALTPAN_INLINE void saltpan_ge25519_extend(saltpan_u256 *r)
{
    MUL(T, E, H);
}

SALTPAN_SECTION(ge25519_twice)
static SALTPAN_NOINLINE void saltpan_ge25519_twice(saltpan_u256 *r)
{
    ADD(E, X, Y);
    SQR(E, E);
    SQR(X, X); /* A */
    SQR(Y, Y); /* B */
    SQR(Z, Z);
    ADD(Z, Z, Z); /* C */
    ADD(H, X, Y);
    SUB(E, H, E);
    SUB(G, X, Y);
    ADD(F, Z, G);
    saltpan_ge25519_finish(r);
}

/*
 * Adds the point that has (y + x)/2, (y - x)/2 and d x y in E, F and G. If those three have a
 * common factor, Z must first be multiplied by it too. With `negate`, which may be secret,
 * subtracts it: negating x exchanges the first two, and turns the sign of C.
 */
SALTPAN_SECTION(ge25519_plus)
static SALTPAN_NOINLINE void saltpan_ge25519_plus(saltpan_u256 *r, uint8_t negate)
{
    saltpan_fe25519_cswap(r + E, r + F, negate);
    SUB(H, Y, X);
    ADD(Y, Y, X);
    MUL(X, H, F); /* A */
    MUL(Y, Y, E); /* B */
    MUL(T, T, G); /* C; Z is D */
    SUB(E, Y, X);
    ADD(H, Y, X);
    SUB(F, Z, T);
    ADD(G, Z, T);
    saltpan_fe25519_cswap(r + F, r + G, negate);
    saltpan_ge25519_finish(r);
}

#endif
