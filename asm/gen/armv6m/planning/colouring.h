/* Gives the variables their registers, in an order that lets ldm, stm, push and pop merge. */
#include "sequence.h"

/* For each node, the low registers that its results cannot have. */
static int taken[MAX_NODES];

/* With no excess, the first free register always does. */
static void colour_greedily(void)
{
    static uint8_t register_of[MAX_VALUES * BANKS];
    int busy = 0;
    for (int i = 0; i < length; i++) {
        Node *node = sequence + i;
        int freed = 0;
        for (int k = 0; k < node->read_count; k++) {
            node->read_registers[k] = register_of[node->reads[k]];
            if (BANK(node->reads[k]) <= HIGH && node->last >> k & 1) {
                freed |= 1 << node->read_registers[k];
            }
        }
        int closed = taken[i] = node->copies ? busy : busy & ~freed;
        busy &= ~freed;
        for (int k = 0; k < node->write_count; k++) {
            int bank = BANK(node->writes[k]), chosen = bank == HIGH ? LOW_REGISTERS : 0;
            if (bank > HIGH) {
                node->write_registers[k] = register_of[node->writes[k]] = UINT8_MAX;
                continue;
            }
            while (closed >> chosen & 1) {
                chosen++;
            }
            if (k == 0 && node->tie && !node->copies) {
                chosen = node->read_registers[node->last & 1 ? 0 : 1];
            }
            node->write_registers[k] = register_of[node->writes[k]] = (uint8_t)chosen;
            closed |= 1 << chosen;
            busy |= node->dead >> k & 1 ? 0 : 1 << chosen;
        }
    }
}

/* Whether two registers can exchange roles between the reads and the writes of node i. */
static int can_part(int i, int pair)
{
    const Node *node = sequence + i;
    if (i == 0) {
        return !(pair & ((1 << node->write_count) - 1));
    }
    if (taken[i] & pair) {
        return 0;
    }
    if (!node->tie || node->copies || !(pair >> node->write_registers[0] & 1)) {
        return 1;
    }
    return node->tie == EITHER &&
           pair == (1 << node->read_registers[0] | 1 << node->read_registers[1]);
}

static void exchange_in(uint8_t *registers, int count, int a, int b)
{
    for (int k = 0; k < count; k++) {
        registers[k] = (uint8_t)(registers[k] == a ? b : registers[k] == b ? a : registers[k]);
    }
}

/* Exchanges two registers from the writes of node `start` to the reads of node `end`. */
static void exchange(int start, int end, int a, int b)
{
    for (int i = start; i < end; i++) {
        exchange_in(sequence[i].write_registers, sequence[i].write_count, a, b);
        if (i + 1 < length) {
            exchange_in(sequence[i + 1].read_registers, sequence[i + 1].read_count, a, b);
        }
        if (i > start && (taken[i] >> a ^ taken[i] >> b) & 1) {
            taken[i] ^= 1 << a | 1 << b;
        }
    }
}

/* Returns the savings, which are at best those that the uncoloured plan hoped for. */
static int colour(long trials)
{
    colour_greedily();
    int hoped = savings(0), now = savings(1);
    for (long trial = 0; trial < trials && now < hoped; trial++) {
        int start = below(length), a = below(LOW_REGISTERS), b = below(LOW_REGISTERS);
        for (int again = below(12); again && !sequence[start].memory; again--) {
            start = below(length);
        }
        int end = start + 1, pair = 1 << a | 1 << b, memory = 0;
        while (start >= 0 && !can_part(start, pair)) {
            start--;
        }
        if (a == b || start < 0) {
            continue;
        }
        while (end < length && !can_part(end, pair)) {
            end++;
        }
        for (int i = start; i <= end && i < length; i++) {
            memory |= sequence[i].memory;
        }
        exchange(start, end, a, b);
        int then = memory ? savings(1) : now;
        if ((float)(now - then) <= tolerance(0.3f - 0.25f * (float)trial / (float)trials)) {
            now = then;
        } else {
            exchange(start, end, a, b);
        }
    }
    return now;
}
