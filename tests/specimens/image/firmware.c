/* A firmware whose one function is right only if its variables are initialised. Defines add faults.
 */
#include <stdint.h>

#ifndef KEPT
#define KEPT __attribute__((used, noinline))
#endif
#ifdef IN_RAM
#define PLACED __attribute__((section(".ramfunc")))
#else
#define PLACED
#endif

#if defined(__AVR__)
#define PERIPHERAL (*(volatile uint8_t *)0x25)
#elif defined(__MSP430__)
#define PERIPHERAL (*(volatile uint8_t *)0x21)
#else
#define PERIPHERAL (*(volatile uint8_t *)0x40021000)
#endif

volatile uint8_t half = 32, zero;
volatile uint8_t table[2] = {0, 0xff};
volatile uint8_t *volatile pointer;
uint8_t buffer[64];

#ifdef FILLER
__attribute__((used, section(".text.filler"))) const uint8_t filler[FILLER] = {1};
#endif

__attribute__((used)) void set_up(void)
{
    pointer = &zero;
}

__attribute__((used)) void feed(void)
{
}

#ifdef CONSTRUCTOR
__attribute__((constructor)) static void construct(void)
{
    set_up();
}
#endif

KEPT PLACED void exchange(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t swap)
{
    volatile uint8_t hidden = (uint8_t)-swap;
    uint8_t mask = hidden;
    hidden = 0;
#if defined(BRANCH)
    if (swap) { /* branch */
        zero = 0;
    }
#elif defined(LOOKUP)
    mask = table[swap]; /* lookup */
#elif defined(TOUCH)
    PERIPHERAL = 1; /* touch */
#elif defined(CONSTRUCTOR)
    mask ^= *pointer; /* pointer */
#elif defined(DEEP)
    volatile uint8_t deep[3000];
    deep[zero] = 0;
#elif defined(HANG)
    while (!zero) {
    }
#endif
    for (uint8_t i = zero; i < half; i++) {
        uint8_t difference = mask & (a[i] ^ b[i]);
        uint8_t first = a[i] ^ difference, second = b[i] ^ difference;
        out[i] = first;
        out[32 + i] = second;
    }
#if defined(WRONG)
    out[7] ^= 1;
#elif defined(OVERRUN)
    out[64] = 0;        /* overrun */
#elif defined(UNINITIALISED)
    volatile uint8_t unset[4];
    out[0] ^= unset[zero];
#elif defined(LEFTOVER)
    hidden = a[0];
#elif defined(CLOBBER) && defined(__AVR__)
    __asm__ volatile("inc r2");
#elif defined(CLOBBER) && defined(__arm__)
    __asm__ volatile("mov r9, sp");
#elif defined(CLOBBER) && defined(__MSP430__)
    __asm__ volatile("inc r4");
#elif defined(CLOBBER)
    __asm__ volatile("addi s11, s11, 1");
#elif defined(BELOW_STACK)
    /* A handler's frame would go there. */
    volatile uint8_t *below = &hidden - half - 8;
    *below = 1;
    out[0] ^= *below ^ 1;
#endif
}

int main(void)
{
    PERIPHERAL = 0;
    for (;;) {
        exchange(buffer, buffer, buffer + 32, PERIPHERAL);
#ifdef TWICE
        exchange(buffer, buffer, buffer + 32, zero);
#endif
        PERIPHERAL = buffer[zero];
    }
}
