"""Works out what a case should give, and has two implementations agree on it."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Self

from saltpan._errors import Error, Fault, Rejected
from saltpan.catalog.common import references
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.operation import Case, Operation, Result, call, in_words, result_of, show
from saltpan.model.registry import Registry
from saltpan.model.signature import assignments
from saltpan.spec._trace import listen
from saltpan.vectors.vector import Vector, allowed, allowing, specified

SPECIFICATION = "the specification"
OUR_LIBRARY = "saltpan's C library"

Witnesses = dict[str, Callable[..., bytes]]


class Disagreement(Error):
    """Implementations that should give the same result did not."""


class Panel:
    """For each operation, the two most independent implementations that this machine has.

    Those that we did not write come first, then our C library, then the slow specification.
    A user's operation has only its own reference, which must at least agree with itself.
    """

    def __init__(self) -> None:
        self._stack = contextlib.ExitStack()
        self._witnesses: dict[str, Witnesses] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._stack.close()

    @functools.cached_property
    def _host(self) -> Session:
        return self._stack.enter_context(Session(Setup.of("host")))

    def _our_library(self, operation: Operation, /, **inputs: bytes | int) -> bytes:
        try:
            output = self._host.run(operation, inputs).output
        except Fault as fault:
            raise Disagreement(f"{OUR_LIBRARY} failed in {operation.name}: {fault}") from None
        if output is None:
            raise Rejected
        return output

    def witnesses(self, operation: Operation) -> Witnesses:
        if operation.provenance:
            name = operation.provenance.reference
            return dict.fromkeys((name, f"{name}, called again,"), operation.specification)
        if operation.name not in self._witnesses:
            found = references.available(operation)
            if len(found) < 2 and not Setup.of("host").missing():
                found[OUR_LIBRARY] = functools.partial(self._our_library, operation)
            # A kernel's result need not be fully reduced, and a vector's should be.
            if len(found) < 2 or operation.modulus:
                found = {SPECIFICATION: operation.specification} | found
            self._witnesses[operation.name] = found
        return self._witnesses[operation.name]

    def vector(self, operation: Operation, case: Case, *, thorough: bool, forged: bool) -> Vector:
        """With `thorough`, the specification confirms it too. Raises Disagreement."""
        results = {name: call(f, case.inputs) for name, f in self.witnesses(operation).items()}
        if thorough and not operation.provenance:
            results = {SPECIFICATION: result_of(operation.specification, case.inputs)} | results
        if len(results) < 2:
            raise Error(f"nothing here can confirm {operation.name}: see `saltpan doctor`")
        first, *others = results.values()
        if not all(operation.same(first, other) for other in others):
            raise _disagreement(operation, case, results)
        # Rules differ on crafted inputs, and on ones that we reject though nobody forged them.
        if thorough or (first is None and not forged):
            vector = specified(operation, case, first)
            _confirm_rules(operation, case)
        else:
            vector = allowing(operation, case, {first})
        if case.stated and set(case.stated) != set(allowed(vector)):
            raise _disagreement(operation, case, results | {case.source: case.stated[0]})
        return vector


def _confirm_rules(operation: Operation, case: Case) -> None:
    for rule in operation.rules:
        if rule.reference:
            ours, theirs = (result_of(f, case.inputs) for f in (rule.variants[0], rule.reference))
            if ours != theirs:
                results = {f"the rule {rule.name}": ours, "its reference": theirs}
                raise _disagreement(operation, case, results)


def _disagreement(operation: Operation, case: Case, results: dict[str, Result]) -> Disagreement:
    lines = assignments(case.inputs)
    for name, result in results.items():
        lines.append(f"{name} gives {in_words(show(result))}")
    title = f"no vector can be given for {operation.name}, case {case.id}, as these disagree:"
    return Disagreement("\n  ".join([title, *lines]))


def traced(registry: Registry, vector: Vector) -> Vector:
    with listen() as steps:
        call(registry[vector.op].specification, vector.inputs)
    return replace(vector, trace=steps)
