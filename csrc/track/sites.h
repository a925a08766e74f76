/*
 * A site is an instruction that did something of note, together with the calls that led to it. So
 * a function such as memcmp has a site for each of its callers.
 */
#ifndef SALTPAN_SITES_H
#define SALTPAN_SITES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* engines/tracker.py has these in the same order. */
enum site_kind {
    /* Marks reached a condition, a jump's target, a data address or a variable-time operand. */
    SITE_BRANCH,
    SITE_JUMP,
    SITE_ADDRESS,
    SITE_TIME,
    /* The code had no right to a byte. */
    SITE_READ,
    SITE_WRITE,
    /* See WATCHED. */
    SITE_LAST_WRITE,
};

/* Follow the calls. sites_leave does nothing unless a call is to return to that address. */
void sites_enter(uint32_t pc, uint32_t return_address);
void sites_leave(uint32_t address);

/* Notes that the site chose this condition, address or operand. Returns the one to go on with. */
uint32_t sites_note(enum site_kind kind, uint32_t pc, uint32_t choice);

/*
 * Until the next report, the site with this key goes on with `choice`, whatever it chose: every
 * time, or only the first if `once`.
 */
void sites_force(uint64_t key, uint32_t choice, bool once);

/* Until the next report, the way that the branch with this key goes is public. */
void sites_accept(uint64_t key);
bool sites_any_accepted(void);

/* Whether the branch at `pc` is such a one under the current calls, and goes its own way. */
bool sites_accepted(uint32_t pc);

/*
 * Writes a line for each site that made a choice, then an empty line; and forgets them. The line is
 * KEY KIND COUNT FIRST UNIFORM DIGEST OVERRULED TIME PC CALLER..., in hex: how many choices it
 * made, the first, whether all were the same, a digest of them, whether one came after a forced
 * site was overruled, and the instructions that had run by the last.
 */
void sites_report(FILE *out);

#endif
