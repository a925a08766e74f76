"""All that `saltpan bench` and `saltpan.bench` do, from their options to a verdict."""

from dataclasses import dataclass
from pathlib import Path

from saltpan._errors import BadUsage, MissingTool, TooBig
from saltpan.checks.not_run import NotRun
from saltpan.runner.baseline import Comparison, read_baseline
from saltpan.runner.benchmark import Benchmark, benchmark
from saltpan.runner.selection import Selection
from saltpan.runner.watcher import Watcher

LONGEST_MESSAGE = 1 << 20
_MOST_NAMED = 5


@dataclass(frozen=True)
class Benched:
    subject: str
    measured: Benchmark
    not_run: list[NotRun]
    comparison: Comparison | None
    # If code did not fit a part that was asked for.
    too_big: TooBig | None

    @property
    def build_errors(self) -> list[str]:
        """The messages. One that only repeats what the compiler said of another is cut short."""
        first: dict[str, str] = {}
        messages = []
        for (setup, op), message in self.measured.failed_builds.items():
            heading, _, said = message.partition("\n")
            other = first.setdefault(said, name := f"{op} on {setup.label}")
            messages.append(f"{heading} see {other}" if said and other != name else message)
        return [*messages, str(self.too_big)] if self.too_big else messages

    @property
    def failure(self) -> str | None:
        measured, reasons = self.measured, []
        if measured.findings:
            reasons.append(f"{len(measured.findings)} finding(s)")
        if failed := [f"{op} on {setup.label}" for setup, op in measured.failed_builds]:
            more = f", and {len(failed) - _MOST_NAMED} more" if len(failed) > _MOST_NAMED else ""
            reasons.append(f"the build failed for {', '.join(failed[:_MOST_NAMED])}{more}")
        if self.too_big:
            reasons.append("the code does not fit")
        if reasons:
            return f"FAILED: {'; '.join(reasons)}."
        if not measured.rows:
            return "FAILED: nothing was measured."
        return self.comparison.failure if self.comparison else None

    @property
    def conclusion(self) -> str:
        text = f"Measured: {len(self.measured.rows):,} row(s), each from a right result"
        text += f"; {len(self.not_run):,} not run." if self.not_run else "."
        text += f"\nPassed: {self.comparison.summary}." if self.comparison else ""
        return self.failure or text


def run_bench(
    selection: Selection,
    message_bytes: int | None,
    by_function: bool,
    baseline_file: Path | None,
    watcher: Watcher,
) -> Benched:
    baseline = read_baseline(baseline_file, selection.registry) if baseline_file else None
    operations, (wanted, unsuited) = selection.operations(), selection.setups()
    if not selection.targets:
        # A row without cycles is given only to those who name its target.
        wanted = [s for s in wanted if s.part.has_cycle_model or not s.kind.counts] or wanted
    counting = [setup for setup in wanted if setup.kind.counts]
    setups, not_run = selection.runnable(counting)
    if not counting:
        names = ", ".join(dict.fromkeys(setup.target for setup in wanted))
        reasons = dict.fromkeys(filter(None, (setup.part.why_no_cycles for setup in wanted)))
        advice = "; ".join(reasons) or "choose a target that has one"
        raise BadUsage(f"there is no cycle count on {names}: {advice}")
    not_run += unsuited
    not_run += [
        NotRun(setup.part.why_no_cycles or "it counts no cycles", setup.target, setup.engine)
        for setup in wanted
        if not setup.kind.counts and (selection.targets or setup.part.why_no_cycles)
    ]
    if not setups:
        gaps = (f"Not run: {entry.subject}\n{entry.reason}" for entry in not_run)
        heading = "nothing was measured, since no simulated target has its tools"
        raise MissingTool("\n".join([heading, *(gap.replace("\n", "\n  ") for gap in gaps)]))

    ops = [operation.name for operation in operations]
    requests = [(setup, op.name) for op in operations for setup in setups if not setup.lacks(op)]
    measured = benchmark(selection.registry, requests, watcher.progress, message_bytes, by_function)
    not_run += measured.not_run + selection.unavailable(setups, operations)
    comparison = baseline.compare(measured, counting, ops, message_bytes) if baseline else None
    too_big = selection.unbuilt(measured.too_big, anything_ran=bool(measured.rows))
    return Benched(selection.subject, measured, not_run, comparison, too_big)
