"""The AVR calling convention, and the subroutines that kernels share."""

from collections.abc import Callable

from gen.avr.machine import CALLEE_SAVED, Avr, Pointer, X, Y, Z
from gen.core.listing import Syntax

SYNTAX = Syntax(("r25:r24", "r23:r22", "r21:r20", "r19:r18, or r19:r16 if it is far"))
OUT, FIRST, SECOND = 24, 22, 20
ZERO = 2

SHORT_CALLS = """\
/* A part with at most 8 KB of flash has only the relative forms, which reach all of it. */
#if !defined(__AVR_HAVE_JMP_CALL__)
#define call rcall
#define jmp rjmp
#endif
"""

# A function that emits a piece of code.
Part = Callable[[Avr], None]


def with_all_registers(*pointers: int) -> Avr:
    """Returns an emitter in which every register is free but r0 to r2, Y and these pointers."""
    pairs = {X, Z} - set(pointers)
    return Avr([*range(2, 26), *(pair + i for pair in pairs for i in (0, 1))], ZERO)


class Subroutine:
    """Code that a kernel either calls or inlines. It needs r2 = 0, and preserves only r2 and Y."""

    def __init__(
        self, name: str, equation: str, generate: Part, *pointers: int, keeps: str = "Y"
    ) -> None:
        self._keeps = keeps
        self.symbol, self._equation = f"saltpan_avr_{name}", equation
        self._body = with_all_registers(*pointers)
        generate(self._body)

    @property
    def stack(self) -> int:
        return self._body.deepest

    def _use_stack(self, asm: Avr) -> None:
        asm.grow(self._body.deepest)
        asm.grow(-self._body.deepest)

    @property
    def unstored(self) -> dict[int, int]:
        """The bytes of the result at Y that the code leaves in registers, and those registers."""
        return self._body.unstored

    def store_rest(self, asm: Avr) -> None:
        for offset, register in self.unstored.items():
            Pointer(asm, Y).write(offset, [register])

    def call(self, asm: Avr, storing: bool = True) -> None:
        self._use_stack(asm)
        asm.op("call", self.symbol)
        if storing:
            self.store_rest(asm)

    def inline(self, asm: Avr, storing: bool = True) -> None:
        self._use_stack(asm)
        asm.lines += self._body.lines
        if storing:
            self.store_rest(asm)

    def text(self) -> str:
        body = with_all_registers()
        self.inline(body, storing=False)
        body.op("ret")
        about = f"{self._equation} Needs r2 = 0, and preserves only r2 and {self._keeps}."
        if self.unstored:
            places = ", ".join(f"Y[{offset}] in r{r}" for offset, r in self.unstored.items())
            about += f" The caller must store {places}."
        return SYNTAX.subroutine(self.symbol, about, body)


def product_subroutine(size: int, squaring: bool, generate: Part) -> Subroutine:
    """Returns the subroutine for a product or a square, with factors of `size` bytes."""
    out, span = f"Y[0..{2 * size - 1}]", f"[0..{size - 1}]"
    if squaring:
        return Subroutine(f"sqr{8 * size}", f"{out} = Z{span}^2.", generate, Z)
    return Subroutine(f"mul{8 * size}", f"{out} = X{span} * Z{span}.", generate, X, Z)


_SAVE, _RESTORE = "saltpan_avr_save", "saltpan_avr_restore"


def _return_address(asm: Avr, mnemonic: str, third: int, pair: int) -> None:
    """Pops the return address, or pushes it back. It has a third byte above 128 KB of flash."""
    registers = (third, pair, pair + 1)
    for register in registers if mnemonic == "pop" else reversed(registers):
        if register == third:
            asm.raw("#if defined(__AVR_3_BYTE_PC__)")
        asm.do(mnemonic, register)
        if register == third:
            asm.raw("#endif")


def shared_saving() -> list[str]:
    """Returns the subroutines that `small` kernels call to save and restore registers."""

    save, restore = with_all_registers(), with_all_registers()
    _return_address(save, "pop", 0, X)
    save.push(*CALLEE_SAVED)
    _return_address(save, "push", 0, X)
    save.op("ret")
    restore.pop(*CALLEE_SAVED)
    restore.op("ret")
    return [
        SYNTAX.subroutine(_SAVE, "Pushes the callee-saved registers. Changes r0 and X.", save),
        SYNTAX.subroutine(_RESTORE, "Jumped to: pops them again, and returns.", restore),
    ]


def save(asm: Avr) -> None:
    """Emits a call of the shared code that saves the registers."""
    asm.op("call", _SAVE)
    asm.grow(len(CALLEE_SAVED))


def restore(asm: Avr) -> None:
    """Emits a jump to the shared code that restores them and returns."""
    asm.op("jmp", _RESTORE)
    asm.grow(-len(CALLEE_SAVED))


class Frame:
    """The entry and exit of kernels that save every register and have `size` bytes of frame at Y.

    With `small`, all those kernels call one copy of that code.
    """

    _ENTER, _LEAVE = "saltpan_avr_enter", "saltpan_avr_leave"

    def __init__(self, size: int, small: bool) -> None:
        self._size, self.small = size, small

    def _open(self, asm: Avr) -> None:
        asm.do("clr", ZERO)
        asm.move_stack(Y, self._size)
        asm.advance(Y, 1)

    def _close(self, asm: Avr) -> None:
        asm.move_stack(Y, -self._size)
        asm.do("clr", 1)

    def enter(self, asm: Avr) -> None:
        if self.small:
            asm.op("call", self._ENTER)
            asm.grow(len(CALLEE_SAVED) + self._size)
        else:
            asm.push(*CALLEE_SAVED)
            self._open(asm)

    def leave(self, asm: Avr) -> None:
        if self.small:
            asm.op("jmp", self._LEAVE)
        else:
            self._close(asm)
            asm.pop(*CALLEE_SAVED)
            asm.op("ret")

    def shared(self) -> list[str]:
        """Returns the subroutines for the entry and the exit, which the `small` profile calls."""
        enter, leave = with_all_registers(), with_all_registers()
        _return_address(enter, "pop", 1, Z)
        enter.op("call", _SAVE)
        self._open(enter)
        _return_address(enter, "push", 1, Z)
        enter.op("ret")
        self._close(leave)
        leave.op("jmp", _RESTORE)
        about = "Saves the registers, clears r2, and makes a frame at Y. Changes r0, r1, X and Z."
        return [
            SYNTAX.subroutine(self._ENTER, about, enter),
            SYNTAX.subroutine(self._LEAVE, "Jumped to: undoes that, and returns.", leave),
        ]


def kernel(name: str, asm: Avr, saved: tuple[int, ...], body: Part, small: bool = False) -> str:
    """Returns a C function that saves `saved`. With `small`, it calls shared code to do so."""
    if small:
        assert saved == CALLEE_SAVED
        save(asm)
    else:
        asm.push(*saved)
    if asm.zero != 1:
        asm.do("clr", asm.zero)
    body(asm)
    if asm.zero != 1:
        asm.do("clr", 1)
    if small:
        restore(asm)
    else:
        asm.pop(*saved)
        asm.op("ret")
    assert asm.depth == 0
    return SYNTAX.kernel(name, asm, asm.deepest)
