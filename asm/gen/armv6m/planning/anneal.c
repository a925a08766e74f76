/*
 * Simulated annealing of a plan: the order of its operations, and its moves between low registers,
 * high registers and the stack. On the way, a plan may use more registers than there are, at a
 * fine.
 */
#include "colouring.h"
#include "liveness.h"

enum { FORMS = 4, MAX_EDITS = 64 };

/* FORMS for each operation, of which the unused have no writes. */
static const Node *forms;
static const uint8_t *is_constant;
static Node changed[MAX_NODES];

static Node move(int kind, int value)
{
    static const uint8_t from[] = {[TO_HIGH] = LOW, HIGH, LOW, STACK, LOW};
    static const uint8_t to[] = {[TO_HIGH] = HIGH, LOW, STACK, LOW, LOW};
    return (Node){
        .kind = (uint8_t)kind,
        .number = (uint16_t)value,
        .reads = {(uint16_t)VARIABLE(value, from[kind])},
        .writes = {(uint16_t)VARIABLE(value, to[kind])},
        .read_count = kind != CONSTANT,
        .write_count = 1,
        .memory = kind == TO_STACK     ? PUSH
                  : kind == FROM_STACK ? POP
                                       : NO_MEMORY,
    };
}

/* Carries a few nodes past their neighbours, with those of the neighbours that depend on them. */
static void try_shifting(float limit, float fine)
{
    static uint32_t marked[VARIABLES], mark;
    static const int reaches[] = {1, 2, 4, 4, 8, 12, 24, 64};
    int step = below(2) ? 1 : -1, first = 1 + below(length - 1),
        seeds = below(2) ? 1 : 1 + below(4);
    int last = first + step * (seeds + below(reaches[below(8)]));
    last = last < 1 ? 1 : last >= length ? length - 1 : last;
    int size = abs(last - first) + 1, stay = 0, carried = 0, order[128], with_moves = below(4);
    mark++;
    for (int k = 0; k < size; k++) {
        const Node *node = sequence + first + step * k;
        const uint16_t *near = step > 0 ? node->reads : node->writes;
        const uint16_t *far = step > 0 ? node->writes : node->reads;
        int joins = k < seeds;
        for (int j = step > 0 ? node->read_count : node->write_count; j--;) {
            joins |= marked[near[j]] == mark && (with_moves || node->kind == OPERATION);
        }
        if (!joins) {
            changed[step > 0 ? stay : size - 1 - stay] = *node;
            stay++;
            continue;
        }
        order[carried++] = first + step * k;
        for (int j = step > 0 ? node->write_count : node->read_count; j--;) {
            marked[far[j]] = mark;
        }
    }
    for (int k = 0; k < carried; k++) {
        changed[step > 0 ? stay + k : size - 1 - stay - k] = sequence[order[k]];
    }
    int start = step > 0 ? first : last;
    if (stay) {
        try_replacing(start, start + size, changed, size, limit, fine);
    }
}

/* An edit puts a node in before an index, takes out the node at that index, or does both. */
static struct Edit {
    int index, removes, inserts;
    Node node;
} edits[MAX_EDITS];
static int edit_count;

static void edit(int index, int removes, const Node *node)
{
    if (edit_count == MAX_EDITS || index < 1 || index >= length) {
        return;
    }
    int at = edit_count++;
    for (; at && edits[at - 1].index > index; at--) {
        edits[at] = edits[at - 1];
    }
    edits[at] = (struct Edit){index, removes, node != NULL, node ? *node : (Node){0}};
}

static void insert(int index, int kind, int value)
{
    Node node = move(kind, value);
    edit(index, 0, &node);
}

/* Saves a value next to its last mention before node i. */
static void save_before(int i, int kind, int value)
{
    int low = VARIABLE(value, LOW);
    while (i-- > 0) {
        const Node *node = sequence + i;
        if (among(node->writes, node->write_count, low)) {
            insert(i + 1, kind, value);
            return;
        }
        if (among(node->reads, node->read_count, low)) {
            insert(i + below(2), kind, value);
            return;
        }
    }
}

/* Loads a source of node i just before it, so that its register is free until then. */
static void spill(int i)
{
    int variable = sequence[i].reads[below(2)], value = VALUE(variable);
    if (BANK(variable) != LOW || !among(sequence[i].reads, sequence[i].read_count, variable)) {
        return;
    }
    if (is_constant[value]) {
        insert(i, CONSTANT, value);
        return;
    }
    int bank = below(3) ? HIGH : STACK;
    if (!readers[VARIABLE(value, bank)] || below(2)) {
        save_before(i, bank == HIGH ? TO_HIGH : TO_STACK, value);
    }
    insert(i, bank == HIGH ? FROM_HIGH : FROM_STACK, value);
}

/* Returns the first move from node i on, or else the last node. */
static int next_move(int i)
{
    while (i < length - 1 && sequence[i].kind == OPERATION) {
        i++;
    }
    return i;
}

/* Sends the value that node i moves by way of the stack instead of a high register, or back. */
static void change_bank(int i)
{
    int kind = sequence[i].kind, value = sequence[i].number, high = kind <= FROM_HIGH;
    for (int j = 1; kind != OPERATION && kind != CONSTANT && j < length; j++) {
        int other = sequence[j].kind;
        if (sequence[j].number == value && other != OPERATION && (other <= FROM_HIGH) == high) {
            Node node = move(other + (high ? 2 : -2), value);
            edit(j, 1, &node);
        }
    }
}

static void change_form(int i)
{
    const Node *node = sequence + i, *form = forms + FORMS * node->number + below(FORMS);
    if (node->kind == OPERATION && form->write_count && form->form != node->form) {
        int value = VALUE(form->reads[1]);
        if (BANK(form->reads[1]) == HIGH && !readers[form->reads[1]]) {
            save_before(i, TO_HIGH, value);
        }
        if (BANK(node->reads[1]) == HIGH && below(2)) {
            insert(i, FROM_HIGH, VALUE(node->reads[1]));
        }
        edit(i, 1, form);
    }
}

static int near(int i, int reach)
{
    i += below(2 * reach + 1) - reach;
    return i < 1 ? 1 : i >= length ? length - 1 : i;
}

static void try_editing(float limit, float fine)
{
    int i = 1 + below(length - 1), sort = below(32), size = 0;
    edit_count = 0;
    if (sort < 6) {
        spill(i);
    } else if (sort < 24) {
        i = next_move(i);
        if (sequence[i].kind != OPERATION) {
            edit(i, 1, NULL);
        }
        if (sort < 16) {
            spill(near(i, 10));
        }
    } else if (sort < 26) {
        change_bank(next_move(i));
        if (sort & 1) {
            change_bank(next_move(near(i, 30)));
        }
    } else {
        change_form(i);
    }
    if (!edit_count) {
        return;
    }
    int start = edits[0].index, end = edits[edit_count - 1].index + 1;
    const struct Edit *next = edits;
    for (i = start; i < end; i++) {
        int removed = 0;
        for (; next < edits + edit_count && next->index == i; next++) {
            if (next->inserts && !(removed && next->removes)) {
                changed[size++] = next->node;
            }
            removed |= next->removes;
        }
        if (!removed) {
            changed[size++] = sequence[i];
        }
    }
    try_replacing(start, end, changed, size, limit, fine);
}

static void start_from(const Node *nodes, int count)
{
    memset(readers, 0, sizeof readers);
    length = cycles = excess = saved = 0;
    try_replacing(0, 0, nodes, count, INFINITY, 0);
}

/* annealer.py has the same layout. */
typedef struct {
    uint64_t seed;
    int64_t trials;
    int32_t high_registers, stack_words;
    float hot, cold, first_fine, last_fine;
} Settings;

/*
 * Replaces the plan in `nodes`, which has room for MAX_NODES, with the best that it finds. Returns
 * that plan's length, or 0 if none fitted the registers.
 */
int anneal(Node *nodes, int count, const Node *all_forms, const uint8_t *constants,
           const Settings *settings)
{
    forms = all_forms;
    is_constant = constants;
    random_state = settings->seed;
    capacity[HIGH] = settings->high_registers;
    stack_limit = settings->stack_words;
    for (int i = 0; i < count; i++) {
        nodes[i] = nodes[i].kind == OPERATION ? nodes[i] : move(nodes[i].kind, nodes[i].number);
    }
    start_from(nodes, count);
    int best = INT32_MAX;
    count = 0;
    for (int64_t trial = 0; length && trial < settings->trials; trial++) {
        float progress = (float)trial / (float)settings->trials;
        float limit = tolerance(settings->hot + progress * (settings->cold - settings->hot));
        float rise = progress * progress * progress;
        float fine = settings->first_fine + rise * (settings->last_fine - settings->first_fine);
        (below(3) ? try_shifting : try_editing)(limit, fine);
        if (!excess && cycles - saved < best) {
            best = cycles - saved;
            memcpy(nodes, sequence, (size_t)(count = length) * sizeof(Node));
        }
    }
    if (count) {
        start_from(nodes, count);
        colour(settings->trials / 16);
        memcpy(nodes, sequence, (size_t)(count = length) * sizeof(Node));
    }
    return count;
}
