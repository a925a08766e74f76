/*
 * The tracker's main loop; engines/tracker.py is the other end.
 *
 * Arguments: the model; then in hex, the start and size of flash, of RAM and of the code in RAM,
 * the entry and the halt. The input starts with all of flash and then that code. Commands follow,
 * one to a line, with numbers in hex:
 *   force KEY CHOICE ONCE
 *                      see sites_force; no reply
 *   accept KEY         see sites_accept; no reply
 *   reserves ADDRESS   see machine_reserves; no reply
 *   run SETTINGS...    the numbers of `struct run_settings` in order, and after the line, all of
 *                      RAM, of its marks and of its rights. Replies with "INSTRUCTIONS PC REASON",
 *                      where the reason is empty at the halt; sites_report; RAM; and its marks.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include "machine.h"

static void give_up(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    exit(2);
}

static void receive(uint8_t *memory, uint32_t size)
{
    if (fread(memory, 1, size, stdin) != size) {
        give_up("the input ended early");
    }
}

static void run(struct run_settings settings)
{
    receive(machine.ram, machine.ram_size);
    receive(machine.marks, machine.ram_size);
    receive(machine.rights, machine.ram_size);
    const char *reason = machine_run(settings);
    printf("%" PRIx64 " %" PRIx32 " %s\n", settings.limit - machine.remaining, machine.pc,
           reason ? reason : "");
    sites_report(stdout);
    fwrite(machine.ram, 1, machine.ram_size, stdout);
    fwrite(machine.marks, 1, machine.ram_size, stdout);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    uint32_t *const fields[] = {
        &machine.flash_start,    &machine.flash_size,    &machine.ram_start, &machine.ram_size,
        &machine.ram_code_start, &machine.ram_code_size, &machine.entry,     &machine.halt};
    const int count = sizeof fields / sizeof fields[0];
    if (argc != count + 2) {
        give_up("wrong number of arguments");
    }
    for (int i = 0; i < count; i++) {
        *fields[i] = (uint32_t)strtoul(argv[i + 2], NULL, 16);
    }
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    if (!machine_open() || !interpreter_open(argv[1])) {
        give_up("the tracker has no such part, or not the memory for it");
    }
    receive(machine.flash, machine_code_size());

    char line[80];
    while (fgets(line, sizeof line, stdin)) {
        uint64_t key;
        uint32_t choice, once, address;
        struct run_settings next;
        if (sscanf(line, "force %" SCNx64 " %" SCNx32 " %" SCNx32, &key, &choice, &once) == 3) {
            sites_force(key, choice, once != 0);
        } else if (sscanf(line, "accept %" SCNx64, &key) == 1) {
            sites_accept(key);
        } else if (sscanf(line, "reserves %" SCNx32, &address) == 1 && machine_has_code(address)) {
            machine.reserves[machine_offset(address) / 2] = true;
        } else if (sscanf(line, "run %" SCNx64 " %" SCNx32 " %" SCNx32 " %" SCNx32 " %" SCNx32,
                          &next.limit, &next.uninitialised, &next.cancel, &next.junk,
                          &next.repeated) == 5) {
            run(next);
        } else {
            give_up("unknown command");
        }
    }
    return 0;
}
