"""Reads a key in PEM, DER or raw form. Its imports are slow, so import it on first use."""

import warnings
from dataclasses import dataclass

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, x25519

from saltpan.vectors.formats.suites import curves
from saltpan.vectors.formats.suites.test import CannotRun, absent
from saltpan.vectors.names import plain
from saltpan.vectors.source import Skipped

_RAW = {
    "x25519": (x25519.X25519PrivateKey, x25519.X25519PublicKey),
    "ed25519": (ed25519.Ed25519PrivateKey, ed25519.Ed25519PublicKey),
}


@dataclass(frozen=True)
class Key:
    # A Weierstrass curve's name, or one of _RAW.
    curve: str
    public: bytes
    private: bytes | None

    @property
    def is_weierstrass(self) -> bool:
        return self.curve not in _RAW

    @property
    def point(self) -> curves.Pair:
        return curves.halves(self.public)


def _parsed(kind: str, algorithm: str, data: bytes) -> object:
    private = kind.startswith("private")
    if algorithm:
        if plain(algorithm) not in _RAW:
            raise absent(algorithm)
        secret, public = _RAW[plain(algorithm)]
        return secret.from_private_bytes(data) if private else public.from_public_bytes(data)  # type: ignore[attr-defined]
    in_pem = data.startswith(b"-----")
    if private:
        load = serialization.load_pem_private_key if in_pem else serialization.load_der_private_key
        return load(data, None, unsafe_skip_rsa_key_validation=True)
    return (serialization.load_pem_public_key if in_pem else serialization.load_der_public_key)(
        data
    )


def _on_rare_curve(kind: str, data: bytes) -> Key | None:
    """The cryptography package lacks secp160r1."""
    import ecdsa

    reader = ecdsa.SigningKey if kind.startswith("private") else ecdsa.VerifyingKey
    try:
        key = reader.from_pem(data) if data.startswith(b"-----") else reader.from_der(data)
    except (
        ecdsa.curves.UnknownCurveError,
        ecdsa.UnexpectedDER,
        ecdsa.MalformedPointError,
        ValueError,
    ):
        return None
    if reader is ecdsa.VerifyingKey:
        return Key(key.curve.name, key.to_string(), None)
    return Key(key.curve.name, key.verifying_key.to_string(), key.to_string())


def decoded(kind: str, algorithm: str, data: bytes) -> Key:
    try:
        with warnings.catch_warnings(action="ignore"):
            key = _parsed(kind, algorithm, data)
    except UnsupportedAlgorithm as error:
        if rare := _on_rare_curve(kind, data):
            return rare
        raise absent(f"key of this kind: {error}") from None
    except (ValueError, TypeError):
        raise CannotRun(Skipped("a case whose key cannot be read")) from None
    if isinstance(key, ec.EllipticCurvePrivateKey | ec.EllipticCurvePublicKey):
        size, secret = (key.curve.key_size + 7) // 8, None
        if isinstance(key, ec.EllipticCurvePrivateKey):
            secret, key = key.private_numbers().private_value.to_bytes(size + 1), key.public_key()
        point = key.public_numbers()
        return Key(key.curve.name, point.x.to_bytes(size) + point.y.to_bytes(size), secret)
    for name, (private, public) in _RAW.items():
        if isinstance(key, private):
            return Key(name, key.public_key().public_bytes_raw(), key.private_bytes_raw())  # type: ignore[attr-defined]
        if isinstance(key, public):
            return Key(name, key.public_bytes_raw(), None)
    raise absent(type(key).__name__.removesuffix("PrivateKey").removesuffix("PublicKey"))
