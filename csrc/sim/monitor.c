#include "monitor.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "profile.h"

#define MAX_HELPERS 256
#define HARNESS_LIMIT 20000000 /* cycles; a harness that the code has damaged must end too */

enum event { INSTRUCTION = 0, READ = 2, WRITE = 3 };

struct report report;

static struct convention convention;
static struct settings settings;
static uint32_t helpers[MAX_HELPERS];
static int helper_count;

static struct flip {
    uint64_t cycles;
    uint32_t address;
    uint8_t bits;
} planned_flip;

struct moment {
    uint32_t pc, sp;
    uint64_t now;
};

static struct {
    bool started; /* past the start-up code, and any constructors */
    bool interrupted;
    bool in_call;          /* between a call into the code under test and its return */
    bool measuring;        /* the current instruction is the code under test's */
    bool in_helper;        /* in a function such as memset, called by the harness */
    bool masked;           /* no handler could run before the current instruction */
    uint64_t masked_since; /* the value of report.cycles when interrupts went off */
    uint64_t last_watched; /* and at the last call of the watched function */
    struct flip flip;
    struct moment last;  /* before the previous instruction */
    struct moment call;  /* before the call that left the harness */
    struct moment outer; /* with the least stack in use, near the cycle limit */
    uint32_t stack_edge; /* how far the stack has been used since the last interrupt */
    struct preserved at_call[MAX_PRESERVED];
} monitor;

/*
 * Most steps change only the cycles and the trace. monitor_step takes a fast path for those: while
 * the pc is in this range, the cycles are below this limit, and the stack pointer and interrupt
 * mask are unchanged. A size of 0 turns it off.
 */
static struct {
    uint32_t start, size;
    uint64_t cycles;
} fast_path;

void monitor_describe(struct convention described)
{
    convention = described;
}

void monitor_add_helper(uint32_t address)
{
    if (helper_count < MAX_HELPERS) {
        helpers[helper_count++] = address;
    }
}

static bool is_helper(uint32_t address)
{
    for (int i = 0; i < helper_count; i++) {
        if (helpers[i] == address) {
            return true;
        }
    }
    return false;
}

void monitor_plan_flip(uint64_t cycles, uint32_t address, uint8_t bits)
{
    planned_flip = (struct flip){cycles, address, bits};
}

void monitor_start(struct settings chosen)
{
    memset(&report, 0, sizeof report);
    memset(&monitor, 0, sizeof monitor);
    fast_path.size = 0;
    settings = chosen;
    monitor.flip = planned_flip;
    planned_flip.bits = 0;
    profile_start(0);
    monitor.stack_edge = convention.stack_grows_up ? layout.free_end : settings.stack_start;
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
    fast_path.size = 0;
}

static ATTRIBUTES(cold, noinline) void log_event(uint64_t event)
{
    fwrite(&event, sizeof event, 1, settings.log);
}

static inline uint64_t digest(enum event kind, uint32_t address)
{
    uint64_t event = (report.cycles << 2 | kind) << 32 | address;
    report.trace = digest_word(report.trace, event);
    return event;
}

static inline void trace(enum event kind, uint32_t address)
{
    uint64_t event = digest(kind, address);
    if (settings.log) {
        log_event(event);
    }
}

static void note_stack_write(uint32_t address)
{
    if (!convention.stack_grows_up) {
        if (address < monitor.stack_edge) {
            monitor.stack_edge = address;
            fast_path.size = 0;
        }
    } else if (address >= monitor.stack_edge && address < layout.free_end) {
        monitor.stack_edge = (address | 1) + 1; /* the end of its word */
        fast_path.size = 0;
    }
}

void monitor_access(uint32_t address, bool write)
{
    if (monitor.measuring) {
        trace(write ? WRITE : READ, address);
        if (write && address >= settings.stack_start) {
            note_stack_write(address);
        }
    }
}

static void keep_longest(uint64_t *longest, uint64_t since)
{
    if (report.cycles - since > *longest) {
        *longest = report.cycles - since;
    }
}

static void watch_interrupt_mask(bool masked)
{
    if (monitor.masked) {
        keep_longest(&report.masked, monitor.masked_since);
    } else {
        monitor.masked_since = report.cycles;
    }
    monitor.masked = masked;
}

static void begin_call(uint64_t now)
{
    monitor.in_call = true;
    monitor.call = monitor.last;
    report.cycles += now - monitor.call.now;
    core_preserved(monitor.at_call);
}

/* Notes and mends the callee-saved registers that a return left changed. */
static void check_preserved(void)
{
    struct preserved at_return[MAX_PRESERVED];
    int count = core_preserved(at_return);
    struct lapse lapse = {report.pc, ""};
    for (int i = 0; i < count; i++) {
        if (at_return[i].value != monitor.at_call[i].value) {
            size_t used = strlen(lapse.message);
            snprintf(lapse.message + used, sizeof lapse.message - used,
                     used ? ", nor %s" : "%s was not restored", at_return[i].name);
        }
    }
    if (!lapse.message[0]) {
        return;
    }
    core_restore(monitor.at_call);
    for (int i = 0; i < report.lapse_count; i++) {
        if (report.lapses[i].pc == lapse.pc) {
            return;
        }
    }
    if (report.lapse_count < MAX_LAPSES) {
        report.lapses[report.lapse_count++] = lapse;
    }
}

static void end_call(uint32_t sp)
{
    monitor.in_call = false;
    profile_leave(report.cycles);
    keep_longest(&report.gap, monitor.last_watched);
    watch_interrupt_mask(false);
    report.registers = digest_word(report.registers, core_context());
    if (sp != monitor.call.sp) {
        monitor_fault("abi", "the stack pointer was not restored");
    } else {
        check_preserved();
    }
}

/*
 * Simulates a handler that pushes the context. Its digest is XORed into the stack, so a later
 * handler does not erase an earlier one's: if any one interrupt would leave a secret, the stack
 * shows it.
 */
static ATTRIBUTES(noinline) void save_context(uint32_t sp)
{
    uint32_t room = convention.stack_grows_up ? layout.free_end - sp : sp - settings.stack_start;
    uint32_t size = room < convention.context_bytes ? room : convention.context_bytes;
    uint8_t *frame = core_memory(convention.stack_grows_up ? sp : sp - size);
    uint64_t context = digest_word(core_context(), report.cycles);
    for (; size >= 8; size -= 8, frame += 8) {
        uint64_t word;
        memcpy(&word, frame, 8);
        word ^= context;
        memcpy(frame, &word, 8);
    }
    for (; size; size--, context >>= 8) {
        *frame++ ^= (uint8_t)context;
    }
}

/*
 * Simulates a handler by changing every byte beyond the stack pointer that was used since the last
 * one. The change is reversible, so a secret that was left there can still be detected.
 */
static void interrupt(uint32_t sp)
{
    uint32_t start = convention.stack_grows_up ? sp : monitor.stack_edge;
    uint32_t end = convention.stack_grows_up ? monitor.stack_edge : sp;
    for (uint32_t address = start; address < end; address++) {
        *core_memory(address) += 0x6b;
    }
    if (settings.interrupts == SAVE_CONTEXT) {
        save_context(sp);
    }
    monitor.stack_edge = sp;
    monitor.interrupted = true;
}

static void report_bad_stack_pointer(uint32_t sp, bool overflow, uint32_t end)
{
    if (overflow) {
        monitor_fault("memory", "stack overflow: it needs more than the %" PRIu32 " bytes left",
                      end - settings.stack_start);
    } else {
        monitor_fault("memory", "the stack pointer, 0x%" PRIx32 ", left the stack", sp);
    }
}

static void watch_falling_stack(uint32_t sp)
{
    if (sp < settings.stack_start || sp > layout.ram.end) {
        report_bad_stack_pointer(sp, sp < settings.stack_start, layout.ram.end);
        return;
    }
    if (sp < monitor.call.sp && monitor.call.sp - sp > report.stack) {
        report.stack = monitor.call.sp - sp;
    }
    if (sp < monitor.stack_edge) {
        monitor.stack_edge = sp;
    }
}

static void watch_rising_stack(uint32_t sp)
{
    if (sp < settings.stack_start || sp > layout.free_end) {
        report_bad_stack_pointer(sp, sp > layout.free_end, layout.free_end);
        return;
    }
    if (sp > monitor.call.sp && sp - monitor.call.sp > report.stack) {
        report.stack = sp - monitor.call.sp;
    }
    if (sp > monitor.stack_edge) {
        monitor.stack_edge = sp;
    }
}

/* A run that hangs may be stopped in any function that the endless loop calls. This finds the loop.
 */
static void watch_for_loop(struct moment moment)
{
    bool outer =
        convention.stack_grows_up ? moment.sp <= monitor.outer.sp : moment.sp >= monitor.outer.sp;
    if (report.cycles > settings.cycle_limit / 2 && (outer || !monitor.outer.now)) {
        monitor.outer = moment;
    }
}

static void step_in_code(uint32_t pc, uint32_t sp, uint64_t now, bool interruptible)
{
    if (!monitor.in_call) {
        if (!monitor.started || (monitor.in_helper = monitor.in_helper || is_helper(pc))) {
            return;
        }
        begin_call(now);
    }
    monitor.measuring = true;
    if (pc < profile_current.start || pc >= profile_current.end) {
        profile_enter(pc, report.cycles);
    }
    trace(INSTRUCTION, pc);
    if (sp != monitor.last.sp) {
        watch_for_loop((struct moment){pc, sp, now});
    }
    if (convention.stack_grows_up) {
        watch_rising_stack(sp);
    } else {
        watch_falling_stack(sp);
    }
    watch_interrupt_mask(!interruptible);
    if (settings.interrupts && interruptible && !report.fault) {
        interrupt(sp);
    }
}

static void step_in_harness(uint32_t pc, uint32_t sp)
{
    monitor.started |= pc == layout.call;
    monitor.in_helper = false;
    if (!monitor.in_call) {
        if (settings.prepared && pc == settings.prepared) {
            report.preparation = report.cycles;
            report.stack = 0;
            report.masked = 0;
            profile_start(report.cycles);
        }
        return;
    }
    if (pc > monitor.call.pc && pc <= monitor.call.pc + convention.longest_call) {
        end_call(sp);
    } else if (!within(layout.support, pc, 1)) {
        monitor_fault("crash", "jumped to 0x%" PRIx32 ", in the start-up code", pc);
    }
}

static struct range overlap(struct range a, struct range b)
{
    return (struct range){a.start > b.start ? a.start : b.start, a.end < b.end ? a.end : b.end};
}

static void enable_fast_path(uint32_t pc)
{
    struct range unwatched = pc < settings.watched
                                 ? (struct range){0, settings.watched}
                                 : (struct range){settings.watched + 1, UINT32_MAX};
    struct range code = within(layout.code, pc, 1) ? layout.code : layout.ram_code;
    struct range stretch = overlap(overlap(code, profile_current), unwatched);
    bool flips = monitor.flip.bits && monitor.flip.cycles < settings.cycle_limit;
    fast_path.start = stretch.start;
    fast_path.size = stretch.end - stretch.start;
    fast_path.cycles = flips ? monitor.flip.cycles : settings.cycle_limit;
}

static ATTRIBUTES(noinline) bool full_step(uint32_t pc, uint32_t sp, uint64_t now,
                                           bool interruptible)
{
    fast_path.size = 0;
    monitor.interrupted = false;
    if (report.fault) {
        return false;
    }
    if (monitor.measuring) {
        report.cycles += now - monitor.last.now;
        monitor.measuring = false;
    }
    if (within(layout.code, pc, 1) || within(layout.ram_code, pc, 1)) {
        step_in_code(pc, sp, now, interruptible);
    } else if (within(layout.harness, pc, 1)) {
        step_in_harness(pc, sp);
    } else {
        monitor_fault("crash", "jumped to 0x%" PRIx32 ", where there is no code", pc);
    }
    if (pc == settings.watched && monitor.in_call) {
        keep_longest(&report.gap, monitor.last_watched);
        monitor.last_watched = report.cycles;
    }
    if (monitor.flip.bits && report.cycles >= monitor.flip.cycles) {
        *core_memory(monitor.flip.address) ^= monitor.flip.bits;
        monitor.flip.bits = 0;
    }
    if (report.cycles > settings.cycle_limit) {
        if (monitor.outer.now && !report.fault) {
            report.pc = monitor.outer.pc;
        }
        monitor_fault("hang", "still running after %" PRIu64 " cycles", settings.cycle_limit);
    } else if (now - report.cycles > HARNESS_LIMIT + report.cycles) {
        monitor_fault("hang", "the start-up code or the adapter does not end");
    }
    if (report.fault) {
        return false;
    }
    report.pc = pc;
    monitor.last = (struct moment){pc, sp, now};
    if (monitor.measuring && !settings.log) {
        enable_fast_path(pc);
    }
    return pc != layout.halt;
}

bool monitor_step(uint32_t pc, uint32_t sp, uint64_t now, bool interruptible)
{
    uint64_t cycles = report.cycles + (now - monitor.last.now);
    if (pc - fast_path.start >= fast_path.size || cycles >= fast_path.cycles ||
        sp != monitor.last.sp || interruptible == monitor.masked) {
        return full_step(pc, sp, now, interruptible);
    }
    /* report.masked needs no update: the step that turns interrupts on again counts the period. */
    report.cycles = cycles;
    digest(INSTRUCTION, pc);
    report.pc = monitor.last.pc = pc;
    monitor.last.now = now;
    if (settings.interrupts == SAVE_CONTEXT && interruptible) {
        save_context(sp);
    }
    return true;
}

bool monitor_measuring(void)
{
    return monitor.measuring;
}

bool monitor_interrupted(void)
{
    return monitor.interrupted;
}
