/*
 * Start-up for Cortex-M0, with two entry points, so that Unicorn and QEMU run the same image.
 * The engine loads .data and clears .bss, as a debugger would.
 */
        .syntax unified
        .thumb
        .section .harness.start,"ax",%progbits
        .global saltpan_reset, saltpan_halt, _start

/* Bare metal: one call. */
        .thumb_func
saltpan_reset:
        ldr     r0, =saltpan_free_end
        mov     sp, r0
        ldr     r0, =saltpan_free_start
        bl      saltpan_call
saltpan_halt:
        b       saltpan_halt

/* A Linux process: it says that it is ready, then answers each mailbox on standard input. */
        .thumb_func
_start:
        movs    r0, #1
        adr     r1, ready
        movs    r2, #3
        movs    r7, #4                  /* write */
        svc     #0
serve:
        ldr     r0, =saltpan_free_end
        mov     sp, r0
        movs    r0, #0
        movs    r7, #3                  /* read */
        bl      transfer
        ldr     r0, =saltpan_free_start
        bl      saltpan_call
        movs    r0, #1
        movs    r7, #4                  /* write */
        bl      transfer
        b       serve

/* Repeats system call r7 on descriptor r0 over all free RAM. Exits at the end of input. */
        .thumb_func
transfer:
        mov     r3, r0
        ldr     r1, =saltpan_free_start
1:      ldr     r2, =saltpan_free_end
        subs    r2, r2, r1
        beq     2f
        mov     r0, r3
        svc     #0
        adds    r1, r1, r0
        cmp     r0, #0
        bgt     1b
        movs    r7, #1                  /* exit */
        svc     #0
2:      bx      lr
        .ltorg
        .balign 4
ready:
        .ascii  "ok\n"
