"""A child process on pipes, whose death or silence is an exception and never a hang."""

import contextlib
import math
import queue
import signal
import subprocess
import tempfile
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from saltpan._errors import Error

_START_SECONDS = 60
# A child that prints without end must wait for its reader, and not fill the memory.
_CHUNKS_AHEAD = 64
_LIVE: "weakref.WeakSet[subprocess.Popen[bytes]]" = weakref.WeakSet()


class ChildEnded(Error):
    pass


class ChildSilent(Error):
    pass


def kill_all() -> None:
    """For a process that is about to exit without unwinding."""
    for process in list(_LIVE):
        process.kill()


def _pump(stream: IO[bytes], chunks: "queue.Queue[bytes]") -> None:
    with stream:
        while chunk := stream.read(1 << 16):
            chunks.put(chunk)
    chunks.put(b"")


def _stop(
    process: "subprocess.Popen[bytes]", chunks: "queue.Queue[bytes]", *files: IO[bytes]
) -> None:
    process.kill()
    process.wait()
    # Makes room for the last of its output, so that the pump can end.
    while not chunks.empty():
        chunks.get()
    for file in files:
        file.close()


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
        self._input = self._process.stdin
        _LIVE.add(self._process)
        self._chunks: queue.Queue[bytes] = queue.Queue(_CHUNKS_AHEAD)
        self._buffer = bytearray()
        self._ended = False
        resources = (self._process, self._chunks, self._input, self._errors)
        self.close = weakref.finalize(self, _stop, *resources)
        pump = (self._process.stdout, self._chunks)
        threading.Thread(target=_pump, args=pump, daemon=True).start()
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
            while data:
                data = data[self._input.write(data) :]

    def end_input(self) -> None:
        self._input.close()

    def wait(self) -> None:
        """Until it has ended."""
        while self.read_up_to(1 << 16):
            pass
        self._process.wait()

    def read(self, size: int) -> bytes:
        while len(self._buffer) < size:
            self._fill()
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    def read_up_to(self, size: int) -> bytes:
        """Fewer bytes only at the end of the output."""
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
                raise queue.Empty
            timeout = None if math.isinf(remaining) else min(remaining, threading.TIMEOUT_MAX)
            chunk = self._chunks.get(timeout=timeout)
        except queue.Empty:
            raise ChildSilent(f"{self._name} gave no answer in {self._seconds:.0f} s") from None
        if not chunk:
            raise ChildEnded(self._cause_of_death())
        self._buffer += chunk

    def _cause_of_death(self) -> str:
        try:
            status = self._process.wait(timeout=10)
        except subprocess.TimeoutExpired:
            return f"{self._name} closed its output"
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        self._errors.seek(0)
        last_words = self._errors.read(1500).decode(errors="replace").strip()
        return f"{self._name} ended ({how})" + (f": {last_words}" if last_words else "")
