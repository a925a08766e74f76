"""QEMU user-mode, for Cortex-M0 results. It gives no cycles, and traces only executed addresses."""

import hashlib

from saltpan._errors import Error, Fault
from saltpan._tools import Tool, apt
from saltpan.engines.base import DONE, Engine, EngineKind, Options, Program, Run, time_allowed
from saltpan.engines.child import Child, ChildEnded
from saltpan.engines.image import load_image

_QEMU = Tool("qemu-arm", apt("qemu-user"))


class _Qemu(Engine):
    def __init__(self, program: Program, options: Options) -> None:
        super().__init__(program, options)
        self._image = load_image(program.path)

    def start(self) -> Child:
        # QEMU 7.2 aborts on any Cortex-M CPU in user mode. The ARM1176 has the same Thumb-1.
        log = ["-d", "exec,nochain"] if self.options.trace else []
        command = [_QEMU.name, "-cpu", "arm1176", *log, str(self.program.path)]
        child = Child("QEMU", command, merge_errors=True)
        try:
            self._read_to_reply(child)
        except (ChildEnded, Fault) as error:
            raise Error(f"QEMU did not start the firmware: {error}") from None
        return child

    def exchange(self, child: Child, mailbox: bytes, cycle_limit: int) -> Run:
        size = len(self._image.region("free"))
        child.allow(time_allowed(cycle_limit, 1e7 if self.options.trace else 5e7))
        child.send(mailbox.ljust(size, bytes([self.options.fill])))
        trace = self._read_to_reply(child)
        reply = DONE + child.read(size - len(DONE))
        return Run(reply[: len(mailbox)], trace=trace if self.options.trace else None)

    def _read_to_reply(self, child: Child) -> str:
        """Digests the log, which shares the pipe: `Trace 0: HOST [BASE/PC/FLAGS/FLAGS] NAME`."""
        code = self._image.region("code")
        digest = hashlib.sha256()
        while (line := child.read_line()) != DONE:
            if not line.startswith(b"Trace "):
                raise Fault("crash", line.decode(errors="replace").strip()[:200])
            address = line.split(b"/", 2)[1]
            if int(address, 16) in code:
                digest.update(address)
        return digest.hexdigest()[:16]


QEMU = EngineKind("qemu", _Qemu, (_QEMU,))
