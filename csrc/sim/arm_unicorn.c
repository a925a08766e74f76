/*
 * The Cortex-M CPUs, by Unicorn, which executes instructions but does not count cycles. The cycles,
 * data addresses and carries of each instruction come from the instruction table. So does what
 * each CPU refuses: Unicorn runs more than the real ones do.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "arm_carries.h"
#include "arm_timing.h"
#include "monitor.h"

#define THUMB_BIT (1u << 24) /* of the xPSR */

uc_engine *uc;

static uc_context *at_reset;
static uint8_t *flash, *ram;
static struct arm_cpu part;
static bool pipelined; /* whether arm_timing.h's rules for neighbours apply */

/* One for each halfword of code, and the addresses in flash between which some are filled in. */
static struct instruction *instructions;
static struct range decoded_range = {UINT32_MAX, 0};

static struct {
    uint64_t now;
    uint32_t sp;
    bool sp_may_change;
    struct pipeline last;
    uint8_t block_left;  /* the instructions to come in an IT block */
    uint32_t block_next; /* and the address of the first */
} cpu;

uint8_t *core_memory(uint32_t address)
{
    return within(layout.ram, address, 1) ? ram + (address - layout.ram.start)
                                          : flash + (address - layout.flash.start);
}

static struct instruction *slot(uint32_t address)
{
    return &instructions[code_offset(address) / 2];
}

void core_code_changed(struct range range)
{
    uc_ctl_remove_cache(uc, (uint64_t)range.start, (uint64_t)range.end);
    /* An instruction may begin a halfword before the range. */
    uint32_t address = range.start > decoded_range.start ? range.start - 2 : decoded_range.start;
    for (; address < range.end && address < decoded_range.end; address += 2) {
        slot(address)->row = NULL;
    }
}

static void refuse(const struct row *row, uint32_t word)
{
    char code[16];
    snprintf(code, sizeof code, row && row->length == 4 ? "0x%04x 0x%04x" : "0x%04x",
             (unsigned)(word & 0xffff), (unsigned)(word >> 16));
    const char *missing = row ? arm_lacks(&part, row) : NULL;
    if (registers.armv6m) {
        monitor_fault("crash", "instruction 0x%04x is undefined on the Cortex-M0, or not modelled",
                      (unsigned)(word & 0xffff));
    } else if (missing) {
        monitor_fault("crash", "%s (%s) is undefined on this %s, which lacks %s", row->mnemonic,
                      code, part.name, missing);
    } else {
        monitor_fault("crash", "instruction %s is undefined on the %s, or not modelled", code,
                      part.name);
    }
}

static uint32_t word_at(uint32_t pc)
{
    const uint8_t *bytes = core_memory(pc);
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* Returns false, with a fault, if the CPU does not run the instruction. */
static ATTRIBUTES(cold, noinline) bool decode(uint32_t pc)
{
    uint32_t word = word_at(pc);
    const struct row *row = row_find(arm_rows, word);
    if (!arm_runs(&part, row)) {
        refuse(row, word);
        return false;
    }
    *slot(pc) = decoded(&part, row, word);
    if (!within(layout.flash, pc, 1)) {
        return true;
    }
    decoded_range.start = pc < decoded_range.start ? pc : decoded_range.start;
    decoded_range.end = pc >= decoded_range.end ? pc + 2 : decoded_range.end;
    return true;
}

/* This reads the flags, since the next pc cannot tell: a branch may go to the next instruction. */
static bool branch_taken(const struct instruction *it)
{
    if (it->row->name == ARM_CBZ || it->row->name == ARM_CBNZ) {
        return !read_register(it->word & 7) == (it->row->name == ARM_CBZ);
    }
    unsigned condition = it->word >> (it->length == 2 ? 8 : 6) & 15;
    uint32_t flags = read_flags();
    bool n = flags >> 31 & 1, z = flags >> 30 & 1, c = flags >> 29 & 1, v = flags >> 28 & 1;
    const bool holds[] = {z, c, n, v, c && !z, n == v, n == v && !z};
    return holds[condition / 2] != (condition & 1);
}

/* Returns the further cycles of an access that is not aligned, or faults if the CPU would. */
static ATTRIBUTES(cold, noinline) unsigned unaligned(const struct instruction *it, uint32_t address)
{
    const struct row *row = it->row;
    if (arm_allows_unaligned(&part, row)) {
        return part.counts ? unaligned_cycles(address, it->size) : 0;
    }
    if (registers.armv6m) {
        monitor_fault("crash", "hard fault: an unaligned access");
    } else {
        monitor_fault("crash", "hard fault: an unaligned access, by %s at 0x%" PRIx32,
                      row->mnemonic, address);
    }
    return 0;
}

/*
 * Reports the data addresses that an instruction is about to use, and returns any further cycles.
 * Unicorn has a hook for them, but it searches the whole block of code before each call of that,
 * which is slow in unrolled kernels.
 */
static unsigned watch_memory(uint32_t pc, const struct instruction *it)
{
    uint32_t address = it->base == SP ? cpu.sp : it->base == PC ? pc + 4 : read_register(it->base);
    if (it->index != NO_REGISTER) {
        address += read_register(it->index) << it->row->memory.index_shift;
    } else if (it->base == PC) {
        address &= ~3u;
    }
    address += (uint32_t)it->offset;
    for (uint32_t i = 0; i < it->accesses; i++) {
        monitor_access(address + 4 * i, it->writes);
    }
    return address & (it->size - 1u) ? unaligned(it, address) : 0;
}

/* Returns any further cycles. */
static unsigned watch_special(uint32_t pc, const struct instruction *it)
{
    switch (it->row->name) {
    case ARM_IT:
        cpu.block_left = (uint8_t)(4 - __builtin_ctz(it->word));
        cpu.block_next = pc + 2;
        return 0;
    case ARM_CPSID:
    case ARM_CPSIE:
        registers.masked = it->row->name == ARM_CPSID;
        return 0;
    case ARM_MSR:
        if ((it->word >> 16 & 0xff) == 0x10) {
            registers.masked = read_register(it->word & 15) & 1;
        }
        return 0;
    default:
        return operand_cycles(it);
    }
}

static ATTRIBUTES(noinline) void inspect(uint32_t pc, const struct instruction *it, bool in_block)
{
    unsigned cycles = it->cycles;
    bool jumps = it->jumps;
    if (it->accesses) {
        cycles += watch_memory(pc, it);
    }
    if (carries_wanted) {
        watch_carry(pc, it, in_block);
    }
    if (it->special) {
        cycles += watch_special(pc, it);
    }
    if (it->taken_cycles) {
        jumps = branch_taken(it);
        cycles += jumps ? it->taken_cycles : 0u;
    }
    cpu.now += pipelined ? pipeline_cycles(&cpu.last, it, pc, cycles, jumps) : cycles;
    cpu.sp_may_change = it->changes_sp;
}

/* Tells the monitor, and returns the instruction; or NULL, if the run ends here. */
static inline ATTRIBUTES(always_inline) const struct instruction *step(uint32_t pc)
{
    if (!monitor_step(pc, cpu.sp, cpu.now, !registers.masked)) {
        return NULL;
    }
    const struct instruction *it = slot(pc);
    return it->row || decode(pc) ? it : NULL;
}

/*
 * Unicorn calls no hook for an instruction whose condition fails, so this accounts for those before
 * `pc`. Each takes a cycle. To its neighbours, it is the same as an ALU instruction that ran.
 */
static ATTRIBUTES(noinline) bool pass_skipped(uint32_t pc)
{
    for (; cpu.block_left && cpu.block_next != pc; cpu.block_left--) {
        const struct instruction *it = step(cpu.block_next);
        if (!it) {
            return false;
        }
        struct instruction idle = {
            .row = it->row, .results = it->results, .length = it->length, .kind = ALU};
        cpu.now += pipelined ? pipeline_cycles(&cpu.last, &idle, cpu.block_next, 1, false) : 1;
        cpu.block_next += it->length;
    }
    return true;
}

/* Each hook below gets a copy of this, so that Armv6-M pays nothing for what Thumb-2 needs. */
static inline ATTRIBUTES(always_inline) void on_instruction(uint32_t pc, bool thumb2)
{
    if (cpu.sp_may_change) {
        cpu.sp = read_register(SP);
        cpu.sp_may_change = false;
    }
    const struct instruction *it = !thumb2 || !cpu.block_left || pass_skipped(pc) ? step(pc) : NULL;
    if (!it) {
        unicorn.emu_stop(uc);
        return;
    }
    bool in_block = thumb2 && cpu.block_left;
    if (in_block) {
        cpu.block_left--;
        cpu.block_next += it->length;
    }
    registers.written |= it->written;
    if (!it->plain || carries_wanted) {
        inspect(pc, it, in_block);
    } else {
        cpu.now += thumb2 && pipelined ? pipeline_cycles(&cpu.last, it, pc, it->cycles, false)
                                       : it->cycles;
    }
}

static void baseline_hook(uc_engine *engine, uint64_t address, uint32_t size, void *unused)
{
    (void)engine, (void)size, (void)unused;
    on_instruction((uint32_t)address, false);
}

static void thumb2_hook(uc_engine *engine, uint64_t address, uint32_t size, void *unused)
{
    (void)engine, (void)size, (void)unused;
    on_instruction((uint32_t)address, true);
}

static bool stray_hook(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
                       int64_t value, void *unused)
{
    (void)engine, (void)size, (void)value, (void)unused;
    if (type == UC_MEM_FETCH_UNMAPPED || type == UC_MEM_FETCH_PROT) {
        monitor_fault("crash", "jumped to 0x%" PRIx64 ", where there is no code", address);
    } else {
        bool write = type == UC_MEM_WRITE_UNMAPPED || type == UC_MEM_WRITE_PROT;
        monitor_fault("crash", "%s 0x%" PRIx64 ", outside RAM", write ? "wrote to" : "read from",
                      address);
    }
    return false;
}

static bool map(uint8_t **memory, struct range range, uint32_t permissions)
{
    *memory = calloc(range.end - range.start + 2, 1);
    return *memory &&
           !unicorn.mem_map_ptr(uc, range.start, range.end - range.start, permissions, *memory);
}

/* Unicorn has no Cortex-M23, whose instructions are a subset of the M33's. */
static int unicorn_model(void)
{
    if (part.armv8m) {
        return UC_CPU_ARM_CORTEX_M33;
    }
    return part.thumb2 ? UC_CPU_ARM_CORTEX_M4 : UC_CPU_ARM_CORTEX_M0;
}

bool core_open(const char *name)
{
    uc_hook hook;
    if (!arm_cpu_named(name, &part)) {
        return false;
    }
    unicorn_load();
    pipelined = part.counts && part.thumb2;
    registers = (struct registers){
        .armv6m = arm_is_armv6m(&part), .has_basepri = part.thumb2, .has_fpu = part.fpu};
    /*
     * The CPU pushes eight words, and perhaps one to align them. A handler adds r4 to r11. With an
     * FPU, the CPU also pushes s0 to s15, the FPSCR and a spare word, and a handler s16 to s31.
     */
    monitor_describe((struct convention){false, 4, 4 * (8 + 1 + 8 + (part.fpu ? 18 + 16 : 0))});
    instructions = calloc(code_size() / 2 + 1, sizeof *instructions);
    /* With UC_MODE_MCLASS, Unicorn would swap the chosen CPU for a Cortex-M33. */
    return instructions && !unicorn.open(UC_ARCH_ARM, UC_MODE_THUMB, &uc) &&
           !uc_ctl_set_cpu_model(uc, unicorn_model()) &&
           map(&flash, layout.flash, UC_PROT_READ | UC_PROT_EXEC) &&
           map(&ram, layout.ram,
               UC_PROT_READ | UC_PROT_WRITE | (layout.ram_code.end ? UC_PROT_EXEC : 0)) &&
           !unicorn.hook_add(uc, &hook, UC_HOOK_MEM_INVALID, (void *)stray_hook, NULL, 1, 0) &&
           !unicorn.hook_add(uc, &hook, UC_HOOK_CODE,
                             (void *)(part.thumb2 ? thumb2_hook : baseline_hook), NULL, 1, 0) &&
           !unicorn.context_alloc(uc, &at_reset) && !unicorn.context_save(uc, at_reset);
}

void core_run(void)
{
    memset(&cpu, 0, sizeof cpu);
    cpu.sp_may_change = true;
    /* The last run may have left a mode set, or have ended within an IT block. */
    unicorn.context_restore(uc, at_reset);
    registers_reset();
    uc_err error = unicorn.emu_start(uc, layout.reset | 1, UINT32_MAX, 0, 0);
    if (error && !(unicorn_register(UC_ARM_REG_XPSR) & THUMB_BIT)) {
        monitor_fault("crash", "hard fault: a jump to an even address, which is not Thumb code");
    } else if (error) {
        monitor_fault("crash", "%s", unicorn.strerror(error));
    }
}
