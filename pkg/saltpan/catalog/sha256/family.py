"""SHA-256, HMAC and HKDF in others' vector files and libraries."""

from saltpan.catalog.sha256 import kernels, recipes, records
from saltpan.model.family import Family
from saltpan.model.file_layouts import WycheproofHkdf, WycheproofMac

FAMILY = Family(
    "sha256",
    (*records.RECORDS, *kernels.RECORDS),
    field_names={
        "key": "ikm",
        "tag": "hmac md",
        "info": "context",
        "length": "l len size out_len output_length okm_len okm_length",
        "okm": "derived_key dkm",
    },
    file_layouts=(
        WycheproofMac("hmac_sha256", "HMACSHA256", tag_size=32),
        WycheproofHkdf("hkdf_sha256", "HKDF-SHA-256"),
    ),
    recipes=recipes.RECIPES,
    function_names=recipes.FUNCTION_NAMES,
)
