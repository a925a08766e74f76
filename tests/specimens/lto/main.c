/* The rest of a firmware. It is linked, and never runs. */
#include "swap.h"

uint8_t buffer[64];
volatile uint8_t port;

int main(void)
{
    for (;;) {
        swap_if(buffer, buffer, buffer + 32, port);
        port = buffer[port & 63];
    }
}
