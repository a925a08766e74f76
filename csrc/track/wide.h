/* What the interpreters of the 32-bit families share. */
#ifndef SALTPAN_WIDE_H
#define SALTPAN_WIDE_H

#include "../sim/tables/row.h"
#include "machine.h"

/* Keeps a rare path out of an interpreter's loop. */
#ifdef __GNUC__
#define RARE static __attribute__((cold, noinline))
#else
#define RARE static
#endif

/* ---- Registers ---- */

/* Two arrays of words are much faster than one of values. DISCARD takes what goes nowhere. */
enum { DISCARD = 32 };
struct registers {
    uint32_t bits[DISCARD + 1], marks[DISCARD + 1];
};

INLINE value get(const struct registers *file, unsigned number)
{
    return (value){file->bits[number], file->marks[number]};
}

INLINE void set(struct registers *file, unsigned number, value word)
{
    file->bits[number] = (uint32_t)word.bits;
    file->marks[number] = (uint32_t)word.marks;
}

/* Call before a branch on whether two registers are equal. See equality.h. */
static inline void equate(struct registers *file, unsigned one, unsigned other)
{
    if (file->bits[one] == file->bits[other] && !(file->marks[one] && file->marks[other]) &&
        sites_accepted(machine.pc)) {
        file->marks[one] = file->marks[other] = 0;
    }
}

/* The register that a table's row names, or else `otherwise`. */
static inline uint8_t register_or(uint8_t otherwise, struct row_number number, uint32_t word)
{
    return number.kind == NUMBER_ABSENT ? otherwise : (uint8_t)row_value(number, word);
}

/* ---- Shifts by a register. `count` is below 32. ---- */

INLINE value by_count(value result, value count)
{
    return count.marks ? opaque(result.bits, count.marks, 32) : result;
}

INLINE value left_by(value a, value count)
{
    return by_count(shifted_left(a, (unsigned)count.bits, 32), count);
}

INLINE value right_by(value a, value count)
{
    return by_count(field(a, (unsigned)count.bits, 32), count);
}

INLINE value signed_right_by(value a, value count)
{
    return by_count(field(sign_extended(a, 32, 64), (unsigned)count.bits, 32), count);
}

INLINE value rotated_by(value a, value count)
{
    return by_count(field(joined(a, a, 32), (unsigned)count.bits, 32), count);
}

/* ---- Other functions of words ---- */

INLINE uint32_t swapped_bits(uint32_t word)
{
    return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
}

/* bytes_reversed(a, 4), in a form that compilers make one instruction of. */
INLINE value swapped(value a)
{
    return (value){swapped_bits((uint32_t)a.bits), swapped_bits((uint32_t)a.marks)};
}

INLINE value swapped_in_halves(value a)
{
    return rotated_right(swapped(a), 16, 32);
}

INLINE unsigned set_bits(uint64_t bits)
{
    unsigned count = 0;
    for (; bits; bits &= bits - 1) {
        count++;
    }
    return count;
}

/* A number that lies between two others, whatever the marked bits are. */
INLINE value between(uint64_t bits, uint64_t one_end, uint64_t other_end)
{
    return (value){bits, smeared_down(one_end ^ other_end)};
}

INLINE value population(value a)
{
    return between(set_bits(a.bits), set_bits(least(a)), set_bits(greatest(a)));
}

INLINE value leading_zeros(value a)
{
    uint64_t certain = smeared_down(least(a));
    value smeared = {smeared_down(a.bits), smeared_down(a.marks) & ~certain};
    return population(not_of(smeared, 32));
}

/* All 64 bits of a product. */
INLINE value long_product(value a, bool signed_a, value b, bool signed_b)
{
    return product_of(signed_a ? sign_extended(a, 32, 64) : a,
                      signed_b ? sign_extended(b, 32, 64) : b, 64);
}

struct division {
    value quotient, remainder;
};

/* `b` is not zero. The least number divided by -1 gives itself. */
INLINE struct division divided(value a, value b, bool is_signed)
{
    int64_t top = (int64_t)(is_signed ? sign_extended(a, 32, 64) : a).bits;
    int64_t bottom = (int64_t)(is_signed ? sign_extended(b, 32, 64) : b).bits;
    return (struct division){opaque((uint64_t)(top / bottom), a.marks | b.marks, 32),
                             opaque((uint64_t)(top % bottom), a.marks | b.marks, 32)};
}

/* An operand of an instruction whose row has `variable_time`. */
INLINE value timed(value operand)
{
    return (value){machine_timed(operand), operand.marks};
}

/* ---- The stack ---- */

/* Where the stack ends while that is unknown: at reset, or with only its upper half written. */
#define NO_STACK UINT32_MAX

INLINE void move_stack(uint32_t *end, value stack_pointer)
{
    machine_release(*end, (uint32_t)stack_pointer.bits);
    *end = (uint32_t)stack_pointer.bits;
}

#endif
