"""Montgomery's product modulo P-256's p: one level of Karatsuba, merged with the reduction.

With x = 2^128, L = a0 b0, H = a1 b1 and M = (a0 - a1)(b1 - b0), the product is (1 + x)(L + x H) +
x M. The reduction's first round divides L by x, so V = L / x + H has only 257 bits. That leaves

    W = (1 + x) V + M = (V0 + M0) + x (V0 + V1 + M1) + x^2 V1

for the second round. H is accumulated onto the lower half of L / x, and M onto V0.
"""

from functools import partial

from gen.msp430 import halves
from gen.msp430.frames import FIRST, OUT, SECOND, Callee, Cursor, Stack
from gen.msp430.halves import HALF, complement
from gen.msp430.machine import BANK, Msp430, Words
from gen.msp430.p256_reduction import UPPER, SavedCarries, add_lower, count_carry, second_round
from gen.msp430.rows import Multiplier
from gen.msp430.triangles import abs_difference

_HALF_BYTES = f"#{2 * HALF}"
# The places of what `split` pushes, beyond the return address and the guard's word.
_DA, _MASK, _A0 = -2, -2 - HALF, -3 - HALF


def _shuffled(asm: Msp430) -> list[str]:
    """Returns the register for each word, such that pushing BANK suits `halves.add_product`."""
    order = halves.reading_order(asm.variant.limb)
    return [BANK[order.index(i)] for i in range(HALF)]


def split(asm: Msp430, stack: Stack) -> None:
    """Pushes a0, the sign of a0 - a1 as a mask, and |a0 - a1|. Moves FIRST past a; changes OUT.

    Products that have the same first factor can share these.
    """
    asm.note("a0 and |a0 - a1|")
    asm.used.update(BANK)
    asm.copy(_shuffled(asm), [f"@{FIRST}+"] * HALF)
    stack.push(*BANK)
    abs_difference(asm, _shuffled(asm), OUT)
    stack.push(*BANK, OUT)


def split_and_call(asm: Msp430, product: Callee) -> None:
    """Emits the whole kernel, around the subroutine that `multiply` makes."""
    stack, out = Stack(asm), asm.load(OUT)
    split(asm, stack)
    asm.do("mov", out, OUT)
    asm.do("sub", _HALF_BYTES, FIRST)
    asm.do("add", _HALF_BYTES, SECOND)
    product.call(asm)
    stack.close()


class _Product:
    def __init__(self, asm: Msp430) -> None:
        self._asm, self._stack = asm, Stack(asm)
        asm.claim(*BANK)
        self._order = halves.reading_order(asm.variant.limb)
        self._saved_out = self._stack.push(OUT, FIRST)
        self._saved_a1 = self._saved_out - 1
        self._split_b()
        # One word holds the carries that wait during H, and then the top bit of V.
        self._q = self._stack.reserve(1 + 2 * HALF)
        self._spare, self._v0, self._w0 = self._q - HALF, self._q - HALF - 1, self._b1
        self._multiplier = Multiplier(asm, spare_register=True)
        self._multiplier.keep_reslo()

    def _split_b(self) -> None:
        """Pushes b1, and b1 - b0 with a's sign, with a mask that is 0 if that is negative."""
        asm, stack, number = self._asm, self._stack, _shuffled(self._asm)
        asm.note("b1, and b1 - b0, which takes a's sign: its negative is ~(b1 - b0 - 1)")
        asm.copy(number, [f"@{SECOND}+"] * HALF)
        self._b1 = stack.push(*BANK)
        asm.do("sub", f"#{4 * HALF}", SECOND)
        mask, sign = FIRST, OUT
        asm.copy([mask, sign], [stack[_MASK][0], "#0"])
        asm.do("sub", mask, sign)
        asm.chain(number, [f"@{SECOND}+"] * HALF, carry=True, subtract=True)
        asm.do("subc", sign, sign)
        complement(asm, [*number, sign], mask)
        asm.do("xor", "#-1", sign)
        self._db = stack.push(*BANK, sign)
        self._db_is_positive = self._db - HALF
        asm.do("sub", _HALF_BYTES, SECOND)
        asm.release(mask, sign)

    def _add_product(
        self, factor: str, cursor: Cursor, operand: int, low: int, known: int = HALF
    ) -> None:
        """`factor` points to one half, and is freed. `operand` and `low` are places."""
        asm, pointer = self._asm, cursor.point(operand - self._order.index(0))
        first, second = ([f"@{register}+"] * HALF for register in (factor, pointer))
        rewind, lower = partial(asm.do, "sub", _HALF_BYTES, pointer), self._stack[low].first(HALF)
        halves.add_product(asm, self._multiplier, BANK, known, first, second, rewind, lower)
        asm.release(factor)

    def _sum_v(self) -> None:
        """Stores V0 and V's top bit, and leaves V1 in BANK."""
        asm, stack = self._asm, self._stack
        asm.note("L, and the lower half of L / x")
        cursor = Cursor(asm, stack, asm.take())
        self._add_product(SECOND, cursor, _A0, self._q, known=0)
        carries = SavedCarries(asm)
        add_lower(asm, cursor, self._q, lambda chain: carries.save(chain.name))
        asm.store([carries.register], stack[self._spare])

        asm.note("H, and the upper half of L / x")
        a1 = asm.load(stack[self._saved_a1][0])
        self._add_product(a1, cursor, self._b1, self._v0)
        carries.register = asm.load(stack[self._spare][0])
        with self._multiplier.idle():
            top = asm.take()
            for chain in UPPER:
                if chain is UPPER[-1]:
                    words = stack.popped(self._q, HALF)
                else:
                    words = cursor.read(self._q, chain.words_of_q)
                carries.restore(chain.name)
                chain.add(asm, words, carry=True)
                if chain is UPPER[0]:
                    asm.do("subc", top, top)
                else:
                    count_carry(asm, top, chain)
            asm.store([top], stack[self._spare])
            asm.release(cursor.register, carries.register)

    def _sum_w(self, v1: int) -> tuple[Cursor, str]:
        """Stores W0, and leaves W1 in BANK. Returns a cursor, and W1's signed ninth word."""
        asm, stack, limb = self._asm, self._stack, self._asm.variant.limb
        asm.note("V0 + M, as if b's difference were unsigned")
        cursor = Cursor(asm, stack, asm.take())
        asm.copy(BANK, cursor.read(self._v0, range(HALF)))
        # The factor is shuffled too, so it has no pointer. That leaves a register to rewind from.
        pointer = cursor.point(_DA - self._order.index(0))
        start = asm.load_address(Words(pointer, -self._order.index(0)))
        factor = [stack[self._db][self._order.index(i)] for i in range(HALF)]
        operand, low = [f"@{pointer}+"] * HALF, stack[self._w0].first(HALF)
        rewind = partial(asm.do, "mov", start, pointer)
        halves.add_product(asm, self._multiplier, BANK, HALF, factor, operand, rewind, low)
        self._multiplier.close()

        asm.note("less x |a0 - a1| if it is negative; a pointer for the even limbs and the odd")
        asm.do("sub", f"#{HALF}", pointer)
        ninth, word = asm.load(stack[self._db_is_positive][0]), asm.take()
        for i, total in enumerate(BANK):
            source = f"@{pointer if i // limb % 2 else start}+"
            asm.do("mov", stack[_DA][HALF - 1] if self._order[-1] == i == 0 else source, word)
            asm.do("bic", ninth, word)
            asm.chain([total], [word], carry=i > 0, subtract=True)
        asm.do("subc", ninth, ninth)
        asm.release(start, word)

        asm.note("W1; V's top bit follows V1 on the stack")
        asm.chain([*BANK, ninth], cursor.read(self._v0, range(HALF)))
        asm.chain([*BANK, ninth], cursor.read(v1, range(HALF + 1)))
        return cursor, ninth

    def write(self) -> None:
        self._sum_v()
        v1 = self._stack.push(*BANK)
        cursor, ninth = self._sum_w(v1)
        second_round(
            self._asm, cursor, q=self._w0, ninth=ninth, v1=v1, top=self._spare, out=self._saved_out
        )


def multiply(asm: Msp430) -> None:
    """FIRST and SECOND point to a1 and b1, and the caller has just split a."""
    _Product(asm).write()
