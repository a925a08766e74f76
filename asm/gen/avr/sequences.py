"""Field operations as calls of subroutines that share one frame.

A field element's "place" is its index in the kernel's array.
"""

import itertools
from collections.abc import Mapping, Sequence
from functools import partial

from gen.avr import butterflies, field, field_products, scaling
from gen.avr.calls import FIRST, OUT, SECOND, Part, Subroutine
from gen.avr.field_products import FRAME, MUL_SAME_FACTOR, VARIABLES
from gen.avr.machine import Avr, Pointer, X, Y, Z
from gen.core.listing import Listing
from gen.formulas.notation import Formula, Kind, Step
from gen.formulas.schedule import Action, AddMultiple, Branch, Butterfly

# In the frame: the addresses of the array and of the addend, and the public flag.
ARRAY, ADDEND, FLAG = VARIABLES, VARIABLES + 2, VARIABLES + 4
# The addend's elements are numbered from this place up.
_ADDEND_PLACE = 8

# The subroutines "mul", "sqr", "scale" and, in the fast profile, "butterfly".
Operations = Mapping[str, Subroutine]


def _unpack(asm: Avr) -> None:
    """Turns packed places into the three addresses of a call.

    r24 is 32 times the first place, plus twice the second. r20 is 16 times the third.
    """
    frame = Pointer(asm, Y)
    asm.do("mov", FIRST, OUT)
    asm.do("swap", FIRST)
    array = frame.read(ARRAY, [X, X + 1])
    for pair in (OUT, FIRST, SECOND):
        if pair == SECOND:
            asm.do("lsl", pair)
            asm.op("brcc", "1f")
            frame.read(ADDEND, array)
            asm.raw("1:")
        else:
            asm.immediate("andi", pair, 0xE0)
        asm.do("clr", pair + 1)
        asm.chain([pair, pair + 1], array)


UNPACK = Subroutine("unpack", "Turns the places in r24 and r20 into three addresses.", _unpack)


def _with_y(asm: Avr, body: Part) -> None:
    """Emits `body` with the three arguments in X, Y and Z, then points Y at the frame again."""
    kept = asm.copy_two([Y, Y + 1])
    for pair, argument in ((X, OUT), (Y, FIRST), (Z, SECOND)):
        asm.do("movw", pair, argument)
    body(asm)
    asm.do("movw", Y, kept[0])


def _scale(asm: Avr) -> None:
    out, addend, a = (Pointer(asm, pair) for pair in (X, Y, Z))
    field.times_a24(asm, out, a, True, addend)


def _scale_difference(asm: Avr) -> None:
    for pair, source in ((X, Y), (Y, OUT), (Z, FIRST)):
        asm.do("movw", pair, source)
    scaling.difference_and_multiple(asm)
    asm.do("movw", Y, X)


def linear_subroutines(small: bool) -> dict[str, Subroutine]:
    """Returns the subroutines by name. `small` has no butterfly, and calls sub and add instead."""
    parts: dict[str, tuple[str, Part]] = {
        "scale": ("(a, out) = (a - out, out + 121666 (a - out))", _scale_difference),
        "butterfly": ("(a, out) = (a + b, a - b)", partial(_with_y, body=butterflies.butterfly)),
    }
    if small:
        parts = {"scale": ("out = a + 121665 b", partial(_with_y, body=_scale))}
    return {
        name: Subroutine(name, f"{equation} (mod p).", body, X, Z)
        for name, (equation, body) in parts.items()
    }


class Calls:
    """Emits a schedule's actions as calls.

    `fast` computes the addresses inline. `small` passes packed places to a stub that unpacks them.
    """

    def __init__(self, asm: Avr, operations: Operations, small: bool) -> None:
        self._asm, self._small = asm, small
        # Symbols, with their bytes of stack. The C's add and sub keep r2, and need no r1 = 0.
        self._callees = {name: (callee.symbol, callee.stack) for name, callee in operations.items()}
        self._callees |= {name: (f"saltpan_fe25519_{name}", 2) for name in ("add", "sub")}
        self._callees["again"] = (MUL_SAME_FACTOR, operations["mul"].stack)
        self._frame = Pointer(asm, Y)
        self._stubs: dict[str, int] = {}
        self._labels = itertools.count(1)
        # The place of the factor whose |low half - high half| is still in the frame, if any.
        self._factor: int | None = None
        # The place of the factor for which that is kept beyond the frame, if any.
        self._prepared: int | None = None

    def _addresses(self, places: tuple[int, ...]) -> None:
        self._frame.read(ARRAY, [OUT, OUT + 1])
        for pair, place in reversed(list(zip((OUT, FIRST, SECOND), places, strict=False))):
            if place >= _ADDEND_PLACE:
                self._frame.read(ADDEND, [pair, pair + 1])
            elif pair != OUT:
                self._asm.do("movw", pair, OUT)
            if place % _ADDEND_PLACE:
                self._asm.advance(pair, 32 * (place % _ADDEND_PLACE))

    def _call(self, name: str, *places: int) -> None:
        asm, (symbol, stack) = self._asm, self._callees[name]
        asm.grow(stack)
        asm.grow(-stack)
        if self._factor == places[0]:
            self._factor = None
        if not self._small:
            self._addresses(places)
            if name == "mul" and places[2] == self._prepared:
                field_products.call_with_known_factor(asm, FRAME)
                self._factor = None
            else:
                asm.op("call", symbol)
            return
        asm.immediate("ldi", OUT, places[0] << 5 | places[1] << 1)
        for place in places[2:]:
            asm.immediate("ldi", SECOND, place << 4)
        if name not in self._stubs:
            self._stubs[name] = next(self._labels)
        asm.op("rcall", f"{self._stubs[name]}f")

    def prepare(self, place: int) -> None:
        """Speeds up every later product by this element, which must not change."""
        self._asm.do("movw", Z, OUT)
        self._asm.advance(Z, 32 * place)
        field_products.prepare_factor(self._asm, FRAME)
        self._prepared = place

    def scale_difference(self, total: int, difference: int) -> None:
        """Emits difference -= total, and then total += 121666 difference."""
        self._factor = None
        self._call("scale", total, difference)

    def stubs(self) -> Listing:
        stubs = Listing()
        for name, label in self._stubs.items():
            stubs.raw(f"{label}:")
            if name == "sqr":
                stubs.note("what was in r20 may be secret, and must not reach the branch")
                stubs.op("clr", f"r{SECOND}")
            stubs.op("call", UNPACK.symbol)
            stubs.op("jmp", self._callees[name][0])
        return stubs

    def follow(self, formula: Formula, actions: Sequence[Action]) -> None:
        def numbers(*places: str) -> list[int]:
            return [_ADDEND_PLACE * array + i for array, i in map(formula.position, places)]

        for action in actions:
            if isinstance(action, Step | Butterfly | AddMultiple):
                self._asm.note(action.comment)
            match action:
                case Step(Kind.MUL, out, a, str(b), None):
                    self._multiply(*numbers(out, a, b))
                case Step(Kind.SQR, out, a):
                    [self._factor] = numbers(a)
                    self._call("sqr", *numbers(out, a))
                case Step(Kind.ADD | Kind.SUB as kind, out, a, str(b)):
                    self._call(kind.value, *numbers(out, a, b))
                case AddMultiple(out, addend, 121665, a):
                    self._call("scale", *numbers(out, addend, a))
                case Butterfly(total, difference, a, b) if total == a and difference not in (a, b):
                    self._butterfly(*numbers(difference, a, b))
                case Branch(_, body):
                    # A kernel has at most one public flag, which it has saved at FLAG.
                    label = next(self._labels)
                    self._frame.read(FLAG, [0])
                    self._asm.immediate("sbrs", 0, 0)
                    self._asm.op("rjmp", f"{label}f")
                    self.follow(formula, body)
                    self._asm.raw(f"{label}:")
                    self._factor = None
                case _:
                    raise ValueError(f"the AVR has no subroutine for {action}")

    def _multiply(self, out: int, a: int, b: int) -> None:
        name = "again" if b == self._factor else "mul"
        self._factor = b
        self._call(name, out, a, b)

    def _butterfly(self, difference: int, a: int, b: int) -> None:
        """Emits difference = a - b, and a = a + b."""
        self._factor = None
        if self._small:
            self._call("sub", difference, a, b)
            self._call("add", a, a, b)
        else:
            self._call("butterfly", difference, a, b)
