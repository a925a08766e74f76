/* Functions that break the rules of the C API, each chosen by a define. */
#include "saltpan.h"

int saltpan_x25519(uint8_t out[32], const uint8_t scalar[32], const uint8_t point[32])
{
    (void)out;
    (void)scalar;
    (void)point;
#if defined(DOES_NOTHING)
    return 0;
#elif defined(REJECTS_WITHOUT_ZEROING)
    return -1;
#elif defined(ODD_STATUS)
    return 1;
#elif defined(CHANGES_AN_INPUT)
    ((uint8_t *)scalar)[0] ^= 1;
    return 0;
#elif defined(EXITS_QUIETLY)
    void exit(int);
    exit(0);
#endif
}
