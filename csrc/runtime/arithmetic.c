/*
 * The integer helpers that clang calls and does not ship. Those of the MSP430 that must take
 * constant time are in msp430.S, since clang adds branches to wide arithmetic there.
 *
 * Division branches on its operands, as every vendor's does: code that divides a secret must not
 * pass. So does a shift on its count, but never on the value.
 */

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
                __asm__ volatile(""); /* keeps the branch */                                       \
                rest -= b;                                                                         \
                a |= 1;                                                                            \
            }                                                                                      \
        }                                                                                          \
        return want_remainder ? rest : a;                                                          \
    }                                                                                              \
    static uint##bits##_t negate_if##bits(int negative, uint##bits##_t a)                          \
    {                                                                                              \
        return negative ? -a : a;                                                                  \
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
#else
DIVISION(32, __udivsi3, __umodsi3, __divsi3, __modsi3)

/* For code that was compiled without the multiplier that the part has. */
WEAK uint32_t __mulsi3(uint32_t a, uint32_t b)
{
    return a * b;
}

WEAK uint64_t __muldi3(uint64_t a, uint64_t b)
{
    return a * b;
}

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
BIT_FUNCTIONS(clz)
BIT_FUNCTIONS(ctz)
BIT_FUNCTIONS(popcount)
BIT_FUNCTIONS(parity)

WEAK uint32_t __bswapsi2(uint32_t a)
{
    return __builtin_bswap32(a);
}

WEAK uint64_t __bswapdi2(uint64_t a)
{
    return __builtin_bswap64(a);
}
#endif
