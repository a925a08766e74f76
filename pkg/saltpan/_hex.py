"""Hex as people write it."""

import re


def parse_hex(name: str, text: str) -> bytes:
    """Allows any letter case, `0x` prefixes, and spaces or colons between bytes."""
    data = b""
    for group in re.split(r"[\s:]+", text.strip()):
        digits = group[2:] if group[:2] in ("0x", "0X") else group
        if stray := re.search(r"[^0-9a-fA-F]", digits):
            raise ValueError(f"{name}: {stray[0]!r} is not a hex digit")
        if len(digits) % 2:
            raise ValueError(f"{name}: an odd number of hex digits ({len(digits)})")
        data += bytes.fromhex(digits)
    return data
