"""The Weierstrass curves in others' vector files and papers."""

from functools import partial

from saltpan.catalog.common.published import wenger_werner
from saltpan.catalog.weierstrass import inversion, kernels, point_kernels, recipes, records
from saltpan.catalog.weierstrass.points import decompressed
from saltpan.model.family import Family
from saltpan.model.file_layouts import (
    WycheproofEcdh,
)
from saltpan.spec._weierstrass import CURVES

FAMILY = Family(
    "weierstrass",
    (*records.RECORDS, *kernels.RECORDS, *point_kernels.RECORDS, *inversion.RECORDS),
    file_layouts=tuple(
        WycheproofEcdh(
            f"{curve.name}_ecdh", records.NAMES[curve.name], partial(decompressed, curve)
        )
        for curve in CURVES
    ),
    published=wenger_werner(
        fe160_mul=(3_112, 1_909, 376),
        secp160r1_ecdh=(8_779_931, 5_463_648, 1_239_281),
        p192_ecdh=(11_949_000, 6_754_000, 2_178_000),
        p224_ecdh=(18_464_000, 10_138_000, 2_880_000),
        p256_ecdh=(23_973_000, 13_379_000, 4_879_000),
    ),
    prefixes_outside_nacl=tuple(curve.name for curve in CURVES),
    recipes=recipes.RECIPES,
    function_names=recipes.FUNCTION_NAMES,
)
