/*
 * Carry coverage. For each instruction that consumes a carry it records the value seen, and how far
 * the sum before it was from giving the other one, which is what steers a search. It does the same,
 * as the values 2 and 3, for each sum whose carry nothing consumes: that may be one that was lost.
 */
#ifndef SALTPAN_CARRIES_H
#define SALTPAN_CARRIES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A core need do none of this work unless it is set. */
extern bool carries_wanted;

/* Turns the recording on. False if memory ran out. */
bool carries_open(void);

/* Forgets the last run. */
void carries_start(void);

/* The flag was set by a sum or a difference, and would be the other way if `margin` changed sign.
 */
void carries_produced(uint32_t site, int64_t margin);

/* `site` is the instruction's address; or that plus 1, for a carry that is not the CPU's flag. */
void carries_consumed(uint32_t site, bool value);

/* Leaves this value at this site out of all later reports. */
void carries_settle(uint32_t site, unsigned value);

/* One line, with "SITE VALUE DISTANCE" for the values of each site that ran. Seen is distance 0.
 */
void carries_report(FILE *replies);

#endif
