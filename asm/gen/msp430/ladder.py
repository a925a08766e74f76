"""The Weierstrass ladder's whole step, which saves the registers once."""

from collections.abc import Mapping

from gen.fields import Field
from gen.formulas import hamburg
from gen.formulas.notation import Kind, Step
from gen.formulas.schedule import Schedule
from gen.msp430 import p256_product
from gen.msp430.calls import ArrayCalls, first_word
from gen.msp430.field import conditional_move, conditional_swap
from gen.msp430.frames import FIRST, OUT, SECOND, Callee, Stack, exported
from gen.msp430.halves import HALF
from gen.msp430.machine import Msp430, Variant, Words

# L is the same with Q and R exchanged. So it comes first, and then only yr has to be selected.
# Products with the same first factor have no square between them.
_STEP = Schedule(
    hamburg.STEP,
    """
    tmp = L
    yr = H
    xq = A reversed
    xr = B reversed
    gap = J
    slope = K
    slope = M
    xr = BJ
    gap = JJ
    xq = AH reversed
    xr = XR
    xq = XQ reversed
    tmp = D
    gap = N
    yq = YQ
    yr = MD
    yr = YR
    gap = GAP
    """,
)


def _word(place: str) -> int:
    return first_word(hamburg.STEP.position(place))


class _Writer:
    def __init__(
        self, asm: Msp430, field: Field, callees: Mapping[Kind, Callee], splits: bool
    ) -> None:
        self._asm, self._callees, self._splits = asm, callees, splits
        self._stack = Stack(asm)
        self._words = field.bits // 16
        self._array = self._exchange_x()
        self._calls = ArrayCalls(asm, lambda: self._stack[self._array][0])
        self._calls.at = {OUT: 0}
        # The place whose value is on the stack, split for products.
        self._split: str | None = None

    def _exchange_x(self) -> int:
        """Pushes the array's address, and above it a mask that is 0 for an exchange."""
        asm = self._asm
        asm.note("exchange xq and xr")
        xr = asm.load_address(Words(OUT, _word("xr")))
        conditional_swap(asm, OUT, xr, FIRST, self._words)
        asm.do("sub", f"#{2 * self._words}", OUT)
        return self._stack.push(OUT, FIRST)

    def _select_y(self) -> None:
        asm, calls, words = self._asm, self._calls, self._words
        asm.note("yr = yq, if they are to be exchanged")
        calls.point({OUT: _word("yr"), FIRST: _word("yq")})
        asm.do("mov", self._stack[self._array][1], SECOND)
        conditional_move(calls.inlined(OUT, FIRST, SECOND), OUT, FIRST, SECOND, words, "bic")
        calls.at = {register: calls.at[register] + words for register in (OUT, FIRST)}

    def _drop_split(self) -> None:
        if self._split:
            self._stack.drop(self._array)
        self._split = None

    def _compute(self, step: Step) -> None:
        calls, words = self._calls, [_word(place) for place in (step.out, *step.operands)]
        self._asm.note(step.comment)
        if step.kind is Kind.SQR:
            self._drop_split()
        elif step.kind is Kind.MUL and self._splits:
            if self._split != step.a:
                self._drop_split()
                calls.point({FIRST: words[1]})
                p256_product.split(self._asm, self._stack)
                self._split, calls.at = step.a, {FIRST: words[1] + 2 * HALF}
            words[1:] = (word + HALF for word in words[1:])
        calls.call(self._callees[step.kind], *words)
        if step.out == self._split:
            self._drop_split()

    def write(self) -> None:
        first, *others = _STEP.steps
        self._compute(first)
        self._select_y()
        for step in others:
            self._compute(step)
        self._stack.close()


def step(variant: Variant, field: Field, callees: Mapping[Kind, Callee], splits: bool) -> str:
    """With `splits`, the product is `p256_product.multiply`, and takes its first factor split."""
    symbol = f"saltpan_{field.name}_step"
    about = (
        f"{symbol}(s, swap): exchanges Q and R if swap is 1, and then (Q, R) becomes (Q - R, 2R)."
        f" s is {', '.join(hamburg.STEP.arrays['s'])}, as in asm/gen/formulas/hamburg.py."
    )
    return exported(
        variant, symbol, about, 2, lambda asm: _Writer(asm, field, callees, splits).write()
    )
