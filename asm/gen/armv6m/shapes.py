"""How a product of each size is split. These were the fastest of the splits that were tried."""

from dataclasses import replace

from gen.armv6m.products import Karatsuba, Shape
from gen.armv6m.schoolbook import Schoolbook
from gen.armv6m.words import LowFirst
from gen.fields import Product

# Each is named for its size in words. The `early` variants suit Karatsuba's middle product, whose
# operands are already in registers.
_1 = LowFirst()
_2 = Karatsuba(_1, _1, _1, early=True)
_3 = Schoolbook(3)
_4 = Karatsuba(_2, _2, _2)
_4_EARLY = Karatsuba(_2, _2, _2, early=True)
_6 = Karatsuba(_3, _3, _3)
_7 = Karatsuba(_3, _4, _4_EARLY)
_7_EARLY = Karatsuba(_3, _4, _4, early=True)
_2_SQUARE = Karatsuba(_1, _1, _1, early=True, middle_last=True)
_4_SQUARE = Karatsuba(_2_SQUARE, _2_SQUARE, _2_SQUARE, early=True)

PRODUCT_256 = Karatsuba(_4, _4, _4_EARLY)
SQUARE_256 = Karatsuba(_4_SQUARE, _4_SQUARE, _4_SQUARE)

# For the routines that follow a plan.
_2_LEAN = Karatsuba(_1, _1, _1, early=True, lean=True)
_4_LEAN = Karatsuba(_2_LEAN, _2_LEAN, _2_LEAN, lean=True)
_4_LEAN_SQUARE = replace(_4_LEAN, early=True, lean=False)
PRODUCT_25519 = Karatsuba(_4_LEAN, _4_LEAN, replace(_4_LEAN, early=True), lean=True)
SQUARE_25519 = Karatsuba(_4_LEAN_SQUARE, _4_LEAN_SQUARE, _4_LEAN_SQUARE)

PRODUCTS: dict[int, Shape] = {
    1: _1,
    2: _2,
    3: _3,
    4: _4,
    5: Karatsuba(_2, _3, _3),
    6: _6,
    7: _7,
    8: PRODUCT_256,
    13: Karatsuba(_6, _7, _7_EARLY),
}

SQUARES: dict[int, Shape] = {
    5: Schoolbook(5),
    6: _6,
    7: _7_EARLY,
    8: Karatsuba(_4_EARLY, _4_EARLY, _4_EARLY),
    13: Karatsuba(_6, Karatsuba(_3, _4_EARLY, _4_EARLY), _7_EARLY),
}


def candidates(product: Product, words: int) -> list[Shape]:
    """Returns the shapes that use this method. A kernel takes the fastest of them."""
    if product is Product.KARATSUBA:
        return [PRODUCTS[words]]
    widths = {
        Product.OPERAND_SCANNING: [words],
        Product.PRODUCT_SCANNING: [1],
        Product.HYBRID: [2, 3],
    }
    return [Schoolbook(width, keep) for width in widths[product] for keep in (True, False)]
