"""Secretbox and box in others' vector files and libraries."""

from saltpan.catalog.box import recipes, records
from saltpan.model.family import Family
from saltpan.model.file_layouts import WycheproofAead

FAMILY = Family(
    "box",
    records.RECORDS,
    field_parts={"boxed": ("tag", "before")},
    file_layouts=(
        WycheproofAead(
            "secretbox", "secretbox_open", "XSALSA20-POLY1305", tag_size=16, tag_first=True
        ),
    ),
    recipes=recipes.RECIPES,
    function_names=recipes.FUNCTION_NAMES,
    nacl=("secretbox", "secretbox_open", "box", "box_open"),
)
