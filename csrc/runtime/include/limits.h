/* The compiler's limits.h has all there is, but may look for a C library's after it. */
