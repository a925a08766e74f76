"""Hex as people write it."""

import re

_SPREADSHEET_NUMBER = re.compile(r"\d+([.,]\d+)?[eE][+-]\d+|\d+[.,]\d+([eE]\d+)?")
# Without the prefixes, a comma could be a decimal one.
_C_ARRAY = re.compile(r"(?:0[xX][0-9a-fA-F]++\s*+(?:,\s*+|$))++")


def parse_hex(text: str) -> bytes:
    """Allows any letter case, `0x` prefixes, spaces or colons between bytes, and quotes."""
    try:
        return bytes.fromhex(text.removeprefix("0x"))
    except ValueError:
        text = text.strip()
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = text[1:-1]
    if _SPREADSHEET_NUMBER.fullmatch(text[:40]):
        raise ValueError(
            f"{text[:40]!r} is a number, not hex. A spreadsheet does that to hex that has no 0x"
        )
    groups = re.split(r"[\s,]+" if _C_ARRAY.fullmatch(text) else r"[\s:]+", text)
    return b"".join(map(_bytes_of, groups))


def _bytes_of(group: str) -> bytes:
    digits = group[2:] if group[:2] in ("0x", "0X") else group
    if stray := re.search(r"[^0-9a-fA-F]", digits):
        raise ValueError(f"{stray[0]!r} is not a hex digit")
    if len(digits) % 2:
        raise ValueError(f"an odd number of hex digits ({len(digits)})")
    return bytes.fromhex(digits)
