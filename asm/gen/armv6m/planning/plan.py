"""A plan lists a graph's operations in order, with the moves between them and each new register.

`follow` checks, as it writes the code, that every register holds what the graph needs from it.
"""

import enum
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from gen.armv6m.allocation import LOW, Step, register_list
from gen.armv6m.frames import HIGH, Code
from gen.armv6m.planning.graph import Bank, Form, Graph, Tie
from gen.core.search import Parameters, Unfit

# lr is last, so that a routine that keeps its return address there can do without it.
REGISTERS = (*LOW, *sorted(HIGH, key=lambda name: name == "lr"))


class Kind(enum.IntEnum):
    OPERATION = 0
    TO_HIGH = 1
    FROM_HIGH = 2
    TO_STACK = 3
    FROM_STACK = 4
    CONSTANT = 5


_LETTERS = "oHhSsk"
_ENTRY = re.compile(rf"([{_LETTERS}])(\d+)(?:\.(\d))?:?([0-9a-d]*)")


@dataclass(frozen=True)
class Entry:
    kind: Kind
    # The number of the operation, or of the value that is moved.
    number: int
    form: int = 0
    # Those that it writes, as indexes of REGISTERS.
    registers: tuple[int, ...] = ()

    def __str__(self) -> str:
        form = f".{self.form}" if self.form else ""
        registers = "".join(f"{register:x}" for register in self.registers)
        return f"{_LETTERS[self.kind]}{self.number}{form}:{registers}".rstrip(":")


def to_store(plan: Iterable[Entry], graph: Graph) -> Parameters:
    return {"graph": graph.digest, "plan": textwrap.wrap(" ".join(map(str, plan)), 94)}


def stored_in(parameters: Parameters, graph: Graph) -> list[Entry]:
    if parameters.get("graph") != graph.digest:
        raise Unfit("a routine has changed since it was planned: run scripts/search.py 'armv6m/*'")
    return [
        Entry(Kind(_LETTERS.index(letter)), int(number), int(form or 0), _digits(registers))
        for letter, number, form, registers in _ENTRY.findall(" ".join(parameters["plan"]))
    ]


def _digits(text: str) -> tuple[int, ...]:
    return tuple(int(digit, 16) for digit in text)


@dataclass
class _Word:
    """One word of an ldm, an stm, or a move to or from the stack. Neighbours may merge."""

    mnemonic: str
    register: str
    # The pointer's register; or for the stack, the value's number.
    where: str | int
    # Whether an ldm's pointer is needed afterwards; or a value on the stack is.
    needed: bool = True


class _Registers:
    """Follows the plan through the registers and the carry flag."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._held: dict[str, int] = {}
        self._where: dict[tuple[int, Bank], str] = {}
        self._carry: int | None = None
        for register, argument in zip(LOW, graph.arguments, strict=False):
            self._put(argument, register)

    def _put(self, value: int, register: str) -> None:
        self._held[register] = value
        self._where[value, Bank.LOW if register in LOW else Bank.HIGH] = register

    def _get(self, value: int, bank: Bank) -> str:
        register = self._where[value, bank]
        assert self._held[register] == value, f"{register} no longer holds value {value}"
        return register

    def _operation(self, form: Form, targets: list[str]) -> Iterator[Step | _Word]:
        names = [self._get(*source) for source in form.sources]
        if form.tie is Tie.EITHER and names[1] == targets[0]:
            names.reverse()
        if form.tie and names[0] != targets[0]:
            yield Step("mov", f"{targets[0]}, {names[0]}")
            assert targets[0] not in names
        assert form.carry_in in (None, self._carry), "the carry flag has changed"
        if form.carry_out is not None:
            self._carry = form.carry_out
        if form.mnemonic == "stm":
            yield _Word("stm", names[1], targets[0])
        elif form.mnemonic == "ldm":
            yield _Word("ldm", targets[-1], targets[0] if form.tie else names[0], bool(form.tie))
        else:
            yield Step(form.mnemonic, form.operands.format(*names, d=targets and targets[0]))
        for result, target in zip(form.results, targets, strict=True):
            self._put(result, target)

    def steps(self, entry: Entry) -> Iterator[Step | _Word]:
        value, targets = entry.number, [REGISTERS[register] for register in entry.registers]
        match entry.kind:
            case Kind.OPERATION:
                yield from self._operation(self._graph.operations[value][entry.form], targets)
                return
            case Kind.TO_STACK:
                yield _Word("push", self._get(value, Bank.LOW), value)
                return
            case Kind.FROM_STACK:
                yield _Word("pop", targets[0], value)
            case Kind.CONSTANT:
                yield Step("movs", f"{targets[0]}, #{self._graph.constants[value]}")
            case _:
                bank = Bank.LOW if entry.kind is Kind.TO_HIGH else Bank.HIGH
                yield Step("mov", f"{targets[0]}, {self._get(value, bank)}")
        self._put(value, targets[0])


def _leading(words: Sequence[_Word], descending: bool = False) -> Sequence[_Word]:
    """Returns the words up to the first whose register is out of order for one instruction."""
    sign, count = -1 if descending else 1, 1
    numbers = [sign * LOW.index(word.register) for word in words]
    while count < len(words) and numbers[count - 1] < numbers[count]:
        count += 1
    return words[:count]


def _listed(words: Iterable[_Word]) -> str:
    return register_list(sorted(word.register for word in words))


class _Memory:
    """Merges words into instructions. stack_savings, in sequence.h, must count the same."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        # In the order pushed. None is a dead word.
        self.stack: list[int | str | None] = []
        self.deepest = 0

    def _offset(self, word: _Word) -> int:
        return 4 * self.stack[::-1].index(word.where)

    def free(self, size: int) -> None:
        if size:
            del self.stack[-size // 4 :]
            self.steps.append(Step("add", f"sp, #{size}"))

    def _push(self, words: Sequence[_Word]) -> int:
        run = _leading(words, descending=True)
        if len(run) == 1 and None in self.stack:
            self.stack[self.stack.index(None)] = run[0].where
            self.steps.append(Step("str", f"{run[0].register}, [sp, #{self._offset(run[0])}]"))
        else:
            self.stack += [word.where for word in run]
            self.deepest = max(self.deepest, len(self.stack))
            self.steps.append(Step("push", _listed(run)))
        return len(run)

    def _pop(self, words: Sequence[_Word]) -> int:
        offset, base = self._offset(words[0]), words[0].register
        run = list(_leading(words))
        while [self._offset(w) for w in run] != list(range(offset, offset + 4 * len(run), 4)):
            run.pop()
        last = list(takewhile(lambda word: not word.needed, run))
        on_top = all(word is None for word in self.stack[::-1][: offset // 4])
        if on_top and len(last) > (offset > 0):
            self.free(offset)
            del self.stack[-len(last) :]
            self.steps.append(Step("pop", _listed(last)))
            return len(last)
        if len(run) > 2:
            self.steps += [Step("add", f"{base}, sp, #{offset}")]
            self.steps += [Step("ldm", f"{base}, {_listed(run)}")]
        else:
            run = run[:1]
            self.steps.append(Step("ldr", f"{base}, [sp, #{offset}]"))
        for word in run:
            if not word.needed:
                self.stack[self.stack.index(word.where)] = None
        return len(run)

    def _stream(self, words: Sequence[_Word]) -> int:
        first = words[0]
        run = _leading(list(takewhile(lambda word: word.where == first.where, words)))
        if not first.needed:
            self.steps.append(Step("ldr", f"{first.register}, [{first.where}]"))
            return 1
        run = run[: next((i for i, word in enumerate(run, 1) if not word.needed), None)]
        advances = "" if first.mnemonic == "ldm" and run[-1].register == first.where else "!"
        self.steps.append(Step(first.mnemonic, f"{first.where}{advances}, {_listed(run)}"))
        return len(run)

    def transfer(self, words: Sequence[_Word]) -> None:
        emit = {"push": self._push, "pop": self._pop}.get(words[0].mnemonic, self._stream)
        while words:
            words = words[emit(words) :]


def _mark_last_loads(steps: Sequence[Step | _Word]) -> None:
    needed: set[str | int] = set()
    for word in reversed(steps):
        if isinstance(word, _Word) and word.mnemonic == "pop":
            word.needed = word.where in needed
            needed.add(word.where)
        elif isinstance(word, _Word) and word.mnemonic == "push":
            needed.remove(word.where)


def follow(graph: Graph, plan: Sequence[Entry]) -> Code:
    """Returns the code, without its return. The comments keep their places, as if nothing moved."""
    done = [entry.number for entry in plan if entry.kind is Kind.OPERATION]
    assert sorted(done) == list(range(len(graph.operations)))
    registers, memory, notes = _Registers(graph), _Memory(), list(graph.notes)
    steps: list[Step | _Word] = []
    count = 0
    for entry in plan:
        while notes and notes[0][0] <= count and not (steps and isinstance(steps[-1], _Word)):
            steps.append(Step("", notes.pop(0)[1]))
        steps += registers.steps(entry)
        count += entry.kind is Kind.OPERATION
    _mark_last_loads(steps)
    for _, run in groupby(steps, lambda step: isinstance(step, _Word) and step.mnemonic):
        same = list(run)
        memory.steps += [step for step in same if isinstance(step, Step)]
        if words := [step for step in same if isinstance(step, _Word)]:
            memory.transfer(words)
    memory.free(4 * len(memory.stack))
    return Code(memory.steps, 4 * memory.deepest)
