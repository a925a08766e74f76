"""Random RISC-V instructions. A state is x0 to x31 and some memory, and is kept at sp.

The words for x0 and sp are not used.
"""

import itertools

from saltpan.arch.riscv.instructions import TABLE
from saltpan.arch.table import Flow
from tracker_rig import random_word

SLOTS, STATE_BYTES = 110, 140
FLAGS = ("-march=rv32imc_zba_zbb_zbc_zbs",)
_SP, _MEMORY = 2, 128
_REGISTERS = [1, *range(3, 32)]
# Above the state are the two pointers, the caller's registers, and room for c.addi16sp.
_PLACES, _SAVED, _FRAME = STATE_BYTES, STATE_BYTES + 8, 800
# Whole programs exercise the jumps through a register.
_ROWS = [
    row for row in TABLE.rows if row.complete and row.mnemonic not in ("jalr", "c.jr", "c.jalr")
]


def _branch(rng, it):
    """The assembler encodes a random distance, forwards or backwards."""
    row = it.row
    operands = [f"x{it.value(each.number)}" for each in row.reads]
    if row.mnemonic == "jal":
        operands = [f"x{rng.choice([0, *_REGISTERS])}"]
    jump, gap = f"{row.mnemonic} {', '.join([*operands, ''])}", 2 * rng.randrange(110)
    gap *= 1 if row.mnemonic.startswith("c.b") else 8
    if rng.randrange(2):
        return [f"{jump}1f", "not x9, x9", "j 1f", f".space {gap}", "1:"]
    return ["j 2f", "1: j 3f", f".space {gap}", f"2: {jump}1b", "not x9, x9", "3:"]


def _instruction(rng, row):
    word = random_word(rng, row)
    it = TABLE.decode(word.to_bytes(4, "little"))
    code = [f".{'half' if row.encoding.length == 2 else 'word'} {word:#x}"]
    # Some compressed instructions are reserved with an immediate of zero.
    reserved = ("c.addi4spn", "c.addi16sp", "c.lui")
    if it.row is not row or (row.mnemonic in reserved and not word & row.encoding.mask_of("ijklm")):
        return _instruction(rng, row)
    if row.flow is not Flow.NEXT:
        return _branch(rng, it)
    if row.mnemonic == "c.addi16sp":
        return ["mv x5, sp", *code, "mv x6, sp", "mv sp, x5"]
    if _SP in it.writes or (row.mnemonic == "c.lwsp" and not it.writes):
        return _instruction(rng, row)
    for access in it.loads + it.stores:
        distance = rng.randrange(_MEMORY, STATE_BYTES, access.size) - access.offset
        if access.base == (_SP,) and row.mnemonic.startswith("c."):
            return [f"addi sp, sp, {distance}", *code, f"addi sp, sp, {-distance}"]
        [base] = access.base
        if base not in _REGISTERS:
            return _instruction(rng, row)
        return [f"li x{base}, {distance}", f"add x{base}, x{base}, sp", *code]
    return code


def _copy(place, to_state):
    lines = [f"lw t0, {place}(sp)"]
    for at in range(0, STATE_BYTES, 4):
        source, target = ("t0", "sp") if to_state else ("sp", "t0")
        lines += [f"lw t1, {at}({source})", f"sw t1, {at}({target})"]
    return [*lines, f"addi t0, t0, {STATE_BYTES}", f"sw t0, {place}(sp)"]


def assembly(rng, wanted=lambda row: True):
    chosen = list(filter(wanted, _ROWS))
    rows = itertools.cycle(rng.sample(chosen, len(chosen)))
    slots = [[next(rows), next(rows)] for _ in range(SLOTS)]
    lines = [f"addi sp, sp, -{_FRAME}", *(f"sw x{n}, {_SAVED + 4 * n}(sp)" for n in _REGISTERS)]
    lines += [f"sw a1, {_PLACES}(sp)", f"sw a0, {_PLACES + 4}(sp)"]
    descriptions = []
    for index, slot in enumerate(slots):
        code = [line for row in slot for line in _instruction(rng, row)]
        lines += ["call load", "lw ra, 4(sp)", f".global slot_{index}", f"slot_{index}:", *code]
        lines += ["sw ra, 4(sp)", "call store"]
        descriptions.append(f"{[row.mnemonic for row in slot]}: {code}")
    lines += [*(f"lw x{n}, {_SAVED + 4 * n}(sp)" for n in _REGISTERS), f"addi sp, sp, {_FRAME}"]
    lines += ["ret", "load:", *_copy(_PLACES, True)]
    lines += [*(f"lw x{n}, {4 * n}(sp)" for n in _REGISTERS[1:]), "ret"]
    lines += ["store:", *(f"sw x{n}, {4 * n}(sp)" for n in _REGISTERS[1:])]
    lines += [*_copy(_PLACES + 4, False), "ret"]
    return "\n".join(lines), descriptions
