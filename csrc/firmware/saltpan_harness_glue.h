/*
 * What the C in a user's manifest can call without being measured. It comes after the user's own
 * headers, so the code in those keeps the real functions.
 */
#ifndef SALTPAN_HARNESS_GLUE_H
#define SALTPAN_HARNESS_GLUE_H

static HARNESS_SUPPORT void *harness_memmove(void *to, const void *from, size_t length)
{
    if ((uintptr_t)to <= (uintptr_t)from) {
        harness_copy(to, from, length);
    } else {
        while (length--) {
            ((volatile uint8_t *)to)[length] = ((const uint8_t *)from)[length];
        }
    }
    return to;
}

static HARNESS_SUPPORT void *harness_memset(void *to, int byte, size_t length)
{
    while (length--) {
        ((volatile uint8_t *)to)[length] = (uint8_t)byte;
    }
    return to;
}

static HARNESS_SUPPORT int harness_memcmp(const void *a, const void *b, size_t length)
{
    int difference = 0;
    for (size_t i = 0; i < length && !difference; i++) {
        difference = ((const volatile uint8_t *)a)[i] - ((const uint8_t *)b)[i];
    }
    return difference;
}

#undef memcpy
#undef memmove
#undef memset
#undef memcmp
#define memcpy harness_memmove
#define memmove harness_memmove
#define memset harness_memset
#define memcmp harness_memcmp

static struct {
    const uint8_t *bytes;
    size_t length, next;
} harness_random;

HARNESS_INLINE void harness_serve(const uint8_t *bytes, size_t length)
{
    harness_random.bytes = bytes;
    harness_random.length = length;
    harness_random.next = 0;
}

/* The bytes of the input that `random` names, over and over. Without one, zeros. */
static HARNESS_SUPPORT void saltpan_random(void *out, size_t length)
{
    for (volatile uint8_t *to = (uint8_t *)out; length--; harness_random.next++) {
        if (harness_random.next == harness_random.length) {
            harness_random.next = 0;
        }
        *to++ = harness_random.length ? harness_random.bytes[harness_random.next] : 0;
    }
}

/* Under another name in C, since the user's headers may declare it with other types. */
#define HARNESS_TEXT(name) #name
#define HARNESS_SYMBOL(prefix, name) __asm__(HARNESS_TEXT(prefix) #name)
#define HARNESS_RANDOM_SOURCE(name, length_type)                                                   \
    int harness_##name(void *, length_type) HARNESS_SYMBOL(__USER_LABEL_PREFIX__, name);           \
    __attribute__((weak)) HARNESS_SUPPORT int harness_##name(void *out, length_type length)        \
    {                                                                                              \
        saltpan_random(out, (size_t)length);                                                       \
        return 0;                                                                                  \
    }

#endif
