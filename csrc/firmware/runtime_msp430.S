/*
 * The multiply helpers of the MSP430 ABI, which clang calls but does not ship. Like a vendor's,
 * they use the hardware multiplier with interrupts off, and take constant time.
 */
#if defined(SALTPAN_MSP430_MPY16)
#define BASE 0x130
#define HELPER(name) name##_hw
#else
#define BASE 0x4c0
#define HELPER(name) name##_f5hw
#endif
#define MPY (BASE + 0x0)
#define MAC (BASE + 0x4)
#define OP2 (BASE + 0x8)
#define RESLO (BASE + 0xa)
#define RESHI (BASE + 0xc)

/* r12 = r12 * r13 */
        .section .text.mspabi_mpyi,"ax",@progbits
        .global HELPER(__mspabi_mpyi)
HELPER(__mspabi_mpyi):
        push    r2
        dint
        nop
        mov     r12, &MPY
        mov     r13, &OP2
        mov     &RESLO, r12
        pop     r2
        nop
        ret

/* r13:r12 = r13:r12 * r15:r14 */
        .section .text.mspabi_mpyl,"ax",@progbits
        .global HELPER(__mspabi_mpyl)
HELPER(__mspabi_mpyl):
        push    r2
        dint
        nop
        mov     r12, &MPY
        mov     r14, &OP2
        mov     r12, &MAC
        mov     &RESLO, r12
        mov     &RESHI, &RESLO
        mov     r15, &OP2
        mov     r13, &MAC
        mov     r14, &OP2
        mov     &RESLO, r13
        pop     r2
        nop
        ret
