/* One of two files that have no secret branch until a compiler sees them together. */
#include "swap.h"

unsigned is_set(uint8_t byte)
{
#ifdef __AVR__ /* which compares only by branching */
    return byte & 1;
#else
    return byte != 0;
#endif
}
