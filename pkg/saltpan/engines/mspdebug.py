"""mspdebug's simulator, for MSP430 results.

Its cycle count is too high for generated constants, so that is not reported. It has no address
log either: the trace is its counts of instructions and clock cycles, which shows a secret branch
unless both ways take just as long.
"""

import re
import tempfile
from pathlib import Path
from typing import IO

from saltpan._errors import Error, Fault
from saltpan._tools import Tool, apt, on_linux
from saltpan.binary.program import Program
from saltpan.engines.base import Engine, EngineKind, Options, Run, time_allowed
from saltpan.engines.child import Child, ChildEnded

_MSPDEBUG = Tool("mspdebug", apt("mspdebug"))
_REQUIRES = on_linux("saltpan drives mspdebug through /dev/stdin, and only on Linux", _MSPDEBUG)
_BYTES_PER_COMMAND = 256
# A command that does nothing. Its echo marks the end of a batch's output.
_MARK = "= 0x5a17"


def _commands(child: Child, *commands: str) -> str:
    """Runs the commands and returns what they print. mspdebug exits at the first that fails."""
    child.send("".join(f"{command}\n" for command in (*commands, _MARK)).encode())
    lines = []
    while not (line := child.read_line().decode(errors="replace")).startswith(f"=> {_MARK}"):
        lines.append(line)
    return "".join(lines)


def _writes(address: int, data: bytes) -> list[str]:
    starts = range(0, len(data), _BYTES_PER_COMMAND)
    return [f"mw {address + i:#x} {data[i : i + _BYTES_PER_COMMAND].hex(' ')}" for i in starts]


def _number(pattern: str, text: str, base: int) -> int:
    found = re.search(pattern, text)
    if not found:
        raise Error(f"cannot understand mspdebug's output: {text!r}")
    return int(found[1], base)


class _Mspdebug(Engine):
    def __init__(self, program: Program, options: Options) -> None:
        super().__init__(program, options)
        self._layout = program.layout
        # RAM goes through this file. It is in the child's own folder, so its name needs no quotes.
        self._ram: IO[bytes] | None = None

    def start(self) -> Child:
        self._ram = tempfile.NamedTemporaryFile(prefix="saltpan-", buffering=0)  # noqa: SIM115
        # As a script: its embedded mode stalls now and then under load.
        child = Child("mspdebug", [_MSPDEBUG.name, "-n", "sim", "read /dev/stdin"])
        multiplier = [] if self.program.model.endswith("-none") else ["simio add hwmult multiplier"]
        sections = self.program.image.sections
        in_flash = [each for each in sections if each.addresses.start in self._layout.flash]
        _commands(
            child,
            *multiplier,
            "simio add tracer tracer",
            f"setbreak {self._layout.halt:#x}",
            *(command for each in in_flash for command in _writes(each.addresses.start, each.data)),
        )
        return child

    def exchange(self, child: Child, mailbox: bytes, cycle_limit: int) -> Run:
        image, layout = self.program.image, self._layout
        assert self._ram
        file = Path(self._ram.name)
        self._ram.seek(0)
        self._ram.write(self.program.initial_ram(mailbox, self.options.fill))
        child.allow(time_allowed(cycle_limit, 1e7))
        _commands(
            child,
            "reset",
            f"load_raw {file.name} {layout.ram.start:#x}",
            f"set 0 {layout.entry:#x}",
            "simio config tracer clear",
        )
        try:
            state = _commands(child, "run", "simio info tracer")
        except ChildEnded as ending:
            if not (refusal := re.search(r"sim: (.*) \(PC = (\w+)\)", str(ending))):
                raise
            raise self.fault_at("crash", refusal[1], int(refusal[2], 16)) from None
        stopped_at = _number(r"PC: (\w+)", state, 16)
        if stopped_at != layout.halt:
            raise Fault("crash", f"mspdebug stopped at {image.describe(stopped_at)}", stopped_at)
        instructions = _number(r"Instruction count: +(\d+)", state, 10)
        clocks = _number(r"MCLK: +(\d+)", state, 10)
        _commands(child, f"save_raw {layout.ram.start:#x} {len(layout.ram):#x} {file.name}")
        free, static = self.program.split_ram(file.read_bytes())
        trace = f"{instructions}/{clocks}"
        return Run(free[: len(mailbox)], trace=trace, free_ram=free, static_ram=static)

    def close(self) -> None:
        super().close()
        if self._ram:
            self._ram.close()
            self._ram = None


MSPDEBUG = EngineKind("mspdebug", _Mspdebug, _REQUIRES, traces_adapter=True)
