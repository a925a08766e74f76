/* One of two files that have no secret branch until a compiler sees them together. */
#include "swap.h"

unsigned is_set(uint8_t byte)
{
    return byte != 0;
}
