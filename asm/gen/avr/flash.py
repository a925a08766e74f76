"""Tables in flash. On a part with more than 64 KB, RAMPZ is the third byte of Z."""

import contextlib
from collections.abc import Iterator
from functools import partial

from gen.avr.calls import FIRST, OUT, SECOND, kernel
from gen.avr.machine import Avr, X, Z
from gen.listing import ENTRY_BYTES

RAMPZ = "0x3b"

DEFINITIONS = """\
#if defined(__AVR_HAVE_ELPM__)
#define LPM elpm
#else
#define LPM lpm
#endif
"""


@contextlib.contextmanager
def if_far(asm: Avr) -> Iterator[None]:
    asm.raw("#if defined(__AVR_HAVE_ELPM__)")
    yield
    asm.raw("#endif")


def point_at(asm: Avr, symbol: str) -> None:
    with if_far(asm):
        asm.op("ldi", f"r{Z}", f"hh8({symbol})")
        asm.op("out", RAMPZ, f"r{Z}")
    asm.op("ldi", f"r{Z}", f"lo8({symbol})")
    asm.op("ldi", f"r{Z + 1}", f"hi8({symbol})")


def next_byte(asm: Avr) -> int:
    asm.op("LPM", "r0", "Z+")
    return 0


def _skip(asm: Avr, count: int) -> None:
    asm.immediate("subi", Z, -count & 0xFF)
    asm.immediate("sbci", Z + 1, 0xFF)
    with if_far(asm):
        asm.op("brcs", "9f")
        asm.op("in", "r0", RAMPZ)
        asm.do("inc", 0)
        asm.op("out", RAMPZ, "r0")
        asm.raw("9:")


def select(asm: Avr, column: tuple[int, ...]) -> None:
    """Goes down the table once for each column, which is as wide as these registers."""
    start, start_bank, columns, entries, distance, mask = 18, 21, 25, 23, 24, 1
    asm.do("movw", X, OUT)
    asm.do("movw", Z, 18)
    with if_far(asm):
        asm.do("movw", Z, 16)
        asm.op("out", RAMPZ, "r18")
    with asm.loop(columns, ENTRY_BYTES // len(column)):
        asm.do("movw", start, Z)
        with if_far(asm):
            asm.op("in", f"r{start_bank}", RAMPZ)
        asm.do("mov", entries, FIRST)
        asm.do("mov", distance, SECOND)
        for register in column:
            asm.do("clr", register)
        with asm.loop(entries):
            asm.note("only the chosen entry borrows")
            asm.immediate("subi", distance, 1)
            asm.do("sbc", mask, mask)
            for register in column:
                asm.do("and", next_byte(asm), mask)
                asm.do("or", register, 0)
            _skip(asm, ENTRY_BYTES - len(column))
        for register in column:
            asm.op("st", "X+", f"r{register}")
        asm.do("movw", Z, start)
        with if_far(asm):
            asm.op("out", RAMPZ, f"r{start_bank}")
        _skip(asm, len(column))
    asm.do("clr", 1)


def parts(small: bool) -> list[str]:
    column = tuple(range(2, 6 if small else 14))
    return [kernel("table_select", Avr((), 1), column, partial(select, column=column))]
