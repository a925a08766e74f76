"""The SHA-512 compression; gen/sha512.py describes its frame.

Here a and e also stay in registers from round to round, which leaves room for one more word. So
Sigma0 and Sigma1 must keep their operands. r1 is scratch.
"""

from functools import partial

from gen import sha512
from gen.avr import flash, sigmas
from gen.avr.calls import FIRST, OUT, kernel
from gen.avr.machine import CALLEE_SAVED, Avr, Pointer, X, Y, Z
from gen.sha512 import FRAME, GAP, VARIABLES, A, B, C, D, E, F, G, H

LOW, MIDDLE, HIGH = (list(range(first, first + 8)) for first in (2, 10, 18))

# While the message schedule is computed, X's low byte is the zero register, and its high byte is
# this counter.
_WORDS_LEFT = X + 1


def _word(offset: int) -> range:
    return range(offset, offset + 8)


def _round(asm: Avr) -> None:
    """Y points to a, X to W[t], and Z to K[t]. a is in HIGH, and e in MIDDLE."""
    v, a, e = Pointer(asm, Y), HIGH, MIDDLE
    asm.note("T1 = Sigma1(e) + Ch(e, f, g) + h + W + K")
    t1 = sigmas.big_sigma_1(asm, LOW, e, spare=a[0])
    v.load_into(a[0], A)
    for index in range(8):
        asm.do("eor", v.load_into(0, F + index), v.load_into(1, G + index))
        asm.do("and", 0, e[index])
        asm.do("eor", 0, 1)
        asm.step(t1[index], 0, index > 0)
    asm.chain(t1, v.stream(_word(H)))
    asm.chain(t1, Pointer(asm, X).stream(range(8)))
    asm.chain(t1, (flash.next_byte(asm) for _ in range(8)))

    asm.note("the new a = Maj(a, b, c) + Sigma0(a) + T1")
    sigma = sigmas.big_sigma_0(asm, e, a)
    for index, byte in enumerate(a):
        asm.do("eor", v.load_into(0, B + index), byte)
        asm.do("eor", v.load_into(1, C + index), byte)
        asm.do("and", 0, 1)
        asm.do("eor", byte, 0)
    asm.chain(a, sigma)
    asm.chain(a, t1)

    asm.note("the new e = d + T1")
    asm.chain(v.read(D, e), t1)
    v.write(D, e)
    for register in reversed(a):
        asm.op("st", "-Y", f"r{register}")


def _schedule_word(asm: Avr, small: bool) -> None:
    """Y points to W[t - 16], which is also in LOW, and Z to W[t - 7]. Both move on by a word."""
    near, far, total = Pointer(asm, Y), Pointer(asm, Z), LOW
    for index, register in enumerate(total):
        asm.op("ld", "r0", "Z+")
        asm.step(register, 0, index > 0)
    far.read(sha512.W_2 - sha512.W_7 - 8, HIGH)
    asm.chain(total, sigmas.sigma_1(asm, MIDDLE, HIGH))
    near.read(sha512.W_15, HIGH)
    asm.chain(total, sigmas.sigma_0(asm, MIDDLE, HIGH))
    if not small:
        asm.note("only five words need a copy in the gap, if Z moves back after the seventh")
        asm.immediate("cpi", _WORDS_LEFT, 16 - 6)
        asm.op("brmi", "6f")
        asm.op("breq", "5f")
    far.write(sha512.W_NEW - sha512.W_7 - 8, total)
    if not small:
        asm.op("rjmp", "6f")
        asm.raw("5:")
        asm.advance(Z, -GAP)
        asm.raw("6:")
    for register in total:
        asm.op("st", "Y+", f"r{register}")
    asm.copy(total, HIGH)


def _schedule(asm: Avr, small: bool) -> None:
    asm.do("movw", Z, Y)
    asm.advance(Z, sha512.W_7)
    Pointer(asm, Y).read(0, LOW)
    zero, asm.zero = asm.zero, X
    asm.do("clr", asm.zero)
    with asm.loop(_WORDS_LEFT, 16):
        _schedule_word(asm, small)
    asm.zero = zero


def _unless_z_is(asm: Avr, symbol: str, label: str) -> None:
    for register, part in ((Z, "lo8"), (Z + 1, "hi8")):
        asm.op("cpi", f"r{register}", f"{part}({symbol})")
        asm.op("brne", label)


def add_to_state(asm: Avr, small: bool, word_bytes: int = 8) -> None:
    """Adds the working variables at Y to the state, whose address is on top of the stack.

    `small` needs the carry clear before each word. The preceding comparison clears it, as does
    subi.
    """
    asm.note("state += the variables")
    asm.pop(Z, Z + 1)
    asm.immediate("ldi", HIGH[1], 8)
    again = asm.label()
    with asm.loop(HIGH[0], word_bytes if small else 1):
        for index in range(1 if small else word_bytes):
            asm.op("ld", "r0", "Z")
            asm.op("ld", "r1", "Y+")
            asm.step(0, 1, small or index > 0)
            asm.op("st", "Z+", "r0")
    asm.immediate("subi", HIGH[1], 1)
    asm.op("brne", again)


def compress(asm: Avr, small: bool) -> None:
    unrolled = 1 if small else 8
    asm.move_stack(X, FRAME)
    asm.push(OUT, OUT + 1)

    asm.note("the block, whose words are big-endian, and the variables")
    asm.do("movw", Z, FIRST)
    asm.advance(X, 1 + 8)
    with asm.loop(HIGH[1], 16):
        asm.copy_bytes("-X", "Z+", 8, HIGH[0], unrolled)
        asm.advance(X, 16)
    asm.advance(X, VARIABLES - GAP - 8)
    asm.do("movw", Y, X)
    asm.do("movw", Z, OUT)
    asm.copy_bytes("X+", "Z+", 64, HIGH[0], unrolled)
    flash.point_at(asm, sha512.CONSTANTS)

    asm.note(
        "16 rounds; the pointers are less than 256 apart, so comparing their low bytes is enough"
    )
    asm.raw("1:")
    asm.do("movw", X, Y)
    asm.advance(X, -VARIABLES)
    Pointer(asm, Y).read(A, HIGH)
    Pointer(asm, Y).read(E, MIDDLE)
    asm.raw("2:")
    _round(asm)
    asm.do("cpse", X, Y)
    asm.op("rjmp", "2b")
    _unless_z_is(asm, sha512.CONSTANTS_END, "3f")

    add_to_state(asm, small)
    asm.op("rjmp", "4f")

    asm.note("copy the variables back up, and compute 16 more words of the schedule")
    asm.raw("3:")
    asm.grow(2)
    asm.advance(X, VARIABLES - GAP)
    asm.copy_bytes("X+", "Y+", 64, HIGH[0], unrolled)
    asm.advance(Y, -GAP - 64)
    asm.push(Z, Z + 1)
    _schedule(asm, small)
    asm.pop(Z, Z + 1)
    asm.advance(Y, VARIABLES - GAP)
    asm.op("rjmp", "1b")
    asm.grow(-2)

    asm.raw("4:")
    asm.move_stack(Y, -FRAME)
    asm.do("clr", 1)


def parts(small: bool) -> list[str]:
    body = partial(compress, small=small)
    return [kernel("sha512_compress", Avr((), 1), CALLEE_SAVED, body, small)]
