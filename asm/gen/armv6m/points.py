"""The ladder's step and the Edwards group law, as calls of the inner routines."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from gen.armv6m import calls, frames
from gen.armv6m.allocation import register_list
from gen.armv6m.routines import ROUTINES
from gen.core.listing import Listing
from gen.formulas import edwards25519, x25519
from gen.formulas.notation import Kind, Step
from gen.formulas.schedule import Action, AddMultiple, Branch, Schedule

_BYTES = 32

# The inner routines, by name.
Routines = Mapping[str, frames.Code]

# Each selection is followed by the product that frees a place, so five places are enough.
STEP = Schedule(
    x25519.STEP,
    """
    t = D
    x3 = C
    z3 = B
    x2 = A
    z2 = U
    if add:
        x2 = DA reversed
    t = V
    if add:
        x3 = CB
        z3 = T
        x3 = S
        x3 = X3
        z3 = TT
        z3 = Z3
    t = BB
    z2 = AA
    x2 = X2
    z2 = E
    t = W fused with 121666
    z2 = Z2
    """,
)

_DOUBLE = Schedule(
    edwards25519.DOUBLE,
    """
    x = X
    y = Y
    f = Z
    e = S
    e = SS
    x = A
    y = B
    f = ZZ
    f = C
    g = G
    h = H
    e = E
    f = F
    """,
)

_ADD = Schedule(
    edwards25519.ADD,
    """
    e = N
    x = X
    y = Y
    g = Z
    g = D
    e = T
    e = C
    f = F
    g = G
    h = M
    y = P
    y = B
    h = A
    e = E
    h = H
    """,
)


@dataclass(frozen=True)
class _Element:
    # The argument that points to its array.
    argument: int
    index: int

    @property
    def next(self) -> "_Element":
        return _Element(self.argument, self.index + 1)


@dataclass(frozen=True)
class Kernel:
    text: str
    # The inner routines that it calls.
    called: set[str]


class _Writer:
    """Writes a kernel from a schedule. Its frame holds only the arguments numbered in `keeps`.

    `flags` gives the number of the argument that holds each flag. Each inner routine leaves a
    pointer to the end of its result, and the next operands' addresses are computed from that.
    With `inline`, only the products are called.
    """

    def __init__(
        self,
        routines: Routines,
        schedule: Schedule,
        keeps: Sequence[int],
        flags: Mapping[str, int],
        inline: bool = False,
    ) -> None:
        self.asm = Listing()
        self._routines, self._schedule, self._kept, self._flags = routines, schedule, keeps, flags
        self._inline, self._deepest = inline, 0
        self._called: set[str] = set()
        # The places that are known to hold a product, which is below 2^255 + 2^225.
        self._products: set[str] = set()
        # What the registers are known to point to.
        self._pointers = {"r0": _Element(0, 0)}
        if keeps:
            self.asm.op("push", register_list([f"r{argument}" for argument in keeps]))

    def _load_argument(self, register: str, argument: int) -> None:
        self.asm.op("ldr", register, f"[sp, #{4 * self._kept.index(argument)}]")
        self._pointers.pop(register, None)

    def _point(self, register: str, element: _Element) -> None:
        """Points the register at the element, starting from a known pointer if there is one."""
        near = [name for name, held in self._pointers.items() if held.argument == element.argument]
        exact = [name for name in near if self._pointers[name] == element]
        is_kept = element.index == 0 and element.argument in self._kept
        if register in exact or (register in near and not exact):
            index = self._pointers[register].index
        elif exact or (near and not is_kept):
            source = (exact or near)[0]
            self.asm.op("mov", register, source)
            index = self._pointers[source].index
        else:
            self._load_argument(register, element.argument)
            index = 0
        if index != element.index:
            mnemonic = "adds" if index < element.index else "subs"
            self.asm.op(mnemonic, register, f"#{_BYTES * abs(element.index - index)}")
        self._pointers[register] = element

    def _point_to(self, *elements: _Element) -> None:
        """Points r0, r1 and so on at the elements. A useful pointer is copied before it changes."""
        wanted = {f"r{number}": element for number, element in enumerate(elements)}
        at_hand = self._pointers.copy()
        for register in sorted(
            wanted, key=lambda name: (wanted[name] not in at_hand.values(), name not in at_hand)
        ):
            self._point(register, wanted[register])

    def _elements(self, *places: str) -> list[_Element]:
        return [_Element(*self._schedule.formula.position(place)) for place in places]

    def _call(self, routine: str, *places: str, flag: str | None = None) -> None:
        out, *operands = self._elements(*places)
        self._point_to(out, *operands)
        if flag:
            self._load_argument("r3", self._flags[flag])
        code, is_leaf = self._routines[routine], ROUTINES[routine].is_leaf
        if self._inline and is_leaf:
            self.asm.lines += frames.Code(code.steps[:-1], code.stack_bytes).listing().lines
        else:
            self.asm.op("bl", calls.inner(routine))
            self._called.add(routine)
        self._pointers = {code.result_end: out.next}
        self._deepest = max(self._deepest, code.stack_bytes)
        self._products.discard(places[0])
        if routine in ("mul", "sqr"):
            self._products.add(places[0])

    @contextmanager
    def _only_if(self, argument: int, far: bool) -> Iterator[None]:
        """Branches around the body if the argument, which is public, is 0."""
        spare = next(name for name in ("r3", "r4") if name not in self._pointers)
        self._load_argument(spare, argument)
        self.asm.op("cmp", spare, "#0")
        if far:
            self.asm.op("bne", "2f")
            self.asm.op("b", "1f")
            self.asm.raw("2:")
        else:
            self.asm.op("beq", "1f")
        skipped, products = self._pointers.copy(), self._products.copy()
        yield
        self.asm.raw("1:")
        self._products &= products
        self._pointers = {
            name: element
            for name, element in skipped.items()
            if self._pointers.get(name) == element
        }

    def _emit(self, action: Action) -> None:
        if isinstance(action, Step | AddMultiple):
            self.asm.note(action.comment)
        match action:
            case Branch(flag, body):
                with self._only_if(self._flags[flag], far=self._inline and len(body) > 1):
                    for inner in body:
                        self._emit(inner)
            case AddMultiple(out, addend, 121666, a):
                self._call("add_scaled", out, addend, a)
            case Step(Kind.SELECT, out, flag=str(flag)):
                self._call("choose", out, *action.operands, flag=flag)
            case Step(Kind.NEGATE, out, a) if action is self._schedule.actions[0]:
                self.asm.note("negate is still in r2")
                self._call("negate_if", out, a)
            case Step(Kind.ADD | Kind.SUB as kind, out, a, str(b)) if b in self._products:
                self._call(f"{kind.value}_product", out, a, b)
            case Step(kind, out, flag=None):
                self._call(kind.value, out, *action.operands)
            case _:
                raise ValueError(f"ARMv6-M has no routine for {action}")

    def kernel(self, name: str) -> Kernel:
        for action in self._schedule.actions:
            self._emit(action)
        frame_bytes = 4 * len(self._kept)
        if frame_bytes:
            self.asm.op("add", "sp", f"#{frame_bytes}")
        stack_bytes = frames.SAVED_BYTES + frame_bytes + self._deepest
        text = calls.SYNTAX.kernel(name, frames.saving_all(self.asm), stack_bytes)
        return Kernel(text, self._called)


def ladder_step(routines: Routines) -> Kernel:
    flags = {"swap": 1, "add": 2}
    return _Writer(routines, STEP, (0, 1, 2), flags, inline=True).kernel("x25519_step")


def double(routines: Routines) -> Kernel:
    return _Writer(routines, _DOUBLE, (), {}).kernel("ge25519_double")


def add(routines: Routines) -> Kernel:
    return _Writer(routines, _ADD, (1, 3), {"projective": 3}).kernel("ge25519_add")
