"""Instruction order, spills and registers from a search, for the routines that run most."""
