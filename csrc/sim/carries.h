/*
 * Carry coverage. For each instruction that consumes a carry it records the value seen, and how far
 * the sum before it was from giving the other one, which is what steers a search.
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
void carries_produced(int64_t margin);

/* `site` is the instruction's address; or that plus 1, for a carry that is not the CPU's flag. */
void carries_consumed(uint32_t site, bool value);

/* Leaves this value at this site out of all later reports. */
void carries_settle(uint32_t site, bool value);

/* One line, with "SITE VALUE DISTANCE" for both values of each site that ran. Seen is distance 0.
 */
void carries_report(FILE *replies);

#endif
