"""Moves useful instructions into the cycle that a 16-bit product must wait.

RESLO can be read through a pointer only from the second cycle after OP2 is written. Its absolute
address takes a cycle more. So an instruction that is moved between the two costs a cycle less.
"""

import re
from collections.abc import Sequence

from gen.msp430.addressing import NOTE, SEEK, Instruction

_FLAGS, _PRODUCT, _FACTOR = "flags", "product", "factor"
# How many instructions are searched in each direction.
_REACH = 24


def _accesses(instruction: Instruction, result: str) -> tuple[set[str], set[str]]:
    """Returns what it reads and what it writes. `result` is the operand for RESHI."""
    mnemonic, operands = instruction
    if mnemonic == NOTE:
        return set(), set()
    if mnemonic == SEEK:
        return set(), {_FLAGS, *re.findall(r"r\d+", operands[0])}
    *sources, destination = operands
    reads, writes = set(sources), {destination}
    reads.update(re.findall(r"(?<=[@(])r\d+", " ".join(operands)))
    if mnemonic != "mov":
        reads |= {destination, _FLAGS}
        writes.add(_FLAGS)
    if reads & {"&RESLO", result}:
        reads.add(_PRODUCT)
    if destination == "&OP2":
        reads.add(_FACTOR)
        writes.add(_PRODUCT)
    if destination == "&MPY":
        writes.add(_FACTOR)
    return reads, writes


def fill_waits(code: Sequence[Instruction], pointers: tuple[str, str]) -> list[Instruction]:
    """`pointers` hold the addresses of RESLO and RESHI. No operand may auto-increment."""
    reslo, reshi = pointers
    accesses = [_accesses(instruction, f"@{reshi}") for instruction in code]
    starts = [i for i, (_, writes) in enumerate(accesses) if _PRODUCT in writes]
    movable = {
        i
        for i, (reads, writes) in enumerate(accesses)
        if _PRODUCT not in reads | writes and code[i].mnemonic not in (NOTE, SEEK)
    }
    order = list(range(len(code)))

    def commute(i: int, j: int) -> bool:
        (reads, writes), (other_reads, other_writes) = accesses[i], accesses[j]
        return not (writes & (other_reads | other_writes) or reads & other_writes)

    def candidates(way: Sequence[int]) -> list[int]:
        """Returns the instructions on the way that can pass all those before them."""
        return [
            i for n, i in enumerate(way) if i in movable and all(commute(i, j) for j in way[:n])
        ]

    result = list(code)
    for start in starts:
        at = order.index(start)
        # Of those behind, the furthest, since later waits are the least likely to reach it.
        behind, ahead = order[at::-1][:_REACH], order[at + 1 :][:_REACH]
        if found := candidates(behind)[::-1] + candidates(ahead):
            movable.remove(found[0])
            order.remove(found[0])
            order.insert(order.index(start) + 1, found[0])
            read = next(i for i in range(start, len(code)) if "&RESLO" in code[i].operands)
            result[read] = code[read]._replace(operands=(f"@{reslo}", code[read].operands[1]))
    return [result[i] for i in order]
