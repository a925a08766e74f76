/* Toy operations for the tracker. A function whose name has "fine" in it has no fault. */
#include "tracked.h"

volatile uint8_t sink;

#define KEEP __attribute__((noinline))
#define HIDE(x) __asm__("" : "+r"(x))

/* ---- The message, masked with the key. ---- */

KEEP void mask_fine(MASK)
{
    for (size_t i = 0; i < length; i++) {
        out[i] = message[i] ^ key[i % 16];
    }
}

static inline __attribute__((always_inline)) void inlined_test(const uint8_t *key)
{
    if (!((key[0] ^ 0x12) | (key[1] ^ 0x34) | (key[2] ^ 0x56) | (key[3] ^ 0x78))) {
        sink = 1; /* one key in 2^32 */
    }
}

void mask_rare_branch(MASK)
{
    inlined_test(key);
    mask_fine(out, message, length, key);
}

void mask_looks_up(MASK)
{
    static volatile uint8_t table[4];
    sink = length ? table[message[0] & 3] : 0;
    mask_fine(out, message, length, key);
}

void mask_divides(MASK)
{
    unsigned divisor = (unsigned)length | 1;
    sink = (uint8_t)(key[0] / divisor); /* varies */
    mask_fine(out, message, length, key);
}

void mask_divides_64_bits(MASK)
{
    sink = (uint8_t)(((uint64_t)key[0] << 40 | key[1]) / (length | 1));
    mask_fine(out, message, length, key);
}

void mask_fine_dividing_the_length(MASK)
{
    sink = (uint8_t)(key[0] + 1000 / ((unsigned)length | 1));
    mask_fine(out, message, length, key);
}

#ifdef __thumb2__
static volatile uint32_t factor = 0x9e3779b9;

/* This is a fault only on a Cortex-M3. */
void mask_multiplies(MASK)
{
    sink = (uint8_t)((uint64_t)key[0] * factor >> 32); /* varies */
    mask_fine(out, message, length, key);
}

void mask_fine_multiplying_words(MASK)
{
    sink = (uint8_t)((key[0] * factor >> 24) + ((uint64_t)length * factor >> 32));
    mask_fine(out, message, length, key);
}

void mask_fine_with_a_conditional_move(MASK)
{
    unsigned greater;
    __asm__("cmp %1, %2; ite hi; movhi %0, %1; movls %0, %2"
            : "=r"(greater)
            : "r"(key[0]), "r"(key[1])
            : "cc");
    sink = (uint8_t)greater;
    mask_fine(out, message, length, key);
}

void mask_stores_conditionally(MASK)
{
    __asm__("cmp %1, %2; it hi; strbhi %1, %0" : "+m"(sink) : "r"(key[0]), "r"(key[1]) : "cc");
    mask_fine(out, message, length, key);
}
#endif

#ifdef __ARM_FP
void mask_divides_a_float(MASK)
{
    sink = (uint8_t)((float)key[0] / 3.0f); /* varies */
    mask_fine(out, message, length, key);
}

void mask_fine_with_floats(MASK)
{
    sink = (uint8_t)((float)key[0] * 0.3f + (float)key[1] * 0.6f + 1.0f / (float)(length + 1));
    mask_fine(out, message, length, key);
}
#endif

#define LEAKS_IF(name, condition)                                                                  \
    void name(MASK)                                                                                \
    {                                                                                              \
        if (condition) {                                                                           \
            inlined_test(key);                                                                     \
        }                                                                                          \
        mask_fine(out, message, length, key);                                                      \
    }

LEAKS_IF(mask_leaks_if_odd, (uintptr_t)message & 1)
LEAKS_IF(mask_leaks_if_apart, ((uintptr_t)message ^ (uintptr_t)out) & 2)
LEAKS_IF(mask_leaks_if_middling, length >= 600 && length < 700)
LEAKS_IF(mask_leaks_if_long, length > 4096)
LEAKS_IF(mask_leaks_if_empty, !length)
LEAKS_IF(mask_leaks_at_one_length, length == 41)

/* Each branch is on bits that no longer depend on the key. */
void mask_fine_with_cleared_bits(MASK)
{
    unsigned mixed = (unsigned)key[0] << 4 | (length & 3), sum = key[1] + 1u;
    HIDE(mixed);
    HIDE(sum);
    if (mixed & 1) {
        sink = 1;
    }
    if (sum > 600) {
        sink = 2;
    }
    mask_fine(out, message, length, key);
}

void mask_fine_with_its_result(MASK)
{
    mask_fine(out, message, length, key);
    if (length && *(volatile uint8_t *)out == 0x5a) {
        sink = 1;
    }
}

void mask_tests_its_scratch(MASK)
{
    if (length) {
        *(volatile uint8_t *)out = key[0];
        if (*(volatile uint8_t *)out == 0x5a) {
            sink = 1;
        }
    }
    mask_fine(out, message, length, key);
}

#define ALSO(name, statement)                                                                      \
    void name(MASK)                                                                                \
    {                                                                                              \
        volatile uint8_t unset[2], *unknown = unset;                                               \
        HIDE(unknown);                                                                             \
        mask_fine(out, message, length, key);                                                      \
        statement;                                                                                 \
    }

ALSO(mask_reads_after, sink = message[length])
ALSO(mask_reads_before, sink = key[-1])
ALSO(mask_rewrites_after, ((volatile uint8_t *)out)[length] = ((volatile uint8_t *)out)[length])
ALSO(mask_restores_the_key, *(volatile uint8_t *)key ^= 1; *(volatile uint8_t *)key ^= 1)
ALSO(mask_tests_unset, if (unknown[0] == 0x77) sink = 1)
ALSO(mask_tests_two_unset, if (!(unknown[0] ^ unknown[1])) sink = 1)
/* Only 0xff, of all the values of that byte, changes the result. */
ALSO(mask_uses_unset, if (length) out[0] ^= (uint8_t)((unknown[0] + 1u) >> 8))

#ifdef __thumb2__
/* Saving r8 takes a 32-bit push, which also makes room for the variable. */
ALSO(mask_tests_unset_after_a_wide_push, __asm__("" ::: "r8"); if (unknown[0] == 0x77) sink = 1)
#endif

void mask_fine_with_a_select(MASK)
{
    uint8_t all = 0xff;
    HIDE(all);
    for (size_t i = 0; i < length; i++) {
        out[i] ^= all & (out[i] ^ message[i] ^ key[i % 16]);
    }
}

/* ---- Opens a box whose tag is the key. ---- */

static KEEP uint8_t difference(const uint8_t *a, const uint8_t *b, size_t length)
{
    uint8_t bits = 0;
    while (length--) {
        bits |= a[length] ^ b[length];
    }
    return bits;
}

static KEEP int32_t status_of(uint8_t bits)
{
    unsigned equal = (bits - 1u) >> 8 & 1;
    HIDE(equal);
    return (int32_t)(int)(equal - 1);
}

#define OPENS(name, statements)                                                                    \
    int name(OPEN)                                                                                 \
    {                                                                                              \
        if (length < 16) {                                                                         \
            return -1;                                                                             \
        }                                                                                          \
        uint8_t wrong = difference(boxed, key, 16);                                                \
        statements;                                                                                \
        mask_fine(out, boxed + 16, length - 16, key);                                              \
        return 0;                                                                                  \
    }

OPENS(open_fine, if (wrong) return -1)
/* A small chip tests a wide status in parts, and only one verdict reaches each later test. */
OPENS(open_fine_with_more_tests, volatile int32_t status = status_of(wrong);
      if (status) return status == -1 ? -1 : sink; if (status < 0) return sink)
OPENS(open_rare_before, inlined_test(key); if (wrong) return -1)
OPENS(open_rare_on_accepting, if (wrong) return -1; inlined_test(key))
OPENS(
    open_rare_on_rejecting, if (wrong) {
        inlined_test(key);
        return -1;
    })
OPENS(open_rare_rejection, if (wrong) return -1; if (!difference(key, key + 4, 4)) return -1)
OPENS(open_tests_the_difference, if (wrong == 0x80) sink = 1; if (wrong) return -1)
OPENS(open_in_halves, if (difference(boxed, key, 8)) return -1; sink = 0; if (wrong) return -1)
OPENS(open_one_byte_first, if (difference(boxed + 5, key + 5, 1)) return -1; sink = 0;
      if (wrong) return -1)

/* ---- Copies a scalar, whose first byte must be below 0xf0, and which must not be zero. ---- */

static const uint8_t zeros[8];
void randombytes(uint8_t *bytes, unsigned long long length);

static KEEP uint8_t too_large(const uint8_t *scalar)
{
    return (uint8_t)((scalar[0] + 0x10u) >> 8);
}

#define COPIES(name, statements)                                                                   \
    int name(COPY)                                                                                 \
    {                                                                                              \
        statements;                                                                                \
        mask_fine(out, scalar, 8, zeros);                                                          \
        return 0;                                                                                  \
    }
#define VALIDATE                                                                                   \
    if (too_large(scalar) || !difference(scalar, zeros, 8))                                        \
    return -1

COPIES(copy_fine, VALIDATE)
COPIES(copy_fine_with_a_defence, VALIDATE; if (difference(scalar, scalar, 8)) return -1)
COPIES(copy_tests_a_word, if (!difference(scalar + 4, zeros, 4)) sink = 1; VALIDATE)
/* Like a carry in a helper, it turns for the zero key alone, and the result depends on it. */
int copy_with_a_carry(COPY)
{
    mask_fine(out, scalar, 8, zeros);
    if (!difference(scalar, zeros, 8)) {
        sink = out[0]++;
    }
    VALIDATE;
    return 0;
}

int copy_fine_drawing_again(COPY)
{
    (void)scalar;
    do {
        randombytes(out, 8);
    } while (too_large(out) | !difference(out, zeros, 8));
    return 0;
}

COPIES(copy_rare_branch, VALIDATE; inlined_test(scalar))
COPIES(copy_stops_early, size_t i = 0; while (i < 8 && !scalar[i]) i++;
       if (i == 8 || too_large(scalar)) return -1)

/* A compiler knows that the difference is 0 after the test, and may use it as the counter. */
int open_fine_counting_from_the_verdict(OPEN)
{
    size_t difference = 0;
    if (length < 16) {
        return -1;
    }
    for (size_t i = 0; i < 16; i++) {
        difference |= boxed[i] ^ key[i];
    }
    if (difference) {
        return -1;
    }
    for (size_t i = 0; i < length - 16; i++) {
        out[i] = boxed[16 + i] ^ key[i % 16];
    }
    return 0;
}
