"""Moves a kernel's stack and buffers, to show a fault in its address arithmetic.

An 8-bit CPU adds to a pointer in two steps, and the carry between them is set only where a frame
or a buffer crosses a multiple of 256. Less RAM lowers the stack, and offsets move the buffers, so
`saltpan run` can repeat any such placement.
"""

import contextlib
import math
import time
from collections.abc import Mapping
from dataclasses import replace

from saltpan._errors import TooBig
from saltpan.catalog.common.arbitrary import arbitrary_inputs, filler
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.conditions import Conditions
from saltpan.model.finding import Finding
from saltpan.model.operation import Case, Operation
from saltpan.runner.mutants import judge_patched

# How far the stack is lowered, in an order that halves the gaps.
_DROPS = sorted(range(0, 256, 16), key=lambda drop: f"{drop:08b}"[::-1])
_RUNS_PER_STACK = 12


def misplaced(
    setup: Setup,
    kernel: Operation,
    deadline: float = math.inf,
    patches: Mapping[int, bytes] | None = None,
) -> Finding | None:
    """Returns the finding of a placement at which the simulator sees the kernel fail, if any.

    `deadline` is as time.monotonic, and `patches` replace the instructions at some addresses.
    """
    ram = len(setup.build(kernel).layout.ram)
    # A linked image fixes its own stack.
    for drop in _DROPS[:1] if setup.code.elf else _DROPS:
        try:
            variant = replace(setup.variant, ram=ram - drop) if drop else setup.variant
            moved = Setup.of(setup.target, setup.profile, code=setup.code, variant=variant)
        except ValueError:
            continue  # the part cannot have that much RAM
        with Session(moved) as session:
            for run in range(_RUNS_PER_STACK):
                if time.monotonic() > deadline:
                    return None
                label = f"placement {drop} {run}"
                places = filler(label, 1 + len(kernel.inputs))
                conditions = Conditions(tuple(at - at % kernel.alignment for at in places))
                case = Case("placement", arbitrary_inputs(kernel, label))
                with contextlib.suppress(TooBig):
                    if finding := judge_patched(session, kernel, case, conditions, patches or {}):
                        return finding
    return None
