"""A compiler for one family: its flags, its system headers, and what links its output."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from saltpan._sources import RUNTIME
from saltpan._tools import ZIG_CLANG, ZIG_LLD, Requirement, Tool, Zig, apt, or_extra, system_or_zig

CLANG = Tool("clang", or_extra(apt("clang")))
LLD = Tool("ld.lld", or_extra(apt("lld")))
# What --cc calls the compiler of the ziglang package.
ZIG = "zig"
LEVELS = ("0", "1", "2", "3", "s", "z", "g")

# Searched last, so they supply only the headers that the toolchain lacks.
RUNTIME_HEADERS = ("-idirafter", str(RUNTIME / "include"), "-idirafter", str(RUNTIME / "c++"))


class NoCompiler(ValueError):
    """A compiler or a level was asked of a toolchain that compiles nothing."""


@dataclass(frozen=True)
class Abi:
    """What an object file must be, to link with a family's code."""

    name: str
    # `e_machine` in the ELF header.
    elf_machine: int
    big_endian: bool = False


def is_clang(compiler: Tool) -> bool:
    """Asks the compiler, or goes by its name if it is not installed."""
    if isinstance(compiler, Zig):
        return True
    return "clang" in (compiler.version() or os.path.basename(compiler.name))


def _tool_named(name: str, default: Tool) -> Tool:
    if name == default.name:
        return default
    if os.path.dirname(name):
        return Tool(os.path.abspath(name), "its maker's installer, or correct the path")
    packaged = re.fullmatch(r"(clang|gcc)(-\d+)?", name)
    return Tool(name, apt(name) if packaged else "its maker's installer, and put it on PATH")


@dataclass(frozen=True)
class Toolchain:
    """Each family has a subclass, which sets the class variables and overrides what differs."""

    compiler: Tool
    # The flags that select the part, for any compiler.
    part_flags: tuple[str, ...] = ()
    # The optimisation level, if one was asked for. It overrides the code's own flags.
    level: str | None = None

    # None for the host.
    abi: ClassVar[Abi | None]
    # If this is a GCC, it also assembles and links for clang, and supplies libgcc.
    default_compiler: ClassVar[Tool] = CLANG
    zig: ClassVar[Zig] = ZIG_CLANG
    default_level: ClassVar[str] = "s"
    # A pattern for what a GCC for this family answers to -dumpmachine.
    gcc_machine: ClassVar[str]
    clang_flags: ClassVar[tuple[str, ...]] = ()
    gcc_flags: ClassVar[tuple[str, ...]] = ()
    # False where an operating system loads the code.
    bare_metal: ClassVar[bool] = True
    # Without a C library of its own, a family gets the small one in csrc/runtime.
    has_libc: ClassVar[bool] = False
    # The start-up code of a test firmware.
    start_up: ClassVar[Path]
    # Whether C reads constants from a copy in RAM.
    constants_in_ram: ClassVar[bool] = False
    # Input sections for the linker script to drop, besides those that it always drops.
    discarded_sections: ClassVar[tuple[str, ...]] = ()
    # The flags by which an adapter in flash calls into RAM itself, and not through a veneer.
    long_call_flags: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def default(cls, *part_flags: str) -> Self:
        return cls(cls.default_compiler, part_flags)

    @property
    def _zig_is_enough(self) -> bool:
        """Whether ziglang can do all: it has no C library for a chip."""
        return self.bare_metal and not self.has_libc

    def stand_in(self) -> str | None:
        """The compiler to take if none is named: ziglang's, where the system's is of no use.

        A system's clang may lack the family, as Apple's lacks the MSP430.
        """
        wanted = self.requires and self._zig_is_enough and self.zig.path()
        return ZIG if wanted and not self._compiles() else None

    @property
    def base(self) -> Self:
        """The toolchain that assembles, links, and compiles the start-up code and the runtime."""
        default = self.default_compiler
        needs_gcc = self.bare_metal and default not in (CLANG, self.compiler)
        if self.compiler == self.zig and self._zig_is_enough:
            needs_gcc = False
        compiler = default if needs_gcc and is_clang(self.compiler) else self.compiler
        return replace(self, compiler=compiler, level=None)

    @property
    def uses_lld(self) -> bool:
        return self.bare_metal and is_clang(self.base.compiler)

    @property
    def caveat(self) -> str | None:
        """What a report must add, if the code is linked without the libgcc that users ship."""
        if self.uses_lld and self.default_compiler != CLANG:
            return (
                "division and 64-bit products use saltpan's routines, which branch as libgcc's do."
                f" A build by {self.default_compiler.name} is other code, and was not checked"
            )
        return None

    @property
    def lld(self) -> Tool:
        return ZIG_LLD if self.compiler == self.zig else system_or_zig(LLD, ZIG_LLD)

    @property
    def requires(self) -> tuple[Requirement, ...]:
        tools = [self.compiler, self.base.compiler]
        if self.uses_lld:
            tools.append(self.lld)
        return tuple(dict.fromkeys(tools))

    @property
    def flags(self) -> tuple[str, ...]:
        flags = self.clang_flags if is_clang(self.compiler) else self.gcc_flags
        return (*flags, *self.part_flags)

    @property
    def command(self) -> tuple[str, ...]:
        return (*self.compiler.command, *self.flags)

    def header_flags(self) -> tuple[str, ...]:
        """The flags that select the system headers: the compiler's own, then the runtime's."""
        if is_clang(self.compiler):
            return ("-nostdlibinc", *RUNTIME_HEADERS)
        folders = (self.ask(f"-print-file-name={name}") for name in ("include", "include-fixed"))
        own = (f"-isystem{folder.strip()}" for folder in folders if os.path.isabs(folder))
        # Unless it is freestanding, GCC's stdint.h includes a C library's. -fbuiltin lets it still
        # expand memcpy in line.
        return ("-nostdinc", *own, *RUNTIME_HEADERS, "-ffreestanding", "-fbuiltin")

    def adapter_flags(self) -> tuple[str, ...]:
        """The flags that stop an adapter from jumping into libgcc, where it would be measured."""
        return ("-fno-jump-tables",)

    def runtime_sources(self) -> tuple[Path, ...]:
        """What every test firmware is linked with."""
        return (self.start_up, RUNTIME / "runtime.c")

    def ask(self, *arguments: str, text: str = "") -> str:
        """Returns what the compiler prints, given `text` as its input, or nothing if it fails."""
        return self.compiler.ask(*self.flags, *arguments, text=text) or ""

    def with_part_flags(self, added: tuple[str, ...], dropped: tuple[str, ...]) -> Self:
        """Adds part flags, after removing those that start with any of `dropped`."""
        kept = (flag for flag in self.part_flags if not flag.startswith(dropped))
        return replace(self, part_flags=(*kept, *added))

    def with_choice(self, compiler: str | None, level: str | None, part: str) -> Self:
        """Raises ValueError if that compiler is installed, and cannot do what is asked."""
        if level is not None and level not in LEVELS:
            raise ValueError(f"the level must be one of {', '.join(LEVELS)}, not {level!r}")
        if compiler is not None and not (isinstance(compiler, str) and compiler.isprintable()):
            raise ValueError(f"the compiler must be a command's name or path, not {compiler!r}")
        tool = self.compiler
        if compiler:
            tool = self.zig if compiler == ZIG else _tool_named(compiler, tool)
        chosen = replace(self, compiler=tool, level=level or self.level)
        if not tool.path() or (tool == self.compiler and not level):
            return chosen
        if tool != self.compiler and not (chosen.targets_family() and chosen._compiles()):
            raise ValueError(f"{compiler} cannot generate code for {part}")
        if level and chosen._compiles() and not chosen._compiles(f"-O{level}"):
            raise ValueError(f"{tool.name} has no -O{level}")
        return chosen

    def targets_family(self) -> bool:
        """Whether the compiler was built for this family. Clang is taken to have every target."""
        return is_clang(self.compiler) or bool(re.fullmatch(self.gcc_machine, self.machine()))

    def machine(self) -> str:
        """The compiler's default target triple."""
        return (self.compiler.ask("-dumpmachine") or "").strip()

    def _compiles(self, *flags: str) -> bool:
        return "probe" in self.ask(*flags, "-S", "-o-", "-xc", "-", text="void probe(void) {}")
