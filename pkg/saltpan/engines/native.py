"""The engines that count: libsimavr, Unicorn and our MSP430 core, behind csrc/sim/driver.c.

libsimavr and Unicorn are under the GPL, so the drivers are built on first use and never shipped.
"""

import functools
import importlib.metadata
import importlib.util
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from saltpan._cache import cached
from saltpan._errors import Fault
from saltpan._sources import SIM, source_files
from saltpan._tools import HOST_CC, Header, Requirement, apt, run_compiler, warning_flags
from saltpan.engines.base import Engine, EngineKind, Options, Program, Run
from saltpan.engines.child import Child
from saltpan.engines.image import load_image

_ERASED_FLASH = 0xFF


@dataclass(frozen=True)
class _Core:
    name: str
    sources: tuple[str, ...]
    requires: tuple[Requirement, ...] = (HOST_CC,)
    flags: Callable[[], list[str]] = list

    def driver(self) -> Path:
        command = [
            HOST_CC.name,
            *("-O2", "-flto", *warning_flags(), "-o", self.name),
            *(str(SIM / source) for source in ("driver.c", "monitor.c", *self.sources)),
            *self.flags(),
        ]
        versions = [str(item.version()) for item in self.requires]
        content: list[str | Path] = [*command, *versions, *source_files(SIM)]
        return cached(self.name, content, lambda folder: run_compiler(command, folder))

    def kind(self) -> EngineKind:
        create = functools.partial(NativeEngine, self)
        return EngineKind(self.name, create, self.requires, counts=True)


class NativeEngine(Engine):
    def __init__(self, core: _Core, program: Program, options: Options) -> None:
        super().__init__(program, options)
        self._core = core
        self.image = load_image(program.path)
        self._stack = range(0)

    def start(self) -> Child:
        regions = [self.image.region(name) for name in ("flash", "ram", "harness", "code")]
        numbers = [bound for region in regions for bound in (region.start, region.stop)]
        numbers += [self.image.symbols[f"saltpan_{name}"] & ~1 for name in ("reset", "halt")]
        arguments = [self.program.model, *(f"{number:x}" for number in numbers)]
        child = Child(self._core.name, [self._core.driver(), *arguments])
        flash = self.image.region("flash")
        _write(child, flash.start, bytes(self.image.contents(flash, _ERASED_FLASH)))
        _read(child, flash[:1])
        # The driver enforces the cycle limit itself.
        child.allow(math.inf)
        return child

    def exchange(self, child: Child, mailbox: bytes, cycle_limit: int) -> Run:
        _write(child, self.image.region("ram").start, self.image.initial_ram(mailbox))
        free = self.image.region("free")
        self._stack = free[len(mailbox) :]
        watched = self.image.symbols[self.options.watched] if self.options.watched else 0
        settings = (cycle_limit, self._stack.start, self.options.interrupts, watched)
        child.send(b"run %x %x %x %x\n" % settings)
        verdict, first, rest = child.read_line().decode().strip().split(" ", 2)
        if verdict != "done":
            raise Fault(verdict, f"{rest} (at {self.image.describe(int(first, 16))})")
        stack, gap, trace = rest.split()
        reply = _read(child, free[: len(mailbox)])
        return Run(reply, int(first, 16), int(stack, 16), trace.zfill(16), int(gap, 16))

    def stack_left_behind(self) -> bytes:
        """The whole stack area, as the last run left it."""
        assert self._child
        return _read(self._child, self._stack)


def _write(child: Child, address: int, data: bytes) -> None:
    child.send(b"write %x %x\n" % (address, len(data)) + data)


def _read(child: Child, region: range) -> bytes:
    child.send(b"read %x %x\n" % (region.start, len(region)))
    return child.read(len(region))


class _Unicorn:
    """The C library inside Unicorn's Python package."""

    name = "unicorn"
    install = "pip install unicorn"

    def library(self) -> Path | None:
        found = importlib.util.find_spec("unicorn")
        if not found or not found.origin:
            return None
        candidates = sorted(Path(found.origin).parent.glob("lib/libunicorn.*"))
        return next((path for path in candidates if path.suffix != ".a"), None)

    def version(self) -> str | None:
        return f"unicorn {importlib.metadata.version('unicorn')}" if self.library() else None

    def flags(self) -> list[str]:
        library = self.library()
        assert library
        include = library.parent.parent / "include"
        return ["-isystem", str(include), str(library), f"-Wl,-rpath,{library.parent}"]


_UNICORN = _Unicorn()
_LIBSIMAVR = Header("libsimavr", apt("libsimavr-dev libelf-dev"), HOST_CC, "simavr/sim_avr.h")

SIMAVR = _Core("simavr", ("avr_simavr.c",), (HOST_CC, _LIBSIMAVR), lambda: ["-lsimavr"]).kind()
UNICORN = _Core("unicorn", ("armv6m_unicorn.c",), (HOST_CC, _UNICORN), _UNICORN.flags).kind()
MSP430_CORE = _Core("msp430-core", ("msp430.c", "msp430_multiplier.c")).kind()
