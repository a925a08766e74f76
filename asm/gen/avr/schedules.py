"""The order and the places of the ladder's step and the Edwards group law on AVR.

A product is faster if its second factor was the second factor of the previous product, or was
just squared: the frame then still holds the difference of its halves, for Karatsuba's method.
"""

from gen.formulas import edwards25519, x25519
from gen.formulas.schedule import Schedule

# The first three lines run as one pass over the four elements, in place. Reversing S and T negates
# T, which is harmless because T is only squared. E and W are one pass too.
FAST_STEP = Schedule(
    x25519.STEP,
    """
    exchange x2 x3, z2 z3 if swap
    x2, z2 = A, B
    x3, z3 = C, D
    t = BB
    if add:
        x3 = CB
    z2 = AA
    if add:
        z3 = DA
        x3, x2 = S, T reversed
        x3 = X3
        z3 = TT
        z3 = Z3
    x2 = X2 reversed
    z2 = E
    t = W fused with 121666
    z2 = Z2 reversed
    """,
)

# Here a sum and a difference are two calls, so the difference needs a free place.
SMALL_STEP = Schedule(
    x25519.STEP,
    """
    exchange x2 x3, z2 z3 if swap
    x3, t = C, D
    x2, z3 = A, B
    z2 = AA
    if add:
        t = DA
    x2 = BB
    if add:
        x3 = CB
        x3, z3 = S, T reversed
        x3 = X3
        z3 = TT
        z3 = Z3
    t = E
    x2 = X2 reversed
    z2 = W fused with 121665
    z2 = Z2 reversed
    """,
)

DOUBLE = Schedule(
    edwards25519.DOUBLE,
    """
    x = X
    f = Z reversed
    y = Y
    e = S
    e = SS
    h = A
    y = B
    f = ZZ
    h, g = H, G
    e = E
    f = C
    f = F
    """,
)

ADD = Schedule(
    edwards25519.ADD,
    """
    e = N
    y = Y
    h = T
    e = X
    g = Z reversed
    g = D
    x = C
    g, f = G, F
    y, x = P, M
    h = B
    x = A
    h, e = H, E
    """,
)
