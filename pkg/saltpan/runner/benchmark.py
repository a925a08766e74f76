"""The figures of many operations on many setups, and the reason for each that has none."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from saltpan._errors import BuildError, TooBig
from saltpan._text import nearby
from saltpan.arch.parts import caveats
from saltpan.checks.not_run import NotRun
from saltpan.engines.setup import Setup
from saltpan.model.finding import Finding
from saltpan.model.registry import Registry
from saltpan.runner.figures import Figures, LibrarySize, Measured, library_size, measure_all
from saltpan.runner.request import Meter

# It stands for the operation where a row is about one link of the whole library.
WHOLE_LIBRARY = "all of NaCl"


@dataclass(frozen=True)
class Benchmark:
    registry: Registry
    results: dict[tuple[Setup, str], Measured]

    @property
    def setups(self) -> list[Setup]:
        return list(dict.fromkeys(setup for setup, _ in self.results))

    @property
    def rows(self) -> list[Figures]:
        return [result for result in self.results.values() if isinstance(result, Figures)]

    @property
    def caveats(self) -> list[str]:
        images = dict.fromkeys(nearby(each.code.elf) for each in self.setups if each.code.elf)
        whole = [f"Flash and static RAM are those of all of {name}." for name in images]
        return caveats(row.target for row in self.rows) + whole

    @cached_property
    def _links(self) -> dict[Setup, LibrarySize | BuildError | None]:
        links: dict[Setup, LibrarySize | BuildError | None] = {}
        for setup in self.setups:
            try:
                links[setup] = library_size(self.registry, setup, self.rows)
            except BuildError as error:
                links[setup] = BuildError(
                    f"{WHOLE_LIBRARY} does not build for {setup.label}:\n{error}"
                )
        return links

    @property
    def libraries(self) -> dict[Setup, LibrarySize]:
        return {setup: size for setup, size in self._links.items() if isinstance(size, LibrarySize)}

    @property
    def failed_builds(self) -> dict[tuple[Setup, str], str]:
        """The message of each. Code that is only too big for the part is not among them."""
        links = {(setup, WHOLE_LIBRARY): size for setup, size in self._links.items()}
        return {
            subject: str(result)
            for subject, result in (*self.results.items(), *links.items())
            if isinstance(result, BuildError) and not isinstance(result, TooBig)
        }

    @property
    def findings(self) -> list[Finding]:
        return [result for result in self.results.values() if isinstance(result, Finding)]

    @property
    def too_big(self) -> list[str]:
        return [str(result) for result in self.results.values() if isinstance(result, TooBig)]

    @property
    def not_run(self) -> list[NotRun]:
        entries = [
            result if isinstance(result, NotRun) else NotRun(str(result), on.target, on.engine, op)
            for (on, op), result in self.results.items()
            if isinstance(result, NotRun | TooBig)
        ]
        return entries + [
            NotRun("the build failed", on.target, on.engine, op) for on, op in self.failed_builds
        ]


def benchmark(
    registry: Registry,
    wanted: Sequence[tuple[Setup, str]],
    meter: Meter,
    message_bytes: int | None = None,
    by_function: bool = False,
) -> Benchmark:
    with meter("Measuring", len(wanted)) as advance:
        requests = [(setup, registry[op], message_bytes, by_function) for setup, op in wanted]
        results = measure_all(registry, requests, advance)
    return Benchmark(registry, dict(zip(wanted, results, strict=True)))
