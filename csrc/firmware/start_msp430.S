/* Start-up for MSP430. The engine loads .data and clears .bss, as a debugger would. */
        .section .harness.start,"ax",@progbits
        .global saltpan_reset, saltpan_halt
saltpan_reset:
        mov     #saltpan_free_end, r1
        nop
        eint
        mov     #saltpan_free_start, r12
        call    #saltpan_call
saltpan_halt:
        jmp     saltpan_halt
