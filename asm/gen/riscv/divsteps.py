"""Bernstein and Yang's divsteps, in batches of 28: what the two inversions share.

A number has ten limbs of 28 bits, and the top one is signed. The array r holds the pair (f, g) and
then (d, e), each with its two numbers' limbs interleaved.
"""

from collections.abc import Callable, Sequence

from gen.core.listing import Listing
from gen.riscv import calls
from gen.riscv.calls import load, store

BATCH = 28
_HALF_BATCH = BATCH // 2
LIMBS, WORDS = 10, 8
PAIR_BYTES = 8 * LIMBS

# These last for the whole kernel. zeta is -(delta + 1/2), and so negative when delta is positive.
R, LIMB_MASK, _ZETA, BATCHES_LEFT = "s0", "s1", "s2", "s3"
MATRIX = (("s4", "s5"), ("s6", "s7"))

# While the matrix is applied: four times its entries, a pair's limbs and four times those, and for
# each row its carry and its multiple of p.
_SCALED_MATRIX = (("s8", "s9"), ("s10", "s11"))
PAIR, END = "a0", "a1"
_INPUTS, _SCALED_INPUTS = ("a2", "a3"), ("a6", "a7")
CARRIES, _MULTIPLES = ("t0", "t1"), ("t2", "t3")
LOW, HIGH, SPARE = "a4", "a5", "t4"


def start(asm: Listing, steps: int, any_modulus: bool = False) -> None:
    """Lays out both pairs, from g and then f at a0. d is 0, and e is 1.

    With `any_modulus`, e is 2^28, and a third pair has f's limbs and 16 times those.
    """
    asm.op("mv", R, "a0")
    asm.op("li", LIMB_MASK, hex(2**BATCH - 1))
    g, f = calls.ARGUMENTS, calls.SAVED[2 : 2 + WORDS]
    load(asm, (*g, *f), R)
    asm.note("f and g are cut into limbs")
    for side, words in enumerate((f, g)):
        for index in range(LIMBS):
            word, shift = divmod(BATCH * index, 32)
            asm.op("srli", "t0", words[word], shift)
            if shift + BATCH > 32 and word + 1 < WORDS:
                asm.op("slli", "t1", words[word + 1], 32 - shift)
                asm.op("add", "t0", "t0", "t1")
            asm.op("and", "t0", "t0", LIMB_MASK)
            asm.op("sw", "t0", f"{8 * index + 4 * side}({R})")
            if any_modulus and words is f:
                asm.op("slli", "t1", "t0", 32 - BATCH)
                store(asm, ("t0", "t1"), R, 2 * PAIR_BYTES + 8 * index)
    asm.note(f"d = 0 and e = {'2^28' if any_modulus else 1}")
    store(asm, ["zero"] * (2 * LIMBS), R, PAIR_BYTES)
    asm.op("li", "t0", 1)
    asm.op("sw", "t0", f"{PAIR_BYTES + 4 + 8 * any_modulus}({R})")
    asm.op("li", _ZETA, -1)
    asm.op("li", BATCHES_LEFT, -(-steps // BATCH))


def _weighted(asm: Listing, out: str, row: tuple[str, ...], pair: tuple[str, ...]) -> None:
    """out = the low word of the pair's weighted sum. `out` may be the first of the pair."""
    asm.op("mul", out, row[0], pair[0])
    asm.op("mul", SPARE, row[1], pair[1])
    asm.op("add", out, out, SPARE)


def _steps(asm: Listing, upper: str, lower: str) -> None:
    """Emits half a batch of divsteps on two packed rows, which start as 2^18 f and 2^18 g.

    A row also holds its first entry, and 2^16 times its second. The upper row is doubled instead
    of halving the lower. So before step i the entries contribute at most 2^(16 + i) in magnitude,
    and rounding them off leaves g's lowest bit at position 18 + i.
    """
    swap, weight, half = "a4", "a5", "t0"
    asm.op("addi", upper, upper, 1)
    asm.op("lui", half, 2**16 >> 12)
    asm.op("add", lower, lower, half)
    asm.op("lui", half, 2**30 >> 12)
    for step in range(_HALF_BATCH):
        asm.note(f"step {step}")
        shift = _HALF_BATCH - 1 - step
        if shift:
            asm.op("slli", swap, lower, shift)
        asm.op("add", swap, swap if shift else lower, half)
        asm.op("srli", weight, swap, 31)
        asm.op("and", swap, swap, _ZETA)
        asm.op("srai", swap, swap, 31)
        asm.op("or", weight, weight, swap)
        asm.op("mul", weight, weight, upper)
        asm.op("add", lower, lower, weight)
        asm.op("xor", _ZETA, _ZETA, swap)
        asm.op("addi", _ZETA, _ZETA, -1)
        asm.op("and", swap, swap, lower)
        asm.op("add", upper, upper, swap)
        asm.op("slli", upper, upper, 1)


def find_matrix(asm: Listing) -> None:
    """Leaves a batch's matrix in MATRIX, as the product of those of its halves."""
    rows, low_limbs, shift = ("a0", "a1"), ("a6", "a7"), "t1"
    firsts = ("a2", "a3")
    load(asm, low_limbs, R)
    for index, row in enumerate(MATRIX):
        for side, entry in enumerate(row):
            asm.op("li", entry, int(index == side))
    asm.op("li", shift, 32 - _HALF_BATCH)
    again = asm.label()
    for packed, row in zip(rows, MATRIX, strict=True):
        _weighted(asm, packed, row, low_limbs)
        asm.op("sll", packed, packed, shift)
    _steps(asm, *rows)
    asm.note("f and g have left at the top, so the rows hold only their entries")
    for first, packed in zip(firsts, rows, strict=True):
        asm.op("slli", first, packed, 16)
        asm.op("srai", first, first, 16)
        asm.op("sub", packed, packed, first)
        asm.op("srai", packed, packed, 16)
    for above, below in zip(*MATRIX, strict=True):
        _weighted(asm, LOW, (firsts[1], rows[1]), (above, below))
        _weighted(asm, above, (firsts[0], rows[0]), (above, below))
        asm.op("mv", below, LOW)
    asm.op("addi", shift, shift, -_HALF_BATCH)
    asm.op("bgez", shift, again)


def take_sign(asm: Listing) -> str:
    """Sets the matrix's first row to (the sign of f, 0), and returns the sign's register."""
    asm.note("f is 1 or -1, unless d is 0; d is multiplied by it")
    sign, other = MATRIX[0]
    asm.op("lw", sign, f"{PAIR_BYTES - 8}({R})")
    asm.op("li", other, 0)
    asm.op("srai", sign, sign, 31)
    asm.op("ori", sign, sign, 1)
    return sign


def scale_matrix(asm: Listing) -> None:
    for scaled_row, row in zip(_SCALED_MATRIX, MATRIX, strict=True):
        for scaled, entry in zip(scaled_row, row, strict=True):
            asm.op("slli", scaled, entry, 2)


def column(
    asm: Listing, add_multiple: Callable[[str], None] | None = None, is_lowest: bool = False
) -> None:
    """Applies the matrix to the limbs at PAIR, and stores the result a limb lower.

    `add_multiple` emits a row's part of a multiple of the modulus, given that multiple's register.

    LOW is a column's sum modulo 2^32. HIGH adds up its products, each divided by 2^28 and rounded
    down. What that leaves over is below 2^31 in magnitude, so LOW gives it, with no carry to find.
    """
    load(asm, _INPUTS, PAIR)
    for scaled, limb in zip(_SCALED_INPUTS, _INPUTS, strict=True):
        asm.op("slli", scaled, limb, 2)
    for side, (carry, multiple) in enumerate(zip(CARRIES, _MULTIPLES, strict=True)):
        _weighted(asm, LOW, MATRIX[side], _INPUTS)
        asm.op("mulh", HIGH, _SCALED_MATRIX[side][0], _SCALED_INPUTS[0])
        asm.op("mulh", SPARE, _SCALED_MATRIX[side][1], _SCALED_INPUTS[1])
        asm.op("add", HIGH, HIGH, SPARE)
        if not is_lowest:
            asm.op("add", LOW, LOW, carry)
        if add_multiple:
            add_multiple(multiple)
        asm.op("slli", carry, HIGH, BATCH)
        asm.op("sub", carry, LOW, carry)
        asm.op("srai", carry, carry, BATCH)
        asm.op("add", carry, carry, HIGH)
        if not is_lowest:
            asm.op("and", LOW, LOW, LIMB_MASK)
            asm.op("sw", LOW, f"{4 * side - 8}({PAIR})")


def store_words(asm: Listing, limbs: Sequence[str]) -> None:
    """Stores the low 256 bits of a number at the start of r. Changes t0."""
    for word in range(WORDS):
        index, shift = divmod(32 * word, BATCH)
        asm.op("srli", "t0", limbs[index], shift)
        asm.op("slli", SPARE, limbs[index + 1], BATCH - shift)
        asm.op("add", "t0", "t0", SPARE)
        asm.op("sw", "t0", f"{4 * word}({R})")
