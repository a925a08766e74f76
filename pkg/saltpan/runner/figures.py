"""Cycles, stack and flash. Only a run whose result was right gives a figure."""

import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass, field

from saltpan._errors import BuildError, MessageTooLong
from saltpan.arch.parts import PARTS
from saltpan.build.whole_library import flash_of, nacl_functions
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.checks.not_run import NotRun
from saltpan.checks.results import judge
from saltpan.engines.base import Options
from saltpan.engines.native import NativeEngine
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.conditions import Conditions
from saltpan.model.finding import Finding
from saltpan.model.operation import Case, Operation
from saltpan.model.registry import Registry
from saltpan.runner.workers import workers


@dataclass(frozen=True)
class Function:
    name: str
    # Its own, without those of the functions that it calls.
    cycles: int
    calls: int


@dataclass(frozen=True)
class Figures:
    """The fields of a row of `bench --json`."""

    target: str
    profile: str
    op: str
    message_bytes: int | None
    # This and the clock are None on a part that has no cycle model.
    cycles: int | None
    stack_bytes: int
    flash_bytes: int
    static_ram_bytes: int
    # The longest stretch with interrupts off.
    interrupts_off_cycles: int | None
    clock_mhz: int | None
    # In the row only where they apply: impl, cc, opt, flash, ram and clock.
    departures: dict[str, object] = field(default_factory=dict)
    # Only if asked for. The costliest is first.
    functions: tuple[Function, ...] = ()

    @property
    def milliseconds(self) -> float | None:
        if self.cycles is None or self.clock_mhz is None:
            return None
        return self.cycles / (1000 * self.clock_mhz)

    @property
    def has_wait_states(self) -> bool:
        """A rate above the target's own is accepted only where its wait states are modelled."""
        chip = PARTS[self.target].chip
        return bool(chip and chip.megahertz and (self.clock_mhz or 0) > chip.megahertz)


@dataclass(frozen=True)
class LibrarySize:
    """All of NaCl's functions in one link, and the deepest stack of any of its operations."""

    target: str
    profile: str
    flash_bytes: int
    stack_bytes: int
    part_flash_bytes: int
    departures: dict[str, object] = field(default_factory=dict)


Measured = Figures | Finding | NotRun | BuildError

# The arguments of `measure`.
Request = tuple[Setup, Operation, int | None, bool]


def message_length(operation: Operation, asked: int | None) -> int | None:
    usual = operation.bench_bytes if asked is None else asked
    return usual if operation.signature.main_length else None


def _means(profile: Sequence[tuple[str, int, int]], runs: int) -> tuple[Function, ...]:
    cycles, calls = Counter[str](), Counter[str]()
    for name, spent, entered in profile:
        cycles[name] += spent
        calls[name] += entered
    return tuple(
        Function(name, round(spent / runs), round(calls[name] / runs))
        for name, spent in (+cycles).most_common()
    )


def measure(
    setup: Setup, operation: Operation, message_bytes: int | None = None, by_function: bool = False
) -> Measured:
    try:
        return _measure(setup, operation, message_bytes, by_function)
    except BuildError as error:
        return error


def _measure(
    setup: Setup, operation: Operation, message_bytes: int | None, by_function: bool
) -> Measured:
    name = operation.name
    message_bytes = message_length(operation, message_bytes)
    signature = operation.signature
    lengths = dict.fromkeys(signature.free_lengths, 0) | dict(operation.bench_lengths)
    if main := signature.main_length:
        # A box is longer than its message.
        lengths[main] = (message_bytes or 0) + signature.overhead(main)
    cycles, stack, masked, profile = [], 0, 0, []
    in_place = "overlap" in setup.code.binding(operation).promises
    conditions = Conditions(overlap=operation.in_place if in_place else None)
    with Session(setup, Options(by_function=by_function)) as session:
        for run in range(operation.bench_runs):
            inputs = arbitrary_inputs(operation, f"bench {run}", lengths)
            case = Case("bench", {**inputs, **operation.bench_inputs})
            try:
                outcome, finding = judge(session, operation, case, conditions)
            except MessageTooLong as error:
                return NotRun(str(error), setup.target, setup.engine, name)
            if finding:
                return finding
            assert outcome
            if outcome.output is None:
                reason = "it rejects inputs of that length, so a figure would not be of its work"
                return NotRun(reason, setup.target, setup.engine, name)
            assert outcome.cycles is not None
            assert outcome.stack_bytes is not None
            cycles.append(outcome.cycles)
            stack = max(stack, outcome.stack_bytes)
            masked = max(masked, outcome.longest_masked or 0)
            engine = session.engine(operation, conditions)
            assert isinstance(engine, NativeEngine)
            profile += engine.profile()
        program = session.program(operation)
    if not any(cycles):
        reason = "all its code is in the manifest, which is not measured"
        return NotRun(reason, setup.target, setup.engine, name)
    assert setup.part.chip
    what = (setup.target, setup.profile, name, message_bytes)
    sizes = (stack, program.flash_bytes, program.static_ram_bytes)
    if not setup.part.has_cycle_model:
        return Figures(*what, None, *sizes, None, None, setup.departures())
    mean, clock = round(statistics.mean(cycles)), setup.part.chip.megahertz
    functions = _means(profile, len(cycles))
    return Figures(*what, mean, *sizes, masked, clock, setup.departures(), functions)


def measure_all(
    registry: Registry,
    requests: Sequence[Request],
    progress: Callable[[int], None] = lambda _: None,
) -> list[Measured]:
    with workers(registry) as pool:
        futures = [pool.submit(measure, *request) for request in requests]
        for future in as_completed(futures):
            future.result()
            progress(1)
    return [future.result() for future in futures]


def library_size(registry: Registry, setup: Setup, rows: Sequence[Figures]) -> LibrarySize | None:
    """Returns None unless the rows have all of NaCl's operations, from our library here."""
    assert setup.part.chip
    where = (setup.target, setup.profile, setup.departures())
    ours = (row for row in rows if (row.target, row.profile, row.departures) == where)
    stacks = {row.op: row.stack_bytes for row in ours}
    if not setup.code.ours or any(name not in stacks for name in registry.nacl):
        return None
    flash = flash_of(setup.part, setup.profile, nacl_functions(registry))
    stack = max(stacks[name] for name in registry.nacl)
    sizes = (flash, stack, len(setup.part.chip.flash))
    return LibrarySize(setup.target, setup.profile, *sizes, setup.departures())
