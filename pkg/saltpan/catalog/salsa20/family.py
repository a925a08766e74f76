"""Salsa20 in others' vector files, libraries and papers."""

from saltpan.catalog.common.published import hutter_schwabe
from saltpan.catalog.salsa20 import kernels, recipes, records
from saltpan.model.family import Family
from saltpan.model.file_layouts import UntitledEstream

_FAST_CYCLES = (17_076, 17_787, 155_195, 275_427, 550_243)
_SMALL_CYCLES = (17_202, 17_893, 155_981, 276_808, 552_984)

FAMILY = Family(
    "salsa20",
    (*records.RECORDS, *kernels.RECORDS),
    field_names={"input": "in nonce iv data message msg"},
    file_layouts=(UntitledEstream("Salsa20"),),
    recipes=recipes.RECIPES,
    function_names=recipes.FUNCTION_NAMES,
    published={
        **hutter_schwabe("salsa20_xor", "fast", _FAST_CYCLES, stack=268),
        **hutter_schwabe("salsa20_xor", "small", _SMALL_CYCLES, stack=273),
    },
    nacl=("hsalsa20", "salsa20_xor", "xsalsa20_xor"),
)
