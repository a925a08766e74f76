#include "constant_time.h"

#if defined(_MSC_VER)
#include <malloc.h>
#define SALTPAN_ALLOCA _alloca
#else
#define SALTPAN_ALLOCA __builtin_alloca
#endif

SALTPAN_SECTION(reject_zero)
SALTPAN_NOINLINE int saltpan_reject_zero(const uint8_t *bytes, size_t length)
{
    uint8_t any = 0;
    while (length--) {
        any |= *bytes++;
    }
    return -(int)saltpan_is_zero(any);
}

SALTPAN_SECTION(compare)
SALTPAN_NOINLINE int saltpan_compare(const uint8_t *a, const uint8_t *b, size_t length)
{
    uint8_t any = 0;
    while (length--) {
        /* Opaque, so that the compiler cannot stop once every bit is set. */
        any = (uint8_t)saltpan_opaque((saltpan_limb)(any | (*a++ ^ *b++)));
    }
    return (int)saltpan_is_zero(any) - 1;
}

SALTPAN_SECTION(wipe)
SALTPAN_NOINLINE void saltpan_wipe(void *memory, size_t length)
{
    volatile uint8_t *byte = (volatile uint8_t *)memory;
    while (length--) {
        *byte++ = 0;
    }
}

#if defined(SALTPAN_TUNED) || !defined(__GNUC__)
SALTPAN_SECTION(wipe_stack)
SALTPAN_NOINLINE void saltpan_wipe_stack(size_t length)
{
    volatile unsigned *word = (volatile unsigned *)SALTPAN_ALLOCA(length);
    for (length /= sizeof *word; length; length--) {
        *word++ = 0;
    }
}

SALTPAN_SECTION(clean_up)
SALTPAN_NOINLINE void saltpan_clean_up(void *state, size_t length)
{
    saltpan_wipe(state, length);
    saltpan_wipe_stack(SALTPAN_WIPE_BYTES);
}
#endif
