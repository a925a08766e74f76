/* An AVR with at most 64 KB of flash, such as the Uno's, gets the small profile. */
#if defined(__AVR__) && !defined(__AVR_HAVE_ELPM__) && !defined(SALTPAN_SMALL)
#define SALTPAN_SMALL
#endif
#ifndef SALTPAN_WATCHDOG
#define SALTPAN_WATCHDOG saltpan_watchdog
#endif
