"""Random instructions of a Cortex-M3, M4 or M33, some of them in IT blocks.

A state is r0 to r12, lr, APSR, the FPU's flags, some memory, and s0 to s31 if there are any.
"""

import itertools
import re

from saltpan.arch.arm.instructions import TABLE
from saltpan.arch.arm.rows import CONDITIONS, S0
from saltpan.arch.table import Decoded, Flow, Memory
from tracker_rig import random_word

_APSR, _FPU_FLAGS, _MEMORY, _SINGLES = 56, 60, 64, 96
_SP, _PC = 13, 15
_EXTENSIONS = {
    "cortex-m3": {"Thumb-2"},
    "cortex-m4": {"Thumb-2", "DSP", "FPU"},
    "cortex-m33": {"Thumb-2", "DSP", "FPU", "Armv8-M", "FPv5"},
}
_CONDITIONS = [name for _, *names, _ in CONDITIONS for name in names]
_ROWS_IN_A_SLOT = 3


def is_predictable(it):
    """Whether the architecture says what it does, apart from most uses of sp and the pc."""
    name, registers = it.row.mnemonic, it.registers(*it.row.reads, *it.row.writes)
    if any(isinstance(each, int) and each >= S0 + 32 for each in registers):
        return False
    if name in ("bfi", "bfc"):
        return it.bits("s") <= it.bits("w")
    if name in ("sbfx", "ubfx"):
        return it.bits("s") + it.bits("w") < 32
    if name in ("ssat", "usat"):
        return it.bits("s") or not it.bits("y")
    if name in ("rev", "rev16", "revsh", "rbit", "clz"):
        return it.bits("n") in (None, it.bits("m"))
    if name.startswith("vcvt") and it.bits("j") is not None and "16" in name:
        return it.bits("ij") <= 16
    if name == "msr":
        return it.bits("w") != 0
    steps = any(isinstance(each, Memory) and each.step for each in it.row.reads + it.row.writes)
    for access in it.loads + it.stores:
        few = 2 if it.row.form == "wide" and "r" in it.row.pattern else 1
        if access.count < few or (steps and access.base[0] in registers):
            return False
        if access.base[0] == _PC and (it.stores or "r" in it.row.pattern):
            return False
    return all(it.bits(x) is None or it.bits(x) != it.bits(y) for x, y in ("lh", "tu"))


def _is_drawn(row):
    """The tests of sites have the others: jumps, the stack and the special registers."""
    masks = {"PRIMASK", "BASEPRI"} & {*row.reads, *row.writes}
    moves_fpscr = row.mnemonic == "vmsr" or (row.mnemonic == "vmrs" and "t" in row.pattern)
    if not row.complete or row.flow is not Flow.NEXT or masks or moves_fpscr:
        return False
    fixed = Decoded(TABLE, row, row.encoding.match)
    return row.mnemonic != "it" and _SP not in fixed.writes | fixed.address_registers


def _constant(register, number):
    return [f"movw r{register}, #:lower16:({number})", f"movt r{register}, #:upper16:({number})"]


def _addressing(rng, it):
    """Lines that point the instruction at the state's memory, or None if none can."""
    if not it.loads + it.stores:
        return []
    [access] = it.loads + it.stores
    [base], size, name = access.base, access.size * access.count, it.row.mnemonic
    if base == _PC:
        return [] if -64 < access.offset < 256 else None
    if base == access.index or size > _SINGLES - _MEMORY:
        return None
    alignment = 1 if re.fullmatch("(ldr|str)s?h?", name) else access.size
    place = rng.randrange(_MEMORY, _SINGLES - size + 1, alignment) - access.offset
    lines = []
    if access.index is not None:
        index = rng.randrange(256)
        lines += _constant(access.index, index)
        place -= index * access.index_scale
    lines += _constant(base, f"state + ({place})")
    if re.match("st[rl]ex", name):
        if len({it.bits("d"), it.bits("t"), base}) < 3:
            return None
        load = name.replace("str", "ldr").replace("stl", "lda")
        offset = f", #{access.offset}" if access.offset else ""
        lines += ["clrex", *[f"{load} r{it.bits('d')}, [r{base}{offset}]"] * rng.randrange(2)]
    return lines


def _instruction(rng, row):
    """The lines that prepare for an instruction of the row, and its own."""
    while True:
        word = random_word(rng, row)
        it = TABLE.decode(word.to_bytes(4, "little"))
        if it.row is not row or not is_predictable(it):
            continue
        named = {it.bits(letter) for letter in "tulh" + "dnma" * (row.form != "fpu")}
        if row.form == "fpu" and it.loads + it.stores:
            named |= {it.bits("n")} - {_PC if row.mnemonic == "vldr" else None}
        if not {_SP, _PC} & named and (before := _addressing(rng, it)) is not None:
            halves = [word & 0xFFFF, word >> 16][: row.encoding.length // 2]
            return before, f".short {', '.join(map(hex, halves))}"


def _in_block(rng, instructions):
    """Only the first may need preparing, since it could change the others' registers."""
    count = len(instructions)
    mask = (rng.getrandbits(count - 1) << 1 | 1) << 4 - count
    compare = [f"cmp r{rng.randrange(13)}, r{rng.randrange(13)}"] * rng.randrange(2)
    block = f".short {0xBF00 | rng.randrange(14) << 4 | mask:#x}"
    return [*instructions[0][0], *compare, block, *(line for _, line in instructions)]


def _ending(rng, has_fpu):
    """A branch, a trip through the stack, or nothing."""
    one, other = (", ".join(f"r{n}" for n in sorted(rng.sample(range(13), 3))) for _ in range(2))
    first, second = rng.randrange(15), rng.randrange(29)
    endings = [
        [f"b{rng.choice(_CONDITIONS)}.w 7f", "mov r10, r11", "7:"],
        [f"{rng.choice(['cbz', 'cbnz'])} r{rng.randrange(8)}, 7f", "mov r10, r11", "7:"],
        [f"push.w {{{one}}}", f"pop.w {{{other}}}"],
        [f"vpush {{d{first}-d{first + 1}}}", f"vpop {{s{second}-s{second + 3}}}"] * has_fpu,
    ]
    return rng.choice(endings) if rng.randrange(3) == 0 else []


class Code:
    """A family for tracker_rig. Its slots take the target's rows in a random order."""

    def __init__(self, target, wanted=lambda row: True):
        extensions = _EXTENSIONS[target]
        self._has_fpu = "FPU" in extensions
        self._apsr = "APSR_nzcvqg" if "DSP" in extensions else "APSR_nzcvq"
        self._rows = [
            row
            for row in TABLE.rows
            if (not row.needs or extensions & set(row.needs)) and _is_drawn(row) and wanted(row)
        ]
        if "DSP" not in extensions:
            # The table's msr can also write GE, which is then no part of the state.
            self._rows = [row for row in self._rows if row.mnemonic != "msr"]
        self.STATE_BYTES = _SINGLES + 128 * self._has_fpu
        self.SLOTS = 130 if self._has_fpu else 90

    def _slot(self, rng, rows):
        instructions = [_instruction(rng, row) for row in rows]
        instructions.sort(key=lambda each: not each[0])
        # Unicorn forgets the rest of an IT block at an isb.
        has_isb = any(row.mnemonic == "isb" for row in rows)
        if rng.randrange(2) and not instructions[1][0] and not has_isb:
            return _in_block(rng, instructions)
        return [line for before, own in instructions for line in (*before, own)]

    def _copy(self, place, to_state):
        source, target = ("r1", "r2") if to_state else ("r2", "r1")
        lines = [f"ldr r0, ={place}", "ldr r1, [r0]", "ldr r2, =state"]
        lines += [f"ldr r3, [{source}], #4", f"str r3, [{target}], #4"] * (self.STATE_BYTES // 4)
        return [*lines, "str r1, [r0]"]

    def _load(self):
        lines = ["load:", *self._copy("places", True), "ldr r0, =state"]
        if self._has_fpu:
            lines += [f"add r1, r0, #{_SINGLES}", "vldm r1, {s0-s31}"]
            lines += [f"ldr r1, [r0, #{_FPU_FLAGS}]", "and r1, #0xf0000000", "vmsr fpscr, r1"]
        return [*lines, f"ldr r1, [r0, #{_APSR}]", f"msr {self._apsr}, r1", "bx lr"]

    def _store(self):
        lines = ["store:", "pop {r1}", "str r1, [r0, #-4]!", "mrs r1, APSR"]
        lines += [f"str r1, [r0, #{_APSR}]"]
        if self._has_fpu:
            lines += [f"add r1, r0, #{_SINGLES}", "vstm r1, {s0-s31}", "vmrs APSR_nzcv, fpscr"]
            lines += ["mrs r1, APSR", f"str r1, [r0, #{_FPU_FLAGS}]"]
        return [*lines, *self._copy("places + 4", False), "bx lr"]

    def assembly(self, rng):
        rows = itertools.cycle(rng.sample(self._rows, len(self._rows)))
        lines = ["push {r4-r11, lr}", *["vpush {s16-s31}"] * self._has_fpu]
        lines += [*_constant(2, "places"), "strd r1, r0, [r2]"]
        descriptions = []
        for index in range(self.SLOTS):
            slot = [next(rows) for _ in range(_ROWS_IN_A_SLOT)]
            code = [*self._slot(rng, slot), *_ending(rng, self._has_fpu)]
            lines += ["bl load", "ldm r0, {r0-r12, lr}", f".global slot_{index}", f"slot_{index}:"]
            lines += [*code, "push {r0}", *_constant(0, "state + 4"), "stm r0, {r1-r12, lr}"]
            lines += ["bl store"]
            descriptions.append(f"{[row.mnemonic for row in slot]}: {code}")
        if self._has_fpu:
            lines += ["vpop {s16-s31}"]
        lines += ["pop {r4-r11, pc}", *self._load(), *self._store(), ".ltorg"]
        lines += [".bss", ".p2align 2", f"state: .space {self.STATE_BYTES}", "places: .space 8"]
        return "\n".join(lines), descriptions
