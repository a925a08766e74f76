"""BoringSSL's files for one algorithm each. The names of a case's fields tell what it tests."""

import re
from collections.abc import Callable, Sequence

from saltpan.model.operation import Operation
from saltpan.model.registry import Registry
from saltpan.vectors.formats.suites import curves, symmetric
from saltpan.vectors.formats.suites.stanzas import Stanza, StanzaTest, stanzas
from saltpan.vectors.formats.suites.test import Test, absent, cases_of
from saltpan.vectors.names import operations_called
from saltpan.vectors.source import Records, Source

_FILE_NAME = re.compile(r"(?i)(.*)_tests\.txt")
_FLAGS = {"invalid", "fails", "noseal"}

# Takes a test, and the algorithm that the user or the file's name gives.
Reader = Callable[[Test, str], Records]


def _named(test: Test, algorithm: str) -> str:
    return algorithm or test.refuse("op", "the file does not say which operation: give one as OP")


def _mac(test: Test, algorithm: str) -> Records:
    key, message, tag = map(test.octets, ("key", "input", "mac"))
    return symmetric.mac(test, _named(test, algorithm), key, message, tag)


def _hmac(test: Test, _: str) -> Records:
    algorithm = f"HMAC-{test.word('hmac')}"
    key, message, tag = map(test.octets, ("key", "input", "output"))
    return symmetric.mac(test, algorithm, key, message, tag)


def _aead(test: Test, algorithm: str) -> Records:
    if not symmetric.aead_layout(test, _named(test, algorithm)):
        raise absent(algorithm)
    shared = {"key": test.octets("key"), "nonce": test.octets("nonce"), "aad": test.octets("ad")}
    message = None if test.has("fails") else test.octets("in")
    return symmetric.aead(test, algorithm, shared, message, test.octets("ct") + test.octets("tag"))


def _ed25519(test: Test, _: str) -> Records:
    key, public, message, signature = map(test.octets, ("priv", "pub", "message", "sig"))
    yield from curves.eddsa_key_pair(test, "Ed25519", key[: len(key) // 2], public)
    yield from curves.eddsa_signing(test, "Ed25519", key, message, signature)
    yield from curves.eddsa_verifying(test, "Ed25519", public, message, signature, True)


def _ecdh(test: Test, _: str) -> Records:
    curve = curves.Curve(test, test.word("curve"))
    step = curves.Exchange(test.number("private"), test.pair("x", "y"), test.pair("peerx", "peery"))
    return curve.agreement([step], test.number("z"))


def _signing(test: Test, _: str) -> Records:
    return curves.Ecdsa(test, test.word("curve")).signed(
        test.number("private"), test.pair("x", "y"), test.octets("digest"), test.pair("r", "s")
    )


def _verifying(test: Test, _: str) -> Records:
    return curves.Ecdsa(test, test.word("curve")).verifying(
        test.pair("x", "y"), test.octets("digest"), test.pair("r", "s"), not test.has("invalid")
    )


def _base_multiple(test: Test, _: str) -> Records:
    """(0, 0) is the point at infinity, which is no public key."""
    curve, point = curves.Curve(test, test.word("curve")), test.pair("x", "y")
    return curve.key_pair(test.number("n"), point if any(point) else None, "")


_READERS: dict[frozenset[str], Reader] = {
    frozenset(names.split()): reader
    for names, reader in {
        "key input mac": _mac,
        "hmac key input output": _hmac,
        "key nonce in ad ct tag": _aead,
        "priv pub message sig": _ed25519,
        "curve private x y peerx peery z": _ecdh,
        "curve private x y digest k r s": _signing,
        "curve x y digest r s": _verifying,
        "curve n x y": _base_multiple,
    }.items()
}


def reader_for(source: Source, first: Stanza) -> Reader | None:
    """A test rig may use the same names, with its hex in quotes. It is left to the rsp reader."""
    names = frozenset(first.names) - _FLAGS
    quoted = [value.startswith('"') for _, value, _ in first.entries]
    has_text = re.search(r'(?im)^input *= *"', source.head) and not all(quoted)
    distinct = first.colons or names & {"curve", "hmac"} or _FILE_NAME.fullmatch(source.path.name)
    return _READERS.get(names) if distinct or has_text else None


def read(source: Source, registry: Registry, reader: Reader, named: Sequence[Operation]) -> Records:
    found = _FILE_NAME.fullmatch(source.path.name)
    algorithm = found[1] if found else ""
    if named and not operations_called(registry, algorithm):
        algorithm = named[0].name
    known = next(names for names, each in _READERS.items() if each is reader) | _FLAGS
    for stanza in stanzas(source, source.lines()):
        test = StanzaTest(source, registry, stanza)
        test.require_distinct()
        yield from cases_of(_checked, test, reader, algorithm, known)


def _checked(test: StanzaTest, reader: Reader, algorithm: str, known: frozenset[str]) -> Records:
    """A field that is not understood could turn a case's meaning around."""
    yield from reader(test, algorithm)
    for name in set(test.stanza.names) - known:
        test.refuse(name, "is no field of this kind of BoringSSL's files")
