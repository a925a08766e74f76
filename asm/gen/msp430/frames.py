"""The calling convention, stack frames, and the interrupt guard around the multiplier."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from gen.core.contracts import CONTRACTS
from gen.core.listing import Syntax
from gen.msp430.machine import CALLEE_SAVED, CALLER_SAVED, SP, Msp430, Variant, Words

OUT, FIRST, SECOND, _ = ARGUMENTS = ("r12", "r13", "r14", "r15")
SYNTAX = Syntax(ARGUMENTS)
_IF_GUARDED = "#ifndef SALTPAN_MSP430_NO_GUARD"


@contextlib.contextmanager
def guard(asm: Msp430, always_a_word: bool = False) -> Iterator[None]:
    """Turns interrupts off for the body. `always_a_word` takes its stack in every build."""

    def close(unguarded: str) -> None:
        asm.op("nop")
        if always_a_word:
            asm.raw("#else")
            asm.do(unguarded, "#2", SP)
        asm.raw("#endif")

    asm.raw(_IF_GUARDED)
    asm.note("keep interrupt handlers off the multiplier; dint takes effect one instruction late")
    asm.op("push", "r2")
    asm.op("dint")
    close("sub")
    yield
    asm.raw(_IF_GUARDED)
    asm.op("pop", "r2")
    close("add")


def admit_interrupts(asm: Msp430) -> None:
    """Lifts the guard for a moment, in code that has no frame. Changes the flags."""
    asm.raw(_IF_GUARDED)
    # GNU as warns unless a nop comes before whatever may enable interrupts.
    asm.op("nop")
    asm.do("mov", f"@{SP}", "r2")
    for mnemonic in ("nop", "dint", "nop"):
        asm.op(mnemonic)
    asm.raw("#endif")


def _insert(asm: Msp430, body: Msp430, guarded: bool, always_a_word: bool = False) -> None:
    with guard(asm, always_a_word) if guarded else contextlib.nullcontext():
        asm.lines += body.lines


def body_of(
    variant: Variant, arguments: int, generate: Callable[[Msp430], None], frame_words: int = 0
) -> Msp430:
    """Returns the generated code, with its frame's setup and release. It may enlarge the frame."""
    free = (r for r in CALLEE_SAVED + CALLER_SAVED if r not in ARGUMENTS[:arguments])
    body = Msp430(variant, free)
    body.frame_words = frame_words
    generate(body)
    if body.frame_words:
        inside, body.lines = body.lines, []
        body.do("sub", f"#{2 * body.frame_words}", SP)
        body.lines += inside
        body.do("add", f"#{2 * body.frame_words}", SP)
    return body


def _c_function(variant: Variant, body: Msp430, guarded: bool) -> tuple[Msp430, int]:
    """Returns the body with the saving of registers, and the bytes of stack that it uses."""
    asm, saved = Msp430(variant, ()), len(body.used.intersection(CALLEE_SAVED))
    asm.push_or_pop(CALLEE_SAVED[:saved], push=True)
    _insert(asm, body, guarded)
    asm.push_or_pop(CALLEE_SAVED[:saved], push=False)
    asm.op("ret")
    return asm, 2 * (saved + guarded + body.frame_words + body.callee_words)


def kernel(
    variant: Variant,
    name: str,
    generate: Callable[[Msp430], None],
    frame_words: int = 0,
    multiplies: bool = True,
    any_cpu: bool = False,
) -> str:
    """Returns a C function. With `any_cpu`, it saves registers without MSP430X instructions."""
    body = body_of(variant, len(CONTRACTS[name].argument_names), generate, frame_words)
    saving = replace(variant, extended=False) if any_cpu else variant
    return SYNTAX.kernel(name, *_c_function(saving, body, multiplies))


def exported(
    variant: Variant, symbol: str, about: str, arguments: int, generate: Callable[[Msp430], None]
) -> str:
    """Returns a C function that is no kernel, and leaves any multiplying to its callees."""
    asm, _ = _c_function(variant, body_of(variant, arguments, generate), guarded=False)
    return SYNTAX.exported(symbol, f"{about} The C calling convention.", asm)


class Callee(Protocol):
    @property
    def out_after(self) -> str | None:
        """The register that it leaves with the result's address, if any."""

    def call(self, asm: Msp430) -> None: ...


@dataclass(frozen=True)
class Kernel:
    """A kernel as a callee. Its stack is not counted in the caller's."""

    name: str
    out_after = None

    def call(self, asm: Msp430) -> None:
        asm.op("call", f"#saltpan_{self.name}")


class Subroutine:
    """Code that kernels share. It takes its arguments as they do, but saves no registers."""

    def __init__(
        self,
        variant: Variant,
        name: str,
        arguments: int,
        generate: Callable[[Msp430], None],
        guarded: bool = False,
        reads_callers_frame: bool = False,
    ) -> None:
        """A guarded one's caller has its frame two words up, if `reads_callers_frame` says so."""
        body = body_of(variant, arguments, generate)
        self._symbol, self.out_after = f"saltpan_{name}", body.out_after
        self._used, self._words = body.used, guarded + body.frame_words + body.callee_words
        self._code = Msp430(variant, ())
        _insert(self._code, body, guarded, reads_callers_frame)
        self._code.op("ret")

    def call(self, asm: Msp430) -> None:
        asm.op("call", f"#{self._symbol}")
        asm.used |= self._used
        asm.callee_words = max(asm.callee_words, asm.pushed_words + self._words)

    def text(self, about: str) -> str:
        return SYNTAX.subroutine(self._symbol, about, self._code)


class Stack:
    """A frame that grows and shrinks, since pushm and popm take only one cycle for each word.

    A place in the frame is given as the stack depth at which its lowest word is on top of the
    stack.
    """

    def __init__(self, asm: Msp430) -> None:
        self._asm, self._depth = asm, 0

    def _grow(self, words: int) -> int:
        self._asm.pushed_words = self._depth = self._depth + words
        self._asm.callee_words = max(self._asm.callee_words, self._depth)
        return self._depth

    def __getitem__(self, place: int) -> Words:
        """Returns the words at a place. The operands are valid until the depth changes."""
        assert place <= self._depth
        return Words(SP, self._depth - place)

    def reserve(self, words: int) -> int:
        self._asm.do("sub", f"#{2 * words}", SP)
        return self._grow(words)

    def push(self, *registers: str) -> int:
        self._asm.push_or_pop(registers, push=True)
        return self._grow(len(registers))

    def pop(self, place: int, *registers: str) -> None:
        self.popped(place, len(registers))
        self._asm.push_or_pop(registers, push=False)

    def popped(self, place: int, words: int = 1) -> list[str]:
        """Returns source operands that pop the words. They must be used at once."""
        assert place == self._depth
        self._grow(-words)
        return [f"@{SP}+"] * words

    def drop(self, place: int) -> None:
        """Drops all that lies on top of a place."""
        self._asm.do("add", f"#{2 * (self._depth - place)}", SP)
        self._grow(place - self._depth)

    def close(self) -> None:
        self.drop(0)


class Cursor:
    """A register that steps through a Stack's words, and is moved the cheapest way."""

    def __init__(self, asm: Msp430, stack: Stack, register: str) -> None:
        self._asm, self.stack, self.register = asm, stack, register
        # The place of the word that it points to, if that is known.
        self._place: int | None = None

    def forget(self) -> str:
        """Returns the register, for another use."""
        self._place = None
        return self.register

    def _route(self, place: int) -> tuple[int, bool, int]:
        """Returns the cycles to reach a place, whether to start from SP, and the bytes to add."""
        offset = 2 * self.stack[place].start
        routes = [(1 + _cycles_to_add(offset), True, offset)]
        if self._place is not None:
            distance = 2 * (self._place - place)
            routes.append((_cycles_to_add(distance), False, distance))
        return min(routes)

    def point(self, place: int) -> str:
        """Points the register to a place, and returns it for another use. Changes the flags."""
        _, afresh, distance = self._route(place)
        if afresh:
            self._asm.do("mov", SP, self.register)
        if distance:
            self._asm.do("add" if distance > 0 else "sub", f"#{abs(distance)}", self.register)
        return self.forget()

    def read(self, place: int, words: range) -> list[str]:
        """Returns operands for these words, which must all be read in order. Changes the flags."""
        # An offset costs a cycle for each word.
        if len(words) <= self._route(place - words.start)[0]:
            return [self.stack[place][i] for i in words]
        self.point(place - words.start)
        self._place = place - words.stop
        return [f"@{self.register}+"] * len(words)


def _cycles_to_add(distance: int) -> int:
    return 0 if not distance else 1 if abs(distance) in (2, 4, 8) else 2
