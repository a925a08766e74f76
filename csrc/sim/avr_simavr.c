/*
 * AVR, by libsimavr. It has no hook for memory accesses and runs on through most faults, so each
 * instruction is looked up in the instruction table, for its data address, before simavr runs it.
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <simavr/sim_avr.h>
#include <simavr/sim_core.h>

#include "carries.h"
#include "monitor.h"
#include "tables/avr.h"

#define DATA_SPACE 0x800000u /* where an ELF file puts data addresses */

enum kind { ORDINARY, UNDECODED, USES_DATA, USES_DIRECT_DATA, READS_FLASH, HALF_OF_SP };

static avr_t *avr;
/*
 * The model's name, followed by ",no-NAME" for each extension that the part lacks, and by
 * ",spl-first" if writing SPL holds interrupts off, as on AVRxt. With ",no-io", the code may use
 * none of the model's peripherals.
 */
static char options[256];
static uint32_t pc_mask = UINT32_MAX;

/* What the table says of each opcode that has run. `kinds` is apart so that it stays in cache. */
static uint8_t kinds[0x10000];
static struct decoded {
    uint8_t base; /* the data address of the pointer */
    int8_t offset;
    bool write, uses_rampz, holds_interrupts;
    struct carry_use carry;
} decoded[0x10000];

static void on_message(avr_t *source, const int level, const char *format, va_list arguments)
{
    (void)source;
    (void)arguments;
    if (level == LOG_ERROR) {
        monitor_fault("crash", "%s",
                      strstr(format, "Invalid Opcode") ? "invalid instruction"
                                                       : "simavr reported an error");
    }
}

static bool lacks(const char *extension)
{
    char option[16];
    int length = snprintf(option, sizeof option, ",no-%s", extension);
    for (const char *at = options; (at = strstr(at, option)); at++) {
        if (at[length] == ',' || !at[length]) {
            return true;
        }
    }
    return false;
}

bool core_open(const char *model)
{
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(model, ","), model);
    snprintf(options, sizeof options, "%s", model);
    memset(kinds, UNDECODED, sizeof kinds);
    /* Without jmp, the linker reaches all of 8 KB by relative jumps that wrap round. */
    if (lacks("call")) {
        pc_mask = 0x1fff;
    }
    /* The longest return address, SREG, RAMPZ and the registers. */
    monitor_describe((struct convention){false, 4, 3 + 2 + 32});
    avr_global_logger_set(on_message);
    avr = avr_make_mcu_by_name(name);
    if (!avr || layout.ram.end > DATA_SPACE + 0x10000) {
        return false;
    }
    /* Stretched RAM goes beyond the model's own. avr_init allocates up to `ramend`. */
    if (layout.ram.end > DATA_SPACE + avr->ramend + 1u) {
        avr->ramend = (uint16_t)(layout.ram.end - DATA_SPACE - 1);
    }
    return avr_init(avr) == 0 && layout.flash.end <= avr->flashend + 1u;
}

uint8_t *core_memory(uint32_t address)
{
    return address >= DATA_SPACE ? avr->data + (address - DATA_SPACE) : avr->flash + address;
}

void core_code_changed(struct range range)
{
    (void)range;
}

int core_preserved(struct preserved list[MAX_PRESERVED])
{
    static const char *const names[] = {"r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",  "r8", "r9",
                                        "r10", "r11", "r12", "r13", "r14", "r15", "r16", "r17"};
    int count = 0;
    for (; count < 17; count++) {
        list[count] = (struct preserved){names[count], avr->data[count + 1]};
    }
    list[count++] = (struct preserved){"r28", avr->data[28]};
    list[count++] = (struct preserved){"r29", avr->data[29]};
    list[count++] = (struct preserved){"the interrupt flag", avr->sreg[S_I]};
    return count;
}

void core_restore(const struct preserved list[MAX_PRESERVED])
{
    for (int i = 0; i < 19; i++) {
        avr->data[i < 17 ? 1 + i : 28 + (i - 17)] = (uint8_t)list[i].value;
    }
}

uint64_t core_context(void)
{
    uint64_t flags = digest_bytes(avr->rampz ? avr->data[avr->rampz] : 0, avr->sreg, 8);
    return digest_bytes(flags, avr->data, 32);
}

static uint16_t word_at(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline void access_data(uint16_t address, bool write)
{
    monitor_access(DATA_SPACE + address, write);
    /* The register file and peripherals are mapped too, but only a stray pointer goes there. */
    if (!within(layout.ram, DATA_SPACE + address, 1)) {
        monitor_fault("crash", "%s 0x%04x, outside RAM", write ? "wrote to" : "read from", address);
    }
}

static void access_flash(const struct decoded *it)
{
    uint32_t address = word_at(avr->data + it->base);
    if (it->uses_rampz && avr->rampz) {
        address |= (uint32_t)avr->data[avr->rampz] << 16;
    }
    monitor_access(address, false);
    if (!within(layout.flash, address, 1)) {
        monitor_fault("crash", "read from 0x%04x, outside flash", (unsigned)address);
    }
}

static enum kind kind_of(const struct row *row, uint16_t opcode)
{
    const struct row_memory *memory = &row->memory;
    int32_t offset = row_value(memory->offset, opcode);
    switch (memory->space) {
    case SPACE_DATA:
        /* The trace leaves out return addresses. The monitor follows the stack pointer instead. */
        if (row->flow != FLOW_NEXT) {
            return ORDINARY;
        }
        return memory->base.kind == NUMBER_ABSENT ? USES_DIRECT_DATA : USES_DATA;
    case SPACE_FLASH:
        return READS_FLASH;
    case SPACE_IO:
        return memory->write && (offset == R_SPL || offset == R_SPH) ? HALF_OF_SP : ORDINARY;
    default:
        return ORDINARY;
    }
}

/* Whether it uses an I/O register other than the CPU's own: RAMPZ, EIND, SP and SREG. */
static bool is_peripheral(const struct row *row, uint16_t opcode)
{
    return row->memory.space == SPACE_IO && row_value(row->memory.offset, opcode) < R_SPL - 2;
}

/* Fills in `kinds` and `decoded`, or ends the run if the part must not execute this opcode. */
static ATTRIBUTES(cold, noinline) void decode(uint16_t opcode)
{
    const struct row *row = row_find(avr_rows, opcode);
    const char *refusal = row_refusal(avr_refusals, opcode, AVR_PC16); /* alike for both models */
    if (refusal) {
        monitor_fault("crash", refusal, opcode);
    } else if (!row) { /* simavr will report it */
        decoded[opcode].carry.left = NO_REGISTER;
        kinds[opcode] = ORDINARY;
    } else if (row->needs[0] && lacks(row->needs[0])) { /* simavr would run it on any model */
        monitor_fault("crash", "instruction 0x%04x: this part lacks the %s instructions", opcode,
                      row->needs[0]);
    } else if (lacks("io") && is_peripheral(row, opcode)) {
        monitor_fault("crash", "%s 0x%04x, outside RAM",
                      row->memory.write ? "wrote to" : "read from",
                      (unsigned)row_value(row->memory.offset, opcode));
    } else {
        decoded[opcode] = (struct decoded){
            .base = (uint8_t)row_value(row->memory.base, opcode),
            .offset = (int8_t)row_value(row->memory.offset, opcode),
            .write = row->memory.write,
            .uses_rampz = row->memory.index.kind != NUMBER_ABSENT,
            .holds_interrupts = strstr(options, ",spl-first") && row->memory.space == SPACE_IO &&
                                row->memory.write && row_value(row->memory.offset, opcode) == R_SPL,
            .carry = row_carry_use(row, opcode),
        };
        kinds[opcode] = (uint8_t)kind_of(row, opcode);
    }
}

static void inspect(uint16_t opcode)
{
    if (kinds[opcode] == UNDECODED) {
        decode(opcode);
    }
    const struct decoded *it = &decoded[opcode];
    switch (kinds[opcode]) {
    case USES_DATA:
        access_data((uint16_t)(word_at(avr->data + it->base) + it->offset), it->write);
        break;
    case USES_DIRECT_DATA: /* the address is the second word */
        access_data(word_at(avr->flash + avr->pc + 2), it->write);
        break;
    case READS_FLASH:
        access_flash(it);
        break;
    }
}

static void watch_carry(struct carry_use use)
{
    int carry = use.consumes && avr->sreg[S_C];
    if (use.consumes) {
        carries_consumed(avr->pc, carry);
    }
    if (use.left != NO_REGISTER) {
        int left = avr->data[use.left], right = use.constant ? use.right : avr->data[use.right];
        carries_produced(avr->pc,
                         use.subtracts ? left - right - carry : left + right + carry - 0x100);
    }
}

void core_run(void)
{
    /* avr_reset clears RAM, which the driver has just filled. */
    static uint8_t ram[0x10000];
    uint32_t ram_size = layout.ram.end - layout.ram.start;
    memcpy(ram, core_memory(layout.ram.start), ram_size);
    avr_reset(avr);
    memcpy(core_memory(layout.ram.start), ram, ram_size);
    for (int i = 0; i < 32; i++) {
        avr->data[i] = (uint8_t)(0x41 + 5 * i);
    }
    avr->pc = layout.reset;
    avr->cycle = 0;

    /* Locals stay in registers; globals would be loaded again after each call of simavr. */
    avr_t *const cpu = avr;
    const uint8_t *const flash = cpu->flash, *const data = cpu->data;
    const bool recording = carries_wanted;
    uint32_t sp = 0;
    bool sp_half_written = false, was_enabled = false;
    while (cpu->state == cpu_Running) {
        /* The instruction after the one that sets the I flag always runs first. */
        bool enabled = cpu->sreg[S_I], interruptible = was_enabled & enabled;
        was_enabled = enabled;
        if (!sp_half_written) {
            sp = DATA_SPACE + word_at(data + R_SPL) + 1;
        }
        uint32_t pc = cpu->pc &= pc_mask;
        if (!monitor_step(pc, sp, cpu->cycle, interruptible)) {
            break;
        }
        uint16_t opcode = word_at(flash + pc);
        if (kinds[opcode] | sp_half_written | recording) {
            if (sp_half_written && monitor_interrupted()) {
                monitor_fault("abi", "an interrupt found the stack pointer half written");
            }
            inspect(opcode);
            if (report.fault) {
                break;
            }
            if (recording) {
                watch_carry(decoded[opcode].carry);
            }
            sp_half_written ^= kinds[opcode] == HALF_OF_SP;
            /* For one instruction, which is the least that the chip does. */
            was_enabled &= !decoded[opcode].holds_interrupts;
        }
        /* With no timer or interrupt pending, avr_run only calls avr_run_one, and is slower. */
        if (!cpu->cycle_timers.timer && !cpu->interrupt_state) {
            cpu->pc = avr_run_one(cpu);
        } else {
            avr_run(cpu);
        }
    }
}
