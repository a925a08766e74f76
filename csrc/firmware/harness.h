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

#include "compiler.h"

#if defined(SALTPAN_FIRMWARE)
#define HARNESS_ENTRY __attribute__((section(".harness.call")))
#define HARNESS_MAILBOX(size) uint8_t saltpan_mailbox[size] __attribute__((section(".mailbox")))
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

static SALTPAN_INLINE size_t harness_number(const uint8_t *bytes)
{
    return bytes[0] | (size_t)bytes[1] << 8;
}

/* Under AddressSanitizer, puts all but the header and the buffers out of bounds. */
static SALTPAN_INLINE void harness_begin(uint8_t *mailbox, size_t header_size, size_t size)
{
    HARNESS_FORBID(mailbox + header_size, size - header_size);
}

static SALTPAN_INLINE void *harness_buffer(uint8_t *mailbox, int index)
{
    const uint8_t *slot = mailbox + 4 + 4 * index;
    uint8_t *buffer = mailbox + harness_number(slot);
    HARNESS_ALLOW(buffer, harness_number(slot + 2));
    return buffer;
}

/* Volatile, so that the compiler does not make it a call of memcpy, which would be measured. */
static SALTPAN_INLINE void harness_copy(void *to, const void *from, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
}

static SALTPAN_INLINE void harness_end(uint8_t *mailbox, size_t size, int status)
{
    HARNESS_ALLOW(mailbox, size);
    mailbox[3] = status == 0 ? 0 : status == -1 ? 1 : 2;
    mailbox[0] = 'o';
    mailbox[1] = 'k';
    mailbox[2] = '\n';
}

#endif
