/* Each file here is right as it stands, and has the faults that its defines put in. */
#include <stddef.h>
#include <stdint.h>

void dh(uint8_t *out, const uint8_t *scalar, const uint8_t *point);
int verify(const uint8_t *signature, const uint8_t *key, const uint8_t *message, size_t length);
void field_add(uint8_t *out, const uint8_t *a, const uint8_t *b);
void mac(uint8_t *out, const uint8_t *message, size_t length, const uint8_t *key);
void exchange(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t swap);
int open_box(uint8_t *out, const uint8_t *boxed, size_t length, const uint8_t *nonce,
             const uint8_t *key);

/* Gives back its argument. */
uint8_t pass_on(uint8_t byte);
void feed(void);
