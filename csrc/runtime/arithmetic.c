/*
 * The integer helpers that clang calls and does not ship. Those of the MSP430 that must take
 * constant time are in msp430.S, since clang adds branches to wide arithmetic there.
 *
 * Division branches on its operands, as every vendor's does: code that divides a secret must not
 * pass. A software product likewise branches on its second factor, and a shift on its count.
 */

#define KEEP_BRANCH() __asm__ volatile("")

/* As libgcc's: a step for each bit of b up to its highest, with an addition if that bit is set. */
#define PRODUCT(linkage, bits, name)                                                               \
    linkage uint##bits##_t name(uint##bits##_t a, uint##bits##_t b)                                \
    {                                                                                              \
        uint##bits##_t sum = 0;                                                                    \
        for (; b; a <<= 1, b >>= 1) {                                                              \
            if (b & 1) {                                                                           \
                KEEP_BRANCH();                                                                     \
                sum += a;                                                                          \
            }                                                                                      \
        }                                                                                          \
        return sum;                                                                                \
    }

/* Long division, a bit at a time. Dividing by zero gives all ones. */
#define DIVISION(bits, unsigned_quotient, unsigned_remainder, quotient, remainder)                 \
    static uint##bits##_t divide##bits(uint##bits##_t a, uint##bits##_t b, int want_remainder)     \
    {                                                                                              \
        uint##bits##_t rest = 0;                                                                   \
        for (int i = 0; i < bits; i++) {                                                           \
            /* rest has at most i bits, so none is lost. */                                        \
            rest = rest << 1 | a >> (bits - 1);                                                    \
            a <<= 1;                                                                               \
            if (rest >= b) {                                                                       \
                KEEP_BRANCH();                                                                     \
                rest -= b;                                                                         \
                a |= 1;                                                                            \
            }                                                                                      \
        }                                                                                          \
        return want_remainder ? rest : a;                                                          \
    }                                                                                              \
    static uint##bits##_t negate_if##bits(int negative, uint##bits##_t a)                          \
    {                                                                                              \
        if (negative) {                                                                            \
            KEEP_BRANCH();                                                                         \
            return -a;                                                                             \
        }                                                                                          \
        return a;                                                                                  \
    }                                                                                              \
    WEAK uint##bits##_t unsigned_quotient(uint##bits##_t a, uint##bits##_t b)                      \
    {                                                                                              \
        return divide##bits(a, b, 0);                                                              \
    }                                                                                              \
    WEAK uint##bits##_t unsigned_remainder(uint##bits##_t a, uint##bits##_t b)                     \
    {                                                                                              \
        return divide##bits(a, b, 1);                                                              \
    }                                                                                              \
    WEAK int##bits##_t quotient(int##bits##_t a, int##bits##_t b)                                  \
    {                                                                                              \
        uint##bits##_t x = negate_if##bits(a < 0, a), y = negate_if##bits(b < 0, b);               \
        return negate_if##bits((a < 0) != (b < 0), divide##bits(x, y, 0));                         \
    }                                                                                              \
    WEAK int##bits##_t remainder(int##bits##_t a, int##bits##_t b)                                 \
    {                                                                                              \
        uint##bits##_t x = negate_if##bits(a < 0, a), y = negate_if##bits(b < 0, b);               \
        return negate_if##bits(a < 0, divide##bits(x, y, 1));                                      \
    }

DIVISION(64, __udivdi3, __umoddi3, __divdi3, __moddi3)

#if defined(__MSP430__)
DIVISION(16, __mspabi_divu, __mspabi_remu, __mspabi_divi, __mspabi_remi)
DIVISION(32, __mspabi_divul, __mspabi_remul, __mspabi_divli, __mspabi_remli)
PRODUCT(WEAK, 16, __mspabi_mpyi)
PRODUCT(WEAK, 32, __mspabi_mpyl)
PRODUCT(WEAK, 64, __muldi3)
#else
DIVISION(32, __udivsi3, __umodsi3, __divsi3, __modsi3)

#if defined(__riscv)
/* libgcc's are loops even for a part that has M, where an object from elsewhere may call them. */
PRODUCT(WEAK, 32, __mulsi3)

/* The product of the low halves loops on the bits of b's, and each other half is tested for zero.
 */
PRODUCT(static, 64, wide_product)

#if defined(__riscv_mul)
#define WORD_PRODUCT(a, b) ((uint32_t)(a) * (uint32_t)(b))
#else
#define WORD_PRODUCT __mulsi3
#endif

WEAK uint64_t __muldi3(uint64_t a, uint64_t b)
{
    uint32_t high = 0;
    if (a >> 32) {
        KEEP_BRANCH();
        high += WORD_PRODUCT(b, a >> 32);
    }
    if (b >> 32) {
        KEEP_BRANCH();
        high += WORD_PRODUCT(a, b >> 32);
    }
    return wide_product((uint32_t)a, (uint32_t)b) + ((uint64_t)high << 32);
}
#elif defined(__ARM_ARCH_ISA_THUMB) && __ARM_ARCH_ISA_THUMB == 1
/*
 * With no long multiply, the low words' product is made from four of 16 bits. libgcc's branches on
 * the carry between the middle two, and so this does.
 */
WEAK uint64_t __muldi3(uint64_t a, uint64_t b)
{
    const uint32_t a0 = (uint16_t)a, a1 = (uint32_t)a >> 16;
    const uint32_t b0 = (uint16_t)b, b1 = (uint32_t)b >> 16;
    uint32_t high = a1 * b1 + (uint32_t)a * (uint32_t)(b >> 32) + (uint32_t)(a >> 32) * (uint32_t)b;
    uint32_t middle;
    if (__builtin_add_overflow(a0 * b1 + (a0 * b0 >> 16), a1 * b0, &middle)) {
        KEEP_BRANCH();
        high += 0x10000;
    }
    return (uint64_t)(high + (middle >> 16)) << 32 | middle << 16 | (uint16_t)(a0 * b0);
}
#else
WEAK uint64_t __muldi3(uint64_t a, uint64_t b)
{
    return a * b;
}
#endif

static uint64_t join(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Bits cross between the halves in two shifts, since one of 32 would be undefined. */
WEAK uint64_t __ashldi3(uint64_t a, int count)
{
    uint32_t high = a >> 32, low = a;
    return count & 32 ? join(low << (count & 31), 0)
                      : join(high << count | low >> 1 >> (31 - count), low << count);
}

WEAK uint64_t __lshrdi3(uint64_t a, int count)
{
    uint32_t high = a >> 32, low = a;
    return count & 32 ? high >> (count & 31)
                      : join(high >> count, low >> count | high << 1 << (31 - count));
}

WEAK int64_t __ashrdi3(int64_t a, int count)
{
    uint64_t sign = a >> 63;
    return __lshrdi3(a ^ sign, count) ^ sign;
}

/* clang expands these in line, but objects from GCC call them. */
#define BIT_FUNCTIONS(name)                                                                        \
    WEAK int __##name##si2(uint32_t a)                                                             \
    {                                                                                              \
        return __builtin_##name(a);                                                                \
    }                                                                                              \
    WEAK int __##name##di2(uint64_t a)                                                             \
    {                                                                                              \
        return __builtin_##name##ll(a);                                                            \
    }
BIT_FUNCTIONS(popcount)
BIT_FUNCTIONS(parity)

#if defined(__riscv_zbb) || __mips_isa_rev > 0
BIT_FUNCTIONS(clz)
BIT_FUNCTIONS(ctz)
#else
/* Without an instruction for it, libgcc finds the highest byte that is set, and looks that up. */
static int bit_length(uint64_t a)
{
    static const uint8_t lengths[256] = {0,
                                         1,
                                         [2 ... 3] = 2,
                                         [4 ... 7] = 3,
                                         [8 ... 15] = 4,
                                         [16 ... 31] = 5,
                                         [32 ... 63] = 6,
                                         [64 ... 127] = 7,
                                         [128 ... 255] = 8};
    int below = 0;
    for (; a > 255; a >>= 8) {
        KEEP_BRANCH();
        below += 8;
    }
    return below + lengths[a];
}

#define ZERO_COUNTS(bits, leading, trailing)                                                       \
    WEAK int leading(uint##bits##_t a)                                                             \
    {                                                                                              \
        return bits - bit_length(a);                                                               \
    }                                                                                              \
    WEAK int trailing(uint##bits##_t a)                                                            \
    {                                                                                              \
        return bit_length(a & -a) - 1;                                                             \
    }
ZERO_COUNTS(32, __clzsi2, __ctzsi2)
ZERO_COUNTS(64, __clzdi2, __ctzdi2)
#endif

WEAK uint32_t __bswapsi2(uint32_t a)
{
    return __builtin_bswap32(a);
}

WEAK uint64_t __bswapdi2(uint64_t a)
{
    return __builtin_bswap64(a);
}
#endif
