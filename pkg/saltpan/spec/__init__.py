"""Every operation in plain Python, to be read beside its standard.

Nothing here takes constant time: use it to check other code, never on real secrets.
"""

from saltpan.spec._x25519 import x25519, x25519_base

__all__ = ["x25519", "x25519_base"]
