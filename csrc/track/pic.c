/* The PIC24 and the dsPIC: moves, products and the program's flow. pic.h lists the rest. */
#include <stdlib.h>

#include "equality.h"
#include "pic.h"

struct cpu cpu;

static struct instruction *decoded; /* one for each word of flash */

static uint32_t next;         /* the word that follows the current instruction */
static unsigned next_repeats; /* and how many more times than once it is to run */

bool interpreter_open(const char *model)
{
    cpu.dsp = !strcmp(model, "dspic");
    decoded = calloc(machine.flash_size / WORD_BYTES + 1, sizeof *decoded);
    return decoded && (cpu.dsp || !strcmp(model, "pic24"));
}

INLINE const struct instruction *current_instruction(void)
{
    struct instruction *it = &decoded[(machine.pc - machine.flash_start) / WORD_BYTES];
    if (it->operation == UNDECODED) {
        const uint32_t words[2] = {machine_fetch(machine.pc, WORD_BYTES),
                                   machine_fetch(machine.pc + WORD_BYTES, WORD_BYTES)};
        *it = pic_decode(machine.pc / WORD_BYTES, words, cpu.dsp);
    }
    return it;
}

static void push(value word)
{
    pic_store(cpu.w[STACK], 2, word);
    cpu.w[STACK] = pic_offset(cpu.w[STACK], 2);
}

static value pop(void)
{
    cpu.w[STACK] = pic_offset(cpu.w[STACK], -2);
    return pic_load(cpu.w[STACK], 2);
}

/* ---- Moves, products and single bits ---- */

static void move_double(const struct instruction *it)
{
    value from = pic_address(&it->from), to = pic_address(&it->to);
    for (int i = 0; i < 2; i++) {
        value word =
            it->from.indirect ? pic_load(pic_offset(from, 2 * i), 2) : cpu.w[it->from.reg + i];
        if (it->to.indirect) {
            pic_store(pic_offset(to, 2 * i), 2, word);
        } else {
            cpu.w[it->to.reg + i] = word;
        }
    }
}

INLINE value factor(value word, bool is_signed)
{
    return is_signed ? sign_extended(word, 16, 32) : word;
}

static void multiply(const struct instruction *it)
{
    value base = factor(cpu.w[it->base.reg], it->variant & 2);
    value product = product_of(base, factor(pic_get(&it->from, 2), it->variant & 1), 32);
    cpu.w[it->to.reg] = cut(product, 16);
    cpu.w[it->to.reg + 1] = field(product, 16, 16);
}

static void change_bit(const struct instruction *it)
{
    value place = pic_address(&it->from), mask = plain(it->base.constant);
    value word = it->from.indirect ? pic_load(place, 2) : place;
    if (it->operation == BTSTS_Z) {
        cpu.z = is_zero(and_of(word, mask));
        cpu.compared.width = 0;
    }
    word = it->operation == BCLR ? and_of(word, not_of(mask, 16)) : or_of(word, mask);
    if (it->from.indirect) {
        pic_store(place, 2, word);
    } else {
        cpu.w[it->from.reg] = word;
    }
}

static void exchange(value *one, value *other)
{
    value word = *one;
    *one = *other;
    *other = word;
}

/* ---- Flow ---- */

static void call(uint32_t target)
{
    push(plain(2 * next & 0xffff));
    push(plain(2 * next >> 16));
    machine_call(next * WORD_BYTES);
    next = target;
}

/* This is the one computed jump. */
static void return_to_caller(void)
{
    value high = cut(pop(), 7), low = pop();
    next = machine_jump(shifted_left(joined(high, low, 16), 1, 32)) / WORD_BYTES;
}

/* That of `repeat` or `do`, which sets the time that they take. */
static value loop_count(const struct instruction *it)
{
    value count = and_of(pic_get(&it->from, 2), plain(LOOP_COUNT));
    return (value){machine_timed(count) & LOOP_COUNT, count.marks};
}

static void start_loop(const struct instruction *it)
{
    if (cpu.level == DO_LEVELS) {
        machine_stop("more than %u do loops at once are not modelled", DO_LEVELS);
        return;
    }
    cpu.loops[++cpu.level] = (struct loop){next, it->target, loop_count(it)};
}

INLINE void execute(const struct instruction *it)
{
    enum operation operation = it->operation;
    if (operation >= ADD && operation <= ZE) {
        pic_compute(it);
        return;
    }
    if (operation >= MAC && operation <= NEG_ACC) {
        pic_dsp(it);
        return;
    }
    switch (operation) {
    case NOP:
        break;
    case MOV:
        if (it->byte) {
            pic_put(&it->to, 1, pic_get(&it->from, 1));
        } else {
            pic_put(&it->to, 2, pic_get(&it->from, 2));
        }
        break;
    case MUL:
        multiply(it);
        break;
    case MOV_D:
        move_double(it);
        break;
    case SWAP:
        cpu.w[it->to.reg] = bytes_reversed(cpu.w[it->to.reg], 2);
        break;
    case EXCH:
        exchange(&cpu.w[it->from.reg], &cpu.w[it->to.reg]);
        break;
    case BSET:
    case BCLR:
    case BTSTS_Z:
        change_bit(it);
        break;
    case LNK:
        push(cpu.w[FRAME]);
        cpu.w[FRAME] = cpu.w[STACK];
        cpu.w[STACK] = pic_offset(cpu.w[STACK], it->from.constant);
        break;
    case ULNK:
        cpu.w[STACK] = cpu.w[FRAME];
        cpu.w[FRAME] = pop();
        break;
    case BRA:
        next = machine_branch(pic_condition(it->variant)) ? it->target : next;
        break;
    case GOTO:
        next = it->target;
        break;
    case CALL:
        call(it->target);
        break;
    case RETURN:
        return_to_caller();
        break;
    case REPEAT:
        next_repeats = (unsigned)loop_count(it).bits;
        break;
    case DO:
        start_loop(it);
        break;
    default:
        machine_stop("instruction 0x%06x is not modelled", machine_fetch(machine.pc, WORD_BYTES));
    }
}

/* The instruction in the terms of equality.h. */
static void describe(const struct instruction *it)
{
    enum { ON_ZERO = 2 };
    const enum operation operation = it->operation;
    const uint64_t bits = it->byte ? 0xff : 0xffff;
    if (operation == BRA && it->variant % 8 == ON_ZERO) {
        equality_branch(cpu.z);
    }
    if (it->base.indirect || it->from.indirect || it->to.indirect) {
        return;
    }
    if (operation == MOV) {
        equality_keep(&cpu.w[it->to.reg]);
    } else if (operation == SUB || operation == SUBR || operation == XOR) {
        equality_begin();
        equality_add(&cpu.w[it->to.reg], bits);
        equality_compare(&cpu.w[it->base.reg], &cpu.w[it->from.reg], bits);
    } else if (operation == ADD || operation == AND || operation == IOR) {
        equality_begin();
        equality_add(&cpu.w[it->to.reg], bits);
    }
}

/* Returns the word to run after the one at `pc`. */
INLINE uint32_t advance(uint32_t pc)
{
    if (cpu.repeats) {
        cpu.repeats--;
        return pc;
    }
    cpu.repeats = next_repeats;
    next_repeats = 0;
    struct loop *loop = &cpu.loops[cpu.level];
    if (pc != loop->last) {
        return next;
    }
    if (!loop->count.bits) {
        cpu.level--;
        return next;
    }
    loop->count = minus(loop->count, plain(1), 14);
    return loop->first;
}

static void reset(void)
{
    cpu = (struct cpu){.dsp = cpu.dsp, .corcon = plain(cpu.dsp ? RESET_CORCON : 0)};
    for (int i = 0; i < STACK; i++) {
        cpu.w[i] = machine_junk(16);
    }
    cpu.w[STACK] = plain(machine.ram_start - DATA);
    cpu.c = cpu.z = cpu.ov = cpu.n = cpu.dc = machine_junk(1);
    for (int i = 0; i < 2 && cpu.dsp; i++) {
        cpu.accumulator[i] = machine_junk(ACCUMULATOR_BITS);
        cpu.in_guard_bits[i] = machine_junk(1);
    }
    cpu.loops[0].last = NOWHERE;
    next_repeats = 0;
}

void interpreter_run(void)
{
    reset();
    for (uint32_t pc = machine.entry / WORD_BYTES; machine_step(pc * WORD_BYTES);
         pc = advance(pc)) {
        const struct instruction *it = current_instruction();
        uint32_t top = (uint32_t)cpu.w[STACK].bits;
        next = pc + it->words;
        if (machine.accepting) {
            describe(it);
        }
        execute(it);
        /* The stack grows up, and W15 points just past it. */
        machine_release(DATA + (uint32_t)cpu.w[STACK].bits, DATA + top);
    }
}
