"""The meaning of each CPU's instructions."""

from saltpan.prove.cpus.avr import Avr
from saltpan.prove.cpus.msp430 import Msp430
from saltpan.prove.machine import Machine

# By the name that a family has for its instruction set, in `Family.tracker`.
MACHINES: dict[str | None, type[Machine]] = {
    "avr": Avr,
    "msp430": Msp430,
}
