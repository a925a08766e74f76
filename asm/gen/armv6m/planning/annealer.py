"""Builds anneal.c with the host's compiler, and runs it. Only the search needs this."""

import ctypes
import functools
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from ctypes import c_float, c_int32, c_int64, c_uint8, c_uint16, c_uint64
from pathlib import Path

from gen.armv6m.planning.graph import Bank, Form, Graph
from gen.armv6m.planning.plan import Entry, Kind
from gen.core.search import Unfit

# As in the C.
_MAX_NODES = _MAX_VALUES = 8192
_FORMS = 4
_MEMORY = {"ldm": 1, "stm": 2}


class _Node(ctypes.Structure):
    _fields_ = (
        ("number", c_uint16),
        ("reads", c_uint16 * 3),
        ("writes", c_uint16 * 4),
        *((name, c_uint8) for name in ("kind", "form", "memory", "tie")),
        *((name, c_uint8) for name in ("read_count", "write_count")),
        ("worked_out", c_uint8 * 12),
        ("write_registers", c_uint8 * 4),
    )


class Settings(ctypes.Structure):
    _fields_ = (
        ("seed", c_uint64),
        ("trials", c_int64),
        ("high_registers", c_int32),
        ("stack_words", c_int32),
        # The temperature, and the fine for each lacking register, at the start and at the end.
        *((name, c_float) for name in ("hot", "cold", "first_fine", "last_fine")),
    )


@functools.cache
def _library() -> ctypes.CDLL:
    source = Path(__file__).with_name("anneal.c")
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/anneal.so"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", built, "-lm"], check=True)
        return ctypes.CDLL(built)


def _node(form: Form, number: int = 0, index: int = 0) -> _Node:
    def variables(held: Sequence[tuple[int, Bank]], carry: int | None) -> tuple[int, ...]:
        flag = [] if carry is None else [(carry, Bank.FLAG)]
        return tuple(value * len(Bank) + bank for value, bank in (*held, *flag))

    reads = variables(form.sources, form.carry_in)
    writes = variables([(result, Bank.LOW) for result in form.results], form.carry_out)
    memory = _MEMORY.get(form.mnemonic, 0)
    return _Node(
        number, reads, writes, Kind.OPERATION, index, memory, form.tie, len(reads), len(writes)
    )


def in_traced_order(graph: Graph) -> Iterator[Entry]:
    """Yields a plan to start from, which spills nothing and so may need any number of registers."""
    for number, (form, *_) in enumerate(graph.operations):
        yield from (Entry(Kind.CONSTANT, v) for v, _ in form.sources if v in graph.constants)
        yield Entry(Kind.OPERATION, number)


def anneal(graph: Graph, start: Sequence[Entry], settings: Settings) -> list[Entry]:
    forms = (_Node * (_FORMS * len(graph.operations)))()
    for number, each in enumerate(graph.operations):
        for index, form in enumerate(each):
            forms[_FORMS * number + index] = _node(form, number, index)
    nodes = (_Node * _MAX_NODES)(_node(Form("", "", (), tuple(graph.arguments))))
    for index, entry in enumerate(start, 1):
        if entry.kind is Kind.OPERATION:
            nodes[index] = forms[_FORMS * entry.number + entry.form]
        else:
            nodes[index] = _Node(number=entry.number, kind=entry.kind)
    constants = bytes(value in graph.constants for value in range(_MAX_VALUES))
    count = _library().anneal(nodes, len(start) + 1, forms, constants, ctypes.byref(settings))
    if not count:
        raise Unfit("no plan fitted the registers: try more trials")
    return [_entry(node) for node in nodes[1:count]]


def _entry(node: _Node) -> Entry:
    written = zip(node.writes[: node.write_count], node.write_registers, strict=False)
    registers = tuple(name for variable, name in written if variable % len(Bank) <= Bank.HIGH)
    return Entry(Kind(node.kind), node.number, node.form, registers)
