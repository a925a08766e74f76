"""Tries `saltpan[toolchain]` on one target of each family, with nothing on PATH."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

TARGETS = ("cortex-m0", "riscv32", "msp430", "pic24")
# Each of these characters needs care in a command, a dependency file or a code page.
_FOLDER = "my code #1 é λ"
_MANIFEST = """
sources = ["swap.c"]
headers = ["swap.h"]
include_dirs = ["inc"]
ops.fe25519_cswap = "exchange(out, a, b, *swap)"
"""
_SOURCE = """
#include "swap.h"
#include "settings.h"

/* Not UTF-8: \xe9 */
void exchange(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t swap)
{
    static volatile uint8_t table[2];
    volatile uint8_t mask = -swap;
    (void)table[INDEX];
    for (int i = 0; i < 32; i++) {
        uint8_t difference = (a[i] ^ b[i]) & mask;
        out[i] = a[i] ^ difference;
        out[32 + i] = b[i] ^ difference;
    }
}
"""
_HEADER = """
#include <stdint.h>
void exchange(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t swap);
"""
_SCRIPT = """
import saltpan
print("passed:", bool(saltpan.check("fe25519_cswap", "cortex-m0", cases=2)))
"""


class Tour:
    """Runs commands in a folder, and exits at the first that does not do as expected."""

    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        # The commands that are printed must survive being read back.
        self._folder, self._environment = folder, {**environment, "PYTHONIOENCODING": "utf-8"}

    def _expect(self, command: list[str] | str, *phrases: str, status: int = 0) -> str:
        """A string goes through the system's shell."""
        done = subprocess.run(
            command,
            shell=isinstance(command, str),
            cwd=self._folder,
            env=self._environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        said = " ".join(done.stdout.split())
        if done.returncode != status or not all(phrase in said for phrase in phrases):
            sys.exit(ascii(f"{command}: wanted status {status} and {phrases}; got {said}"))
        print("ok:", ascii(command), flush=True)
        return done.stdout

    def saltpan(self, line: str, *phrases: str, status: int = 0) -> str:
        words = [word.replace("MINE", f"{_FOLDER}/mine.toml") for word in line.split()]
        return self._expect([sys.executable, "-m", "saltpan", *words], *phrases, status=status)

    def library(self) -> None:
        for target in TARGETS:
            operation = "secp160r1_ecdh" if target == "pic24" else "fe25519_cswap"
            self.saltpan(f"check {operation} -t {target} --cases 2 --html c.html", "Passed")
            self.saltpan(f"bench {operation} -t {target} --json b.json", operation)
            self.saltpan(f"export -t {target} -o {target}", "Next:")
        (self._folder / "script.py").write_text(_SCRIPT)
        self._expect([sys.executable, "script.py"], "passed: True")

    def own_code(self) -> None:
        """A fault that is put into a header must be found, and its command must repeat it."""
        mine = self._folder / _FOLDER
        (mine / "inc").mkdir(parents=True)
        for name, text in {"mine.toml": _MANIFEST, "swap.c": _SOURCE, "swap.h": _HEADER}.items():
            (mine / name).write_text(text, "latin-1", newline="\r\n")
        check = "check --impl MINE --cases 2 -t cortex-m0 -t riscv32 -t msp430"
        (mine / "inc" / "settings.h").write_text("#define INDEX 0\n")
        self.saltpan(check, "Passed")
        (mine / "inc" / "settings.h").write_text("#define INDEX swap\n")
        said = self.saltpan(check, "swap.c:10", status=1)
        [arguments, *_] = re.findall(r"repeat +saltpan (run .*)", said)
        self._expect(f'"{sys.executable}" -m saltpan {arguments}', "cycles")

    def only_on_linux(self) -> None:
        self.saltpan("check --impl MINE -t host", "building for the host needs Linux", status=3)
        self.saltpan("doctor", "user mode runs only on Linux", "valgrind on Linux")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        tour = Tour(Path(folder), os.environ | {"PATH": folder, "SALTPAN_CACHE": folder})
        tour.library()
        tour.own_code()
        if sys.platform != "linux":
            tour.only_on_linux()


if __name__ == "__main__":
    main()
