"""A manifest that defines the operations of tests/specimens/defined.c."""

from support import SPECIMENS

REFERENCE = """
from saltpan import Rejected

def mix(key, message, start):
    mixed = (byte ^ (key[i % 4] + start + i) & 255 for i, byte in enumerate(message))
    return bytes([*mixed, start >> 16 & 255])

def add(scalar, other):
    if int.from_bytes(scalar, "big") >= 0xE0001234:
        raise Rejected
    return bytes((a + b) & 255 for a, b in zip(scalar, other))

def with_tag(key, boxed):
    if len(boxed) < 8:
        raise Rejected
    total = sum(boxed[:-8]) & 255
    return {"boxed": boxed[:-8] + bytes(byte ^ total for byte in key)}

def unbox(key, boxed):
    if with_tag(key, boxed)["boxed"] != boxed:
        raise Rejected
    return bytes((byte + key[i % 8]) & 255 for i, byte in enumerate(boxed[:-8]))

def expand(seed, length):
    return bytes((seed[i % 2] + i) & 255 for i in range(length))
"""

MANIFEST = '''
prelude = """
void mix(uint8_t *, const uint8_t *, const uint8_t *, size_t, uint32_t);
int add(uint8_t *, const uint8_t *, const uint8_t *);
int unbox(uint8_t *, const uint8_t *, const uint8_t *, size_t);
void expand(uint8_t *, const uint8_t *, size_t);
"""

[define.mix]
spec = "reference.py:mix"
inputs.key = { bytes = 4, secret = true }
inputs.message = { bytes = "any" }
inputs.start = { integer = true, max = 0xffffff }
result = "message_len + 1"

[define.add]
spec = "reference.py:add"
inputs = { scalar = { bytes = 4 }, other = { bytes = 4 } }
result = 4

[define.unbox]
spec = "reference.py:unbox"
valid = "reference.py:with_tag"
inputs = { key = { bytes = 8, secret = true }, boxed = { bytes = "any" } }
result = "boxed_len - 8"

[define.expand]
spec = "reference.py:expand"
inputs = { seed = { bytes = 2 }, length = { integer = true, max = 64 } }
result = "length"

[ops]
mix = "mix(out, key, message, message_len, start)"
add = { call = "add(out, scalar, other)", success = 0 }
unbox = { call = "unbox(out, key, boxed, boxed_len)", success = 0 }
expand = "expand(out, seed, length)"
'''
NAMES = ("mix", "add", "unbox", "expand")


def toy_manifest(folder, *faults, edit=("", "")):
    """Writes the manifest and its reference. `edit` is a replacement in the manifest."""
    assert edit[0] in MANIFEST
    head = f"sources = ['{SPECIMENS / 'defined.c'}']\ndefines = {list(faults)}\n"
    (folder / "reference.py").write_text(REFERENCE)
    (folder / "toy.toml").write_text(head + MANIFEST.replace(*edit))
    return folder / "toy.toml"
