"""One module for each kind of check. Each returns findings and prints nothing. Internal."""
