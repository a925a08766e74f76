"""Every operation in plain Python, to be read beside its standard.

Nothing here takes constant time: use it to check other code, never on real secrets.
"""

from saltpan.spec._box import box, box_open, secretbox, secretbox_open
from saltpan.spec._ed25519 import ed25519_public, ed25519_sign, ed25519_verify
from saltpan.spec._poly1305 import poly1305
from saltpan.spec._salsa20 import hsalsa20, salsa20_xor, xsalsa20_xor
from saltpan.spec._sha512 import sha512
from saltpan.spec._x25519 import x25519, x25519_base

__all__ = [
    "box",
    "box_open",
    "ed25519_public",
    "ed25519_sign",
    "ed25519_verify",
    "hsalsa20",
    "poly1305",
    "salsa20_xor",
    "secretbox",
    "secretbox_open",
    "sha512",
    "x25519",
    "x25519_base",
    "xsalsa20_xor",
]
