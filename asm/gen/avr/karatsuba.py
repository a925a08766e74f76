"""Subtractive Karatsuba, in registers and in memory.

With x the weight of the upper halves, L = a0 b0, H = a1 b1 and M = |a0 - a1| |b0 - b1|,

    a b = (1 + x)(L + x H) -+ x M.

M is subtracted when the differences have the same sign, as they do in a square. Writing
L + x H = L0 + x T0 + x^2 T1, the four quarters of the result are

    L0,   L0 + T0 -+ M0,   T0 + T1 -+ M1,   T1.

The sign is a mask, 0xff for "subtract". M xor mask, with the mask's low bit as the carry in and the
mask itself as the sign extension, is -+M in two's complement.
"""

from collections.abc import Callable, Iterable, Sequence

from gen.avr import schoolbook
from gen.avr.calls import Part
from gen.avr.machine import Avr, Pointer, X, Y, Z
from gen.core.listing import blocks, halves

SIGN = 3

# Loads a range of an operand's bytes into new registers, and returns them.
Source = Callable[[range], list[int]]


def abs_difference(asm: Avr, low: Sequence[int], high: Iterable[int], signs: int | None) -> int:
    """low = |low - high|. Returns `signs` xor this difference's sign, as a mask."""
    asm.chain(low, high, subtract=True)
    mask = asm.take() if signs is None else 0
    asm.do("sbc", mask, mask)
    for register in low:
        asm.do("eor", register, mask)
    asm.chain(low, [mask] * len(low), subtract=True)
    if signs is None:
        return mask
    asm.do("eor", signs, mask)
    return signs


def _difference_of_halves(
    asm: Avr, operand: Pointer, half: int, signs: int | None
) -> tuple[list[int], int]:
    operand.seek(0)
    low = operand.load(range(half))
    return low, abs_difference(asm, low, operand.stream(range(half, 2 * half)), signs)


def multiply_in_registers(
    asm: Avr, a: Source, b: Source, out: Pointer | None, offset: int = 0, half: int = 4
) -> list[int]:
    """Emits one level of Karatsuba over schoolbook products.

    It stores the product at out[offset], or with no `out` returns it. With halves of four bytes it
    fits in the physical registers; larger sizes need a Trace.
    """

    def set_aside(position: int, register: int) -> None:
        if out:
            out.store(offset + position, [register])
        else:
            asm.push(register)
            asm.release(register)

    asm.note(f"{16 * half} bits: L")
    a0, b0 = a(range(half)), b(range(half))
    l1 = schoolbook.multiply(asm, a0, b0, keep=True, sink=set_aside)

    asm.note(f"{16 * half} bits: the differences, with their signs kept in the T flag; T = L1 + H")
    a1, b1 = a(range(half, 2 * half)), b(range(half, 2 * half))
    signs = abs_difference(asm, b0, b1, abs_difference(asm, a0, a1, None))
    asm.immediate("bst", signs, 0)
    asm.release(signs)
    t0, t1 = halves(schoolbook.multiply(asm, a1, b1, l1))

    asm.note(f"{16 * half} bits: M, and the sum")
    middle = schoolbook.multiply(asm, a0, b0)
    mask = asm.t_flag_at(0)
    asm.do("dec", mask)
    for register in middle:
        asm.do("eor", register, mask)
    if out:
        l0 = out.load(range(offset, offset + half))
    else:
        l0 = asm.take_many(half)
        asm.pop(*l0)
    asm.do("cp", asm.zero, mask)
    asm.chain(middle, l0 + t0, carry=True)
    above = sign_extended_carry(asm, mask)
    asm.chain(middle + t1, t0 + t1 + sign_extend(above, len(t1)))
    asm.release(*t0, *above)
    if not out:
        return l0 + middle + t1
    asm.release(*l0)
    out.store(offset + half, middle + t1)
    return []


def sign_extended_carry(asm: Avr, mask: int | None) -> list[int]:
    """Returns the carry out of adding -+M (-1, 0 or 1), as a byte and its sign extension."""
    if mask is None:
        borrow = asm.carry_mask()
        return [borrow]
    extension = asm.take()
    asm.do("mov", extension, mask)
    asm.chain([mask, extension], carry=True)
    return [mask, extension]


def sign_extend(signed: Sequence[int], length: int) -> list[int]:
    """Returns a byte and its sign extension as a number of `length` bytes."""
    return [signed[0]] + [signed[-1]] * (length - 1)


def combine(
    asm: Avr, out: Pointer, half: int, middle: Callable[[], int], mask: int | None, block: int
) -> None:
    """Turns L and H, which lie in `out`, into the whole product. `half` is a half's size in bytes.

    `middle()` returns the next byte of M, in r1 or in a register that is then freed. With no mask,
    M is subtracted. Three carry chains are interleaved, `block` bytes at a time: T, M and the final
    sum.
    """
    carries = asm.carries()

    def add_middle(terms: Iterable[int]) -> list[int]:
        carry = carries.switch("M")
        if mask is not None and not carry:
            asm.do("cp", asm.zero, mask)
            carry = True
        total = []
        for term in terms:
            byte = middle()
            if mask is not None:
                asm.do("eor", byte, mask)
            asm.step(term, byte, carry, subtract=mask is None)
            if byte != 1:
                asm.release(byte)
            total.append(term)
            carry = True
        return total

    asm.note(f"{16 * half} bits: T0 = L1 + H0")
    t0 = out.load(range(half, 2 * half))
    asm.chain(t0, out.stream(range(2 * half, 3 * half)), carries.switch("T"))

    asm.note(f"{16 * half} bits: L0 + T0 -+ M0")
    for part in blocks(half, block):
        total = add_middle(out.load_into(asm.take(), offset) for offset in part)
        asm.chain(total, t0[part.start : part.stop], carries.switch("sum"))
        out.store(half + part.start, total)

    asm.note(f"{16 * half} bits: T0 + T1 -+ M1, and T1 with the carries")
    t1: list[int] = []
    for part in blocks(half, block):
        total = add_middle(t0[part.start : part.stop])
        if part.stop == half:
            above = sign_extended_carry(asm, mask)
            carries.finish()
        t1 += out.load(range(3 * half + part.start, 3 * half + part.stop))
        asm.chain(t1[part.start :], carry=carries.switch("T"))
        if part.stop == half:
            carries.finish()
        asm.chain(total, t1[part.start :], carries.switch("sum"))
        out.store(2 * half + part.start, total)
    asm.chain(t1, sign_extend(above, half), carry=True)
    asm.release(*above)
    out.store(3 * half, t1)


def difference256(asm: Avr) -> None:
    """Y[0..15] = |Z[0..15] - Z[16..31]|, with the sign in SIGN. Keeps r20 and above."""
    asm.free = set(range(SIGN, 20))
    difference, sign = _difference_of_halves(asm, Pointer(asm, Z), 16, None)
    assert sign == SIGN
    Pointer(asm, Y).store(0, difference)


def _call_differences(asm: Avr, squaring: bool, difference: Part) -> tuple[int, list[int]]:
    """Returns the signs, and the registers that keep the first factor's address."""
    asm.free -= {SIGN}
    difference(asm)
    if squaring:
        return SIGN, []
    asm.do("mov", 20, SIGN)
    asm.do("movw", 22, Z)
    asm.do("movw", Z, X)
    asm.advance(Y, 16)
    difference(asm)
    asm.advance(Y, -16)
    asm.do("eor", SIGN, 20)
    asm.do("movw", Z, 22)
    return SIGN, [X, X + 1]


def _inline_differences(asm: Avr, pairs: Sequence[int], half: int) -> tuple[int, list[int]]:
    saved = [register for pair in pairs if pair == X for register in asm.copy_two([X, X + 1])]
    signs = None
    for index, pair in enumerate(pairs):
        difference, signs = _difference_of_halves(asm, Pointer(asm, pair), half, signs)
        Pointer(asm, Y).store(half * index, difference)
    assert signs is not None
    asm.release(*saved)
    return signs, saved


def product_in_memory(
    asm: Avr, squaring: bool, half_product: Part, half: int = 16, difference: Part | None = None
) -> None:
    """Emits [Y] = [X] * [Z], or [Z]^2, for halves of up to 16 bytes.

    It preserves only Y and the zero register. `difference`, if given, emits a call of
    difference256; otherwise the differences are inlined.
    """
    out = Pointer(asm, Y)
    pairs = (Z,) if squaring else (X, Z)
    pointers = [register for pair in pairs for register in (pair, pair + 1)]

    asm.note(f"{16 * half} bits: the differences are kept in the output, and M on the stack")
    asm.move_stack(24, 2 * half)
    asm.free -= {24, 25}
    if difference:
        signs, saved = _call_differences(asm, squaring, difference)
    else:
        signs, saved = _inline_differences(asm, pairs, half)
    # The operands' addresses and the sign go on the stack in the reverse order of their use.
    if not squaring:
        asm.push(signs)
    asm.push(*saved, Z, Z + 1, Y, Y + 1)
    asm.release(signs, 24, 25)
    for pair in pairs:
        asm.do("movw", pair, Y)
    if not squaring:
        asm.advance(Z, half)
    asm.do("movw", Y, 24)
    asm.advance(Y, 1)
    half_product(asm)

    asm.note(f"{16 * half} bits: L")
    asm.pop(*pointers, Y, Y + 1)
    asm.push(*pointers)
    half_product(asm)

    asm.note(f"{16 * half} bits: H")
    asm.pop(*pointers)
    for pair in pairs:
        asm.advance(pair, half)
    asm.advance(Y, 2 * half)
    half_product(asm)
    asm.advance(Y, -2 * half)

    def next_middle_byte() -> int:
        asm.pop(1)
        return 1

    asm.release(*pointers)
    mask = None
    if not squaring:
        mask = asm.take()
        asm.pop(mask)
        asm.do("com", mask)
    combine(asm, out, half, next_middle_byte, mask, 6)
    asm.free -= set(pointers)
