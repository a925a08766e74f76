"""The Python API for running code on a target, and for making vectors."""

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Self

from saltpan._errors import MissingTool, Rejected
from saltpan.catalog import OPERATIONS
from saltpan.checks.results import judge_as_built
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup, Variant
from saltpan.manifest import read_manifest, registry_for
from saltpan.model.implementation import LIBRARY
from saltpan.model.operation import Case
from saltpan.model.registry import Registry
from saltpan.vectors.confirm import traced
from saltpan.vectors.generate import USUAL_COUNT, Recipe, all_vectors
from saltpan.vectors.vector import Vector


@dataclass(frozen=True)
class Measurement:
    """One call. `output` is None if it rejected its inputs.

    The rest is simulated, and None on an engine that does not count: `cycles` runs from the call
    through the return, `stack_bytes` is the deepest use below the caller's stack pointer, and
    `trace` is a digest of the executed addresses and memory addresses. On pic24 and dspic the
    cycles are modelled from the manuals, and the code has not met silicon or MPLAB. On
    cortex-m23 and cortex-m33 they are None, since those have no cycle model.
    """

    output: bytes | None
    cycles: int | None
    stack_bytes: int | None
    trace: str | None


class Target:
    """A chip with code on it, from `open_target`. Use it from one thread at a time."""

    def __init__(self, session: Session, registry: Registry) -> None:
        self._session, self._registry = session, registry

    def __repr__(self) -> str:
        return f"<saltpan.Target {self._session.setup.label} ({self._session.setup.details})>"

    @property
    def name(self) -> str:
        return self._session.setup.target

    @property
    def compiler(self) -> str:
        """The name and version of what builds the code."""
        return self._session.setup.compiler

    @property
    def operations(self) -> tuple[str, ...]:
        """Those that the code offers on this target."""
        setup = self._session.setup
        bound = (item.operation for item in setup.code.bindings)
        names = self._registry.public if setup.code.ours else bound
        return tuple(name for name in names if not setup.lacks(self._registry.find(name)))

    def measure(self, operation: str, /, **inputs: bytes | int) -> Measurement:
        """Runs an operation, building it first if need be.

        Raises Fault if the code misbehaves, MessageTooLong if the part lacks the RAM, and
        NotAvailable if the target lacks the operation. Raises MissingTool on a QEMU that takes no
        plugin, since traces that are all None would compare equal.
        """
        if reason := self._session.setup.why_results_only():
            raise MissingTool(f"{self.name} cannot measure. {reason}")
        outcome = self._session.run(self._registry.find(operation), inputs)
        cycles = outcome.cycles if self._session.setup.part.has_cycle_model else None
        return Measurement(outcome.output, cycles, outcome.stack_bytes, outcome.trace)

    def call(self, operation: str, /, **inputs: bytes | int) -> bytes:
        """The operation's result. Raises Rejected if it refuses the inputs."""
        output = self._session.run(self._registry.find(operation), inputs).output
        if output is None:
            raise Rejected(f"{operation} rejected its inputs")
        return output

    def assert_agrees(self, operation: str, /, **inputs: bytes | int) -> None:
        """Raises AssertionError unless the code gives a result that the specification allows.

        A crash, a hang or a stray write fails too. The message has the line that repeats the call.
        """
        __tracebackhide__ = True
        record = self._registry.find(operation)
        _, findings = judge_as_built(
            self._session, record, Case("assert_agrees", record.checked(inputs, os.urandom))
        )
        if findings:
            lines = (line for finding in findings for line in (finding.title, *finding.lines()))
            raise AssertionError("\n".join(lines))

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
    name: str,
    profile: str = "fast",
    *,
    impl: str | os.PathLike[str] | None = None,
    engine: str | None = None,
    max_cycles: int | None = None,
    cc: str | None = None,
    opt: str | None = None,
    flash: int | None = None,
    ram: int | None = None,
    clock: int | None = None,
) -> Target:
    """Opens a target, such as "avr", by default on its first engine.

    `impl` is the manifest of code to run in place of saltpan's library. The other arguments are
    as for the commands. Raises MissingTool, with the install command, if the compiler or the
    simulator is not there, and warns if the simulator can give only results.
    """
    registry, code, variant = OPERATIONS, LIBRARY, Variant(cc, opt, flash, ram, clock)
    if impl is not None:
        Setup.of(name, profile)
        if profile != "fast":
            raise ValueError("a profile is for saltpan's library: use the manifest's defines")
        manifest = read_manifest(Path(impl), OPERATIONS)
        registry, code = manifest.registry, manifest.for_target(name)
    session = Session(Setup.of(name, profile, engine, max_cycles, code, variant))
    if reason := session.setup.why_results_only():
        warnings.warn(f"{name}: {reason}", RuntimeWarning, stacklevel=2)
    return Target(session, registry)


def generate_vectors(
    operation: str,
    *,
    count: int = USUAL_COUNT,
    seed: int = 0,
    max_message: int | None = None,
    trace: bool = False,
    impl: str | os.PathLike[str] | None = None,
) -> Iterator[Vector]:
    """The vectors of `saltpan vectors`, one at a time: known answers, corner cases, random ones.

    `count` is the number of random ones. A case whose message is longer than `max_message` is left
    out. With `trace`, each carries the specification's intermediate values. `impl` is a manifest
    that defines the operation.
    """
    registry = registry_for(OPERATIONS, impl, [operation])
    registry.find(operation)
    numbers = {
        "count": count,
        "seed": seed,
        "max_message": 0 if max_message is None else max_message,
    }
    for name, number in numbers.items():
        if type(number) is not int:
            raise TypeError(f"{name} must be an int, not {type(number).__name__}")
        if number < 0:
            raise ValueError(f"{name} must not be negative")
    vectors = all_vectors(Recipe(registry, operation, seed, max_message), count)
    return (traced(registry, vector) for vector in vectors) if trace else vectors
