/* A Cortex-M's registers, which Unicorn holds. arm_registers.c also has core.h's part in them. */
#ifndef SALTPAN_ARM_REGISTERS_H
#define SALTPAN_ARM_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

#include "unicorn_library.h"

enum { SP = 13, LR, PC };

/* In a set of registers, the pc's bit stands for all of the FPU. */
#define FPU_WRITTEN (1u << PC)

extern uc_engine *uc;

extern struct registers {
    bool armv6m, has_basepri, has_fpu;
    bool masked;      /* PRIMASK */
    uint16_t written; /* a bit for each register that may have changed since core_context */
} registers;

static inline uint32_t unicorn_register(int name)
{
    uint32_t value = 0;
    unicorn.reg_read(uc, name, &value);
    return value;
}

/* Any but the pc. */
static inline uint32_t read_register(int number)
{
    return unicorn_register(number < SP    ? UC_ARM_REG_R0 + number
                            : number == SP ? UC_ARM_REG_SP
                                           : UC_ARM_REG_LR);
}

static inline uint32_t read_flags(void)
{
    return unicorn_register(UC_ARM_REG_APSR_NZCV);
}

/* Fills the registers with values that no code should rely on, the same for every run. */
void registers_reset(void);

#endif
