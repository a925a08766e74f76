"""ChaCha20 and its two AEADs in others' vector files and libraries."""

from saltpan.catalog.chacha20 import kernels, recipes, records
from saltpan.model.family import Family
from saltpan.model.file_layouts import WycheproofAead

# With Wycheproof's name for each.
_AEADS = {"chacha20poly1305": "CHACHA20-POLY1305", "xchacha20poly1305": "XCHACHA20-POLY1305"}


FAMILY = Family(
    "chacha20",
    (*records.RECORDS, *kernels.RECORDS),
    field_names={"aad": "ad adata associated_data additional_data"},
    field_parts={"boxed": ("tag", "after")},
    file_layouts=tuple(
        WycheproofAead(name, f"{name}_open", algorithm, tag_size=records.TAG, tag_first=False)
        for name, algorithm in _AEADS.items()
    ),
    recipes=recipes.RECIPES,
    function_names=recipes.FUNCTION_NAMES,
    prefixes_outside_nacl=("chacha20",),
)
