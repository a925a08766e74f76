"""Random MSP430 instructions. A state is r4 to r15, sr, some memory and the multiplier."""

import itertools
from collections import defaultdict

from saltpan.arch.msp430.instructions import TABLE
from saltpan.arch.table import Flow, parse
from tracker_rig import random_word

_STATUS, _MEMORY, _MULTIPLIER = 24, 26, 32
_FLAGS = 0x107
_OP2, _RESLO, _SUMEXT, _OP1_32, _OP2L, _RES0, _CONTROL = 0x08, 0x0A, 0x0E, 0x10, 0x20, 0x24, 0x2C


class Code:
    """What tracker_rig asks of a family, for one of the MSP430's parts."""

    SLOTS, STATE_BYTES = 16, 40

    def __init__(self, target):
        self.model = "msp430" if target == "msp430" else "msp430x"
        self.wide, self.base = target == "msp430x32", 0x130 if target == "msp430" else 0x4C0
        self.uses_control = self.model == "msp430x"
        self.rows = defaultdict(list)
        for row in TABLE.rows:
            if self.model in row.cycles and row.flow in (Flow.NEXT, Flow.BRANCH):
                self.rows[row.mnemonic].append(row)

    def _is_refused(self, word):
        if self.model not in TABLE.find(word).cycles:
            return True
        patterns = (r.pattern for r in TABLE.refusals if self.model in (r.models or TABLE.models))
        return any(word & parse(each).mask == parse(each).match for each in patterns)

    def _instruction(self, rng, mnemonic):
        """Whole programs exercise calls, and arithmetic on pc, sp and sr."""
        while True:
            word = random_word(rng, rng.choice(self.rows[mnemonic])) & 0xFFFF
            if 0x2000 <= word < 0x4000:
                return [f".word {word & ~0x3FF | 1:#x}", "inv r7"]
            if word >= 0x4000 and rng.randrange(4) == 0:
                word = word & ~0xFB0 | (word & 0xF) << 8 | rng.choice([0, 0, 0x90, 0xA0])
            if not self._is_refused(word) and (lines := self._with_operands(rng, word)):
                return lines

    def _with_operands(self, rng, word):
        if word < 0x1000:
            return [f".word {word:#x}"]
        if word & 0xFC00 == 0x1400:
            # Another register takes the place of each one that is pushed or popped.
            count = (word >> 4 & 0xF) + 1
            first = rng.randrange(4, 17 - count)
            registers, code = range(first, first + count), f".word {word:#x}"
            if word & 0x200:
                return [*(f"push r{n}" for n in registers), code]
            return [code, *(f"pop r{n}" for n in registers)]
        operands = [(word & 0xF, word >> 4 & 3)]
        if word >= 0x4000:
            operands = [(word >> 8 & 0xF, word >> 4 & 3), (word & 0xF, word >> 7 & 1)]
        pushes = word & 0xFF80 == 0x1200
        if operands[-1] == (2, 0) and not pushes:
            return None
        setup, words, pointers = [], [word], {}
        for number, mode in operands:
            place = _MEMORY + rng.randrange(0, _MULTIPLIER - _MEMORY, 1 if word & 0x40 else 2)
            if (number, mode) == (0, 3):
                words.append(rng.choice([0xFF, 0x8000, 0xFF00, rng.getrandbits(16)]))
            elif (number, mode) == (0, 1) and word >= 0x4000 and operands[1][0]:
                words.append(rng.randrange(-8, 8, 2))  # it reads the code around it
            elif (number, mode) == (2, 1):
                words.append(f"state + {place}")
            elif number < 2:
                return None
            elif number > 3 and mode:
                pointer = pointers.setdefault(number, place + rng.randrange(-9, 9) * (mode == 1))
                setup.append(f"mov #state + {pointer}, r{number}")
                words += [place - pointer] if mode == 1 else []
        # mspdebug steps sp by only one for `mov.b @r1+, r9`.
        after = ["pop r9", *["mov.b r9, r9"] * bool(word & 0x40)] if pushes else []
        return [*setup, *(f".word {each}" for each in words), *after]

    def _product(self, rng):
        """The result goes to the state's last four words, and SUMEXT and MPY32CTL0 to registers."""
        wide1, wide2 = (self.wide and rng.randrange(2) for _ in range(2))
        mode = rng.randrange(4)
        results = range(_RES0, _CONTROL, 2) if wide1 or wide2 else (_RESLO, _RESLO + 2)
        ports = [_OP1_32 + 4 * mode, _OP1_32 + 4 * mode + 2] if wide1 else [2 * mode]
        ports += [_OP2L, _OP2L + 2] if wide2 else [_OP2]
        # These operands are relative to pc.
        places = {self.base + at: f"state + {_MULTIPLIER + 2 * n}" for n, at in enumerate(results)}
        lines = [f"mov {place}, &{port}" for port, place in places.items()]
        for port in ports:
            small = f"#{rng.choice([0, 1, 38, 0x100])}"
            lines.append(
                f"mov {rng.choice([small, *['r4', 'r5', 'r6', 'r7']])}, &{self.base + port}"
            )
        lines += ["nop"] * 11 + [f"mov &{port}, {place}" for port, place in places.items()]
        lines.append(f"mov &{self.base + _SUMEXT}, r8")
        if self.uses_control:
            lines += [f"mov &{self.base + _CONTROL}, r9", f"mov r9, &{self.base + _CONTROL}"]
        return ["push r2", "dint", "nop", *lines, "pop r2"]

    def assembly(self, rng):
        mnemonics = itertools.cycle(rng.sample(sorted(self.rows), len(self.rows)))
        lines = [*(f"push r{n}" for n in range(4, 11)), "mov r12, &output", "mov r13, &input"]
        descriptions = []
        for index in range(self.SLOTS):
            names = [next(mnemonics) for _ in range(3 if index % 4 else 0)]
            code = [line for name in names for line in self._instruction(rng, name)]
            code = code or self._product(rng)
            lines += ["call #load", f".global slot_{index}", f"slot_{index}:", *code, "call #store"]
            descriptions.append(f"{names}: {code}")
        lines += [*(f"pop r{n}" for n in range(10, 3, -1)), "ret"]

        offsets = range(0, self.STATE_BYTES, 2)
        lines += [
            "load:",
            "mov &input, r4",
            *(f"mov @r4+, r5\nmov r5, &state + {n}" for n in offsets),
        ]
        lines += ["mov r4, &input", f"mov &state + {_STATUS}, r4", f"and #{_FLAGS}, r4"]
        lines += ["bis #8, r4", "mov r4, r2"]
        lines += [*(f"mov &state + {2 * n}, r{n + 4}" for n in range(12)), "ret"]
        lines += ["store:", *(f"mov r{n + 4}, &state + {2 * n}" for n in range(12))]
        lines += [f"mov r2, &state + {_STATUS}", "mov &output, r4"]
        lines += [f"mov &state + {n}, {n}(r4)" for n in offsets]
        lines += [f"add #{self.STATE_BYTES}, &output", "ret"]
        lines += [".section .bss", ".p2align 1", f"state: .space {self.STATE_BYTES}"]
        return "\n".join([*lines, "input: .space 2", "output: .space 2"]), descriptions
