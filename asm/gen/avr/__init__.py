"""The AVR kernels: calling convention, frames, and what each profile inlines."""

from collections.abc import Callable
from functools import partial

from gen.avr import field, karatsuba
from gen.avr.machine import CALLEE_SAVED, Avr, Pointer, X, Y, Z
from gen.listing import Syntax, source_file

SYNTAX = Syntax(("r25:r24", "r23:r22", "r21:r20"))
OUT, FIRST, SECOND = 24, 22, 20
ZERO = 2

Part = Callable[[Avr], None]


def _reduce(asm: Avr) -> None:
    field.reduce(asm, Pointer(asm, X), Pointer(asm, Y))


def _every_register(*pointers: int) -> Avr:
    """All registers are free but the product's, Y, and these."""
    pairs = {X, Z} - set(pointers)
    return Avr([*range(2, 26), *(pair + i for pair in pairs for i in (0, 1))], ZERO)


class _Profile:
    """`fast` inlines the three big parts, and `small` calls one copy of each."""

    def __init__(self, small: bool) -> None:
        self.small = small
        self.subroutines: list[str] = []
        self.multiply128 = self._part(
            "mul128", "Y[0..31] = X[0..15] * Z[0..15].", karatsuba.multiply128, X, Z
        )
        self.square128 = self._part("sqr128", "Y[0..31] = Z[0..15]^2.", karatsuba.square128, Z)
        self.reduce = self._part("fold38", "X[0..31] = Y[0..63] (mod p).", _reduce, X)

    def _part(self, name: str, equation: str, generate: Part, *pointers: int) -> Part:
        body = _every_register(*pointers)
        generate(body)
        symbol, lines = f"saltpan_avr_{name}", list(body.lines)
        if self.small:
            body.op("ret")
            about = f"{equation} Needs r2 = 0, and keeps only that and Y."
            self.subroutines.append(SYNTAX.subroutine(symbol, about, body))

        def use(asm: Avr) -> None:
            asm.grow(body.deepest)
            asm.grow(-body.deepest)
            if self.small:
                asm.op("call", symbol)
            else:
                asm.lines += lines

        return use


def _kernel(name: str, asm: Avr, saved: tuple[int, ...], body: Part) -> str:
    asm.push(*saved)
    if asm.zero != 1:
        asm.do("clr", asm.zero)
    body(asm)
    if asm.zero != 1:
        asm.do("clr", 1)
    asm.pop(*saved)
    asm.op("ret")
    assert asm.depth == 0
    return SYNTAX.kernel(name, asm, asm.deepest)


def _product(profile: _Profile, squaring: bool, reduced: bool) -> str:
    def body(asm: Avr) -> None:
        asm.do("movw", Z, FIRST if squaring else SECOND)
        if not squaring:
            asm.do("movw", X, FIRST)
        if reduced:
            asm.move_stack(Y, 64)
            asm.advance(Y, 1)
            asm.push(OUT, OUT + 1)
        else:
            asm.do("movw", Y, OUT)
        karatsuba.product256(asm, squaring, profile.square128 if squaring else profile.multiply128)
        if reduced:
            asm.pop(X, X + 1)
            profile.reduce(asm)
            asm.move_stack(Y, -64)

    stem = "sqr" if squaring else "mul"
    asm = _every_register(Z) if squaring else _every_register(X, Z)
    return _kernel(f"fe25519_{stem}" if reduced else f"{stem}256", asm, CALLEE_SAVED, body)


def _reduce_alone(profile: _Profile) -> str:
    def body(asm: Avr) -> None:
        asm.do("movw", X, OUT)
        asm.do("movw", Y, FIRST)
        profile.reduce(asm)

    return _kernel("fe25519_reduce", _every_register(X), CALLEE_SAVED, body)


def _pointers(asm: Avr, *pairs: int) -> list[Pointer]:
    """Moves the arguments, in order, into these pointer registers."""
    for pair, argument in zip(pairs, (OUT, FIRST, SECOND), strict=False):
        asm.do("movw", pair, argument)
    return [Pointer(asm, pair) for pair in pairs]


def _add_or_subtract(asm: Avr, subtract: bool) -> None:
    out, a, b = _pointers(asm, X, Y, Z)
    field.add_or_subtract(asm, out, a, b, subtract)


def _times_121666(asm: Avr) -> None:
    field.times_121666(asm, *_pointers(asm, X, Z))


def _swap(asm: Avr, looped: bool) -> None:
    a, b = _pointers(asm, Y, Z)
    asm.do("neg", SECOND)
    if looped:
        asm.immediate("ldi", SECOND + 1, 8)
        asm.raw("1:")
    field.conditional_swap(asm, a, b, SECOND, 4 if looped else 32)
    if looped:
        asm.advance(Y, 4)
        asm.advance(Z, 4)
        asm.do("dec", SECOND + 1)
        asm.op("brne", "1b")
    asm.do("clr", 1)


def _file(small: bool) -> str:
    profile = _Profile(small)
    y, scratch = (Y, Y + 1), range(18, 26)
    kernels = [
        *(
            _product(profile, square, reduced)
            for reduced in (False, True)
            for square in (False, True)
        ),
        _reduce_alone(profile),
        _kernel("fe25519_add", Avr(scratch, 1), y, partial(_add_or_subtract, subtract=False)),
        _kernel("fe25519_sub", Avr(scratch, 1), y, partial(_add_or_subtract, subtract=True)),
        _kernel(
            "fe25519_mul121666", Avr([*range(15, 26), *y], 15), (15, 16, 17, *y), _times_121666
        ),
        _kernel("fe25519_cswap", Avr(range(22, 26), 1), y, partial(_swap, looped=small)),
    ]
    condition = f"defined(SALTPAN_ASM_AVR) && {'' if small else '!'}defined(SALTPAN_SMALL)"
    about = f"AVR field kernels, {'small' if small else 'fast'} profile."
    return source_file("avr", about, condition, profile.subroutines + kernels)


def files() -> dict[str, str]:
    return {"avr/fe25519_fast.S": _file(small=False), "avr/fe25519_small.S": _file(small=True)}
