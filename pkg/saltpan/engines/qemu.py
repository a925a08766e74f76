"""QEMU user-mode, watched by the plugin in csrc/qemu. It gives results and traces, never cycles.

A QEMU that takes no plugin gives only results.
"""

import contextlib
import functools
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from elftools.elf.constants import P_FLAGS

from saltpan._cache import cached
from saltpan._errors import Error, Fault
from saltpan._tools import HOST_CC, Tool, apt, on_linux
from saltpan.binary.program import Program
from saltpan.engines import qemu_plugin
from saltpan.engines.base import DONE, Engine, EngineKind, Options, Run, time_allowed
from saltpan.engines.child import Child, ChildEnded, ChildSilent

_ELF_HEADER, _PAGE = 52, 4096
# Where in the host to put a part that has flash at 0. QEMU 10 would try the host's own page 0.
_GUEST_BASE = 1 << 32
_LOWEST_MAPPING = 1 << 16


def _plugin_settings(program: Program) -> list[str]:
    """The part and the layout, as csrc/qemu/plugin.c takes them."""
    layout = program.layout
    regions = {"flash": layout.flash, "ram": layout.ram}
    regions |= {"harness": layout.harness, "code": layout.code, "ram_code": layout.ram_code}
    addresses = {"entry": program.image.entry, "call": layout.call, "halt": layout.halt}
    addresses["support_start"] = layout.support.start if layout.support else layout.harness.stop
    for name, region in regions.items():
        addresses |= {f"{name}_start": region.start, f"{name}_end": region.stop}
    return [
        *(f"part={word}" for word in program.model.split(",")),
        *(f"{name}={address:x}" for name, address in addresses.items()),
        *(f"helper={address:x}" for address in layout.helpers),
    ]


def _executable(program: Program) -> Path:
    """Returns an ELF file whose two segments are flash and RAM. A linker's may share pages."""
    image, flash, ram = program.image, program.layout.flash, program.layout.ram

    def make(folder: Path) -> None:
        header = image.path.read_bytes()[:_ELF_HEADER]
        order = ">" if header[5] == 2 else "<"
        code = image.contents(flash, 0xFF).rstrip(b"\xff")
        code = code.ljust(len(code) // _PAGE * _PAGE + _PAGE, b"\xff")
        # The offsets of the tables; the flags, unchanged; and the sizes and numbers of entries.
        header = header[:28] + struct.pack(f"{order}2I", _ELF_HEADER, 0) + header[36:40]
        runs, changes = P_FLAGS.PF_R | P_FLAGS.PF_X, P_FLAGS.PF_R | P_FLAGS.PF_W
        segments = [
            (flash.start, len(code), len(code), runs),
            (ram.start, 0, len(ram), changes | runs if program.layout.ram_code else changes),
        ]
        if ram.start % _PAGE or ram.start - flash.start in range(
            len(code)
        ):  # an image for a single memory
            size = max(len(code), ram.stop - flash.start)
            segments = [(flash.start, len(code), size, runs | changes)]
        header += struct.pack(f"{order}6H", _ELF_HEADER, 32, len(segments), 0, 0, 0)
        for start, stored, size, access in segments:
            header += struct.pack(f"{order}8I", 1, _PAGE, start, start, stored, size, access, _PAGE)
        (folder / "process.elf").write_bytes(header.ljust(_PAGE, b"\0") + code)
        (folder / "process.elf").chmod(0o755)

    return cached("process.elf", [image.path, program.shipped or "", repr((flash, ram))], make)


class _Qemu(Engine):
    def __init__(
        self, command: list[str], plugin: Path, program: Program, options: Options
    ) -> None:
        super().__init__(program, options)
        self._command, self._plugin = command, plugin
        # The file in which the plugin keeps the current address.
        self._pc: IO[bytes] | None = None

    def _launch(self, *modes: str) -> Child:
        self.close()
        self._pc = tempfile.NamedTemporaryFile(prefix="saltpan-", buffering=0)  # noqa: SIM115
        self._pc.write(bytes(4))
        settings = [f"pc={self._pc.name}", f"program={_executable(self.program)}"]
        settings += [*_plugin_settings(self.program), *(f"{mode}=1" for mode in modes)]
        command = [*self._command, *qemu_plugin.option(self._plugin, *settings)]
        self._child = Child("QEMU", [*command, _executable(self.program)])
        return self._child

    def start(self, *modes: str) -> Child:
        child = self._launch(*modes)
        try:
            if (answer := child.read_line()) != DONE:
                raise Error(answer.decode(errors="replace").strip()[:200])
        except Error as error:
            self.close()
            raise Error(f"QEMU did not start the firmware, with our plugin: {error}") from None
        return child

    def _begin(self, child: Child, mailbox: bytes, cycle_limit: int) -> None:
        # The plugin enforces the limit, on instructions. This is in case QEMU itself is stuck.
        child.allow(60 + time_allowed(cycle_limit, 1e6))
        ram = self.program.initial_ram(mailbox, self.options.fill)
        child.send(cycle_limit.to_bytes(8, sys.byteorder) + ram)

    def exchange(self, child: Child, mailbox: bytes, cycle_limit: int) -> Run:
        self._begin(child, mailbox, cycle_limit)
        try:
            verdict, first, *rest = child.read_line().decode().strip().split(" ", 2)
        except ChildEnded as ending:
            cause = str(ending).partition(": qemu: uncaught")[0]
            raise self.fault_at("crash", cause, self._crash_site(mailbox, cycle_limit)) from None
        if verdict != "done":
            fault = self.fault_at(verdict, rest[0], int(first, 16))
            # A hang is stopped in any function that its loop calls, which names no place.
            raise Fault(verdict, fault.message) if verdict == "hang" else fault
        free, static = self.program.split_ram(child.read(len(self.program.layout.ram)))
        return Run(free[: len(mailbox)], trace=first, free_ram=free, static_ram=static)

    def _crash_site(self, mailbox: bytes, cycle_limit: int) -> int:
        """Repeats the call one instruction at a time, and returns where a signal ends it."""
        child = self.start("exact")
        self._begin(child, mailbox, cycle_limit)
        with contextlib.suppress(ChildEnded, ChildSilent):
            child.read_line()
        assert self._pc
        self._pc.seek(0)
        return int.from_bytes(self._pc.read(4), sys.byteorder)

    def events(self, mailbox: bytes, cycle_limit: int) -> Iterator[bytes]:
        child = self._launch("log")
        self._begin(child, mailbox, cycle_limit)
        while chunk := child.read_up_to(1 << 16):
            yield chunk
        self.close()

    def close(self) -> None:
        super().close()
        if self._pc:
            self._pc.close()
            self._pc = None


class _QemuWithoutPlugin(Engine):
    """QEMU without the plugin. The firmware reads RAM from us, and writes it back."""

    def __init__(self, command: list[str], program: Program, options: Options) -> None:
        super().__init__(program, options)
        # Neither QEMU nor the firmware is to dump core.
        self._command = ["/bin/sh", "-c", 'ulimit -c 0 && exec "$@"', "sh", *command]

    def start(self) -> Child:
        command = [*self._command, str(_executable(self.program))]
        # With no input, the start-up code exits at once. So a failure here is not the code's.
        trial = subprocess.run(command, input="", capture_output=True, text=True, errors="replace")
        if trial.returncode or trial.stdout:
            said = (trial.stderr + trial.stdout).strip()[:200]
            raise Error(f"QEMU did not start the firmware: {said}")
        return Child("QEMU", command)

    def exchange(self, child: Child, mailbox: bytes, cycle_limit: int) -> Run:
        child.allow(time_allowed(cycle_limit, 1e7))
        child.send(self.program.initial_ram(mailbox, self.options.fill))
        free, static = self.program.split_ram(child.read(len(self.program.layout.ram)))
        return Run(free[: len(mailbox)], free_ram=free, static_ram=static)


@functools.cache
def qemu_kind(machine: str, cpu: str) -> EngineKind:
    qemu = Tool(f"qemu-{machine}", apt("qemu-user"))

    def create(program: Program, options: Options) -> Engine:
        command = [qemu.name, "-cpu", cpu]
        if program.layout.flash.start < _LOWEST_MAPPING and sys.maxsize > _GUEST_BASE:
            command += ["-B", hex(_GUEST_BASE)]
        if plugin := qemu_plugin.plugin_for(qemu).path:
            return _Qemu(command, plugin, program, options)
        return _QemuWithoutPlugin(command, program, options)

    def results_only() -> str | None:
        return qemu_plugin.plugin_for(qemu).refusal

    requires = on_linux("QEMU's user mode runs only on Linux", qemu, HOST_CC)
    return EngineKind("qemu", create, requires, results_only=results_only)
