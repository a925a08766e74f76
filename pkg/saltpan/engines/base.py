"""The interface of an engine: its options, and the result of a run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from saltpan._errors import Fault
from saltpan._tools import Requirement
from saltpan.binary.program import Program
from saltpan.engines import unmapped
from saltpan.engines.child import Child, ChildEnded, ChildSilent
from saltpan.model.conditions import UNUSED_RAM

# The call stub's last act is to write this at the start of the mailbox.
DONE = b"ok\n"

# An event of a trace is 64 bits, in the host's byte order. From the bottom up: a 32-bit address,
# two bits for its kind, and the low bits of the time, or zeros.
INSTRUCTION, READ, WRITE = 0, 2, 3


@dataclass(frozen=True)
class Options:
    # Simulate an interrupt at every instruction that allows one. Native engines only.
    interrupts: bool = False
    # A function whose calls are timed, such as a watchdog's hook. Native engines only.
    watched: str | None = None
    # Count each function's cycles. Native engines only.
    by_function: bool = False
    # What each byte of unused RAM holds before a run. On the host, the stub fills the stack.
    fill: int = UNUSED_RAM
    # As `interrupts`, with a handler that also pushes every register. It is slower.
    saves_context: bool = False


@dataclass(frozen=True)
class Run:
    mailbox: bytes
    cycles: int | None = None
    stack_bytes: int | None = None
    trace: str | None = None
    # The most cycles that passed without a call of the watched function.
    longest_gap: int | None = None
    # The most cycles that passed with interrupts off.
    longest_masked: int | None = None
    # All of the "free" region afterwards: the mailbox, then the stack.
    free_ram: bytes | None = None
    # The rest of RAM afterwards, if the layout says that the code keeps buffers there.
    static_ram: bytes = b""
    # A digest of the registers and flags at each return of the code under test.
    registers: int | None = None
    # The rules that the call broke, though it returned.
    faults: tuple[Fault, ...] = ()


class Engine(ABC):
    """A child process that runs one program many times. After a fault, a new one takes over."""

    def __init__(self, program: Program, options: Options) -> None:
        self.program = program
        self.options = options
        self._child: Child | None = None

    @abstractmethod
    def start(self) -> Child:
        """Starts the child, and returns when it is ready for a mailbox."""

    @abstractmethod
    def exchange(self, child: Child, mailbox: bytes, cycle_limit: int) -> Run: ...

    def run(self, mailbox: bytes, cycle_limit: int) -> Run:
        """Makes the call that the mailbox describes. Raises Fault if the code misbehaves."""
        if self._child and not self._child.alive:
            self.close()  # it was stopped between calls, say by Ctrl-C at a prompt
        child = self._child = self._child or self.start()
        try:
            return self.exchange(child, mailbox, cycle_limit)
        except BaseException as error:
            # Even after Ctrl-C: the reply to this call must never be taken for the next one's.
            self.close()
            if isinstance(error, ChildEnded):
                raise Fault("crash", str(error)) from None
            if isinstance(error, ChildSilent):
                raise Fault("hang", f"{error}, the time allowed for {cycle_limit} cycles") from None
            raise

    def fault_at(self, kind: str, message: str, address: int) -> Fault:
        """A fault of the instruction at that address."""
        located = f"{message} (at {self.program.image.describe(address)})"
        cause = unmapped.cause(self.program, message)
        return Fault(kind, f"{located}\n{cause}" if cause else located, address)

    def events(self, mailbox: bytes, cycle_limit: int) -> Iterator[bytes]:
        """The trace of the code under test in one call, whole events at a time, as it is made.

        Empty on an engine that has no addresses. The reader may stop early, and then closes it.
        """
        return iter(())

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None


@dataclass(frozen=True)
class EngineKind:
    name: str
    create: Callable[[Program, Options], Engine]
    requires: tuple[Requirement, ...] = ()
    # Whether a Run has cycles and stack depth, and whether it can have a trace.
    counts: bool = False
    traces: bool = True
    # Whether that trace includes the adapter, whose code from a manifest may branch on a secret.
    traces_adapter: bool = False
    # If the installed simulator can give only results, returns why and how to fix that.
    results_only: Callable[[], str | None] = lambda: None


def time_allowed(cycle_limit: int, cycles_per_second: float) -> float:
    """A cycle limit in seconds, for an engine that cannot count. The rate is a low estimate."""
    return 3 + cycle_limit / cycles_per_second
