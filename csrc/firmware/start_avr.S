/* Start-up for AVR. The engine loads .data and clears .bss, as a debugger would. */
        .section .harness.start,"ax",@progbits
        .global saltpan_reset, saltpan_halt
saltpan_reset:
        clr     r1
        ldi     r24, lo8(saltpan_free_end - 1)
        ldi     r25, hi8(saltpan_free_end - 1)
        out     0x3e, r25
        out     0x3d, r24
        sei
        ldi     r24, lo8(saltpan_free_start)
        ldi     r25, hi8(saltpan_free_start)
        call    saltpan_call
saltpan_halt:
        rjmp    saltpan_halt

/* avr-gcc refers to these from any file with static data, to pull in libgcc's start-up code. */
        .global __do_copy_data, __do_clear_bss
        .set    __do_copy_data, saltpan_reset
        .set    __do_clear_bss, saltpan_reset
