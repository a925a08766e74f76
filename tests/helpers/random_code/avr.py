"""Random AVR instructions. A state is r0 to r31, SREG and some memory."""

import itertools

from saltpan.arch.avr.instructions import TABLE
from saltpan.arch.table import Flow, Space
from tracker_rig import random_word

SLOTS, STATE_BYTES = 72, 40
_MEMORY = 33
_SAVED = [*range(2, 18), 28, 29]
# Whole programs exercise the others: jumps, calls, the stack and the ports.
ROWS = [
    row
    for row in TABLE.rows
    if row.flow in (Flow.NEXT, Flow.BRANCH, Flow.SKIP)
    and row.mnemonic not in ("push", "pop", "wdr")
    and "A" not in row.pattern
]


def _instruction(rng, row):
    word = random_word(rng, row)
    if row.flow is Flow.BRANCH:
        word = word & ~0x3F8 | 1 << 3
    it, lines = TABLE.decode(word.to_bytes(4, "little")), []
    code = [f".word {word & 0xFFFF:#x}"]
    for access in it.loads + it.stores:
        address = f"state + {_MEMORY + rng.randrange(STATE_BYTES - _MEMORY)}"
        if not access.base:
            code.append(f".word {address}")
            continue
        if access.step and set(access.base) & it.registers(*row.reads, *row.writes):
            return _instruction(rng, row)  # the manual leaves the result undefined
        if access.space is Space.FLASH:
            address = f"probe + {rng.randrange(64)}"
        for register, half in zip(access.base, ("lo8", "hi8"), strict=True):
            lines.append(f"ldi r{register}, {half}({address} - ({access.offset}))")
    if row.flow is not Flow.NEXT:
        two_words = row.flow is Flow.SKIP and rng.randrange(2)
        code.append(f"sts state + {_MEMORY}, r3" if two_words else "com r3")
    return lines + code


def assembly(rng):
    rows = itertools.cycle(rng.sample(ROWS, len(ROWS)))
    slots = [[next(rows), next(rows)] for _ in range(SLOTS)]
    lines = [f"push r{n}" for n in _SAVED]
    lines += [
        "sts places, r22",
        "sts places + 1, r23",
        "sts places + 2, r24",
        "sts places + 3, r25",
    ]
    descriptions = []
    for index, slot in enumerate(slots):
        code = [line for row in slot for line in _instruction(rng, row)]
        lines += ["call load", f".global slot_{index}", f"slot_{index}:", *code, "call store"]
        descriptions.append(f"{[row.mnemonic for row in slot]}: {code}")
    lines += [*(f"pop r{n}" for n in reversed(_SAVED)), "clr r1", "sei", "ret"]

    def copy(place, to_state):
        theirs, ours = ("ld r0, X+", "st Z+, r0") if to_state else ("st X+, r0", "ld r0, Z+")
        return [
            *(f"lds r26, {place}", f"lds r27, {place} + 1"),
            *("ldi r30, lo8(state)", "ldi r31, hi8(state)"),
            *([theirs, ours] if to_state else [ours, theirs]) * STATE_BYTES,
            *(f"sts {place}, r26", f"sts {place} + 1, r27"),
        ]

    lines += ["load:", *copy("places", True), "lds r0, state + 32", "out 0x3f, r0"]
    lines += [*(f"lds r{n}, state + {n}" for n in range(32)), "ret"]
    lines += ["store:", *(f"sts state + {n}, r{n}" for n in range(32))]
    lines += ["in r0, 0x3f", "sts state + 32, r0", *copy("places + 2", False), "ret"]
    lines += [".section .bss", f"state: .space {STATE_BYTES}", "places: .space 4"]
    return "\n".join(lines), descriptions
