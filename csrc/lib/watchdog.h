/* The optional hook; see SALTPAN_WATCHDOG in config.h. Internal. */
#ifndef SALTPAN_WATCHDOG_H
#define SALTPAN_WATCHDOG_H

#if defined(SALTPAN_WATCHDOG)
void SALTPAN_WATCHDOG(void);
#define SALTPAN_FEED_WATCHDOG() SALTPAN_WATCHDOG()
#else
#define SALTPAN_FEED_WATCHDOG() ((void)0)
#endif

#endif
