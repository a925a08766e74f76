/*
 * The call stub's side of the mailbox, the one block of memory that an engine and a firmware
 * exchange. model/mailbox.py describes the layout. This header compiles as C and as C++.
 *
 * Engines measure what runs outside the .harness sections, so everything here stays inside them.
 */
#ifndef SALTPAN_HARNESS_H
#define SALTPAN_HARNESS_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define HARNESS_INLINE static inline __attribute__((always_inline))
#define HARNESS_NOINLINE __attribute__((noinline, unused))
#else
#define HARNESS_INLINE static __forceinline
#define HARNESS_NOINLINE __declspec(noinline)
#endif

/* The stub calls the code under test. That code may call back into the support, but not the stub.
 */
#if defined(SALTPAN_FIRMWARE)
#define HARNESS_STUB HARNESS_NOINLINE __attribute__((section(".harness.call")))
#define HARNESS_SUPPORT HARNESS_NOINLINE __attribute__((section(".harness.support")))
#else
#define HARNESS_STUB HARNESS_NOINLINE
#define HARNESS_SUPPORT HARNESS_NOINLINE
#endif

#if defined(__cplusplus)
#define HARNESS_ENTRY extern "C" HARNESS_STUB
#else
#define HARNESS_ENTRY HARNESS_STUB
#endif

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define HARNESS_FORBID(memory, size) ASAN_POISON_MEMORY_REGION(memory, size)
#define HARNESS_ALLOW(memory, size) ASAN_UNPOISON_MEMORY_REGION(memory, size)
#else
#define HARNESS_FORBID(memory, size) ((void)(memory), (void)(size))
#define HARNESS_ALLOW(memory, size) ((void)(memory), (void)(size))
#endif

enum {
    HARNESS_STATUS = 3,
    HARNESS_SIZE = 4,
    HARNESS_MARK = 8,
    HARNESS_FILL = 12,
    HARNESS_SALT = 13,
    HARNESS_DREW = 14,
    HARNESS_LIST = 16
};

/* Reads one of the header's four-byte numbers. A 16-bit part needs only the low two bytes. */
HARNESS_INLINE size_t harness_number(const uint8_t *bytes)
{
    size_t low = bytes[0] | (size_t)bytes[1] << 8;
#if defined(__SIZEOF_SIZE_T__) && __SIZEOF_SIZE_T__ < 4
    return low;
#else
    return low | (size_t)bytes[2] << 16 | (size_t)bytes[3] << 24;
#endif
}

HARNESS_INLINE int harness_is_big_endian(void)
{
    const union {
        uint16_t number;
        uint8_t bytes[2];
    } one = {1};
    return !one.bytes[0];
}

/* Reads a little-endian number. It uses no shift, which on some chips calls the runtime. */
HARNESS_INLINE void harness_load(void *number, const uint8_t *bytes, uint8_t size)
{
    for (uint8_t i = 0; i < size; i++) {
        ((volatile uint8_t *)number)[harness_is_big_endian() ? size - 1 - i : i] = bytes[i];
    }
}

HARNESS_INLINE uint32_t harness_uint32(const uint8_t *bytes)
{
    uint32_t number = 0;
    harness_load(&number, bytes, sizeof number);
    return number;
}

/* Rewrites a uint32_t that the code under test stored. */
HARNESS_INLINE void harness_make_little_endian(uint8_t *bytes)
{
    const uint32_t number = harness_uint32(bytes);
    for (uint8_t i = 0; i < sizeof number; i++) {
        ((volatile uint8_t *)bytes)[i] = ((const uint8_t *)&number)[i];
    }
}

HARNESS_INLINE uint64_t harness_uint64(const uint8_t *bytes)
{
    uint64_t number = 0;
    harness_load(&number, bytes, sizeof number);
    return number;
}

/* Under AddressSanitizer, puts all but the header and the buffers out of bounds. */
HARNESS_INLINE void harness_begin(uint8_t *mailbox, size_t header_size)
{
    HARNESS_FORBID(mailbox + header_size, harness_number(mailbox + HARNESS_SIZE) - header_size);
}

HARNESS_INLINE size_t harness_length(const uint8_t *mailbox, int index)
{
    return harness_number(mailbox + HARNESS_LIST + 4 + 8 * index);
}

HARNESS_INLINE uint8_t *harness_buffer(uint8_t *mailbox, int index)
{
    uint8_t *buffer = mailbox + harness_number(mailbox + HARNESS_LIST + 8 * index);
    HARNESS_ALLOW(buffer, harness_length(mailbox, index));
    return buffer;
}

#if defined(SALTPAN_FIRMWARE)
static HARNESS_STUB void harness_mark_stack(uint8_t *mailbox, unsigned end)
{
    size_t distance = end - (unsigned)(uintptr_t)mailbox;
    for (uint8_t i = 0; i < sizeof distance; i++, distance >>= 8) {
        ((volatile uint8_t *)mailbox)[HARNESS_MARK + i] = (uint8_t)distance;
    }
}

/*
 * Notes where the stub's frame ends: every byte below that is the code under test's. The call keeps
 * a compiler from setting up the frame only after the stack pointer is read.
 */
HARNESS_INLINE void harness_prepare_stack(uint8_t *mailbox)
{
    unsigned end;
#if defined(__AVR__)
    /* SP points at the first free byte. */
    __asm__ volatile("in %A0, 0x3d\n\tin %B0, 0x3e" : "=r"(end) : : "memory");
    end += 1;
#elif defined(__MSP430__)
    __asm__ volatile("mov r1, %0" : "=r"(end) : : "memory");
#elif defined(__arm__)
    __asm__ volatile("mov %0, sp" : "=r"(end) : : "memory");
#elif defined(__riscv)
    __asm__ volatile("mv %0, sp" : "=r"(end) : : "memory");
#elif defined(__mips__)
    /* A caller sets 16 bytes aside, in which the callee may keep anything. */
    __asm__ volatile("addiu %0, $sp, 16" : "=r"(end) : : "memory");
#else
#error "the stub cannot read this architecture's stack pointer"
#endif
    harness_mark_stack(mailbox, end);
}

/* What the stub called before this is checked, but is in no figure. Engines know it by name. */
static HARNESS_STUB void harness_prepared(void) __asm__("saltpan_prepared");
static HARNESS_STUB void harness_prepared(void)
{
    __asm__ volatile("" ::: "memory");
}
#else
HARNESS_INLINE void harness_prepared(void)
{
}

/* Fills the stack below the caller's frame, as an engine fills a chip's RAM. */
static HARNESS_STUB void harness_prepare_stack(uint8_t *mailbox)
{
    volatile uint8_t stack[16384];
    for (size_t i = 0; i < sizeof stack; i++) {
        stack[i] = mailbox[HARNESS_FILL];
    }
}
#endif

/* Volatile, so that the compiler does not make it a call of memcpy. */
HARNESS_INLINE void harness_copy(void *to, const void *from, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
}

HARNESS_INLINE void harness_clear(void *memory, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++) {
        ((volatile uint8_t *)memory)[i] = 0;
    }
}

/* Doubles the size of a little-endian number, which with `shift` goes into the upper half. */
HARNESS_INLINE void harness_widen(void *number, size_t size, int shift)
{
    volatile uint8_t *low = (uint8_t *)number, *high = low + size;
    for (size_t i = 0; i < size; i++) {
        high[i] = low[i];
        (shift ? low : high)[i] = 0;
    }
}

/* On a big-endian chip, saltpan_harness_limbs.h makes this reverse the bytes of each limb. */
#define HARNESS_SWAP_LIMBS(number, size) ((void)0)

/* For a stream: the flags before its list of pieces, and the layout of that list. */
enum { HARNESS_ASKS_SIZE = 1, HARNESS_USED_STATE = 2, HARNESS_UNFINISHED = 4 };
enum { HARNESS_FIRST_RUN = 4, HARNESS_RUN_SIZE = 8 };

#if defined(__GNUC__)
#define HARNESS_ALIGNMENT(type) __alignof__(type)
#else
#define HARNESS_ALIGNMENT(type) __alignof(type)
#endif

/* A buffer is aligned for any basic type. One that needs more gets room to move up. */
#define HARNESS_SLACK(type) (HARNESS_ALIGNMENT(type) > 8 ? HARNESS_ALIGNMENT(type) - 1 : 0)
#define HARNESS_PLACE(type, buffer)                                                                \
    ((type *)(void *)((buffer) + (-(uintptr_t)(buffer)&HARNESS_SLACK(type))))

HARNESS_INLINE void harness_tell_size(uint8_t *answer, uint32_t size)
{
    harness_copy(answer, &size, sizeof size);
    harness_make_little_endian(answer);
}

/* A new context of a C++ class is constructed, if it can be without arguments. */
#if defined(__cplusplus)
struct harness_place {
    void *address;
};

__attribute__((section(".harness.support"))) inline void *operator new(size_t, harness_place place)
{
    return place.address;
}

template <class T> HARNESS_INLINE auto harness_construct(T *state, int) -> decltype((void)T())
{
    ::new (harness_place{state}) T;
}

template <class T> HARNESS_INLINE void harness_construct(T *, long)
{
}
#else
#define harness_construct(state, unused) ((void)0)
#endif

HARNESS_INLINE void harness_end(uint8_t *mailbox, int status)
{
    HARNESS_ALLOW(mailbox, harness_number(mailbox + HARNESS_SIZE));
    mailbox[HARNESS_STATUS] = status == 0 ? 0 : status == -1 ? 1 : 2;
    mailbox[0] = 'o';
    mailbox[1] = 'k';
    mailbox[2] = '\n';
}

#endif
