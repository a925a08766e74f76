"""Records for X25519."""

from saltpan import spec
from saltpan.catalog import references, x25519_corners
from saltpan.catalog.record import Input, Operation
from saltpan.catalog.references import LIBSODIUM, OPENSSL, pynacl
from saltpan.catalog.rules import X25519_RULES

SCALAR = Input("scalar", 32, secret=True)

RECORDS = (
    Operation(
        "x25519",
        (SCALAR, Input("point", 32, secret=False)),
        32,
        "status = saltpan_x25519(out, scalar, point);",
        spec.x25519,
        x25519_corners.shared_secret_cases,
        {
            LIBSODIUM: pynacl("crypto_scalarmult", "scalar", "point"),
            OPENSSL: references.openssl_x25519,
        },
        gives="shared_secret",
        known_as=("curve25519", "scalarmult"),
        rules=X25519_RULES,
        zero_or_rejected=True,
        slow=True,
        may_overlap=("scalar", "point"),
    ),
    Operation(
        "x25519_base",
        (SCALAR,),
        32,
        "saltpan_x25519_base(out, scalar);",
        spec.x25519_base,
        x25519_corners.public_key_cases,
        {
            LIBSODIUM: pynacl("crypto_scalarmult_base", "scalar"),
            OPENSSL: references.openssl_x25519_base,
        },
        gives="public_key",
        known_as=("scalarmult_base",),
        slow=True,
        may_overlap=("scalar",),
    ),
)
