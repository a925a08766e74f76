/* The classic AVR cores. Of the peripherals, it has only SREG, SP, RAMPZ and EIND. */
#include <stdlib.h>

#include "../sim/tables/avr.h"
#include "equality.h"

#define DATA_SPACE 0x800000u /* where an ELF file puts data addresses */

/* A register's number is its address in data space. */
enum { Z_POINTER = 30, RAMPZ = 0x5b, EIND = 0x5c, SPL = 0x5d, SPH = 0x5e, SREG = 0x5f };
enum flag { C, Z, N, V, S, H, T, I };

/* What the table says of an opcode. `row` is NULL until it has run. */
static struct instruction {
    const struct row *row;
    uint8_t name;
    uint8_t d, r; /* registers: the first and second that it reads, or else the one it writes */
    bool immediate;
    uint8_t base;
    int8_t offset, step;
    int16_t constant;
} instructions[0x10000];

static value reg[SREG], flag[8];
static unsigned pc_bytes;
static uint32_t pc_mask, stack_pointer;
static bool stack_pointer_half_written;

bool interpreter_open(const char *model)
{
    pc_bytes = strncmp(model, "atmega256", 9) ? 2 : 3;
    /* Without jmp, the linker reaches all of 8 KB by relative jumps that wrap round. */
    pc_mask = strstr(model, ",no-call") ? 0x1fff : UINT32_MAX;
    return true;
}

static const struct instruction *decode(uint16_t opcode)
{
    const struct row *row = row_find(avr_rows, opcode);
    if (!row) {
        machine_stop("instruction 0x%04x is not modelled", opcode);
        return &instructions[0];
    }
    int first = row_register(row->sources[0], opcode),
        second = row_register(row->sources[1], opcode);
    bool moves = row->name == AVR_MOV || row->name == AVR_MOVW;
    int32_t constant = row->flow == FLOW_NEXT || row->flow == FLOW_SKIP || row->length == 4
                           ? (int32_t)row_bits(row, opcode, "Kb")
                           : 2 * row_signed_bits(row, opcode, "k");
    instructions[opcode] = (struct instruction){
        .row = row,
        .name = row->name,
        .d = (uint8_t)(first == NO_REGISTER || moves ? row_value(row->result, opcode) : first),
        .r = (uint8_t)(moves ? first : second),
        .immediate = second == NO_REGISTER,
        .base = (uint8_t)row_value(row->memory.base, opcode),
        .offset = (int8_t)row_value(row->memory.offset, opcode),
        .step = (int8_t)row_value(row->memory.step, opcode),
        .constant = (int16_t)constant,
    };
    return &instructions[opcode];
}

INLINE value pair(unsigned low)
{
    return joined(reg[low + 1], reg[low], 8);
}

INLINE void set_pair(unsigned low, value word)
{
    reg[low] = cut(word, 8);
    reg[low + 1] = field(word, 8, 8);
}

/* ---- Flags ---- */

INLINE value set_flags(value result, unsigned width, value overflow, value zero)
{
    flag[Z] = zero;
    flag[N] = bit(result, width - 1);
    flag[V] = overflow;
    flag[S] = (value){flag[N].bits ^ overflow.bits, flag[N].marks | overflow.marks};
    return result;
}

INLINE value logic(value result)
{
    return set_flags(result, 8, plain(0), is_zero(result));
}

INLINE value half_carry(value a, value b, value carry)
{
    return bit(wide_sum(cut(a, 4), cut(b, 4), carry), 4);
}

INLINE value add(const struct instruction *it, value carry)
{
    value a = reg[it->d], b = reg[it->r];
    struct sum sum = it->d == it->r ? doubled(a, carry, 8) : sum_of(a, b, carry, 8);
    flag[H] = half_carry(a, b, carry);
    flag[C] = sum.carry;
    return set_flags(sum.result, 8, sum.overflow, sum.zero);
}

/* With a borrow, it can clear Z but never sets it. */
INLINE value subtract(value a, value b, bool borrows)
{
    value carry = borrows ? not_of(flag[C], 1) : plain(1);
    struct sum sum = difference_of(a, b, carry, 8);
    flag[H] = not_of(half_carry(a, not_of(b, 8), carry), 1);
    flag[C] = not_of(sum.carry, 1);
    return set_flags(sum.result, 8, sum.overflow, borrows ? and_of(flag[Z], sum.zero) : sum.zero);
}

INLINE value subtract_operands(const struct instruction *it, bool borrows)
{
    if (it->d == it->r) {
        return subtract(plain(0), plain(0), borrows);
    }
    return subtract(reg[it->d], it->immediate ? plain((uint8_t)it->constant) : reg[it->r], borrows);
}

INLINE value count(struct sum sum)
{
    return set_flags(sum.result, 8, sum.overflow, sum.zero);
}

INLINE value shift_right(value a, value top)
{
    value result = joined(top, field(a, 1, 7), 7);
    flag[C] = bit(a, 0);
    value overflow = {top.bits ^ flag[C].bits, top.marks | flag[C].marks};
    set_flags(result, 8, overflow, is_zero(result));
    flag[S] = flag[C];
    return result;
}

INLINE void multiply(const struct instruction *it, bool signed_d, bool signed_r, bool fractional)
{
    value a = signed_d ? sign_extended(reg[it->d], 8, 16) : reg[it->d];
    value b = signed_r ? sign_extended(reg[it->r], 8, 16) : reg[it->r];
    value product = product_of(a, b, 16), result = shifted_left(product, fractional, 16);
    flag[C] = bit(product, 15);
    flag[Z] = is_zero(result);
    set_pair(0, result);
}

/* ---- Memory ---- */

INLINE value in_data_space(value address)
{
    return (value){address.bits | DATA_SPACE, address.marks};
}

INLINE void stack_pointer_moved(void)
{
    uint32_t now = DATA_SPACE + (uint32_t)pair(SPL).bits + 1;
    machine_release(stack_pointer, now);
    stack_pointer = now;
}

/* The address of a load or a store. This steps its pointer. */
INLINE value pointed_at(const struct instruction *it)
{
    value pointer = pair(it->base);
    if (it->step) {
        set_pair(it->base, plus(pointer, plain((uint16_t)it->step), 16));
    }
    return in_data_space(plus(pointer, plain((uint16_t)it->offset), 16));
}

static void push(value byte)
{
    machine_store(in_data_space(pair(SPL)), 1, byte);
    set_pair(SPL, minus(pair(SPL), plain(1), 16));
    stack_pointer_moved();
}

/* avr-gcc makes room for a few variables by pushing r1, and then reads the stack pointer. */
static value pushed(unsigned number, uint32_t next)
{
    enum { PUSH_R1 = 0x921f, READ_SPL_INTO_Y = 0xb7cd };
    if (!machine.uninitialised || number != 1) {
        return reg[number];
    }
    uint32_t after = machine_fetch(next, 4);
    after >>= (uint16_t)after == PUSH_R1 ? 16 : 0;
    return (uint16_t)after == READ_SPL_INTO_Y ? machine_junk(8) : reg[1];
}

static value pop(void)
{
    set_pair(SPL, plus(pair(SPL), plain(1), 16));
    value byte = machine_load(in_data_space(pair(SPL)), 1);
    stack_pointer_moved();
    return byte;
}

static value read_flash(const struct instruction *it)
{
    bool far = it->name == AVR_ELPM;
    value address = joined(far ? reg[RAMPZ] : plain(0), pair(Z_POINTER), 16);
    value next = plus(address, plain((uint64_t)it->step), 24);
    set_pair(Z_POINTER, next);
    if (far) {
        reg[RAMPZ] = field(next, 16, 8);
    }
    return machine_load(address, 1);
}

/* The rows for SREG have no memory operand, and so the address 0. */
static value read_port(unsigned address)
{
    if (address) {
        return reg[address];
    }
    value all = plain(0);
    for (unsigned i = 0; i < 8; i++) {
        all = with_field(all, i, 1, flag[i]);
    }
    return all;
}

static void write_port(unsigned address, value byte)
{
    if (address) {
        reg[address] = byte;
    }
    for (unsigned i = 0; i < 8 && !address; i++) {
        flag[i] = bit(byte, i);
    }
    if (address == SPL || address == SPH) {
        stack_pointer_half_written = !stack_pointer_half_written;
        if (!stack_pointer_half_written) {
            stack_pointer_moved();
        }
    }
}

/* ---- Control. Each returns the next instruction's address. ---- */

static uint32_t call(uint32_t next, uint32_t target)
{
    for (unsigned i = 0; i < pc_bytes; i++) {
        push(plain(next / 2 >> 8 * i & 0xff));
    }
    /* A call of the next instruction only makes room on the stack. */
    if (target != next) {
        machine_call(next);
    } else {
        machine_release(stack_pointer, stack_pointer + pc_bytes);
    }
    return target;
}

static uint32_t return_from_call(void)
{
    value address = plain(0);
    for (unsigned i = 0; i < pc_bytes; i++) {
        address = joined(address, pop(), 8);
    }
    return machine_jump(shifted_left(address, 1, 32));
}

static uint32_t through_z(bool extended)
{
    value address = joined(extended ? reg[EIND] : plain(0), pair(Z_POINTER), 16);
    return machine_jump(shifted_left(address, 1, 32));
}

static uint32_t skip_if(value condition, uint32_t next)
{
    if (!machine_branch(condition)) {
        return next;
    }
    uint16_t opcode = (uint16_t)machine_fetch(next, 2);
    const struct instruction *it =
        instructions[opcode].row ? &instructions[opcode] : decode(opcode);
    return next + it->row->length;
}

/* The instructions that name a flag in their last three bits, or in bits 4 to 6. */
static uint32_t on_a_flag(const struct instruction *it, uint16_t opcode, uint32_t next)
{
    if (it->row->flow != FLOW_BRANCH) {
        flag[opcode >> 4 & 7] = plain(!(opcode & 0x80));
        return next;
    }
    value condition = opcode & 0x400 ? not_of(flag[opcode & 7], 1) : flag[opcode & 7];
    return machine_branch(condition) ? next + (uint32_t)it->constant : next;
}

INLINE uint32_t execute(const struct instruction *it, uint16_t opcode, uint32_t next)
{
    value *d = &reg[it->d];
    const value constant = plain((uint8_t)it->constant);
    const unsigned position = it->constant & 7, port = (uint8_t)it->offset;
    struct sum sum;
    /* clang-format off */
    switch (it->name) {
    case AVR_ADD: *d = add(it, plain(0)); break;
    case AVR_ADC: *d = add(it, flag[C]); break;
    case AVR_SUB: case AVR_SUBI: *d = subtract_operands(it, false); break;
    case AVR_SBC: case AVR_SBCI: *d = subtract_operands(it, true); break;
    case AVR_CP: case AVR_CPI: subtract_operands(it, false); break;
    case AVR_CPC: subtract_operands(it, true); break;
    case AVR_NEG: *d = subtract(plain(0), *d, false); break;
    case AVR_INC: *d = count(sum_of(*d, plain(1), plain(0), 8)); break;
    case AVR_DEC: *d = count(difference_of(*d, plain(1), plain(1), 8)); break;
    case AVR_ADIW:
        sum = sum_of(pair(it->d), constant, plain(0), 16);
        flag[C] = sum.carry;
        set_pair(it->d, set_flags(sum.result, 16, sum.overflow, sum.zero));
        break;
    case AVR_SBIW:
        sum = difference_of(pair(it->d), constant, plain(1), 16);
        flag[C] = not_of(sum.carry, 1);
        set_pair(it->d, set_flags(sum.result, 16, sum.overflow, sum.zero));
        break;

    case AVR_AND: *d = logic(and_of(*d, reg[it->r])); break;
    case AVR_ANDI: *d = logic(and_of(*d, constant)); break;
    case AVR_OR: *d = logic(or_of(*d, reg[it->r])); break;
    case AVR_ORI: *d = logic(or_of(*d, constant)); break;
    case AVR_EOR: *d = logic(it->d == it->r ? plain(0) : xor_of(*d, reg[it->r])); break;
    case AVR_COM: *d = logic(not_of(*d, 8)); flag[C] = plain(1); break;
    case AVR_SWAP: *d = rotated_right(*d, 4, 8); break;
    case AVR_ASR: *d = shift_right(*d, bit(*d, 7)); break;
    case AVR_LSR: *d = shift_right(*d, plain(0)); break;
    case AVR_ROR: *d = shift_right(*d, flag[C]); break;
    case AVR_BLD: *d = with_field(*d, position, 1, flag[T]); break;
    case AVR_BST: flag[T] = bit(*d, position); break;

    case AVR_MUL: multiply(it, false, false, false); break;
    case AVR_MULS: multiply(it, true, true, false); break;
    case AVR_MULSU: multiply(it, true, false, false); break;
    case AVR_FMUL: multiply(it, false, false, true); break;
    case AVR_FMULS: multiply(it, true, true, true); break;
    case AVR_FMULSU: multiply(it, true, false, true); break;

    case AVR_MOV: *d = reg[it->r]; break;
    case AVR_MOVW: d[0] = reg[it->r]; d[1] = reg[it->r + 1]; break;
    case AVR_LDI: *d = constant; break;
    case AVR_LD: case AVR_LDD: *d = machine_load(pointed_at(it), 1); break;
    case AVR_ST: case AVR_STD: machine_store(pointed_at(it), 1, *d); break;
    case AVR_LDS: *d = machine_load(plain(DATA_SPACE + machine_fetch(next, 2)), 1); return next + 2;
    case AVR_STS: machine_store(plain(DATA_SPACE + machine_fetch(next, 2)), 1, *d); return next + 2;
    case AVR_PUSH: push(pushed(it->d, next)); break;
    case AVR_POP: *d = pop(); break;
    case AVR_LPM: case AVR_ELPM: *d = read_flash(it); break;
    case AVR_IN: *d = read_port(port); break;
    case AVR_OUT: write_port(port, *d); break;
    case AVR_CBI: case AVR_SBI:
        reg[port] = with_field(reg[port], position, 1, plain(it->name == AVR_SBI));
        break;

    case AVR_NOP: case AVR_WDR: break;
    case AVR_RJMP: return next + (uint32_t)it->constant;
    case AVR_JMP: return 2 * ((uint32_t)it->constant << 16 | machine_fetch(next, 2));
    case AVR_IJMP: case AVR_EIJMP: return through_z(it->name == AVR_EIJMP);
    case AVR_RCALL: return call(next, (next + (uint32_t)it->constant) & pc_mask);
    case AVR_CALL: return call(next + 2, 2 * ((uint32_t)it->constant << 16 | machine_fetch(next, 2)));
    case AVR_ICALL: case AVR_EICALL: return call(next, through_z(it->name == AVR_EICALL));
    case AVR_RET: return return_from_call();
    case AVR_RETI: flag[I] = plain(1); return return_from_call();
    case AVR_CPSE: return skip_if(it->d == it->r ? plain(1) : is_equal(*d, reg[it->r]), next);
    case AVR_SBRS: return skip_if(bit(*d, position), next);
    case AVR_SBRC: return skip_if(not_of(bit(*d, position), 1), next);
    case AVR_SBIS: return skip_if(bit(reg[port], position), next);
    case AVR_SBIC: return skip_if(not_of(bit(reg[port], position), 1), next);
    default: return on_a_flag(it, opcode, next);
    }
    /* clang-format on */
    return next;
}

/* The instruction in the terms of equality.h. */
static void describe(const struct instruction *it, uint16_t opcode)
{
    /* Whether Z comes from a chain of subtractions, so that no borrow is left if it is set. */
    static bool subtracted;
    static value constant;
    value *d = &reg[it->d], *other = it->immediate ? &constant : &reg[it->r];
    /* clang-format off */
    switch (it->name) {
    case AVR_CP: case AVR_CPI:
        equality_begin();
        equality_compare(d, other, 0xff);
        subtracted = true;
        break;
    case AVR_CPC:
        if (subtracted && equality_keep(NULL)) {
            equality_compare(d, other, 0xff);
        }
        break;
    case AVR_SBC: case AVR_SBCI:
        if (equality_keep(d)) {
            equality_add(d, 0xff);
        }
        break;
    case AVR_SUB: case AVR_SUBI: case AVR_AND: case AVR_ANDI: case AVR_OR: case AVR_ORI:
    case AVR_EOR: case AVR_ADD: case AVR_INC: case AVR_DEC: case AVR_COM: case AVR_NEG:
    case AVR_ADIW: case AVR_SBIW:
        equality_begin();
        equality_add(d, 0xff);
        if (it->name == AVR_ADIW || it->name == AVR_SBIW) {
            equality_add(d + 1, 0xff);
        }
        subtracted = it->name == AVR_SUB || it->name == AVR_SUBI || it->name == AVR_SBIW;
        break;
    case AVR_MOV: case AVR_LDI: equality_keep(d); break;
    case AVR_CPSE:
        if (d->bits == other->bits && !(d->marks && other->marks) && sites_accepted(machine.pc)) {
            d->marks = other->marks = 0;
        }
        break;
    default:
        if (it->row->flow == FLOW_BRANCH && (opcode & 7) == Z) {
            equality_branch(flag[Z]);
        }
    }
    /* clang-format on */
}

void interpreter_run(void)
{
    for (unsigned i = 0; i < SREG; i++) {
        reg[i] = i < 32 ? machine_junk(8) : plain(0);
    }
    write_port(0, and_of(machine_junk(8), plain(0x7f)));
    stack_pointer = 0;
    stack_pointer_half_written = false;
    decode(0);
    for (uint32_t pc = machine.entry; machine_step(pc);) {
        uint16_t opcode = (uint16_t)machine_fetch(pc, 2);
        const struct instruction *it = &instructions[opcode];
        it = it->row ? it : decode(opcode);
        if (machine.accepting) {
            describe(it, opcode);
        }
        pc = execute(it, opcode, pc + 2) & pc_mask;
    }
}
