#include <stdint.h>

/* The first 32 bits of the fractions of the first primes' roots: FIPS 180-4, 4.2.2 and 5.3.3. */
extern const uint32_t square_roots[8], cube_roots[64];
