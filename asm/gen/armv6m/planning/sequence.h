/* A plan as the annealer holds it, and what its loads and stores save by merging. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* As Bank and Tie in graph.py, and Kind in plan.py. */
enum { LOW, HIGH, STACK, FLAG, BANKS };
enum { UNTIED, FIRST, EITHER };
enum { OPERATION, TO_HIGH, FROM_HIGH, TO_STACK, FROM_STACK, CONSTANT };
enum { NO_MEMORY, LDM, STM, PUSH, POP };
enum { MAX_NODES = 8192, MAX_VALUES = 8192, READS = 3, WRITES = 4, LOW_REGISTERS = 8 };

/* A variable is a value in one bank. */
#define VARIABLE(value, bank) ((value)*BANKS + (bank))
#define VALUE(variable) ((variable) / BANKS)
#define BANK(variable) ((variable) % BANKS)

/* An entry of the plan. Node 0 writes the arguments. annealer.py has the same layout. */
typedef struct {
    uint16_t number, reads[READS], writes[WRITES];
    uint8_t kind, form, memory, tie, read_count, write_count;
    /* Masks of the reads that are a variable's last, and of the writes that nothing reads. */
    uint8_t last, dead;
    /* Whether a tied source must be copied; the cycles beyond the operation's own; and how many
     * registers are lacking. */
    uint8_t copies, cycles, excess;
    /* How many variables of each bank are live afterwards. */
    uint8_t live[BANKS];
    uint8_t read_registers[READS], write_registers[WRITES];
} Node;

typedef struct {
    const Node *nodes;
    int count;
} Span;

static Node sequence[MAX_NODES];
static int length, stack_limit;
static uint64_t random_state;

static uint32_t random_bits(void)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(random_state >> 32);
}

static int below(int bound)
{
    return (int)((uint64_t)random_bits() * (uint32_t)bound >> 32);
}

/* Returns the greatest loss that the next move may make. */
static float tolerance(float temperature)
{
    return -temperature * logf(((float)random_bits() + 1) / 4294967296.0f);
}

/* A node that moves a word, and whether it comes straight after another of its sort. */
typedef struct {
    const Node *node;
    int follows;
} Word;

static int data_register(const Node *node)
{
    if (node->memory == LDM || node->memory == POP) {
        return node->write_registers[node->write_count - 1];
    }
    return node->read_registers[node->read_count - 1];
}

/* Whether `word` can share an instruction with the one before it. */
static int merges(const Word *word, int coloured)
{
    const Node *node = word->node, *before = word[-1].node;
    if (!word->follows) {
        return 0;
    }
    if (node->memory <= STM && (node->reads[0] != before->writes[0] || node->copies)) {
        return 0;
    }
    int rise = data_register(node) - data_register(before);
    return !coloured || (node->memory == PUSH ? rise < 0 : rise > 0);
}

/*
 * Returns the cycles saved, compared with two for each word, less a fine for a stack that is too
 * deep. Until the plan is `coloured`, it assumes that the registers will be in the right order.
 */
static int stack_savings(const Span *spans, int span_count, int coloured)
{
    static Word words[MAX_NODES];
    static int slot[MAX_VALUES];
    static uint8_t used[MAX_NODES];
    int count = 0, previous = NO_MEMORY, saved = 0, depth = 0, deepest = 0;
    for (const Span *span = spans; span < spans + span_count; span++) {
        for (const Node *node = span->nodes; node < span->nodes + span->count; node++) {
            if (node->memory) {
                words[count++] = (Word){node, node->memory == previous};
            }
            previous = node->memory;
        }
    }
    for (int i = 0, run; i < count; i += run) {
        const Word *word = words + i;
        int memory = word->node->memory, top = slot[word->node->number];
        for (run = 1; i + run < count && merges(word + run, coloured); run++) {
            if (memory == POP && slot[word[run].node->number] != top - run) {
                break;
            }
        }
        if (memory != POP) {
            saved += run - 1;
            uint8_t *hole = memory == PUSH && run == 1 ? memchr(used, 0, (size_t)depth) : NULL;
            for (int k = 0; memory == PUSH && k < run; k++) {
                used[slot[word[k].node->number] = hole ? (int)(hole - used) : depth++] = 1;
            }
            deepest = depth > deepest ? depth : deepest;
            continue;
        }
        int last = 0, above = depth - 1 - top;
        while (last < run && word[last].node->last) {
            last++;
        }
        if (last > (above > 0) && !memchr(used + top + 1, 1, (size_t)above)) {
            run = last;
            saved += run - 1 - (above > 0);
            depth = top + 1 - run;
            continue;
        }
        saved += run > 2 ? run - 2 : 0;
        run = run > 2 ? run : 1;
        for (int k = 0; k < run; k++) {
            used[top - k] = !word[k].node->last;
        }
    }
    return saved - (depth > 0) - (deepest > stack_limit ? 2 * (deepest - stack_limit) : 0);
}

static int savings(int coloured)
{
    return stack_savings(&(Span){sequence, length}, 1, coloured);
}
