/*
 * The main loop of a native engine; engines/native.py is the other end.
 *
 * Arguments: the model, then the numbers of `struct layout` in order, in hex.
 * Commands come one to a line, with numbers in hex:
 *   write ADDRESS LENGTH   then that many raw bytes; no reply
 *   read ADDRESS LENGTH    replies with that many raw bytes
 *   helper ADDRESS         see monitor_add_helper; no reply
 *   record                 turns carry coverage on; no reply
 *   settle SITE VALUE      see carries_settle; no reply
 *   carries                replies with carries_report, for the last run
 *   function ADDRESS       see profile_add_function; no reply
 *   profile                replies with profile_report, for the last run
 *   flip CYCLES ADDRESS BITS   see monitor_plan_flip; no reply
 *   run SETTINGS...        the numbers of `struct settings` in order; replies
 *                          "done CYCLES STACK GAP MASKED TRACE REGISTERS", or for a fault
 *                          "KIND PC MESSAGE"; and before that, "lapse PC MESSAGE" for each lapse
 *   log SETTINGS...        replies with the trace of that run, and exits
 */
#define _POSIX_C_SOURCE 200809L

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#else
#include <unistd.h>
#endif

#include "carries.h"
#include "monitor.h"
#include "profile.h"

struct layout layout;

static void give_up(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    exit(2);
}

static uint8_t *memory(uint32_t address, uint32_t length)
{
    if (!within(layout.flash, address, length) && !within(layout.ram, address, length)) {
        give_up("the range is outside the part's memory");
    }
    return core_memory(address);
}

static void run(FILE *replies, struct settings settings)
{
    monitor_start(settings);
    carries_start();
    core_run();
    if (settings.log) {
        exit(0);
    }
    if (report.pc != layout.halt) {
        monitor_fault("crash", "the simulator stopped");
    }
    for (int i = 0; i < report.lapse_count; i++) {
        fprintf(replies, "lapse %" PRIx32 " %s\n", report.lapses[i].pc, report.lapses[i].message);
    }
    if (report.fault) {
        fprintf(replies, "%s %" PRIx32 " %s\n", report.fault, report.pc, report.message);
    } else {
        fprintf(replies,
                "done %" PRIx64 " %" PRIx32 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 "\n",
                report.cycles - report.preparation, report.stack, report.gap, report.masked,
                report.trace, report.registers);
    }
}

int main(int argc, char **argv)
{
    uint32_t *const fields[] = {
        &layout.flash.start,   &layout.flash.end,   &layout.ram.start,      &layout.ram.end,
        &layout.harness.start, &layout.harness.end, &layout.support.start,  &layout.support.end,
        &layout.code.start,    &layout.code.end,    &layout.ram_code.start, &layout.ram_code.end,
        &layout.reset,         &layout.call,        &layout.halt,           &layout.free_end,
    };
    const int count = sizeof fields / sizeof fields[0];
    if (argc != count + 2) {
        give_up("wrong number of arguments");
    }
    for (int i = 0; i < count; i++) {
        *fields[i] = (uint32_t)strtoul(argv[i + 2], NULL, 16);
    }

#ifdef _WIN32
    _setmode(fileno(stdin), _O_BINARY);
    _setmode(fileno(stdout), _O_BINARY);
#endif
    /* Simulator libraries print to standard output, so replies take a descriptor of their own. */
    FILE *replies = fdopen(dup(fileno(stdout)), "wb");
    if (!replies || dup2(fileno(stderr), fileno(stdout)) < 0) {
        give_up("cannot set up standard output");
    }
    if (!core_open(argv[1])) {
        give_up("the simulator has no such part");
    }

    char line[80], verb[8];
    while (fgets(line, sizeof line, stdin)) {
        uint32_t address, length, value;
        uint64_t cycles;
        struct settings next;
        if (sscanf(line, "write %" SCNx32 " %" SCNx32, &address, &length) == 2) {
            if (fread(memory(address, length), 1, length, stdin) != length) {
                give_up("the input ended early");
            }
            if (within(layout.flash, address, length)) {
                core_code_changed((struct range){address, address + length});
            }
        } else if (sscanf(line, "read %" SCNx32 " %" SCNx32, &address, &length) == 2) {
            fwrite(memory(address, length), 1, length, replies);
        } else if (sscanf(line, "helper %" SCNx32, &address) == 1) {
            monitor_add_helper(address);
        } else if (!strcmp(line, "record\n")) {
            if (!carries_open()) {
                give_up("out of memory");
            }
        } else if (sscanf(line, "settle %" SCNx32 " %" SCNx32, &address, &value) == 2) {
            carries_settle(address, value);
        } else if (!strcmp(line, "carries\n")) {
            carries_report(replies);
        } else if (sscanf(line, "function %" SCNx32, &address) == 1) {
            if (!profile_add_function(address)) {
                give_up("out of memory");
            }
        } else if (!strcmp(line, "profile\n")) {
            profile_report(replies);
        } else if (sscanf(line, "flip %" SCNx64 " %" SCNx32 " %" SCNx32, &cycles, &address,
                          &value) == 3) {
            memory(address, 1);
            monitor_plan_flip(cycles, address, (uint8_t)value);
        } else if (sscanf(line, "%7s %" SCNx64 " %" SCNx32 " %" SCNx32 " %" SCNx32 " %" SCNx32,
                          verb, &next.cycle_limit, &next.stack_start, &next.interrupts,
                          &next.watched, &next.prepared) == 6) {
            next.log = strcmp(verb, "log") ? NULL : replies;
            run(replies, next);
        } else {
            give_up("unknown command");
        }
        fflush(replies);
    }
    return 0;
}
