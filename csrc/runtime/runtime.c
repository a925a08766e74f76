/*
 * What C and C++ code expects of a C library and of its compiler, as one translation unit.
 * Every function is weak and has its own section: it is linked only if it is needed, and only if
 * the code under test has none of that name.
 */
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define WEAK __attribute__((weak))

#include "stop.c"
#include "cxx.c"
#include "overflow.c"

/* AVR has avr-libc. */
#if !defined(__AVR__)
#include "string.c"
#include "stdlib.c"
#endif

#if defined(__arm__)
#include "aeabi.c"
#endif

/* Where there is a libgcc it is used, since users ship it, with any timing leaks. */
#if defined(__clang__) && !defined(__AVR__)
#include "arithmetic.c"
#if defined(__arm__)
#include "aeabi_arithmetic.c"
#endif
#endif
