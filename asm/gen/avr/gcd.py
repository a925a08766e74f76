"""The inversion by divsteps, as in docs/inversion.md: 40 batches of 15 steps.

A batch finds its matrix from the low bits of f and g. gcd_update.py applies it, to (f, g) and to
(d, e), and divides by 2^16, which is one bit too many. So f and g are stored times 2^s, where s
falls from 8 to 1, and they then gain a zero byte below. d and e just lose the 40 bits.

The matrix is negated, since an entry may be 2^15 but never -2^15. That negates all four numbers,
which changes neither a later step nor the result.
"""

from functools import partial

from gen.avr import gcd_update as update
from gen.avr.calls import FIRST, OUT, SECOND, SYNTAX, ZERO, kernel
from gen.avr.gcd_update import COUNT, FIRST_ROW, SECOND_ROW, STRIDE
from gen.avr.machine import CALLEE_SAVED, Avr, Pointer, X, Y, Z
from saltpan.spec._field25519 import p

BATCHES = 40

# delta - 1/2, and how many batches come after this one.
DELTA, LATER = (24, 25), 31

# Offsets in r. e and g are a STRIDE above d and f. f starts at F and ends at F_LAST.
D, F_LAST = 2, 76
F = F_LAST + BATCHES // 8
# The bytes that hold a row times (d, e), and a row times (f, g): 272 and 279 bits with the sign.
D_BYTES, F_BYTES = 34, 35

# e starts as 2 to this power. In `fast`, that leaves d and e with low zeros to skip for 16 batches.
E_POWER_SMALL, E_POWER_FAST = BATCHES, 256


def _lay_out(asm: Avr, e_power: int) -> None:
    """Leaves Y at the top of d, where each batch finds and leaves it."""
    asm.note("clear the scratch, move f and g up, and start e")
    asm.do("movw", Z, OUT)
    asm.advance(Z, 160)
    with asm.loop(X, 96):
        asm.op("st", "-Z", f"r{asm.zero}")
    asm.do("movw", Y, OUT)
    asm.advance(Z, F - 64)
    with asm.loop(X, 32):
        asm.op("ld", "r0", "Y")
        asm.op("std", f"Z+{STRIDE}", "r0")
        asm.op("ldd", "r0", "Y+32")
        asm.op("st", "Z+", "r0")
        asm.op("std", "Y+32", f"r{asm.zero}")
        asm.op("st", "Y+", f"r{asm.zero}")
    asm.advance(Y, D_BYTES - 32)
    asm.immediate("ldi", COUNT, 1)
    Pointer(asm, Y).write(D + STRIDE + e_power // 8 - D_BYTES, [COUNT])


def _feed_watchdog(asm: Avr) -> None:
    asm.raw("#if defined(SALTPAN_WATCHDOG)")
    asm.push(*DELTA, LATER)
    asm.do("clr", 1)
    asm.op("call", "SALTPAN_WATCHDOG")
    asm.pop(*DELTA, LATER)
    asm.raw("#endif")


def _first_matrix(asm: Avr) -> None:
    """Moves Y to two bytes below f. The first column gets 2 f - 1 and 2 g, the second 0 and -1."""
    asm.do("mov", COUNT, LATER)
    for _ in range(3):
        asm.do("lsr", COUNT)
    asm.immediate("subi", COUNT, D_BYTES + 2 - F_LAST & 0xFF)
    asm.do("add", Y, COUNT)
    asm.do("adc", Y + 1, asm.zero)
    (u, v), (q, r) = FIRST_ROW, SECOND_ROW
    low_bytes = [Pointer(asm, Y).read(2, [0, *u]), Pointer(asm, Y).read(2 + STRIDE, [1, *q])]
    asm.note("s is 1 + the low three bits of the count; shift left by 9 - s")
    asm.do("mov", COUNT, LATER)
    asm.immediate("ori", COUNT, 0xF8)
    again = asm.label()
    for number in low_bytes:
        asm.chain(number, number)
    asm.do("inc", COUNT)
    asm.op("brne", again)
    asm.do("dec", u[0])
    for register, value in zip((*v, *r), (0, 0, 0xFF, 0xFF), strict=True):
        asm.immediate("ldi", register, value)


def _steps(asm: Avr) -> None:
    """In place of halving g, a step doubles the first row.

    After i steps, the first column holds u + 2^(i+1) f and q + 2^(i+1) g, modulo 2^16. |q| < 2^i, so
    adding 2^i shows g's lowest bit. After 15 steps, f and g have left the registers.

    While g is not 0, at most 254 steps in a row find it even, so |delta - 1/2| <= 254 and the high
    byte is a mask. Once g is 0, delta has no effect.
    """
    term, odd, swap, bit = (4, 5), 6, 7, (X, X + 1)

    def masked(number: tuple[int, int], mask: int) -> None:
        asm.copy(term, number)
        for register in term:
            asm.do("and", register, mask)

    asm.immediate("ldi", bit[0], 1)
    asm.immediate("ldi", bit[1], 0)
    asm.op("rjmp", "3f")
    asm.raw("2:")
    for register, mask in zip(term, bit, strict=True):
        asm.do("and", register, mask)
    asm.do("or", *term)
    asm.do("neg", term[0])
    asm.do("sbc", odd, odd)
    asm.do("cp", DELTA[1], odd)
    asm.do("sbc", swap, swap)
    for column, (upper, lower) in enumerate(zip(FIRST_ROW, SECOND_ROW, strict=True)):
        asm.note("if g is odd, lower += upper; or to swap, lower -= upper and upper += lower")
        masked(upper, odd)
        for register in term:
            asm.do("eor", register, swap)
        if column:
            asm.do("cp", asm.zero, swap)
        asm.chain(lower, term, carry=True)
        masked(lower, swap)
        asm.chain(upper, term)
        asm.chain(upper, upper)
    for register in DELTA:
        asm.do("eor", register, swap)
    asm.advance(DELTA[0], 1)
    asm.raw("3:")
    asm.copy(term, SECOND_ROW[0])
    asm.chain(term, bit)
    asm.chain(bit, bit)
    asm.op("brcc", "2b")


def _at_most(asm: Avr, limit: int) -> None:
    asm.immediate("cpi", COUNT, limit)
    asm.op("brlo", ".+2")
    asm.immediate("ldi", COUNT, limit)


def _update_f_and_g(asm: Avr, small: bool) -> None:
    """Each later batch uses up two bytes, and the sign of the last f takes one."""
    asm.do("mov", COUNT, LATER)
    if small:
        asm.do("lsl", COUNT)
        asm.do("inc", COUNT)
        _at_most(asm, F_BYTES - 2)
        update.call_modular(asm)
    else:
        asm.immediate("subi", COUNT, -2 & 0xFF)
        _at_most(asm, (F_BYTES + 1) // 2)
        update.exact(asm)


def _update_d_and_e(asm: Avr, small: bool) -> None:
    if small:
        asm.advance(Y, -D_BYTES)
        asm.immediate("ldi", COUNT, D_BYTES - 2)
        update.call_modular(asm)
        return
    asm.note("while their lowest bytes are zero, they grow down by two bytes, and need no p")
    asm.immediate("ldi", COUNT, BATCHES)
    asm.do("sub", COUNT, LATER)
    asm.immediate("cpi", COUNT, D_BYTES // 2)
    asm.op("brsh", "4f")
    for _ in range(2):
        asm.chain((Y, Y + 1), [COUNT], subtract=True)
    update.exact(asm)
    asm.op("rjmp", "5f")
    asm.raw("4:")
    asm.advance(Y, -D_BYTES)
    update.modular(asm, D_BYTES // 2)
    asm.raw("5:")


def _signed_d(asm: Avr) -> None:
    """r[0] = d or -d, as f is 1 or -1; plus 2 p, unless that is positive. Leaves Y at r[1]."""
    negate, below, addend, r = 16, 17, 18, Pointer(asm, Y)
    asm.note("r[0] = f d, brought into the range from 0 to 2 p")
    r.load_into(below, D + 32 - D_BYTES)
    r.load_into(negate, F_LAST - D_BYTES)
    asm.advance(Y, -D_BYTES)
    asm.do("lsr", negate)
    asm.do("lsr", negate)
    asm.do("sbc", negate, negate)
    asm.do("eor", below, negate)
    asm.immediate("ldi", addend, -38 & 0xFF)
    asm.do("and", addend, below)
    with asm.loop(COUNT, 32):
        asm.do("eor", r.load_into(0, D), negate)
        asm.do("adc", 0, addend)
        asm.op("st", "Y+", "r0")
        asm.do("mov", addend, below)


def _batches(asm: Avr, small: bool) -> None:
    _lay_out(asm, E_POWER_SMALL if small else E_POWER_FAST)
    update.prepare(asm)
    for register in DELTA:
        asm.do("clr", register)
    asm.immediate("ldi", LATER, BATCHES - 1)
    asm.op("rjmp", "1f")
    update.subroutines(asm, small)
    asm.raw("1:")
    _feed_watchdog(asm)
    asm.push(Y, Y + 1)
    _first_matrix(asm)
    _steps(asm)
    update.take_matrix(asm)
    _update_f_and_g(asm, small)
    asm.pop(Y, Y + 1)
    _update_d_and_e(asm, small)
    asm.do("dec", LATER)
    asm.op("brmi", ".+2")
    asm.op("rjmp", "1b")
    _signed_d(asm)


def _fast(asm: Avr) -> str:
    """Ends with a jump to the multiplication, so that their frames do not add up."""
    asm.push(*CALLEE_SAVED)
    asm.do("clr", asm.zero)
    _batches(asm, small=False)
    asm.note(f"r[0] *= 2^{BATCHES - E_POWER_FAST}, whose bytes repeat")
    factor = pow(2, BATCHES - E_POWER_FAST, p).to_bytes(32, "little")
    for value in sorted(set(factor)):
        asm.immediate("ldi", COUNT, value)
        for offset in (offset for offset, byte in enumerate(factor) if byte == value):
            Pointer(asm, Y).write(offset, [COUNT])
    asm.do("movw", SECOND, Y)
    asm.do("movw", OUT, Y)
    asm.advance(OUT, -32)
    asm.do("movw", FIRST, OUT)
    asm.do("clr", 1)
    asm.pop(*CALLEE_SAVED)
    asm.op("jmp", "saltpan_fe25519_mul")
    return SYNTAX.kernel("fe25519_gcd", asm, asm.deepest)


def parts(small: bool) -> list[str]:
    asm = Avr((), ZERO)
    if small:
        return [kernel("fe25519_gcd", asm, CALLEE_SAVED, partial(_batches, small=True), small)]
    return [_fast(asm)]
