"""The Weierstrass ladder's whole step, which saves the registers once."""

from collections.abc import Mapping

from gen.fields import Field
from gen.formulas import hamburg
from gen.formulas.notation import Kind
from gen.formulas.schedule import Schedule
from gen.msp430.calls import ArrayCalls, first_word
from gen.msp430.field import conditional_move
from gen.msp430.frames import FIRST, OUT, SECOND, Callee, Kernel, exported
from gen.msp430.machine import SP, Msp430, Variant, Words

# L is the same with Q and R exchanged. So it comes first, and then only yr has to be selected.
_STEP = Schedule(
    hamburg.STEP,
    """
    tmp = L
    yr = H
    xq = A
    xr = B
    gap = J
    slope = K
    slope = M
    xr = BJ
    xq = AH
    xr = XR
    xq = XQ
    tmp = D
    gap = JJ
    gap = N
    yq = YQ
    yr = MD
    yr = YR
    gap = GAP
    """,
)


def _write(asm: Msp430, field: Field, callees: Mapping[Kind, Callee]) -> None:
    array, swap = Words(SP).first(2)
    asm.frame_words = 2
    asm.copy([array, swap], [OUT, FIRST])
    calls, element = ArrayCalls(asm, array), hamburg.STEP.position
    calls.at = {OUT: 0}
    asm.note("exchange xq and xr")
    asm.do("mov", FIRST, SECOND)
    calls.call(Kernel(f"{field.name}_cswap"), element("xq"), element("xr"))
    for step in _STEP.steps:
        asm.note(step.comment)
        calls.call(callees[step.kind], *map(element, (step.out, *step.operands)))
        if step is _STEP.steps[0]:
            asm.note("yr = yq, if they are to be exchanged")
            calls.forget()
            calls.point({OUT: first_word(element("yr")), FIRST: first_word(element("yq"))})
            asm.do("mov", swap, SECOND)
            asm.do("and", "#1", SECOND)
            asm.do("sub", "#1", SECOND)
            inner = calls.inlined(OUT, FIRST, SECOND)
            conditional_move(inner, OUT, FIRST, SECOND, words := field.bits // 16, "bic")
            calls.at = {register: at + words for register, at in calls.at.items()}


def step(variant: Variant, field: Field, callees: Mapping[Kind, Callee]) -> str:
    symbol = f"saltpan_{field.name}_step"
    about = (
        f"{symbol}(s, swap): exchanges Q and R if swap is 1, and then (Q, R) becomes (Q - R, 2R)."
        f" s is {', '.join(hamburg.STEP.arrays['s'])}, as in asm/gen/formulas/hamburg.py."
    )
    return exported(variant, symbol, about, 2, lambda asm: _write(asm, field, callees))
