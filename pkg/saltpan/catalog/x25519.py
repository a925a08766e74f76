"""Records for X25519, and the independent implementations that confirm the specification."""

from saltpan import spec
from saltpan._errors import Rejected
from saltpan.catalog import x25519_corners
from saltpan.catalog.record import Input, Operation


def _libsodium(scalar: bytes, point: bytes) -> bytes:
    from nacl import bindings, exceptions

    try:
        return bindings.crypto_scalarmult(scalar, point)
    except exceptions.RuntimeError as error:
        raise Rejected(str(error)) from error


def _libsodium_base(scalar: bytes) -> bytes:
    from nacl import bindings

    return bindings.crypto_scalarmult_base(scalar)


def _openssl(scalar: bytes, point: bytes) -> bytes:
    from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

    ours = X25519PrivateKey.from_private_bytes(scalar)
    theirs = X25519PublicKey.from_public_bytes(point)
    try:
        return ours.exchange(theirs)
    except ValueError as error:
        raise Rejected(str(error)) from error


def _openssl_base(scalar: bytes) -> bytes:
    from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

    return X25519PrivateKey.from_private_bytes(scalar).public_key().public_bytes_raw()


SCALAR = Input("scalar", 32, secret=True)

RECORDS = (
    Operation(
        "x25519",
        (SCALAR, Input("point", 32, secret=False)),
        32,
        "status = saltpan_x25519(out, scalar, point);",
        spec.x25519,
        x25519_corners.shared_secret_cases,
        {"libsodium": _libsodium, "OpenSSL": _openssl},
        zero_or_rejected=True,
        may_overlap=("scalar", "point"),
    ),
    Operation(
        "x25519_base",
        (SCALAR,),
        32,
        "saltpan_x25519_base(out, scalar);",
        spec.x25519_base,
        x25519_corners.public_key_cases,
        {"libsodium": _libsodium_base, "OpenSSL": _openssl_base},
        may_overlap=("scalar",),
    ),
)
