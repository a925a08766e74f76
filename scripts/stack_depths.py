"""Measures how much stack each of the library's workers can use, into stack_depths.h.

A worker is the internal function that a public one runs through SALTPAN_RUN, in clean_up.h.

The C is compiled with -fstack-usage for each chip, compiler and level, and the deepest chain of
calls is read from its relocations. An assembly kernel's depth is measured in the simulator.
With --check it writes nothing, and fails if the header is out of date.
With --only it measures some rows, and keeps the others: `--only ARMV7EM`, `--only 'ARMV7.*PLAIN'`.
"""

import argparse
import re
import sys
import textwrap
from concurrent.futures import ProcessPoolExecutor

from stack_rows import FAMILIES, OTHER_MARGIN, rounded, rows
from stack_usage import workers

from saltpan._sources import LIB

HEADER = LIB / "common/stack_depths.h"


def line_of(depths: list[int]) -> str:
    text = f"SALTPAN_DEPTHS({', '.join(map(str, depths))})"
    return textwrap.fill(text, 100, subsequent_indent=" " * 15)


def committed() -> dict[tuple[str, str], list[int]]:
    """The header's rows, by the conditions of their family and of themselves."""
    found = {}
    for block in HEADER.read_text().replace(" \\\n    ", " ").split("\n\n"):
        family = block.partition("\n")[0].partition(" ")[2]
        for condition, depths in re.findall(r"\n#\w+ ?(.*)\nSALTPAN_DEPTHS\(([^)]+)\)", block):
            found[family, condition or "1"] = list(map(int, depths.split(",")))
    return found


def _directive(name: str, condition: str) -> str:
    return " \\\n    ".join(textwrap.wrap(f"#{name} {condition}", 98))


def header(only: str = "") -> str:
    """Measures each row that is new, or whose two conditions together match the pattern."""
    lines: list[str] = []
    earlier = committed()
    deepest = [0] * len(workers())
    with ProcessPoolExecutor() as pool:
        for family in FAMILIES:
            lines.append(f"#{'elif' if lines else 'if'} {family.condition}")
            for index, row in enumerate(rows(family)):
                key = family.condition, row.condition
                kept = key in earlier and not re.search(only, " ".join(key))
                depths = earlier[key] if kept else row.measured(pool)
                deepest = list(map(max, deepest, depths))
                test = _directive("elif" if index else "if", row.condition)
                lines += ["#else" if row.condition == "1" else test, line_of(depths)]
            lines += ["#endif", ""]
    lines += ["#else", line_of([rounded(each + OTHER_MARGIN, 16) for each in deepest]), "#endif"]
    return _with_rows(lines)


def _with_rows(lines: list[str]) -> str:
    names = [f"d{index}" for index, _ in enumerate(workers())]
    members = "".join(
        f"        SALTPAN_DEPTH_{worker} = {name} + SALTPAN_FPU_CONTEXT, \\\n"
        for worker, name in zip(workers(), names, strict=True)
    )
    parameters = " \\\n    ".join(textwrap.wrap(", ".join(names), 70))
    return _TEMPLATE.format(parameters=parameters, members=members, rows="\n".join(lines))


_TEMPLATE = """/*
 * How much stack to wipe after each worker. Written by scripts/stack_depths.py. Internal.
 *
 * It is the most that the worker can use, and below that what an interrupt handler takes to save
 * every register. Any build but those that the figures are for has a margin on top.
 */
#ifndef SALTPAN_STACK_DEPTHS_H
#define SALTPAN_STACK_DEPTHS_H

#include "multiply.h"

/* clang-format off */

/* Arduino and PlatformIO optimise at link time. */
#if defined(__OPTIMIZE_SIZE__) && !defined(ARDUINO) && !defined(PLATFORMIO) && \\
    !defined(SALTPAN_WATCHDOG) && !defined(SALTPAN_SOFTWARE_MULTIPLY) && \\
    SALTPAN_LIMB_BITS == SALTPAN_USUAL_LIMB_BITS && !defined(__PIC__) && \\
    !defined(__AVR_XMEGA__) && !defined(__SSP__) && !defined(__SSP_STRONG__) && \\
    !defined(__SSP_ALL__) && !defined(SALTPAN_BORROW_REGISTERS)
#define SALTPAN_PLAIN_BUILD
#endif

/* A floating-point unit's registers, which an interrupt may push above the others. */
#if defined(SALTPAN_CORTEX_M_FPU)
#define SALTPAN_FPU_CONTEXT 136
#elif defined(__ARM_FP) || defined(__riscv_flen)
#define SALTPAN_FPU_CONTEXT 144
#else
#define SALTPAN_FPU_CONTEXT 0
#endif

#define SALTPAN_DEPTHS({parameters}) \\
    enum {{ \\
{members}    }};

{rows}

/* clang-format on */

#endif
"""


def _header_for_new_workers(only: str) -> str:
    """A worker does not compile until it has a depth, so any number stands in while measuring."""
    before = HEADER.read_text()
    if all(f"SALTPAN_DEPTH_{worker} " in before for worker in workers()):
        return header(only)
    HEADER.write_text(_with_rows([line_of([2048 for _ in workers()])]))
    try:
        return header()
    finally:
        HEADER.write_text(before)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--only", default="", metavar="PATTERN", type=re.compile)
    options = parser.parse_args()
    checking, only = options.check, options.only.pattern
    text = header(only) if checking else _header_for_new_workers(only)
    if checking and text != HEADER.read_text():
        sys.exit(f"{HEADER.name} is out of date: run scripts/stack_depths.py")
    if not checking:
        HEADER.write_text(text)
    return 0


if __name__ == "__main__":
    sys.exit(main())
