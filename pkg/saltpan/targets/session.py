"""Runs operations on one target, building each and starting its engine on first use."""

import bisect
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

from saltpan._errors import MessageTooLong
from saltpan._tools import HOST_CC, Requirement, describe_missing, require
from saltpan.catalog.arbitrary import arbitrary_inputs
from saltpan.catalog.record import SHORT_MESSAGE, Inputs, Operation, Result
from saltpan.engines.base import Engine, EngineKind, Options, Program
from saltpan.engines.image import load_image
from saltpan.targets.build import build, needs_host_build
from saltpan.targets.implementation import LIBRARY, Implementation
from saltpan.targets.mailbox import Mailbox, Placement
from saltpan.targets.parts import PARTS, PROFILES, Part

HIGHEST_CYCLE_LIMIT = 10**15
_ASSEMBLY_MARK = "saltpan_asm_"
# At least the stack of the call stub.
_STUB_BYTES = 64


def _choose(what: str, name: object, choices: Collection[str]) -> None:
    if not isinstance(name, str):
        raise TypeError(f"{what} must be a string, not {type(name).__name__}")
    if name not in choices:
        raise ValueError(f"{what} must be one of {', '.join(choices)}, not {name!r}")


@dataclass(frozen=True)
class Setup:
    """What to run, and where. It holds only names, so it can be sent to another process."""

    target: str
    profile: str
    engine: str
    max_cycles: int | None = None
    code: Implementation = LIBRARY

    @classmethod
    def of(
        cls,
        target: str,
        profile: str = "fast",
        engine: str | None = None,
        max_cycles: int | None = None,
        code: Implementation = LIBRARY,
    ) -> Self:
        """Checks the names. The default engine is the target's first."""
        _choose("the target", target, PARTS)
        _choose("the profile", profile, PROFILES)
        engines = [kind.name for kind in PARTS[target].engines]
        engine = engines[0] if engine is None else engine
        _choose(f"the engine for {target}", engine, engines)
        if max_cycles is not None:
            if not isinstance(max_cycles, int):
                raise TypeError(f"max_cycles must be an int, not {type(max_cycles).__name__}")
            if not 1 <= max_cycles <= HIGHEST_CYCLE_LIMIT:
                raise ValueError(f"max_cycles must be from 1 to {HIGHEST_CYCLE_LIMIT}")
        return cls(target, profile, engine, max_cycles, code)

    @property
    def part(self) -> Part:
        return PARTS[self.target]

    @property
    def kind(self) -> EngineKind:
        return next(kind for kind in self.part.engines if kind.name == self.engine)

    @property
    def on_first_engine(self) -> bool:
        return self.kind == self.part.engines[0]

    @property
    def requires(self) -> tuple[Requirement, ...]:
        compiles = not self.part.chip and needs_host_build(self.profile)
        return (*self.part.requires(self.kind), *[HOST_CC] * compiles)

    def missing(self) -> str | None:
        """What must be installed first, if anything."""
        return describe_missing(self.requires)

    def build(self, operation: Operation) -> Program:
        return build(self.part, self.profile, self.code, operation)

    def assembly_kernels(self, operation: Operation) -> list[str]:
        """Those that were really linked: each leaves a mark in its own section."""
        symbols = load_image(self.build(operation).path).symbols if self.part.chip else {}
        marks = (name for name in symbols if name.startswith(_ASSEMBLY_MARK))
        return sorted(name.removeprefix(_ASSEMBLY_MARK) for name in marks)


@dataclass(frozen=True)
class Outcome:
    output: Result
    cycles: int | None
    stack_bytes: int | None
    trace: str | None
    longest_gap: int | None


class Session:
    def __init__(self, setup: Setup, options: Options | None = None) -> None:
        require(setup.requires)
        self.setup = setup
        self._options = options or Options()
        self._engines: dict[str, Engine] = {}
        self._rooms: dict[str, int] = {}

    def engine(self, operation: Operation) -> Engine:
        if operation.name not in self._engines:
            program = self.setup.build(operation)
            self._engines[operation.name] = self.setup.kind.create(program, self._options)
        return self._engines[operation.name]

    def run(
        self, operation: Operation, inputs: Mapping[str, object], placement: Placement | None = None
    ) -> Outcome:
        """Raises Fault or MessageTooLong. Whether the result is right is for the caller."""
        mailbox = self._mailbox(operation, operation.checked(inputs), placement)
        limit = self.setup.max_cycles or operation.cycle_limit
        run = self.engine(operation).run(mailbox.request, limit)
        output = mailbox.result(run.mailbox)
        return Outcome(output, run.cycles, run.stack_bytes, run.trace, run.longest_gap)

    def _mailbox(
        self, operation: Operation, inputs: Inputs, placement: Placement | None
    ) -> Mailbox:
        """Unless a placement is given, the output is apart from the message if RAM allows."""
        mailbox, name = Mailbox(operation, inputs, placement or Placement()), operation.message
        if not self.setup.part.chip or not name or len(inputs[name]) <= SHORT_MESSAGE:
            return mailbox
        room, tightest = self._room(operation), placement or Placement(overlap=operation.in_place)
        if len(mailbox.request) > room:
            mailbox = Mailbox(operation, inputs, tightest)
        if len(mailbox.request) <= room:
            return mailbox

        def size(length: int) -> int:
            return len(Mailbox(operation, inputs | {name: bytes(length)}, tightest).request)

        limit = bisect.bisect_right(range(room), room, key=size) - 1
        raise MessageTooLong(
            f"{name} is too long: {operation.name} on {self.setup.target} has room for {limit:,}"
            f" bytes, beside its stack in {len(self.setup.part.chip.ram):,} bytes of RAM",
            limit,
        )

    def _room(self, operation: Operation) -> int:
        """The RAM that the stack leaves for a mailbox, measured on the engine that counts."""
        if operation.name not in self._rooms:
            setup = replace(self.setup, engine=self.setup.part.engines[0].name)
            with Session(setup) as session:
                stack = session.run(operation, arbitrary_inputs(operation, "room")).stack_bytes
            assert stack is not None
            free = load_image(setup.build(operation).path).region("free")
            self._rooms[operation.name] = len(free) - stack - _STUB_BYTES
        return self._rooms[operation.name]

    def close(self) -> None:
        while self._engines:
            self._engines.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()
