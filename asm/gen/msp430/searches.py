"""What scripts/search.py tunes on the MSP430: the order of the cross products in the squares."""

import re
from functools import partial

from gen.core.search import Choices, Problem
from gen.msp430 import VARIANTS, squares
from gen.msp430.addressing import Instruction, cycles
from gen.msp430.frames import body_of
from gen.msp430.machine import Variant

# An instruction, or the comment that gives the meaning of raw words.
_INSTRUCTION = re.compile(r"\s+(?:\.word .*/\* )?([a-z.]+) *(.*?)(?: \*/)?")


def _cycles_of(line: str, extended: bool) -> int:
    if not (match := _INSTRUCTION.fullmatch(line)):
        return 0
    mnemonic, operands = match[1], tuple(match[2].split(", "))
    if mnemonic in ("pushm.w", "popm.w"):
        return 2 + int(operands[0][1:])
    fixed = {"push": 3, "pop": 2, "nop": 1, "setc": 1, "clrc": 1}
    return fixed.get(mnemonic) or cycles(Instruction(mnemonic, operands), extended)


def _cycles(variant: Variant, kernel: str, choices: Choices) -> int:
    generate = partial(squares.GENERATORS[kernel][variant.limb], choices=choices)
    return sum(_cycles_of(line, variant.extended) for line in body_of(variant, 2, generate).lines)


PROBLEMS = [
    Problem(
        squares.problem_name(variant, kernel),
        partial(_cycles, variant, kernel),
        targets=[variant.target],
        kernels=[kernel],
    )
    for variant in VARIANTS.values()
    for kernel in squares.GENERATORS
]
