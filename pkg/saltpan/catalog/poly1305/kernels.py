"""The contract and the record for the kernel that adds one block to Poly1305's accumulator."""

import itertools
from collections.abc import Iterator

from saltpan.catalog.common.arbitrary import filler
from saltpan.catalog.common.kernel_corners import limb_mixes
from saltpan.catalog.common.kernels import algebraic, from_contract
from saltpan.model.call import Call, Copy, Expression, FirstByte, Offset
from saltpan.model.contract import Access, Argument, Modulus, Operand, flag
from saltpan.model.operation import Case, numbered
from saltpan.spec import _poly1305
from saltpan.spec._encoding import decode, encode

H_BOUND = 5 * 2**128
R_MASK = _poly1305.clamp(2**128 - 1)


def _poly1305_rows() -> Iterator[tuple[str, int, int, int]]:
    """A comment, r, h and the block."""
    accumulators = (0, 1, 2**128 - 1, 2**128, _poly1305.p - 1, _poly1305.p, 2**130, H_BOUND - 1)
    for row in itertools.product((0, 1, 2, 2**123, R_MASK), accumulators, (0, 1, 2**128 - 1)):
        yield "operands at the ends of their ranges", *row
    mixes = (limb_mixes(name, 16) for name in ("r", "h", "block"))
    for index, ((name, r), (_, h), (_, block)) in enumerate(zip(*mixes, strict=True)):
        yield name, r & R_MASK, h + (index % 5 << 128), block
    # Chosen backwards from the result, so that folding in the product's top ripples far.
    for bits, short, r in itertools.product(
        range(8, 131, 8), (0, 1), (R_MASK, decode(filler("r", 16)) & R_MASK)
    ):
        h = (2**bits - short) * pow(r, -1, _poly1305.p) % _poly1305.p
        yield f"with no pad, the result is 2^{bits} - {short}", r, h, 0


def _poly1305_cases() -> list[Case]:
    return numbered(
        ("corner", comment, {"r": encode(r, 16), "h": encode(h, 20)} | last)
        for comment, r, h, block in _poly1305_rows()
        for last in ({"block": encode(block, 16), "pad": bytes([pad])} for pad in (0, 1))
    )


_STATE = (Operand("r", 16, mask=R_MASK), Operand("h", 20, Access.UPDATED, bound=H_BOUND))

_BLOCK = algebraic(
    "poly1305_block",
    "mac",
    (
        Argument("state", "uint32_t", _STATE),
        Argument("block", "uint8_t", (Operand("block", 16),), aligned=False),
        flag("pad", secret=True),
    ),
    "h = (h + block + 2^128 pad) r",
    lambda r, h, block, pad: (h + block + 2**128 * pad) * r,
    modulus=Modulus(_poly1305.p, "2^130 - 5"),
    notes="The state is little-endian on any CPU.",
)

RECORDS = (
    from_contract(
        _BLOCK,
        _poly1305_cases,
        # A result beyond its bound shows as a rejection.
        call=Call(
            "saltpan_poly1305_block",
            (Expression("state"), "block", FirstByte("pad")),
            before=(
                "uint32_t state[9];",
                Copy("state", "r", 16),
                Copy(Offset("state", 16), "h", 20),
            ),
            after=(
                Copy("out", Offset("state", 16), 20),
                "const uint8_t *top = (const uint8_t *)out + 16;",
                "status = -(top[0] > 4 || top[1] || top[2] || top[3]);",
            ),
        ),
    ),
)
