#include <stdint.h>

#ifndef KEPT
#define KEPT
#endif

unsigned is_set(uint8_t byte);
void swap_if(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t swap);
