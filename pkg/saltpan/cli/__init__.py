"""The `saltpan` command. Its commands, flags and exit statuses are public; these modules are not."""
