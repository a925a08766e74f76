/*
 * A plugin for QEMU user-mode that watches a firmware; engines/qemu.py is the other end.
 *
 * It shares standard input and output with the firmware, and says "ok" once that runs. Before each
 * call it reads the limit on instructions, as 8 bytes. After it, it writes a line: "done TRACE", or
 * "KIND PC MESSAGE" for a fault, which ends the process. With `log`, it writes the events of one
 * call and nothing else. With `probe`, it says "ok" as soon as it is loaded, and ends.
 *
 * Arguments are NAME=HEX for the fields of `given`, a `helper` for each function that the harness
 * may call unmeasured, a `part` for the model and for each of its options, and two files. `program`
 * has the flash from its second page on. `pc` always holds the current address, since a signal ends
 * QEMU without telling its plugins. That is the block's address, or with `exact` the
 * instruction's.
 */
#define _DEFAULT_SOURCE

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "instructions.h"
#include "qemu.h"

#define PAGE 4096
#define MAX_HELPERS 256
#define HARNESS_LIMIT 20000000 /* instructions */

enum event { INSTRUCTION = 0, READ = 2, WRITE = 3 };

const int qemu_plugin_version = PLUGIN_VERSION;

static struct {
    uint32_t flash_start, flash_end, ram_start, ram_end, harness_start, harness_end, support_start;
    uint32_t code_start, code_end, ram_code_start, ram_code_end, entry, call, halt, exact, log,
        probe;
} given;

static uint32_t helpers[MAX_HELPERS];
static int helper_count;
static volatile uint32_t *current_pc;
static char part[1024];
static int program = -1;

struct block {
    uint32_t start, end, instructions;
};

static struct {
    uint64_t limit, spent, unmeasured, trace;
    uint32_t resume; /* where the harness goes on after its call */
    bool started;    /* past the start-up code, and any constructors */
    bool in_call, in_helper, measuring;
} run;

#define WITHIN(region, address)                                                                    \
    ((address) >= given.region##_start && (address) < given.region##_end)

static void __attribute__((format(printf, 3, 4), noreturn))
fault(const char *kind, uint32_t pc, const char *format, ...)
{
    if (!given.log) {
        va_list arguments;
        va_start(arguments, format);
        printf("%s %" PRIx32 " ", kind, pc);
        vprintf(format, arguments);
        putchar('\n');
        va_end(arguments);
    }
    fflush(stdout);
    _exit(0);
}

/* Each step is a bijection, so traces that differ in one place never collide. */
static void digest(uint64_t event)
{
    run.trace = (run.trace ^ event) * UINT64_C(0x9e3779b97f4a7c15);
    run.trace ^= run.trace >> 29;
}

static void log_event(enum event kind, uint32_t address)
{
    const uint64_t event = (uint64_t)kind << 32 | address;
    fwrite_unlocked(&event, sizeof event, 1, stdout);
}

static void begin_run(void)
{
    static bool greeted;
    if (!greeted && !given.log) {
        fputs("ok\n", stdout);
        fflush(stdout);
    }
    greeted = true;
    memset(&run, 0, sizeof run);
    if (read(STDIN_FILENO, &run.limit, sizeof run.limit) != sizeof run.limit) {
        _exit(0);
    }
}

static void end_run(void)
{
    if (given.log) {
        fflush(stdout);
        _exit(0);
    }
    printf("done %016" PRIx64 "\n", run.trace);
    fflush(stdout);
}

static void count_unmeasured(const struct block *block)
{
    run.measuring = false;
    run.unmeasured += block->instructions;
    if (run.unmeasured > HARNESS_LIMIT + run.spent) {
        fault("hang", block->start, "the start-up code or the adapter does not end");
    }
}

static void on_code(unsigned cpu, void *data)
{
    const struct block *block = data;
    (void)cpu;
    *current_pc = block->start;
    if (!run.in_call) {
        for (int i = 0; i < helper_count; i++) {
            run.in_helper |= helpers[i] == block->start;
        }
        if (!run.started || run.in_helper) {
            count_unmeasured(block);
            return;
        }
        run.in_call = true;
    }
    run.measuring = true;
    digest(block->start);
    run.spent += block->instructions;
    if (run.spent > run.limit) {
        fault("hang", block->start, "still running after %" PRIu64 " instructions", run.limit);
    }
}

static void on_harness(unsigned cpu, void *data)
{
    const struct block *block = data;
    (void)cpu;
    if (!WITHIN(harness, block->start)) {
        fault("crash", *current_pc, "jumped to 0x%" PRIx32 ", where there is no code",
              block->start);
    }
    run.in_call &= block->start != run.resume;
    if (run.in_call && block->start < given.support_start) {
        fault("crash", *current_pc, "jumped to 0x%" PRIx32 ", in the start-up code", block->start);
    }
    *current_pc = block->start;
    if (block->start == given.entry) {
        begin_run();
    } else if (block->start == given.halt) {
        end_run();
    }
    run.started |= block->start == given.call;
    run.in_helper = false;
    run.resume = run.in_call ? run.resume : block->end;
    count_unmeasured(block);
}

static void on_instruction(unsigned cpu, void *pc)
{
    (void)cpu;
    *current_pc = (uint32_t)(uintptr_t)pc;
    if (given.log && run.measuring) {
        log_event(INSTRUCTION, (uint32_t)(uintptr_t)pc);
    }
}

/* QEMU protects only whole pages. */
static void on_access(unsigned cpu, uint32_t kind, uint64_t wide_address, void *pc)
{
    const uint32_t address = (uint32_t)wide_address;
    const bool write = qemu_plugin_mem_is_store(kind);
    (void)cpu;
    if (!WITHIN(ram, address) && (write || !WITHIN(flash, address))) {
        fault("crash", (uint32_t)(uintptr_t)pc, "%s 0x%" PRIx32 ", outside RAM",
              write ? "wrote to" : "read from", address);
    }
    if (run.measuring) {
        digest((uint64_t)(write ? WRITE : READ) << 32 | address);
        if (given.log) {
            log_event(write ? WRITE : READ, address);
        }
    }
}

/* QEMU lets unaligned accesses through where a small core traps. */
static void on_aligned_access(unsigned cpu, uint32_t kind, uint64_t wide_address, void *pc)
{
    const uint32_t address = (uint32_t)wide_address;
    on_access(cpu, kind, wide_address, pc);
    if ((address & 3) && (address & 3 & ((1u << qemu_plugin_mem_size_shift(kind)) - 1))) {
        fault("crash", (uint32_t)(uintptr_t)pc, "an unaligned access, at 0x%" PRIx32, address);
    }
}

struct refusal {
    uint32_t pc;
    char lacked[48];
};

static void on_lacked_instruction(unsigned cpu, void *data)
{
    const struct refusal *refusal = data;
    (void)cpu;
    fault("crash", refusal->pc, "this part lacks %s", refusal->lacked);
}

static void *allocate(size_t size)
{
    void *memory = malloc(size);
    if (!memory) {
        abort();
    }
    return memory;
}

/* This reads the program's file, since QEMU's call for an instruction's bytes differs by version.
 */
static bool read_instruction(uint32_t pc, uint8_t bytes[4])
{
    return WITHIN(flash, pc) && pread(program, bytes, 4, PAGE + pc - given.flash_start) >= 0;
}

static void refuse_if_lacked(struct qemu_plugin_insn *instruction, uint32_t pc,
                             const uint8_t bytes[4])
{
    const char *lacked = instruction_lacks(part, pc, bytes, qemu_plugin_insn_size(instruction));
    if (lacked) {
        struct refusal *refusal = allocate(sizeof *refusal);
        refusal->pc = pc;
        snprintf(refusal->lacked, sizeof refusal->lacked, "%s", lacked);
        qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_lacked_instruction, NO_REGISTERS,
                                               refusal);
    }
}

/* QEMU would pass it on to the host, so the code under test may make none. */
static void on_system_call(void)
{
    if (run.in_call || *current_pc >= given.support_start) {
        fault("crash", *current_pc, "a system call");
    }
}

static void on_translation(struct qemu_plugin_tb *translated)
{
    struct block *block = allocate(sizeof *block);
    block->start = (uint32_t)qemu_plugin_tb_vaddr(translated);
    block->instructions = (uint32_t)qemu_plugin_tb_n_insns(translated);
    qemu_plugin_register_vcpu_tb_exec_cb(
        translated,
        WITHIN(code, block->start) || WITHIN(ram_code, block->start) ? on_code : on_harness,
        NO_REGISTERS, block);
    for (size_t i = 0; i < block->instructions; i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(translated, i);
        const uintptr_t pc = (uint32_t)qemu_plugin_insn_vaddr(instruction);
        block->end = (uint32_t)(pc + qemu_plugin_insn_size(instruction));
        uint8_t bytes[4] = {0};
        bool aligned = !WITHIN(ram_code, pc); /* the first engine decodes those */
        if (read_instruction((uint32_t)pc, bytes)) {
            refuse_if_lacked(instruction, (uint32_t)pc, bytes);
            aligned = !instruction_may_be_unaligned(part, bytes);
        }
        if (given.exact || given.log) {
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_instruction, NO_REGISTERS,
                                                   (void *)pc);
        }
        qemu_plugin_register_vcpu_mem_cb(instruction, aligned ? on_aligned_access : on_access,
                                         NO_REGISTERS, READS_AND_WRITES, (void *)pc);
    }
}

#if PLUGIN_VERSION < 7
static void translated(uint64_t id, struct qemu_plugin_tb *block)
{
    (void)id;
    on_translation(block);
}

static void called(uint64_t id)
{
    (void)id;
    on_system_call();
}

static void subscribe(uint64_t id)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    qemu_plugin_register_vcpu_syscall_cb(id, called);
}
#else
static void translated(struct qemu_plugin_tb *block, void *data)
{
    (void)data;
    on_translation(block);
}

static void called(unsigned cpu)
{
    (void)cpu;
    on_system_call();
}

static void subscribe(uint64_t id)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated, NULL);
    qemu_plugin_register_vcpu_syscall_cb(id, called, NULL);
}
#endif

#define PARSE(name) sscanf(argv[i], #name "=%" SCNx32, &given.name)

int qemu_plugin_install(uint64_t id, const void *machine, int argc, char **argv)
{
    (void)machine;
    for (int i = 0; i < argc; i++) {
        PARSE(flash_start), PARSE(flash_end), PARSE(ram_start), PARSE(ram_end);
        PARSE(harness_start), PARSE(harness_end), PARSE(support_start);
        PARSE(code_start), PARSE(code_end), PARSE(entry), PARSE(call), PARSE(halt);
        PARSE(ram_code_start), PARSE(ram_code_end);
        PARSE(exact), PARSE(log), PARSE(probe);
        if (helper_count < MAX_HELPERS) {
            helper_count += sscanf(argv[i], "helper=%" SCNx32, helpers + helper_count) == 1;
        }
        if (!strncmp(argv[i], "part=", 5)) {
            snprintf(part + strlen(part), sizeof part - strlen(part), "%s,", argv[i] + 5);
        } else if (!strncmp(argv[i], "program=", 8)) {
            program = open(argv[i] + 8, O_RDONLY);
        } else if (!strncmp(argv[i], "pc=", 3)) {
            int file = open(argv[i] + 3, O_RDWR);
            current_pc =
                mmap(NULL, sizeof *current_pc, PROT_WRITE | PROT_READ, MAP_SHARED, file, 0);
        }
    }
    if (given.probe) {
        puts("ok");
        fflush(stdout);
        _exit(0);
    }
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    subscribe(id);
    /* Neither QEMU nor the firmware is to dump core. */
    return setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) || program < 0 || !current_pc ||
           current_pc == MAP_FAILED;
}
