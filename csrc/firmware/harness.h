/*
 * The call stub's side of the mailbox, the one block of memory that an engine and a firmware
 * exchange. targets/mailbox.py is the other side, and describes the layout.
 *
 * Engines measure what runs outside the .harness section, so everything here is inlined into it.
 */
#ifndef SALTPAN_HARNESS_H
#define SALTPAN_HARNESS_H

#include <stddef.h>
#include <stdint.h>

#include "bytes.h"

#if defined(SALTPAN_FIRMWARE)
#define HARNESS_ENTRY __attribute__((section(".harness.call")))
#else
#define HARNESS_ENTRY
#endif

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define HARNESS_FORBID(memory, size) ASAN_POISON_MEMORY_REGION(memory, size)
#define HARNESS_ALLOW(memory, size) ASAN_UNPOISON_MEMORY_REGION(memory, size)
#else
#define HARNESS_FORBID(memory, size) ((void)(memory), (void)(size))
#define HARNESS_ALLOW(memory, size) ((void)(memory), (void)(size))
#endif

/* Four bytes, of which a 16-bit part can need only two. */
static SALTPAN_INLINE size_t harness_number(const uint8_t *bytes)
{
    return sizeof(size_t) < 4 ? saltpan_load16(bytes) : (size_t)saltpan_load32(bytes);
}

static SALTPAN_INLINE uint64_t harness_uint64(const uint8_t *bytes)
{
    union {
        uint8_t bytes[8];
        uint64_t number;
    } value = {.number = 1};
    const uint8_t big_endian = value.bytes[0] ? 0 : 7;
    for (uint8_t i = 0; i < 8; i++) {
        ((volatile uint8_t *)value.bytes)[i ^ big_endian] = bytes[i];
    }
    return value.number;
}

/* Under AddressSanitizer, puts all but the header and the buffers out of bounds. */
static SALTPAN_INLINE void harness_begin(uint8_t *mailbox, size_t header_size)
{
    HARNESS_FORBID(mailbox + header_size, harness_number(mailbox + 4) - header_size);
}

static SALTPAN_INLINE size_t harness_length(const uint8_t *mailbox, int index)
{
    return harness_number(mailbox + 12 + 8 * index);
}

static SALTPAN_INLINE void *harness_buffer(uint8_t *mailbox, int index)
{
    uint8_t *buffer = mailbox + harness_number(mailbox + 8 + 8 * index);
    HARNESS_ALLOW(buffer, harness_length(mailbox, index));
    return buffer;
}

/* Volatile, so that the compiler does not make it a call of memcpy, which would be measured. */
static SALTPAN_INLINE void harness_copy(void *to, const void *from, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
}

static SALTPAN_INLINE void harness_end(uint8_t *mailbox, int status)
{
    HARNESS_ALLOW(mailbox, harness_number(mailbox + 4));
    mailbox[3] = status == 0 ? 0 : status == -1 ? 1 : 2;
    mailbox[0] = 'o';
    mailbox[1] = 'k';
    mailbox[2] = '\n';
}

#endif
