"""Inversion modulo 2^255 - 19, in 21 batches of the divsteps in riscv/divsteps.py.

d and e are divided exactly in each batch, by Montgomery's method, so they grow by less than p and
no power of 2 is left at the end.
"""

from functools import partial

from gen.core.listing import Listing
from gen.riscv import calls, divsteps
from gen.riscv.calls import store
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
    R,
)
from saltpan.catalog.curve25519.inversion import STEPS

# p is -19, plus this times the top limb's weight.
_TOP_OF_P = 2 ** (255 - BATCH * (LIMBS - 1))

_APPLY = calls.inner("apply_matrix")


def _add_multiple(asm: Listing, limb_of_p: int, multiple: str) -> None:
    """In the lowest column, whose limb of p is negative, it first finds the multiple."""
    if limb_of_p < 0:
        asm.op("li", multiple, hex(pow(19, -1, 2**BATCH)))
        asm.op("mul", multiple, multiple, LOW)
        asm.op("and", multiple, multiple, LIMB_MASK)
    for mnemonic, total, scale in (("mul", LOW, 1), ("mulh", HIGH, 2 ** (32 - BATCH))):
        asm.op("li", SPARE, limb_of_p * scale)
        asm.op(mnemonic, SPARE, SPARE, multiple)
        asm.op("add", total, total, SPARE)


def _apply() -> Listing:
    """The magnitudes in a row sum to at most 2^28. For f and g, the multiple of p is 0."""
    asm = Listing()
    divsteps.scale_matrix(asm)
    asm.op("addi", END, PAIR, PAIR_BYTES - 8)
    divsteps.column(asm, partial(_add_multiple, asm, -19), is_lowest=True)
    asm.op("addi", PAIR, PAIR, 8)
    again = asm.label()
    divsteps.column(asm)
    asm.op("addi", PAIR, PAIR, 8)
    asm.op("bne", PAIR, END, again)
    divsteps.column(asm, partial(_add_multiple, asm, _TOP_OF_P))
    store(asm, CARRIES, PAIR)
    asm.op("ret")
    return asm


def _apply_to(asm: Listing, pair: int) -> None:
    asm.op("addi", PAIR, R, pair * PAIR_BYTES)
    asm.op("call", _APPLY)


def _finish(asm: Listing) -> None:
    sign = divsteps.take_sign(asm)
    asm.op("slli", sign, sign, BATCH)
    _apply_to(asm, 1)

    asm.note("d is split at bit 255. A negative d gets that bit set, so it cannot borrow")
    limbs, carry = (*calls.ARGUMENTS, "t1", "t2"), "t0"
    for index in reversed(range(LIMBS)):
        asm.op("lw", limbs[index], f"{PAIR_BYTES + 8 * index}({R})")
    top, shift = limbs[-1], _TOP_OF_P.bit_length() - 1
    asm.op("srai", carry, top, shift)
    asm.op("srai", SPARE, top, 31)
    asm.op("add", carry, carry, SPARE)
    asm.op("slli", SPARE, carry, shift)
    asm.op("sub", top, top, SPARE)
    asm.op("li", SPARE, 19)
    asm.op("mul", carry, carry, SPARE)
    for limb in limbs[:-1]:
        asm.op("add", limb, limb, carry)
        asm.op("srai", carry, limb, BATCH)
        asm.op("and", limb, limb, LIMB_MASK)
    asm.op("add", top, top, carry)
    divsteps.store_words(asm, limbs)


def functions() -> list[str]:
    asm, apply = Listing(), _apply()
    divsteps.start(asm, STEPS)
    again = asm.label()
    divsteps.find_matrix(asm)
    _apply_to(asm, 0)
    _apply_to(asm, 1)
    asm.op("addi", BATCHES_LEFT, BATCHES_LEFT, -1)
    asm.op("bnez", BATCHES_LEFT, again)
    _finish(asm)
    about = (
        f"Multiplies the pair at {PAIR} by the matrix in s4 to s7, and divides it by 2^{BATCH}"
        " (mod p). It saves no registers."
    )
    return [
        calls.SYNTAX.subroutine(_APPLY, about, apply),
        calls.kernel("fe25519_gcd", asm, callees=[apply]),
    ]
