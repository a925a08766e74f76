"""Inversion modulo any odd m, in 22 batches of the divsteps in divsteps.py.

d and e are divided exactly in each batch, by Montgomery's method with a signed multiple of m, so
they grow by at most m/2. e starts as 2^28. One more division removes that, and leaves |d| < m.
"""

from gen.core.listing import Listing
from gen.riscv import calls, divsteps
from gen.riscv.calls import load, store
from gen.riscv.divsteps import (
    BATCH,
    BATCHES_LEFT,
    CARRIES,
    END,
    HIGH,
    LIMB_MASK,
    LIMBS,
    LOW,
    PAIR,
    PAIR_BYTES,
    SPARE,
    WORDS,
    R,
)
from saltpan.catalog.weierstrass.inversion import STEPS

# A limb of m, and 16 times that limb.
_OF_M = ("t5", "t6")
# After the three pairs: -1/m, times 16.
_MINUS_INVERSE = 3 * PAIR_BYTES


def _update(asm: Listing, modular: bool) -> None:
    """Applies the matrix to (d, e) if `modular`; or else to (f, g), whose division is exact."""

    def add_multiple(multiple: str) -> None:
        for mnemonic, total, limb in zip(("mul", "mulhsu"), (LOW, HIGH), _OF_M, strict=True):
            asm.op(mnemonic, SPARE, multiple, limb)
            asm.op("add", total, total, SPARE)

    def clear_column(multiple: str) -> None:
        asm.op("lw", multiple, f"{_MINUS_INVERSE}({R})")
        asm.op("mul", multiple, multiple, LOW)
        asm.op("srai", multiple, multiple, 32 - BATCH)
        add_multiple(multiple)

    def column(is_lowest: bool) -> None:
        if modular:
            load(asm, _OF_M, PAIR, PAIR_BYTES)
            divsteps.column(asm, clear_column if is_lowest else add_multiple, is_lowest)
        else:
            divsteps.column(asm, None, is_lowest)
        asm.op("addi", PAIR, PAIR, 8)

    asm.note("d and e" if modular else "f and g")
    asm.op("addi", PAIR, R, modular * PAIR_BYTES)
    asm.op("addi", END, PAIR, PAIR_BYTES)
    column(is_lowest=True)
    again = asm.label()
    column(is_lowest=False)
    asm.op("bne", PAIR, END, again)
    store(asm, CARRIES, PAIR, -8)


def _finish(asm: Listing) -> None:
    asm.note("a negative d gains m")
    limbs, carry, negative = (*calls.ARGUMENTS, "t1", "t2"), "t0", "t3"
    asm.op("lw", negative, f"{2 * PAIR_BYTES - 8}({R})")
    asm.op("srai", negative, negative, 31)
    for index, limb in enumerate(limbs):
        asm.op("lw", SPARE, f"{2 * PAIR_BYTES + 8 * index}({R})")
        asm.op("lw", limb, f"{PAIR_BYTES + 8 * index}({R})")
        asm.op("and", SPARE, SPARE, negative)
        asm.op("add", limb, limb, SPARE)
        if index:
            asm.op("add", limb, limb, carry)
        if index < LIMBS - 1:
            asm.op("srai", carry, limb, BATCH)
            asm.op("and", limb, limb, LIMB_MASK)
    divsteps.store_words(asm, limbs)


def kernel() -> str:
    asm = Listing()
    asm.op("lw", "t0", f"{8 * WORDS}(a0)")
    asm.op("slli", "t0", "t0", 32 - BATCH)
    asm.op("sw", "t0", f"{_MINUS_INVERSE}(a0)")
    divsteps.start(asm, STEPS, any_modulus=True)
    next_batch = asm.label()
    divsteps.find_matrix(asm)
    divsteps.scale_matrix(asm)
    _update(asm, modular=False)
    division = asm.label()
    _update(asm, modular=True)
    asm.op("addi", BATCHES_LEFT, BATCHES_LEFT, -1)
    asm.op("bgtz", BATCHES_LEFT, next_batch)
    asm.op("bltz", BATCHES_LEFT, "2f")
    divsteps.take_sign(asm)
    divsteps.scale_matrix(asm)
    asm.op("j", division)
    asm.raw("2:")
    _finish(asm)
    return calls.kernel("invert256", asm)
