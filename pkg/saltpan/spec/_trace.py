"""Intermediate values, for whoever is debugging a port. Unless one listens, a note is nothing."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

# Each has its name under "step". Numbers are in hex after 0x; byte strings are in plain hex.
Steps = list[dict[str, str]]

_steps: ContextVar[Steps | None] = ContextVar("steps", default=None)


@contextlib.contextmanager
def listen() -> Iterator[Steps]:
    steps: Steps = []
    token = _steps.set(steps)
    try:
        yield steps
    finally:
        _steps.reset(token)


def listening() -> bool:
    return _steps.get() is not None


def note(step: str, size: int = 32, /, **values: int | bytes | list[int]) -> None:
    """`size` is that of the numbers, in bytes."""
    if (steps := _steps.get()) is None:
        return
    shown = {"step": step}
    for name, value in values.items():
        if isinstance(value, bytes):
            shown[name] = value.hex()
        else:
            numbers = value if isinstance(value, list) else [value]
            shown[name] = " ".join(f"0x{number:0{2 * size}x}" for number in numbers)
    steps.append(shown)
