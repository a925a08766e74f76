"""OpenSSL's evp test files, and BoringSSL's of that form. A stanza's first field is its kind."""

import re
from collections.abc import Callable

from saltpan.model.registry import Registry
from saltpan.vectors.formats.suites import evp_keys, symmetric
from saltpan.vectors.formats.suites.stanzas import Stanza, StanzaTest, stanzas
from saltpan.vectors.formats.suites.test import CannotRun, absent, cases_of, size_of
from saltpan.vectors.names import plain
from saltpan.vectors.source import DATA, LONGEST_LINE, Records, Skipped, Source

# Fields that say where a test runs, and may come before its kind.
_PREAMBLE = ("title", "availablein", "fipsversion")
_OTHER_KINDS = ("pbe", "encoding", "rand", "keygen", "kem", "decrypt", "verifyrecover")
_COUNTER = 4
_HKDF_CONTROLS = {"key", "salt", "info", "md", "digest", "mode"}


class _Test(StanzaTest):
    def unquoted(self, text: str) -> bytes:
        return super().unquoted(text.replace("\\n", "\n"))

    def message(self) -> bytes:
        """The `Input` fields joined, each repeated as `Ncopy` and `Count` after it say."""
        parts: list[bytes] = []
        for name, text, _ in self.stanza.entries:
            if plain(name) == "input":
                parts.append(self.value("input", text))
            elif plain(name) in ("ncopy", "count"):
                if not parts or not re.fullmatch(r"[0-9]{1,12}", text):
                    self.refuse(name, "must be a number, after an Input")
                if sum(map(len, parts)) * int(text) > LONGEST_LINE:
                    raise CannotRun(Skipped(f"a message of over {LONGEST_LINE:,} bytes"))
                parts[-1] *= int(text)
        return b"".join(parts) if parts else self.refuse("Input", "is missing")


def _digest(test: _Test, algorithm: str) -> Records:
    test.operation(algorithm, "digest")
    evp_keys.fails(test)
    return symmetric.digest(test, algorithm, test.message(), test.octets("output"))


def _mac(test: _Test, algorithm: str) -> Records:
    algorithm = re.sub(r"(?i) by EVP_PKEY$", "", algorithm)
    if plain(algorithm) == "hmac" and test.has("algorithm"):
        algorithm = f"HMAC-{test.word('algorithm')}"
    test.operation(algorithm, "tag")
    evp_keys.fails(test)
    return symmetric.mac(test, algorithm, test.octets("key"), test.message(), test.octets("output"))


def _cipher(test: _Test, algorithm: str) -> Records:
    if symmetric.aead_layout(test, algorithm):
        forged = evp_keys.fails(test, "CIPHERFINAL_ERROR")
        entries = test.stanza.entries
        aad = b"".join(test.value("aad", text) for name, text, _ in entries if plain(name) == "aad")
        shared = {"key": test.octets("key"), "nonce": test.octets("iv"), "aad": aad}
        boxed = test.octets("ciphertext") + test.octets("tag")
        message = None if forged else test.octets("plaintext")
        return symmetric.aead(test, algorithm, shared, message, boxed)
    operation = test.operation(algorithm, "ciphertext")
    evp_keys.fails(test)
    # ChaCha20's IV starts with the block counter.
    nonce, block = test.octets("iv"), 0
    if len(nonce) == _COUNTER + size_of(operation, "nonce"):
        nonce, block = nonce[_COUNTER:], int.from_bytes(nonce[:_COUNTER], "little")
    texts = test.octets("plaintext"), test.octets("ciphertext")
    return symmetric.stream(test, algorithm, test.octets("key"), nonce, block, texts)


def _kdf(test: _Test, algorithm: str) -> Records:
    if plain(algorithm) != "hkdf":
        raise absent(algorithm)
    evp_keys.fails(test)
    controls: dict[str, bytes] = {}
    for name, text, _ in test.stanza.entries:
        if plain(name).startswith("ctrl"):
            key, _, value = text.partition(":")
            in_hex, key = key.lower().startswith("hex"), key.lower().removeprefix("hex")
            data = test.value(name, value) if in_hex else test.unquoted(value)
            controls[key] = controls.get(key, b"") + data if key == "info" else data
    if unknown := controls.keys() - _HKDF_CONTROLS:
        raise absent(f"HKDF with the control {min(unknown)}")
    digest = (controls.get("digest") or controls.get("md", b"")).decode(errors="replace")
    if not digest or "key" not in controls:
        test.refuse("Ctrl", "HKDF needs a digest and a key")
    secret, salt, info = (controls.get(name, b"") for name in ("key", "salt", "info"))
    match controls.get("mode", b"EXTRACT_AND_EXPAND").upper():
        case b"EXTRACT_AND_EXPAND":
            return symmetric.hkdf(test, digest, secret, salt, info, test.octets("output"))
        case b"EXTRACT_ONLY":
            return symmetric.mac(test, f"HMAC-{digest}", salt, secret, test.octets("output"))
    raise absent("HKDF-Expand alone")


_READERS: dict[str, Callable[[_Test, str], Records]] = {
    "digest": _digest,
    "mac": _mac,
    "cipher": _cipher,
    "kdf": _kdf,
    "pkeykdf": _kdf,
}


def _kind(stanza: Stanza) -> tuple[str, str] | None:
    """The name and value of the first field after the preamble."""
    return next(((n, v) for n, v, _ in stanza.entries if plain(n) not in _PREAMBLE), None)


def recognises(first: list[Stanza]) -> bool:
    """In a test rig's file, `Digest` or `PrivateKey` has hex, and here it has a name."""
    name, value = next(filter(None, map(_kind, first)), ("", ""))
    # A line such as `Encoding = hex` may also be a rig's title.
    is_test = any(len(each.names) > 2 and plain(name) in each.names for each in first)
    is_kind = plain(name) in (*_READERS, *evp_keys.KINDS, *(_OTHER_KINDS if is_test else ()))
    return is_kind and bool(value) and not DATA.match(value.strip('"').lower().removeprefix("0x"))


def read(source: Source, registry: Registry) -> Records:
    title, keys = "", evp_keys.Keys()
    for stanza in stanzas(source, source.lines()):
        test = _Test(source, registry, stanza)
        test.comment = title = test.text("title") or title
        if not (kind := _kind(stanza)):
            continue
        name, value = kind
        test.require_distinct("ctrl", "input", "ncopy", "count", "aad", *_PREAMBLE)
        if plain(name) in evp_keys.KINDS:
            yield from cases_of(keys.read, test, plain(name), value)
        else:
            yield from cases_of(_READERS.get(plain(name), _unknown), test, value)


def _unknown(test: _Test, value: str) -> Records:
    name, _ = _kind(test.stanza) or ("", "")
    if plain(name) in ("key", "input", "output", "iv", "plaintext", "ciphertext", "tag", "result"):
        test.refuse(name, "belongs to no test: there is a blank line above it")
    raise absent(f"test of the kind {name}")
