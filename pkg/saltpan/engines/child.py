"""A child process on pipes, which raises an exception if it exits or stops answering."""

import contextlib
import signal
import subprocess
import tempfile
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from saltpan._errors import Error
from saltpan.engines.pipes import CHUNK, Pipes

_START_SECONDS = 60
_LIVE: "weakref.WeakSet[subprocess.Popen[bytes]]" = weakref.WeakSet()


class ChildEnded(Error):
    pass


class ChildSilent(Error):
    pass


def kill_all() -> None:
    """Kills every child, for a process that is about to exit without running its finalisers."""
    for process in list(_LIVE):
        process.kill()


def _stop(process: "subprocess.Popen[bytes]", *closers: Callable[[], None]) -> None:
    process.kill()
    process.wait()
    for close in closers:
        close()


class Child:
    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        environment: Mapping[str, str] | None = None,
        merge_errors: bool = False,
    ) -> None:
        self._name = name
        try:
            self._errors = tempfile.TemporaryFile()  # noqa: SIM115
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merge_errors else self._errors,
                env=environment,
                # Should it dump core, not into the user's folder.
                cwd=tempfile.gettempdir(),
            )
        except OSError as error:
            raise Error(f"cannot start {name}: {error}") from error
        assert self._process.stdin
        assert self._process.stdout
        self._input = self._process.stdin
        _LIVE.add(self._process)
        self._buffer = bytearray()
        self._ended = False
        self._pipes = Pipes(self._input, self._process.stdout, self._buffer)
        closers = (self._pipes.close, self._errors.close)
        self.close = weakref.finalize(self, _stop, self._process, *closers)
        self.allow(_START_SECONDS)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def allow(self, seconds: float) -> None:
        """Sets the deadline for all reads from now on."""
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    def send(self, data: bytes) -> None:
        # If the child has gone, the next read says why.
        with contextlib.suppress(OSError):
            self._pipes.send(data)

    def end_input(self) -> None:
        self._input.close()

    def wait(self) -> None:
        """Discards the child's output until it has ended."""
        while self.read_up_to(CHUNK):
            pass
        self._process.wait()

    def read(self, size: int) -> bytes:
        while len(self._buffer) < size:
            self._fill()
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    def read_up_to(self, size: int) -> bytes:
        """Returns `size` bytes, or fewer at the end of the output."""
        if not self._ended:
            with contextlib.suppress(ChildEnded):
                return self.read(size)
        self._ended = True
        return self.read(len(self._buffer))

    def read_line(self) -> bytes:
        while (end := self._buffer.find(b"\n")) < 0:
            self._fill()
        return self.read(end + 1)

    def _fill(self) -> None:
        remaining = self._deadline - time.monotonic()
        try:
            if remaining <= 0:
                raise TimeoutError
            more = self._pipes.receive(remaining)
        except TimeoutError:
            raise ChildSilent(f"{self._name} gave no answer in {self._seconds:.0f} s") from None
        if not more:
            raise ChildEnded(self._describe_exit())

    def _describe_exit(self) -> str:
        try:
            status = self._process.wait(timeout=10)
        except subprocess.TimeoutExpired:
            return f"{self._name} closed its output"
        # Windows has an exception's code where others have a signal.
        number = f"{status:#x}" if status > 255 else status
        how = signal.strsignal(-status) if status < 0 else f"exit status {number}"
        self._errors.seek(0)
        errors = self._errors.read(1500).decode(errors="replace").strip()
        return f"{self._name} ended ({how})" + (f": {errors}" if errors else "")
