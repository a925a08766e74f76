/* crypto_scalarmult, which is X25519. Only saltpan_nacl.h includes this. */

#define crypto_scalarmult_BYTES 32U
#define crypto_scalarmult_SCALARBYTES 32U
#define crypto_scalarmult saltpan_x25519
#define crypto_scalarmult_curve25519_BYTES 32U
#define crypto_scalarmult_curve25519_SCALARBYTES 32U
#define crypto_scalarmult_curve25519 crypto_scalarmult
#define crypto_scalarmult_curve25519_base crypto_scalarmult_base

static inline int crypto_scalarmult_base(uint8_t *out, const uint8_t *scalar)
{
    saltpan_x25519_base(out, scalar);
    return 0;
}
