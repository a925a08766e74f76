"""What a check returns."""

from dataclasses import dataclass, field

from saltpan.catalog.record import Case, Inputs, Result
from saltpan.targets.setup import Setup


def show(result: Result) -> str:
    return "rejected" if result is None else result.hex()


@dataclass(frozen=True)
class Finding:
    setup: Setup
    operation: str
    # One of wrong-result, crash, hang, timing, memory and abi.
    kind: str
    message: str
    # The case that showed it, and the inputs to report: that case's, or simpler ones.
    case: Case
    inputs: Inputs
    expected: str | None = None
    actual: str | None = None
    # For a timing finding, the inputs that these were compared with.
    other_inputs: Inputs | None = None

    def commands(self) -> list[str]:
        """The `saltpan run` lines that repeat it."""
        setup = self.setup
        words = ["saltpan run", self.operation, "-t", setup.target]
        if setup.profile != "fast":
            words += ["--profile", setup.profile]
        if not setup.on_first_engine:
            words += ["--engine", setup.engine]
        if setup.max_cycles:
            words += ["--max-cycles", str(setup.max_cycles)]
        return [
            " ".join(words + [f"{name}={value.hex()}" for name, value in inputs.items()])
            for inputs in (self.inputs, self.other_inputs)
            if inputs is not None
        ]


@dataclass(frozen=True)
class NotRun:
    """An engine, some cases of an operation on one, or with no target a reference."""

    reason: str
    target: str | None = None
    engine: str | None = None
    op: str | None = None
    cases: int | None = None


@dataclass
class Tally:
    # Cases that ran and had their outcome compared, whatever the verdict.
    compared: int = 0
    findings: list[Finding] = field(default_factory=list)
    # For each case that was not run, the reason.
    not_run: list[str] = field(default_factory=list)
