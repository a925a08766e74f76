"""The Python API for running the library on a target."""

from dataclasses import dataclass
from types import TracebackType
from typing import Self

from saltpan import catalog
from saltpan._errors import Rejected
from saltpan.targets.session import Session
from saltpan.targets.setup import Setup


@dataclass(frozen=True)
class Measurement:
    """One call. `output` is None if it rejected its inputs.

    The rest is simulated, and None on an engine that does not count: `cycles` runs from the call
    through the return, `stack_bytes` is the deepest use below the caller's stack pointer, and
    `trace` is a digest of the executed addresses and memory addresses.
    """

    output: bytes | None
    cycles: int | None
    stack_bytes: int | None
    trace: str | None


class Target:
    """A chip with the library on it, from `open_target`. Use it from one thread at a time."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def measure(self, operation: str, /, **inputs: bytes) -> Measurement:
        """Runs an operation, building it first if need be.

        Raises Fault if the code misbehaves, and MessageTooLong if the part lacks the RAM.
        """
        outcome = self._session.run(catalog.find(operation), inputs)
        return Measurement(outcome.output, outcome.cycles, outcome.stack_bytes, outcome.trace)

    def call(self, operation: str, /, **inputs: bytes) -> bytes:
        """The operation's result. Raises Rejected if it refuses the inputs."""
        output = self.measure(operation, **inputs).output
        if output is None:
            raise Rejected(f"{operation} rejected its inputs")
        return output

    def close(self) -> None:
        """Stops the simulators. A later call starts them again."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()


def open_target(
    name: str, profile: str = "fast", *, engine: str | None = None, max_cycles: int | None = None
) -> Target:
    """Opens a target, such as "avr", by default on its first engine.

    A call that takes more than `max_cycles` raises Fault. Raises MissingTool, with the install
    command, if the compiler or the simulator is not there.
    """
    return Target(Session(Setup.of(name, profile, engine, max_cycles)))
