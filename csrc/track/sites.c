#include "sites.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>

#include "../sim/core.h"
#include "machine.h"

/* Deeper calls than this are not told apart. */
#define MAX_DEPTH 64

static struct call {
    uint32_t pc, return_address;
    uint64_t digest; /* of this call and those below it */
} calls[MAX_DEPTH + 1];
static unsigned depth; /* calls[depth] is the innermost; calls[0] stands for none */

static struct site {
    uint64_t key, count, digest, time;
    enum site_kind kind;
    uint32_t first, forced_choice;
    bool uniform, forced, once, overruled, accepted;
    unsigned depth;
    uint32_t pc, callers[MAX_DEPTH];
} * sites;
static size_t site_count;

/* A hash table of 1 + an index into `sites`, twice as long as that. */
static size_t *slots, slot_count;
static bool overruled, any_accepted;

void sites_enter(uint32_t pc, uint32_t return_address)
{
    if (depth < MAX_DEPTH) {
        calls[depth + 1] = (struct call){pc, return_address, digest_word(calls[depth].digest, pc)};
        depth++;
    }
}

void sites_leave(uint32_t address)
{
    for (unsigned level = depth; level; level--) {
        if (calls[level].return_address == address) {
            depth = level - 1;
            return;
        }
    }
}

static size_t *slot_for(uint64_t key)
{
    size_t at = (size_t)key & (slot_count - 1);
    while (slots[at] && sites[slots[at] - 1].key != key) {
        at = (at + 1) & (slot_count - 1);
    }
    return &slots[at];
}

static void grow(void)
{
    slot_count = slot_count ? 2 * slot_count : 64;
    free(slots);
    slots = calloc(slot_count, sizeof *slots);
    sites = realloc(sites, slot_count / 2 * sizeof *sites);
    if (!slots || !sites) {
        fputs("out of memory\n", stderr);
        exit(2);
    }
    for (size_t i = 0; i < site_count; i++) {
        *slot_for(sites[i].key) = i + 1;
    }
}

static struct site *site_for(uint64_t key)
{
    if (2 * site_count == slot_count) {
        grow();
    }
    size_t *slot = slot_for(key);
    if (!*slot) {
        sites[site_count] = (struct site){.key = key, .uniform = true};
        *slot = ++site_count;
    }
    return &sites[*slot - 1];
}

static uint64_t key_for(enum site_kind kind, uint32_t pc)
{
    return digest_word(calls[depth].digest, (uint64_t)kind << 32 | pc);
}

uint32_t sites_note(enum site_kind kind, uint32_t pc, uint32_t choice)
{
    struct site *site = site_for(key_for(kind, pc));
    if (!site->count++) {
        site->kind = kind;
        site->pc = pc;
        site->first = choice;
        site->depth = depth;
        for (unsigned i = 0; i < depth; i++) {
            site->callers[i] = calls[depth - i].pc;
        }
    }
    site->time = machine.limit - machine.remaining;
    site->uniform &= choice == site->first;
    site->digest = digest_word(site->digest, (uint64_t)1 << 32 | choice);
    site->forced &= !site->once || site->count == 1;
    site->overruled |= overruled && !site->forced;
    overruled |= site->forced && choice != site->forced_choice;
    return site->forced ? site->forced_choice : choice;
}

void sites_force(uint64_t key, uint32_t choice, bool once)
{
    struct site *site = site_for(key);
    site->forced = true;
    site->once = once;
    site->forced_choice = choice;
}

void sites_accept(uint64_t key)
{
    site_for(key)->accepted = any_accepted = true;
}

bool sites_any_accepted(void)
{
    return any_accepted;
}

bool sites_accepted(uint32_t pc)
{
    size_t slot = any_accepted ? *slot_for(key_for(SITE_BRANCH, pc)) : 0;
    return slot && sites[slot - 1].accepted && !sites[slot - 1].forced;
}

void sites_report(FILE *out)
{
    for (const struct site *site = sites; site < sites + site_count; site++) {
        if (site->count) {
            fprintf(out, "%" PRIx64 " %x %" PRIx64 " %" PRIx32 " %d", site->key,
                    (unsigned)site->kind, site->count, site->first, site->uniform);
            fprintf(out, " %" PRIx64 " %d %" PRIx64 " %" PRIx32, site->digest, site->overruled,
                    site->time, site->pc);
            for (unsigned i = 0; i < site->depth; i++) {
                fprintf(out, " %" PRIx32, site->callers[i]);
            }
            fputc('\n', out);
        }
    }
    fputc('\n', out);
    site_count = slot_count = depth = 0;
    overruled = any_accepted = false;
}
