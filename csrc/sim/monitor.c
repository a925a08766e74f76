#include "monitor.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_CALL 4 /* bytes */

struct report report;

static struct settings settings;

struct moment {
    uint32_t pc, sp;
    uint64_t now;
};

static struct {
    bool interrupted;
    uint64_t last_watched; /* the cycles spent when the watched function was last entered */
    bool measuring;        /* in the code under test */
    struct moment last;    /* before the previous instruction */
    struct moment call;    /* before the call that left the harness */
    uint32_t lowest_used;  /* on the stack, since the last interrupt */
    struct preserved at_call[MAX_PRESERVED];
} monitor;

void monitor_start(struct settings chosen)
{
    memset(&report, 0, sizeof report);
    memset(&monitor, 0, sizeof monitor);
    settings = chosen;
    monitor.lowest_used = settings.stack_start;
}

void monitor_fault(const char *kind, const char *format, ...)
{
    if (report.fault) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report.message, sizeof report.message, format, arguments);
    va_end(arguments);
    report.fault = kind;
}

/* Each step is a bijection of the digest, so traces that differ in one place never collide. */
static void trace(uint64_t event)
{
    uint64_t mixed = (report.trace ^ event) * UINT64_C(0x9e3779b97f4a7c15);
    report.trace = mixed ^ mixed >> 29;
}

void monitor_access(uint32_t address, bool write)
{
    if (monitor.measuring) {
        trace((uint64_t)address << 2 | 2u | write);
        if (write && address >= settings.stack_start && address < monitor.lowest_used) {
            monitor.lowest_used = address;
        }
    }
}

static void end_gap(uint64_t spent)
{
    if (spent - monitor.last_watched > report.gap) {
        report.gap = spent - monitor.last_watched;
    }
    monitor.last_watched = spent;
}

static void begin_call(void)
{
    monitor.measuring = true;
    monitor.call = monitor.last;
    core_preserved(monitor.at_call);
}

static void end_call(uint32_t pc, uint32_t sp, uint64_t now)
{
    monitor.measuring = false;
    report.cycles += now - monitor.call.now;
    end_gap(report.cycles);
    if (pc <= monitor.call.pc || pc > monitor.call.pc + LONGEST_CALL) {
        monitor_fault("crash", "jumped to 0x%" PRIx32 ", in the start-up code", pc);
    }
    if (sp != monitor.call.sp) {
        monitor_fault("abi", "the stack pointer was not restored");
    }
    struct preserved at_return[MAX_PRESERVED];
    int count = core_preserved(at_return);
    for (int i = 0; i < count; i++) {
        if (at_return[i].value != monitor.at_call[i].value) {
            monitor_fault("abi", "%s was not restored", at_return[i].name);
        }
    }
}

/* Changes every byte below the stack pointer that has held anything since the last time. */
static void interrupt(uint32_t sp)
{
    for (uint32_t address = monitor.lowest_used; address < sp; address++) {
        uint8_t *byte = core_memory(address);
        *byte = *byte == 0x6b ? 0x94 : 0x6b;
    }
    monitor.lowest_used = sp;
}

static void watch_stack(uint32_t sp)
{
    if (sp < settings.stack_start || sp > layout.ram.end) {
        monitor_fault("memory", "the stack pointer, 0x%" PRIx32 ", left the %" PRIu32 "-byte stack",
                      sp, layout.ram.end - settings.stack_start);
        return;
    }
    if (sp < monitor.call.sp && monitor.call.sp - sp > report.stack) {
        report.stack = monitor.call.sp - sp;
    }
    if (sp < monitor.lowest_used) {
        monitor.lowest_used = sp;
    }
}

bool monitor_step(uint32_t pc, uint32_t sp, uint64_t now, bool interruptible)
{
    monitor.interrupted = false;
    if (report.fault) {
        return false;
    }
    uint64_t spent = now;
    if (within(layout.code, pc, 1)) {
        if (!monitor.measuring) {
            begin_call();
        }
        spent = report.cycles + (now - monitor.call.now);
        trace((spent << 32 | pc) << 2);
        watch_stack(sp);
        if (pc == settings.watched) {
            end_gap(spent);
        }
        if (settings.interrupts && interruptible && !report.fault) {
            interrupt(sp);
            monitor.interrupted = true;
        }
    } else if (!within(layout.harness, pc, 1)) {
        monitor_fault("crash", "jumped to 0x%" PRIx32 ", where there is no code", pc);
    } else {
        if (monitor.measuring) {
            end_call(pc, sp, now);
        }
        /* The limit is for the code under test, but a harness that it damaged must end too. */
        spent = now - report.cycles > 1000000 ? UINT64_MAX : report.cycles;
    }
    if (spent > settings.cycle_limit) {
        monitor_fault("hang", "still running after %" PRIu64 " cycles", settings.cycle_limit);
    }
    if (report.fault) {
        return false;
    }
    report.pc = pc;
    monitor.last = (struct moment){pc, sp, now};
    return pc != layout.halt;
}

bool monitor_interrupted(void)
{
    return monitor.interrupted;
}
