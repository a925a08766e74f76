"""Generators for the assembly kernels. scripts/generate.py writes their output."""

from gen import armv6m, avr, msp430


def files() -> dict[str, str]:
    """The text of each generated file, by its path under asm/."""
    return avr.files() | armv6m.files() | msp430.files()
