#ifndef SALTPAN_RUNTIME_INTTYPES_H
#define SALTPAN_RUNTIME_INTTYPES_H

#include <stdint.h>

/* GCC makes int32_t a long on all these chips, and clang only where an int is too short. */
#if defined(__clang__) && __SIZEOF_INT__ == 4
#define __PRI32 ""
#else
#define __PRI32 "l"
#endif

#define PRId8 "d"
#define PRIi8 "i"
#define PRIu8 "u"
#define PRIx8 "x"
#define PRIX8 "X"
#define PRId16 "d"
#define PRIi16 "i"
#define PRIu16 "u"
#define PRIx16 "x"
#define PRIX16 "X"
#define PRId32 __PRI32 "d"
#define PRIi32 __PRI32 "i"
#define PRIu32 __PRI32 "u"
#define PRIx32 __PRI32 "x"
#define PRIX32 __PRI32 "X"
#define PRId64                                                                                     \
    "ll"                                                                                           \
    "d"
#define PRIi64                                                                                     \
    "ll"                                                                                           \
    "i"
#define PRIu64                                                                                     \
    "ll"                                                                                           \
    "u"
#define PRIx64                                                                                     \
    "ll"                                                                                           \
    "x"
#define PRIX64                                                                                     \
    "ll"                                                                                           \
    "X"

#endif
