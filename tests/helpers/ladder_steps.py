"""The MSP430's whole steps of the Weierstrass ladder, which are not kernels, as operations."""

import itertools
from dataclasses import replace

from gen.formulas.hamburg import STEP
from gen.formulas.notation import Kind
from saltpan.catalog import OPERATIONS
from saltpan.catalog.common.arbitrary import filler
from saltpan.catalog.weierstrass.points import square_root
from saltpan.model.implementation import LIBRARY
from saltpan.model.operation import Operation, numbered
from saltpan.model.signature import Input, Output, Signature
from saltpan.prove.execution import in_montgomery_form
from saltpan.spec._encoding import decode, encode, pieces
from saltpan.vectors import found

SIZES = (160, 192, 224, 256)
# The library, with the steps declared.
WITH_STEPS = replace(LIBRARY, headers=(*LIBRARY.headers, "weierstrass/ec_field.h"))


def step_operation(setup, bits):
    """Its output is the seven registers, of 32 bytes in every field, with the last one cleared."""
    mul = OPERATIONS[f"fe{bits}_mul"]
    p = mul.modulus
    radix = 2**bits % p if in_montgomery_form(setup, mul) else 1

    def specification(state, swap):
        xq, xr, yq, yr, gap = (decode(each) * pow(radix, -1, p) for each in pieces(state, 32))
        if swap[0]:
            xq, xr, yq, yr = xr, xq, yr, yq
        results = STEP.evaluate({"xq": xq, "xr": xr, "yq": yq, "yr": yr, "gap": gap}, p)
        return b"".join(encode(results.get(place, 0) * radix % p) for place in STEP.arrays["s"])

    def aims():
        for family, values in _states(bits, p, radix):
            xq, xr, yq, yr, gap = (values[place] for place in STEP.inputs)
            for swap, state in enumerate([(xq, xr, yq, yr, gap), (xr, xq, yr, yq, gap)]):
                yield family, "", {"state": b"".join(map(encode, state)), "swap": bytes([swap])}

    return Operation(
        f"fe{bits}_step",
        Signature(
            Input("state", 160, secret=True), Input("swap", 1, secret=True, bound=2), Output(224)
        ),
        "harness_copy(out, state, 160); harness_clear(out, 160, 224);"
        f"saltpan_fe{bits}_step((void *)out, *(const uint8_t *)swap);"
        "harness_clear(out, 192, 224);",
        specification,
        lambda: numbered(aims()),
        kernel=True,
        alignment=4,
        modulus=p,
        element_size=32,
    )


def _operands(bits, kind):
    for case in found.corner_cases(OPERATIONS[f"fe{bits}_{kind.value}"]):
        yield decode(case.inputs["a"]), decode(case.inputs["b"])


def _with_halves_apart(bits, difference):
    """Yields numbers whose upper half is the lower plus `difference`."""
    half = bits // 2
    for low in itertools.count(2 ** (half - 1) + decode(filler("half", half // 8 - 1))):
        yield (low + difference << half) + low


def _states(bits, p, radix):
    """Yields a family and the inputs. The letters are the formula's."""
    usual = {place: decode(filler(place, bits // 8)) for place in STEP.inputs}
    yield "arbitrary", usual
    for value in (0, 1, p - 1, p, 2**bits - 1):
        yield "extreme", dict.fromkeys(usual, value)

    # A product with the radix leaves even an unreduced number as it is. So B = xr and L = yq.
    direct = usual | {"yr": radix, "gap": radix}
    for a, b in _operands(bits, Kind.SUB):
        # J = B - L
        yield "difference", direct | {"xr": a, "yq": b}
    for a, b in _operands(bits, Kind.ADD):
        # K = B + J
        yield "sum", direct | {"xr": max(a, b), "yq": abs(a - b)}

    # Karatsuba's method takes the difference of a factor's halves, and negates it if it borrows.
    for sign, place in itertools.product((1, -1), range(0, bits // 2, 16)):
        factors = _with_halves_apart(bits, sign << place)
        factor = next(factors)
        yield "factor-yq-gap", usual | {"yq": factor, "gap": factor}
        yield "factor-b", direct | {"xr": factor}
        roots = (square_root(each * radix % p, p) for each in factors)
        yield "factor-h", usual | {"yr": next(filter(None, roots))}
        # M = 2 B - L - H
        yield "factor-m", direct | {"yq": (2 * usual["xr"] - radix - factor) % p}
