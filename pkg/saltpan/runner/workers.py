"""A pool of worker processes that share a registry, and never outlive their parent.

Each worker has a pipe of its own. In a ProcessPoolExecutor they share one, and a worker that is
stopped halfway through sending a result leaves the pool waiting for the rest for ever.
"""

import contextlib
import gc
import io
import multiprocessing
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any, ParamSpec, TypeVar

from saltpan._cache import cache_folder
from saltpan._errors import Error
from saltpan._outputs import Identity, reserve, reserved
from saltpan.engines.child import kill_all
from saltpan.model.operation import Operation
from saltpan.model.registry import Registry

P = ParamSpec("P")
T = TypeVar("T")

# Its ends are of another class on Windows, with the same methods.
_pipe: Callable[..., tuple[Any, Any]] = multiprocessing.Pipe
# How long workers that were told to stop have, before they are killed.
_SECONDS_TO_STOP = 2


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Channel:
    """One end of a pipe. Both ends have the registry, so it and its operations go by name."""

    def __init__(self, connection: Connection, registry: Registry) -> None:
        self._connection, self._registry = connection, registry

    def send(self, message: object) -> None:
        registry, data = self._registry, io.BytesIO()

        class Pickler(pickle.Pickler):
            def persistent_id(self, item: object) -> str | None:
                if isinstance(item, Operation) and registry.get(item.name) is item:
                    return item.name
                return "" if item is registry else None

        Pickler(data).dump(message)
        self._connection.send_bytes(data.getbuffer())

    def receive(self) -> Any:
        registry = self._registry

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, name: str) -> Operation | Registry:
                return registry[name] if name else registry

        return Unpickler(io.BytesIO(self._connection.recv_bytes())).load()


def _exit_now(*_: object) -> None:
    """Ends this worker, and the simulators and compilers that it started."""
    kill_all()
    os._exit(1)


def _exit_when_closed(lifeline: Connection) -> None:
    """The parent closes the other end, or dies. Windows has no signal that would say either."""
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    _exit_now()


def _serve(
    channel: _Channel,
    outputs: dict[Identity, str],
    lifeline: Connection,
    parents_end: Connection | None,
) -> None:
    """A worker's main function: answers each call with its result and its exception."""
    if parents_end:
        parents_end.close()
    reserve(outputs)
    # What it starts with lasts for good, so the collector need not go through that again.
    gc.freeze()
    signal.signal(signal.SIGINT, _exit_now)
    signal.signal(signal.SIGTERM, _exit_now)
    threading.Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()
    # Otherwise Hypothesis leaves a folder wherever the user happens to be.
    os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = str(cache_folder() / "hypothesis")
    # The pipe fails only if the parent has gone.
    with contextlib.suppress(EOFError, ConnectionError):
        while call := channel.receive():
            function, arguments, keywords = call
            try:
                reply: tuple[object, Exception | None] = function(*arguments, **keywords), None
            except Exception as error:
                error.add_note(f"In a worker process:\n{traceback.format_exc()}")
                reply = None, error
            channel.send(reply)


@contextlib.contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A process started meanwhile inherits the block, so Ctrl-C cannot catch it starting up."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Pool(Executor):
    """For each call, a thread takes an idle worker, sends it the call, and waits for the reply."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._threads = ThreadPoolExecutor(size)
        self._idle: queue.SimpleQueue[_Channel] = queue.SimpleQueue()
        self._processes: list[multiprocessing.process.BaseProcess] = []
        self._lifeline, self._our_end = _pipe(duplex=False)

    def start(self, registry: Registry) -> None:
        # A fork saves each worker its imports, but is safe only before there is a second thread.
        forks = sys.platform == "linux" and threading.active_count() == 1
        context: Any
        if forks:
            context = multiprocessing.get_context("fork")
        else:
            from loky.backend import get_context

            # Unlike Python's "spawn", it does not run the caller's script again in each worker.
            context = get_context("loky")
        shared = (reserved(), self._lifeline, self._our_end if forks else None)
        for _ in range(self._size):
            ours, theirs = _pipe()
            process = context.Process(target=_serve, args=(_Channel(theirs, registry), *shared))
            # With our copy of its end closed, reading from a worker that has died fails at once.
            with _ctrl_c_blocked(), theirs:
                process.start()
                self._processes.append(process)
            self._idle.put(_Channel(ours, registry))

    def submit(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return self._threads.submit(self._call, (function, args, kwargs))

    def _call(self, call: object) -> Any:
        channel = self._idle.get()
        try:
            channel.send(call)
            result, error = channel.receive()
        except (EOFError, OSError):
            raise Error("a worker process was killed, so the run is incomplete") from None
        finally:
            self._idle.put(channel)
        if error:
            raise error
        return result

    def finish(self) -> None:
        """Drops the calls that have not started, waits for the others, and ends the workers."""
        self._threads.shutdown(cancel_futures=True)
        for _ in self._processes:
            with contextlib.suppress(OSError):
                self._idle.get().send(None)
        for process in self._processes:
            process.join()

    def terminate(self) -> None:
        """Ends the workers, whatever they are doing."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.close()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for process in self._processes:
            process.join(max(0, deadline - time.monotonic()))
            process.terminate()
            process.join()
        self._threads.shutdown()

    def close(self) -> None:
        self._lifeline.close()
        self._our_end.close()


@contextlib.contextmanager
def workers(registry: Registry, most: int | None = None) -> Iterator[Executor]:
    """Starts one for each core. Calls and results may hold the registry and its operations."""
    pool = _Pool(min(cores(), most or cores()))
    try:
        pool.start(registry)
        yield pool
        pool.finish()
    except BaseException:
        pool.terminate()
        raise
    pool.close()
