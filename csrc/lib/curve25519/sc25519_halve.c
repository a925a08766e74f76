/*
 * A scalar as a fraction of two short ones: Euclid's algorithm on 8 L and k, stopped half way.
 * As in Lehmer's method, the steps are found from the top 32 bits, and applied in batches.
 */
#include "sc25519.h"

#include "../common/bytes.h"
#include "../common/constant_time.h"
#include "../common/integer.h"
#include "tables.h"
#include "../common/watchdog.h"

#if !defined(SALTPAN_SMALL)

/*
 * A row is a factor, and above it a remainder that is factor * k (mod 8 L), in 16-bit digits. The
 * first row's remainder is negative, in two's complement, so that every step is an addition. A
 * remainder's `size` is its complement in the first row, which is 1 less than its absolute value.
 *
 * The absolute remainders, each times the other row's factor, sum to 8 L. A row is only ever added
 * while its remainder is 2^128 or more, so the factors stay below 2^128.
 */
enum { SALTPAN_FACTOR_DIGITS = 8, SALTPAN_ROW_DIGITS = SALTPAN_FACTOR_DIGITS + 16 };
typedef uint16_t saltpan_euclid_row[SALTPAN_ROW_DIGITS];

/* A row has this many digits when its remainder has 144 bits. Fewer are never used. */
#define SALTPAN_SHORTEST_ROW (SALTPAN_FACTOR_DIGITS + 9)

/* a += factor * b, modulo the weight of `length` digits. `a` may be `b`. */
SALTPAN_SECTION(add_multiple_vartime)
static SALTPAN_NOINLINE void saltpan_add_multiple_vartime(uint16_t *a, const uint16_t *b,
                                                          uint16_t factor, uint8_t length)
{
#if defined(__AVR__) && defined(SALTPAN_HARDWARE_MULTIPLY)
    /* By bytes, which needs no helper. */
    uint8_t *to = (uint8_t *)a, low = (uint8_t)factor, high = (uint8_t)(factor >> 8);
    const uint8_t *from = (const uint8_t *)b;
    uint16_t carry = 0;
    length = (uint8_t)(2 * length);
    do {
        uint8_t byte = *from++;
        SALTPAN_FORGET(low); /* or they are widened, and each product takes three */
        SALTPAN_FORGET(high);
        uint16_t sum = (uint16_t)(saltpan_byte_product(byte, low) + *to + (uint8_t)carry);
        *to++ = (uint8_t)sum;
        carry = (uint16_t)(saltpan_byte_product(byte, high) + (sum >> 8) + (carry >> 8));
    } while (--length);
#else
    uint32_t sum = 0;
    do {
#if defined(SALTPAN_HARDWARE_MULTIPLY)
        sum += (uint32_t)factor * *b++ + *a;
#else
        sum += (uint32_t)saltpan_limb_product(factor, *b++) + *a;
#endif
        *a++ = (uint16_t)sum;
        sum >>= 16;
    } while (--length);
#endif
}

/* Single steps are enough, but slower. RISC-V has no flash to spare for more. */
#if defined(SALTPAN_ASM_RISCV)
#define saltpan_euclid_batch_vartime(rows, length) 0
#else
/* The top 32 bits of a row's size, and how many of each row have been added up in it. */
typedef struct {
    uint32_t head;
    uint16_t weights[2];
} saltpan_euclid_head;

/* Sets the heads to the sizes' top bits, at the same weight. That is 2^112 or more. */
static SALTPAN_INLINE void saltpan_euclid_heads(saltpan_euclid_head *heads, const uint16_t *first,
                                                const uint16_t *second, uint8_t length)
{
    first += length - 3;
    second += length - 3;
    uint32_t a = ~((uint32_t)first[2] << 16 | first[1]), b = (uint32_t)second[2] << 16 | second[1];
    for (uint16_t bit = 0x8000; length > SALTPAN_SHORTEST_ROW && !((a | b) >> 31); bit >>= 1) {
        a = a << 1 | !(*first & bit);
        b = b << 1 | !!(*second & bit);
    }
    heads[0].head = a;
    heads[1].head = b;
    heads[0].weights[0] = heads[1].weights[1] = 1;
    heads[0].weights[1] = heads[1].weights[0] = 0;
}

/*
 * Takes the steps that the heads show to be safe, and returns 0 if there are none.
 *
 * The heads stay at 2^17 or more, so the weights stay below 2^15, and so does the error of each
 * head. So both remainders stay above 2^128.
 */
SALTPAN_SECTION(euclid_batch_vartime)
static SALTPAN_NOINLINE int saltpan_euclid_batch_vartime(saltpan_euclid_row *rows, uint8_t length)
{
    const uint32_t least = (uint32_t)1 << 17;
    saltpan_euclid_head heads[2], *larger = heads, *smaller = heads + 1;
    saltpan_euclid_heads(heads, rows[0], rows[1], length);
    for (;;) {
        if (larger->head < smaller->head) {
            saltpan_euclid_head *other = larger;
            larger = smaller;
            smaller = other;
        }
        uint32_t step = smaller->head, left = larger->head - step;
        uint16_t x = smaller->weights[0], y = smaller->weights[1];
        if (step < least || left < least) {
            break;
        }
        for (left -= least; left >= step; step <<= 1) {
            left -= step;
            x = (uint16_t)(x << 1);
            y = (uint16_t)(y << 1);
        }
        larger->head = left + least;
        larger->weights[0] += x;
        larger->weights[1] += y;
    }
    if (!(heads[0].weights[1] | heads[1].weights[0])) {
        return 0;
    }
    saltpan_euclid_row first;
    saltpan_move(first, rows[0], sizeof first);
    /* A row holds itself once already. */
    saltpan_add_multiple_vartime(rows[0], rows[0], heads[0].weights[0] - 1, length);
    saltpan_add_multiple_vartime(rows[0], rows[1], heads[0].weights[1], length);
    saltpan_add_multiple_vartime(rows[1], rows[1], heads[1].weights[1] - 1, length);
    saltpan_add_multiple_vartime(rows[1], first, heads[1].weights[0], length);
    return 1;
}
#endif

/* Returns the length in bits of the row, or with `flip` of its complement. */
SALTPAN_SECTION(row_bits_vartime)
static SALTPAN_NOINLINE unsigned saltpan_row_bits_vartime(const uint16_t *row, uint16_t flip,
                                                          uint8_t length)
{
    while (--length && row[length] == flip) {
    }
    unsigned bits = 16u * length;
    for (uint16_t top = row[length] ^ flip; top; top >>= 1) {
        bits++;
    }
    return bits;
}

/* Takes one step on the whole rows; or returns the number of a row that is short enough, plus 1. */
static SALTPAN_INLINE uint8_t saltpan_euclid_step(saltpan_euclid_row *rows, uint8_t length)
{
    unsigned first = saltpan_row_bits_vartime(rows[0], 0xffff, length);
    unsigned second = saltpan_row_bits_vartime(rows[1], 0, length);
    if (first <= 256 || second <= 256) {
        return second <= 256 ? 2 : 1;
    }
    uint8_t top = length - 1;
    while (top > SALTPAN_FACTOR_DIGITS && (rows[0][top] ^ rows[1][top]) == 0xffff) {
        top--;
    }
    uint16_t *larger = rows[0], *smaller = rows[1];
    uint8_t shift = (uint8_t)(first - second);
    if (0xffffu - rows[0][top] < rows[1][top]) {
        larger = rows[1];
        smaller = rows[0];
        shift = (uint8_t)-shift;
    }
    shift -= shift > 0;
    saltpan_add_multiple_vartime(larger + (shift >> 4), smaller, (uint16_t)(1u << (shift & 15)),
                                 (uint8_t)(length - (shift >> 4)));
    return 0;
}

SALTPAN_SECTION(sc25519_halve_vartime)
SALTPAN_NOINLINE uint8_t saltpan_sc25519_halve_vartime(uint8_t *k)
{
    saltpan_euclid_row rows[2];
    saltpan_u256 minus_order;
    uint8_t length = SALTPAN_ROW_DIGITS, shorter = 0;
    saltpan_flash_read(&minus_order, 32,
                       SALTPAN_FLASH(saltpan_sc25519_constants) + 32u * SALTPAN_MINUS_L);
    saltpan_u256_store(k + 32, &minus_order);
    saltpan_wipe(rows, sizeof rows);
    for (uint8_t i = 0; i < 16; i++) {
        SALTPAN_FORGET(i); /* or GCC calls memcpy */
        rows[0][SALTPAN_FACTOR_DIGITS + i] = saltpan_load16(k + 32 + 2 * i);
        rows[1][SALTPAN_FACTOR_DIGITS + i] = saltpan_load16(k + 2 * i);
    }
    saltpan_add_multiple_vartime(rows[0], rows[0], 8 - 1, length);
    rows[1][0] = 1;

    while (!shorter) {
        SALTPAN_FEED_WATCHDOG();
        while (length > SALTPAN_SHORTEST_ROW && rows[0][length - 1] == 0xffff &&
               !rows[1][length - 1]) {
            length--;
        }
        if (!saltpan_euclid_batch_vartime(rows, length)) {
            shorter = saltpan_euclid_step(rows, length);
        }
    }

    /* The two factors are prime to each other, so one is odd. */
    uint8_t negative = shorter == 1 ? rows[0][0] & 1 : ~rows[1][0] & 1;
    const uint16_t *chosen = negative ? rows[0] : rows[1];
    uint16_t flip = (uint16_t)(0u - negative), carry = negative;
    for (uint8_t i = 0; i < 16; i++, k += 2) {
        uint16_t c = (uint16_t)((chosen[SALTPAN_FACTOR_DIGITS + i] ^ flip) + carry);
        uint16_t m = i < SALTPAN_FACTOR_DIGITS ? chosen[i] : 0;
        carry &= !c;
        k[0] = (uint8_t)c;
        k[1] = (uint8_t)(c >> 8);
        k[32] = (uint8_t)m;
        k[33] = (uint8_t)(m >> 8);
    }
    return negative;
}

#endif
