/* Arm's instructions, in the terms of equality.h. arm_it.c has the branches in IT blocks. */
#ifndef SALTPAN_TRACK_ARM_EQUALITY_H
#define SALTPAN_TRACK_ARM_EQUALITY_H

#include "arm.h"
#include "equality.h"

/* For an operation that sets Z if its result is zero. */
static void describe_test(const struct instruction *it)
{
    const enum operation operation = it->operation;
    value *n = &cpu.reg[it->n], *m = &cpu.reg[it->m];
    equality_begin();
    equality_add(&cpu.reg[it->d], UINT32_MAX);
    if (operation == OP_ADD || operation == OP_SUB || operation == OP_RSB || operation == OP_EOR) {
        if (!it->shift || (it->shift != SHIFT_RRX && !m->marks)) {
            equality_compare(n, m, UINT32_MAX);
        }
    } else if (!it->shift && (operation == OP_MOV || (operation == OP_AND && n == m))) {
        equality_add(m, UINT32_MAX);
    }
}

RARE void describe(const struct instruction *it)
{
    const enum operation operation = it->operation;
    if (operation >= OP_ADD && operation <= OP_SHIFT && it->sets_flags) {
        describe_test(it);
    } else if (operation == OP_BRANCH && it->mode / 2 == CONDITION_EQ) {
        equality_branch(cpu.flags.z);
    } else if (operation == OP_CBZ) {
        if (!cpu.reg[it->n].bits && sites_accepted(machine.pc)) {
            cpu.reg[it->n].marks = 0;
        }
    } else if ((operation >= OP_ADD && operation <= OP_SHIFT) || operation == OP_EXTRACT) {
        equality_keep(&cpu.reg[it->d]);
    } else if ((operation == OP_LOAD || operation == OP_STORE) && !it->step) {
        equality_keep(operation == OP_LOAD ? &cpu.reg[it->d] : NULL);
    }
}

#endif
