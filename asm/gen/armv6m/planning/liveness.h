/*
 * Costs a change to the sequence. Liveness is worked out backwards from the end of the change, only
 * as far as it differs from before. Moves whose results nothing reads are dropped on the way.
 */
#include "sequence.h"

enum { VARIABLES = MAX_VALUES * BANKS };

static int capacity[BANKS] = {LOW_REGISTERS, 0, 255, 1};
/* The totals of the sequence, and how many of its nodes read each variable. */
static int cycles, excess, saved;
static int readers[VARIABLES];

/* What a scan knows is marked with its number. */
static uint32_t scan, known[VARIABLES], defined[MAX_VALUES];
static uint8_t was_live[VARIABLES], is_live[VARIABLES];
static int differences, live[BANKS], added_cycles, added_excess, moves_memory;

static void learn(int variable, int state)
{
    if (known[variable] != scan) {
        known[variable] = scan;
        was_live[variable] = is_live[variable] = (uint8_t)state;
    }
}

static void set(uint8_t *states, int variable, int state)
{
    differences -= was_live[variable] != is_live[variable];
    states[variable] = (uint8_t)state;
    differences += was_live[variable] != is_live[variable];
}

/* Takes a node of the old sequence out of the totals. */
static void retire(const Node *node)
{
    for (int k = 0; k < node->write_count; k++) {
        learn(node->writes[k], !(node->dead >> k & 1));
        set(was_live, node->writes[k], 0);
    }
    for (int k = 0; k < node->read_count; k++) {
        learn(node->reads[k], !(node->last >> k & 1));
        set(was_live, node->reads[k], 1);
    }
    added_cycles -= node->cycles;
    added_excess -= node->excess;
}

static int among(const uint16_t *variables, int count, int variable)
{
    for (int k = 0; k < count; k++) {
        if (variables[k] == variable) {
            return 1;
        }
    }
    return 0;
}

/* A variable that no retired node mentions is live if a node from `end` on reads it first. */
static int live_now(int variable, int end)
{
    if (known[variable] != scan) {
        const Node *node = sequence + (readers[variable] ? end : length);
        while (node < sequence + length && !among(node->reads, node->read_count, variable) &&
               !among(node->writes, node->write_count, variable)) {
            node++;
        }
        learn(variable, node < sequence + length && among(node->reads, node->read_count, variable));
    }
    return is_live[variable];
}

enum { INVALID, DROPPED, ADMITTED };

/* Puts a node in front of those that were admitted before, and adds it to the totals. */
static int admit(Node *node, int end)
{
    if (node->kind != OPERATION && !live_now(node->writes[0], end)) {
        moves_memory |= node->memory;
        return DROPPED;
    }
    int needed[BANKS], written[BANKS] = {0}, last = 0;
    for (int bank = 0; bank < BANKS; bank++) {
        node->live[bank] = (uint8_t)(needed[bank] = live[bank]);
    }
    node->dead = 0;
    for (int k = 0; k < node->write_count; k++) {
        int variable = node->writes[k], bank = BANK(variable);
        written[bank] = 1;
        if (live_now(variable, end)) {
            live[bank]--;
            set(is_live, variable, 0);
        } else {
            needed[bank]++;
            node->dead |= (uint8_t)(1 << k);
        }
        if (node->kind == OPERATION) {
            defined[VALUE(variable)] = scan;
            for (int other = variable + 1; bank == LOW && other <= variable + STACK; other++) {
                if (known[other] == scan && is_live[other]) {
                    return INVALID;
                }
            }
        }
    }
    for (int k = 0; k < node->read_count; k++) {
        int variable = node->reads[k];
        if (defined[VALUE(variable)] == scan) {
            return INVALID;
        }
        if (!live_now(variable, end)) {
            last |= 1 << k;
            live[BANK(variable)]++;
            set(is_live, variable, 1);
        }
    }
    if (needed[FLAG] > 1 || live[FLAG] > 1) {
        return INVALID;
    }
    moves_memory |= node->memory && last != node->last;
    node->last = (uint8_t)last;
    node->copies = node->tie && !(last & (node->tie == EITHER ? 3 : 1));
    if (node->copies && live[LOW] >= needed[LOW]) {
        needed[LOW] = live[LOW] + 1;
    }
    node->excess = 0;
    for (int bank = LOW; bank <= HIGH; bank++) {
        if (written[bank] && needed[bank] > capacity[bank]) {
            node->excess += (uint8_t)(needed[bank] - capacity[bank]);
        }
    }
    node->cycles = node->kind == OPERATION ? node->copies : node->memory ? 2 : 1;
    added_cycles += node->cycles;
    added_excess += node->excess;
    return ADMITTED;
}

static void count_readers(const Node *nodes, int count, int sign)
{
    for (const Node *node = nodes; node < nodes + count; node++) {
        for (int k = 0; k < node->read_count; k++) {
            readers[node->reads[k]] += sign;
        }
    }
}

/*
 * Replaces the nodes from `start` up to `end` with `nodes`, unless that is invalid or loses more
 * than `limit`. Each lacking register counts as `fine` cycles.
 */
static void try_replacing(int start, int end, const Node *nodes, int count, float limit, float fine)
{
    /* What merging, and nodes not yet scanned, can be hoped to gain. */
    enum { MERGING = 2, UNSCANNED = 8 };
    static Node buffer[MAX_NODES];
    Node *stop = buffer + MAX_NODES, *first = stop;
    scan++;
    differences = added_cycles = added_excess = moves_memory = 0;
    for (int bank = 0; bank < BANKS; bank++) {
        live[bank] = end < length ? sequence[end - 1].live[bank] : 0;
    }
    for (int i = end; i-- > start;) {
        retire(sequence + i);
        moves_memory |= sequence[i].memory;
    }
    moves_memory |= start && end < length && sequence[start - 1].memory && sequence[end].memory;
    while (count || differences) {
        if (count) {
            first[-1] = nodes[--count];
            moves_memory |= first[-1].memory;
        } else if (!start || (float)added_cycles + fine * (float)added_excess > limit + UNSCANNED) {
            return;
        } else {
            retire(sequence + --start);
            first[-1] = sequence[start];
        }
        int outcome = admit(first - 1, end);
        if (outcome == INVALID) {
            return;
        }
        first -= outcome == ADMITTED;
        moves_memory |= outcome == DROPPED && start && sequence[start - 1].memory;
    }
    float loss = (float)added_cycles + fine * (float)added_excess;
    int now_saved = saved, size = (int)(stop - first);
    if (moves_memory && loss <= limit + MERGING) {
        Span spans[] = {{sequence, start}, {first, size}, {sequence + end, length - end}};
        now_saved = stack_savings(spans, 3, 0);
    }
    if (loss + (float)(saved - now_saved) > limit ||
        length + size - (end - start) > MAX_NODES / 2) {
        return;
    }
    count_readers(sequence + start, end - start, -1);
    count_readers(first, size, 1);
    if (start + size != end) {
        memmove(sequence + start + size, sequence + end, (size_t)(length - end) * sizeof(Node));
    }
    memcpy(sequence + start, first, (size_t)size * sizeof(Node));
    length += size - (end - start);
    cycles += added_cycles;
    excess += added_excess;
    saved = now_saved;
}
