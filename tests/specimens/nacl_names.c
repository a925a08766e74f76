/* NaCl's own forms, as functions with no header: zero-padded boxes and combined signatures. */
#include "saltpan.h"

typedef unsigned char byte;
typedef unsigned long long size;

void randombytes(byte *, size);

int crypto_secretbox(byte *c, const byte *m, size n, const byte *nonce, const byte *key)
{
    saltpan_secretbox(c + 16, m + 32, n - 32, nonce, key);
    saltpan_wipe(c, 16);
    return 0;
}

int crypto_box_open(byte *m, const byte *c, size n, const byte *nonce, const byte *public_key,
                    const byte *secret_key)
{
    return saltpan_box_open(m + 32, c + 16, n - 16, nonce, public_key, secret_key);
}

int crypto_sign_keypair(byte *public_key, byte *secret_key)
{
    randombytes(secret_key, 32);
    saltpan_ed25519_keypair(public_key, secret_key, secret_key);
    return 0;
}

int crypto_sign(byte *out, size *out_length, const byte *m, size n, const byte *secret_key)
{
    saltpan_sign(out, m, n, secret_key);
    *out_length = n + 64;
    return 0;
}

int crypto_sign_open(byte *out, size *out_length, const byte *text, size n, const byte *key)
{
    *out_length = n - 64;
    return saltpan_sign_open(out, text, n, key);
}
