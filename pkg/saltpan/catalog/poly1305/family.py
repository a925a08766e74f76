"""Poly1305 in others' vector files, libraries and papers."""

from saltpan.catalog.common.published import hutter_schwabe
from saltpan.catalog.poly1305 import kernels, recipes, records
from saltpan.model.family import Family
from saltpan.model.file_layouts import WycheproofMac

_FAST_CYCLES = (4_411, 12_525, 98_477, 173_685, 345_588)
_SMALL_CYCLES = (4_773, 13_270, 103_286, 182_050, 362_081)

FAMILY = Family(
    "poly1305",
    (*records.RECORDS, *kernels.RECORDS),
    file_layouts=(WycheproofMac("poly1305", "Poly1305", tag_size=16),),
    recipes=recipes.RECIPES,
    function_names=recipes.FUNCTION_NAMES,
    published={
        **hutter_schwabe("poly1305", "fast", _FAST_CYCLES, stack=148),
        **hutter_schwabe("poly1305", "small", _SMALL_CYCLES, stack=148),
    },
    nacl=("poly1305",),
)
