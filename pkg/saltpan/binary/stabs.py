"""Source lines from stabs, which is what -g means to Debian's avr-gcc, and so to its Arduino."""

import itertools
from collections.abc import Iterator

from saltpan.binary.dwarf import Sections
from saltpan.model.finding import SourceLine

_UNIT, _FUNCTION, _LINE, _SOURCE, _INCLUDED_SOURCE = 0x00, 0x24, 0x44, 0x64, 0x84


def rows(sections: Sections) -> Iterator[tuple[int, int, str]]:
    """Yields each line's first address, the one past its last, and "file:line"."""
    table, strings, following = sections.reader(".stab"), 0, 0
    file, function, lines = "", 0, list[tuple[int, str]]()
    while not table.finished:
        name_at, kind, _, line, value = map(table.number, (4, 1, 1, 2, 4))
        if kind == _UNIT:
            strings, following = following, following + value
        elif kind == _LINE:
            lines.append((function + value, SourceLine.of(file, line) if line else ""))
        elif kind in (_SOURCE, _INCLUDED_SOURCE):
            file = sections.reader(".stabstr", strings + name_at).string()
        elif kind == _FUNCTION and sections.reader(".stabstr", strings + name_at).number():
            function, lines = value, []
        elif kind == _FUNCTION:
            # One with no name ends the function, and gives its size.
            for (start, place), (stop, _) in itertools.pairwise([*lines, (function + value, "")]):
                if function and place and start < stop:
                    yield start, stop, place
            function, lines = 0, []
