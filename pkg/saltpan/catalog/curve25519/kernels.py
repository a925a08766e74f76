"""Contracts and records for the 256-bit products and the field modulo 2^255 - 19."""

from saltpan.catalog.common.field_kernels import (
    DIFFERENCE,
    PRODUCT,
    SQUARE,
    SUM,
    Expression,
    Field,
    exact,
    record,
)
from saltpan.catalog.common.kernels import algebraic, kernel, on_numbers
from saltpan.catalog.curve25519 import corners
from saltpan.model.call import Call
from saltpan.model.contract import Access, Modulus, pointer
from saltpan.model.signature import Input
from saltpan.spec import _field25519

A = Input("a", 32, secret=True)
B = Input("b", 32, secret=True)

U256, U512 = "saltpan_u256", "saltpan_u512"
FIELD = Field("fe25519", "curve25519", 32, Modulus(_field25519.p, "2^255 - 19"), c_type=U256)

_SCALED = Expression("121666 a", ("a",), lambda a: 121666 * a)

_REDUCE = algebraic(
    "fe25519_reduce",
    FIELD.folder,
    (pointer("out", U256, 32, Access.WRITTEN), pointer("a", U512, 64)),
    "out = a",
    lambda a: a,
    modulus=FIELD.modulus,
)

RECORDS = (
    record(exact("mul256", "common", 32, PRODUCT, U256, U512), corners.two_operands),
    record(exact("sqr256", "common", 32, SQUARE, U256, U512), corners.one_operand),
    record(_REDUCE, corners.to_reduce),
    record(FIELD.contract("mul", PRODUCT), corners.to_multiply),
    record(FIELD.contract("sqr", SQUARE), corners.to_square),
    record(FIELD.contract("add", SUM), corners.two_operands),
    record(FIELD.contract("sub", DIFFERENCE), corners.two_operands),
    record(FIELD.contract("mul121666", _SCALED), corners.to_scale),
    FIELD.swap_record(),
    # Its result must be fully reduced. It is C on every target.
    kernel(
        "fe25519_encode",
        (A,),
        32,
        on_numbers(_field25519.reduce, 32),
        corners.to_encode,
        Call("saltpan_fe25519_encode", ("out", "a"), limbs_in=(("a", 32),), limbs_out=("out", 0)),
        may_overlap=("a",),
    ),
)
