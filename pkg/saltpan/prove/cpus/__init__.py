"""The meaning of each CPU's instructions."""

from saltpan.prove.cpus.arm import Arm
from saltpan.prove.cpus.avr import Avr
from saltpan.prove.cpus.msp430 import Msp430
from saltpan.prove.cpus.pic import Pic
from saltpan.prove.cpus.riscv import Riscv
from saltpan.prove.machine import Machine

# By the name that a family has for its instruction set, in `Family.tracker`.
MACHINES: dict[str | None, type[Machine]] = {
    "arm": Arm,
    "avr": Avr,
    "msp430": Msp430,
    "riscv": Riscv,
    "pic": Pic,
}
