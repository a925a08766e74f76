/*
 * under_valgrind LIBRARY FUNCTION: calls the function on each mailbox from standard input, and
 * writes it back. engines/valgrind.py is the other end.
 *
 * Before each mailbox come three numbers: its size, its count of buffers, and a mask of the buffers
 * to mark as secret. Memcheck takes a secret for uninitialised, and so reports each branch and
 * address that depends on one.
 */
#define _POSIX_C_SOURCE 200809L

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <valgrind/callgrind.h>
#include <valgrind/memcheck.h>

#include "saltpan_harness.h"

struct request {
    uint32_t size, buffers, secret;
};

static void mark(uint8_t *mailbox, struct request request)
{
    size_t header = HARNESS_LIST + 8 * (size_t)request.buffers;
    VALGRIND_MAKE_MEM_NOACCESS(mailbox + header, request.size - header);
    for (int i = 0; i < (int)request.buffers; i++) {
        uint8_t *buffer = harness_buffer(mailbox, i);
        if (request.secret >> i & 1) {
            VALGRIND_MAKE_MEM_UNDEFINED(buffer, harness_length(mailbox, i));
        } else {
            VALGRIND_MAKE_MEM_DEFINED(buffer, harness_length(mailbox, i));
        }
    }
}

int main(int argc, char **argv)
{
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    void (*call)(uint8_t *) = library ? (void (*)(uint8_t *))dlsym(library, argv[2]) : NULL;
    /* Whatever the library prints must not pass for a reply. */
    FILE *replies = fdopen(dup(STDOUT_FILENO), "wb");
    if (!call || !replies || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        fprintf(stderr, "cannot load the library: %s\n", dlerror());
        return 2;
    }
    struct request request;
    while (fread(&request, sizeof request, 1, stdin) == 1) {
        uint8_t *mailbox = malloc(request.size);
        if (!mailbox || fread(mailbox, request.size, 1, stdin) != 1) {
            return 2;
        }
        mark(mailbox, request);
        if (request.secret) {
            VALGRIND_PRINTF("secret\n");
        }
        CALLGRIND_TOGGLE_COLLECT;
        call(mailbox);
        CALLGRIND_TOGGLE_COLLECT;
        CALLGRIND_DUMP_STATS;
        VALGRIND_MAKE_MEM_DEFINED(mailbox, request.size);
        fwrite(mailbox, request.size, 1, replies);
        free(mailbox);
    }
    return fclose(replies) != 0;
}
