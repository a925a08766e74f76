/* The whole library as one translation unit. Its assembly twin is saltpan.S. */
#include "constant_time.c"
#include "integer.c"
#include "fe25519.c"
#include "x25519.c"
