"""Ed25519 in others' vector files, libraries and papers."""

from saltpan.catalog.common.family import SECRET_NAMES
from saltpan.catalog.common.published import hutter_schwabe
from saltpan.catalog.ed25519 import kernels, recipes, records
from saltpan.model.family import Family
from saltpan.model.file_layouts import SignInput, WycheproofEddsa

# RFC 8410, section 4.
_KEY_PREFIX = bytes.fromhex("302a300506032b6570032100")

FAMILY = Family(
    "ed25519",
    (*records.RECORDS, *kernels.RECORDS),
    field_names={"seed": f"{SECRET_NAMES} d", "signature": "sig"},
    field_parts={"secret_key": ("public_key", "after")},
    file_layouts=(
        WycheproofEddsa("ed25519_verify", ("edwards25519", "ed25519"), 255, _KEY_PREFIX),
        SignInput("ed25519_public", "ed25519_sign", "ed25519_verify"),
    ),
    recipes=recipes.RECIPES,
    function_names=recipes.FUNCTION_NAMES,
    # The paper gives no length of message. Its signer trusts the public key that it is given, so
    # it is compared with our prepared one.
    published={
        **hutter_schwabe("ed25519_public", "fast", 21_928_751, stack=1_566),
        **hutter_schwabe("ed25519_public", "small", 32_870_759, stack=1_282),
        **hutter_schwabe("ed25519_sign_prepared", "fast", 23_216_241, stack=1_642),
        **hutter_schwabe("ed25519_sign_prepared", "small", 34_303_972, stack=1_289),
        **hutter_schwabe("ed25519_verify", "fast", 32_634_713, stack=1_315),
        **hutter_schwabe("ed25519_verify", "small", 40_083_281, stack=1_346),
    },
    nacl=("ed25519_public", "ed25519_sign", "ed25519_verify"),
    prefixes_outside_nacl=("ed25519_prepare",),
)
