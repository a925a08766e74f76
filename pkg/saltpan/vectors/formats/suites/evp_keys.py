"""The stanzas of an evp file that name a key, and those that sign, verify or derive with one."""

import warnings
from dataclasses import dataclass

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, x25519

from saltpan.vectors.formats.suites import curves
from saltpan.vectors.formats.suites.stanzas import PEM, StanzaTest
from saltpan.vectors.formats.suites.test import CannotRun, absent, digest_of
from saltpan.vectors.names import plain
from saltpan.vectors.source import Records, Skipped

MOST_KEY_BYTES = 1 << 24
_DEFINING = ("privatekey", "publickey", "privatekeyraw", "publickeyraw")
# In these, the first field names the hash, and `Key` the key.
_WITH_DIGEST = ("digestsign", "digestverify", "oneshotdigestsign", "oneshotdigestverify")
_WITH_KEY = ("sign", "verify", "signmessage", "verifymessage")
KINDS = (*_DEFINING, *_WITH_DIGEST, *_WITH_KEY, "derive", "privpubkeypair")
_RAW = {
    "x25519": (x25519.X25519PrivateKey, x25519.X25519PublicKey),
    "ed25519": (ed25519.Ed25519PrivateKey, ed25519.Ed25519PublicKey),
}


def fails(test: StanzaTest, *verdicts: str) -> bool:
    """Whether the test expects one of those errors. Any other is about the library's interface."""
    error = (test.text("result") or test.text("error")).upper()
    if error and error not in verdicts:
        raise absent(f"counterpart of the error {error}")
    return bool(error)


@dataclass(frozen=True)
class _Key:
    # A Weierstrass curve's name, or one of _RAW.
    curve: str
    public: bytes
    private: bytes | None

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


def _on_rare_curve(kind: str, data: bytes) -> _Key | None:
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
        return _Key(key.curve.name, key.to_string(), None)
    return _Key(key.curve.name, key.verifying_key.to_string(), key.to_string())


def _loaded(kind: str, algorithm: str, data: bytes) -> _Key:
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
        return _Key(key.curve.name, point.x.to_bytes(size) + point.y.to_bytes(size), secret)
    for name, (private, public) in _RAW.items():
        if isinstance(key, private):
            return _Key(name, key.public_key().public_bytes_raw(), key.private_bytes_raw())  # type: ignore[attr-defined]
        if isinstance(key, public):
            return _Key(name, key.public_bytes_raw(), None)
    raise absent(type(key).__name__.removesuffix("PrivateKey").removesuffix("PublicKey"))


class Keys:
    """The keys that a file has named so far."""

    def __init__(self) -> None:
        self._named: dict[tuple[bool, str], tuple[str, str, bytes]] = {}
        self._bytes = 0

    def read(self, test: StanzaTest, kind: str, value: str) -> Records:
        if kind in _DEFINING:
            return self._define(test, kind, value)
        if kind == "derive":
            return self._derive(test, value)
        if kind == "privpubkeypair":
            return self._pair(test, value)
        return self._signature(test, kind, value)

    def _define(self, test: StanzaTest, kind: str, name: str) -> Records:
        fails(test)
        algorithm = ""
        if kind.endswith("raw"):
            if name.count(":") != 2:
                test.refuse(kind, "must be of the form NAME:ALGORITHM:HEX")
            name, algorithm, digits = name.split(":")
            data = test.value(kind, digits)
        elif test.has(plain(PEM)):
            data = test.unquoted(str(test.raw(plain(PEM))))
        else:
            data = test.octets("input")
        self._bytes += 256 + len(name) + len(data)
        if self._bytes > MOST_KEY_BYTES:
            test.refuse(kind, f"the file's keys pass the limit of {MOST_KEY_BYTES:,} bytes")
        self._named[kind.startswith("private"), name] = (kind, algorithm, data)
        return iter(())

    def _key(self, test: StanzaTest, name: str, private: bool) -> _Key:
        found = self._named.get((private, name)) or self._named.get((not private, name))
        if not found:
            raise CannotRun(Skipped("a case whose key is defined nowhere above it"))
        return _loaded(*found)

    def _private(self, test: StanzaTest, name: str) -> tuple[_Key, bytes]:
        key = self._key(test, name, private=True)
        return key, key.private or test.refuse(name, "is no private key")

    def _pair(self, test: StanzaTest, names: str) -> Records:
        differ = fails(test, "KEYPAIR_MISMATCH")
        first, _, second = names.partition(":")
        (key, secret), other = self._private(test, first), self._key(test, second, private=False)
        # The right public key shows a mismatch. If there is none, zeros show the file's fault.
        public = other.public
        if differ:
            public = bytes(len(public)) if key.public == public else key.public
        if key.curve == "x25519":
            return curves.xdh_key_pair(test, key.curve, secret, public)
        if key.curve == "ed25519":
            return curves.eddsa_key_pair(test, key.curve, secret, public)
        return curves.Curve(test, key.curve).key_pair(int.from_bytes(secret), curves.halves(public))

    def _derive(self, test: StanzaTest, name: str) -> Records:
        key, secret = self._private(test, name)
        test.operation(key.curve, "shared_secret")
        refused = fails(test, "DERIVE_ERROR")
        peer = self._key(test, test.text("derivepeer") or test.word("peerkey"), private=False)
        if peer.curve != key.curve:
            raise CannotRun(Skipped("a case whose keys are on different curves"))
        shared = b"" if refused else test.data("output") or test.octets("sharedsecret")
        if key.curve in _RAW:
            return curves.xdh(test, key.curve, secret, peer.public, shared or bytes(len(secret)))
        step = curves.Exchange(int.from_bytes(secret), None, peer.point)
        return curves.Curve(test, key.curve).agreement([step], int.from_bytes(shared), not refused)

    def _signature(self, test: StanzaTest, kind: str, value: str) -> Records:
        name, sha = (test.word("key"), value) if kind in _WITH_DIGEST else (value, "")
        signs = "sign" in kind
        valid = not fails(test, *(() if signs else ("VERIFY_ERROR", "BAD_SIGNATURE")))
        key = self._key(test, name, private=signs)
        if key.curve in _RAW:
            if any(each.startswith("ctrl") or each == "context" for each in test.stanza.names):
                raise absent("Ed25519 with a context or a prehash")
            texts = test.octets("input"), test.octets("output")
            if signs:
                secret = self._private(test, name)[1] + key.public
                return curves.eddsa_signing(test, key.curve, secret, *texts)
            return curves.eddsa_verifying(test, key.curve, key.public, *texts, valid)
        ecdsa, digest = curves.Ecdsa(test, key.curve), test.octets("input")
        if sha := sha or (test.word("digest") if kind.endswith("message") else ""):
            digest = digest_of(sha, digest)
        if not signs:
            return ecdsa.verifying_der(key.point, digest, test.octets("output"), valid)
        return self._signing(ecdsa, self._private(test, name)[0], digest)

    def _signing(self, ecdsa: curves.Ecdsa, key: _Key, digest: bytes) -> Records:
        yield from ecdsa.signing(int.from_bytes(key.private or b""), digest)
        if signature := ecdsa.test.data("output"):
            yield from ecdsa.verifying_der(key.point, digest, signature, True)
