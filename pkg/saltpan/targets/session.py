"""Runs operations on one target, building each and starting its engine on first use."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

from saltpan._tools import describe_missing, require
from saltpan.catalog.record import Operation, Result
from saltpan.engines.base import Engine, EngineKind, Options, Program
from saltpan.engines.image import load_image
from saltpan.targets.build import build
from saltpan.targets.implementation import LIBRARY, Implementation
from saltpan.targets.mailbox import Mailbox, Placement
from saltpan.targets.parts import PARTS, PROFILES, Part

HIGHEST_CYCLE_LIMIT = 10**15
_ASSEMBLY_MARK = "saltpan_asm_"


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

    def missing(self) -> str | None:
        """What must be installed first, if anything."""
        return describe_missing(self.part.requires(self.kind))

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


class Session:
    def __init__(self, setup: Setup, options: Options | None = None) -> None:
        require(setup.part.requires(setup.kind))
        self.setup = setup
        self._options = options or Options()
        self._engines: dict[str, Engine] = {}

    def engine(self, operation: Operation) -> Engine:
        if operation.name not in self._engines:
            program = self.setup.build(operation)
            self._engines[operation.name] = self.setup.kind.create(program, self._options)
        return self._engines[operation.name]

    def run(
        self, operation: Operation, inputs: Mapping[str, object], placement: Placement | None = None
    ) -> Outcome:
        """Raises Fault if the code misbehaves. Whether its result is right is for the caller."""
        mailbox = Mailbox(operation, operation.checked(inputs), placement or Placement())
        limit = self.setup.max_cycles or operation.cycle_limit
        run = self.engine(operation).run(mailbox.request, limit)
        return Outcome(mailbox.result(run.mailbox), run.cycles, run.stack_bytes, run.trace)

    def close(self) -> None:
        while self._engines:
            self._engines.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()
