#include "equality.h"

/* Enough for a comparison of 64 bits on the AVR. */
#define MOST_TESTED 16

static struct tested {
    value *reg;
    uint64_t bits;
} tested[MOST_TESTED];
static unsigned count;

static bool follows_a_test(void)
{
    return machine.tested_at == machine.remaining + 1;
}

void equality_begin(void)
{
    count = 0;
    machine.tested_at = machine.remaining;
}

void equality_add(value *reg, uint64_t bits)
{
    if (count < MOST_TESTED) {
        tested[count++] = (struct tested){reg, bits};
    }
}

void equality_compare(value *one, value *other, uint64_t bits)
{
    if (!(other->marks & bits)) {
        equality_add(one, bits);
    } else if (!(one->marks & bits)) {
        equality_add(other, bits);
    }
}

bool equality_keep(const value *written)
{
    if (!follows_a_test()) {
        return false;
    }
    for (unsigned i = 0; i < count; i++) {
        if (tested[i].reg == written) {
            tested[i].bits = 0;
        }
    }
    machine.tested_at = machine.remaining;
    return true;
}

void equality_branch(value zero)
{
    if (follows_a_test() && zero.bits && sites_accepted(machine.pc)) {
        for (unsigned i = 0; i < count; i++) {
            tested[i].reg->marks &= ~tested[i].bits;
        }
    }
}
