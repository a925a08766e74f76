"""Proves that a kernel's machine code meets its contract, for every input."""
