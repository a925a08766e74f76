"""Measures the library, and rewrites the tables of figures in the README and docs/figures.md.

With --check it writes nothing, and fails if a table is out of date.
"""

import argparse
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from saltpan.catalog import OPERATIONS
from saltpan.catalog.published import published_cycles
from saltpan.checks.figures import Figures, measure
from saltpan.targets.parts import PARTS
from saltpan.targets.session import Setup

ROOT = Path(__file__).resolve().parent.parent
CHIPS = [name for name, part in PARTS.items() if part.chip]


def figures(target: str, profile: str, operation: str) -> Figures:
    result = measure(Setup.of(target, profile), OPERATIONS[operation])
    if not isinstance(result, Figures):
        sys.exit(f"{operation} on {target}: {result.message}")
    return result


def table(headings: Sequence[str], left: int, rows: Iterable[Sequence[str]]) -> str:
    rule = ["---"] * left + ["--:"] * (len(headings) - left)
    return "".join(f"| {' | '.join(row)} |\n" for row in (headings, rule, *rows))


def x25519_table(builds: Iterable[tuple[str, str]]) -> str:
    rows = []
    for target, profile in builds:
        row = figures(target, profile, "x25519")
        numbers = (row.cycles, published_cycles(target, profile, "x25519"))
        cells = [f"{n:,}" if n else "" for n in (*numbers, row.stack_bytes, row.flash_bytes)]
        rows.append([f"`{target}`", f"`{profile}`", *cells])
    return table(["target", "profile", "cycles", "Düll et al.", "stack", "flash"], 2, rows)


def kernel_table() -> str:
    def cell(target: str, name: str) -> str:
        paper = published_cycles(target, "fast", name)
        return f"{figures(target, 'fast', name).cycles:,}" + (f" ({paper:,})" if paper else "")

    targets = [name for name in CHIPS if name != "avr-328p"]
    kernels = [name for name, record in OPERATIONS.items() if record.kernel]
    rows = ([f"`{name}`", *(cell(target, name) for target in targets)] for name in kernels)
    return table(["kernel", *(f"`{target}`" for target in targets)], 1, rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    checking = parser.parse_args().check
    fast = [(target, "fast") for target in CHIPS]
    small = [("avr", "small"), ("avr-328p", "small")]
    portable = [(target, "portable") for target in CHIPS]
    tables = [
        ("README.md", "headline", x25519_table([fast[0], small[1], *fast[2:]])),
        ("docs/figures.md", "x25519", x25519_table(fast + small + portable)),
        ("docs/figures.md", "kernels", kernel_table()),
    ]
    status = 0
    for name, label, text in tables:
        old = (ROOT / name).read_text(encoding="utf-8")
        pattern = rf"(?s)(<!-- figures: {label} -->\n).*?(<!-- end -->)"
        new, found = re.subn(pattern, rf"\g<1>{text}\g<2>", old)
        if not found:
            sys.exit(f"{name} has no place for the table {label!r}")
        if checking and new != old:
            print(f"{name}: the table {label!r} is out of date: run scripts/figures.py")
            status = 1
        elif new != old:
            (ROOT / name).write_text(new, encoding="utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main())
