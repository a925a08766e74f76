/*
 * The integer instructions of MIPS32 release 2, big-endian. Where the manual leaves a result
 * unpredictable, it is QEMU's.
 */
#include <stdlib.h>

#include "../sim/tables/mips.h"
#include "wide.h"

enum { ZERO, SP = 29 };

/* No instruction or word is at this address. */
#define NOWHERE 1

/*
 * The instruction at each word of flash. `row` is NULL until it has run. Its operands are
 * a = reg[s] and b = reg[t] | constant. A shift moves b by a, or else by `offset`.
 */
static struct instruction {
    const struct row *row;
    uint32_t constant;
    uint32_t offset; /* from a, for an address; a direct jump's target; or a field's lowest bit */
    uint8_t name;
    uint8_t d, s, t;
    uint8_t width; /* of a field */
    bool likely, variable_time;
} * instructions;

static struct registers reg;
static value accumulator; /* hi and lo */
static uint32_t stack_end, linked_address;

/* A change of flow that waits for its delay slot, which still belongs to the old function. */
static struct {
    uint32_t slot, target;
    bool calls, indirect;
} delayed;

bool interpreter_open(const char *model)
{
    instructions = calloc(machine.flash_size / 4 + 1, sizeof *instructions);
    return instructions && !strncmp(model, "mips", 4);
}

/* ---- Decoding ---- */

static uint32_t fetch(void)
{
    return swapped_bits(machine_fetch(machine.pc, 4));
}

RARE void not_modelled(void)
{
    machine_stop("instruction 0x%08x is not modelled", fetch());
}

static void decode_immediate(struct instruction *it, uint32_t word, uint32_t next)
{
    const struct row *row = it->row;
    uint32_t bits = row_bits(row, word, "i"), number = (uint32_t)row_signed_bits(row, word, "i");
    /* clang-format off */
    switch (it->name) {
    case MIPS_ANDI: case MIPS_ORI: case MIPS_XORI: it->constant = bits; break;
    case MIPS_LUI: it->constant = bits << 16; break;
    case MIPS_SLL: case MIPS_SRL: case MIPS_SRA: case MIPS_ROTR: it->offset = bits; break;
    case MIPS_J: case MIPS_JAL: it->offset = (next & 0xf0000000) | bits << 2; break;
    case MIPS_EXT: case MIPS_INS:
        it->offset = row_bits(row, word, "l");
        it->width = (uint8_t)(row_bits(row, word, "m") + 1 - (it->name == MIPS_INS ? it->offset : 0));
        break;
    case MIPS_LWL: case MIPS_LWR: case MIPS_LL: case MIPS_SC:
        it->d = it->t == ZERO ? DISCARD : it->t;
        /* fall through */
    case MIPS_SWL: case MIPS_SWR: case MIPS_PREF:
        it->offset = number;
        break;
    default:
        if (row->flow == FLOW_BRANCH) {
            it->offset = next + 4 * number;
        } else if (row->memory.space) {
            it->offset = number;
        } else {
            it->constant = number;
        }
    }
    /* clang-format on */
}

/* Rewrites an instruction that reads one register twice, if its operands' marks would mislead. */
static void simplify(struct instruction *it)
{
    /* clang-format off */
    switch (it->name) {
    case MIPS_ADDU:
        it->name = MIPS_SLL;
        it->offset = 1;
        break;
    case MIPS_SUB: case MIPS_SUBU: case MIPS_XOR: case MIPS_SLT: case MIPS_SLTU: case MIPS_BEQ:
    case MIPS_BEQL: case MIPS_BNE: case MIPS_BNEL: case MIPS_TEQ: case MIPS_TNE: case MIPS_TGE:
    case MIPS_TGEU: case MIPS_TLT: case MIPS_TLTU:
        it->s = it->t = ZERO;
        break;
    }
    /* clang-format on */
}

RARE bool decode(struct instruction *it, uint32_t pc)
{
    uint32_t word = fetch();
    const struct row *row = row_find(mips_rows, word);
    if (!row) {
        not_modelled();
        return false;
    }
    uint8_t d = register_or(ZERO, row->result, word);
    struct instruction decoded = {
        .row = row,
        .name = row->name,
        .d = d == ZERO ? DISCARD : d,
        .s = (uint8_t)row_bits(row, word, "s"),
        .t = (uint8_t)row_bits(row, word, "t"),
        /* MIPS II added no other branch. */
        .likely = row->flow == FLOW_BRANCH && row->needs[0],
        .variable_time = row->variable_time,
    };
    /* Without a field d, t names the result. Only ins also reads it. */
    if (row->result.mask && !row_bits(row, UINT32_MAX, "d") && row->name != MIPS_INS) {
        decoded.t = ZERO;
    }
    decode_immediate(&decoded, word, pc + 4);
    if ((row->name == MIPS_EXT || row->name == MIPS_INS) &&
        (!decoded.width || decoded.offset + decoded.width > 32)) {
        not_modelled();
        return false;
    }
    if (decoded.s == decoded.t && decoded.s != ZERO) {
        simplify(&decoded);
    }
    *it = decoded;
    return true;
}

/* ---- Arithmetic ---- */

INLINE void trap_if(value condition)
{
    if (machine_branch(condition)) {
        machine_stop("instruction 0x%08x trapped", fetch());
    }
}

INLINE value without_overflow(struct sum sum)
{
    trap_if(sum.overflow);
    return sum.result;
}

RARE void divide(value a, value b, bool is_signed)
{
    struct division it = divided(a, (value){b.bits ? b.bits : 1, b.marks}, is_signed);
    accumulator = joined(it.remainder, it.quotient, 32);
}

INLINE void accumulate(value a, value b, bool is_signed, bool subtracts)
{
    value product = long_product(a, is_signed, b, is_signed);
    accumulator = subtracts ? minus(accumulator, product, 64) : plus(accumulator, product, 64);
}

/* ---- Memory ---- */

INLINE value address(const struct instruction *it, value base)
{
    return plus(base, plain(it->offset), 32);
}

INLINE value load(value at, unsigned size)
{
    return field(swapped(machine_load(at, size)), 32 - 8 * size, 32);
}

INLINE void store(value at, unsigned size, value data)
{
    machine_store(at, size, swapped(shifted_left(data, 32 - 8 * size, 32)));
}

/*
 * What lwl and swl move is from their address to the end of its word, and is the top of the
 * register. For lwr and swr it is from the start of the word, and the bottom.
 */
struct piece {
    value start;
    unsigned size, lowest_bit;
};

static struct piece piece_at(value at, bool left)
{
    uint32_t seen = machine_observe(SITE_ADDRESS, at), place = seen % 4;
    return left ? (struct piece){plain(seen), 4 - place, 8 * place}
                : (struct piece){plain(seen - place), place + 1, 0};
}

static value load_piece(value at, value old, bool left)
{
    struct piece it = piece_at(at, left);
    return by_count(with_field(old, it.lowest_bit, 8 * it.size, load(it.start, it.size)), at);
}

static void store_piece(value at, value data, bool left)
{
    struct piece it = piece_at(at, left);
    store(it.start, it.size, field(data, it.lowest_bit, 32));
}

/* No other thread or handler runs, so this fails only without its ll. */
RARE value store_conditional(value at, value data)
{
    bool linked = machine_observe(SITE_ADDRESS, at) == linked_address;
    if (linked) {
        store(plain(linked_address), 4, data);
    }
    linked_address = NOWHERE;
    return plain(linked);
}

/* ---- Control. Each returns the next instruction's address. ---- */

INLINE uint32_t branch(const struct instruction *it, value condition, uint32_t target,
                       uint32_t next)
{
    if (delayed.slot == machine.pc) {
        machine_stop("instruction 0x%08x changes the flow in a delay slot", fetch());
    }
    set(&reg, it->d, plain(next + 4));
    if (!machine_branch(condition)) {
        return it->likely ? next + 4 : next;
    }
    delayed.slot = next;
    delayed.target = target;
    delayed.calls = it->d != DISCARD && target != next + 4;
    delayed.indirect = it->name == MIPS_JR || it->name == MIPS_JALR;
    return next;
}

INLINE uint32_t leave_delay_slot(void)
{
    if (delayed.indirect) {
        sites_leave(delayed.target);
    }
    if (delayed.calls) {
        sites_enter(delayed.slot - 4, delayed.slot + 4);
    }
    if (delayed.target % 4) {
        machine_stop("jumped to 0x%x, which is misaligned or MIPS16 code", delayed.target);
    }
    delayed.slot = NOWHERE;
    return delayed.target;
}

INLINE uint32_t execute(const struct instruction *it, uint32_t next)
{
    value a = get(&reg, it->s), b = get(&reg, it->t), d = plain(0);
    b.bits |= it->constant;
    if (it->variable_time) {
        a = timed(a);
        b = timed(b);
    }
    const uint32_t target = it->offset;
    /* clang-format off */
    switch (it->name) {
    case MIPS_LUI:
        set(&reg, it->d, b);
        stack_end = it->d == SP ? NO_STACK : stack_end;
        return next;
    case MIPS_ADDU: case MIPS_ADDIU: d = plus(a, b, 32); break;
    case MIPS_SUBU: d = minus(a, b, 32); break;
    case MIPS_ADD: case MIPS_ADDI: d = without_overflow(sum_of(a, b, plain(0), 32)); break;
    case MIPS_SUB: d = without_overflow(difference_of(a, b, plain(1), 32)); break;
    case MIPS_SLT: case MIPS_SLTI: d = is_less(a, b, 32); break;
    case MIPS_SLTU: case MIPS_SLTIU: d = is_below(a, b); break;
    case MIPS_AND: case MIPS_ANDI: d = and_of(a, b); break;
    case MIPS_OR: case MIPS_ORI: d = or_of(a, b); break;
    case MIPS_XOR: case MIPS_XORI: d = xor_of(a, b); break;
    case MIPS_NOR: d = not_of(or_of(a, b), 32); break;
    case MIPS_MOVZ: d = selected(is_zero(b), a, get(&reg, it->d)); break;
    case MIPS_MOVN: d = selected(is_zero(b), get(&reg, it->d), a); break;

    case MIPS_SLL: d = left_by(b, plain(it->offset)); break;
    case MIPS_SRL: d = right_by(b, plain(it->offset)); break;
    case MIPS_SRA: d = signed_right_by(b, plain(it->offset)); break;
    case MIPS_ROTR: d = rotated_by(b, plain(it->offset)); break;
    case MIPS_SLLV: d = left_by(b, cut(a, 5)); break;
    case MIPS_SRLV: d = right_by(b, cut(a, 5)); break;
    case MIPS_SRAV: d = signed_right_by(b, cut(a, 5)); break;
    case MIPS_ROTRV: d = rotated_by(b, cut(a, 5)); break;
    case MIPS_EXT: d = field(a, it->offset, it->width); break;
    case MIPS_INS: d = with_field(b, it->offset, it->width, cut(a, it->width)); break;
    case MIPS_WSBH: d = swapped_in_halves(b); break;
    case MIPS_SEB: d = sign_extended(cut(b, 8), 8, 32); break;
    case MIPS_SEH: d = sign_extended(cut(b, 16), 16, 32); break;
    case MIPS_CLZ: d = leading_zeros(a); break;
    case MIPS_CLO: d = leading_zeros(not_of(a, 32)); break;

    case MIPS_MUL: d = product_of(a, b, 32); break;
    case MIPS_MULT: accumulator = long_product(a, true, b, true); break;
    case MIPS_MULTU: accumulator = long_product(a, false, b, false); break;
    case MIPS_MADD: case MIPS_MSUB: accumulate(a, b, true, it->name == MIPS_MSUB); break;
    case MIPS_MADDU: case MIPS_MSUBU: accumulate(a, b, false, it->name == MIPS_MSUBU); break;
    case MIPS_DIV: case MIPS_DIVU: divide(a, b, it->name == MIPS_DIV); break;
    case MIPS_MFHI: d = field(accumulator, 32, 32); break;
    case MIPS_MFLO: d = cut(accumulator, 32); break;
    case MIPS_MTHI: accumulator = with_field(accumulator, 32, 32, a); break;
    case MIPS_MTLO: accumulator = with_field(accumulator, 0, 32, a); break;

    case MIPS_LW: d = load(address(it, a), 4); break;
    case MIPS_LHU: d = load(address(it, a), 2); break;
    case MIPS_LBU: d = machine_load(address(it, a), 1); break;
    case MIPS_LH: d = sign_extended(load(address(it, a), 2), 16, 32); break;
    case MIPS_LB: d = sign_extended(machine_load(address(it, a), 1), 8, 32); break;
    case MIPS_SW: store(address(it, a), 4, b); break;
    case MIPS_SH: store(address(it, a), 2, b); break;
    case MIPS_SB: machine_store(address(it, a), 1, b); break;
    case MIPS_LWL: case MIPS_LWR: d = load_piece(address(it, a), b, it->name == MIPS_LWL); break;
    case MIPS_SWL: case MIPS_SWR: store_piece(address(it, a), b, it->name == MIPS_SWL); break;
    case MIPS_LL:
        linked_address = (uint32_t)address(it, a).bits;
        d = load(address(it, a), 4);
        break;
    case MIPS_SC: d = store_conditional(address(it, a), b); break;
    case MIPS_PREF: machine_observe(SITE_ADDRESS, address(it, a)); break;
    case MIPS_SYNC: break;

    case MIPS_TEQ: case MIPS_TEQI: trap_if(is_equal(a, b)); break;
    case MIPS_TNE: case MIPS_TNEI: trap_if(not_of(is_equal(a, b), 1)); break;
    case MIPS_TLT: case MIPS_TLTI: trap_if(is_less(a, b, 32)); break;
    case MIPS_TGE: case MIPS_TGEI: trap_if(not_of(is_less(a, b, 32), 1)); break;
    case MIPS_TLTU: case MIPS_TLTIU: trap_if(is_below(a, b)); break;
    case MIPS_TGEU: case MIPS_TGEIU: trap_if(not_of(is_below(a, b), 1)); break;
    case MIPS_BREAK: trap_if(plain(1)); break;

    case MIPS_J: case MIPS_JAL: return branch(it, plain(1), target, next);
    case MIPS_JR: case MIPS_JALR: return branch(it, plain(1), machine_observe(SITE_JUMP, a), next);
    case MIPS_BEQ: case MIPS_BEQL: return branch(it, is_equal(a, b), target, next);
    case MIPS_BNE: case MIPS_BNEL: return branch(it, not_of(is_equal(a, b), 1), target, next);
    case MIPS_BLEZ: case MIPS_BLEZL: return branch(it, is_less(a, plain(1), 32), target, next);
    case MIPS_BGTZ: case MIPS_BGTZL: return branch(it, is_less(plain(0), a, 32), target, next);
    case MIPS_BLTZ: case MIPS_BLTZL: case MIPS_BLTZAL: case MIPS_BLTZALL:
        return branch(it, bit(a, 31), target, next);
    case MIPS_BGEZ: case MIPS_BGEZL: case MIPS_BGEZAL: case MIPS_BGEZALL:
        return branch(it, not_of(bit(a, 31), 1), target, next);
    default: not_modelled();
    }
    /* clang-format on */
    set(&reg, it->d, d);
    if (it->d == SP) {
        move_stack(&stack_end, d);
    }
    return next;
}

void interpreter_run(void)
{
    for (unsigned i = ZERO + 1; i < DISCARD; i++) {
        set(&reg, i, machine_junk(32));
    }
    accumulator = machine_junk(64);
    stack_end = NO_STACK;
    delayed.slot = linked_address = NOWHERE;
    for (uint32_t pc = machine.entry; machine_step(pc);) {
        struct instruction *it = &instructions[(pc - machine.flash_start) / 4];
        if (!it->row && !decode(it, pc)) {
            return;
        }
        if (machine.accepting && (it->name == MIPS_BEQ || it->name == MIPS_BEQL ||
                                  it->name == MIPS_BNE || it->name == MIPS_BNEL)) {
            equate(&reg, it->s, it->t);
        }
        uint32_t next = execute(it, pc + 4);
        pc = pc == delayed.slot ? leave_delay_slot() : next;
    }
}
