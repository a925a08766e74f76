"""The engines that count cycles: libsimavr, Unicorn and our own cores, behind csrc/sim/driver.c.

libsimavr and Unicorn are under the GPL, so their drivers are built on first use and never shipped.
A wheel includes the drivers of our own cores.
"""

import contextlib
import functools
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from saltpan._tools import HOST_CC, Header, Requirement, apt, package_folder
from saltpan.binary.program import Program
from saltpan.engines.base import Engine, EngineKind, Options, Run
from saltpan.engines.child import Child
from saltpan.engines.drivers import driver, shipped

_ERASED_FLASH = 0xFF
# A value of `enum interrupts` in csrc/sim/monitor.h.
_SAVE_CONTEXT = 2

# The site of a carry and a value for it, as in csrc/sim/carries.h.
Goal = tuple[int, int]
UNKNOWN_DISTANCE = 2**32 - 1
# Values from here up are those of a carry that nothing consumes.
DROPPED = 2


@dataclass(frozen=True)
class _Core:
    name: str
    requires: tuple[Requirement, ...] = (HOST_CC,)
    flags: Callable[[], list[str]] = list
    environment: Callable[[], dict[str, str]] = dict

    def driver(self) -> Path:
        return driver(self.name, self.requires, self.flags())

    def kind(self) -> EngineKind:
        create = functools.partial(NativeEngine, self)
        return EngineKind(
            self.name, create, () if shipped(self.name) else self.requires, counts=True
        )


class NativeEngine(Engine):
    def __init__(self, core: _Core, program: Program, options: Options) -> None:
        super().__init__(program, options)
        self._core = core
        self.image, self.layout = program.image, program.layout
        self._flash = self.image.contents(self.layout.flash, _ERASED_FLASH)
        self._recording = False
        code = filter(None, (self.layout.code, self.layout.ram_code)) if options.by_function else ()
        starts = (pair for each in code for pair in self.image.function_starts(each).items())
        self._functions = dict(sorted(starts))

    def start(self) -> Child:
        layout = self.layout
        regions = (
            layout.flash,
            layout.ram,
            layout.harness,
            layout.support,
            layout.code,
            layout.ram_code,
        )
        numbers = [bound for region in regions for bound in (region.start, region.stop)]
        numbers += [layout.entry, layout.call, layout.halt, layout.free.stop]
        arguments = [self.program.model, *(f"{number:x}" for number in numbers)]
        environment = os.environ | self._core.environment()
        child = Child(self._core.name, [self._core.driver(), *arguments], environment)
        for address in layout.helpers:
            child.send(b"helper %x\n" % address)
        child.send(_writing(layout.flash.start, bytes(self._flash)))
        child.send(b"".join(b"function %x\n" % start for start in self._functions))
        if self._recording:
            child.send(b"record\n")
        child.send(_reading(layout.flash[:1]))
        child.read(1)
        # The driver enforces the cycle limit itself.
        child.allow(math.inf)
        return child

    def _commands(self, verb: bytes, mailbox: bytes, cycle_limit: int) -> bytes:
        layout, options = self.layout, self.options
        load = _writing(layout.ram.start, self.program.initial_ram(mailbox, options.fill))
        watched = self.image.symbols.get(options.watched or "", 0) & ~1
        prepared = layout.prepared or 0
        stack = layout.free.start + len(mailbox)
        interrupts = _SAVE_CONTEXT if options.saves_context else int(options.interrupts)
        settings = (cycle_limit, stack, interrupts, watched, prepared)
        return load + b"%s %x %x %x %x %x\n" % (verb, *settings)

    def exchange(self, child: Child, mailbox: bytes, cycle_limit: int) -> Run:
        # One message does it all, since waking the driver costs more than running a kernel.
        region = self.layout.free
        wanted = self.layout.ram if self.layout.static_buffers else region
        child.send(self._commands(b"run", mailbox, cycle_limit) + _reading(wanted))
        lapses = []
        while True:
            verdict, first, rest = child.read_line().decode().strip().split(" ", 2)
            if verdict != "lapse":
                break
            lapses.append(self.fault_at("abi", rest, int(first, 16)))
        ram = child.read(len(wanted))
        if verdict != "done":
            # A mode that was left changed may be to blame.
            raise lapses[0] if lapses else self.fault_at(verdict, rest, int(first, 16))
        numbers = (int(word, 16) for word in (first, *rest.split()))
        cycles, stack, gap, masked, trace, registers = numbers
        start, stop = region.start - wanted.start, region.stop - wanted.start
        free, static = ram[start:stop], ram[:start] + ram[stop:]
        figures = (cycles, stack, f"{trace:016x}", gap, masked)
        return Run(free[: len(mailbox)], *figures, free, static, registers, tuple(lapses))

    def events(self, mailbox: bytes, cycle_limit: int) -> Iterator[bytes]:
        self.close()
        child = self._child = self.start()
        child.send(self._commands(b"log", mailbox, cycle_limit))
        while chunk := child.read_up_to(1 << 16):
            yield chunk

    def profile(self) -> list[tuple[str, int, int]]:
        """Returns each function's name, own cycles and number of calls, in the last run."""
        assert self._child
        self._child.send(b"profile\n")
        numbers = iter([int(word, 16) for word in self._child.read_line().split()])
        return [(name, next(numbers), next(numbers)) for name in self._functions.values()]

    def plan_flip(self, cycles: int, address: int, bit: int) -> None:
        """In the next run, inverts that bit of the RAM from `address` after so many cycles."""
        self._child = self._child or self.start()
        self._child.send(b"flip %x %x %x\n" % (cycles, address + bit // 8, 1 << bit % 8))

    def record_carries(self, wanted: bool = True) -> None:
        self.close()
        self._recording = wanted

    def carries(self) -> dict[Goal, int]:
        """How far the last run was from each goal, or 0 if it met it. Not if it faulted."""
        assert self._child
        self._child.send(b"carries\n")
        numbers = iter([int(word, 16) for word in self._child.read_line().split()])
        return {(site, next(numbers)): next(numbers) for site in numbers}

    def carries_seen(self) -> list[Goal]:
        """The goals that the last run met, at instructions that consume a carry."""
        return [goal for goal, far in self.carries().items() if not far and goal[1] < DROPPED]

    def settle(self, goals: Iterable[Goal]) -> None:
        """Saves time by leaving these out of `carries`, until the next fault."""
        assert self._child
        self._child.send(b"".join(b"settle %x %x\n" % goal for goal in goals))

    def _write_flash(self, address: int, data: bytes) -> bytes:
        """Returns the bytes that were replaced."""
        at = self.layout.flash.index(address)
        before, self._flash[at : at + len(data)] = self._flash[at : at + len(data)], data
        if self._child:
            self._child.send(_writing(address, data))
        return bytes(before)

    @contextlib.contextmanager
    def patched(self, address: int, data: bytes) -> Iterator[None]:
        """Puts these bytes in flash for the runs within the `with` block."""
        before = self._write_flash(address, data)
        try:
            yield
        finally:
            self._write_flash(address, before)


def _writing(address: int, data: bytes) -> bytes:
    return b"write %x %x\n" % (address, len(data)) + data


def _reading(region: range) -> bytes:
    return b"read %x %x\n" % (region.start, len(region))


@functools.cache
def _version_of(package: str) -> str:
    import importlib.metadata

    return importlib.metadata.version(package)


class _Unicorn:
    """The C library inside Unicorn's Python package."""

    name = "unicorn"
    install = "pip install unicorn"

    def library(self) -> Path | None:
        folder = package_folder("unicorn")
        candidates = sorted(folder.glob("lib/*unicorn.*")) if folder else []
        return next((path for path in candidates if path.suffix not in (".a", ".lib")), None)

    def version(self) -> str | None:
        return f"unicorn {_version_of('unicorn')}" if self.library() else None

    def flags(self) -> list[str]:
        library = self.library()
        assert library
        include = library.parent.parent / "include"
        return ["-isystem", str(include), *(["-ldl"] if sys.platform == "linux" else [])]

    def environment(self) -> dict[str, str]:
        """For csrc/sim/unicorn_library.c."""
        return {"SALTPAN_UNICORN": str(self.library())}


_UNICORN = _Unicorn()
_LIBSIMAVR = Header("libsimavr", apt("libsimavr-dev libelf-dev"), HOST_CC, "simavr/sim_avr.h")

_CORES = (
    _Core("simavr", (HOST_CC, _LIBSIMAVR), lambda: ["-lsimavr"]),
    _Core("unicorn", (HOST_CC, _UNICORN), _UNICORN.flags, _UNICORN.environment),
    _Core("msp430-core"),
    _Core("pic-core"),
    _Core("riscv-core"),
)
NATIVE_KINDS = {core.name: core.kind() for core in _CORES}
