"""Hypothesis strategies for testing cryptographic code. Public."""

from os import PathLike as _PathLike
from typing import Any as _Any

from hypothesis import strategies as _st

from saltpan import catalog as _catalog
from saltpan.catalog.common import strategies as _strategies
from saltpan.manifest import registry_for as _registry_for

__all__ = ["inputs", "operands"]


def inputs(
    operation: str, *, max_message: int = 150, impl: str | _PathLike[str] | None = None
) -> _st.SearchStrategy[dict[str, _Any]]:
    """An operation's inputs by name, ready to pass with `**`.

    They are corner cases, random bytes, and numbers made of the limbs at which carries go wrong.
    Inputs that belong together do, and for an operation that opens or verifies some are forged.
    `max_message` limits each input that may have any length. Every target has room for the default.
    `impl` is a manifest that defines the operation.
    """
    record = _registry_for(_catalog.OPERATIONS, impl, [operation]).find(operation)
    _require_size("max_message", max_message, 0)

    def corners() -> _st.SearchStrategy[dict[str, _Any]]:
        cases = [case.inputs for case in record.corner_cases()]
        short = [case for case in cases if record.signature.fits(case, max_message)]
        return _st.sampled_from(short).map(dict) if short else _st.nothing()

    return _strategies.for_operation(record, max_message) | _st.deferred(corners)


def operands(size: int) -> _st.SearchStrategy[bytes]:
    """Little-endian numbers of `size` bytes, often with limbs of all zeros, all ones or nearly."""
    _require_size("size", size, 1)
    return _strategies.numbers(size)


def _require_size(name: str, value: int, least: int) -> None:
    if not isinstance(value, int):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}")
