"""Published cycle counts, to show beside ours.

All are from Düll, Haase, Hinterwälder, Hutter, Paar, Sánchez and Schwabe, "High-speed Curve25519
on 8-bit, 16-bit, and 32-bit microcontrollers" (2015). Their 256-bit products leave out the call,
and their AVR and Cortex-M0 field products are here the sum of product and reduction.
"""

SOURCE = "Düll et al. 2015"

_TARGETS = ("avr", "msp430x16", "msp430x32", "cortex-m0")
_FAST = {
    "x25519": (13_900_397, 7_933_296, 5_301_792, 3_589_850),
    "mul256": (4_961, 2_718, 1_693, 1_294),
    "sqr256": (3_324, 1_935, 1_171, 857),
    "fe25519_mul": (5_741, 3_193, 2_079, 1_469),
    "fe25519_sqr": (4_104, 2_426, 1_563, 1_032),
    "fe25519_mul121666": (695, 512, 352, 184),
}
_CYCLES = {
    (target, "fast", operation): cycles
    for operation, row in _FAST.items()
    for target, cycles in zip(_TARGETS, row, strict=True)
} | {("avr", "small", "x25519"): 14_146_844}


def published_cycles(target: str, profile: str, operation: str) -> int | None:
    # The paper's one AVR is an ATmega2560. The ATmega328P differs only in the cost of a call.
    return _CYCLES.get((target.removesuffix("-328p"), profile, operation))
