"""The linear operations modulo p = 2^255 - 19.

Each starts with the top byte. What that byte would put at bit 255 or above comes back in at the
bottom, times 19, before the other bytes are summed. Their carries then fit into the top byte's
free bit, so one pass is enough.
"""

import itertools

from gen.avr import schoolbook
from gen.avr.machine import PRODUCT, Avr, Pointer
from gen.listing import blocks


def _split_at_bit_255(asm: Avr, top: int, above: list[int]) -> None:
    """Moves bit 7 of `top` into `above`, which must have room for it."""
    asm.chain([top, *above], [top, *above])
    asm.do("lsr", top)


def reduce(asm: Avr, out: Pointer, wide: Pointer, looped: bool) -> None:
    """out = low + 38 high."""
    k = asm.constant(38)
    asm.note("the top byte: at most 255 * 39, so at most 77 lies above bit 255")
    asm.do("mul", k, wide.load_into(0, 63))
    top, excess = asm.copy_two(PRODUCT)
    asm.chain([top, excess], wide.stream(range(31, 32)))
    _split_at_bit_255(asm, top, [excess])
    nineteen = asm.constant(19)
    asm.do("mul", nineteen, excess)
    asm.release(nineteen, excess)

    asm.note("byte 0: at most 19 * 77 + 255 * 39, so its carry is one byte")
    first, carry = asm.copy_two(PRODUCT)
    asm.chain([first, carry], wide.stream(range(1)))
    asm.do("mul", k, wide.load_into(0, 32))
    asm.chain([first, carry], PRODUCT)
    out.store(0, [first])

    for part in asm.blocks(range(1, 31), 10, looped, out):
        asm.note("ten bytes")

        def high(j: int, start: int = part.start) -> int:
            return wide.load_into(0, 32 + start + j)

        *done, above = schoolbook.add_row(asm, wide.load(part), k, high, len(part), carry)
        out.store(part.start, done)
        [carry] = asm.move_back([carry], [above]) if looped else [above]
        if looped:
            asm.advance(wide.pair, len(part))
    if looped:
        asm.advance(wide.pair, -30)
    asm.do("add", top, carry)
    out.store(31, [top])
    asm.release(carry, k)


def add_or_subtract(
    asm: Avr, out: Pointer, a: Pointer, b: Pointer, subtract: bool, looped: bool
) -> None:
    """A difference sets bit 255 instead of clearing it, and so has only to subtract 19s."""
    asm.note("the top byte, and the 0 to 3 times 2^255 by which it is out")
    top, excess = a.load_into(asm.take(lowest=16), 31), asm.cleared()
    asm.step(top, b.load_into(0, 31), False, subtract)
    asm.do("rol", excess)
    if subtract:
        asm.immediate("cpi", top, 0x80)
        asm.do("rol", excess)
        asm.immediate("ori", top, 0x80)
    else:
        _split_at_bit_255(asm, top, [excess])
    nineteen = asm.constant(19)
    asm.do("mul", nineteen, excess)
    asm.do("clr", asm.zero)
    asm.release(nineteen, excess)

    asm.note("two chains: the 19s, which are in r0, and b")
    carries = asm.carries()
    a.steps = b.steps = True
    for part in itertools.chain(
        [range(1)], asm.blocks(range(1, 31), 5 if looped else 6, looped, out)
    ):
        total = a.load(part)
        asm.chain(total, [0] if part.start == 0 else [], carries.switch("fold"), subtract)
        asm.chain(total, b.stream(part), carries.switch("b"), subtract)
        out.store(part.start, total)
    for chain in ("b", "fold"):
        asm.step(top, asm.zero, carries.switch(chain), subtract)
        carries.finish()
    out.store(31, [top])


def times_121666(asm: Avr, out: Pointer, a: Pointer, looped: bool) -> None:
    """121666 = 0x01db42. The top three bytes go first, since the factor has 17 bits."""
    k0, k1 = asm.constant(0x42), asm.constant(0xDB)

    def add_byte(window: list[int], offset: int) -> list[int]:
        """window + 121666 a[offset]: below 2^23 + 2^25, in four registers."""
        byte = a.load_into(asm.take(), offset)
        asm.do("mul", byte, k0)
        if window:
            asm.chain(window, [*PRODUCT, byte])
            window = [*window, asm.cleared()]
            asm.do("rol", window[3])
        else:
            window = [*asm.copy_two(PRODUCT), asm.take(), asm.cleared()]
            asm.do("mov", window[2], byte)
        asm.do("mul", byte, k1)
        asm.chain(window[1:], PRODUCT)
        asm.release(byte)
        return window

    asm.note("the top bytes: 23 bits stay, and wait on the stack; 18 come back in, times 19")
    window: list[int] = []
    for offset in range(29, 32):
        done, *window = add_byte(window, offset)
        if offset == 31:
            _split_at_bit_255(asm, done, window)
        asm.push(done)
        asm.release(done)
    nineteen = asm.constant(19)
    # 19 * 2^18 < 2^24.
    folded = schoolbook.add_row(asm, [], nineteen, window.__getitem__, 3, short=True)
    asm.release(nineteen, *window)

    asm.note("the other bytes, whose last carry is below 2^18")
    window, a.steps = folded, True
    for (offset,) in asm.blocks(range(29), 1, looped, out):
        done, *above = add_byte(window, offset)
        out.store(offset, [done])
        window = asm.move_back(window, above) if looped else above
    top = asm.take_many(3)
    asm.pop(*top)
    asm.chain(top, window)
    out.store(29, top)


def conditional_swap(asm: Avr, a: Pointer, b: Pointer, mask: int, length: int) -> None:
    for part in blocks(length, 2):
        first, second = a.load(part), b.load(part)
        asm.do("movw", 0, first[0])
        for difference, x, y in zip(PRODUCT, first, second, strict=True):
            asm.do("eor", difference, y)
            asm.do("and", difference, mask)
            asm.do("eor", x, difference)
            asm.do("eor", y, difference)
        a.store(part.start, first)
        b.store(part.start, second)
