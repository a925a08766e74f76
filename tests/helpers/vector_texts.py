"""Vector files as text: a clean one in each format that saltpan reads, and small tables."""

import hashlib

from saltpan import spec
from saltpan.spec._encoding import decode, encode, pieces
from vector_files import READABLE, sample, text_of

OPEN = "secretbox_open"
EVERY = [*READABLE, "sign.input", "estream", "cavp"]


def sign_input():
    lines = []
    for vector in sample("ed25519_sign"):
        key, message = vector.inputs.values()
        fields = (key, key[32:], message, vector.expected + message)
        lines.append("".join(f"{field.hex()}:" for field in fields) + "\n")
    return "".join(lines)


def estream(key=bytes(range(32)), number=0):
    stream, digest = spec.salsa20_xor(key.ljust(32), bytes(8), bytes(256)), 0
    for block in pieces(stream, 64):
        digest ^= decode(block)
    fields = {"key": key, "IV": bytes(8), "stream[0..63]": stream[:64]}
    fields |= {"stream[192..255]": stream[192:], "xor-digest": encode(digest, 64)}
    wrapped = ("\n" + " " * 23).join
    lines = (f"{k:>20} = {wrapped(p.hex() for p in pieces(v, 16))}\n" for k, v in fields.items())
    return f"Set 1, vector#{number:3}:\n{''.join(lines)}\n"


def cavp(title="SHA-512 ShortMsg", orientation="BYTE"):
    head = f'#  CAVS 11.0\n#  "{title}" information\n#  configured for {orientation} oriented\n'
    rows = (
        f"Len = {8 * len(m)}\nMsg = {m.hex() or '00'}\nMD = {hashlib.sha512(m).hexdigest()}\n\n"
        for m in (b"", b"\0", b"sixteen bytes...")
    )
    return f"{head}\n[L = 64]\n\n{''.join(rows)}"


def clean(form):
    made = {"sign.input": sign_input, "estream": lambda: estream() * 2, "cavp": cavp}
    return made[form]() if form in made else text_of(sample(OPEN), form)


def table(header, *rows):
    cells = ([c.hex() if isinstance(c, bytes) else c for c in row] for row in rows)
    return "\n".join([header, *map(",".join, cells)])


def first(op):
    vector = sample(op)[0]
    return vector, *vector.inputs.values(), vector.expected
