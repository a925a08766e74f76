"""mspdebug's simulator, for MSP430 results.

Its cycle count is too high for generated constants, so that is not reported. It has no address
log either: the trace is its counts of instructions and clock cycles, which shows a secret branch
unless both ways take just as long.
"""

import re

from saltpan._errors import Error, Fault
from saltpan._tools import Program as Tool
from saltpan._tools import apt
from saltpan.engines.base import Engine, EngineKind, Options, Program, Run, time_allowed
from saltpan.engines.child import Child
from saltpan.engines.image import load_image

_MSPDEBUG = Tool("mspdebug", apt("mspdebug"))
_BYTES_PER_COMMAND = 256


def _until_ready(child: Child) -> str:
    """Output in embedded mode: `:` starts a normal line, `!` an error and a backslash a state."""
    output, errors = [], []
    while (line := child.read_line().decode(errors="replace")) != "\\ready\n":
        if line.startswith(":"):
            output.append(line[1:])
        elif line.startswith("!"):
            errors.append(line[1:].strip())
            # A stray program can raise the same error without end.
            break
    if errors:
        raise Fault("crash", f"mspdebug: {errors[0]}")
    return "".join(output)


def _command(child: Child, text: str) -> str:
    # It drops a command that comes before it is ready, so they go one at a time.
    child.send(f":{text}\n".encode())
    return _until_ready(child)


def _write(child: Child, address: int, data: bytes) -> None:
    for start in range(0, len(data), _BYTES_PER_COMMAND):
        chunk = data[start : start + _BYTES_PER_COMMAND]
        _command(child, f"mw {address + start:#x} {chunk.hex(' ')}")


def _read(child: Child, region: range) -> bytes:
    dump = _command(child, f"md {region.start:#x} {len(region):#x}")
    return bytes.fromhex("".join(re.findall(r"^ +\w+: ([0-9a-f ]+)\|", dump, re.MULTILINE)))


def _number(pattern: str, text: str, base: int) -> int:
    found = re.search(pattern, text)
    if not found:
        raise Error(f"cannot understand mspdebug's output: {text!r}")
    return int(found[1], base)


class _Mspdebug(Engine):
    def __init__(self, program: Program, options: Options) -> None:
        super().__init__(program, options)
        self._image = load_image(program.path)

    def start(self) -> Child:
        child = Child("mspdebug", [_MSPDEBUG.name, "-n", "--embedded", "sim"])
        _until_ready(child)
        _command(child, "simio add hwmult multiplier")
        _command(child, "simio add tracer tracer")
        _command(child, f"setbreak {self._image.symbols['saltpan_halt']:#x}")
        for address, data in self._image.sections:
            _write(child, address, data)
        return child

    def exchange(self, child: Child, mailbox: bytes, cycle_limit: int) -> Run:
        child.allow(time_allowed(cycle_limit, 1e7))
        _command(child, "reset")
        _write(child, self._image.region("ram").start, self._image.initial_ram(mailbox))
        _command(child, f"set 0 {self._image.symbols['saltpan_reset']:#x}")
        _command(child, "simio config tracer clear")
        stopped_at = _number(r"PC: (\w+)", _command(child, "run"), 16)
        if stopped_at != self._image.symbols["saltpan_halt"]:
            raise Fault("crash", f"mspdebug stopped at {self._image.describe(stopped_at)}")
        counts = _command(child, "simio info tracer")
        instructions = _number(r"Instruction count: +(\d+)", counts, 10)
        clocks = _number(r"MCLK: +(\d+)", counts, 10)
        reply = _read(child, self._image.region("mailbox")[: len(mailbox)])
        return Run(reply, trace=f"{instructions}/{clocks}")


MSPDEBUG = EngineKind("mspdebug", _Mspdebug, (_MSPDEBUG,))
