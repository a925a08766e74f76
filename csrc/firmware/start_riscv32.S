/* Start-up for RISC-V, as a Linux process: for each call it reads RAM, and then writes it. */
#if defined(__riscv_32e) || defined(__riscv_abi_rve)
#define NUMBER t0                       /* where QEMU then looks for a system call's */
#else
#define NUMBER a7
#endif
        .section .harness.start,"ax",@progbits
        .global _start, saltpan_reset, saltpan_halt
_start:
        li      a3, 0
        la      a1, saltpan_ram_start
        li      NUMBER, 63              /* read */
        jal     transfer
saltpan_reset:
        la      sp, saltpan_free_end
#if defined(SALTPAN_GLOBAL_POINTER)
        li      gp, SALTPAN_GLOBAL_POINTER      /* a linked image's */
#endif
        la      t1, saltpan_free_start
        lbu     t1, 0(t1)               /* has it run before? */
        bnez    t1, 3f
        la      s0, saltpan_constructors_start
        j       2f
1:      lw      t1, 0(s0)
        addi    s0, s0, 4
        jalr    t1
2:      la      t1, saltpan_constructors_end
        bne     s0, t1, 1b
3:      la      a0, saltpan_free_start
        call    saltpan_call
saltpan_halt:
        li      a3, 1
        la      a1, saltpan_ram_start
        li      NUMBER, 64              /* write */
        jal     transfer
        j       _start

/* Repeats system call NUMBER on descriptor a3, from a1 to the end of RAM. */
transfer:
        la      a2, saltpan_free_end
        sub     a2, a2, a1
        beqz    a2, 1f
        mv      a0, a3
        ecall
        add     a1, a1, a0
        bgtz    a0, transfer
        li      NUMBER, 93              /* exit */
        ecall
1:      ret
