"""A trace as operations that may be reordered, since the carry flag is now a value too.

Values are numbered. Each may be held in a low register, a high register and the stack at once.
"""

import enum
import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from gen.armv6m.tracing import Instruction, Trace, Value

_READS_CARRY = {"adcs", "sbcs"}
_SETS_CARRY = {*_READS_CARRY, "adds", "subs", "rsbs", "lsls", "lsrs", "asrs"}
_THREE_REGISTERS = "{d}, {0}, {1}"


class Bank(enum.IntEnum):
    LOW = 0
    HIGH = 1
    STACK = 2
    FLAG = 3


class Tie(enum.IntEnum):
    """Which source's register the first result takes."""

    NONE = 0
    FIRST = 1
    EITHER = 2


@dataclass(frozen=True)
class Form:
    """An instruction that performs an operation. An ldm or stm moves only one word."""

    mnemonic: str
    operands: str
    sources: tuple[tuple[int, Bank], ...]
    # They go to low registers. An ldm or stm has the advanced pointer first, if that is needed.
    results: tuple[int, ...]
    tie: Tie = Tie.NONE
    carry_in: int | None = None
    carry_out: int | None = None


class Graph:
    def __init__(self, trace: Trace) -> None:
        self._numbers: dict[object, int] = {}
        self._carry: int | None = None
        self._used = {source for step in trace.instructions for source in step.sources}
        # The 8-bit constants, by their values' numbers.
        self.constants: dict[int, int] = {}
        self.arguments = [self._number(argument) for argument in trace.arguments]
        # Each comment, with the number of operations before it.
        self.notes: list[tuple[int, str]] = []
        self._forms: list[Form] = []
        for instruction in trace.instructions:
            self._record(instruction)
        self._check_overlap()
        needed = {form.carry_in for form in self._forms}
        # For each operation, the forms that it may take.
        self.operations = [_forms_of(form, form.carry_out in needed) for form in self._forms]

    @property
    def digest(self) -> str:
        text = repr((self.operations, self.constants))
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    def _check_overlap(self) -> None:
        """The result may be an operand, so each word must depend on every load of that word."""
        # For each value, a mask of the operations that it depends on; and for each word of the
        # operands, a mask of its loads. A pointer has the index of the word that it points to.
        depends: dict[int | None, int] = defaultdict(int)
        loads: dict[int, int] = defaultdict(int)
        index, stores = dict.fromkeys(self.arguments, 0), []
        for number, form in enumerate(self._forms):
            read = [value for value, _ in form.sources]
            mask = reduce(or_, (depends[each] for each in (*read, form.carry_in)), 1 << number)
            depends |= dict.fromkeys({*form.results, form.carry_out} - {None}, mask)
            offset = re.search(r"#(\d+)", form.operands)
            if not read or read[0] not in index:
                continue
            word = index[read[0]] + (int(offset[1]) // 4 if offset else 0)
            if form.mnemonic == "stm":
                stores.append((word, mask))
            elif form.mnemonic.startswith("ld"):
                loads[word] |= 1 << number
            if form.tie:
                index[form.results[0]] = word + (not offset)
        assert all(loads[word] & ~mask == 0 for word, mask in stores)

    def _number(self, value: Value) -> int:
        key = value if value.constant is None else value.constant
        number = self._numbers.setdefault(key, len(self._numbers))
        if value.constant is not None:
            self.constants[number] = value.constant
        return number

    def _add(
        self, mnemonic: str, operands: str, sources: list[Value], results: list[Value], tie: Tie
    ) -> None:
        read = tuple((self._number(source), Bank.LOW) for source in sources)
        form = Form(mnemonic, operands, read, tuple(map(self._number, results)), tie)
        if mnemonic in _READS_CARRY:
            form = replace(form, carry_in=self._carry)
        if mnemonic in _SETS_CARRY:
            self._carry = self._number(Value())
            form = replace(form, carry_out=self._carry)
        self._forms.append(form)

    def _record(self, step: Instruction) -> None:
        if not step.mnemonic:
            self.notes.append((len(self._forms), step.operands))
        elif step.mnemonic in ("ldm", "stm"):
            self._record_words(step)
        else:
            tie = Tie.NONE if not step.in_place else Tie.EITHER if step.commutes else Tie.FIRST
            results = [step.result] if step.result else []
            self._add(step.mnemonic, step.operands, list(step.sources), results, tie)

    def _record_words(self, step: Instruction) -> None:
        pointer, *stored = step.sources
        assert step.result
        if step.operands:
            start, pointer = pointer, Value()
            self._add("adds", f"{{d}}, {step.operands}", [start], [pointer], Tie.FIRST)
        words = stored or step.loaded
        for count, word in enumerate(words, 1):
            after = step.result if count == len(words) else Value()
            if stored:
                self._add("stm", "", [pointer, word], [after], Tie.FIRST)
            elif after is step.result and after not in self._used:
                self._add("ldm", "", [pointer], [word], Tie.NONE)
            else:
                self._add("ldm", "", [pointer], [after, word], Tie.FIRST)
            pointer = after


def _forms_of(form: Form, carry_needed: bool) -> list[Form]:
    """A sum with no use for its carry may be an add, which can also read a high register."""
    if (form.mnemonic, form.operands) != ("adds", _THREE_REGISTERS) or carry_needed:
        return [form]
    plain = replace(form, mnemonic="add", operands="{d}, {1}", tie=Tie.EITHER, carry_out=None)
    return [form, plain] + [
        replace(plain, sources=(low, (high, Bank.HIGH)), tie=Tie.FIRST)
        for low, (high, _) in (form.sources, form.sources[::-1])
    ]
