/* RV32I and RV32E, with M, C and bit manipulation. It has no atomics, CSRs or floating point. */
#include <stdlib.h>

#include "../sim/riscv_decode.h"
#include "wide.h"

/* The instruction at each halfword of flash. `row` is NULL until it has run. */
static struct instruction *instructions;

static struct registers reg;
static uint32_t stack_end;

bool interpreter_open(const char *model)
{
    instructions = calloc(machine_code_size() / 2 + 1, sizeof *instructions);
    return instructions && !strncmp(model, "riscv32", 7);
}

/* ---- Decoding ---- */

/* Rewrites an instruction that reads one register twice, if its operands' marks would mislead. */
static void simplify(struct instruction *it)
{
    /* clang-format off */
    switch (it->name) {
    case RISCV_ADD:
        it->name = RISCV_SLLI;
        it->t = ZERO;
        it->constant = 1;
        break;
    case RISCV_SUB: case RISCV_XOR: case RISCV_XNOR: case RISCV_ANDN: case RISCV_ORN:
    case RISCV_SLT: case RISCV_SLTU: case RISCV_BEQ: case RISCV_BNE: case RISCV_BLT:
    case RISCV_BGE: case RISCV_BLTU: case RISCV_BGEU:
        it->s = it->t = ZERO;
        break;
    }
    /* clang-format on */
}

RARE void not_modelled(void)
{
    uint32_t word = machine_fetch(machine.pc, 4);
    machine_stop("instruction 0x%04x is not modelled", (word & 3) == 3 ? word : word & 0xffff);
}

RARE bool decode(struct instruction *it, uint32_t pc)
{
    uint32_t word = machine_fetch(pc, 4);
    const struct row *row = row_find(riscv_rows, word);
    if (!row) {
        not_modelled();
        return false;
    }
    *it = riscv_decode(row, word, pc, DISCARD);
    if (it->s == it->t && it->s != ZERO) {
        simplify(it);
    }
    return true;
}

/* ---- Arithmetic ---- */

RARE struct division divide(value a, value b, bool is_signed)
{
    if (b.bits) {
        return divided(a, b, is_signed);
    }
    return (struct division){opaque(UINT32_MAX, b.marks, 32), by_count(a, b)};
}

RARE value trailing_zeros(value a)
{
    uint64_t certain = least(a) | (0 - least(a));
    value smeared = {a.bits | (0 - a.bits), (a.marks | (0 - a.marks)) & ~certain};
    return population(not_of(cut(smeared, 32), 32));
}

RARE value bytes_filled(value a)
{
    value result = plain(0);
    for (unsigned at = 0; at < 32; at += 8) {
        value any = not_of(is_zero(field(a, at, 8)), 1);
        result = with_field(result, at, 8, sign_extended(any, 1, 8));
    }
    return result;
}

RARE value carryless_product(value a, value b)
{
    value product = plain(0);
    for (unsigned i = 0; i < 32; i++) {
        value term = shifted_left(and_of(a, sign_extended(bit(b, i), 1, 32)), i, 64);
        product = (value){product.bits ^ term.bits, product.marks | term.marks};
    }
    return product;
}

INLINE value one_bit(value position)
{
    return left_by(plain(1), cut(position, 5));
}

/* ---- Control. Each returns the next instruction's address. ---- */

INLINE uint32_t branch(const struct instruction *it, value condition, uint32_t next)
{
    return machine_branch(condition) ? it->offset : next;
}

INLINE uint32_t jump(const struct instruction *it, uint32_t target, uint32_t next)
{
    set(&reg, it->d, plain(next));
    if (it->d != DISCARD && target != next) {
        machine_call(next);
    }
    return target;
}

INLINE value address(const struct instruction *it, value base)
{
    return plus(base, plain(it->offset), 32);
}

INLINE uint32_t execute(const struct instruction *it, uint32_t next)
{
    value a = get(&reg, it->s), b = get(&reg, it->t), d = plain(0);
    b.bits |= it->constant;
    if (it->variable_time) {
        a = timed(a);
        b = timed(b);
    }
    /* clang-format off */
    switch (it->name) {
    case RISCV_LUI: case RISCV_AUIPC:
        set(&reg, it->d, b);
        stack_end = it->d == SP ? NO_STACK : stack_end;
        return next;
    case RISCV_ADD: case RISCV_ADDI: d = plus(a, b, 32); break;
    case RISCV_SUB: d = minus(a, b, 32); break;
    case RISCV_SLT: case RISCV_SLTI: d = is_less(a, b, 32); break;
    case RISCV_SLTU: case RISCV_SLTIU: d = is_below(a, b); break;
    case RISCV_AND: case RISCV_ANDI: d = and_of(a, b); break;
    case RISCV_OR: case RISCV_ORI: d = or_of(a, b); break;
    case RISCV_XOR: case RISCV_XORI: d = xor_of(a, b); break;
    case RISCV_SLL: case RISCV_SLLI: d = left_by(a, cut(b, 5)); break;
    case RISCV_SRL: case RISCV_SRLI: d = right_by(a, cut(b, 5)); break;
    case RISCV_SRA: case RISCV_SRAI: d = signed_right_by(a, cut(b, 5)); break;

    case RISCV_MUL: d = product_of(a, b, 32); break;
    case RISCV_MULH: d = field(long_product(a, true, b, true), 32, 32); break;
    case RISCV_MULHSU: d = field(long_product(a, true, b, false), 32, 32); break;
    case RISCV_MULHU: d = field(long_product(a, false, b, false), 32, 32); break;
    case RISCV_DIV: case RISCV_DIVU: d = divide(a, b, it->name == RISCV_DIV).quotient; break;
    case RISCV_REM: case RISCV_REMU: d = divide(a, b, it->name == RISCV_REM).remainder; break;

    case RISCV_SH1ADD: d = plus(shifted_left(a, 1, 32), b, 32); break;
    case RISCV_SH2ADD: d = plus(shifted_left(a, 2, 32), b, 32); break;
    case RISCV_SH3ADD: d = plus(shifted_left(a, 3, 32), b, 32); break;
    case RISCV_XNOR: d = not_of(xor_of(a, b), 32); break;
    case RISCV_ORN: d = or_of(a, not_of(b, 32)); break;
    case RISCV_ANDN: d = and_of(a, not_of(b, 32)); break;
    case RISCV_ROL: d = rotated_by(a, minus(plain(0), cut(b, 5), 5)); break;
    case RISCV_ROR: case RISCV_RORI: d = rotated_by(a, cut(b, 5)); break;
    case RISCV_REV8: d = swapped(a); break;
    case RISCV_ZEXT_H: d = cut(a, 16); break;
    case RISCV_SEXT_B: d = sign_extended(cut(a, 8), 8, 32); break;
    case RISCV_SEXT_H: d = sign_extended(cut(a, 16), 16, 32); break;
    case RISCV_MIN: d = selected(is_less(a, b, 32), a, b); break;
    case RISCV_MAX: d = selected(is_less(a, b, 32), b, a); break;
    case RISCV_MINU: d = selected(is_below(a, b), a, b); break;
    case RISCV_MAXU: d = selected(is_below(a, b), b, a); break;
    case RISCV_CLZ: d = leading_zeros(a); break;
    case RISCV_CTZ: d = trailing_zeros(a); break;
    case RISCV_CPOP: d = population(a); break;
    case RISCV_ORC_B: d = bytes_filled(a); break;
    case RISCV_CLMUL: d = cut(carryless_product(a, b), 32); break;
    case RISCV_CLMULR: d = field(carryless_product(a, b), 31, 32); break;
    case RISCV_CLMULH: d = field(carryless_product(a, b), 32, 32); break;
    case RISCV_BCLR: case RISCV_BCLRI: d = and_of(a, not_of(one_bit(b), 32)); break;
    case RISCV_BSET: case RISCV_BSETI: d = or_of(a, one_bit(b)); break;
    case RISCV_BINV: case RISCV_BINVI: d = xor_of(a, one_bit(b)); break;
    case RISCV_BEXT: case RISCV_BEXTI: d = cut(right_by(a, cut(b, 5)), 1); break;

    case RISCV_LW: d = machine_load(address(it, a), 4); break;
    case RISCV_LHU: d = machine_load(address(it, a), 2); break;
    case RISCV_LBU: d = machine_load(address(it, a), 1); break;
    case RISCV_LH: d = sign_extended(machine_load(address(it, a), 2), 16, 32); break;
    case RISCV_LB: d = sign_extended(machine_load(address(it, a), 1), 8, 32); break;
    case RISCV_SW: machine_store(address(it, a), 4, b); break;
    case RISCV_SH: machine_store(address(it, a), 2, b); break;
    case RISCV_SB: machine_store(address(it, a), 1, b); break;
    case RISCV_FENCE: break;

    case RISCV_JAL: return jump(it, it->offset, next);
    case RISCV_JALR: return jump(it, machine_jump(and_of(plus(a, b, 32), plain(~1u))), next);
    case RISCV_BEQ: return branch(it, is_equal(a, b), next);
    case RISCV_BNE: return branch(it, not_of(is_equal(a, b), 1), next);
    case RISCV_BLT: return branch(it, is_less(a, b, 32), next);
    case RISCV_BGE: return branch(it, not_of(is_less(a, b, 32), 1), next);
    case RISCV_BLTU: return branch(it, is_below(a, b), next);
    case RISCV_BGEU: return branch(it, not_of(is_below(a, b), 1), next);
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
    stack_end = NO_STACK;
    for (uint32_t pc = machine.entry; machine_step(pc);) {
        struct instruction *it = &instructions[machine_offset(pc) / 2];
        if (!it->row && !decode(it, pc)) {
            return;
        }
        if (machine.accepting && (it->name == RISCV_BEQ || it->name == RISCV_BNE)) {
            equate(&reg, it->s, it->t);
        }
        pc = execute(it, pc + it->length);
    }
}
