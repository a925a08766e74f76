/* ---- The watchdog ---- */

/*
 * Define this in your sketch, and it is called at least every 100,000 cycles of a curve operation,
 * and for each block of a message. Keep it short, and call nothing of saltpan's from it.
 */
void saltpan_watchdog(void);
