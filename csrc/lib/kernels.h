/*
 * The kernels that assembly may replace, each with its contract. Internal, and free to change.
 *
 * Numbers are little-endian arrays of limbs. A field element is any 256-bit number, and stands
 * for its residue modulo p = 2^255 - 19: every kernel accepts the whole range, and may return any
 * 256-bit number with the right residue. All operands are secret.
 */
#ifndef SALTPAN_KERNELS_H
#define SALTPAN_KERNELS_H

#include <stdint.h>

#include "compiler.h"
#include "config.h"
#include "flash.h"

#if SALTPAN_LIMB_BITS == 32
typedef uint32_t saltpan_limb;
typedef uint64_t saltpan_double_limb;
#elif SALTPAN_LIMB_BITS == 16
typedef uint16_t saltpan_limb;
typedef uint32_t saltpan_double_limb;
#else
#error "SALTPAN_LIMB_BITS must be 16 or 32"
#endif

#define SALTPAN_LIMBS (256 / SALTPAN_LIMB_BITS)

/* The Cortex-M0 kernels load 32-bit words, whatever the C's limbs are. */
#if defined(SALTPAN_ASM_ARMV6M)
#define SALTPAN_KERNEL_ALIGNED SALTPAN_ALIGNED(4)
#else
#define SALTPAN_KERNEL_ALIGNED
#endif

typedef struct {
    saltpan_limb limb[SALTPAN_LIMBS] SALTPAN_KERNEL_ALIGNED;
} saltpan_u256;

typedef union {
    saltpan_limb limb[2 * SALTPAN_LIMBS];
    saltpan_u256 half[2];
} saltpan_u512;

/* out = a * b and out = a^2, exactly. `out` overlaps no input. */
void saltpan_mul256(saltpan_u512 *out, const saltpan_u256 *a, const saltpan_u256 *b);
void saltpan_sqr256(saltpan_u512 *out, const saltpan_u256 *a);

/* out = a (mod p). `out` does not overlap `a`. */
void saltpan_fe25519_reduce(saltpan_u256 *out, const saltpan_u512 *a);

/* out = a * b, a^2, a + b, a - b and 121666 a (mod p). `out` may be the same as any input. */
void saltpan_fe25519_mul(saltpan_u256 *out, const saltpan_u256 *a, const saltpan_u256 *b);
void saltpan_fe25519_sqr(saltpan_u256 *out, const saltpan_u256 *a);
void saltpan_fe25519_add(saltpan_u256 *out, const saltpan_u256 *a, const saltpan_u256 *b);
void saltpan_fe25519_sub(saltpan_u256 *out, const saltpan_u256 *a, const saltpan_u256 *b);
void saltpan_fe25519_mul121666(saltpan_u256 *out, const saltpan_u256 *a);

/* Exchanges a and b if swap is 1, and leaves them if it is 0. They do not overlap. */
void saltpan_fe25519_cswap(saltpan_u256 *a, saltpan_u256 *b, uint8_t swap);

/*
 * out[0..2] = entry `index` of a table whose entries are three numbers each. It reads them all, so
 * the index may be secret. index < entries.
 */
void saltpan_table_select(saltpan_u256 *out, uint8_t entries, uint8_t index, saltpan_flash table);

/*
 * In the three kernels below, a uint32_t pointer only says that the memory is aligned: what is
 * stored there is little-endian on any CPU. A `block` needs no alignment.
 */

/* Takes a block of 128 bytes into the state, which is eight 64-bit words. */
void saltpan_sha512_compress(uint32_t *state, const uint8_t *block);

/*
 * h = (h + block + 2^128 pad) r, modulo 2^130 - 5, for a block of 16 bytes and a pad of 0 or 1.
 * The state is the clamped r in 16 bytes, then h in 20. Before and after, h < 5 * 2^128.
 */
void saltpan_poly1305_block(uint32_t *state, const uint8_t *block, uint8_t pad);

/* out = in + ten double rounds of it, in 16 words. They do not overlap. */
void saltpan_salsa20_core(uint32_t *out, const uint32_t *in);

#endif
