/* Scalar multiplication and point encodings. docs/kernels.md explains the two methods. */
#include "ge25519.h"

#include "constant_time.h"
#include "ge25519_formulas.h"
#include "integer.h"
#include "tables.h"

#define SALTPAN_ENTRY_BYTES (3u * sizeof(saltpan_u256))
#define SALTPAN_POINT_WINDOW 4
#define SALTPAN_POINT_MULTIPLES (1 << (SALTPAN_POINT_WINDOW - 2))

enum { SALTPAN_D, SALTPAN_2D, SALTPAN_SQRT_MINUS_1 };

/* The position is public, and the bits below position 0 are zero. */
SALTPAN_SECTION(scalar_bit)
static SALTPAN_NOINLINE uint8_t saltpan_scalar_bit(const uint8_t *scalar, int position)
{
    return position < 0 ? 0 : (scalar[position >> 3] >> (position & 7)) & 1;
}

/* Uses up the point. */
SALTPAN_SECTION(ge25519_encode)
static SALTPAN_NOINLINE void saltpan_ge25519_encode(uint8_t *out, saltpan_u256 *r, uint8_t form)
{
    if (form == SALTPAN_AS_MONTGOMERY) {
        /* u = (1 + y)/(1 - y), which takes y's place. It has no sign. */
        ADD(E, Z, Y);
        SUB(Z, Z, Y);
        saltpan_u256_copy(r + Y, r + E, 1);
        SUB(X, X, X);
    }
    saltpan_u256_copy(r + T, r + Z, 1);
    saltpan_fe25519_invert(r + T);
    MUL(X, X, T);
    MUL(Y, Y, T);
    saltpan_fe25519_encode(out, r + X);
    uint8_t sign = (uint8_t)(out[0] << 7);
    saltpan_fe25519_encode(out, r + Y);
    out[31] |= sign;
}

/* ---- The base point, by signed combs ---- */

SALTPAN_SECTION(ge25519_comb)
static SALTPAN_NOINLINE void saltpan_ge25519_comb(saltpan_u256 *r, const uint8_t *scalar)
{
    saltpan_flash_read(r, sizeof saltpan_comb_start, SALTPAN_FLASH(saltpan_comb_start));
    for (uint8_t row = SALTPAN_COMB_SPACING - 1;; row--) {
        saltpan_flash table = SALTPAN_FLASH(saltpan_combs);
        int position = row;
        for (uint8_t comb = 0; comb < SALTPAN_COMBS; comb++) {
            if (comb > 0 || row < SALTPAN_COMB_SPACING - 1) {
                saltpan_ge25519_extend(r);
            }
            uint8_t teeth = 0;
            for (uint8_t tooth = 0; tooth < SALTPAN_COMB_TEETH; tooth++) {
                teeth = (uint8_t)(teeth << 1 | saltpan_scalar_bit(scalar, position));
                position += SALTPAN_COMB_SPACING;
            }
            /* The table has the sums whose highest tooth is +1. The others are their negatives. */
            uint8_t negate = teeth & 1;
            negate ^= 1; /* apart, or GCC at -O0 makes the two a comparison, and branches */
            uint8_t index = (uint8_t)(teeth ^ saltpan_mask(negate)) >> 1;
            saltpan_table_select(r + E, SALTPAN_COMB_ENTRIES, index % SALTPAN_COMB_ENTRIES, table);
            saltpan_ge25519_plus(r, negate);
            table += SALTPAN_COMB_ENTRIES * SALTPAN_ENTRY_BYTES;
        }
        if (row == 0) {
            break;
        }
        saltpan_ge25519_twice(r);
    }
}

SALTPAN_SECTION(ge25519_base)
SALTPAN_NOINLINE void saltpan_ge25519_base(uint8_t *out, const uint8_t *scalar, uint8_t form)
{
    saltpan_u256 r[SALTPAN_REGISTERS];
    saltpan_ge25519_comb(r, scalar);
    saltpan_ge25519_encode(out, r, form);
    saltpan_clean_up(r, sizeof r);
}

/* ---- Two public points, by sliding windows ---- */

SALTPAN_SECTION(fe25519_constant)
static SALTPAN_NOINLINE void saltpan_fe25519_constant(saltpan_u256 *out, uint8_t which)
{
    saltpan_flash_read(out, 32, SALTPAN_FLASH(saltpan_fe25519_constants) + 32u * which);
}

/* Uses up its operand. */
SALTPAN_SECTION(fe25519_is_zero)
static SALTPAN_NOINLINE int saltpan_fe25519_is_zero(saltpan_u256 *a)
{
    saltpan_fe25519_encode((uint8_t *)a, a);
    return saltpan_reject_zero((const uint8_t *)a, 32);
}

/* Orders 1 and 2 have x = 0, order 4 has y = 0, and order 8 doubles to that: x^2 + y^2 = 0. */
SALTPAN_SECTION(ge25519_has_small_order)
static SALTPAN_NOINLINE int saltpan_ge25519_has_small_order(saltpan_u256 *r)
{
    SQR(E, X);
    SQR(F, Y);
    ADD(E, E, F);
    MUL(E, E, X);
    MUL(E, E, Y);
    return saltpan_fe25519_is_zero(r + E);
}

/*
 * RFC 8032, section 5.1.3, with T. It lets x = 0 pass with either sign, as that has small order.
 * `spare` is room for one more field element.
 */
SALTPAN_SECTION(ge25519_decode_vartime)
static SALTPAN_NOINLINE int saltpan_ge25519_decode_vartime(saltpan_u256 *r, saltpan_u256 *spare,
                                                           const uint8_t *point)
{
    uint8_t *bytes = (uint8_t *)spare, sign = point[31] & 0x80;
    saltpan_fe25519_decode(r + Y, point);
    saltpan_fe25519_encode(bytes, r + Y);
    bytes[31] |= sign;
    if (saltpan_compare(bytes, point, 32)) {
        return -1;
    }

    /* x^2 = u/v. The guess u (u v)^((p-5)/8) is a root of u/v or of -u/v, if either has one. */
    saltpan_wipe(r + Z, 32);
    r[Z].limb[0] = 1;
    saltpan_fe25519_constant(r + F, SALTPAN_D);
    SQR(E, Y);
    MUL(F, F, E);
    SUB(E, E, Z); /* u */
    ADD(F, F, Z); /* v */
    MUL(T, E, F);
    saltpan_fe25519_power_p58(r + G, r + T);
    MUL(X, G, E);
    SQR(G, X);
    MUL(G, G, F);
    ADD(H, G, E);
    SUB(G, G, E);
    if (!saltpan_fe25519_is_zero(r + G)) {
        if (!saltpan_fe25519_is_zero(r + H)) {
            return -1;
        }
        saltpan_fe25519_constant(r + G, SALTPAN_SQRT_MINUS_1);
        MUL(X, X, G);
    }

    saltpan_fe25519_encode(bytes, r + X);
    if ((uint8_t)(bytes[0] << 7) != sign) {
        SUB(E, X, X);
        SUB(X, E, X);
    }
    MUL(T, X, Y);
    return 0;
}

/* A point as saltpan_ge25519_add takes it, but times a factor, which comes last. */
typedef struct {
    saltpan_u256 part[4];
} saltpan_ge25519_addend;

SALTPAN_SECTION(ge25519_keep)
static SALTPAN_NOINLINE void saltpan_ge25519_keep(saltpan_u256 *r, saltpan_ge25519_addend *out)
{
    ADD(E, Y, X);
    SUB(F, Y, X);
    saltpan_fe25519_constant(r + G, SALTPAN_2D);
    MUL(G, G, T);
    ADD(H, Z, Z);
    saltpan_u256_copy(out->part, r + E, 4);
}

SALTPAN_SECTION(ge25519_add_kept)
static SALTPAN_NOINLINE void
saltpan_ge25519_add_kept(saltpan_u256 *r, const saltpan_ge25519_addend *addend, uint8_t negate)
{
    saltpan_u256_copy(r + E, addend->part, 3);
    saltpan_fe25519_mul(r + Z, r + Z, addend->part + 3);
    saltpan_ge25519_plus(r, negate);
}

/* A scalar's signed digits, found from the top down so that they need not be stored. */
typedef struct {
    const uint8_t *scalar;
    uint8_t width;
    int8_t digit;   /* what is still to be added, in units of 2^position */
    uint8_t inside; /* positions left in the current window */
} saltpan_digits;

/*
 * The digit at this position: zero, or odd and below 2^(width-1) in size.
 *
 * With b the bits, the scalar is the sum of (b[i-1] - b[i]) 2^i. A window opens at the first term
 * that is not zero, and sums `width` terms. Its digit waits for the position at which it is odd.
 */
SALTPAN_SECTION(next_digit_vartime)
static SALTPAN_NOINLINE int8_t saltpan_next_digit_vartime(saltpan_digits *digits, int position)
{
    if (!digits->inside) {
        int8_t sum = 0;
        uint8_t above = saltpan_scalar_bit(digits->scalar, position);
        for (uint8_t i = 0; i < digits->width; i++) {
            uint8_t below = saltpan_scalar_bit(digits->scalar, --position);
            sum = (int8_t)(2 * sum + below - above);
            if (!sum) {
                return 0;
            }
            above = below;
        }
        digits->digit = sum;
        digits->inside = digits->width;
    }
    int8_t digit = digits->digit;
    for (uint8_t i = --digits->inside; i > 0; i--) {
        if (digit & 1) {
            return 0;
        }
        digit /= 2;
    }
    if (digit & 1) {
        digits->digit = 0;
        return digit;
    }
    return 0;
}

/* A, 3A, 5A and so on. 2A waits in the last place. */
SALTPAN_SECTION(ge25519_keep_multiples)
static SALTPAN_NOINLINE void saltpan_ge25519_keep_multiples(saltpan_u256 *r,
                                                            saltpan_ge25519_addend *multiples)
{
    saltpan_ge25519_addend *last = multiples + SALTPAN_POINT_MULTIPLES - 1, *addend = multiples;
    saltpan_ge25519_keep(r, multiples);
    saltpan_ge25519_twice(r);
    saltpan_ge25519_extend(r);
    saltpan_ge25519_keep(r, last);
    while (multiples != last) {
        saltpan_ge25519_add_kept(r, addend, 0);
        saltpan_ge25519_extend(r);
        saltpan_ge25519_keep(r, ++multiples);
        addend = last;
    }
}

/* The place of a digit's size among the odd numbers. */
static SALTPAN_INLINE uint8_t saltpan_digit_index_vartime(int8_t digit)
{
    return (uint8_t)(digit < 0 ? -digit : digit) >> 1;
}

SALTPAN_SECTION(ge25519_walk_vartime)
static SALTPAN_NOINLINE void saltpan_ge25519_walk_vartime(saltpan_u256 *r, const uint8_t *s,
                                                          const uint8_t *k,
                                                          const saltpan_ge25519_addend *multiples)
{
    saltpan_digits of_s = {s, SALTPAN_BASE_WINDOW, 0, 0}, of_k = {k, SALTPAN_POINT_WINDOW, 0, 0};
    saltpan_wipe(r, 3 * sizeof r[0]);
    r[Y].limb[0] = r[Z].limb[0] = 1;
    for (uint8_t position = 254; position-- > 0;) {
        saltpan_ge25519_twice(r);
        int8_t digit = saltpan_next_digit_vartime(&of_k, position);
        if (digit) {
            saltpan_ge25519_extend(r);
            saltpan_ge25519_add_kept(r, multiples + saltpan_digit_index_vartime(digit), digit > 0);
        }
        digit = saltpan_next_digit_vartime(&of_s, position);
        if (digit) {
            /* An entry is three numbers. As a sum, so that no multiply helper need be linked. */
            unsigned index = saltpan_digit_index_vartime(digit);
            unsigned offset = (unsigned)sizeof r[0] * (2 * index + saltpan_opaque(index));
            saltpan_ge25519_extend(r);
            /* A table of one entry makes the selection a fast copy. */
            saltpan_table_select(r + E, 1, 0, SALTPAN_FLASH(saltpan_base_multiples) + offset);
            saltpan_ge25519_plus(r, digit < 0);
        }
    }
}

SALTPAN_SECTION(ge25519_combine_vartime)
SALTPAN_NOINLINE int saltpan_ge25519_combine_vartime(uint8_t *out, const uint8_t *s,
                                                     const uint8_t *k, const uint8_t *point)
{
    saltpan_u256 r[SALTPAN_REGISTERS];
    saltpan_ge25519_addend multiples[SALTPAN_POINT_MULTIPLES];
    if (saltpan_ge25519_decode_vartime(r, multiples[0].part, point) ||
        saltpan_ge25519_has_small_order(r)) {
        return -1;
    }
    saltpan_ge25519_keep_multiples(r, multiples);
    saltpan_ge25519_walk_vartime(r, s, k, multiples);
    if (saltpan_ge25519_has_small_order(r)) {
        return -1;
    }
    saltpan_ge25519_encode(out, r, SALTPAN_AS_EDWARDS);
    return 0;
}
