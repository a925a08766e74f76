/*
 * Copying and filling take a time that depends only on the length. Comparing and searching stop
 * early, as every C library's do: code that gives them a secret must not pass.
 *
 * Stores are volatile, or compilers would make these loops into calls of themselves.
 */
#include <string.h>
#include <strings.h>

WEAK void *memcpy(void *restrict to, const void *restrict from, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        ((volatile char *)to)[i] = ((const char *)from)[i];
    }
    return to;
}

WEAK void *memmove(void *to, const void *from, size_t length)
{
    const int upwards = (uintptr_t)to < (uintptr_t)from;
    for (size_t done = 0; done < length; done++) {
        size_t i = upwards ? done : length - 1 - done;
        ((volatile char *)to)[i] = ((const char *)from)[i];
    }
    return to;
}

WEAK void *memset(void *to, int byte, size_t length)
{
    while (length--) {
        ((volatile char *)to)[length] = (char)byte;
    }
    return to;
}

WEAK void bzero(void *to, size_t length)
{
    memset(to, 0, length);
}

WEAK void explicit_bzero(void *to, size_t length)
{
    memset(to, 0, length);
}

WEAK int memcmp(const void *a, const void *b, size_t length)
{
    for (const unsigned char *x = a, *y = b; length--; x++, y++) {
        if (*x != *y) {
            return *x - *y;
        }
    }
    return 0;
}

WEAK int bcmp(const void *a, const void *b, size_t length)
{
    return memcmp(a, b, length);
}

WEAK void *memchr(const void *bytes, int wanted, size_t length)
{
    for (const char *next = bytes; length--; next++) {
        if (*next == (char)wanted) {
            return (void *)next;
        }
    }
    return NULL;
}

WEAK size_t strnlen(const char *text, size_t limit)
{
    size_t length = 0;
    while (length < limit && text[length]) {
        length++;
    }
    return length;
}

WEAK size_t strlen(const char *text)
{
    return strnlen(text, SIZE_MAX);
}

WEAK int strncmp(const char *a, const char *b, size_t limit)
{
    size_t length = strnlen(a, limit);
    return memcmp(a, b, length + (length < limit));
}

WEAK int strcmp(const char *a, const char *b)
{
    return strncmp(a, b, SIZE_MAX);
}

WEAK char *strcpy(char *restrict to, const char *restrict from)
{
    return memcpy(to, from, strlen(from) + 1);
}

WEAK char *strncpy(char *restrict to, const char *restrict from, size_t size)
{
    return memcpy(memset(to, 0, size), from, strnlen(from, size));
}

WEAK char *strcat(char *restrict to, const char *restrict from)
{
    strcpy(to + strlen(to), from);
    return to;
}

WEAK char *strchr(const char *text, int wanted)
{
    return memchr(text, wanted, strlen(text) + 1);
}

WEAK char *strrchr(const char *text, int wanted)
{
    for (size_t i = strlen(text) + 1; i--;) {
        if (text[i] == (char)wanted) {
            return (char *)text + i;
        }
    }
    return NULL;
}
