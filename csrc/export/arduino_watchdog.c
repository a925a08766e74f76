/* For a sketch that has none of its own. */
__attribute__((weak)) void saltpan_watchdog(void)
{
}
