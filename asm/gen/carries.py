"""Several carry chains at once, on a CPU with one carry flag."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

R = TypeVar("R")


class Registers(Protocol[R]):
    def take(self) -> R: ...

    def release(self, *registers: R) -> None: ...


class Carries(Generic[R]):
    """One chain has the flag, and each of the others waits at one end of a register.

    A rotation through the flag takes a bit out at one end and puts the old flag in at the other,
    so changing chains costs one instruction.
    """

    def __init__(self, registers: Registers[R], rotate: Callable[[R, bool], None]) -> None:
        """`rotate(register, left)` emits a rotation through the carry flag."""
        self._registers = registers
        self._rotate = rotate
        self._current: str | None = None
        # The register, and whether the bit is at its top.
        self._waiting: dict[str, tuple[R, bool]] = {}

    def switch(self, chain: str) -> bool:
        """Gives the flag to `chain`. False if the chain is new, and so has no carry yet."""
        previous, self._current = self._current, chain
        if previous == chain:
            return True
        known = chain in self._waiting
        if not known and previous is None:
            return False
        register, at_top = self._waiting.pop(chain) if known else (self._registers.take(), False)
        self._rotate(register, at_top)
        if previous is None:
            self._registers.release(register)
        else:
            self._waiting[previous] = (register, not at_top)
        return known

    def finish(self) -> None:
        """The current chain needs its carry no more."""
        self._current = None
