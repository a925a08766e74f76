"""The ladder's step and the Edwards group law, as calls of the shared arithmetic."""

from collections.abc import Mapping
from functools import partial

from gen.formulas import edwards25519, x25519
from gen.formulas.notation import Kind, Step
from gen.formulas.schedule import Action, AddMultiple, Branch, Schedule
from gen.formulas.schedules import PLAIN_DOUBLE
from gen.msp430.arithmetic import Arithmetic
from gen.msp430.calls import Element, first_word
from gen.msp430.frames import ARGUMENTS, Subroutine, kernel
from gen.msp430.inlining import Inlined
from gen.msp430.machine import SP, Msp430, Variant, Words

_ELEMENT_BYTES = 32
# The arguments are saved in the frame, in order.
_SAVED = Words(SP).first(len(ARGUMENTS))

_STEP = Schedule(
    x25519.STEP,
    """
    t = C
    x3 = D
    z3 = A
    x2 = B
    if add:
        z2 = CB
    t = U
    x2 = V
    if add:
        x3 = DA
        z3 = S
        x3 = T
        z2 = TT
        x3 = X3
        z3 = Z3
    z2 = BB
    t = AA
    x2 = X2
    t = E
    z2 = W fused with 121666
    z2 = Z2
    """,
)

_ADD = Schedule(
    edwards25519.ADD,
    """
    e = N
    x = X
    y = Y
    g = Z reversed
    g = D
    e = T
    e = C
    f = F
    g = G
    h = P
    x = M
    h = B
    x = A
    e = E
    h = H
    """,
)


def _call(asm: Msp430, routine: Subroutine, *operands: Element | str) -> None:
    """Calls the routine with each element's address. A string is an operand to pass by value."""
    loaded: dict[int, str] = {}
    pointers: dict[Element, str] = {}
    repeats = []
    for register, operand in zip(ARGUMENTS, operands, strict=False):
        if isinstance(operand, str):
            asm.do("mov", operand, register)
        elif operand in pointers:
            repeats.append((pointers[operand], register))
        else:
            asm.do("mov", loaded.get(operand[0], _SAVED[operand[0]]), register)
            loaded[operand[0]] = pointers[operand] = register
    for (_, index), register in pointers.items():
        if index:
            asm.do("add", f"#{_ELEMENT_BYTES * index}", register)
    for source, register in repeats:
        asm.do("mov", source, register)
    routine.call(asm)


class _Body:
    """Writes a schedule as calls. `flags` gives the number of the argument that holds each flag."""

    def __init__(
        self, asm: Msp430, shared: Arithmetic, schedule: Schedule, flags: Mapping[str, int]
    ) -> None:
        self._asm, self._shared, self._schedule, self._flags = asm, shared, schedule, flags
        # Only the ladder's step is worth the flash that inlining takes.
        self._inlined = Inlined(asm, lambda: _SAVED[0]) if schedule is _STEP else None

    def write(self) -> None:
        self._save_arguments()
        for action in self._schedule.actions:
            self._emit(action)

    def _save_arguments(self) -> None:
        """Saves the arguments in the frame.

        Each secret flag arrives as a byte, and becomes a mask.
        """
        asm, actions = self._asm, self._schedule.actions
        asm.frame_words = count = len(self._schedule.formula.arrays) + len(self._flags)
        secret = {action.flag for action in actions if isinstance(action, Step)}
        for flag, argument in self._flags.items():
            if flag in secret:
                asm.do("xor", "#-1", ARGUMENTS[argument])
                asm.do("and", "#1", ARGUMENTS[argument])
                asm.do("sub", "#1", ARGUMENTS[argument])
        asm.copy(_SAVED[:count], ARGUMENTS[:count])

    def _saved(self, flag: str) -> str:
        return _SAVED[self._flags[flag]]

    def _emit(self, action: Action) -> None:
        asm, shared, element = self._asm, self._shared, self._schedule.formula.position
        if isinstance(action, Step | AddMultiple):
            asm.note(action.comment)
        match action:
            case Branch(flag, body):
                asm.do("bit", "#1", self._saved(flag))
                with asm.unless("jeq"):
                    for inner in body:
                        self._emit(inner)
                if self._inlined:
                    self._inlined.forget()
            case _ if self._inlined:
                self._emit_inlined(self._inlined, action)
            case Step(Kind.NEGATE, out, a, flag=str(flag)) if out == a:
                _call(asm, shared.negate, element(out), self._saved(flag))
            case Step(kind, out, flag=None):
                _call(asm, getattr(shared, kind.value), *map(element, (out, *action.operands)))
            case _:
                raise ValueError(f"the MSP430 has no subroutine for {action}")

    def _emit_inlined(self, inlined: Inlined, action: Action) -> None:
        def word(place: str) -> int:
            return first_word(self._schedule.formula.position(place))

        match action:
            case AddMultiple(out, addend, 121666, a) if out == addend:
                inlined.add_times_121666(word(out), word(a))
            case Step(Kind.SELECT, out, a, str(b), str(flag)) if out in (a, b):
                other = a if out == b else b
                inlined.move(word(out), word(other), self._saved(flag), inverted=out == b)
            case Step(Kind.ADD | Kind.SUB as kind, out, a, str(b), None):
                inlined.add_or_subtract(word(out), word(a), word(b), kind is Kind.SUB)
            case Step(kind, out, flag=None):
                inlined.call(getattr(self._shared, kind.value), *map(word, (out, *action.operands)))
            case _:
                raise ValueError(f"the MSP430 has no inline code for {action}")


def kernels(variant: Variant, shared: Arithmetic) -> list[str]:
    def body(asm: Msp430, schedule: Schedule, flags: Mapping[str, int]) -> None:
        _Body(asm, shared, schedule, flags).write()

    bodies = {
        "x25519_step": partial(body, schedule=_STEP, flags={"swap": 1, "add": 2}),
        "ge25519_double": partial(body, schedule=PLAIN_DOUBLE, flags={}),
        "ge25519_add": partial(body, schedule=_ADD, flags={"negate": 2, "projective": 3}),
    }
    return [kernel(variant, name, write, multiplies=False) for name, write in bodies.items()]
