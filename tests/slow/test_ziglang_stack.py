"""stack_depths.py does not measure ziglang's clang, so the margins must cover it."""

from dataclasses import replace

import pytest
from stack_depths import committed
from stack_rows import FAMILIES, rows
from stack_usage import workers

from support import ready


def rows_to_try():
    """Each row with a margin: every build at -Os, and the family's first at the other levels."""
    for family in FAMILIES:
        first = family.builds[0]
        for row in rows(family):
            for build in row.builds if row.margin and first.target != "avr" else ():
                is_first = build.target == first.target and build.flags[:-1] == first.flags
                if build.cc == "clang" and (build.level == "s" or is_first):
                    name = " ".join([build.target, f"-O{build.level}", *build.flags])
                    yield pytest.param(
                        replace(row, builds=(replace(build, cc="zig"),), margin=0), id=name
                    )


@pytest.mark.parametrize("row", list(rows_to_try()))
def test_the_wipe_is_deep_enough(row):
    ready(row.builds[0].target, cc="zig")
    wiped = committed()[row.family.condition, row.condition]
    spare = {
        name: has - needs for name, has, needs in zip(workers(), wiped, row.measured(), strict=True)
    }
    print("least to spare:", min(spare.values()))
    assert {name: size for name, size in spare.items() if size < 0} == {}
