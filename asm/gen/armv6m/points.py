"""The ladder's step and the Edwards formulas, as calls of the inner routines.

csrc/lib/x25519_step.c and ge25519_formulas.c have the formulas, and their names.
"""

from dataclasses import dataclass

from gen.armv6m import calls, frames
from gen.listing import Listing

_BYTES = 32


@dataclass(frozen=True)
class _Element:
    # The argument that points to its array, or None for one in the frame.
    argument: int | None
    index: int


def _array(argument: int | None, count: int) -> list[_Element]:
    return [_Element(argument, index) for index in range(count)]


class _Kernel:
    """Its frame has some elements, and above them its arguments."""

    def __init__(self, arguments: int, elements: int = 0) -> None:
        self.asm = Listing()
        self._arguments_at = _BYTES * elements
        self._frame_bytes = self._arguments_at + 4 * arguments
        self.asm.op("push", f"{{r0-r{arguments - 1}}}" if arguments > 1 else "{r0}")
        if elements:
            self.asm.op("sub", "sp", f"#{self._arguments_at}")

    def load_argument(self, register: str, argument: int) -> None:
        self.asm.op("ldr", register, f"[sp, #{self._arguments_at + 4 * argument}]")

    def point_to(self, *elements: _Element) -> None:
        """In r0, r1 and so on. An array's address is loaded once, for its lowest element."""
        placed = [(f"r{number}", element) for number, element in enumerate(elements)]
        known: dict[int, tuple[str, int]] = {}
        for register, element in sorted(placed, key=lambda pair: pair[1].index):
            if element.argument is None:
                self.asm.op("add", register, "sp", f"#{_BYTES * element.index}")
                continue
            source, index = known.get(element.argument, (None, 0))
            if source:
                self.asm.op("mov", register, source)
            else:
                self.load_argument(register, element.argument)
            if element.index > index:
                self.asm.op("adds", register, f"#{_BYTES * (element.index - index)}")
            known[element.argument] = register, element.index

    def call(self, routine: str, *elements: _Element, gives: str = "") -> None:
        if gives:
            self.asm.note(gives)
        self.point_to(*elements)
        self.asm.op("bl", calls.inner(routine))

    def mix(self, total: _Element, difference: _Element, a: _Element, b: _Element) -> None:
        """The total may be in a's place or b's."""
        self.call("sub", difference, a, b)
        self.call("add", total, a, b)

    def skip_unless(self, argument: int) -> None:
        """To the next label 1. The flag is public."""
        self.load_argument("r0", argument)
        self.asm.op("cmp", "r0", "#0")
        self.asm.op("beq", "1f")

    def text(self, name: str, inner_stack_bytes: int) -> str:
        self.asm.op("add", "sp", f"#{self._frame_bytes}")
        stack_bytes = frames.SAVED_BYTES + self._frame_bytes + inner_stack_bytes
        return calls.SYNTAX.kernel(name, frames.saving_all(self.asm), stack_bytes)


def _choose_two(asm: Listing) -> None:
    """Copies two elements to r0: from r2 if r3 is 1, and from r1 if it is 0."""
    for _ in range(2 * _BYTES // 8):
        asm.op("ldm", "r1!", "{r4, r5}")
        asm.op("ldm", "r2!", "{r6, r7}")
        for first, second in (("r4", "r6"), ("r5", "r7")):
            asm.op("subs", second, first)
            asm.op("muls", second, "r3")
            asm.op("adds", first, second)
        asm.op("stm", "r0!", "{r4, r5}")


def ladder_step(inner_stack_bytes: int) -> str:
    kernel = _Kernel(arguments=3, elements=2)
    (x2, z2, x3, z3, _, x1), (v, w) = _array(0, 6), _array(None, 2)
    kernel.asm.note("A and B, then C and D")
    kernel.mix(v, w, x2, z2)
    kernel.mix(x2, z2, x3, z3)
    kernel.asm.note("the sum is the same either way round, so only the doubling needs the choice")
    kernel.point_to(x3, v, x2)
    kernel.load_argument("r3", 1)
    _choose_two(kernel.asm)
    kernel.skip_unless(2)
    kernel.call("mul", v, v, z2, gives="DA")
    kernel.call("mul", w, w, x2, gives="CB")
    kernel.call("sub", z2, v, w)
    kernel.call("add", x2, v, w)
    kernel.asm.raw("1:")
    kernel.call("sqr", v, x3, gives="AA")
    kernel.call("sqr", w, z3, gives="BB")
    kernel.skip_unless(2)
    kernel.call("sqr", x3, x2, gives="the sum")
    kernel.call("sqr", z2, z2)
    kernel.call("mul", z3, z2, x1)
    kernel.asm.raw("1:")
    kernel.call("mul", x2, v, w, gives="the double")
    kernel.call("sub", v, v, w, gives="E")
    kernel.call("add_scaled", w, w, v, gives="BB + 121666 E = AA + 121665 E")
    kernel.call("mul", z2, v, w)
    return kernel.text("x25519_step", inner_stack_bytes)


def double(inner_stack_bytes: int) -> str:
    kernel = _Kernel(arguments=1)
    h, e, g, f, x, y = _array(0, 6)
    kernel.call("mul", x, e, f, gives="X")
    kernel.call("mul", y, g, h, gives="Y")
    kernel.call("mul", f, f, g, gives="Z")
    kernel.call("add", e, x, y)
    kernel.call("sqr", e, e)
    kernel.call("sqr", x, x, gives="A")
    kernel.call("sqr", y, y, gives="B")
    kernel.call("sqr", f, f)
    kernel.call("add", f, f, f, gives="C")
    kernel.asm.note("H, G, E and F")
    kernel.mix(h, g, x, y)
    kernel.call("sub", e, h, e)
    kernel.call("add", f, f, g)
    return kernel.text("ge25519_double", inner_stack_bytes)


def add(inner_stack_bytes: int) -> str:
    kernel = _Kernel(arguments=4)
    (h, e, g, f, x, y), (total, difference, product, factor) = _array(0, 6), _array(1, 4)
    kernel.asm.op("adds", "r0", f"#{_BYTES * e.index}")
    kernel.asm.op("mov", "r1", "r0")
    kernel.call("negate_if")
    kernel.call("mul", x, e, f, gives="X")
    kernel.call("mul", y, g, h, gives="Y")
    kernel.call("mul", g, f, g, gives="Z, which is D")
    kernel.skip_unless(3)
    kernel.call("mul", g, g, factor)
    kernel.asm.raw("1:")
    kernel.call("mul", e, e, h, gives="T")
    kernel.call("mul", e, e, product, gives="C")
    kernel.mix(g, f, g, e)
    kernel.mix(y, h, y, x)
    kernel.call("mul", y, y, total, gives="B")
    kernel.call("mul", h, h, difference, gives="A")
    kernel.mix(h, e, y, h)
    return kernel.text("ge25519_add", inner_stack_bytes)
