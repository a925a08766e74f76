/*
 * Comes before a user's adapter. A function in their headers is code under test, and must stay
 * out of the harness even if it asks to be inlined.
 */
#include "saltpan_harness.h"

#define always_inline __noinline__
#define __always_inline__ __noinline__
