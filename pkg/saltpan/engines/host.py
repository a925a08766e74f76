"""The host, through CFFI. The library runs in a child process, so a crash in it stops only that."""

import os
import sys
from pathlib import Path

from saltpan._tools import HOST_CC, output_of
from saltpan.build.flags import host_flags
from saltpan.engines.base import DONE, Engine, EngineKind, Run, time_allowed
from saltpan.engines.child import Child


def _environment() -> dict[str, str]:
    environment = dict(os.environ)
    if any(flag.startswith("-fsanitize=") and "address" in flag for flag in host_flags()):
        # Python was not linked with the sanitizer, which has to be the first library loaded.
        query = (*HOST_CC.command, "-print-file-name=libasan.so")
        environment["LD_PRELOAD"] = (output_of(query) or "").strip()
        environment["ASAN_OPTIONS"] = "detect_leaks=0"
    return environment


class _Host(Engine):
    def start(self) -> Child:
        worker = Path(__file__).with_name("host_worker.py")
        command = [sys.executable, "-P", str(worker), str(self.program.path), self.program.model]
        child = Child("the host process", command, _environment())
        child.read(len(DONE))
        return child

    def exchange(self, child: Child, mailbox: bytes, cycle_limit: int) -> Run:
        child.allow(time_allowed(cycle_limit, 2e8))
        child.send(len(mailbox).to_bytes(4, "little") + mailbox)
        return Run(child.read(len(mailbox)))


CFFI = EngineKind("cffi", _Host, traces=False)
