/*
 * What an accepted branch shows: on its equal side, a register that it compared with a public value
 * is public too. The code could as well have loaded that value.
 *
 * In a run that has accepted sites, an interpreter describes each instruction here before it runs
 * it. One that it does not describe ends what is known, so an omission only leaves marks in place.
 */
#ifndef SALTPAN_EQUALITY_H
#define SALTPAN_EQUALITY_H

#include "machine.h"

/* The instruction sets the zero flag anew. */
void equality_begin(void);

/* If the flag is then set, these bits of the register have a public value. */
void equality_add(value *reg, uint64_t bits);

/* The same for each of two operands that are compared, if the other has no marks. */
void equality_compare(value *one, value *other, uint64_t bits);

/*
 * The instruction sets no zero flag that was clear, and writes no register but this one, if any.
 * Returns false if nothing was known before it.
 */
bool equality_keep(const value *written);

/* The instruction at machine.pc branches on this zero flag. */
void equality_branch(value zero);

#endif
