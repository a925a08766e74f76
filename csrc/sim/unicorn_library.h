/*
 * Unicorn's functions, from the library in its Python package. That is loaded by its path, since
 * each system has its own way to tell a program where a library is, and Windows has no run path.
 */
#ifndef SALTPAN_UNICORN_LIBRARY_H
#define SALTPAN_UNICORN_LIBRARY_H

#include <unicorn/unicorn.h>

/* clang-format off */
#define UNICORN_FUNCTIONS(X) \
    X(context_alloc) X(context_restore) X(context_save) X(ctl) X(emu_start) X(emu_stop) \
    X(hook_add) X(mem_map_ptr) X(open) X(reg_read) X(reg_write) X(strerror)
/* clang-format on */

#define UNICORN_POINTER(name) __typeof__(uc_##name) *name;
extern struct unicorn {
    UNICORN_FUNCTIONS(UNICORN_POINTER)
} unicorn;

/* For the uc_ctl_* macros. */
#define uc_ctl unicorn.ctl

/* Fills in `unicorn`, or exits with a message. */
void unicorn_load(void);

#endif
