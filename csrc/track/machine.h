/*
 * The tracker runs a firmware with a mark on each bit that depends on a secret, or on
 * uninitialised memory. It is driver.c, machine.c, sites.c and equality.c, with one family's
 * interpreter.
 *
 * An interpreter gives each instruction its meaning in the terms of marks.h, and goes through this
 * header for all that an observer could see: branches, jumps, addresses and variable times. It
 * counts no cycles and polices no rule of the chip, since the part's engine runs the same code.
 * Addresses are those of the ELF file.
 */
#ifndef SALTPAN_MACHINE_H
#define SALTPAN_MACHINE_H

#include <stddef.h>
#include <string.h>

#include "marks.h"
#include "sites.h"

/* ---- What an interpreter provides ---- */

/* `model` is the part and then its options, with commas between. False if it has no such part. */
bool interpreter_open(const char *model);

/* Resets the registers, and runs from machine.entry for as long as machine_step allows. */
void interpreter_run(void);

/* ---- What it uses ---- */

/*
 * What the code may do with a byte of RAM. engines/tracker.py has the same numbers. The last two
 * act at the write that was the byte's last in the run before: a RESULT byte loses its marks there,
 * and the write of a WATCHED byte is noted if it has marks.
 */
enum right { NO_READING = 1, NO_WRITING = 2, RESULT = 4, WATCHED = 8 };

/* Each array has room to read eight bytes at its last address. */
struct machine {
    uint32_t flash_start, flash_size, ram_start, ram_size;
    uint32_t ram_code_start, ram_code_size; /* the functions that a linked image runs from RAM */
    uint32_t entry, halt;
    uint8_t *flash, *ram, *marks, *rights;
    bool *reserves;            /* for each halfword of flash; see machine_reserves */
    uint32_t pc;               /* of the current instruction */
    uint64_t limit, remaining; /* instructions */
    bool uninitialised;        /* whether the marks mean that, and not "secret" */
    bool accepting;            /* whether the run has accepted sites; see equality.h */
    uint64_t tested_at;        /* `remaining` at the last instruction that was described there */
};

extern struct machine machine;

/* Ends the run after the current instruction. `reason` is a format for one number. */
void machine_stop(const char *reason, uint32_t number);

INLINE bool machine_has_code(uint32_t address)
{
    return address - machine.flash_start < machine.flash_size ||
           address - machine.ram_code_start < machine.ram_code_size;
}

/* The place of such an address in machine.flash, where a copy of the code in RAM comes last. */
INLINE uint32_t machine_offset(uint32_t address)
{
    uint32_t offset = address - machine.flash_start;
    return address - machine.ram_code_start < machine.ram_code_size
               ? machine.flash_size + (address - machine.ram_code_start)
               : offset;
}

INLINE uint32_t machine_code_size(void)
{
    return machine.flash_size + machine.ram_code_size;
}

/* Call before each instruction. False means stop; true, that there is code at `pc`. */
INLINE bool machine_step(uint32_t pc)
{
    if (!machine_has_code(pc)) {
        machine_stop("jumped to 0x%x, where there is no code", pc);
    }
    if (!machine.remaining) {
        return false;
    }
    machine.remaining--;
    machine.pc = pc;
    return pc != machine.halt;
}

/* What a register holds at reset. */
INLINE value machine_junk(unsigned width)
{
    return opaque(0x4142434445464748 & ones(width), machine.uninitialised, width);
}

/* Returns the value of something that an observer could see, and notes it if it has marks. */
INLINE uint32_t machine_observe(enum site_kind kind, value seen)
{
    return seen.marks ? sites_note(kind, machine.pc, (uint32_t)seen.bits) : (uint32_t)seen.bits;
}

/* Whether a conditional branch or skip is taken. */
INLINE bool machine_branch(value condition)
{
    return machine_observe(SITE_BRANCH, condition);
}

/* For a return, or any other jump through a register or memory. Returns where it goes. */
INLINE uint32_t machine_jump(value target)
{
    uint32_t address = machine_observe(SITE_JUMP, target);
    sites_leave(address);
    return address;
}

/* For a call, with the address that machine_jump will be given at its return. */
INLINE void machine_call(uint32_t return_address)
{
    sites_enter(machine.pc, return_address);
}

/* For each operand of an instruction whose row has `variable_time`, and for a repeat count. */
INLINE uint32_t machine_timed(value operand)
{
    return machine_observe(SITE_TIME, operand);
}

void machine_forget(uint32_t start, uint32_t end);

/* Call when the stack pointer moves, with the addresses that the stack no longer holds, if any. */
INLINE void machine_release(uint32_t start, uint32_t end)
{
    if (machine.uninitialised && start < end) {
        machine_forget(start, end);
    }
}

/* Whether the current instruction is a compiler's push that also makes room for variables. */
INLINE bool machine_reserves(void)
{
    return machine.uninitialised && machine.reserves[machine_offset(machine.pc) / 2];
}

INLINE uint64_t little_endian(const uint8_t *bytes, unsigned size)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < size; i++) {
        number |= (uint64_t)bytes[i] << 8 * i;
    }
    return number;
}

/* The bytes at an address that machine_step has accepted, or within four of one. */
INLINE uint32_t machine_fetch(uint32_t address, unsigned size)
{
    return (uint32_t)little_endian(machine.flash + machine_offset(address), size);
}

INLINE bool machine_is_ordinary(uint32_t offset, unsigned size, unsigned rights)
{
    return offset <= machine.ram_size - size &&
           !(little_endian(machine.rights + offset, size) & 0x01010101u * rights);
}

value machine_unusual_load(value address, unsigned size);
void machine_unusual_store(value address, unsigned size, value data);

/* Reads 1 to 4 bytes of RAM or flash, as a little-endian number. */
INLINE value machine_load(value address, unsigned size)
{
    uint32_t offset = (uint32_t)address.bits - machine.ram_start;
    if (address.marks || !machine_is_ordinary(offset, size, NO_READING)) {
        return machine_unusual_load(address, size);
    }
    return (value){little_endian(machine.ram + offset, size),
                   little_endian(machine.marks + offset, size)};
}

/* Writes the low `size` bytes of `data`. */
INLINE void machine_store(value address, unsigned size, value data)
{
    uint32_t offset = (uint32_t)address.bits - machine.ram_start;
    if (address.marks || !machine_is_ordinary(offset, size, NO_WRITING | RESULT | WATCHED)) {
        machine_unusual_store(address, size, data);
        return;
    }
    uint8_t *bits = machine.ram + offset, *marks = machine.marks + offset;
    for (unsigned i = 0; i < size; i++) {
        bits[i] = (uint8_t)(data.bits >> 8 * i);
    }
    for (unsigned i = 0; i < size; i++) {
        marks[i] = (uint8_t)(data.marks >> 8 * i);
    }
}

/* ---- For the driver ---- */

struct run_settings {
    uint64_t limit;         /* instructions */
    uint32_t uninitialised; /* see struct machine */
    uint32_t cancel;        /* see marks_cancel */
    uint32_t junk;          /* uninitialised bytes are zero, or else come from this seed */
    uint32_t repeated;      /* whether the run before was the same, for RESULT and WATCHED */
};

/* Allocates the memories, once their places are set. */
bool machine_open(void);

/* Returns NULL if the run reached the halt, or else why not. */
const char *machine_run(struct run_settings settings);

#endif
