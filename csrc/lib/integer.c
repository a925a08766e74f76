/* Portable 256-bit products. B stands for the limb radix. */
#include "kernels.h"

#ifndef SALTPAN_ASM_MUL256
SALTPAN_SECTION(mul256)
void saltpan_mul256(saltpan_u512 *out, const saltpan_u256 *a, const saltpan_u256 *b)
{
    for (int j = 0; j < SALTPAN_LIMBS; j++) {
        out->limb[j] = 0;
    }
    for (int i = 0; i < SALTPAN_LIMBS; i++) {
        saltpan_limb *row = out->limb + i;
        saltpan_limb factor = a->limb[i];
        saltpan_limb carry = 0;
        for (int j = 0; j < SALTPAN_LIMBS; j++) {
            /* At most (B-1)^2 + 2(B-1) = B^2 - 1. */
            saltpan_double_limb sum = (saltpan_double_limb)factor * b->limb[j] + row[j] + carry;
            row[j] = (saltpan_limb)sum;
            carry = (saltpan_limb)(sum >> SALTPAN_LIMB_BITS);
        }
        row[SALTPAN_LIMBS] = carry;
    }
}
#endif

#ifndef SALTPAN_ASM_SQR256
SALTPAN_SECTION(sqr256)
void saltpan_sqr256(saltpan_u512 *out, const saltpan_u256 *a)
{
    saltpan_mul256(out, a, a);
}
#endif
