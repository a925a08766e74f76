/* A signature's equation, by the sliding windows of docs/internals/kernels.md. No secrets. */
#include "ge25519.h"

#include "../common/constant_time.h"
#include "ge25519_registers.h"
#include "../common/integer.h"
#include "sc25519.h"
#include "tables.h"
#include "../common/watchdog.h"

/* The sum has this many multiples of decoded points, and then as many of points in flash. */
#define SALTPAN_POINTS SALTPAN_BASE_TABLES
#define SALTPAN_TERMS (2 * SALTPAN_POINTS)

/* A point as saltpan_ge25519_add takes it, and then its triple, which also has a factor. */
typedef struct {
    saltpan_u256 part[3 + 4];
} saltpan_multiples;

/* A multiple of a point. Its signed digits are found from the top down, one at a time. */
typedef struct {
    const uint8_t *scalar;
    const saltpan_multiples *multiples; /* or NULL, for those in flash */
    uint8_t first_entry;                /* in saltpan_base_multiples */
    uint8_t negative;
    uint8_t digit;    /* the next: twice its size, plus 1 if negative */
    uint8_t position; /* of that digit; 255, which never comes, if none is left */
} saltpan_term;

SALTPAN_SECTION(fe25519_constant)
static SALTPAN_NOINLINE void saltpan_fe25519_constant(saltpan_u256 *out, uint8_t which)
{
    saltpan_flash_read(out, 32, SALTPAN_FLASH(saltpan_fe25519_constants) + 32u * which);
}

/* Returns -1 if `a` is 0 (mod p), and 0 if not. It overwrites `a`. */
SALTPAN_SECTION(fe25519_is_zero)
static SALTPAN_NOINLINE int saltpan_fe25519_is_zero(saltpan_u256 *a)
{
    saltpan_fe25519_encode((uint8_t *)a, a);
    return saltpan_reject_zero((const uint8_t *)a, 32);
}

/* Doubles the point, and returns -1 if it had small order, or 0. Orders 1, 2 and 4 have x y = 0. */
SALTPAN_SECTION(ge25519_had_small_order)
static SALTPAN_NOINLINE int saltpan_ge25519_had_small_order(saltpan_u256 *r)
{
    saltpan_ge25519_double(r);
    RUN_STEPS(x_times_y);
    return saltpan_fe25519_is_zero(r + X);
}

/*
 * RFC 8032, section 5.1.3. Returns 0, or 1 if r is minus the point, or -1 if there is none. It lets
 * x = 0 pass with either sign, as that has small order. 2 F G = 1, so as an addend it has no
 * factor.
 */
SALTPAN_SECTION(ge25519_decode_vartime)
static SALTPAN_NOINLINE int saltpan_ge25519_decode_vartime(saltpan_u256 *r, const uint8_t *point)
{
    uint8_t *bytes = (uint8_t *)(r + Y), sign = point[31] & 0x80;
    saltpan_fe25519_decode(r + H, point);
    saltpan_fe25519_encode(bytes, r + H);
    SALTPAN_FORGET(bytes);
    bytes[31] |= sign;
    if (saltpan_differ(bytes, point, 32)) {
        return -1;
    }

    /* x^2 = u/v. The guess u (u v)^((p-5)/8) is a root of u/v or of -u/v, if either has one. */
    SALTPAN_FORGET(r);
    saltpan_fe25519_constant(r + G, SALTPAN_ONE_HALF);
    saltpan_fe25519_constant(r + Z, SALTPAN_D);
    RUN_STEPS(radicand);
    saltpan_fe25519_power_p58(r + X, r + T, r + Z + 1);
    RUN_STEPS(try_root);
    SALTPAN_FORGET(r);
    if (!saltpan_fe25519_is_zero(r + Y)) {
        if (!saltpan_fe25519_is_zero(r + Z)) {
            return -1;
        }
        saltpan_fe25519_constant(r + Z, SALTPAN_SQRT_MINUS_1);
        RUN_STEPS(other_root);
    }
    RUN_STEPS(take_root);
    bytes = (uint8_t *)(r + X);
    saltpan_fe25519_encode(bytes, r + X);
    return (bytes[0] ^ sign >> 7) & 1;
}

/* out[0..3] = the point as an addend of saltpan_ge25519_add, with the common factor 2 F G. */
SALTPAN_SECTION(ge25519_to_addend)
static SALTPAN_NOINLINE void saltpan_ge25519_to_addend(saltpan_u256 *r, saltpan_u256 *out)
{
    RUN_STEPS(sum_and_difference);
    saltpan_fe25519_constant(r + T, SALTPAN_D);
    RUN_STEPS(product_and_factor);
    for (uint8_t i = X; i <= Z; i++) {
        saltpan_u256_copy(out++, r + i);
    }
}

/* Makes the term a multiple of minus the point. Returns -1 if it is invalid or of small order. */
SALTPAN_SECTION(term_prepare_vartime)
static SALTPAN_NOINLINE int saltpan_term_prepare_vartime(saltpan_u256 *r, saltpan_term *term,
                                                         saltpan_multiples *multiples,
                                                         const uint8_t *point)
{
    int negated = saltpan_ge25519_decode_vartime(r, point);
    if (negated < 0) {
        return negated;
    }
    term->negative = (uint8_t)negated ^ 1;
    term->multiples = multiples;
    saltpan_ge25519_to_addend(r, multiples->part);
    int status = saltpan_ge25519_had_small_order(r);
    saltpan_ge25519_add(r, multiples->part, 0, 0);
    saltpan_ge25519_to_addend(r, multiples->part + 3);
    return status;
}

/*
 * Finds the term's highest digit at or below this position: odd, and below 2^(width-1) in size.
 *
 * With b the bits, the scalar is the sum of (b[i-1] - b[i]) 2^i. A window opens at the first
 * difference that is not zero, and sums `width` of them. Their signs alternate, so the sum's
 * trailing zeros are differences of zero, and the next search may start among them.
 */
SALTPAN_SECTION(next_digit_vartime)
static SALTPAN_NOINLINE void saltpan_next_digit_vartime(saltpan_term *term, int position)
{
    /* The digit is negative if the first bit is 1. Then complementing the bits gives its size. */
    uint8_t bits = (uint8_t)(term->scalar[position >> 3] << (~position & 7));
    uint8_t negative = bits >> 7, above = 0, size = 0;
    uint8_t left = term->multiples ? 3 : SALTPAN_BASE_WINDOW;
    do {
        bits = (uint8_t)(bits << 1);
        if (!(position-- & 7) && position > 0) {
            bits = term->scalar[position >> 3];
        }
        uint8_t below = bits >> 7 ^ negative;
        size = (uint8_t)(2 * size + below - above);
        above = below;
    } while (size ? --left : position > -2);
    uint8_t lowest = (uint8_t)position;
    for (lowest++; size && !(size & 1); lowest++) {
        size >>= 1;
    }
    term->digit = (uint8_t)(2 * size | negative);
    term->position = lowest;
}

/* r = the sum of the terms, for scalars below 2^bits; or minus that, and then it returns 1. */
SALTPAN_SECTION(ge25519_sum_terms_vartime)
static SALTPAN_NOINLINE uint8_t saltpan_ge25519_sum_terms_vartime(saltpan_u256 *r,
                                                                  saltpan_term *terms, uint8_t bits)
{
    uint8_t negated = 0, started = SALTPAN_POINTS == 1; /* small spends no code on this */
    saltpan_wipe(r, 4 * sizeof *r);
    r[H].limb[0] = r[G].limb[0] = r[F].limb[0] = 1;
    for (saltpan_term *term = terms; term < terms + SALTPAN_TERMS; term++) {
        SALTPAN_KEEP_POINTER(term);
        /* Only the first of four scalars can be longer than 128 bits. */
        saltpan_next_digit_vartime(term, SALTPAN_POINTS > 1 && term > terms ? 128 : bits);
    }
    for (uint8_t position = bits;; position--) {
        for (saltpan_term *term = terms; term < terms + SALTPAN_TERMS; term++) {
            SALTPAN_KEEP_POINTER(term);
            if (term->position != position) {
                continue;
            }
            SALTPAN_FORGET(r);
            SALTPAN_FORGET(position);
            uint8_t negative = term->negative ^ (term->digit & 1), index = term->digit >> 2;
            if (position) {
                saltpan_next_digit_vartime(term, position - 1);
            }
            const saltpan_u256 *addend = r + T;
            if (term->multiples) {
                addend = index ? term->multiples->part + 3 : term->multiples->part;
            } else {
                /* As a sum, so that no multiply helper need be linked. */
                unsigned entry = term->first_entry + index;
                unsigned offset = (unsigned)sizeof *r * (2 * entry + saltpan_opaque(entry));
                /* A table of one entry makes the selection a fast copy. */
                saltpan_table_select(r + T, 1, 0, SALTPAN_FLASH(saltpan_base_multiples) + offset);
                index = 0;
            }
            SALTPAN_FEED_WATCHDOG();
            if (started) {
                saltpan_ge25519_add(r, addend, negative ^ negated, index);
            } else {
                /* From the neutral point, G = F = 1 is right for an addend with no factor. */
                saltpan_fe25519_add(r + H, addend, addend + 1);
                saltpan_fe25519_sub(r + E, addend, addend + 1);
                for (uint8_t i = G; index && i <= F; i++) {
                    saltpan_u256_copy(r + i, addend + 3);
                }
                started = 1;
            }
            negated = negative;
        }
        if (position == 0) {
            return negated;
        }
        SALTPAN_FEED_WATCHDOG();
        if (started) {
            saltpan_ge25519_double(r);
        }
    }
}

#if defined(SALTPAN_SMALL)
/* R is not decoded: it must be the encoding of [S]B - [k]A. */
SALTPAN_SECTION(ge25519_verify_vartime)
SALTPAN_NOINLINE int saltpan_ge25519_verify_vartime(const uint8_t *signature, uint8_t *k,
                                                    const uint8_t *public_key)
{
    /* In this order, since an AVR reaches the start of its frame with less code. */
    struct {
        saltpan_term terms[SALTPAN_TERMS];
        saltpan_u256 r[SALTPAN_REGISTERS];
        saltpan_multiples multiples;
    } s;
    saltpan_wipe(s.terms, sizeof s.terms);
    s.terms[0].scalar = k;
    s.terms[1].scalar = signature + 32;
    if (saltpan_term_prepare_vartime(s.r, s.terms, &s.multiples, public_key)) {
        return -1;
    }
    uint8_t negated = saltpan_ge25519_sum_terms_vartime(s.r, s.terms, 253);
    saltpan_ge25519_encode(k, s.r);
    if (negated) {
        k[31] ^= 0x80;
    }
    return saltpan_ge25519_had_small_order(s.r) ? -1 : saltpan_differ(k, signature, 32);
}
#else
/*
 * Returns nonzero if [u]B + [v]B' - [c]A - [m]R is the neutral point, for B' = [2^128]B. `cm` has
 * |c| and m in 32 bytes each, and `uv` the others in 17.
 */
SALTPAN_SECTION(ge25519_is_neutral_vartime)
static SALTPAN_NOINLINE int saltpan_ge25519_is_neutral_vartime(const uint8_t *cm, uint8_t negative,
                                                               const uint8_t *uv, const uint8_t *A,
                                                               const uint8_t *R)
{
    saltpan_term terms[SALTPAN_TERMS];
    saltpan_u256 r[SALTPAN_REGISTERS];
    saltpan_multiples multiples[2];
    saltpan_wipe(terms, sizeof terms);
    terms[0].scalar = cm;
    terms[1].scalar = cm + 32;
    terms[2].scalar = uv;
    terms[3].scalar = uv + 17;
    terms[3].first_entry = SALTPAN_BASE_ENTRIES;
    if (saltpan_term_prepare_vartime(r, terms, multiples, A) ||
        saltpan_term_prepare_vartime(r, terms + 1, multiples + 1, R)) {
        return 0;
    }
    terms[0].negative ^= negative;

    uint8_t bytes = 32;
    while (bytes > 16 && !cm[bytes - 1]) {
        bytes--;
    }
    saltpan_ge25519_sum_terms_vartime(r, terms, bytes == 32 ? 253 : (uint8_t)(8 * bytes));
    RUN_STEPS(y_less_1); /* no other point has y = 1 */
    return saltpan_fe25519_is_zero(r + X);
}

/*
 * Checks the equation multiplied by an m of half the length, chosen so that c = m k (mod 8 L) is
 * just as short. m is prime to 8 L, the order of the whole group, so the verdict is the same even
 * for points of mixed order.
 */
SALTPAN_SECTION(ge25519_verify_vartime)
SALTPAN_NOINLINE int saltpan_ge25519_verify_vartime(const uint8_t *signature, uint8_t *k,
                                                    const uint8_t *public_key)
{
    uint8_t uv[2 * 17], negative = saltpan_sc25519_halve_vartime(k);
    saltpan_wipe(uv, sizeof uv);
    saltpan_sc25519_muladd(uv, k + 32, signature + 32, uv);
    saltpan_move(uv + 17, uv + 16, 16);
    uv[16] = 0;
    return saltpan_ge25519_is_neutral_vartime(k, negative, uv, public_key, signature) ? 0 : -1;
}
#endif
