#include "machine.h"

#include <stdio.h>
#include <stdlib.h>

#define SLACK 8

struct machine machine;
uint64_t marks_cancel;

static struct run_settings settings;
static char stopped[120];
static uint32_t junk_state;
/* For each RESULT or WATCHED byte: how often this run has written it, and how often the run before
 * did. */
static uint32_t *writes, *earlier_writes;

bool machine_open(void)
{
    machine.flash = calloc((size_t)machine_code_size() + SLACK, 1);
    machine.ram = calloc((size_t)machine.ram_size + SLACK, 1);
    machine.marks = calloc((size_t)machine.ram_size + SLACK, 1);
    machine.rights = calloc((size_t)machine.ram_size + SLACK, 1);
    machine.reserves = calloc(machine_code_size() / 2 + 1, sizeof(bool));
    writes = calloc(machine.ram_size, sizeof *writes);
    earlier_writes = calloc(machine.ram_size, sizeof *writes);
    return machine.flash && machine.ram && machine.marks && machine.rights && machine.reserves &&
           writes && earlier_writes;
}

void machine_stop(const char *reason, uint32_t number)
{
    if (!stopped[0]) {
        snprintf(stopped, sizeof stopped, reason, (unsigned)number);
    }
    machine.remaining = 0;
}

static uint8_t junk(void)
{
    junk_state = junk_state * 1664525u + 1013904223u;
    return settings.junk ? (uint8_t)(junk_state >> 24) : 0;
}

void machine_forget(uint32_t start, uint32_t end)
{
    uint32_t first = start - machine.ram_start, last = end - machine.ram_start;
    /* The first value that the stack pointer gets releases nothing. */
    if (first > machine.ram_size || last > machine.ram_size) {
        return;
    }
    for (uint32_t offset = first; offset < last; offset++) {
        machine.ram[offset] = junk();
        machine.marks[offset] = 0xff;
    }
}

/* Notes the first of these bytes of RAM that the code has no right to. */
static void check_rights(uint32_t offset, unsigned size, enum right lacked, enum site_kind kind)
{
    for (unsigned i = 0; i < size; i++) {
        if (machine.rights[offset + i] & lacked) {
            sites_note(kind, machine.pc, machine.ram_start + offset + i);
            return;
        }
    }
}

value machine_unusual_load(value address, unsigned size)
{
    uint32_t at = machine_observe(SITE_ADDRESS, address), offset = at - machine.ram_start;
    value data = plain(0);
    if (offset <= machine.ram_size - size) {
        check_rights(offset, size, NO_READING, SITE_READ);
        data.bits = little_endian(machine.ram + offset, size);
        data.marks = little_endian(machine.marks + offset, size);
    } else if (at - machine.flash_start <= machine.flash_size - size) {
        data.bits = machine_fetch(at, size);
    } else {
        machine_stop("read from 0x%x, where there is no memory", at);
    }
    return address.marks ? opaque(data.bits, address.marks, 8 * size) : data;
}

void machine_unusual_store(value address, unsigned size, value data)
{
    uint32_t at = machine_observe(SITE_ADDRESS, address), offset = at - machine.ram_start;
    if (offset > machine.ram_size - size) {
        machine_stop("wrote to 0x%x, outside RAM", at);
        return;
    }
    check_rights(offset, size, NO_WRITING, SITE_WRITE);
    for (unsigned i = 0; i < size; i++, offset++, data = field(data, 8, 32)) {
        bool last = ++writes[offset] == earlier_writes[offset] && settings.repeated;
        if (last && (machine.rights[offset] & WATCHED) && (uint8_t)data.marks) {
            sites_note(SITE_LAST_WRITE, machine.pc, machine.ram_start + offset);
        }
        machine.ram[offset] = (uint8_t)data.bits;
        machine.marks[offset] = last && (machine.rights[offset] & RESULT) ? 0 : (uint8_t)data.marks;
    }
}

const char *machine_run(struct run_settings chosen)
{
    settings = chosen;
    machine.limit = machine.remaining = settings.limit;
    machine.uninitialised = settings.uninitialised;
    machine.pc = machine.entry;
    machine.accepting = sites_any_accepted();
    machine.tested_at = 0;
    marks_cancel = settings.cancel ? UINT64_MAX : 0;
    junk_state = settings.junk;
    stopped[0] = 0;
    for (uint32_t offset = 0; offset < machine.ram_size; offset++) {
        earlier_writes[offset] = writes[offset];
        writes[offset] = 0;
        if (machine.uninitialised && machine.marks[offset]) {
            machine.ram[offset] = junk();
        }
    }
    interpreter_run();
    return stopped[0] ? stopped : machine.pc == machine.halt ? NULL : "it did not end";
}
