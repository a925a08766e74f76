/* The main loop, and the operations that are in no extension. */
#include <stdlib.h>

#include "arm_calls.h"
#include "arm_equality.h"
#include "arm_flags.h"
#include "arm_memory.h"

struct cpu cpu;

/* The instruction at each halfword of flash. Its length is 0 until it has run. */
static struct instruction *instructions;

static value primask, basepri;

/* The address of the latest exclusive load, while a store to it would succeed. */
static uint32_t exclusive;
#define NOT_EXCLUSIVE UINT32_MAX

bool interpreter_open(const char *model)
{
    instructions = calloc(machine_code_size() / 2 + 1, sizeof *instructions);
    return instructions && arm_choose_cpu(model);
}

/* ---- The rarer operations ---- */

static value bits_reversed(value a)
{
    value result = plain(0);
    for (unsigned i = 0; i < 32; i++) {
        result = joined(result, bit(a, i), 1);
    }
    return result;
}

static value read_apsr(void)
{
    const value top[] = {cpu.flags.n, cpu.flags.z, cpu.flags.c, cpu.flags.v, cpu.q};
    value word = shifted_left(cpu.ge, 16, 32);
    for (unsigned i = 0; i < 5; i++) {
        word = with_field(word, 31 - i, 1, top[i]);
    }
    return word;
}

static void write_apsr(const struct instruction *it, value word)
{
    if (it->sets_flags) {
        set_nzcv(word);
        cpu.q = bit(word, 27);
    }
    if (it->options & WRITES_GE) {
        cpu.ge = field(word, 16, 4);
    }
}

/* An observer can see which interrupts are held off. */
static void write_mask(enum special which, value word)
{
    value level = timed(cut(word, which == PRIMASK ? 1 : 8));
    if (which == PRIMASK) {
        primask = level;
    } else if (which == BASEPRI) {
        basepri = level;
    } else {
        value tighter = or_of(is_zero(basepri), is_below(level, basepri));
        basepri = selected(and_of(tighter, not_of(is_zero(level), 1)), level, basepri);
    }
}

static void execute_rare(const struct instruction *it, value a, value b)
{
    value *d = &cpu.reg[it->d], address = plus(a, b, 32);
    /* clang-format off */
    switch (it->operation) {
    case OP_CLZ: *d = leading_zeros(b); break;
    case OP_RBIT: *d = bits_reversed(b); break;
    case OP_DIV:
        a = timed(a);
        b = timed(b);
        *d = b.bits ? divided(a, b, it->options & SIGNED).quotient : opaque(0, b.marks, 32);
        break;
    case OP_PRELOAD: machine_observe(SITE_ADDRESS, address); break;
    case OP_LOAD_EXCLUSIVE:
        *d = load(it, address);
        exclusive = (uint32_t)address.bits;
        break;
    case OP_STORE_EXCLUSIVE:
        if (exclusive == address.bits) {
            store(it, address, *d);
        } else {
            machine_observe(SITE_ADDRESS, address);
        }
        cpu.reg[it->e] = opaque(exclusive != address.bits, address.marks, 1);
        exclusive = NOT_EXCLUSIVE;
        break;
    case OP_CLREX: exclusive = NOT_EXCLUSIVE; break;
    case OP_READ_APSR: *d = read_apsr(); break;
    case OP_WRITE_APSR: write_apsr(it, b); break;
    case OP_READ_MASK: *d = it->mode == PRIMASK ? primask : basepri; break;
    case OP_WRITE_MASK: write_mask(it->mode, b); break;
    default: (it->operation < OP_VMRS ? arm_dsp : arm_fpu)(it, a, b);
    }
    /* clang-format on */
}

/* ---- The common operations ---- */

INLINE value shift_by_register(const struct instruction *it, value a, value amount)
{
    value count = cut(amount, 8), carry = cpu.flags.c;
    value result = count.bits ? shifted(it->mode, a, (unsigned)count.bits, &carry) : a;
    carry.marks |= count.marks != 0;
    return logic(it, by_count(result, count), carry);
}

INLINE value extracted(const struct instruction *it, value a, value b)
{
    value part = field(b, it->lowest, it->width);
    part = it->options & SIGNED ? sign_extended(part, it->width, 32) : part;
    return it->n == ZERO ? part : plus(a, part, 32);
}

INLINE void long_multiply(const struct instruction *it, value a, value b)
{
    value low = cpu.reg[it->d], high = cpu.reg[it->e];
    if (it->variable_time) {
        a = timed(a);
        b = timed(b);
        if (it->operation != OP_MULL) {
            low = timed(low);
            high = timed(high);
        }
    }
    value total = long_product(a, it->options & SIGNED, b, it->options & SIGNED);
    if (it->operation != OP_MULL) {
        value addend = it->operation == OP_UMAAL ? plus(high, low, 33) : joined(high, low, 32);
        total = plus(total, addend, 64);
    }
    cpu.reg[it->d] = cut(total, 32);
    cpu.reg[it->e] = field(total, 32, 32);
}

INLINE uint32_t execute(const struct instruction *it, uint32_t next)
{
    const value a = cpu.reg[it->n], c = cpu.flags.c;
    value b = {cpu.reg[it->m].bits | it->constant, cpu.reg[it->m].marks};
    value *d = &cpu.reg[it->d], carry = c;
    if (it->shift) {
        b = shifted(it->shift, b, it->places, &carry);
    }
    /* clang-format off */
    switch (it->operation) {
    case OP_ADD: *d = arithmetic(it, sum_of(a, b, plain(0), 32)); break;
    case OP_ADC: *d = arithmetic(it, sum_of(a, b, c, 32)); break;
    case OP_DOUBLE: *d = arithmetic(it, doubled(a, plain(0), 32)); break;
    case OP_DOUBLE_WITH_CARRY: *d = arithmetic(it, doubled(a, c, 32)); break;
    case OP_SUB: *d = subtract(it, a, b); break;
    case OP_RSB: *d = subtract(it, b, a); break;
    case OP_SBC: *d = arithmetic(it, difference_of(a, b, c, 32)); break;

    case OP_AND: *d = logic(it, and_of(a, b), carry); break;
    case OP_BIC: *d = logic(it, and_of(a, not_of(b, 32)), carry); break;
    case OP_ORR: *d = logic(it, or_of(a, b), carry); break;
    case OP_ORN: *d = logic(it, or_of(a, not_of(b, 32)), carry); break;
    case OP_EOR: *d = logic(it, xor_of(a, b), carry); break;
    case OP_MOV: *d = logic(it, b, carry); break;
    case OP_MVN: *d = logic(it, not_of(b, 32), carry); break;
    case OP_SHIFT: *d = shift_by_register(it, a, b); break;
    case OP_MOVE_PAIR: *d = a; cpu.reg[it->e] = b; break;

    case OP_EXTRACT: *d = extracted(it, a, b); break;
    case OP_INSERT: *d = with_field(*d, it->lowest, it->width, cut(b, it->width)); break;
    case OP_REV: *d = swapped(b); break;
    case OP_REV16: *d = swapped_in_halves(b); break;
    case OP_REVSH: *d = shifted_right(swapped(b), 16, 32); break;

    case OP_MUL: *d = logic(it, product_of(a, b, 32), c); break;
    case OP_MLA: *d = plus(cpu.reg[it->addend], product_of(a, b, 32), 32); break;
    case OP_MLS: *d = minus(cpu.reg[it->addend], product_of(a, b, 32), 32); break;
    case OP_MULL: case OP_MLAL: case OP_UMAAL: long_multiply(it, a, b); break;

    case OP_LOAD: write_back(it, a); *d = load(it, plus(a, b, 32)); break;
    case OP_STORE: store(it, plus(a, b, 32), *d); write_back(it, a); break;
    case OP_LOAD_PAIR:
        write_back(it, a);
        *d = machine_load(plus(a, b, 32), 4);
        cpu.reg[it->e] = machine_load(next_word(plus(a, b, 32)), 4);
        break;
    case OP_STORE_PAIR:
        machine_store(plus(a, b, 32), 4, *d);
        machine_store(next_word(plus(a, b, 32)), 4, cpu.reg[it->e]);
        write_back(it, a);
        break;
    case OP_LOAD_LIST:
        write_back(it, a);
        load_list(it, plus(a, b, 32));
        return it->d < S0 && it->list >> PC ? jump(cpu.reg[PC]) : next;
    case OP_STORE_LIST: store_list(it, plus(a, b, 32)); write_back(it, a); break;

    case OP_NOP: break;
    case OP_IT: return arm_it_block(it->mode, next);
    case OP_B: return it->constant;
    case OP_BRANCH: return machine_branch(holds(it->mode)) ? it->constant : next;
    case OP_CBZ: return machine_branch(xor_of(is_zero(a), plain(it->mode))) ? it->constant : next;
    case OP_BX: return jump(plus(a, b, 32));
    case OP_BL: return call(next, it->constant);
    case OP_BLX: return call(next, jump(b));
    case OP_LOAD_PC: write_back(it, a); return jump(machine_load(plus(a, b, 32), 4));
    case OP_TABLE_BRANCH:
        return jump(plus(plain(next), shifted_left(load(it, plus(a, b, 32)), 1, 32), 32));
    default: execute_rare(it, a, b);
    }
    /* clang-format on */
    return next;
}

INLINE uint32_t step(const struct instruction *it, uint32_t pc)
{
    cpu.reg[PC] = plain(pc + 4);
    uint32_t next = execute(it, pc + it->length);
    if (cpu.reg[SP].bits != stack_end) {
        move_stack(&stack_end, cpu.reg[SP]);
    }
    return next;
}

uint32_t arm_execute(const struct instruction *it)
{
    return step(it, machine.pc);
}

const struct instruction *arm_instruction_at(uint32_t pc)
{
    if (!machine_has_code(pc)) {
        machine_stop("ran on to 0x%x, where there is no code", pc);
        return NULL;
    }
    struct instruction *it = &instructions[machine_offset(pc) / 2];
    return it->length || arm_decode(it, pc) ? it : NULL;
}

static void reset(void)
{
    const value junk = machine_junk(32);
    for (unsigned i = 0; i < REGISTERS; i++) {
        cpu.reg[i] = i == ZERO ? plain(0) : junk;
    }
    set_nzcv(junk);
    cpu.q = cpu.ge = cpu.fpscr = primask = basepri = plain(0);
    cpu.fpscr_is_stale = false;
    exclusive = NOT_EXCLUSIVE;
    stack_end = NO_STACK;
    latest_call.return_address = 0;
}

void interpreter_run(void)
{
    reset();
    for (uint32_t pc = machine.entry & ~1u; machine_step(pc);) {
        struct instruction *it = &instructions[machine_offset(pc) / 2];
        if (!it->length && !arm_decode(it, pc)) {
            return;
        }
        if (machine.accepting) {
            describe(it);
        }
        pc = step(it, pc);
    }
}
