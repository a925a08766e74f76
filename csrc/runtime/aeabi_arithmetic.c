/* The helpers of arithmetic.c as Arm's run-time ABI has them, for a link with no libgcc. */
#define ALIAS(name, of) WEAK __attribute__((alias(#of))) __typeof__(of) name;
ALIAS(__aeabi_lmul, __muldi3)
ALIAS(__aeabi_llsl, __ashldi3)
ALIAS(__aeabi_llsr, __lshrdi3)
ALIAS(__aeabi_lasr, __ashrdi3)
ALIAS(__aeabi_uidiv, __udivsi3)
ALIAS(__aeabi_idiv, __divsi3)

/*
 * A quotient and then its remainder, from r0 up. Only a vector is returned in four registers, and
 * only under the convention that has no FPU.
 */
#define WITH_REMAINDER(name, type, quotient, remainder)                                            \
    typedef type name##_pair __attribute__((vector_size(2 * sizeof(type))));                       \
    WEAK __attribute__((pcs("aapcs"))) name##_pair name(type a, type b)                            \
    {                                                                                              \
        return (name##_pair){quotient(a, b), remainder(a, b)};                                     \
    }
WITH_REMAINDER(__aeabi_uidivmod, uint32_t, __udivsi3, __umodsi3)
WITH_REMAINDER(__aeabi_idivmod, int32_t, __divsi3, __modsi3)
WITH_REMAINDER(__aeabi_uldivmod, uint64_t, __udivdi3, __umoddi3)
WITH_REMAINDER(__aeabi_ldivmod, int64_t, __divdi3, __moddi3)
