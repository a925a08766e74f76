"""Turns the arguments that choose code, operations and targets into setups."""

import itertools
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from saltpan._errors import BadUsage, MissingTool, TooBig
from saltpan._outputs import protect
from saltpan.arch.parts import PARTS
from saltpan.arch.toolchain import NoCompiler
from saltpan.catalog import OPERATIONS
from saltpan.checks.not_run import NotRun, Unavailable
from saltpan.engines.setup import Setup, Variant
from saltpan.manifest import Manifest, read_manifest
from saltpan.manifest.plugins import with_plugins
from saltpan.model.implementation import LIBRARY
from saltpan.model.operation import Operation
from saltpan.model.registry import Registry


@dataclass(frozen=True)
class Selection:
    names: tuple[str, ...]
    targets: tuple[str, ...]
    profile: str
    impl: Path | None
    compilers: tuple[str, ...]
    levels: tuple[str, ...]
    flash: int | None
    ram: int | None
    clock: int | None
    max_cycles: int | None

    @cached_property
    def manifest(self) -> Manifest | None:
        if self.impl and self.profile != "fast":
            raise BadUsage("--profile is for saltpan's library: use the manifest's defines")
        return read_manifest(self.impl, OPERATIONS) if self.impl else None

    @cached_property
    def registry(self) -> Registry:
        """The operations that this command knows."""
        return self.manifest.registry if self.manifest else with_plugins(OPERATIONS, self.names)

    @property
    def subject(self) -> str:
        return self.manifest.name if self.manifest else f"the {self.profile} profile"

    @property
    def _names_targets(self) -> bool:
        return bool(self.targets or (self.manifest and self.manifest.names_targets))

    def operations(self) -> list[Operation]:
        offered = self.manifest.operations if self.manifest else self.registry
        if lacking := [name for name in self.names if name not in offered]:
            whose = self.impl or "saltpan"
            raise BadUsage(
                f"{whose} has no {', '.join(lacking)}: its operations are {', '.join(offered)}"
            )
        return [self.registry[name] for name in dict.fromkeys(self.names or offered)]

    def setups(self) -> tuple[list[Setup], list[NotRun]]:
        """A setup for each target and compiler that go together, and what cannot be run."""
        manifest = self.manifest
        protect(filter(None, map(shutil.which, self.compilers)))
        setups, not_run, refusals = [], list[NotRun](), dict[str | None, str]()
        for target in dict.fromkeys(self.targets or (manifest.code if manifest else PARTS)):
            found, reasons, no_compiler = [], {}, False
            for cc, opt in itertools.product(self.compilers or [None], self.levels or [None]):
                try:
                    code = manifest.for_target(target) if manifest else LIBRARY
                    variant = Variant(cc, opt, self.flash, self.ram, self.clock)
                    found.append(
                        Setup.of(target, self.profile, None, self.max_cycles, code, variant)
                    )
                except ValueError as error:
                    reasons[cc] = str(error)
                    no_compiler |= isinstance(error, NoCompiler)
            if not found and self.targets:
                raise BadUsage("; ".join(dict.fromkeys(reasons.values())))
            # A compiler may be meant for another target, but a level that it lacks is a gap.
            used = {setup.variant.cc for setup in found}
            if gaps := [reason for cc, reason in reasons.items() if cc in used or not found]:
                part, reason = PARTS[target], "\n".join(gaps)
                if no_compiler:
                    not_run.append(Unavailable.because(reason, part))
                else:
                    not_run.append(NotRun(reason, target, part.engines[0]))
            setups += found
            refusals |= reasons
        for cc, reason in refusals.items():
            if all(setup.variant.cc != cc for setup in setups):
                raise BadUsage(reason)
        return list(dict.fromkeys(setups)), not_run

    def runnable(self, setups: Sequence[Setup]) -> tuple[list[Setup], list[NotRun]]:
        """Splits setups by whether their tools are installed.

        A named target must have those of its first engine. A second engine only confirms that one.
        """
        ready, not_run = [], []
        for setup in setups:
            reason = setup.missing()
            absent = setup.variant.cc and setup.part.toolchain.compiler.version() is None
            if reason and setup.on_first_engine and (self.targets or absent):
                raise MissingTool(f"{setup.label} cannot run.\n{reason}")
            if reason:
                not_run.append(NotRun(reason, setup.target, setup.engine))
            else:
                ready.append(setup)
        return ready, not_run

    def unavailable(
        self, setups: Sequence[Setup], operations: Sequence[Operation], chosen: bool = False
    ) -> list[NotRun]:
        """`chosen` says that the user picked those operations in some other way than by name."""
        asked = self._names_targets and bool(self.names or self.manifest or chosen)
        return [
            Unavailable.because(reason, setup.part, operation.name, asked)
            for setup in setups
            for operation in operations
            if (reason := setup.lacks(operation))
        ]

    def unbuilt(self, messages: Sequence[str], anything_ran: bool) -> TooBig | None:
        """The error for code that is too big for a named part. Other parts are just not run."""
        if messages and (self._names_targets or not anything_ran):
            return TooBig("\n".join(dict.fromkeys(messages)))
        return None
