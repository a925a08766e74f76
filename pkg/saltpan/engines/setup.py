"""What to run, and where: a target, an engine, a way to build, and the code."""

import functools
import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from saltpan._errors import BuildError, NotAvailable, TooBig
from saltpan._text import nearby
from saltpan._tools import HOST_CC, Requirement, describe_missing
from saltpan._version import __version__
from saltpan.arch.chip import KB
from saltpan.arch.family import Part
from saltpan.arch.parts import PARTS, PROFILES
from saltpan.arch.toolchain import LEVELS
from saltpan.binary.program import Program
from saltpan.build import image_program
from saltpan.build.flags import words
from saltpan.build.link import spare_flash
from saltpan.build.objects import reported_flags
from saltpan.build.program import build, installed_compiler, needs_host_build
from saltpan.engines.base import EngineKind
from saltpan.engines.kinds import engine_kind
from saltpan.model.finding import Origin
from saltpan.model.implementation import LIBRARY, Implementation
from saltpan.model.operation import Operation

HIGHEST_CYCLE_LIMIT = 10**15
# A remark for the report.
STRETCHED = ("Long inputs", "the simulated RAM was stretched to hold them")
_ASSEMBLY_MARK = "saltpan_asm_"
# Enough to push a program's constants beyond the first 64 KB of flash.
_FAR_FLASH_PADDING = 70 * KB
_UNDECLARED = re.compile(r"implicit declaration|not declared|undeclared")
_RESULTS_ONLY = (
    "Only results are compared: not timing, memory, or instructions that the part lacks."
)
_HOW_TO_DECLARE = """
If the manifest's call uses that name, list its header in `headers`, or declare it in `prelude`."""


def _require_one_of(what: str, name: object, choices: Collection[str]) -> None:
    if not isinstance(name, str):
        raise TypeError(f"{what} must be a string, not {type(name).__name__}")
    if name not in choices:
        raise ValueError(f"{what} must be one of {', '.join(choices)}, not {name!r}")


@dataclass(frozen=True)
class Variant:
    """Changes to a target's own compiler, optimisation level, memory sizes and clock rate."""

    cc: str | None = None
    opt: str | None = None
    flash: int | None = None
    ram: int | None = None
    # In MHz.
    clock: int | None = None

    def check(self) -> None:
        for name, kind in (("cc", str), ("flash", int), ("ram", int), ("clock", int)):
            if (value := getattr(self, name)) is not None and type(value) is not kind:
                raise TypeError(
                    f"{name} must be of type {kind.__name__}, not {type(value).__name__}"
                )
            if value is not None and (value == "" or (isinstance(value, int) and value < 1)):
                raise ValueError(f"{name} must not be {value!r}")
        if self.opt is not None:
            _require_one_of("opt", self.opt, LEVELS)

    def flags(self) -> list[str]:
        return [
            word for key, value in vars(self).items() if value for word in (f"--{key}", str(value))
        ]


@functools.cache
def _part(
    target: str, variant: Variant, part_flags: tuple[str, ...] = (), padding: int = 0
) -> Part:
    """Raises ValueError for a bad variant, or BuildError for bad flags."""
    compiler = variant.cc or PARTS[target].toolchain.stand_in()
    part = PARTS[target].adjusted(compiler, variant.opt, variant.flash, variant.ram)
    part = part.clocked(variant.clock).named_by(part_flags, variant.flash, variant.ram)
    return part.adjusted(flash_padding=padding) if padding else part


@dataclass(frozen=True)
class Setup:
    """One way to build and run code. It holds only data, so it can be sent to another process."""

    target: str
    profile: str
    engine: str
    max_cycles: int | None = None
    code: Implementation = LIBRARY
    variant: Variant = Variant()
    # See `stretched`.
    is_stretched: bool = False

    @classmethod
    def of(
        cls,
        target: str,
        profile: str = "fast",
        engine: str | None = None,
        max_cycles: int | None = None,
        code: Implementation = LIBRARY,
        variant: Variant | None = None,
    ) -> Self:
        """Checks the names. The default engine is the target's first."""
        _require_one_of("the target", target, PARTS)
        _require_one_of("the profile", profile, PROFILES)
        engines = PARTS[target].engines
        if engine is not None:
            _require_one_of(f"the engine for {target}", engine, engines)
        if max_cycles is not None:
            if not isinstance(max_cycles, int):
                raise TypeError(f"max_cycles must be an int, not {type(max_cycles).__name__}")
            if not 1 <= max_cycles <= HIGHEST_CYCLE_LIMIT:
                raise ValueError(f"max_cycles must be from 1 to {HIGHEST_CYCLE_LIMIT}")
        variant = variant or Variant()
        variant.check()
        if code.elf and (fixed := Variant(variant.cc, variant.opt, variant.flash).flags()):
            raise ValueError(
                f"{fixed[0]} cannot change {nearby(code.elf)}, which is already linked: leave it"
                " out, or build the image again"
            )
        _part(target, variant)
        setup = cls(target, profile, engines[0], max_cycles, code, variant)
        part = setup.part
        if engine and engine not in part.engines:
            raise ValueError(f"{part.why_no_cycles}: use {part.engines[0]}")
        return replace(setup, engine=engine or part.engines[0])

    def stretched(self) -> Self:
        """The same code and instruction set, with as much RAM as the part's addresses allow.

        The objects are only linked again. Findings keep the target's name. A program's layout has
        the size of RAM, which can depend on the operation.
        """
        return replace(self, is_stretched=True) if self.part.chip else self

    @property
    def _part_flags(self) -> tuple[str, ...]:
        return PARTS[self.target].flags_that_name_a_part(words(self.code.flags))

    @property
    def part(self) -> Part:
        """The part that the code's flags name, or the target's own if `build` will refuse them."""
        try:
            part = _part(self.target, self.variant, self._part_flags)
        except BuildError:
            part = _part(self.target, self.variant)
        return part.stretched() if self.is_stretched else part

    @property
    def label(self) -> str:
        """The target's name, followed by the variant as command-line options."""
        return " ".join([self.target, *self.variant.flags()])

    def departures(self) -> dict[str, object]:
        """For reports: each setting that differs from the default build of our library."""
        impl = None if self.code.ours else self.code.name
        return {key: value for key, value in {"impl": impl, **vars(self.variant)}.items() if value}

    @property
    def details(self) -> str:
        return f"{self.profile if self.code.ours else self.code.name}, {self.engine}"

    @property
    def origin(self) -> Origin:
        """What a finding says of this setup."""
        options = ["-t", self.target]
        if self.code.manifest:
            options += ["--impl", nearby(self.code.manifest)]
        if self.profile != "fast":
            options += ["--profile", self.profile]
        if not self.on_first_engine:
            options += ["--engine", self.engine]
        if self.max_cycles:
            options += ["--max-cycles", str(self.max_cycles)]
        if self.is_stretched:
            options.append("--stretch-ram")
        return Origin(
            self.target,
            self.profile,
            self.engine,
            self.on_first_engine,
            self.label,
            self.details,
            departures=tuple(self.departures().items()),
            options=(*options, *self.variant.flags()),
        )

    @property
    def kind(self) -> EngineKind:
        return engine_kind(self.part, self.engine)

    @property
    def on_first_engine(self) -> bool:
        return self.engine == self.part.engines[0]

    @property
    def requires(self) -> tuple[Requirement, ...]:
        part, needs = self.part, self.kind.requires
        if part.chip or part.host_choice:
            needs = (*part.toolchain.requires, *needs)
        if not part.chip and (needs_host_build(self.profile) or not self.code.ours):
            needs += part.toolchain.requires
        return needs

    def tools(self) -> dict[str, str]:
        """For reports: what built the code, and what ran it."""
        toolchain = self.part.toolchain
        if self.code.elf:
            compiler, flags = image_program.describe(self.code.elf)
        elif builder := self.part.family.builder:
            compiler, given = builder.describe(self.code)
            flags = shlex.join(given)
        elif toolchain.compiler not in self.requires and (installed := installed_compiler()):
            compiler, flags = f"{installed}, which built the saltpan package", "Python's own"
        else:
            compiler = toolchain.compiler.version() or toolchain.compiler.name
            flags = shlex.join(reported_flags(toolchain, self.profile, self.code))
        parts = (item for item in self.kind.requires if item != HOST_CC)
        versions = ", ".join(str(item.version()) for item in parts) or f"saltpan {__version__}"
        if self.why_results_only():
            versions += ", results only"
        simulator = f"{self.engine} ({versions})" if self.part.chip else "none"
        part = self.part.description
        return {"part": part, "compiler": compiler, "flags": flags, "simulator": simulator}

    @property
    def compiler(self) -> str:
        """The name and version of what built the code."""
        return self.tools()["compiler"]

    @property
    def helpers(self) -> str | None:
        """A caveat on the compiler's helpers that saltpan links. A linked image has its own."""
        return None if self.code.elf else self.part.toolchain.caveat

    def missing(self) -> str | None:
        """What must be installed first, if anything."""
        return describe_missing(self.requires)

    def why_results_only(self) -> str | None:
        """What goes unchecked and why, if the engine's tools are there but give only results."""
        if self.missing() or not (reason := self.kind.results_only()):
            return None
        return f"{_RESULTS_ONLY}\n{reason}"

    def lacks(self, operation: Operation) -> str | None:
        """Why the operation is not available here, whatever is installed; or None if it is."""
        if self.code.ours and operation.provenance:
            return "saltpan's library does not have it: give the manifest of your code as --impl"
        return self.part.family.lacks(self.part, self.profile, self.code, operation)

    def build(self, operation: Operation, far_flash: bool = False) -> Program:
        if reason := self.lacks(operation):
            raise NotAvailable(f"{operation.name} is not available on {self.label}: {reason}")
        padding = _FAR_FLASH_PADDING if far_flash else 0
        try:
            part = _part(self.target, self.variant, self._part_flags, padding)
            if self.is_stretched:
                spare = 0
                if part.family.shares_addresses:
                    spare = spare_flash(build(part, self.profile, self.code, operation))
                part = part.stretched(spare)
            return build(part, self.profile, self.code, operation)
        except TooBig as error:
            raise TooBig(f"{operation.name} on {self.label}: {error}") from None
        except BuildError as error:
            hint = _HOW_TO_DECLARE if self.code.manifest and _UNDECLARED.search(str(error)) else ""
            raise BuildError(
                f"{operation.name} does not build for {self.label}:\n{error}{hint}"
            ) from None

    def assembly_kernels(self, operation: Operation, program: Program | None = None) -> list[str]:
        """The assembly kernels that were linked. Each defines a marker symbol in its section."""
        if not self.part.chip:
            return []
        symbols = (program or self.build(operation)).image.symbols
        marks = (name for name in symbols if name.startswith(_ASSEMBLY_MARK))
        return sorted(name.removeprefix(_ASSEMBLY_MARK) for name in marks)

    def in_assembly(self, kernel: Operation, program: Program | None = None) -> bool:
        """Whether the kernel comes from assembly. A family with its own builder has no C."""
        if self.part.family.builder:
            return not self.lacks(kernel)
        return kernel.name in self.assembly_kernels(kernel, program)
