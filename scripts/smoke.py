"""Tries an installed saltpan with nothing on PATH, as on a machine that has no compiler at all."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import saltpan
from saltpan._tools import ZIG_CLANG
from saltpan.engines.cores import OUR_PROGRAMS
from saltpan.engines.drivers import shipped


def expect(folder: str, line: str, *phrases: str, status: int = 0) -> None:
    done = subprocess.run(
        [sys.executable, "-m", "saltpan", *line.split()],
        cwd=folder,
        env=os.environ | {"PATH": folder, "SALTPAN_CACHE": folder, "PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    if done.returncode != status or not all(phrase in done.stdout for phrase in phrases):
        sys.exit(f"saltpan {line}: wanted status {status} and {phrases}, and got:\n{done.stdout}")
    print(f"ok: saltpan {line}")


def main() -> None:
    package = Path(saltpan.__file__).parent
    if not (package / "py.typed").is_file() or not (package / "_data").is_dir():
        sys.exit(f"{package} is not a whole, installed package")
    for core in OUR_PROGRAMS:
        path = shipped(core)
        if not path or b"arguments" not in subprocess.run([path], capture_output=True).stderr:
            sys.exit(f"{core} is not in the package, or does not start")

    secret = bytes(range(32))
    with saltpan.open_target("host") as host:
        if host.call("x25519_base", scalar=secret) != saltpan.spec.x25519_base(secret):
            sys.exit("the host library and the specification disagree")

    with tempfile.TemporaryDirectory() as folder:
        expect(
            folder, "check x25519 ed25519_sign poly1305 -t host --cases 5 --html c.html", "Passed"
        )
        expect(folder, "vectors x25519 --count 5 -o v.json")
        expect(folder, "check --vectors v.json", "Passed", "Not run: avr")
        expect(folder, "check -t avr", "avr-gcc is missing", status=3)
        expect(folder, "check secp160r1_ecdh -t pic24 -t dspic --strict", "Passed")
        expect(folder, "export --format arduino -o saltpan", "saltpan_asm.S", "KeyExchange.ino")
        needs = ["simavr", "qemu-user" if sys.platform == "linux" else "only on Linux"]
        if not ZIG_CLANG.path():
            needs += ["gcc-avr", "gcc-arm-none-eabi", "clang", "lld"]
        expect(folder, "doctor", " ready", *needs)


if __name__ == "__main__":
    main()
