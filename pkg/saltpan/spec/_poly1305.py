"""Poly1305, with the names of RFC 8439, section 2.5."""

from saltpan.spec._encoding import checked_bytes, decode, encode, pieces

p = 2**130 - 5


def clamp(r: int) -> int:
    return r & 0x0FFFFFFC_0FFFFFFC_0FFFFFFC_0FFFFFFF


def accumulate(r: int, message: bytes) -> int:
    a = 0
    for block in pieces(message, 16):
        a = (a + decode(block + b"\x01")) * r % p
    return a


def poly1305(key: bytes, message: bytes) -> bytes:
    """The 16-byte tag. A key is good for one message."""
    key = checked_bytes("key", key, 32)
    r, s = clamp(decode(key[:16])), decode(key[16:])
    return encode((accumulate(r, checked_bytes("message", message)) + s) % 2**128, 16)
