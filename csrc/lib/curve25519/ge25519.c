/* Secret multiples of the base point, by the signed combs of docs/internals/kernels.md. */
#include "ge25519.h"

#include "../common/constant_time.h"
#include "ge25519_registers.h"
#include "../common/multiplier.h"
#include "tables.h"
#include "../common/watchdog.h"
#include "../common/kernels.h"

/* How many bits of the scalar a comb spans, and the size of its table. */
#define SALTPAN_COMB_BITS (SALTPAN_COMB_TEETH * SALTPAN_COMB_SPACING)
#define SALTPAN_COMB_BYTES (SALTPAN_COMB_ENTRIES * SALTPAN_ENTRY_BYTES)

SALTPAN_SECTION(ge25519_pack)
SALTPAN_NOINLINE void saltpan_ge25519_pack(uint8_t *out, saltpan_u256 *xy)
{
    uint8_t *x = (uint8_t *)xy;
    saltpan_fe25519_encode(x, xy);
    saltpan_fe25519_encode(out, xy + 1);
    out[31] |= (uint8_t)(x[0] << 7);
}

/*
 * Selects the entry for one comb's teeth. The table has the sums whose highest tooth is +1, and the
 * others are their negatives: for those it returns 1. Not inlined, so that the caller's frame stays
 * small.
 */
SALTPAN_SECTION(comb_select)
static SALTPAN_NOINLINE uint8_t saltpan_comb_select(saltpan_u256 *out, const uint8_t *scalar,
                                                    uint8_t position, uint8_t form)
{
    unsigned offset = 0;
    for (unsigned rest = position; rest >= SALTPAN_COMB_BITS; rest -= SALTPAN_COMB_BITS) {
        /* Opaque, or the loop could become calls of the compiler's helpers. */
        offset = (unsigned)saltpan_opaque((saltpan_limb)(offset + SALTPAN_COMB_BYTES));
    }
    uint8_t teeth = 0;
    for (uint8_t tooth = 0; tooth < SALTPAN_COMB_TEETH; tooth++) {
        SALTPAN_FORGET(position);
        uint8_t bit = (scalar[position >> 3] >> (position & 7)) & 1;
        if (form != SALTPAN_AS_EDWARDS && (uint8_t)(position - 3) > 250) {
            bit = position == 254;
        }
        teeth = (uint8_t)(teeth << 1 | bit);
        position += SALTPAN_COMB_SPACING;
    }
    uint8_t negative = teeth & 1;
    negative ^= 1; /* in one statement, GCC at -O0 would compare and branch */
    uint8_t index = (uint8_t)(teeth ^ saltpan_mask(negative)) >> 1;
    SALTPAN_FEED_WATCHDOG();
    saltpan_table_select(out, SALTPAN_COMB_ENTRIES, index % SALTPAN_COMB_ENTRIES,
                         SALTPAN_FLASH(saltpan_combs) + offset);
    return negative;
}

/* To subtract an entry, it is added to minus the sum, which then stays negated until the next. */
static SALTPAN_INLINE void saltpan_ge25519_comb(saltpan_u256 *r, const uint8_t *scalar,
                                                uint8_t form)
{
    uint8_t negated = 0;
    saltpan_flash_read(r, sizeof saltpan_comb_start, SALTPAN_FLASH(saltpan_comb_start));
    for (uint8_t row = SALTPAN_COMB_SPACING - 1;; row--) {
        SALTPAN_FORGET(row);
        for (uint8_t position = row;; position = (uint8_t)(position + SALTPAN_COMB_BITS)) {
            uint8_t negative = saltpan_comb_select(r + T, scalar, position, form);
            saltpan_ge25519_add(r, r + T, negative ^ negated, 0);
            negated = negative;
            if (position + 1 > (SALTPAN_COMBS - 1) * SALTPAN_COMB_BITS) {
                break;
            }
        }
        if (row == 0) {
            break;
        }
        saltpan_ge25519_double(r);
    }
    RUN_STEPS(minus_e);
    saltpan_fe25519_cswap(r + E, r + X, negated);
}

SALTPAN_SECTION(ge25519_base)
SALTPAN_NOINLINE int saltpan_ge25519_base(uint8_t *out, const uint8_t *scalar, uint8_t form)
{
    saltpan_u256 r[SALTPAN_REGISTERS];
    int modes = saltpan_multiplier_acquire();
    if (modes < 0) {
        return modes;
    }
    saltpan_ge25519_comb(r, scalar, form);
    if (form != SALTPAN_AS_EDWARDS) {
        RUN_STEPS(to_montgomery);
    }
    saltpan_ge25519_encode(out, r);
    saltpan_multiplier_release(modes);
    return 0;
}
