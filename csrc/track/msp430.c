/* The MSP430 and MSP430X: the instructions that sim/msp430.c runs, and the multiplier. */
#include "../sim/msp430_cpu.h"
#include "equality.h"
#include "msp430_multiplier.h"

static const struct model *model;
static uint8_t cycles_of[0x10000]; /* by opcode; 0 until it has been looked up and accepted */
/* reg[SR] is without the four flags, and reg[PC] never has marks. */
static value reg[16], carry, zero, negative, overflow;

struct operand {
    bool in_memory;
    int reg;     /* for a real register, or -1 */
    value place; /* the address, or the value of a constant */
};

bool interpreter_open(const char *name)
{
    model = model_named(name);
    return model;
}

/* ---- Registers and memory. `width` is 8 or 16. ---- */

static value read_status(void)
{
    value low = joined(negative, joined(zero, carry, 1), 2);
    return with_field(with_field(reg[SR], 0, 3, low), 8, 1, overflow);
}

static void write_status(value word)
{
    reg[SR] = word;
    carry = bit(word, 0);
    zero = bit(word, 1);
    negative = bit(word, 2);
    overflow = bit(word, 8);
}

/* For pc, sp, sr and the constant generator. */
static void write_special(int number, value word)
{
    if (number == PC) {
        reg[PC] = plain(machine_jump(word));
    } else if (number == SP) {
        reg[SP] = word;
    } else if (number == SR) {
        write_status(word);
    }
}

INLINE void step(int number, int by)
{
    value next = plain((uint16_t)(reg[number].bits + (uint64_t)by));
    reg[number] = reg[number].marks ? plus(reg[number], plain((uint16_t)by), 16) : next;
}

INLINE value fetch(void)
{
    uint32_t address = (uint32_t)reg[PC].bits;
    reg[PC].bits = address + 2;
    return plain(machine_fetch(address, 2));
}

/* The peripherals lie below RAM. */
INLINE bool is_usual_word(value address)
{
    return !address.marks && address.bits >= machine.ram_start && !(address.bits & 1);
}

/* Returns the address to go on with. */
static uint16_t observed(value address, unsigned width)
{
    uint32_t at = machine_observe(SITE_ADDRESS, address);
    if (width == 16 && at & 1) {
        machine_stop("word access at the odd address 0x%04x", at);
    }
    return (uint16_t)at;
}

static value unusual_load(value address, unsigned width)
{
    uint16_t at = observed(address, width);
    value data = width == 16 && is_multiplier(model, at)
                     ? tracked_multiplier_read(at - model->multiplier)
                     : machine_load(plain(at), width / 8);
    return address.marks ? opaque(data.bits, address.marks, width) : data;
}

static void unusual_store(value address, unsigned width, value data)
{
    uint16_t at = observed(address, width);
    if (width == 16 && is_multiplier(model, at)) {
        tracked_multiplier_write(at - model->multiplier, data);
    } else {
        machine_store(plain(at), width / 8, data);
    }
}

INLINE value load(value address, unsigned width)
{
    return width == 16 && is_usual_word(address) ? machine_load(address, 2)
                                                 : unusual_load(address, width);
}

INLINE void store(value address, unsigned width, value data)
{
    if (width == 16 && is_usual_word(address)) {
        machine_store(address, 2, data);
    } else {
        unusual_store(address, width, data);
    }
}

static void push(value data, unsigned width)
{
    step(SP, -2);
    store(reg[SP], width, data);
}

/* ---- Operands ---- */

INLINE struct operand in_register(int number)
{
    return (struct operand){false, number, {0, 0}};
}

INLINE struct operand indexed(int number)
{
    value base = number == SR ? plain(0) : reg[number], offset = fetch();
    value address =
        base.marks ? plus(base, offset, 16) : plain((uint16_t)(base.bits + offset.bits));
    return (struct operand){true, -1, address};
}

INLINE struct operand source(int number, int mode, unsigned width)
{
    if (is_constant(number, mode)) {
        return (struct operand){false, -1, plain(constant(number, mode))};
    }
    if (mode < 2) {
        return mode ? indexed(number) : in_register(number);
    }
    if (mode == 3 && number == PC) {
        return (struct operand){false, -1, fetch()};
    }
    struct operand pointed_at = {true, -1, reg[number]};
    if (mode == 3) {
        step(number, width == 8 && number != SP ? 1 : 2);
    }
    return pointed_at;
}

INLINE value get(struct operand from, unsigned width)
{
    if (from.in_memory) {
        return load(from.place, width);
    }
    return cut(from.reg < 0 ? from.place : from.reg == SR ? read_status() : reg[from.reg], width);
}

INLINE void put(struct operand to, unsigned width, value data)
{
    if (to.in_memory) {
        store(to.place, width, data);
    } else if (to.reg > CG) {
        reg[to.reg] = data;
    } else {
        write_special(to.reg, data);
    }
}

/* Whether two operands are one register, or one place in memory. */
INLINE bool is_same(struct operand from, struct operand to)
{
    if (!to.in_memory) {
        return from.reg == to.reg;
    }
    return from.in_memory && from.place.bits == to.place.bits &&
           !(from.place.marks | to.place.marks);
}

/* ---- Arithmetic ---- */

INLINE value set_flags(struct sum it, unsigned width)
{
    carry = it.carry;
    zero = it.zero;
    negative = bit(it.result, width - 1);
    overflow = it.overflow;
    return it.result;
}

/* C says that the result is not zero. */
INLINE value logic(value result, value overflows, unsigned width)
{
    value is_0 = is_zero(result);
    return set_flags((struct sum){result, not_of(is_0, 1), overflows, is_0}, width);
}

INLINE value shift_right(value a, value top, unsigned width)
{
    value result = joined(top, field(a, 1, width - 1), width - 1);
    return set_flags((struct sum){result, bit(a, 0), plain(0), is_zero(result)}, width);
}

INLINE value compute(enum operation operation, value from, value to, bool same, unsigned width)
{
    value carry_in = operation == ADDC || operation == SUBC ? carry : plain(operation != ADD);
    switch (operation) {
    case ADD:
    case ADDC:
        return set_flags(same ? doubled(to, carry_in, width) : sum_of(to, from, carry_in, width),
                         width);
    case SUB:
    case SUBC:
    case CMP:
        return set_flags(same ? difference_of(plain(0), plain(0), carry_in, width)
                              : difference_of(to, from, carry_in, width),
                         width);
    case BIT:
    case AND:
        return logic(and_of(from, to), plain(0), width);
    case BIC:
        return same ? plain(0) : and_of(not_of(from, width), to);
    case BIS:
        return or_of(from, to);
    case XOR:
        return logic(same ? plain(0) : xor_of(from, to), bit(and_of(from, to), width - 1), width);
    default:
        return from;
    }
}

/* ---- Instructions that the table has accepted ---- */

INLINE void two_operands(uint16_t opcode, enum operation operation, unsigned width)
{
    struct operand from = source(opcode >> 8 & 0xf, opcode >> 4 & 3, width);
    value data = get(from, width);
    struct operand to = opcode & 0x80 ? indexed(opcode & 0xf) : in_register(opcode & 0xf);
    if (operation != MOV) {
        data = compute(operation, data, get(to, width), is_same(from, to), width);
    }
    if (operation != CMP && operation != BIT) {
        put(to, width, data);
    }
}

static void one_operand(uint16_t opcode)
{
    enum single operation = opcode >> 7 & 7;
    unsigned width = opcode & 0x40 ? 8 : 16;
    struct operand operand = source(opcode & 0xf, opcode >> 4 & 3, width);
    value data = get(operand, width), next = reg[PC];
    if (operation == PUSH) {
        push(data, width);
        return;
    }
    if (operation == CALL) {
        push(next, 16);
        write_special(PC, data);
        machine_call((uint32_t)next.bits);
        return;
    }
    if (operation == SWPB) {
        data = bytes_reversed(data, 2);
    } else if (operation == SXT) {
        data = logic(sign_extended(cut(data, 8), 8, 16), plain(0), 16);
    } else {
        data = shift_right(data, operation == RRC ? carry : bit(data, width - 1), width);
    }
    put(operand, width, data);
}

static void jump(uint16_t opcode)
{
    value less = {negative.bits ^ overflow.bits, negative.marks | overflow.marks};
    const value conditions[] = {not_of(zero, 1), zero, not_of(carry, 1), carry, negative,
                                not_of(less, 1), less, plain(1)};
    if (machine_branch(conditions[opcode >> 10 & 7])) {
        reg[PC].bits = (uint16_t)(reg[PC].bits + jump_offset(opcode));
    }
}

/* pushm.w names its highest register, and popm.w its lowest. */
static void push_or_pop_many(uint16_t opcode)
{
    int count = (opcode >> 4 & 0xf) + 1, first = opcode & 0xf;
    for (int i = 0; i < count; i++) {
        if (opcode & 0x200) {
            reg[first + i] = load(reg[SP], 16);
            step(SP, 2);
        } else {
            push(reg[first - i], 16);
        }
    }
}

/* rrcm.w, rram.w, rlam.w and rrum.w */
static void shift_many(uint16_t opcode)
{
    unsigned count = (opcode >> 10 & 3) + 1u, kind = opcode >> 8 & 3;
    value *word = &reg[opcode & 0xf];
    for (unsigned i = 0; i < count; i++) {
        value top = kind == 0 ? carry : kind == 1 ? bit(*word, 15) : plain(0);
        *word =
            kind == 2 ? set_flags(doubled(*word, plain(0), 16), 16) : shift_right(*word, top, 16);
    }
}

/* The compiler specialises two_operands for the operations that are common on limbs. */
#define ON_WORDS(operation)                                                                        \
    case operation:                                                                                \
        two_operands(opcode, operation, 16);                                                       \
        return;

INLINE void execute(uint16_t opcode)
{
    switch (opcode & 0x40 ? 0 : opcode >> 12) {
        ON_WORDS(MOV)
        ON_WORDS(ADD)
        ON_WORDS(ADDC)
        ON_WORDS(SUBC)
        ON_WORDS(XOR)
        ON_WORDS(AND)
    }
    if (opcode >= 0x4000) {
        two_operands(opcode, opcode >> 12, opcode & 0x40 ? 8 : 16);
    } else if (opcode >= 0x2000) {
        jump(opcode);
    } else if (opcode >= 0x1400) {
        push_or_pop_many(opcode);
    } else if (opcode >= 0x1000) {
        one_operand(opcode);
    } else {
        shift_many(opcode);
    }
}

/* The instruction in the terms of equality.h. */
static void describe(uint16_t opcode)
{
    static value immediate;
    const int from = opcode >> 8 & 0xf, mode = opcode >> 4 & 3, to = opcode & 0xf;
    const unsigned operation = opcode >> 12;
    const bool is_fixed = is_constant(from, mode) || (from == PC && mode == 3);
    if (opcode >> 11 == 0x2000 >> 11) { /* jne and jeq */
        equality_branch(zero);
    }
    if (opcode < 0x4000 || opcode & 0x80 || to <= CG || (mode == 3 && !is_fixed)) {
        return;
    }
    if (operation == MOV || operation == BIC || operation == BIS) {
        equality_keep(&reg[to]);
    } else if (operation == CMP && (is_fixed || (mode == 0 && from > CG))) {
        equality_begin();
        equality_compare(&reg[to], is_fixed ? &immediate : &reg[from],
                         opcode & 0x40 ? 0xff : 0xffff);
    } else if (operation == ADD || operation == SUB || operation == XOR || operation == AND) {
        equality_begin();
        equality_add(&reg[to], 0xffff);
    }
}

void interpreter_run(void)
{
    for (int i = 0; i < 16; i++) {
        reg[i] = i > CG ? machine_junk(16) : plain(0);
    }
    write_status(and_of(machine_junk(16), plain(C | Z | N | V)));
    reg[PC] = plain(machine.entry);
    tracked_multiplier_reset();

    while (machine_step((uint32_t)reg[PC].bits)) {
        uint32_t stack_pointer = (uint32_t)reg[SP].bits;
        uint16_t opcode = (uint16_t)fetch().bits;
        const char *refusal =
            cycles_of[opcode] ? NULL : refusal_of(model, opcode, &cycles_of[opcode]);
        if (refusal) {
            machine_stop(refusal, opcode);
            break;
        }
        if (machine.accepting) {
            describe(opcode);
        }
        execute(opcode);
        machine_release(stack_pointer, (uint32_t)reg[SP].bits);
        if (reg[PC].bits & 1) {
            machine_stop("jumped to the odd address 0x%04x", (uint32_t)reg[PC].bits);
        }
        if (reg[SR].bits & LOW_POWER) {
            machine_stop("not modelled: entering a low-power mode (sr 0x%04x)",
                         (uint32_t)reg[SR].bits);
        }
    }
}
