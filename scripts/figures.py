"""Measures the library into docs/figures.json and docs/experiments.json, and updates the pages.

A figure goes between `<!-- figures: LABEL -->` and `<!-- end -->` in a page. The peers' come from
scripts/peer_figures.py, and the mutation scores and the proofs from their records in tests/. The
tests fail if a page differs from those files, or if a new measurement differs from a saved one.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import tostring

import experiments
import peer_figures

from saltpan.arch.parts import PARTS
from saltpan.catalog import KERNELS, NACL, OPERATIONS, PUBLIC
from saltpan.catalog.common.published import published_cycles, published_library
from saltpan.cli import files, output
from saltpan.engines.setup import Setup
from saltpan.report import documents
from saltpan.report.pages.chart import Bar, bar_chart
from saltpan.runner.benchmark import benchmark

ROOT = Path(__file__).resolve().parent.parent
BASELINE = ROOT / "docs" / "figures.json"
EXPERIMENTS = ROOT / "docs" / "experiments.json"
MUTATION_RECORD = ROOT / "tests" / "mutation_record.json"
PROOF_RECORD = ROOT / "tests" / "proof_record.json"
CHIPS = [name for name, part in PARTS.items() if part.has_cycle_model and not part.family.builder]
NACL_HEADLINE = [
    "x25519",
    "ed25519_sign",
    "ed25519_sign_prepared",
    "ed25519_verify",
    "sha512",
    "poly1305",
    "salsa20_xor",
]
HEADLINE = [
    *NACL_HEADLINE,
    *("sha256", "chacha20_xor", "p256_public", "p256_ecdh", "p256_sign", "p256_verify", "x41417"),
]
# Twenty verifications in portable C take longer to simulate than all the other figures together.
IN_PORTABLE = [name for name in NACL_HEADLINE if name != "ed25519_verify"]

# A target and a profile. The ATmega328P differs from `avr` only in the cost of a call.
Build = tuple[str, str]
FAST = [(target, "fast") for target in CHIPS if target != "avr-328p"]
TUNED = [FAST[0], ("avr", "small"), *FAST[1:]]
ALIKE_IN_C = ("cortex-m0plus", "msp430x32")
PORTABLE = [(target, "portable") for target, _ in FAST if target not in ALIKE_IN_C]
# On AVR, `tiny` has no P-256 of its own.
TINY = {("avr", "tiny"): [*NACL], ("cortex-m0", "tiny"): [*NACL, "p256_verify"]}
PICS = [(name, "fast") for name, part in PARTS.items() if part.family.builder]
ON_PICS = [name for name, record in OPERATIONS.items() if not Setup.of(*PICS[0]).lacks(record)]
PIC_HEADLINE = [name for name in ON_PICS if name.endswith(("x25519", "_ecdh"))]

WANTED: dict[Build, list[str]] = {
    **{build: [*PUBLIC, *(KERNELS if build in FAST else ())] for build in TUNED},
    **TINY,
    **dict.fromkeys(PORTABLE, IN_PORTABLE),
    **dict.fromkeys(PICS, ON_PICS),
}

# The rows of the baseline, by build and operation. The row for all of NaCl has None as operation.
Rows = dict[tuple[Build, str | None], dict[str, Any]]


def measure() -> None:
    wanted = [(Setup.of(*build), name) for build in WANTED for name in WANTED[build]]
    measured = benchmark(OPERATIONS, wanted, output.progress)
    if lacking := [*measured.findings, *measured.not_run]:
        sys.exit(f"no figures for: {lacking}")
    # One row on each line keeps diffs readable.
    tables = (
        f'"{name}": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]"
        for name, rows in documents.bench_tables(measured).items()
    )
    head = f'"format": {documents.FORMAT}, "caveats": {json.dumps(measured.caveats)}'
    files.write_file(BASELINE, f"{{{head}, {', '.join(tables)}}}\n")
    files.write_file(EXPERIMENTS, json.dumps(experiments.measure(), indent=1) + "\n")


def committed() -> Rows:
    document = json.loads(BASELINE.read_text(encoding="utf-8"))
    rows = (*document["rows"], *document["libraries"])
    return {((row["target"], row["profile"]), row.get("op")): row for row in rows}


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """A table on lines of its own. The columns after the first few are numbers, aligned right."""
    rule = ["---" if column < text_columns else "--:" for column in range(len(headings))]
    return "\n" + "".join(f"| {' | '.join(row)} |\n" for row in (headings, rule, *rows))


def build_name(target: str, profile: str) -> str:
    return f"`{target}` `{profile}`" if profile in ("small", "tiny") else f"`{target}`"


def table(corner: str, builds: Sequence[Build], rows: Iterable[Sequence[str]]) -> str:
    """A table with one column for each build."""
    return markdown([corner, *(build_name(*build) for build in builds)], rows)


def beside(ours: int, published: int | None) -> str:
    return f"{ours:,} ({published:,})" if published else f"{ours:,}"


def paper(row: dict[str, Any]) -> int | None:
    return published_cycles(
        OPERATIONS, row["target"], row["profile"], row["op"], row["message_bytes"]
    )


def cycles(rows: Rows, builds: Sequence[Build], names: Sequence[str]) -> str:
    def line(name: str) -> list[str]:
        found = (rows[build, name] for build in builds)
        return [f"`{name}`", *(beside(row["cycles"], paper(row)) for row in found)]

    return table("cycles", builds, map(line, names))


def times(rows: Rows) -> str:
    clocks = ["clock", *(f"{rows[build, 'x25519']['clock_mhz']} MHz" for build in TUNED)]
    lines = (
        [f"`{name}`", *(f"{rows[build, name]['milliseconds']:,.1f}" for build in TUNED)]
        for name in HEADLINE
    )
    return table("milliseconds", TUNED, [clocks, *lines])


def sizes(rows: Rows) -> str:
    def cell(build: Build, name: str | None) -> str:
        row = rows[build, name]
        flash, stack = (None if name else published_library(*build)) or (None, None)
        return f"{beside(row['flash_bytes'], flash)} / {beside(row['stack_bytes'], stack)}"

    lines = (
        [f"`{name}`" if name else "all of NaCl", *(cell(build, name) for build in TUNED)]
        for name in (*PUBLIC, None)
    )
    return table("flash / stack", TUNED, lines)


def tiny(rows: Rows) -> str:
    def cell(build: Build, name: str | None) -> str:
        row = rows.get((build, name), {})
        keys = ("flash_bytes", "stack_bytes", "cycles")
        return " / ".join(f"{row[key]:,}" for key in keys if key in row)

    lines = (
        [f"`{name}`" if name else "all of NaCl", *(cell(build, name) for build in TINY)]
        for name in (*NACL, "p256_verify", None)
    )
    return table("flash / stack / cycles", list(TINY), lines)


def pic_costs(rows: Rows) -> str:
    def cell(row: dict[str, Any]) -> str:
        sizes = (f"{row[f'{name}_bytes']:,}" for name in ("flash", "stack", "static_ram"))
        return " / ".join([f"{row['milliseconds']:,.1f}", *sizes])

    clocks = ["clock", *(f"{rows[build, 'x25519']['clock_mhz']} MHz" for build in PICS)]
    names = (name for name in ON_PICS if name in PUBLIC)
    lines = ([f"`{name}`", *(cell(rows[build, name]) for build in PICS)] for name in names)
    return table("milliseconds / flash / stack / static RAM", PICS, [clocks, *lines])


def peers(rows: Rows) -> str:
    def line(peer: peer_figures.Peer) -> list[str]:
        ours = rows[(peer.target, peer.profile), peer.operation]
        cells = [f"`{peer.operation}`", build_name(peer.target, peer.profile), peer.name]
        cells += [f"{peer.cycles:,}", f"{ours['cycles']:,}", f"{peer.cycles / ours['cycles']:.2f}"]
        if peer.flash_bytes is None:
            return [*cells, "", ""]
        both = (peer._asdict(), ours)
        return [*cells, *(f"{each['flash_bytes']:,} / {each['stack_bytes']:,}" for each in both)]

    headings = ["operation", "target", "peer", "its cycles", "ours", "ratio"]
    return markdown([*headings, "its flash / stack", "ours"], map(line, peer_figures.PEERS), 3)


def published_against_models() -> str:
    def line(count: peer_figures.PublishedCount) -> list[str]:
        change = count.simulated / count.published - 1
        numbers = [
            f"{count.published:,}",
            f"{count.simulated:,}",
            f"{change:+.2%}" if change else "0",
        ]
        return [count.code, count.routine, count.source, *numbers]

    headings = ["code", "routine", "published count from", "published", "our model", "difference"]
    return markdown(headings, map(line, peer_figures.PUBLISHED_COUNTS), 3)


def munacl_c_share() -> str:
    whole, assembly = peer_figures.MUNACL_ON_M0, peer_figures.MUNACL_ASSEMBLY_CYCLES
    in_c = {
        "clang 3.5, inferred from the paper": whole.published - assembly,
        "clang 14, the best here": whole.simulated - assembly,
        "GCC at `-Os`, the worst here": peer_figures.MUNACL_C_CYCLES_WITH_GCC,
    }
    lines = ([compiler, f"{assembly:,}", f"{count:,}"] for compiler, count in in_c.items())
    return markdown(["muNaCl's X25519 on the Cortex-M0", "cycles in assembly", "in C"], lines)


def mutation_scores() -> str:
    lines = []
    for build, record in json.loads(MUTATION_RECORD.read_text(encoding="utf-8")).items():
        total, caught = sum(record["mutants"].values()), sum(record["caught"].values())
        # Rounded down, so that 100% means all.
        score = f"{10_000 * caught // total / 100:.2f}%"
        lines.append([build_name(*build.split()), f"{total:,}", f"{caught:,}", score])
    return markdown(["build", "mutants", "caught", "score"], lines)


def proofs() -> str:
    record = json.loads(PROOF_RECORD.read_text(encoding="utf-8"))
    cells = {"proved": "proved", "not decided": "**no**", "refuted": "**refuted**", None: ""}
    lines = (
        [f"`{name}`", *(cells[each.get(name, {}).get("result")] for each in record.values())]
        for name in KERNELS
        if any(name in each for each in record.values())
    )
    headings = ["kernel", *(build_name(*build.split()) for build in record)]
    return markdown(headings, lines, len(headings))


def experiment_figures() -> list[tuple[str, str, str]]:
    """The page, the label and the text of each figure from docs/experiments.json."""
    results: experiments.Experiments = json.loads(EXPERIMENTS.read_text(encoding="utf-8"))
    faults = results["injected_faults"]
    flips = markdown(
        [f"{experiments.FLIPS:,} flips in", *faults["the scalar"]],
        ([place, *(f"{n:,}" for n in counts.values())] for place, counts in faults.items()),
    )
    return [
        ("docs/reference/curves.md", "faults", flips),
        ("docs/reference/targets.md", "muls", f"{results['x25519_muls_on_cortex_m0']:,}"),
        *(
            ("docs/reference/export.md", f"{target} without multiplier", f"{count / 1e6:.0f}")
            for target, count in results["x25519_cycles_without_multiplier"].items()
        ),
    ]


def chart(rows: Rows) -> str:
    found = (rows[build, "x25519"] for build in FAST)
    bars = [Bar(row["target"], row["cycles"], paper(row)) for row in found]
    svg = bar_chart("X25519 in simulated cycles: saltpan, and Düll et al. (2015)", bars, 640)
    svg.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "width": "760"}
    return tostring(svg, "unicode") + "\n"


def pages(rows: Rows) -> dict[Path, str]:
    """The text that each page with figures, and the chart, should have."""
    texts = {ROOT / "docs" / "x25519.svg": chart(rows)}
    for name, label, text in (
        ("README.md", "headline", cycles(rows, FAST, HEADLINE)),
        ("README.md", "PIC headline", cycles(rows, PICS, PIC_HEADLINE)),
        ("docs/reference/figures.md", "operations", cycles(rows, TUNED, PUBLIC)),
        ("docs/reference/figures.md", "times", times(rows)),
        ("docs/reference/figures.md", "sizes", sizes(rows)),
        ("docs/reference/figures.md", "tiny", tiny(rows)),
        ("docs/reference/figures.md", "portable", cycles(rows, PORTABLE, IN_PORTABLE)),
        ("docs/reference/figures.md", "kernels", cycles(rows, FAST, KERNELS)),
        ("docs/reference/figures.md", "PIC cycles", cycles(rows, PICS, ON_PICS)),
        ("docs/reference/figures.md", "PIC costs", pic_costs(rows)),
        ("docs/reference/peers.md", "peers", peers(rows)),
        ("docs/reference/peers.md", "models", published_against_models()),
        ("docs/reference/peers.md", "muNaCl's C", munacl_c_share()),
        ("docs/internals/carries.md", "mutants", mutation_scores()),
        ("docs/reference/proofs.md", "proofs", proofs()),
        *experiment_figures(),
    ):
        old = texts.get(ROOT / name) or (ROOT / name).read_text(encoding="utf-8")
        pattern = rf"(?s)(<!-- figures: {label} -->).*?(<!-- end -->)"
        texts[ROOT / name], found = re.subn(pattern, rf"\g<1>{text}\g<2>", old)
        if not found:
            sys.exit(f"{name} has no place for the figure {label!r}")
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--tables", action="store_true", help="write the pages without measuring")
    mode.add_argument("--check", action="store_true", help="only fail if a page is out of date")
    options = parser.parse_args()
    if not (options.tables or options.check):
        measure()
    for path, text in pages(committed()).items():
        if not options.check:
            files.write_file(path, text)
        elif not path.exists() or path.read_text(encoding="utf-8") != text:
            sys.exit(f"{path} is out of date: run scripts/figures.py --tables")


if __name__ == "__main__":
    main()
