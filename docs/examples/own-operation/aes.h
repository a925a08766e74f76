/* AES-128 encryption of one block (FIPS 197), in two ways. Examples, not a library. */
#ifndef AES_H
#define AES_H

#include <stdint.h>

/* Not constant-time. Call aes_table_init once, before it. */
void aes_table(uint8_t out[16], const uint8_t key[16], const uint8_t block[16]);
void aes_table_init(void);

void aes_bitsliced(uint8_t out[16], const uint8_t key[16], const uint8_t block[16]);

#endif
