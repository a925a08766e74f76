"""X25519 in others' vector files, libraries and papers."""

from saltpan.catalog.common.published import duell, duell_at_16_mhz, hutter_schwabe
from saltpan.catalog.x25519 import recipes, records
from saltpan.model.family import Family, PublishedFigure
from saltpan.model.file_layouts import WycheproofXdh

_FLASH = {
    ("avr", "fast"): 17_710,
    ("avr", "small"): 9_912,
    ("msp430x16", "fast"): 13_112,
    ("msp430x32", "fast"): 10_088,
    ("cortex-m0", "fast"): 7_900,
}
_STACK = {
    ("avr", "fast"): 494,
    ("avr", "small"): 510,
    ("msp430x16", "fast"): 384,
    ("msp430x32", "fast"): 382,
    ("cortex-m0", "fast"): 548,
}

FAMILY = Family(
    "x25519",
    records.RECORDS,
    file_layouts=(WycheproofXdh("x25519", ("curve25519", "x25519")),),
    recipes=recipes.RECIPES,
    function_names=recipes.FUNCTION_NAMES,
    published={
        **duell(x25519=(13_900_397, 7_933_296, 5_301_792, 3_589_850)),
        **duell_at_16_mhz(x25519=(9_119_840, 5_941_784)),
        PublishedFigure("x25519", "avr", "small"): 14_146_844,
        **{PublishedFigure("x25519", *build, "flash"): size for build, size in _FLASH.items()},
        **{PublishedFigure("x25519", *build, "stack"): size for build, size in _STACK.items()},
        **hutter_schwabe("x25519_base", "fast", 22_791_580, stack=677),
        **hutter_schwabe("x25519_base", "small", 27_926_288, stack=917),
    },
    nacl=("x25519", "x25519_base"),
)
