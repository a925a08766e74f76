#include "arm_registers.h"

#include "core.h"

#define APSR_BITS 0xf80f0000u   /* N, Z, C, V, Q and GE */
#define FPSCR_MODES 0x07c00000u /* the rest of the FPSCR is flags, which a call may change */

struct registers registers;

void registers_reset(void)
{
    for (int i = 0; i <= 12; i++) {
        uint32_t junk = 0x41424344u + 0x05050505u * (uint32_t)i;
        unicorn.reg_write(uc, UC_ARM_REG_R0 + i, &junk);
    }
    for (int i = 0; registers.has_fpu && i < 32; i++) {
        uint32_t junk = 0x31323334u + 0x03030303u * (uint32_t)i;
        unicorn.reg_write(uc, UC_ARM_REG_S0 + i, &junk);
    }
    registers.masked = false;
    registers.written = UINT16_MAX;
}

/* The list has r4 to r11, then any s16 to s31, and then the modes. */
int core_preserved(struct preserved list[MAX_PRESERVED])
{
    static const char *const names[] = {"r4",  "r5",  "r6",  "r7",  "r8",  "r9",  "r10", "r11",
                                        "s16", "s17", "s18", "s19", "s20", "s21", "s22", "s23",
                                        "s24", "s25", "s26", "s27", "s28", "s29", "s30", "s31"};
    int count = 0;
    for (; count < (registers.has_fpu ? 24 : 8); count++) {
        int name = count < 8 ? UC_ARM_REG_R4 + count : UC_ARM_REG_S16 + count - 8;
        list[count] = (struct preserved){names[count], unicorn_register(name)};
    }
    list[count++] = (struct preserved){"PRIMASK", registers.masked};
    if (registers.has_basepri) {
        list[count++] = (struct preserved){"BASEPRI", unicorn_register(UC_ARM_REG_BASEPRI)};
    }
    if (registers.has_fpu) {
        uint32_t modes = unicorn_register(UC_ARM_REG_FPSCR) & FPSCR_MODES;
        list[count++] = (struct preserved){"FPSCR", modes};
    }
    return count;
}

void core_restore(const struct preserved list[MAX_PRESERVED])
{
    for (int i = 0; i < (registers.has_fpu ? 24 : 8); i++) {
        unicorn.reg_write(uc, i < 8 ? UC_ARM_REG_R4 + i : UC_ARM_REG_S16 + i - 8, &list[i].value);
    }
    registers.written = UINT16_MAX;
}

static uint64_t fpu_digest(void)
{
    uint64_t digest = unicorn_register(UC_ARM_REG_FPSCR);
    for (int i = 0; i < 16; i++) {
        uint64_t pair = 0;
        unicorn.reg_read(uc, UC_ARM_REG_D0 + i, &pair);
        digest = digest_word(digest, pair);
    }
    return digest;
}

uint64_t core_context(void)
{
    /* Unicorn is slow to give a register, so each is kept, as a term of the digest. */
    static uint64_t terms[16], sum;
    unsigned left = registers.written & ~(1u << SP | (registers.has_fpu ? 0 : FPU_WRITTEN));
    for (; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        sum -= terms[i];
        sum += terms[i] = i == PC ? fpu_digest() : digest_word((uint64_t)i << 32, read_register(i));
    }
    registers.written = 0;
    return digest_word(sum, registers.armv6m ? read_flags()
                                             : unicorn_register(UC_ARM_REG_XPSR) & APSR_BITS);
}
