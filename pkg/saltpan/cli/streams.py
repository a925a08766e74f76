"""Standard output and standard error, made safe to print to when they are full or closed.

A command then still finishes and writes its reports, and says at the end what was lost.
"""

import contextlib
import errno
import io
import os
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO


class Forgiving(io.BufferedIOBase):
    """Passes bytes on until that fails. It then keeps the error, and drops the rest."""

    def __init__(self, target: BinaryIO) -> None:
        self._target = target
        self.error: OSError | None = None

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._target.fileno()

    def isatty(self) -> bool:
        return self._target.isatty()

    def write(self, data: Any) -> int:
        try:
            # An unbuffered stream may take only a part.
            rest = memoryview(data)
            while rest and not self.error:
                rest = rest[self._target.write(rest) or 0 :]
        except OSError as error:
            self._fail(error)
        return len(data)

    def flush(self) -> None:
        try:
            if not self.error and not self._target.closed:
                self._target.flush()
        except OSError as error:
            self._fail(error)

    def _fail(self, error: OSError) -> None:
        self.error = error
        # Or Python would try once more as it exits, and complain.
        with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self.fileno())


def _in_place_of_closed(number: int) -> TextIO:
    """A stream on which every write fails. It keeps any other file from getting that number."""
    if (opened := os.open(os.devnull, os.O_RDONLY)) != number:
        os.dup2(opened, number)
        os.close(opened)
    os.set_inheritable(number, True)
    return open(number, "w", encoding="utf-8", closefd=False)


def _forgiving(stream: TextIO) -> TextIO:
    # Windows gives a pipe or a file a small code page, and a handler that raises for the rest.
    errors = "backslashreplace" if stream.errors == "strict" or os.name == "nt" else stream.errors
    buffer: Any = Forgiving(stream.buffer)
    return io.TextIOWrapper(buffer, stream.encoding, errors, line_buffering=True)


def reader_left(error: OSError) -> bool:
    """Whether a write failed because the pipe's other end was closed."""
    return isinstance(error, BrokenPipeError) or (os.name == "nt" and error.errno == errno.EINVAL)


def output_error() -> OSError | None:
    """The error that stopped writes to standard output, or None."""
    buffer: object = sys.stdout.buffer
    return buffer.error if isinstance(buffer, Forgiving) else None


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    # These must outlive their buffers' use, since they close them.
    originals = (sys.stdout or _in_place_of_closed(1), sys.stderr or _in_place_of_closed(2))
    output, errors = map(_forgiving, originals)
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        try:
            yield
        finally:
            output.flush()
            errors.flush()
