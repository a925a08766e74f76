/*
 * A native engine is driver.c and monitor.c, linked with one core that provides this interface.
 * Addresses are those of the ELF file.
 */
#ifndef SALTPAN_CORE_H
#define SALTPAN_CORE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Half-open: `end` is the first address outside. */
struct range {
    uint32_t start, end;
};

static inline bool within(struct range range, uint32_t address, uint32_t size)
{
    return address >= range.start && address < range.end && size <= range.end - address;
}

struct layout {
    struct range flash, ram;
    struct range harness;  /* start-up code and call stub: run, but not measured */
    struct range support;  /* the part of the harness that the code under test may call */
    struct range code;     /* the code under test */
    struct range ram_code; /* more of it, which a linked image runs from RAM */
    uint32_t reset, call, halt;
    uint32_t free_end; /* where a stack that grows up must stop */
};

extern struct layout layout;

/* For a table of decoded instructions: an address's place among all that can hold code. */
static inline uint32_t code_offset(uint32_t address)
{
    uint32_t offset = address - layout.flash.start, size = layout.flash.end - layout.flash.start;
    return offset < size ? offset : size + (address - layout.ram_code.start);
}

static inline uint32_t code_size(void)
{
    return layout.flash.end - layout.flash.start + layout.ram_code.end - layout.ram_code.start;
}

/* Sets the core up. Returns false if it has no such model. */
bool core_open(const char *model);

/* Returns the host memory behind a range that lies within layout.flash or layout.ram. */
uint8_t *core_memory(uint32_t address);

/* The driver has written to this range of flash. */
void core_code_changed(struct range range);

/* Runs from layout.reset, reporting to the monitor, until monitor_step returns false. */
void core_run(void);

/* A callee-saved register or flag, other than the stack pointer. */
struct preserved {
    const char *name;
    uint32_t value;
};

#define MAX_PRESERVED 28

/* Fills in the list, and returns its length. */
int core_preserved(struct preserved list[MAX_PRESERVED]);

/* Puts back the general registers of such a list, so that the harness can go on. */
void core_restore(const struct preserved list[MAX_PRESERVED]);

/* Returns a digest of all that a handler may save: every register and flag, and any multiplier's.
 */
uint64_t core_context(void);

/* This is invertible in `digest`, so sequences that differ in only one word never collide. */
static inline uint64_t digest_word(uint64_t digest, uint64_t word)
{
    uint64_t mixed = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ mixed >> 29;
}

/* Each word is mixed apart from the others, so that the host can work on several at once. */
static inline uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i += 8) {
        uint64_t word = 0;
        memcpy(&word, (const uint8_t *)bytes + i, length - i < 8 ? length - i : 8);
        digest = 3 * digest + digest_word(0, word);
    }
    return digest;
}

#endif
