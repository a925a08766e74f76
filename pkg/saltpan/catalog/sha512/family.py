"""SHA-512 in others' vector files, libraries and papers."""

from saltpan.catalog.common.published import hutter_schwabe
from saltpan.catalog.sha512 import kernels, recipes, records
from saltpan.model.family import Family

_FAST_CYCLES = (536_133, 535_945, 2_656_525, 4_777_297, 9_018_552)
_SMALL_CYCLES = (607_082, 606_916, 3_012_120, 5_417_516, 10_228_019)

FAMILY = Family(
    "sha512",
    (*records.RECORDS, *kernels.RECORDS),
    field_names={"digest": "md hash"},
    recipes=recipes.RECIPES,
    function_names=recipes.FUNCTION_NAMES,
    published={
        **hutter_schwabe("sha512", "fast", _FAST_CYCLES, stack=689),
        **hutter_schwabe("sha512", "small", _SMALL_CYCLES, stack=669),
    },
    nacl=("sha512",),
)
