"""Measures the library, and rewrites the tables of figures in the README and docs/figures.md.

With --check it writes nothing, and fails if a table is out of date.
"""

import argparse
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from saltpan.catalog import KERNELS, PUBLIC
from saltpan.catalog.published import published_cycles, published_library
from saltpan.checks.figures import Figures, library_size, measure_all
from saltpan.targets.parts import PARTS
from saltpan.targets.setup import Setup

ROOT = Path(__file__).resolve().parent.parent
CHIPS = [name for name, part in PARTS.items() if part.engines[0].counts]
HEADLINE = ["x25519", "ed25519_sign", "ed25519_verify", "sha512", "poly1305", "salsa20_xor"]

# A target and a profile. The ATmega328P differs from `avr` only in the cost of a call.
Build = tuple[str, str]
FAST = [(target, "fast") for target in CHIPS if target != "avr-328p"]
TUNED = [FAST[0], ("avr", "small"), *FAST[1:]]
ALIKE_IN_C = ("cortex-m0plus", "msp430x32")
PORTABLE = [(target, "portable") for target, _ in FAST if target not in ALIKE_IN_C]

Results = dict[tuple[Build, str], Figures]


WANTED = [
    (build, name)
    for builds, names in ((TUNED, PUBLIC), (FAST, KERNELS), (PORTABLE, HEADLINE))
    for build in builds
    for name in names
]


def measure_everything() -> Results:
    outcomes = measure_all([(Setup.of(*build), name, None) for build, name in WANTED])
    results = {}
    for key, outcome in zip(WANTED, outcomes, strict=True):
        if not isinstance(outcome, Figures):
            sys.exit(f"no figures for {key}: {outcome}")
        results[key] = outcome
    return results


def table(corner: str, builds: Sequence[Build], rows: Iterable[Sequence[str]]) -> str:
    headings = [f"`{target}`" + " `small`" * (profile == "small") for target, profile in builds]
    head = ([corner, *headings], ["---", *["--:"] * len(builds)])
    return "".join(f"| {' | '.join(row)} |\n" for row in (*head, *rows))


def beside(ours: int, published: int | None) -> str:
    return f"{ours:,}" + (f" ({published:,})" if published else "")


def cycles(results: Results, builds: Sequence[Build], names: Sequence[str]) -> str:
    def cell(row: Figures) -> str:
        return beside(
            row.cycles, published_cycles(row.target, row.profile, row.op, row.message_bytes)
        )

    rows = ([f"`{name}`", *(cell(results[build, name]) for build in builds)] for name in names)
    return table("cycles", builds, rows)


def sizes(results: Results) -> str:
    def cell(row: Figures) -> str:
        return f"{row.flash_bytes:,} / {row.stack_bytes:,}"

    def whole(build: Build) -> str:
        size = library_size(Setup.of(*build), list(results.values()))
        assert size
        flash, stack = published_library(*build) or (None, None)
        return f"{beside(size.flash_bytes, flash)} / {beside(size.stack_bytes, stack)}"

    rows = [[f"`{name}`", *(cell(results[build, name]) for build in TUNED)] for name in PUBLIC]
    return table("flash / stack", TUNED, [*rows, ["the whole library", *map(whole, TUNED)]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    checking = parser.parse_args().check
    return update(measure_everything(), checking)


def update(results: Results, checking: bool) -> int:
    tables = [
        ("README.md", "headline", cycles(results, FAST, HEADLINE)),
        ("docs/figures.md", "operations", cycles(results, TUNED, PUBLIC)),
        ("docs/figures.md", "sizes", sizes(results)),
        ("docs/figures.md", "portable", cycles(results, PORTABLE, HEADLINE)),
        ("docs/figures.md", "kernels", cycles(results, FAST, KERNELS)),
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
