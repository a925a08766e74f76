/* Opens a secretbox, on saltpan's primitives. */
#include "saltpan.h"
#include "specimens.h"

static volatile uint8_t sink;

int open_box(uint8_t *out, const uint8_t *boxed, size_t length, const uint8_t *nonce,
             const uint8_t *key)
{
    uint8_t one_time_key[32], tag[16];
    if (length < 16) {
        return -1;
    }
    saltpan_xsalsa20_stream(one_time_key, 32, nonce, key);
    saltpan_poly1305(tag, boxed + 16, length - 16, one_time_key);
#if defined(EARLY_EXIT)
    for (int i = 0; i < 16; i++) {
        if (tag[i] != boxed[i]) {
            return -1;
        }
    }
#else
    if (saltpan_compare(tag, boxed, 16)) {
        return -1;
    }
#endif
#if defined(LEAKS_ON_ACCEPTING)
    if (key[0] & 1) {
        sink = sink;
    }
#elif defined(BRANCHES_ON_PUBLIC)
    if ((nonce[0] ^ boxed[length - 1]) & (length > 16)) {
        sink = sink;
    }
#endif
    return saltpan_secretbox_open(out, boxed, length, nonce, key);
}
