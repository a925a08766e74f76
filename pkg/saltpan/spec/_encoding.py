"""Byte strings: checking them, and reading them as little-endian numbers."""


def checked_bytes(name: str, value: object, size: int) -> bytes:
    if not isinstance(value, bytes | bytearray | memoryview):
        raise TypeError(f"{name} must be bytes, not {type(value).__name__}")
    data = bytes(value)
    if len(data) != size:
        raise ValueError(f"{name} must be {size} byte{'s' * (size != 1)} long, not {len(data)}")
    return data


def decode(data: bytes) -> int:
    return int.from_bytes(data, "little")


def encode(number: int, size: int = 32) -> bytes:
    return number.to_bytes(size, "little")
