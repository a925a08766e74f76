"""Reading a child's output with a time limit, and writing to it without a deadlock."""

import math
import os
import queue
import select
import sys
import threading
from typing import IO

CHUNK = 1 << 16
# A child that prints without end must wait for its reader, and not fill the memory.
_CHUNKS_AHEAD = 64
# In seconds. One poll cannot wait for a month.
_DAY = 86_400


class PumpedPipes:
    """Pipes that a thread reads, for Windows, which cannot poll them."""

    def __init__(self, to_child: IO[bytes], from_child: IO[bytes], received: bytearray) -> None:
        self._input, self._received = to_child, received
        self._chunks: queue.Queue[bytes] = queue.Queue(_CHUNKS_AHEAD)
        threading.Thread(target=self._pump, args=(from_child,), daemon=True).start()

    def _pump(self, stream: IO[bytes]) -> None:
        with stream:
            while chunk := stream.read(CHUNK):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def send(self, data: bytes) -> None:
        while data:
            data = data[self._input.write(data) :]

    def receive(self, seconds: float) -> bool:
        timeout = None if math.isinf(seconds) else min(seconds, threading.TIMEOUT_MAX)
        try:
            chunk = self._chunks.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError from None
        self._received += chunk
        return bool(chunk)

    def close(self) -> None:
        # Makes room for the last of the output, so that the pump can end.
        while not self._chunks.empty():
            self._chunks.get()
        self._input.close()


if sys.platform == "win32":
    Pipes = PumpedPipes
else:

    class PolledPipes:
        """Pipes that are read by polling. Waking a thread would cost more than running a kernel."""

        def __init__(self, to_child: IO[bytes], from_child: IO[bytes], received: bytearray) -> None:
            self._input, self._output, self._received = to_child, from_child, received
            os.set_blocking(to_child.fileno(), False)
            self._readable = select.poll()
            self._readable.register(from_child, select.POLLIN)

        def send(self, data: bytes) -> None:
            rest, ended = memoryview(data), False
            while rest := rest[self._input.write(rest) or 0 :]:
                # The child may be waiting for room for its replies.
                either = select.poll()
                either.register(self._input, select.POLLOUT)
                if not ended and len(self._received) < _CHUNKS_AHEAD * CHUNK:
                    either.register(self._output, select.POLLIN)
                if self._output.fileno() in dict(either.poll()):
                    ended = not self.receive(math.inf)

        def receive(self, seconds: float) -> bool:
            """Reads what has come. False at the end of the output. Raises TimeoutError."""
            while not math.isinf(seconds) and not self._readable.poll(1000 * min(seconds, _DAY)):
                if (seconds := seconds - _DAY) <= 0:
                    raise TimeoutError
            chunk = self._output.read(CHUNK)
            self._received += chunk
            return bool(chunk)

        def close(self) -> None:
            self._input.close()
            self._output.close()

    Pipes = PolledPipes if hasattr(select, "poll") else PumpedPipes
