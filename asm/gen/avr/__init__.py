"""The AVR kernels: their frames, and what each profile inlines."""

from functools import partial

from gen.avr import (
    chacha20,
    curves,
    field,
    field_products,
    flash,
    gcd,
    karatsuba,
    points,
    poly1305,
    products128,
    salsa20,
    sequences,
    sha256,
    sha512,
    tiny,
    wrappers,
)
from gen.avr.calls import (
    FIRST,
    OUT,
    SECOND,
    SHORT_CALLS,
    SYNTAX,
    Frame,
    Subroutine,
    kernel,
    product_subroutine,
    shared_saving,
    with_all_registers,
)
from gen.avr.machine import CALLEE_SAVED, Avr, Pointer, X, Y, Z
from gen.core.listing import ABOUT, source_file
from gen.fields import Build


class _Profile:
    """The subroutines of one build profile.

    `fast` inlines everything but the 128-bit product. `small` calls one copy of each part, and uses
    loops. In both, the field, the scalar arithmetic and Poly1305 call the same 128-bit product.
    """

    def __init__(self, small: bool) -> None:
        self.small = small
        self.frame = Frame(field_products.FRAME, small)
        self.multiply128 = product_subroutine(16, False, products128.multiply)
        if small:
            # It stores its whole result itself, so that its callers need no code for that.
            self.multiply128 = product_subroutine(16, False, self.multiply128.inline)
        square128 = product_subroutine(16, True, products128.square)
        about = "Y[0..15] = |Z[0..15] - Z[16..31]|, with the sign in r3."
        difference = Subroutine("difference", about, karatsuba.difference256, keeps="r20 to r31")

        exact = partial(karatsuba.product_in_memory, difference=difference.call if small else None)
        product = partial(exact, squaring=False, half_product=self.multiply128.call)
        self.multiply256 = product_subroutine(32, False, product)
        self.square256 = partial(exact, squaring=True, half_product=square128.call)

        reduce = field_products.reduction()
        finish = partial(field_products.finish, squaring=False, arriving=self.multiply128.unstored)
        multiply = partial(
            field_products.multiply,
            difference=difference.call if small else difference.inline,
            half_product=self.multiply128,
            reduce=reduce.call if small else finish,
        )
        square = partial(field_products.inline_square, half_square=square128.inline)
        if small:
            square = partial(
                field_products.small_square,
                difference=difference.call,
                half_square=square128.call,
                reduce=reduce.call,
            )
        self.operations = sequences.linear_subroutines(small) | {
            "mul": Subroutine("mul", "out = a * b (mod p), in the frame at Y.", multiply),
            "sqr": Subroutine("sqr", "out = a^2 (mod p), in the frame at Y.", square),
        }
        self.subroutines = [
            *(self.multiply128, square128, self.multiply256, *self.operations.values()),
        ]
        if small:
            self.subroutines += [difference, reduce, sequences.UNPACK]


def _field_product(profile: _Profile, stem: str) -> str:
    asm = with_all_registers()
    profile.frame.enter(asm)
    profile.operations[stem].call(asm)
    profile.frame.leave(asm)
    return SYNTAX.kernel(f"fe25519_{stem}", asm, asm.deepest)


def _squarings(profile: _Profile) -> str:
    asm, variables = with_all_registers(), field_products.VARIABLES
    frame = Pointer(asm, Y)
    profile.frame.enter(asm)
    again = asm.label()
    frame.write(variables, [OUT, OUT + 1, SECOND])
    profile.operations["sqr"].call(asm)
    frame.read(variables, [OUT, OUT + 1, SECOND])
    asm.do("movw", FIRST, OUT)
    asm.do("dec", SECOND)
    asm.op("brne", again)
    profile.frame.leave(asm)
    about = "(out, a, count): out = a^(2^count) (mod p), for count > 0, in the frame of one square."
    return SYNTAX.exported("saltpan_fe25519_squarings", about, asm)


def _reduce(small: bool) -> str:
    def body(asm: Avr) -> None:
        out, wide = wrappers.pointers(asm, X, Y)
        field.reduce(asm, out, wide, small)

    return kernel("fe25519_reduce", with_all_registers(X), CALLEE_SAVED, body, small)


def _times_121666(asm: Avr, looped: bool) -> None:
    out, a = wrappers.pointers(asm, X, Z)
    field.times_a24(asm, out, a, looped)


def _curve_kernels(profile: _Profile) -> list[str]:
    small, y = profile.small, (Y, Y + 1)
    scale = partial(_times_121666, looped=small)
    return [
        *(shared_saving() + profile.frame.shared() if small else []),
        *(subroutine.text() for subroutine in profile.subroutines),
        wrappers.product("mul256", 32, profile.multiply256.call, small=small),
        wrappers.product("sqr256", 32, profile.square256, small=small),
        *(_field_product(profile, stem) for stem in ("mul", "sqr")),
        *([] if small else [_squarings(profile)]),
        _reduce(small),
        *wrappers.add_and_subtract("fe25519", partial(field.add_or_subtract, looped=small)),
        kernel("fe25519_mul121666", Avr([*range(15, 26), *y], 15), (15, 16, 17, *y), scale),
        wrappers.swap("fe25519", 32, looped=small),
        *points.kernels(profile.frame, profile.operations),
        *gcd.parts(small),
        *flash.parts(small),
    ]


def _symmetric_kernels(profile: _Profile) -> list[str]:
    small = profile.small
    block = partial(poly1305.block, multiply128=profile.multiply128.call, small=small)
    nacl = sha512.parts(small) + [
        kernel(name, asm, CALLEE_SAVED, body, small)
        for name, asm, body in (
            ("poly1305_block", with_all_registers(Z), block),
            ("salsa20_core", Avr((), salsa20.ZERO), partial(salsa20.core, small=small)),
        )
    ]
    return nacl + sha256.parts(small) + chacha20.parts(small)


def _beside_tiny(profile: _Profile, parts: list[str]) -> list[str]:
    return [tiny.unless_replaced(part) for part in parts] if profile.small else parts


def files() -> dict[str, str]:
    return tiny.files() | {
        f"avr/{stem}_{name}.S": source_file(
            "avr",
            f"For AVR, in the {name} profile: {ABOUT[stem]}",
            f"defined(SALTPAN_ASM_AVR) && {'' if profile.small else '!'}defined(SALTPAN_SMALL)",
            [SHORT_CALLS, flash.DEFINITIONS, *_beside_tiny(profile, kernels(profile))],
        )
        for name, profile in (("fast", _Profile(small=False)), ("small", _Profile(small=True)))
        for stem, kernels in (("fe25519", _curve_kernels), ("symmetric", _symmetric_kernels))
    }


CURVE_BUILDS = (Build("avr", "avr/curves.S", curves.CONDITION, curves.SHIPPED, curves.source),)
