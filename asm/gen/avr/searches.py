"""The AVR code that scripts/search.py makes faster. All of it is straight-line."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from gen.avr import field_products, products128, scaling
from gen.avr.calls import Part, with_all_registers
from gen.avr.frames import BEAM_WIDTH, PAIRED
from gen.avr.machine import Avr
from gen.core.listing import INDENT
from gen.core.search import Choices, Parameters, Problem, anneal
from saltpan.arch.avr.instructions import PC22, TABLE

_CYCLES = {row.mnemonic: n for row in TABLE.rows if isinstance(n := row.cycles[PC22], int)}
_CYCLES |= dict.fromkeys(("clr", "lsl", "rol"), _CYCLES["add"])

_Generate = Callable[[Avr, Choices], None]


def _cycles(generate: _Generate, choices: Choices, move: float = 1) -> float:
    asm = with_all_registers()
    generate(asm, choices)
    mnemonics = [line.split()[0] for line in asm.lines if line.startswith(INDENT)]
    return sum(move if each == "mov" else _CYCLES[each] for each in mnemonics if each != "/*")


def _shapes_then_registers(
    generate: _Generate, problem: Problem, start: Parameters, rng: random.Random, trials: int
) -> Parameters:
    """Anneals the shapes, with a move at a discount since pairing.py will remove some."""
    quick = replace(problem, cycles=partial(_cycles, generate, move=0.7))
    shapes = anneal(quick, {name: start[name] for name in start if name != PAIRED}, rng, trials)
    searching = Choices({**shapes, BEAM_WIDTH: 1 + trials // 20})
    problem.cycles(searching)
    paired = {name: value for name, value in searching.parameters.items() if name != BEAM_WIDTH}
    return min(shapes, paired, key=lambda parameters: problem.cycles(Choices(parameters)))


def _problem(name: str, generate: _Generate, *kernels: str) -> Problem:
    search = partial(_shapes_then_registers, generate)
    return Problem(f"avr/{name}", partial(_cycles, generate), ["avr"], kernels, 0.6, search)


@cache
def _left_by(product: Part) -> dict[int, int]:
    asm = with_all_registers()
    product(asm)
    return asm.unstored


def _reduction(product: Part, squaring: bool, asm: Avr, choices: Choices) -> None:
    field_products.reduce_halves(asm, choices, squaring, _left_by(product))


_KEEPING_SQUARE = partial(products128.square, kept=products128.KEPT)

# A reduction takes over the registers of the product before it, so it is searched after that.
PROBLEMS = [
    _problem("mul128", products128.multiply, "mul256", "fe25519_mul", "fe256_mul"),
    _problem("sqr128", products128.square, "sqr256", "fe25519_sqr", "fe256_sqr"),
    _problem("sqr128_kept", _KEEPING_SQUARE, "fe25519_sqr"),
    _problem("sqr_middle", field_products.square_of_difference, "fe25519_sqr"),
    _problem("reduce_mul", partial(_reduction, products128.multiply, False), "fe25519_mul"),
    _problem("reduce_sqr", partial(_reduction, _KEEPING_SQUARE, True), "fe25519_sqr"),
    replace(
        _problem("scale", scaling.difference_and_multiple),
        targets=(),
        tests=["tests/prove/test_avr_ladder.py"],
    ),
]
