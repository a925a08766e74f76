"""The AVR kernels: their frames, and what each profile inlines."""

from functools import partial

from gen.avr import curves, field, flash, gcd, karatsuba, poly1305, salsa20, sha512, wrappers
from gen.avr.calls import (
    FIRST,
    OUT,
    Part,
    Subroutine,
    every_register,
    kernel,
    product_subroutine,
    shared_saving,
)
from gen.avr.machine import CALLEE_SAVED, Avr, Pointer, X, Y, Z
from gen.fields import Build
from gen.listing import ABOUT, source_file


def _reduce(asm: Avr, looped: bool) -> None:
    field.reduce(asm, Pointer(asm, X), Pointer(asm, Y), looped)


class _Profile:
    """`fast` inlines the big parts, and `small` calls one copy of each, and has loops.

    In both, the field and the scalars share the 256-bit product, and Poly1305 calls the 128-bit.
    """

    def __init__(self, small: bool) -> None:
        self.small = small
        self.multiply128 = product_subroutine(16, False, karatsuba.multiply128)
        square128 = product_subroutine(16, True, karatsuba.square128)
        reduce = Subroutine(
            "fold38", "X[0..31] = Y[0..63] (mod p).", partial(_reduce, looped=small), X
        )
        product = partial(
            karatsuba.product_in_memory, squaring=False, half_product=self._use(self.multiply128)
        )
        self.multiply256 = product_subroutine(32, False, product)
        self.square256 = partial(
            karatsuba.product_in_memory, squaring=True, half_product=self._use(square128)
        )
        self.reduce = self._use(reduce)
        self.subroutines = [self.multiply128, self.multiply256, *[square128, reduce] * small]

    def _use(self, subroutine: Subroutine) -> Part:
        return subroutine.call if self.small else subroutine.inline


def _product(profile: _Profile, squaring: bool, reduced: bool) -> str:
    stem = "sqr" if squaring else "mul"
    name = f"fe25519_{stem}" if reduced else f"{stem}256"
    product = profile.square256 if squaring else profile.multiply256.call
    reduce = profile.reduce if reduced else None
    return wrappers.product(name, 32, product, reduce, profile.small)


def _reduce_alone(profile: _Profile) -> str:
    def body(asm: Avr) -> None:
        asm.do("movw", X, OUT)
        asm.do("movw", Y, FIRST)
        profile.reduce(asm)

    return kernel("fe25519_reduce", every_register(X), CALLEE_SAVED, body, profile.small)


def _times_121666(asm: Avr, looped: bool) -> None:
    out, a = wrappers.pointers(asm, X, Z)
    field.times_121666(asm, out, a, looped)


def _curve_kernels(profile: _Profile) -> list[str]:
    small, y = profile.small, (Y, Y + 1)
    scale = partial(_times_121666, looped=small)
    return [
        *(shared_saving() if small else []),
        *(subroutine.text() for subroutine in profile.subroutines),
        *(
            _product(profile, square, reduced)
            for reduced in (False, True)
            for square in (False, True)
        ),
        _reduce_alone(profile),
        *wrappers.add_and_subtract("fe25519", partial(field.add_or_subtract, looped=small)),
        kernel("fe25519_mul121666", Avr([*range(15, 26), *y], 15), (15, 16, 17, *y), scale),
        wrappers.swap("fe25519", 32, looped=small),
        *gcd.parts(small),
        *flash.parts(small),
    ]


def _symmetric_kernels(profile: _Profile) -> list[str]:
    small = profile.small
    block = partial(poly1305.block, multiply128=profile.multiply128.call, small=small)
    return sha512.parts(small) + [
        kernel(name, asm, CALLEE_SAVED, body, small)
        for name, asm, body in (
            ("poly1305_block", every_register(Z), block),
            ("salsa20_core", Avr((), salsa20.ZERO), partial(salsa20.core, small=small)),
        )
    ]


def files() -> dict[str, str]:
    return {
        f"avr/{stem}_{name}.S": source_file(
            "avr",
            f"For AVR, in the {name} profile: {ABOUT[stem]}",
            f"defined(SALTPAN_ASM_AVR) && {'' if profile.small else '!'}defined(SALTPAN_SMALL)",
            [flash.DEFINITIONS, *kernels(profile)],
        )
        for name, profile in (("fast", _Profile(small=False)), ("small", _Profile(small=True)))
        for stem, kernels in (("fe25519", _curve_kernels), ("symmetric", _symmetric_kernels))
    }


CURVE_BUILDS = (Build("avr", "avr/curves.S", curves.CONDITION, curves.SHIPPED, curves.source),)
