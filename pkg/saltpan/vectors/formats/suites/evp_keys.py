"""The stanzas of an evp file that name a key, and those that sign, verify or derive with one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from saltpan.vectors.formats.suites import curves
from saltpan.vectors.formats.suites.stanzas import PEM, StanzaTest
from saltpan.vectors.formats.suites.test import CannotRun, absent, digest_of
from saltpan.vectors.names import plain
from saltpan.vectors.source import Records, Skipped

if TYPE_CHECKING:
    from saltpan.vectors.formats.suites.key_encodings import Key

MOST_KEY_BYTES = 1 << 24
_DEFINING = ("privatekey", "publickey", "privatekeyraw", "publickeyraw")
# In these, the first field names the hash, and `Key` the key.
_WITH_DIGEST = ("digestsign", "digestverify", "oneshotdigestsign", "oneshotdigestverify")
_WITH_KEY = ("sign", "verify", "signmessage", "verifymessage")
KINDS = (*_DEFINING, *_WITH_DIGEST, *_WITH_KEY, "derive", "privpubkeypair")


def fails(test: StanzaTest, *verdicts: str) -> bool:
    """Whether the test expects one of those errors. Any other is about the library's interface."""
    error = (test.text("result") or test.text("error")).upper()
    if error and error not in verdicts:
        raise absent(f"counterpart of the error {error}")
    return bool(error)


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

    def _key(self, test: StanzaTest, name: str, private: bool) -> Key:
        found = self._named.get((private, name)) or self._named.get((not private, name))
        if not found:
            raise CannotRun(Skipped("a case whose key is defined nowhere above it"))
        from saltpan.vectors.formats.suites.key_encodings import decoded

        return decoded(*found)

    def _private(self, test: StanzaTest, name: str) -> tuple[Key, bytes]:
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
        if not key.is_weierstrass:
            return curves.xdh(test, key.curve, secret, peer.public, shared or bytes(len(secret)))
        step = curves.Exchange(int.from_bytes(secret), None, peer.point)
        return curves.Curve(test, key.curve).agreement([step], int.from_bytes(shared), not refused)

    def _signature(self, test: StanzaTest, kind: str, value: str) -> Records:
        name, sha = (test.word("key"), value) if kind in _WITH_DIGEST else (value, "")
        signs = "sign" in kind
        valid = not fails(test, *(() if signs else ("VERIFY_ERROR", "BAD_SIGNATURE")))
        key = self._key(test, name, private=signs)
        if not key.is_weierstrass:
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

    def _signing(self, ecdsa: curves.Ecdsa, key: Key, digest: bytes) -> Records:
        yield from ecdsa.signing(int.from_bytes(key.private or b""), digest)
        if signature := ecdsa.test.data("output"):
            yield from ecdsa.verifying_der(key.point, digest, signature, True)
