"""All that `saltpan prove` does, from its options to a verdict."""

from collections import Counter
from concurrent.futures import as_completed
from dataclasses import dataclass

from saltpan._errors import BadUsage, BuildError, MissingTool, TooBig
from saltpan._tools import describe_missing
from saltpan.checks.not_run import NotRun, Unavailable
from saltpan.model.operation import Operation
from saltpan.prove.solver import Z3
from saltpan.runner.proofs import Attempt, Ending, attempt, has_equation, knows_cpu
from saltpan.runner.selection import Selection
from saltpan.runner.watcher import Watcher
from saltpan.runner.workers import workers


@dataclass(frozen=True)
class Proving:
    attempts: list[Attempt]
    not_run: list[NotRun]
    build_errors: list[str]

    @property
    def passed(self) -> bool:
        """Something was proved, and so was all that was asked for."""
        lacking = any(isinstance(each, Unavailable) and each.asked for each in self.not_run)
        endings = {each.ending for each in self.attempts}
        return endings == {Ending.PROVED} and not lacking and not self.build_errors

    @property
    def conclusion(self) -> str:
        counts = Counter(each.ending for each in self.attempts)
        parts = [f"{counts[ending]:,} {ending.value}" for ending in Ending if counts[ending]]
        parts = parts or ["nothing was proved"]
        if self.not_run:
            parts.append(f"{len(self.not_run):,} not run")
        return f"{'Passed' if self.passed else 'FAILED'}: {'; '.join(parts)}."


def require_solver() -> None:
    if missing := describe_missing([Z3]):
        raise MissingTool(f"proofs need an SMT solver, which is an extra.\n{missing}")


def _kernels(selection: Selection) -> tuple[list[Operation], list[NotRun]]:
    """Those that were named, or else all that have an equation; and a manifest's others."""
    operations = selection.operations()
    if whole := [each.name for each in operations if selection.names and not each.kernel]:
        known = ", ".join(name for name, each in selection.registry.items() if has_equation(each))
        raise BadUsage(f"only a kernel can be proved, and not {', '.join(whole)}. Try: {known}")
    if selection.names:
        return operations, []
    others = [each.name for each in operations if selection.manifest and not has_equation(each)]
    reason = "it is not a kernel whose contract is a polynomial"
    return list(filter(has_equation, operations)), [NotRun(reason, op=name) for name in others]


def run_prove(selection: Selection, seconds: float, watcher: Watcher) -> Proving:
    (kernels, not_run), (setups, unsuited) = _kernels(selection), selection.setups()
    require_solver()
    if not selection.targets:
        reason = "the prover does not know the CPU's instructions"
        not_run += [Unavailable.because(reason, s.part) for s in setups if not knows_cpu(s)]
        setups = list(filter(knows_cpu, setups))
    setups, without_tools = selection.runnable(setups)
    not_run += unsuited + without_tools + selection.unavailable(setups, kernels)
    jobs = [(setup, kernel) for setup in setups for kernel in kernels if not setup.lacks(kernel)]
    attempts, errors, too_big = list[Attempt](), list[str](), list[str]()
    with workers(selection.registry, len(jobs) or 1) as pool:
        futures = [pool.submit(attempt, *job, seconds) for job in jobs]
        with watcher.progress("Proving", len(jobs)) as advance:
            for _ in as_completed(futures):
                advance(1)
    for (setup, kernel), future in zip(jobs, futures, strict=True):
        try:
            attempts.append(future.result())
        except BuildError as error:
            (too_big if isinstance(error, TooBig) else errors).append(str(error))
            not_run.append(NotRun("it does not build", setup.target, setup.engine, kernel.name))
    if unbuilt := selection.unbuilt(too_big, anything_ran=bool(attempts)):
        errors.append(str(unbuilt))
    return Proving(attempts, not_run, errors)
