"""What the engines' drivers and the trackers are built from, in csrc. setup.py imports this."""

OPTIMISE = ("-O3", "-flto")

_MONITOR = ("sim/driver.c", "sim/monitor.c", "sim/carries.c", "sim/profile.c")
_MACHINE = ("track/driver.c", "track/machine.c", "track/sites.c", "track/equality.c")
_ARM = ("arm.c", "arm_decode.c", "arm_it.c", "arm_dsp.c", "arm_fpu.c")
_PIC = ("pic.c", "pic_alu.c", "pic_data.c", "pic_dsp.c")

# These link nothing of anyone else's, so they are built into the package.
OUR_PROGRAMS = {
    "msp430-core": (*_MONITOR, "sim/msp430.c", "sim/msp430_multiplier.c"),
    "pic-core": (*_MONITOR, *(f"sim/{name}" for name in _PIC), "sim/pic_decode.c"),
    "riscv-core": (*_MONITOR, "sim/riscv.c"),
    "avr-tracker": (*_MACHINE, "track/avr.c"),
    "arm-tracker": (*_MACHINE, *(f"track/{name}" for name in _ARM)),
    "riscv-tracker": (*_MACHINE, "track/riscv.c"),
    "mips-tracker": (*_MACHINE, "track/mips.c"),
    "msp430-tracker": (*_MACHINE, "track/msp430.c", "track/msp430_multiplier.c"),
    "pic-tracker": (*_MACHINE, *(f"track/{name}" for name in _PIC), "sim/pic_decode.c"),
}
PROGRAMS = {
    "simavr": (*_MONITOR, "sim/avr_simavr.c"),
    "unicorn": (*_MONITOR, "sim/arm_unicorn.c", "sim/arm_registers.c", "sim/unicorn_library.c"),
    **OUR_PROGRAMS,
}
