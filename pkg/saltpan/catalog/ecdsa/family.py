"""ECDSA in others' vector files and libraries."""

from saltpan.catalog.ecdsa import recipes, records
from saltpan.catalog.weierstrass.records import NAMES
from saltpan.model.family import Family
from saltpan.model.file_layouts import WycheproofEcdsa

FAMILY = Family(
    "ecdsa",
    records.RECORDS,
    field_names={"encoded": "der"},
    file_layouts=(WycheproofEcdsa("p256_verify", NAMES["p256"], "p256_signature_from_der"),),
    recipes=recipes.RECIPES,
    function_names=recipes.FUNCTION_NAMES,
)
