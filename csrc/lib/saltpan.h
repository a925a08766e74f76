/*
 * saltpan: constant-time public-key cryptography for microcontrollers.
 *
 * For every function here:
 * - No branch and no address depends on a secret.
 * - Buffers need no alignment, and an output may be the same buffer as an input.
 * - There is no heap and no static RAM. Secrets on the stack are wiped before it returns.
 * - Interrupts may stay enabled.
 */
#ifndef SALTPAN_H
#define SALTPAN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * X25519 (RFC 7748): the secret shared between our `scalar` and the peer's public `point`.
 * The scalar is clamped here, and the point's top bit is ignored. Hash the result before using
 * it as a key.
 *
 * Returns 0, or -1 when the point has small order; `out` is then all zero and must not be used.
 */
int saltpan_x25519(uint8_t out[32], const uint8_t scalar[32], const uint8_t point[32]);

/* The X25519 public key for `scalar`, which should be 32 random bytes. */
void saltpan_x25519_base(uint8_t out[32], const uint8_t scalar[32]);

#ifdef __cplusplus
}
#endif

#endif
