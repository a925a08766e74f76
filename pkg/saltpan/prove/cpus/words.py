"""Operations on 32-bit words, which Arm and RISC-V share. A word is from 0 to 2^32 - 1."""

from saltpan.prove.circuit import Value, join, split

WORD = 1 << 32
ONES = WORD - 1


def extended(value: Value, bits: int, is_signed: bool) -> Value:
    """The word that the lowest bits of a value make, with zeros or their sign above them."""
    field = value % (1 << bits)
    if not is_signed:
        return field
    sign, rest = split(field, bits - 1)
    return rest + sign * (WORD - (1 << bits - 1))


def shifted(kind: str, word: Value, places: int) -> Value:
    """`kind` is lsl, lsr, asr or ror."""
    if kind == "lsl":
        return (word << places) % WORD
    if kind == "lsr":
        return word >> places
    if kind == "asr":
        places = min(places, 31)
        return extended(word >> places, 32 - places, is_signed=True) if places else word
    upper, lower = split(word, places % 32)
    return upper + (lower << 32 - places % 32)


def lanes(word: Value, bits: int) -> list[Value]:
    """The word's bytes or halves, starting from the least significant."""
    found = []
    for _ in range(32 // bits):
        word, lane = split(word, bits)
        found.append(lane)
    return found


def reversed_bytes(word: Value) -> Value:
    return join(reversed(lanes(word, 8)), 8)
