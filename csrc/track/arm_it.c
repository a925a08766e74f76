/*
 * IT blocks. An instruction that takes one cycle takes that whether it runs or is skipped, so a
 * marked condition on it is a choice made without a branch. On any other, it is a branch.
 */
#include "arm_flags.h"
#include "equality.h"

#define MOST_MEMBERS 4

struct member {
    struct instruction it;
    uint32_t pc;
    bool if_set; /* whether it runs when the block's even condition holds, or when that fails */
};

/* Returns how many members the block has, or 0 if the run has been stopped. */
static unsigned read_block(struct member *members, unsigned state, uint32_t pc)
{
    unsigned count = 0;
    for (; state & 15; state <<= 1) {
        const struct instruction *it = arm_instruction_at(pc);
        if (!it) {
            return 0;
        }
        if (it->operation == OP_IT || it->operation == OP_BRANCH || it->operation == OP_CBZ) {
            arm_not_modelled(pc);
            return 0;
        }
        members[count] = (struct member){*it, pc, !(state & 16)};
        members[count++].it.sets_flags &= !it->only_outside_it;
        pc += it->length;
    }
    return count;
}

/* Runs those of the members that this outcome of the condition selects. */
static uint32_t run(const struct member *member, const struct member *end, bool outcome)
{
    uint32_t pc = member->pc;
    for (; member < end && pc == member->pc && machine_step(pc); member++) {
        pc = member->if_set == outcome ? arm_execute(&member->it) : pc + member->it.length;
    }
    return pc;
}

/* Marks each bit of `cpu` that is marked in `other`, or is different there. */
static void merge(const struct cpu *other, bool flags_too)
{
    const value unknown = {1, 1};
    for (unsigned i = 0; i < REGISTERS; i++) {
        cpu.reg[i] = i == PC ? cpu.reg[i] : selected(unknown, cpu.reg[i], other->reg[i]);
    }
    cpu.q = selected(unknown, cpu.q, other->q);
    cpu.ge = selected(unknown, cpu.ge, other->ge);
    cpu.fpscr = selected(unknown, cpu.fpscr, other->fpscr);
    cpu.fpscr_is_stale |= other->fpscr_is_stale;
    if (flags_too) {
        cpu.flags.n = selected(unknown, cpu.flags.n, other->flags.n);
        cpu.flags.z = selected(unknown, cpu.flags.z, other->flags.z);
        cpu.flags.c = selected(unknown, cpu.flags.c, other->flags.c);
        cpu.flags.v = selected(unknown, cpu.flags.v, other->flags.v);
        cpu.flags.compared = false;
    }
}

/* So `ite eq; moveq r0, #1; movne r0, #0` marks one bit, whatever r0 held before. */
static uint32_t run_both_ways(const struct member *first, const struct member *end, bool outcome)
{
    const struct cpu before = cpu;
    for (const struct member *member = first; member < end; member++) {
        if (member->if_set != outcome) {
            machine.pc = member->pc;
            arm_execute(&member->it);
        }
    }
    const struct cpu other = cpu;
    cpu = before;
    uint32_t next = run(first, end, outcome);
    merge(&other, end[-1].it.sets_flags);
    return next;
}

/* Runs members that all see the same flags. */
static uint32_t run_stretch(const struct member *first, const struct member *end, unsigned code)
{
    const value condition = even_condition_holds(code);
    if (!condition.marks) {
        return run(first, end, condition.bits);
    }
    for (const struct member *member = first; member < end; member++) {
        if (!member->it.one_cycle) {
            machine.pc = member->pc;
            if (code / 2 == CONDITION_EQ) {
                equality_branch(condition);
            }
            return run(first, end, machine_branch(condition));
        }
    }
    return run_both_ways(first, end, condition.bits);
}

uint32_t arm_it_block(unsigned state, uint32_t pc)
{
    struct member members[MOST_MEMBERS];
    const struct member *first = members, *end = members + read_block(members, state, pc);
    while (first < end && pc == first->pc) {
        const struct member *last = first;
        while (last + 1 < end && !last->it.sets_flags) {
            last++;
        }
        pc = run_stretch(first, last + 1, state >> 4);
        first = last + 1;
    }
    return pc;
}
