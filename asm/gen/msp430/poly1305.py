"""The Poly1305 block, by operand scanning."""

from gen.msp430.machine import Msp430, Words
from gen.msp430.rows import WINDOW, Multiplier, Window


def block(asm: Msp430, state: str, message: str, pad: str) -> None:
    r, h = Words(state), Words(state, WINDOW)
    asm.note("h += block, which may be unaligned; that is below 7 * 2^128")
    low, high = asm.take(), asm.take()
    asm.do("mov.b", pad, pad)
    for index, word in enumerate(h.first(WINDOW)):
        asm.do("mov.b", f"@{message}+", low)
        asm.do("mov.b", f"@{message}+", high)
        asm.op("swpb", high)
        asm.do("bis", high, low)
        asm.chain([word], [low], carry=index > 0)
    asm.chain([h[WINDOW]], [pad], carry=True)
    asm.release(low, high, message, pad)

    asm.note("the product, below 2^255; each word of its low half replaces one that is used up")
    multiplier = Multiplier(asm, spare_register=False)
    # Clamping leaves each 32 bits of r below 2^28.
    window = Window(asm, multiplier, length=2 * WINDOW, half_limbs=multiplier.limb == 2)
    window.add_product(0, h, r, h)
    window.add_row(WINDOW, (h + WINDOW).first(multiplier.limb), r.first(WINDOW), h, keep=0)
    upper = [window.words[WINDOW + index] for index in range(WINDOW)]

    asm.note("2^130 = 5 (mod p): with U the upper half less its two low bits, add U + U/4")
    top = multiplier.registers[0]
    asm.do("mov", upper[0], top)
    asm.do("and", "#3", top)
    asm.do("sub", top, upper[0])
    asm.chain([*h.first(WINDOW), top], upper)
    asm.shift_right(upper, 2, top_bit_clear=True)
    asm.chain([*h.first(WINDOW), top], upper)
    asm.store([top], h + WINDOW)
