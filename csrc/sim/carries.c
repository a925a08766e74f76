#include "carries.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core.h"

#define UNKNOWN UINT32_MAX

bool carries_wanted;

/* One for each address of the code under test. */
static struct site {
    uint32_t distance[2];
    bool settled[2];
    bool ran;
} * sites;

/* The indices of those that ran. */
static uint32_t *ran, ran_count;

static uint32_t to_other_value;

bool carries_open(void)
{
    if (!carries_wanted) {
        size_t count = layout.code.end - layout.code.start + 1;
        sites = calloc(count, sizeof *sites);
        ran = calloc(count, sizeof *ran);
        carries_wanted = sites && ran;
    }
    return carries_wanted;
}

void carries_start(void)
{
    while (ran_count) {
        sites[ran[--ran_count]].ran = false;
    }
    to_other_value = UNKNOWN;
}

void carries_produced(int64_t margin)
{
    int64_t distance = margin < 0 ? -margin : margin + 1;
    to_other_value = distance < UNKNOWN ? (uint32_t)distance : UNKNOWN;
}

static struct site *find(uint32_t site)
{
    return carries_wanted && within(layout.code, site, 1) ? &sites[site - layout.code.start] : NULL;
}

void carries_consumed(uint32_t site, bool value)
{
    struct site *found = find(site);
    if (!found) {
        return;
    }
    if (!found->ran) {
        found->ran = true;
        found->distance[!value] = UNKNOWN;
        ran[ran_count++] = site - layout.code.start;
    }
    found->distance[value] = 0;
    if (site % 2 == 0) {
        if (to_other_value < found->distance[!value]) {
            found->distance[!value] = to_other_value;
        }
        to_other_value = UNKNOWN;
    }
}

void carries_settle(uint32_t site, bool value)
{
    struct site *found = find(site);
    if (found) {
        found->settled[value] = true;
    }
}

void carries_report(FILE *replies)
{
    for (uint32_t i = 0; i < ran_count; i++) {
        for (int value = 0; value < 2; value++) {
            if (!sites[ran[i]].settled[value]) {
                fprintf(replies, "%" PRIx32 " %d %" PRIx32 " ", layout.code.start + ran[i], value,
                        sites[ran[i]].distance[value]);
            }
        }
    }
    fputc('\n', replies);
}
