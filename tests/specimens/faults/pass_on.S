/* uint8_t pass_on(uint8_t byte), by way of a multiplication by 1 or of the stack. */
#if !defined(MISSPELT)
        .text
        .global pass_on
        .type   pass_on, %function
#if defined(__AVR__)
pass_on:
        ldi     r25, 1
        mul     r24, r25
        mov     r24, r0
#if defined(R1_LEFT_SET)
        inc     r1
#endif
        clr     r25
        ret
#elif defined(__arm__)
        .syntax unified
        .thumb
        .thumb_func
pass_on:
        mov     r1, sp
        subs    r1, #8
#if !defined(BELOW_THE_STACK)
        sub     sp, #8
#endif
        str     r0, [r1]
        ldr     r0, [r1]
#if !defined(BELOW_THE_STACK)
        add     sp, #8
#endif
        bx      lr
#elif defined(__MSP430__)
pass_on:
        push    r2
#if !defined(UNGUARDED)
        dint
        nop
#endif
        mov     #1, &0x130
        mov     r12, &0x138
        mov     &0x13a, r12
        pop     r2
        nop
        ret
#endif
#endif
