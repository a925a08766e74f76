"""The arithmetic and the flags of the PIC24 and the dsPIC."""

import operator

from saltpan.prove.circuit import Value, linear, split
from saltpan.prove.machine import Lazy, Machine, overflows
from saltpan.prove.stops import Unsupported

_LOGIC = {"and": operator.and_, "ior": operator.or_, "xor": operator.xor}
# Each instruction with one operand that is another with a constant base.
_WITH_CONSTANT = {
    "inc": ("add", 1),
    "inc2": ("add", 2),
    "dec": ("subr", 1),
    "dec2": ("subr", 2),
    "neg": ("sub", 0),
    "cp0": ("subr", 0),
}


def logical(machine: Machine, result: Value, bits: int, carry: "Lazy | None" = None) -> Value:
    """Sets N and Z, and C if it is given."""
    machine.flags["Z"] = lambda: machine.is_zero(result, bits)
    machine.flags["N"] = lambda: result >> bits - 1
    if carry is not None:
        machine.flags["C"] = carry
    return result


def binary(machine: Machine, name: str, base: Value, source: Value, bits: int) -> Value:
    if name in _LOGIC:
        return logical(machine, _LOGIC[name](base, source), bits)
    a, b = (source, base) if name in ("subr", "subbr") else (base, source)
    sign, borrow = (1, 0) if name.startswith("add") else (-1, 1)
    chained = name in ("addc", "subb", "subbr", "cpb")
    carry, was_zero = machine.flag("C") if chained else borrow, machine.flags["Z"]

    def add(a: Value, b: Value, bits: int) -> tuple[Value, Value]:
        return split(linear(((1, a), (sign, b), (1, carry)), borrow * (2**bits - 1)), bits)

    out, result = add(a, b, bits)
    half = bits // 2
    machine.flags["DC"] = lambda: add(a % 2**half, b % 2**half, half)[0]
    machine.flags["OV"] = lambda: overflows(a, sign, b, carry - borrow, bits)
    logical(machine, result, bits, out)
    if chained:
        machine.chain_zero(was_zero, result, bits)
    return result


def unary(machine: Machine, name: str, value: Value, bits: int) -> Value:
    if name in _WITH_CONSTANT:
        return binary(machine, *_WITH_CONSTANT[name], value, bits)
    if name == "com":
        return logical(machine, 2**bits - 1 - value, bits)
    if name in ("se", "ze"):
        negative = value >> 7 if name == "se" else 0
        return logical(machine, value + 0xFF00 * negative, 16, 1 - negative)
    incoming = machine.flag("C") if name in ("rlc", "rrc") else 0
    if name in ("sl", "rlc"):
        out, result = split(2 * value + incoming, bits)
    else:
        rest, out = split(value, 1)
        result = rest + ((value >> bits - 1 if name == "asr" else incoming) << bits - 1)
    return logical(machine, result, bits, out)


def shift(machine: Machine, name: str, value: Value, count: Value) -> Value:
    places = machine.known(count, "the length of a shift")
    if places > 15:
        raise Unsupported("the manuals disagree on a shift by more than 15")
    if name == "sl":
        return logical(machine, (value << places) % 65536, 16)
    ones = (0xFFFF ^ 0xFFFF >> places) * (value >> 15) if name == "asr" else 0
    return logical(machine, (value >> places) + ones, 16)


def condition(machine: Machine, code: int) -> Value:
    """Codes from 8 up are the opposites of the first eight."""
    flag = machine.flag
    match code % 8:
        case 4:
            holds = flag("Z") | flag("N") ^ flag("OV")
        case 5:
            holds = flag("N") ^ flag("OV")
        case 6:
            holds = flag("Z") | 1 - flag("C")
        case single:
            holds = flag(("OV", "C", "Z", "N")[single])
    return 1 - holds if code >= 8 else holds
