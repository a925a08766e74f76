"""The inner routines modulo 2^255 - 19. They save no registers, and follow committed plans."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gen.armv6m import field, frames, modular, shapes
from gen.armv6m.operands import in_memory
from gen.armv6m.planning import plan
from gen.armv6m.planning.graph import Graph
from gen.armv6m.rows import add_from_memory
from gen.armv6m.tracing import Number, Trace, Value
from gen.core import search

_WORDS = 8


def _product(code: Trace, *pointers: Value) -> Number:
    shape = shapes.SQUARE_25519 if len(pointers) == 1 else shapes.PRODUCT_25519
    return modular.product(code, shape, *(in_memory(code, each, _WORDS) for each in pointers))


def _sum(code: Trace, a: Value, b: Value, subtract: bool, bounded: bool) -> Number:
    total = add_from_memory(code, a, b, _WORDS, subtract, width=4)
    if bounded:
        return field.reduce_bounded_sum(code, total, subtract)
    return field.reduce_sum(code, field.P25519, total, subtract)


def _add_scaled(code: Trace, a: Value, b: Value) -> Number:
    return field.add_scaled(code, in_memory(code, a, _WORDS), in_memory(code, b, _WORDS))


def _negate_if(code: Trace, a: Value, negate: Value) -> Number:
    return field.negated_if(code, in_memory(code, a, _WORDS), negate)


def _choose(code: Trace, a: Value, b: Value, choice: Value) -> Number:
    words = []
    for _ in range(_WORDS):
        (a, (x,)), (b, (y,)) = code.load_next(a, 1), code.load_next(b, 1)
        words.append(code.add(x, code.multiply(code.subtract(y, x), choice)))
    return words


@dataclass(frozen=True)
class Routine:
    # The value that it stores at r0.
    equation: str
    # Takes a trace and the arguments after r0.
    compute: Callable[..., Number]
    arguments: int = 2
    # A leaf keeps its return address in lr, so its body can also be used inline.
    is_leaf: bool = True

    def graph(self) -> Graph:
        code = Trace(tuple(Value() for _ in range(1 + self.arguments)))
        result = self.compute(code, *code.arguments[1:])
        return Graph(code.with_stores(result, 1, disjoint=True))

    def code(self, choices: search.Choices) -> frames.Code:
        graph = self.graph()
        body = plan.follow(graph, plan.stored_in(choices.parameters, graph))
        return frames.returning(body, self.is_leaf)


ROUTINES = {
    "mul": Routine("[r1] * [r2]", _product, is_leaf=False),
    "sqr": Routine("[r1]^2", _product, arguments=1, is_leaf=False),
    "add": Routine("[r1] + [r2]", partial(_sum, subtract=False, bounded=False)),
    "sub": Routine("[r1] - [r2]", partial(_sum, subtract=True, bounded=False)),
    "add_product": Routine("[r1] + [r2]", partial(_sum, subtract=False, bounded=True)),
    "sub_product": Routine("[r1] - [r2]", partial(_sum, subtract=True, bounded=True)),
    "add_scaled": Routine("[r1] + 121666 [r2]", _add_scaled),
    "negate_if": Routine("r2 ? -[r1] : [r1]", _negate_if),
    "choose": Routine("r3 ? [r2] : [r1]", _choose, arguments=3),
}


def built() -> dict[str, frames.Code]:
    return {name: each.code(search.winner(f"armv6m/{name}")) for name, each in ROUTINES.items()}
