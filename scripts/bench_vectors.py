"""Times `saltpan vectors` at two sizes, writing and reading, and measures its memory (on Linux).

Fails if X25519 cases come too slowly, if anything takes too much memory, or if it does not scale.
With --reading, it only reads files of Poly1305 cases, with `vectors --from` and `check --vectors`.
Memory is the peak of the resident sizes of the command and all its descendants, added up.
"""

import argparse
import contextlib
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from saltpan.catalog import OPERATIONS
from saltpan.catalog.common.references import quickly
from saltpan.model.signature import Inputs
from saltpan.vectors.formats import FORMATS, format_for
from saltpan.vectors.formats.style import Style
from saltpan.vectors.vector import Vector

MIN_CASES_PER_SECOND = 2000
MAX_MEGABYTES = 200
# How many times longer ten times as many cases may take.
MAX_TIME_RATIO = 12
FILES = ("v.json", "v.wycheproof.json", "v.rsp", "v.csv")


def resident_bytes(pid: int) -> int:
    """Returns the resident memory of a process and its descendants. Shared pages count for each."""
    with contextlib.suppress(OSError, IndexError):
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for each in lists for child in each.read_text().split()]
        kilobytes = Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]
        return 1024 * int(kilobytes) + sum(map(resident_bytes, children))
    return 0


def measure(*arguments: object) -> tuple[float, float]:
    """Runs `saltpan`, and returns the seconds it took and its peak megabytes."""
    command = [sys.executable, "-m", "saltpan", *map(str, arguments)]
    start, peak = time.monotonic(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid))
            time.sleep(0.05)
    if process.returncode or not peak:
        sys.exit(f"this failed, or its memory could not be read: {' '.join(command)}")
    return time.monotonic() - start, peak / 1e6


def write_poly1305(path: Path, count: int) -> None:
    """Writes cases that all differ. The specification judges them far faster than X25519's."""
    operation, generator = OPERATIONS["poly1305"], random.Random(0)

    def vector(number: int) -> Vector:
        inputs: Inputs = {"key": generator.randbytes(32), "message": generator.randbytes(32)}
        return Vector(f"case-{number}", operation.name, inputs, quickly(operation, inputs), "valid")

    write = FORMATS[format_for(path) or "json"].write
    with path.open("w") as file:
        file.writelines(write(map(vector, range(count)), Style(OPERATIONS, (operation,), "bench")))


def reading(names: Sequence[str], count: int) -> bool:
    """Prints the figures, and returns whether all are within the limit."""
    passed = True
    print(f"{'':28}{'seconds':>8}{'cases/s':>9}{'MB':>7}")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            write_poly1305(path := Path(folder, name), count)
            for title, *arguments in (
                ("check", "check", "--vectors", path, "-t", "host"),
                ("convert", "vectors", "--from", path, "-o", Path(folder, "copy.csv")),
            ):
                seconds, peak = measure(*arguments)
                figures = f"{seconds:8.1f}{count / seconds:9,.0f}{peak:7,.0f}"
                beyond = "" if peak < MAX_MEGABYTES else "  beyond a limit"
                print(f"{f'{title} {name}':28}{figures}{beyond}", flush=True)
                passed &= not beyond
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1_000_000, help="the larger size")
    parser.add_argument("names", nargs="*", metavar="FILE", help=f"of {', '.join(FILES)}")
    parser.add_argument("--reading", action="store_true", help="only read, at one size")
    options, passed = parser.parse_args(), True
    if options.reading:
        return 0 if reading(options.names or FILES, options.count) else 1
    print(f"{'':28}{'seconds':>8}{'a tenth':>9}{'ratio':>7}{'cases/s':>9}{'MB':>7}")
    for name in options.names or FILES:
        with tempfile.TemporaryDirectory() as folder:
            path, copy = Path(folder, name), Path(folder, "copy.csv")
            # The small size runs both before and after, since a shared machine's speed drifts.
            runs = [
                (
                    measure("vectors", "x25519", "--count", n, "-o", path),
                    measure("vectors", "--from", path, "-o", copy),
                )
                for n in (options.count // 10, options.count, options.count // 10)
            ]
        for title, first, (whole, peak), last in zip(("make", "convert"), *runs, strict=True):
            tenth = (first[0] + last[0]) / 2
            ratio, rate = whole / tenth, options.count / whole
            within = title != "make" or rate >= MIN_CASES_PER_SECOND
            within &= ratio <= MAX_TIME_RATIO and peak < MAX_MEGABYTES
            figures = f"{whole:8.1f}{tenth:9.1f}{ratio:7.1f}{rate:9,.0f}{peak:7,.0f}"
            print(
                f"{f'{title} {name}':28}{figures}{'' if within else '  beyond a limit'}", flush=True
            )
            passed &= within
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
