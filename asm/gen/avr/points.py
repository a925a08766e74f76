"""The ladder's step and the Edwards group law, as calls of subroutines that share one frame.

Each kernel saves the registers once. A field element's "place" is its index in the array.
"""

import itertools
from collections.abc import Mapping, Sequence
from functools import partial

from gen.avr import butterflies, field, field_products, scaling, schedules
from gen.avr.calls import FIRST, OUT, SECOND, SYNTAX, Frame, Part, Subroutine, with_all_registers
from gen.avr.field_products import FACTOR_BYTES, FRAME, MUL_SAME_FACTOR, VARIABLES
from gen.avr.machine import Avr, Pointer, X, Y, Z
from gen.core.listing import Listing
from gen.formulas.notation import Formula, Kind, Step
from gen.formulas.schedule import Action, AddMultiple, Branch, Butterfly, Exchange

# In the frame: the addresses of the array and of the addend, and the public flag.
_ARRAY, _ADDEND, _FLAG = VARIABLES, VARIABLES + 2, VARIABLES + 4
# The fast ladder has no addend, and keeps its swaps there. Above the flag is its count of steps.
_SWAPS = _ADDEND
_STEPS = "saltpan_x25519_steps"
# The addend's elements are numbered from this place up.
_ADDEND_PLACE = 8
# The register of the fourth argument.
_FOURTH = 18
_EXCHANGE = Exchange((("x2", "x3"), ("z2", "z3")), "swap")

# The subroutines "mul", "sqr", "scale" and, in the fast profile, "butterfly".
Operations = Mapping[str, Subroutine]


def _unpack(asm: Avr) -> None:
    """Turns packed places into the three addresses of a call.

    r24 is 32 times the first place, plus twice the second. r20 is 16 times the third.
    """
    frame = Pointer(asm, Y)
    asm.do("mov", FIRST, OUT)
    asm.do("swap", FIRST)
    array = frame.read(_ARRAY, [X, X + 1])
    for pair in (OUT, FIRST, SECOND):
        if pair == SECOND:
            asm.do("lsl", pair)
            asm.op("brcc", "1f")
            frame.read(_ADDEND, array)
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


class _Calls:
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
        self._frame.read(_ARRAY, [OUT, OUT + 1])
        for pair, place in reversed(list(zip((OUT, FIRST, SECOND), places, strict=False))):
            if place >= _ADDEND_PLACE:
                self._frame.read(_ADDEND, [pair, pair + 1])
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
                    # A kernel has at most one public flag, which it has saved at _FLAG.
                    label = next(self._labels)
                    self._frame.read(_FLAG, [0])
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


def _swap_points(asm: Avr) -> None:
    """Swaps the points in a bytewise loop: shorter than two cswap calls, and about as fast."""
    for pair in (X, Z):
        asm.do("movw", pair, OUT)
    asm.advance(Z, 64)
    with asm.loop(OUT, 64):
        for register, name in ((0, "X"), (1, "Z")):
            asm.op("ld", f"r{register}", name)
        asm.do("mov", SECOND, 0)
        field.exchange(asm, [0], [1], [SECOND], FIRST)
        for register, name in ((0, "X+"), (1, "Z+")):
            asm.op("st", name, f"r{register}")


def _small_step(asm: Avr, calls: _Calls, _small: bool) -> None:
    exchange, *rest = schedules.SMALL_STEP.actions
    assert exchange == _EXCHANGE
    Pointer(asm, Y).write(_FLAG, [SECOND])
    asm.do("neg", FIRST)
    _swap_points(asm)
    calls.follow(schedules.SMALL_STEP.formula, rest)


def _enter_steps(asm: Avr) -> None:
    """Gives the kernel a second entry, for several steps, and moves the swaps to the top bits."""
    asm.do("neg", FIRST)
    asm.do("mov", FIRST + 1, FIRST)
    asm.immediate("ori", SECOND, 2)
    asm.op("rjmp", f"{_STEPS}_aligned")
    asm.note("(s, swaps, add, count): 1 to 16 steps, for the low bits of swaps, highest first")
    asm.op(".global", _STEPS)
    asm.raw(f"{_STEPS}:")
    for _ in range(2):
        asm.do("add", SECOND, _FOURTH)
    asm.raw(f"{_STEPS}_shift:")
    asm.immediate("cpi", _FOURTH, 16)
    asm.op("breq", f"{_STEPS}_aligned")
    asm.chain([FIRST, FIRST + 1], [FIRST, FIRST + 1])
    asm.do("inc", _FOURTH)
    asm.op("rjmp", f"{_STEPS}_shift")
    asm.raw(f"{_STEPS}_aligned:")


def _fast_steps(asm: Avr, calls: _Calls, _small: bool) -> None:
    """Emits the loop over steps. Some of the schedule's actions are fused, in fixed places."""
    formula, frame = schedules.FAST_STEP.formula, Pointer(asm, Y)
    exchange, first, second, *middle, difference, multiple, last = schedules.FAST_STEP.actions
    assert exchange == _EXCHANGE
    assert first == Butterfly("x2", "z2", "x2", "z2")
    assert second == Butterfly("x3", "z3", "x3", "z3")
    assert difference == Step(Kind.SUB, "z2", "z2", "t")
    assert multiple == AddMultiple("t", "t", 121666, "z2")
    frame.write(_SWAPS, [FIRST, FIRST + 1, SECOND])
    free = set(asm.free)
    calls.prepare(formula.position("x1")[1])
    asm.free = free

    asm.raw(f"{_STEPS}_next:")
    swaps = frame.read(_SWAPS, [FIRST, FIRST + 1])
    asm.chain(swaps, swaps)
    mask = asm.carry_mask()
    frame.write(_SWAPS, swaps)
    frame.read(_ARRAY, [Z, Z + 1])
    asm.do("movw", Y, Z)
    asm.advance(Z, 64)
    butterflies.swapped_butterflies(asm, mask)
    asm.read_stack_pointer(Y)
    asm.advance(Y, 1)
    calls.follow(formula, middle)
    asm.note("E = AA - BB, W = BB + 121666 E")
    calls.scale_difference(*(formula.position(place)[1] for place in ("t", "z2")))
    calls.follow(formula, [last])
    frame.read(_FLAG, [OUT])
    asm.immediate("subi", OUT, 2)
    frame.write(_FLAG, [OUT])
    asm.do("lsr", OUT)
    asm.op("breq", ".+2")
    asm.op("rjmp", f"{_STEPS}_next")


def _double(_asm: Avr, calls: _Calls, _small: bool) -> None:
    calls.follow(schedules.DOUBLE.formula, schedules.DOUBLE.actions)


def _add(asm: Avr, calls: _Calls, small: bool) -> None:
    """Emits the point addition. Its conditional negation is inlined."""
    formula, (negation, *rest) = schedules.ADD.formula, schedules.ADD.actions
    assert negation == Step(Kind.NEGATE, "e", "e", flag="negate")
    Pointer(asm, Y).write(_ADDEND, [FIRST, FIRST + 1, _FOURTH])
    asm.do("movw", Z, OUT)
    asm.advance(Z, 32 * formula.position("e")[1])
    asm.do("neg", SECOND)
    asm.free.remove(SECOND)
    butterflies.negate(asm, SECOND, 1 if small else 8)
    calls.follow(formula, rest)


def kernels(shared: Frame, operations: Operations) -> list[str]:
    texts = []
    steps = (
        (_small_step, shared) if shared.small else (_fast_steps, Frame(FRAME + FACTOR_BYTES, False))
    )
    for name, body, frame in (
        ("x25519_step", *steps),
        ("ge25519_double", _double, shared),
        ("ge25519_add", _add, shared),
    ):
        asm = with_all_registers(Z)
        calls = _Calls(asm, operations, frame.small)
        if body is _fast_steps:
            _enter_steps(asm)
        frame.enter(asm)
        Pointer(asm, Y).write(_ARRAY, [OUT, OUT + 1])
        body(asm, calls, frame.small)
        frame.leave(asm)
        asm.lines += calls.stubs().lines
        texts.append(SYNTAX.kernel(name, asm, asm.deepest))
    return texts
