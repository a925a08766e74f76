/* The results of the RISC-V instructions that only compute. */
#ifndef SALTPAN_RISCV_ALU_H
#define SALTPAN_RISCV_ALU_H

#include "riscv_decode.h"

#define SIGN UINT32_C(0x80000000)

static inline bool is_less(uint32_t a, uint32_t b)
{
    return (a ^ SIGN) < (b ^ SIGN);
}

static inline int64_t as_signed(uint32_t a)
{
    return (int64_t)(a ^ SIGN) - SIGN;
}

static inline uint32_t count_ones(uint32_t a)
{
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    return ((a + (a >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

static inline uint32_t leading_zeros(uint32_t a)
{
    for (unsigned shift = 1; shift < 32; shift *= 2) {
        a |= a >> shift;
    }
    return count_ones(~a);
}

static inline uint32_t high_word(int64_t product)
{
    return (uint32_t)((uint64_t)product >> 32);
}

static inline uint32_t rotated_right(uint32_t a, uint32_t count)
{
    return a >> (count & 31) | a << (-count & 31);
}

static uint64_t carryless_product(uint32_t a, uint32_t b)
{
    uint64_t product = 0;
    for (unsigned i = 0; i < 32; i++) {
        product ^= b >> i & 1 ? (uint64_t)a << i : 0;
    }
    return product;
}

static uint32_t bytes_filled(uint32_t a)
{
    for (uint32_t mask = 0xff; mask; mask <<= 8) {
        a |= a & mask ? mask : 0;
    }
    return a;
}

static inline uint32_t compute(uint8_t name, uint32_t a, uint32_t b)
{
    /* clang-format off */
    switch (name) {
    case RISCV_LUI: case RISCV_AUIPC: return b;
    case RISCV_ADD: case RISCV_ADDI: return a + b;
    case RISCV_SUB: return a - b;
    case RISCV_SLT: case RISCV_SLTI: return is_less(a, b);
    case RISCV_SLTU: case RISCV_SLTIU: return a < b;
    case RISCV_AND: case RISCV_ANDI: return a & b;
    case RISCV_OR: case RISCV_ORI: return a | b;
    case RISCV_XOR: case RISCV_XORI: return a ^ b;
    case RISCV_SLL: case RISCV_SLLI: return a << (b & 31);
    case RISCV_SRL: case RISCV_SRLI: return a >> (b & 31);
    case RISCV_SRA: case RISCV_SRAI: return (uint32_t)((uint64_t)as_signed(a) >> (b & 31));

    case RISCV_MUL: return a * b;
    case RISCV_MULH: return high_word(as_signed(a) * as_signed(b));
    case RISCV_MULHSU: return high_word(as_signed(a) * b);
    case RISCV_MULHU: return (uint32_t)((uint64_t)a * b >> 32);
    case RISCV_DIV: return b ? (uint32_t)(as_signed(a) / as_signed(b)) : UINT32_MAX;
    case RISCV_DIVU: return b ? a / b : UINT32_MAX;
    case RISCV_REM: return b ? (uint32_t)(as_signed(a) % as_signed(b)) : a;
    case RISCV_REMU: return b ? a % b : a;

    case RISCV_SH1ADD: return (a << 1) + b;
    case RISCV_SH2ADD: return (a << 2) + b;
    case RISCV_SH3ADD: return (a << 3) + b;
    case RISCV_XNOR: return ~(a ^ b);
    case RISCV_ORN: return a | ~b;
    case RISCV_ANDN: return a & ~b;
    case RISCV_ROL: return rotated_right(a, -b);
    case RISCV_ROR: case RISCV_RORI: return rotated_right(a, b);
    case RISCV_REV8: return a << 24 | (a & 0xff00) << 8 | (a >> 8 & 0xff00) | a >> 24;
    case RISCV_ZEXT_H: return a & 0xffff;
    case RISCV_SEXT_B: return ((a & 0xff) ^ 0x80) - 0x80;
    case RISCV_SEXT_H: return ((a & 0xffff) ^ 0x8000) - 0x8000;
    case RISCV_MIN: return is_less(a, b) ? a : b;
    case RISCV_MAX: return is_less(a, b) ? b : a;
    case RISCV_MINU: return a < b ? a : b;
    case RISCV_MAXU: return a < b ? b : a;
    case RISCV_CLZ: return leading_zeros(a);
    case RISCV_CTZ: return count_ones(~a & (a - 1));
    case RISCV_CPOP: return count_ones(a);
    case RISCV_ORC_B: return bytes_filled(a);
    case RISCV_CLMUL: return (uint32_t)carryless_product(a, b);
    case RISCV_CLMULR: return (uint32_t)(carryless_product(a, b) >> 31);
    case RISCV_CLMULH: return (uint32_t)(carryless_product(a, b) >> 32);
    case RISCV_BCLR: case RISCV_BCLRI: return a & ~(1u << (b & 31));
    case RISCV_BSET: case RISCV_BSETI: return a | 1u << (b & 31);
    case RISCV_BINV: case RISCV_BINVI: return a ^ 1u << (b & 31);
    case RISCV_BEXT: case RISCV_BEXTI: return a >> (b & 31) & 1;
    default: return 0; /* a fence */
    }
    /* clang-format on */
}

#endif
