/*
 * Products of BYTES bytes for the prover, with limbs of the types LIMB and WIDE. With DROP, each
 * loses one carry.
 */
#include <stdint.h>

#ifndef DROP
#define DROP 0
#endif

enum { N = BYTES / sizeof(LIMB), BITS = 8 * sizeof(LIMB) };

void rows(LIMB *out, const LIMB *a, const LIMB *b)
{
    for (int i = 0; i < N; i++) {
        out[i] = 0;
    }
    for (int i = 0; i < N; i++) {
        LIMB carry = 0;
        for (int j = 0; j < N; j++) {
            const WIDE sum = (WIDE)a[j] * b[i] + out[i + j] + carry;
            out[i + j] = (LIMB)sum;
            carry = DROP && i == 1 && j == 1 ? 0 : (LIMB)(sum >> BITS);
        }
        out[i + N] = carry;
    }
}

/* The products' lower and upper halves are summed apart, so neither sum overflows. */
void columns(LIMB *out, const LIMB *a, const LIMB *b)
{
    WIDE low = 0;
    for (int k = 0; k < 2 * N; k++) {
        WIDE high = 0;
        for (int i = k < N ? 0 : k - N + 1; i <= k && i < N; i++) {
            const WIDE product = (WIDE)a[i] * b[k - i];
            low += (LIMB)product;
            high += product >> BITS;
        }
        out[k] = (LIMB)low;
        low = DROP && k == N ? high : high + (low >> BITS);
    }
}

/* Three limbs hold the sum, and each carry is found by a comparison. */
void comba(LIMB *out, const LIMB *a, const LIMB *b)
{
    LIMB low = 0, middle = 0;
    for (int k = 0; k < 2 * N; k++) {
        LIMB high = 0;
        for (int i = k < N ? 0 : k - N + 1; i <= k && i < N; i++) {
            const WIDE product = (WIDE)a[i] * b[k - i];
            LIMB upper = (LIMB)(product >> BITS);
            low += (LIMB)product;
            upper += low < (LIMB)product;
            middle += upper;
            high += DROP && k == N ? 0 : middle < upper;
        }
        out[k] = low;
        low = middle;
        middle = high;
    }
}
