"""The SHA-512 compression; gen/sha512.py describes its frame. r1 is zero throughout."""

from functools import partial

from gen import sha512
from gen.avr import flash
from gen.avr.calls import FIRST, OUT, kernel
from gen.avr.machine import CALLEE_SAVED, Avr, Pointer, X, Y, Z
from gen.sha512 import FRAME, ROOM, VARIABLES, A, B, C, D, E, F, G, H

TOTAL, OPERAND, SCRATCH = (list(range(first, first + 8)) for first in (2, 10, 18))


class _Rotator:
    def __init__(self, asm: Avr) -> None:
        self._asm = asm
        self.copy, self.rotate, self.shift_right = asm.copy, asm.rotate, asm.shift_right

    def xor(self, out: int, source: int, mask: int | None) -> None:
        if mask is not None:
            # Only the schedule has masks, and it does not use X.
            self._asm.immediate("ldi", X, mask)
            self._asm.do("and", X, source)
        self._asm.do("eor", out, source if mask is None else X)


def _word(offset: int) -> range:
    return range(offset, offset + 8)


def _round(asm: Avr) -> None:
    """Y points to a, X to W[t], and Z to K[t]."""
    v, cpu = Pointer(asm, Y), _Rotator(asm)
    asm.note("T1 = Ch(e, f, g) + Sigma1(e) + h + W + K")
    v.read(E, OPERAND)
    for index, (total, e) in enumerate(zip(TOTAL, OPERAND, strict=True)):
        asm.do("eor", v.load_into(total, F + index), v.load_into(0, G + index))
        asm.do("and", total, e)
        asm.do("eor", total, 0)
    asm.chain(TOTAL, sha512.sigma(cpu, SCRATCH, OPERAND, sha512.BIG_SIGMA_1))
    asm.chain(TOTAL, v.stream(_word(H)))
    asm.chain(TOTAL, Pointer(asm, X).stream(range(8)))
    asm.chain(TOTAL, (flash.next_byte(asm) for _ in range(8)))

    asm.note("the new e = d + T1")
    for index, total in enumerate(TOTAL):
        asm.step(v.load_into(0, D + index), total, index > 0)
        v.write(D + index, [0])

    asm.note("the new a = T1 + Maj(a, b, c) + Sigma0(a)")
    v.read(A, OPERAND)
    for index, (total, a, majority) in enumerate(zip(TOTAL, OPERAND, SCRATCH, strict=True)):
        asm.do("eor", v.load_into(majority, B + index), a)
        asm.do("eor", v.load_into(0, C + index), a)
        asm.do("and", majority, 0)
        asm.do("eor", majority, a)
        asm.step(total, majority, index > 0)
    asm.chain(TOTAL, sha512.sigma(cpu, SCRATCH, OPERAND, sha512.BIG_SIGMA_0))
    for register in reversed(TOTAL):
        asm.op("st", "-Y", f"r{register}")


def _schedule_word(asm: Avr) -> None:
    """Y points to W[t - 16], and Z to W[t - 7]. Both move on by a word."""
    near, far, cpu = Pointer(asm, Y), Pointer(asm, Z), _Rotator(asm)
    near.read(sha512.W_15, OPERAND)
    total = sha512.sigma(cpu, TOTAL, OPERAND, sha512.SIGMA_0)
    far.read(sha512.W_2 - sha512.W_7, OPERAND)
    asm.chain(total, sha512.sigma(cpu, SCRATCH, OPERAND, sha512.SIGMA_1))
    asm.chain(total, near.stream(range(8)))
    asm.chain(total, far.stream(range(8)))
    far.write(sha512.W_NEW - sha512.W_7, total)
    for register in total:
        asm.op("st", "Y+", f"r{register}")
    asm.advance(Z, 8)


def _unless_z_is(asm: Avr, symbol: str, label: str) -> None:
    asm.op("cpi", f"r{Z}", f"lo8({symbol})")
    asm.op("ldi", f"r{SCRATCH[0]}", f"hi8({symbol})")
    asm.do("cpc", Z + 1, SCRATCH[0])
    asm.op("brne", label)


def compress(asm: Avr, small: bool) -> None:
    unrolled = 1 if small else 8
    asm.move_stack(Y, FRAME)
    asm.push(OUT, OUT + 1)

    asm.note("the block, whose words are big-endian, and the variables")
    asm.do("movw", X, FIRST)
    asm.advance(Y, 1 + 8)
    with asm.loop(SCRATCH[1], 16):
        asm.copy_bytes("-Y", "X+", 8, SCRATCH[0], unrolled)
        asm.advance(Y, 16)
    asm.advance(Y, VARIABLES - ROOM - 8)
    asm.do("movw", X, OUT)
    asm.copy_bytes("Y+", "X+", 64, SCRATCH[0], unrolled)
    asm.advance(Y, -64)
    flash.point_at(asm, sha512.CONSTANTS)

    asm.note("16 rounds; the pointers are less than 256 apart, so their low bytes tell")
    asm.raw("1:")
    asm.do("movw", X, Y)
    asm.advance(X, -VARIABLES)
    asm.raw("2:")
    _round(asm)
    asm.do("cpse", X, Y)
    asm.op("rjmp", "2b")
    _unless_z_is(asm, sha512.CONSTANTS_END, "3f")

    asm.note("state += the variables")
    asm.pop(Z, Z + 1)
    with asm.loop(SCRATCH[1], 8):
        if small:
            asm.op("clc")
        with asm.loop(SCRATCH[0], 8 // unrolled):
            for index in range(unrolled):
                asm.op("ld", "r0", "Z")
                asm.op("ld", f"r{TOTAL[0]}", "Y+")
                asm.step(0, TOTAL[0], small or index > 0)
                asm.op("st", "Z+", "r0")
    asm.op("rjmp", "4f")

    asm.note("the variables go back up, and the schedule moves on")
    asm.raw("3:")
    asm.grow(2)
    asm.advance(X, VARIABLES - ROOM)
    asm.copy_bytes("X+", "Y+", 64, SCRATCH[0], unrolled)
    asm.advance(Y, -ROOM - 64)
    asm.push(Z, Z + 1)
    asm.do("movw", Z, Y)
    asm.advance(Z, sha512.W_7)
    with asm.loop(X + 1, 16):
        _schedule_word(asm)
    asm.pop(Z, Z + 1)
    asm.advance(Y, VARIABLES - ROOM)
    asm.op("rjmp", "1b")
    asm.grow(-2)

    asm.raw("4:")
    asm.move_stack(Y, -FRAME)


def parts(small: bool) -> list[str]:
    body = partial(compress, small=small)
    return [kernel("sha512_compress", Avr((), 1), CALLEE_SAVED, body, small)]
